package tempograph.cli.events;

import static tempograph.cli.output.ColumnType.INTEGER;
import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;
import static tempograph.cli.output.ColumnType.TIME;

import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TableOutput;
import tempograph.compute.Device;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.LookAhead;
import tempograph.events.Prediction;
import tempograph.events.StepPrediction;
import tempograph.events.Workload;
import tempograph.io.JsonBuilder;

@Command(
    name = "predict",
    description = "Say which event comes next in each sequence, and when.",
    footer = "%nWith --horizon it also counts each type's events, and times its own next one.")
public final class EventPredictCommand extends Subcommand {
  @Mixin ModelLogParameters parameters = new ModelLogParameters();

  @Mixin TableOutput output = new TableOutput();

  @Mixin ForecastOriginOptions originOptions = new ForecastOriginOptions();

  @Option(
      names = "--samples",
      paramLabel = "N",
      description = "Simulated futures behind --horizon or --next; 200 or more by default.")
  int sampleCount = LookAhead.AUTO;

  @Option(
      names = "--next",
      paramLabel = "N",
      description = "Predict each of the next N events, in place of a row per type.")
  @Nullable Integer next;

  @Override
  public Integer call() {
    LookAhead options = originOptions.toLookAhead(getMain().seed).withSamples(sampleCount);
    output.checkWritable(parameters.modelFile, parameters.inputs);
    EventModel model = loadEventModel(parameters.modelFile);
    EventLog log = parameters.readLog(model, this::printNotice);
    output.checkWritable(parameters.modelFile, log.files());
    if (next != null) {
      predictNextEvents(model, log, next, options);
      return ExitCode.OK;
    }
    // Python's JVM serves many calls, over which the compilation of the vector loops amortizes.
    boolean isTiny = getMain().collector == null && Workload.isTiny(model, log, options);
    try (Device device = openDevice(isTiny)) {
      createPredictionWriter(options.horizon() != null)
          .write(
              this,
              output.file,
              "predictions",
              sink -> {
                model.predict(log, options, device, getMain().console, sink);
                return new JsonBuilder().put("device", device.name());
              });
    }
    return ExitCode.OK;
  }

  private void predictNextEvents(EventModel model, EventLog log, int count, LookAhead options) {
    var columns =
        new RowWriter<StepPrediction>()
            .addColumn("sequence", TEXT, StepPrediction::sequence)
            .addColumn("step", INTEGER, StepPrediction::step)
            .addColumn("type", TEXT, StepPrediction::type)
            .addColumn("probability", NUMBER, StepPrediction::probability);
    addQuantileColumns(columns, "", StepPrediction::time);
    try (Device device = openDevice()) {
      columns.write(
          this,
          output.file,
          "predictions",
          sink -> {
            model.predictNext(log, count, options, device, getMain().console, sink);
            return new JsonBuilder().put("device", device.name());
          });
    }
  }

  private static RowWriter<Prediction> createPredictionWriter(boolean withHorizon) {
    var columns =
        new RowWriter<Prediction>()
            .addColumn("sequence", TEXT, Prediction::sequence)
            .addColumn("type", TEXT, Prediction::type)
            .addColumn("probability", NUMBER, Prediction::probability);
    addQuantileColumns(columns, "", Prediction::next);
    if (withHorizon) {
      Function<Prediction, Prediction.Horizon> horizon =
          row -> Objects.requireNonNull(row.horizon());
      columns
          .addColumn("expected_count", NUMBER, horizon.andThen(Prediction.Horizon::expectedCount))
          .addColumn(
              "horizon_probability", NUMBER, horizon.andThen(Prediction.Horizon::probability));
      addQuantileColumns(columns, "own_", horizon.andThen(Prediction.Horizon::own));
    }
    return columns;
  }

  private static <T> void addQuantileColumns(
      RowWriter<T> columns, String prefix, Function<T, Prediction.When> quantiles) {
    columns
        .addColumn(prefix + "median_time", TIME, quantiles.andThen(Prediction.When::median))
        .addColumn(prefix + "q05_time", TIME, quantiles.andThen(Prediction.When::q05))
        .addColumn(prefix + "q95_time", TIME, quantiles.andThen(Prediction.When::q95));
  }
}
