package tempograph.events.model;

import tempograph.io.JsonReader;
import tempograph.io.ModelFormat;
import tempograph.io.Safetensors;

/**
 * Reads what a {@link ModelWriter} collected. A missing entry, a wrong shape or a non-finite value
 * throws an exception, which the caller reports as a damaged file.
 */
public record ModelReader(ModelSpec spec, Safetensors file, JsonReader metadata) {
  /** The metadata key of {@link ModelWriter#constants}. */
  public static final String CONSTANTS_KEY = "scale";

  public int getFormatVersion() {
    return ModelFormat.readVersion(file);
  }

  public boolean hasTensor(String name) {
    return file.tensors().containsKey(name);
  }

  public int getTensorSize(String name) {
    return file.tensor(name).doubles().length;
  }

  public float[] readFloats(String name, int... shape) {
    return file.getFiniteTensor(name, shape).floats();
  }

  public double[] readDoubles(String name, int... shape) {
    return file.getFiniteTensor(name, shape).doubles();
  }

  public boolean hasConstant(String key) {
    return metadata.getObject(CONSTANTS_KEY).has(key);
  }

  public Number readConstant(String key) {
    return metadata.getObject(CONSTANTS_KEY).getNumber(key);
  }

  public double readPositiveConstant(String key) {
    return readPositive(metadata.getObject(CONSTANTS_KEY), key);
  }

  public static double readPositive(JsonReader json, String key) {
    double value = json.getNumber(key).doubleValue();
    if (!Double.isFinite(value) || value <= 0) {
      throw new IllegalArgumentException("'" + key + "' is not positive");
    }
    return value;
  }
}
