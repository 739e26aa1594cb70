package tempograph.cli.events;

import static tempograph.cli.output.ColumnType.TEXT;
import static tempograph.cli.output.ColumnType.TEXT_OR_NUMBER;
import static tempograph.cli.output.ColumnType.TIME;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TableOutput;
import tempograph.compute.Device;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.LookAhead;
import tempograph.events.SimulatedEvent;
import tempograph.events.Simulation;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.TextUtils;

@Command(name = "simulate", description = "Make up a log, from nothing or after a given one.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class EventSimulateCommand extends Subcommand {
  private static final int DEFAULT_SEQUENCE_COUNT = 100;

  @Parameters(paramLabel = "MODEL", description = "A trained model.")
  Path modelFile;

  @Mixin TableOutput output = new TableOutput();

  @Option(
      names = "--sequences",
      paramLabel = "N",
      description = "Windows to make up (100), or with --after, futures for each sequence (1).")
  @Nullable Integer sequences;

  @Option(
      names = "--after",
      arity = "1..*",
      paramLabel = "INPUT",
      description = "The files of a log to continue.")
  List<Path> after = new ArrayList<>();

  @Mixin ForecastOriginOptions originOptions = new ForecastOriginOptions();

  @Mixin ModelInputOptions inputOptions = new ModelInputOptions();

  @Override
  public Integer call() {
    if (after.isEmpty() && (originOptions.at != null || originOptions.horizon != null)) {
      throw new InputException(
          "--at and --horizon need --after INPUT; without it, each sequence is one window");
    }
    inputOptions.checkRangeHasInput(after);
    output.checkWritable(modelFile, after);
    EventModel model = loadEventModel(modelFile);
    EventLog log = after.isEmpty() ? null : inputOptions.read(model, after, this::printNotice);
    if (log != null) {
      output.checkWritable(modelFile, log.files());
    }
    var columns =
        new RowWriter<SimulatedEvent>()
            .addColumn("sequence", TEXT, SimulatedEvent::sequence)
            .addColumn("time", TIME, SimulatedEvent::time)
            .addColumn("type", TEXT, SimulatedEvent::type);
    List<String> marks = model.marks();
    marks.forEach(name ->
        columns.addColumn(name, TEXT_OR_NUMBER, event -> event.marks().get(marks.indexOf(name))));
    try (Device device = openDevice()) {
      columns.write(this, output.file, "log", sink -> simulate(model, log, device, sink));
    }
    return ExitCode.OK;
  }

  private JsonBuilder simulate(
      EventModel model, @Nullable EventLog log, Device device, Consumer<SimulatedEvent> sink) {
    int sequenceCount =
        Objects.requireNonNullElse(sequences, log == null ? DEFAULT_SEQUENCE_COUNT : 1);
    LookAhead options = originOptions.toLookAhead(getMain().seed);
    Simulation simulation =
        log == null
            ? model.simulate(sequenceCount, options.seed(), device, sink)
            : model.simulateAfter(log, sequenceCount, options, device, this::printNotice, sink);
    if (simulation.empty() > 0) {
      printNotice(
          "%,d of %s had no event, and so no row"
              .formatted(
                  simulation.empty(), TextUtils.formatCount(simulation.sequences(), "sequence")));
    }
    return new JsonBuilder()
        .put("device", device.name())
        .put("sequences", simulation.sequences())
        .put("empty_sequences", simulation.empty())
        .put("events", simulation.events());
  }
}
