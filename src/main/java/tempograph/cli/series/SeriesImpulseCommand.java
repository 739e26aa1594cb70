package tempograph.cli.series;

import static tempograph.cli.output.ColumnType.INTEGER;
import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;

import java.nio.file.Path;
import java.util.List;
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
import tempograph.series.Impulses;
import tempograph.series.SeriesModel;

@Command(name = "impulse", description = "Write how each series answers a shock to each.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesImpulseCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "MODEL", description = "A fitted model.")
  Path modelFile;

  @Option(
      names = "--horizon",
      paramLabel = "H",
      description = "The rows after the shock; ${DEFAULT-VALUE} by default.")
  int horizon = 10;

  @Option(
      names = "--shock",
      paramLabel = "KIND",
      description = "generalized (the default), orthogonal or unit.")
  Impulses.Shock shock = Impulses.Shock.GENERALIZED;

  @Option(
      names = "--level",
      paramLabel = "X",
      description = "The probability that a band holds its response; ${DEFAULT-VALUE} by default.")
  double level = BacktestOptions.DEFAULT.level();

  @Mixin TableOutput output = new TableOutput();

  @Override
  public Integer call() {
    output.checkWritable(modelFile, List.of());
    SeriesModel model = loadSeriesModel(modelFile);
    model.warnIfExplosive(this::printNotice);
    Impulses impulses = model.impulses(horizon, shock, level, getMain().seed);
    if (model.options().log()) {
      printNotice("The model was fitted to logs, so a response is a relative change: 0.01 is 1 %");
    }
    JsonBuilder result =
        new JsonBuilder().put("horizon", horizon).put("shock", shock).put("level", level);
    output.write(
        this, impulses::writeCsv, result, "responses", createResponseWriter(), impulses::responses);
    return ExitCode.OK;
  }

  private static RowWriter<Impulses.Response> createResponseWriter() {
    return new RowWriter<Impulses.Response>()
        .addColumn("horizon", INTEGER, Impulses.Response::horizon)
        .addColumn("source", TEXT, Impulses.Response::source)
        .addColumn("target", TEXT, Impulses.Response::target)
        .addColumn("response", NUMBER, Impulses.Response::response)
        .addColumn("lower", NUMBER, Impulses.Response::lower)
        .addColumn("upper", NUMBER, Impulses.Response::upper);
  }
}
