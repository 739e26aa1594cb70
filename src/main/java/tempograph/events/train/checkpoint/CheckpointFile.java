package tempograph.events.train.checkpoint;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import tempograph.events.train.EpochMetrics;
import tempograph.events.train.TrainingState;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;
import tempograph.io.ModelFormat;
import tempograph.io.Safetensors;
import tempograph.io.Tensor;
import tempograph.nn.RotatedAdam;

/**
 * A run's state as a safetensors file.
 *
 * @param identity the options and data of the run, by name. A file with a different identity is
 *     never resumed
 */
record CheckpointFile(Path file, Map<String, String> identity) {

  private static final ModelFormat FORMAT =
      new ModelFormat("tempograph-events-checkpoint", "checkpoint", 2, 2);
  private static final String OPTIMISER = "optimiser.";
  private static final String AVERAGE = "average";
  private static final String BEST = "best.";

  private record Stored(JsonReader identity, TrainingState state) {}

  void write(TrainingState state) {
    var tensors = new HashMap<String, Tensor>();
    for (float[] row : state.optimiserState()) {
      tensors.put(OPTIMISER + tensors.size(), Tensor.of(row, row.length));
    }
    tensors.put(AVERAGE, Tensor.of(state.emaWeights(), state.emaWeights().length));
    state
        .bestWeights()
        .forEach((name, values) -> tensors.put(BEST + name, Tensor.of(values, values.length)));
    JsonBuilder description =
        new JsonBuilder()
            .put("identity", identity)
            .put("steps", state.stepCount())
            .put("seconds", state.seconds())
            .put("epochs", state.epochs().stream().map(CheckpointFile::encodeEpoch).toList());
    FORMAT.write(file, description, tensors);
  }

  TrainingState read() {
    Stored stored = FORMAT.read(file, CheckpointFile::decode);
    if (stored.state.optimiserState().size() < RotatedAdam.STATE_ROW_COUNT) {
      throw new InputException(
          file
              + " is from an earlier release; finish the run with that release, or delete the file"
              + " to start afresh");
    }
    var names = new LinkedHashSet<>(identity.keySet());
    names.addAll(stored.identity.keys());
    for (String name : names) {
      String storedValue = stored.identity.getOptionalString(name);
      String currentValue = identity.get(name);
      if (!Objects.equals(storedValue, currentValue)) {
        String difference =
            name.equals(CheckpointManager.LOG_KEY)
                ? "on another log, or on other columns of it"
                : "with %s %s, not %s"
                    .formatted(
                        formatSettingName(name),
                        Objects.requireNonNullElse(storedValue, "unset"),
                        Objects.requireNonNullElse(currentValue, "unset"));
        throw new InputException(
            "%s is of a run %s; repeat that run's command, or delete the file to start afresh"
                .formatted(file, difference));
      }
    }
    return stored.state;
  }

  private static Stored decode(Safetensors stored, JsonReader description) {
    var optimiser = new ArrayList<float[]>();
    do {
      optimiser.add(stored.tensor(OPTIMISER + optimiser.size()).floats());
    } while (stored.tensors().containsKey(OPTIMISER + optimiser.size()));
    var best = new HashMap<String, float[]>();
    stored.tensors().keySet().stream()
        .filter(name -> name.startsWith(BEST))
        .forEach(name -> best.put(name.substring(BEST.length()), stored.tensor(name).floats()));
    var state =
        new TrainingState(
            description.getNumber("steps").longValue(),
            description.getNumber("seconds").doubleValue(),
            description.getObjects("epochs").stream().map(CheckpointFile::decodeEpoch).toList(),
            optimiser,
            stored.tensor(AVERAGE).floats(),
            best);
    return new Stored(description.getObject("identity"), state);
  }

  /**
   * Also one line of the metrics file. A non-finite NLL is omitted, because JSON cannot represent
   * it.
   */
  static JsonBuilder encodeEpoch(EpochMetrics epoch) {
    return new JsonBuilder()
        .put("epoch", epoch.number())
        .put("planned_epochs", epoch.plannedEpochCount())
        .put("steps", epoch.stepCount())
        .put(
            "validation_nll", Double.isFinite(epoch.validationNll()) ? epoch.validationNll() : null)
        .put("best", epoch.best())
        .put("learning_rate", epoch.learningRate())
        .put("seconds", epoch.seconds())
        .put("events_per_second", epoch.eventsPerSecond());
  }

  private static EpochMetrics decodeEpoch(JsonReader epoch) {
    return new EpochMetrics(
        epoch.getNumber("epoch").intValue(),
        epoch.getNumber("planned_epochs").intValue(),
        epoch.getNumber("steps").longValue(),
        epoch.has("validation_nll") ? epoch.getNumber("validation_nll").doubleValue() : Double.NaN,
        epoch.getBoolean("best"),
        epoch.getNumber("learning_rate").doubleValue(),
        epoch.getNumber("seconds").doubleValue(),
        epoch.getNumber("events_per_second").doubleValue());
  }

  /** The file stores an option under its flag, and a message gives its name in the API. */
  private static String formatSettingName(String key) {
    return key.equals("--model") ? "`variant`" : key.replaceFirst("^--(.+)", "`$1`");
  }
}
