package tempograph.cli.events;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.io.InputException;

/** The options of a log that is given to a trained model. */
final class ModelInputOptions {
  @Mixin InputOptions inputOptions = new InputOptions();

  @Option(
      names = "--skip-unknown-types",
      description = "Skip rows of a type that the model has never seen.")
  boolean skipUnknownTypes;

  /** For a command whose log is optional. */
  void checkRangeHasInput(List<Path> inputs) {
    if (inputs.isEmpty() && (inputOptions.from != null || inputOptions.to != null)) {
      throw new InputException("--from and --to select rows of a log; name its files too");
    }
  }

  EventLog read(EventModel model, List<Path> inputs, Consumer<String> notices) {
    EventLog log = model.read(inputs, inputOptions.toReadOptions(), notices);
    return skipUnknownTypes ? model.skipUnknownTypes(log, notices) : log;
  }
}
