package tempograph.cli.events;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tempograph.events.EventLog;
import tempograph.events.EventModel;

/** The parameters {@code MODEL INPUT...}, with the options that read a log for that model. */
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
final class ModelLogParameters {
  @Parameters(index = "0", paramLabel = "MODEL", description = "A trained model.")
  Path modelFile;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "INPUT",
      description = "The files of one log; - is standard input.")
  List<Path> inputs;

  @Mixin ModelInputOptions options = new ModelInputOptions();

  /** The model and the inputs, none of which an output may replace. */
  List<Path> listPaths() {
    return Stream.concat(Stream.of(modelFile), inputs.stream()).toList();
  }

  EventLog readLog(EventModel model, Consumer<String> notices) {
    return options.read(model, inputs, notices);
  }
}
