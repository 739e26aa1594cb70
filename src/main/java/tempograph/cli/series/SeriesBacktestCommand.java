package tempograph.cli.series;

import static tempograph.cli.output.ColumnType.INTEGER;
import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;
import static tempograph.cli.output.ColumnType.TIME;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.ExecutionTarget;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TextTable;
import tempograph.io.AtomicFileWriter;
import tempograph.io.JsonBuilder;
import tempograph.io.TextUtils;
import tempograph.series.Backtest;
import tempograph.series.BacktestOptions;
import tempograph.series.FitOptions;
import tempograph.series.Panel;
import tempograph.series.data.MessageFormatter;

@Command(
    name = "backtest",
    description = "Score forecasts of the last rows, beside three baselines.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesBacktestCommand extends Subcommand {
  private static final int MAX_PRINTED_SERIES = 30;

  @Parameters(
      index = "0",
      paramLabel = "INPUT",
      description = "A CSV, TSV or JSON table with a column for each series.")
  Path input;

  @Option(
      names = "--test",
      paramLabel = "SHARE|TIME",
      description =
          "The share of rows to forecast (${DEFAULT-VALUE} by default), or the time of the first.")
  String test = BacktestOptions.DEFAULT.test();

  @Option(
      names = "--refit",
      paramLabel = "N",
      description = "Fit again every N rows; only once by default.")
  int refit = BacktestOptions.ONCE;

  @Option(
      names = "--horizon",
      paramLabel = "H",
      description = "The rows in each forecast; ${DEFAULT-VALUE} by default.")
  int horizon = BacktestOptions.DEFAULT.horizon();

  @Option(
      names = "--level",
      paramLabel = "X",
      description = "The chance that an interval holds its value; ${DEFAULT-VALUE} by default.")
  double level = BacktestOptions.DEFAULT.level();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write each scored forecast to this CSV file.")
  @Nullable Path output;

  @Mixin SeriesModelOptions modelOptions = new SeriesModelOptions("auto");

  @Mixin PanelOptions panelOptions = new PanelOptions();

  @Override
  public Integer call() {
    if (output != null) {
      AtomicFileWriter.check(output, modelOptions.listInputFiles(input, panelOptions));
    }
    FitOptions fit = panelOptions.applyTransforms(modelOptions.toFitOptions());
    var options = new BacktestOptions(test, refit, horizon, level, getMain().seed);
    Panel panel = Panel.read(input, panelOptions.toReadOptions(), this::printNotice);
    int seriesCount = panel.series().size();
    boolean tiny = fit.isTiny(options.fits(panel), seriesCount, panel.rows());
    try (ExecutionTarget target =
        ExecutionTarget.open(
            this, () -> openDevice(fit, options.fitsAtOnce(), seriesCount, tiny))) {
      Backtest backtest =
          createRowWriter()
              .write(
                  this,
                  output,
                  sink ->
                      Backtest.run(panel, fit, options, target.workers(), getMain().console, sink));
      print(backtest, panel);
      JsonBuilder result =
          new JsonBuilder()
              .put("device", target.workers().name())
              .put("training_rows", backtest.trainingRows())
              .put("test_rows", backtest.testRows())
              .put("lags", backtest.lags())
              .put("fits", backtest.fits())
              .put("converged", backtest.converged())
              .put("season", backtest.season())
              .put("known_exogenous", panel.exogenous())
              .put("output", output == null ? null : output.toString());
      printJson(
          put(result, backtest.score())
              .put(
                  "steps",
                  backtest.steps().stream().map(step -> put(new JsonBuilder(), step)).toList())
              .put(
                  "series",
                  backtest.series().stream()
                      .map(each -> put(new JsonBuilder().put("name", each.series()), each.score()))
                      .toList())
              .put(
                  "segments",
                  backtest.segments().stream().map(SeriesBacktestCommand::toJson).toList()));
    }
    return ExitCode.OK;
  }

  private static RowWriter<Backtest.Row> createRowWriter() {
    return new RowWriter<Backtest.Row>()
        .addColumn("cutoff", TIME, Backtest.Row::cutoff)
        .addColumn("step", INTEGER, Backtest.Row::step)
        .addColumn("time", TIME, Backtest.Row::time)
        .addColumn("series", TEXT, Backtest.Row::series)
        .addColumn("actual", NUMBER, Backtest.Row::actual)
        .addColumn("mean", NUMBER, Backtest.Row::mean)
        .addColumn("lower", NUMBER, Backtest.Row::lower)
        .addColumn("upper", NUMBER, Backtest.Row::upper)
        .addColumn("ar", NUMBER, Backtest.Row::ar)
        .addColumn("naive", NUMBER, Backtest.Row::naive)
        .addColumn("seasonal_naive", NUMBER, Backtest.Row::seasonalNaive);
  }

  private void print(Backtest backtest, Panel panel) {
    printLine(
        "Forecast %,d rows from %s on; lags %d, fits %,d",
        backtest.testRows(), panel.time(backtest.trainingRows()), backtest.lags(), backtest.fits());
    if (!panel.exogenous().isEmpty()) {
      printLine(
          "The model and the baselines were given the true future of %s",
          MessageFormatter.formatNames(panel.exogenous()));
    }
    var byStep = new LinkedHashMap<String, Backtest.Score>();
    backtest.steps().forEach(score -> byStep.put("step " + (byStep.size() + 1), score));
    if (horizon > 1) {
      byStep.put("all steps", backtest.score());
    }
    printScores("standardised MSE", byStep.entrySet().stream(), backtest.season());
    printScores(
        backtest.series().size() > MAX_PRINTED_SERIES
            ? "first " + MAX_PRINTED_SERIES + " series"
            : "series",
        backtest.series().stream()
            .limit(MAX_PRINTED_SERIES)
            .map(each -> Map.entry(TextUtils.excerpt(each.series()), each.score())),
        backtest.season());
    printLine(
        "%n%-16s %-7s %-36s %s", "segment", "sample", "MAPE % (range; sd)", "NRMSE (range; sd)");
    for (Backtest.Segment segment : backtest.segments()) {
      print(segment.name(), "out", segment.outOfSample());
      print(segment.name(), "in", segment.inSample());
    }
  }

  private void printScores(
      String title, Stream<Map.Entry<String, Backtest.Score>> scores, int season) {
    var table =
        new TextTable(List.of(title, "model", "own lags", "last value", "last season", "coverage"));
    scores.forEach(entry -> {
      Backtest.Score score = entry.getValue();
      var cells = new ArrayList<>(List.of(entry.getKey()));
      DoubleStream.of(
              score.mse(),
              score.arMse(),
              score.naiveMse(),
              season > 1 ? score.seasonalNaiveMse() : Double.NaN)
          .forEach(error -> cells.add(TextTable.formatNumber("%.4f", error)));
      cells.add(TextTable.formatPercent(score.coverage()));
      table.addRow(cells);
    });
    printLine("");
    table.print(this);
  }

  private void print(String segment, String sample, Backtest.Accuracy accuracy) {
    String zeros =
        accuracy.skippedZeros() == 0
            ? ""
            : "  zeros left out of the MAPE: " + accuracy.skippedZeros();
    printLine(
        "%-16s %-7s %-36s %s%s",
        TextUtils.excerpt(segment),
        sample,
        formatSpread(accuracy.mape()),
        formatSpread(accuracy.nrmse()),
        zeros);
  }

  private static String formatSpread(Backtest.@Nullable Spread spread) {
    return spread == null
        ? "none"
        : "%s (%s to %s; %s)"
            .formatted(
                TextUtils.formatPlain(spread.mean(), 3),
                TextUtils.formatPlain(spread.least(), 3),
                TextUtils.formatPlain(spread.most(), 3),
                TextUtils.formatPlain(spread.deviation(), 3));
  }

  private static JsonBuilder toJson(Backtest.Segment segment) {
    JsonBuilder json =
        new JsonBuilder().put("name", segment.name()).put("series", segment.series());
    return put(json, segment.outOfSample())
        .put("in_sample", put(new JsonBuilder(), segment.inSample()));
  }

  private static JsonBuilder put(JsonBuilder json, Backtest.Score score) {
    return json.put("mse", score.mse())
        .put("ar_mse", score.arMse())
        .put("naive_mse", score.naiveMse())
        .put("seasonal_naive_mse", score.seasonalNaiveMse())
        .put("coverage", score.coverage());
  }

  private static JsonBuilder put(JsonBuilder json, Backtest.Accuracy accuracy) {
    put(json, "mape", accuracy.mape());
    put(json, "nrmse", accuracy.nrmse());
    return json.put("skipped_zeros", accuracy.skippedZeros());
  }

  private static void put(JsonBuilder json, String key, Backtest.@Nullable Spread spread) {
    if (spread != null) {
      json.put(key, spread.mean())
          .put(key + "_min", spread.least())
          .put(key + "_max", spread.most())
          .put(key + "_sd", spread.deviation());
    }
  }
}
