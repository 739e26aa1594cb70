package tempograph.cli.events;

import java.nio.file.Path;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tempograph.cli.PendingDevice;
import tempograph.cli.Subcommand;
import tempograph.compute.Device;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Update;
import tempograph.io.AtomicFileWriter;
import tempograph.io.JsonBuilder;
import tempograph.io.TextUtils;

@Command(
    name = "update",
    description = "Continue training a model on newer events, and score it before and after.",
    footer = "%nEvents that the model was trained on are not learned again.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class EventUpdateCommand extends Subcommand {
  @Mixin ModelLogParameters parameters = new ModelLogParameters();

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "NEW",
      description = "The model file to write.")
  Path output;

  @Override
  public Integer call() {
    AtomicFileWriter.check(output, parameters.listPaths());
    try (var pending = new PendingDevice(this)) {
      EventModel model = loadEventModel(parameters.modelFile);
      EventLog log = parameters.readLog(model, this::printNotice);
      AtomicFileWriter.check(output, log.files());
      Device device = pending.awaitDevice();
      Update update = model.update(log, device, getMain().console);
      update.model().save(output);
      print(update, log, device);
    }
    return ExitCode.OK;
  }

  private void print(Update update, EventLog log, Device device) {
    EventModel model = update.model();
    printLine("Learned from %,d new events", update.events());
    if (!update.newTypes().isEmpty()) {
      printLine(
          "New types: %s",
          update.newTypes().stream().map(TextUtils::excerpt).collect(Collectors.joining(", ")));
    }
    printLine("On %,d of them, which were held out at first:", update.after().events());
    printLine("Before: %s", EventEvaluateCommand.formatSummary(update.before(), model));
    printLine("After:  %s", EventEvaluateCommand.formatSummary(update.after(), model));
    printOutputPath(output);
    printJson(
        new JsonBuilder()
            .put("device", device.name())
            .put("unit", model.unit())
            .put("types", model.types())
            .put("new_types", update.newTypes())
            .put("events", update.events())
            .put("unused_events", log.events() - update.events())
            .put("skipped_rows", log.skippedRows())
            .put("epochs", model.provenance().epochs())
            .put("before", EventEvaluateCommand.toJson(update.before()))
            .put("after", EventEvaluateCommand.toJson(update.after())));
  }
}
