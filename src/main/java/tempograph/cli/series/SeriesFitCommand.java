package tempograph.cli.series;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.Subcommand;
import tempograph.cli.output.TextTable;
import tempograph.compute.Device;
import tempograph.io.AtomicFileWriter;
import tempograph.io.JsonBuilder;
import tempograph.series.FitOptions;
import tempograph.series.FitSummary;
import tempograph.series.Panel;
import tempograph.series.SeriesForm;
import tempograph.series.SeriesModel;
import tempograph.series.data.MessageFormatter;

@Command(name = "fit", description = "Fit a sparse network autoregression to a table.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesFitCommand extends Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "INPUT",
      description = "A CSV, TSV or JSON table with a column for each series.")
  Path input;

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "MODEL",
      description = "The model file to write.")
  Path output;

  @Mixin SeriesModelOptions modelOptions = new SeriesModelOptions("auto");

  @Mixin PanelOptions panelOptions = new PanelOptions();

  @Override
  public Integer call() {
    AtomicFileWriter.check(output, modelOptions.listInputFiles(input, panelOptions));
    FitOptions options = panelOptions.applyTransforms(modelOptions.toFitOptions());
    Panel panel = Panel.read(input, panelOptions.toReadOptions(), this::printNotice);
    int seriesCount = panel.series().size();
    boolean tiny = options.isTiny(1, seriesCount, panel.rows());
    try (Device device = openDevice(options, 1, seriesCount, tiny)) {
      long startNanos = System.nanoTime();
      SeriesModel model = SeriesModel.fit(panel, options, device, getMain().console);
      double seconds = 1e-9 * (System.nanoTime() - startNanos);
      model.save(output);
      FitSummary fit = model.summary();
      printLine(
          "Fitted %,d series on %,d rows, from %s to %s, in %.2f s",
          seriesCount, fit.rows(), panel.time(0), panel.time(fit.rows() - 1), seconds);
      printLine(
          "Lags %d, sweeps %d, selected coefficients %,d, spectral radius %.3f",
          fit.lags(), fit.sweeps(), fit.selected(), fit.spectralRadius());
      printChoices(model);
      printOutputPath(output);
      printJson(
          new JsonBuilder()
              .put("device", device.name())
              .put("series", model.series())
              .put("rows", fit.rows())
              .put("lags", fit.lags())
              .put("sweeps", fit.sweeps())
              .put("converged", fit.converged())
              .put("elbo", fit.elbo())
              .put("selected", fit.selected())
              .put("spectral_radius", fit.spectralRadius())
              .put("explosive", fit.explosive())
              .put("transform", options.transform())
              .put("forms", toJson(model.forms()))
              .put("common_factor", model.hasCommonFactor())
              .put("members", model.memberWeights())
              .put("seconds", seconds));
    }
    return ExitCode.OK;
  }

  private void printChoices(SeriesModel model) {
    if (model.memberWeights().isEmpty()) {
      return;
    }
    model.forms().stream()
        .collect(
            Collectors.groupingBy(
                SeriesForm::describe,
                LinkedHashMap::new,
                Collectors.mapping(SeriesForm::series, Collectors.toList())))
        .forEach((phrase, names) ->
            printLine("Modelled %s: %s", phrase, MessageFormatter.formatNames(names)));
    if (model.hasCommonFactor()) {
      printLine("The series share a common factor, whose effects are not edges");
    }
    printLine(
        "Forecast weights: %s",
        model.memberWeights().entrySet().stream()
            .map(
                member -> member.getKey() + " " + TextTable.formatNumber("%.2f", member.getValue()))
            .collect(Collectors.joining(", ")));
  }

  static List<JsonBuilder> toJson(List<SeriesForm> forms) {
    return forms.stream()
        .map(form ->
            new JsonBuilder()
                .put("series", form.series())
                .put("power", form.power())
                .put("periods", form.periods())
                .put("kind", form.kind())
                .put("source", form.source()))
        .toList();
  }
}
