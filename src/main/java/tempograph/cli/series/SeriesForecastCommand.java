package tempograph.cli.series;

import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;
import static tempograph.cli.output.ColumnType.TIME;

import java.nio.file.Path;
import java.util.ArrayList;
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
import tempograph.io.JsonBuilder;
import tempograph.series.BacktestOptions;
import tempograph.series.Forecast;
import tempograph.series.SeriesModel;

@Command(name = "forecast", description = "Forecast the next rows, with intervals.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesForecastCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "MODEL", description = "A fitted model.")
  Path modelFile;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "INPUT",
      description = "The table to continue; the fitted one by default.")
  @Nullable Path input;

  @Option(
      names = "--horizon",
      paramLabel = "H",
      description = "The rows to forecast; ${DEFAULT-VALUE} by default.")
  int horizon = 1;

  @Option(
      names = "--level",
      paramLabel = "X",
      description = "The chance that an interval holds its value; ${DEFAULT-VALUE} by default.")
  double level = BacktestOptions.DEFAULT.level();

  @Option(
      names = "--quantiles",
      split = "\\s*,\\s*",
      hideParamSyntax = true,
      paramLabel = "P,Q,...",
      description = "Add a column for the quantile at each of these probabilities.")
  List<Double> quantiles = new ArrayList<>();

  @Mixin TableOutput output = new TableOutput();

  @Override
  public Integer call() {
    output.checkWritable(modelFile, Stream.ofNullable(input).toList());
    SeriesModel model = loadSeriesModel(modelFile);
    model.warnIfExplosive(this::printNotice);
    Forecast forecast =
        (input == null ? model : model.after(input, this::printNotice))
            .forecast(horizon, level, quantiles, getMain().seed);
    if (forecast.median()) {
      printNotice("The model was fitted to logs, so the column 'mean' holds the median");
    }
    JsonBuilder result =
        new JsonBuilder()
            .put("horizon", horizon)
            .put("level", level)
            .put("point", forecast.median() ? "median" : "mean")
            .put("explosive", model.summary().explosive());
    output.write(
        this,
        forecast::writeCsv,
        result,
        "forecasts",
        createPointWriter(forecast),
        () -> IntStream.range(0, forecast.points().size()).boxed());
    return ExitCode.OK;
  }

  /** A row is an index in the points of {@code forecast}. */
  private static RowWriter<Integer> createPointWriter(Forecast forecast) {
    List<Forecast.Point> points = forecast.points();
    RowWriter<Integer> writer =
        new RowWriter<Integer>()
            .addColumn("time", TIME, index -> points.get(index).time())
            .addColumn("series", TEXT, index -> points.get(index).series())
            .addColumn("mean", NUMBER, index -> points.get(index).mean())
            .addColumn("lower", NUMBER, index -> points.get(index).lower())
            .addColumn("upper", NUMBER, index -> points.get(index).upper());
    forecast
        .quantiles()
        .forEach(quantile -> writer.addColumn(quantile.getName(), NUMBER, quantile.values()::get));
    return writer;
  }
}
