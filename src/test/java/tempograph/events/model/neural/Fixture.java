package tempograph.events.model.neural;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Variant;
import tempograph.events.model.ModelRegistry;
import tempograph.events.model.vaetpp.Vaetpp;
import tempograph.io.JsonReader;
import tempograph.io.Safetensors;

/** Weights, sequences and the results that the PyTorch oracle gave for them in double precision. */
public record Fixture(
    NetworkWeights network, List<EventSequence> sequences, double sparsity, Safetensors tensors) {
  public static Fixture load(String name) throws IOException {
    Path directory = Path.of("src/test/resources/fixtures");
    JsonReader json = JsonReader.parse(Files.readString(directory.resolve(name + ".json")));
    Safetensors tensors = Safetensors.read(directory.resolve(name + ".safetensors"));
    Map<String, float[]> weights = new LinkedHashMap<>();
    tensors
        .tensors()
        .forEach((key, tensor) -> {
          if (key.startsWith("weight.")) {
            weights.put(key.substring("weight.".length()), tensor.floats());
          }
        });
    return new Fixture(
        new NetworkWeights(decodeArchitecture(json), weights),
        json.getObjects("sequences").stream().map(Fixture::decodeSequence).toList(),
        json.has("sparsity") ? json.getNumber("sparsity").doubleValue() : 0,
        tensors);
  }

  private static Architecture decodeArchitecture(JsonReader json) {
    int typeCount = json.getNumber("types").intValue();
    int hiddenSize = json.getNumber("hidden").intValue();
    DatasetConstants constants =
        new DatasetConstants(
            json.has("variant") ? 1 : typeCount,
            json.getNumber("window").doubleValue(),
            json.getNumber("intervals").intValue(),
            json.getNumber("log_mean").doubleValue(),
            json.getNumber("log_std").doubleValue());
    if (!json.has("variant")) {
      return new Architecture(
          Vaetpp.DYNAMIC,
          typeCount,
          constants,
          hiddenSize,
          json.getNumber("components").intValue(),
          json.getBoolean("own_clocks") ? Clocks.OWN : Clocks.HEARD,
          ArchitectureOptions.NONE,
          json.has("encoder")
              ? new GraphSizes(
                  json.getNumber("encoder").intValue(),
                  json.getNumber("fired_type_width").intValue())
              : GraphSizes.ofPaper(hiddenSize));
    }
    Variant variant = Variant.valueOf(json.getString("variant").toUpperCase(Locale.ROOT));
    return new Architecture(
        (NetworkDefinition) ModelRegistry.getDefinition(variant),
        typeCount,
        constants,
        hiddenSize,
        1,
        Clocks.HEARD,
        new ArchitectureOptions(
            0, false, json.getNumber("wait_unit").doubleValue(), Integer.MAX_VALUE));
  }

  private static EventSequence decodeSequence(JsonReader json) {
    return new EventSequence(
        json.getList("times", Number.class).stream().mapToDouble(Number::doubleValue).toArray(),
        json.getList("types", Number.class).stream().mapToInt(Number::intValue).toArray(),
        json.getNumber("end").doubleValue(),
        json.has("first") ? json.getNumber("first").intValue() : EventSequence.NO_EVENT,
        1);
  }

  float[] getTensor(String name) {
    return tensors.tensor(name).floats();
  }

  /** For each position in a packing, longest first, the index of its sequence. */
  int[] getPackingOrder() {
    return IntStream.range(0, sequences.size())
        .boxed()
        .sorted(Comparator.comparingInt(index -> -sequences.get(index).getStepCount()))
        .mapToInt(index -> index)
        .toArray();
  }

  /** A tensor by sequence and interval, in the order of a packing: by interval and position. */
  float[] getPackedTensor(String name) {
    float[] values = getTensor(name);
    int[] order = getPackingOrder();
    int intervalCount = network.architecture().constants().intervalCount();
    int block = values.length / order.length / intervalCount;
    float[] packed = new float[values.length];
    for (int interval = 0; interval < intervalCount; interval++) {
      for (int position = 0; position < order.length; position++) {
        System.arraycopy(
            values,
            (order[position] * intervalCount + interval) * block,
            packed,
            (interval * order.length + position) * block,
            block);
      }
    }
    return packed;
  }
}
