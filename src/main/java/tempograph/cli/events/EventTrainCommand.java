package tempograph.cli.events;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.ExecutionTarget;
import tempograph.cli.PendingDevice;
import tempograph.cli.Subcommand;
import tempograph.compute.Device;
import tempograph.events.Cluster;
import tempograph.events.ClusterLog;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Provenance;
import tempograph.events.ReadOptions;
import tempograph.events.RunOptions;
import tempograph.events.TrainOptions;
import tempograph.events.Training;
import tempograph.io.JsonBuilder;

@Command(
    name = "train",
    description = "Train a model on a log, and score it on a held-out part.",
    footer = "%nColumns named time, type and sequence need no option.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class EventTrainCommand extends Subcommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "INPUT",
      description =
          "CSV, JSON or Parquet files of one log, or an EasyTPP directory; - is standard input.")
  List<String> inputs;

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "MODEL",
      description = "The model file to write.")
  Path output;

  @Mixin LogOptions logOptions = new LogOptions();

  @Mixin EventModelOptions modelOptions = new EventModelOptions();

  @Option(
      names = "--resume",
      description = "Go on from MODEL.checkpoint, which a run keeps until it ends, if it is there.")
  boolean resume;

  @Option(
      names = "--metrics",
      paramLabel = "FILE",
      description = "Write a line of JSON for each epoch.")
  @Nullable Path metrics;

  @Override
  public Integer call() {
    TrainOptions options = modelOptions.toTrainOptions(getMain().seed);
    var run = new RunOptions(output, resume, metrics);
    List<Path> paths = inputs.stream().map(Path::of).toList();
    run.check(paths);
    ReadOptions readOptions = logOptions.toReadOptions(modelOptions.zone);
    if (ExecutionTarget.isCluster()) {
      try (Cluster cluster = ExecutionTarget.startCluster(this);
          ClusterLog log = ClusterLog.read(cluster, inputs, readOptions, this::printNotice)) {
        print(
            Training.run(log, options, run, getMain().console),
            log.events(),
            log.skippedRows(),
            cluster.name());
      }
      return ExitCode.OK;
    }
    try (var pending = new PendingDevice(this)) {
      EventLog log = EventLog.read(paths, readOptions, this::printNotice);
      Device device = pending.awaitDevice();
      print(
          Training.run(log, options, run, device, getMain().console),
          log.events(),
          log.skippedRows(),
          device.name());
    }
    return ExitCode.OK;
  }

  private void print(Training training, long logEventCount, long skippedRows, String device) {
    EventModel model = training.model();
    Provenance provenance = model.provenance();
    if (provenance.epochs() > 0 && training.eventsPerSecond() > 0) {
      printLine(
          "Trained for %d epochs at %,.0f events a second",
          provenance.epochs(), training.eventsPerSecond());
    }
    printLine("Validation NLL %.4f", provenance.validationNll());
    printLine("Test %s", EventEvaluateCommand.formatSummary(provenance.test(), model));
    printOutputPath(output);
    printJson(
        new JsonBuilder()
            .put("device", device)
            .put("model", provenance.options().variant())
            .put("unit", model.unit())
            .put("window", provenance.options().windows().window())
            .put("intervals", provenance.options().windows().intervals())
            .put("types", model.types())
            .put("sequences", provenance.sequences())
            .put("events", provenance.events())
            .put("unused_events", logEventCount - provenance.events())
            .put("split", provenance.options().windows().split())
            .put("skipped_rows", skippedRows)
            .put("epochs", provenance.epochs())
            .put("events_per_second", training.eventsPerSecond())
            .put("validation", new JsonBuilder().put("nll", provenance.validationNll()))
            .put("test", EventEvaluateCommand.toJson(provenance.test())));
  }
}
