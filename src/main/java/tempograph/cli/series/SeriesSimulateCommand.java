package tempograph.cli.series;

import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TIME;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TableOutput;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.Safetensors;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;
import tempograph.series.Truth;

@Command(name = "simulate", description = "Simulate rows from a model, or from true coefficients.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesSimulateCommand extends Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "MODEL|TRUTH.csv",
      description = "A fitted model, or a table of lag,source,target,coefficient.")
  Path source;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "INPUT",
      description = "The table to continue; the fitted one by default.")
  @Nullable Path input;

  @Option(
      names = "--rows",
      required = true,
      paramLabel = "T",
      description = "The rows to simulate.")
  int rowCount;

  @Option(
      names = "--correlation",
      paramLabel = "X",
      description = "The noise correlation of neighbouring true series; 0 by default.")
  double correlation;

  @Mixin TableOutput output = new TableOutput();

  @Override
  public Integer call() {
    output.checkWritable(source, Stream.ofNullable(input).toList());
    Panel panel = Safetensors.isSafetensorsFile(source) ? simulateFromModel() : simulateFromTruth();
    JsonBuilder result = new JsonBuilder().put("series", panel.series());
    createPanelWriter(panel).collect(this, () -> IntStream.range(0, rowCount).boxed());
    output.write(
        this,
        panel::writeCsv,
        result,
        "values",
        () -> IntStream.range(0, rowCount).mapToObj(row -> getRowValues(panel, row)));
    return ExitCode.OK;
  }

  private Panel simulateFromModel() {
    if (correlation != 0) {
      throw new InputException("a model has its own noise, so leave out --correlation");
    }
    SeriesModel model = loadSeriesModel(source);
    model.warnIfExplosive(this::printNotice);
    return (input == null ? model : model.after(input, this::printNotice))
        .simulate(rowCount, getMain().seed);
  }

  private Panel simulateFromTruth() {
    if (input != null) {
      throw new InputException("only a fitted model can continue " + input);
    }
    return Truth.read(source).simulate(rowCount, correlation, getMain().seed);
  }

  /** A row is a row index of {@code panel}. */
  private static RowWriter<Integer> createPanelWriter(Panel panel) {
    var writer = new RowWriter<Integer>();
    panel.getTimeColumn().ifPresent(name -> writer.addColumn(name, TIME, panel::time));
    IntStream.range(0, panel.series().size())
        .forEach(index ->
            writer.addColumn(panel.series().get(index), NUMBER, row -> panel.value(row, index)));
    IntStream.range(0, panel.exogenous().size())
        .forEach(index ->
            writer.addColumn(
                panel.exogenous().get(index), NUMBER, row -> panel.getExogenousValue(row, index)));
    return writer;
  }

  private static List<Double> getRowValues(Panel panel, int row) {
    return IntStream.range(0, panel.series().size()).mapToObj(i -> panel.value(row, i)).toList();
  }
}
