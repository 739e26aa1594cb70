package tempograph.events.model;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tempograph.io.Tensor;

/**
 * Collects a model's entries for the model file.
 *
 * @param constants the metadata's {@code scale} object, in insertion order
 */
public record ModelWriter(Map<String, Tensor> tensors, Map<String, Number> constants) {
  public ModelWriter() {
    this(new HashMap<>(), new LinkedHashMap<>());
  }

  public void putTensor(String name, float[] values, int... shape) {
    tensors.put(name, Tensor.of(values, shape));
  }

  public void putTensor(String name, double[] values, int... shape) {
    tensors.put(name, Tensor.of(values, shape));
  }

  public void putVector(String name, List<Double> values) {
    putTensor(name, values.stream().mapToDouble(Double::doubleValue).toArray(), values.size());
  }

  public void putConstant(String key, Number value) {
    constants.put(key, value);
  }
}
