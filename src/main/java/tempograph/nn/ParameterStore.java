package tempograph.nn;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;

/**
 * A model's parameters on one backend: one flat buffer with named views. Their gradient is in the
 * next row.
 */
public final class ParameterStore {
  /** Rows start on a cache line. */
  private static final int ALIGNMENT = 16;

  private final Backend backend;
  private final Map<String, ParameterSpec> byName = new LinkedHashMap<>();
  private final Map<String, Integer> offsets = new HashMap<>();
  private final Matrix state;

  /** Lays {@code parameters} out in order, without gaps. Everything starts at zero. */
  public ParameterStore(Backend backend, DeviceArena memory, List<ParameterSpec> parameters) {
    this.backend = backend;
    int size = 0;
    for (ParameterSpec parameter : parameters) {
      byName.put(parameter.name(), parameter);
      offsets.put(parameter.name(), size);
      size += parameter.getSize();
    }
    state = memory.allocateMatrix(2, Math.ceilDiv(size, ALIGNMENT) * ALIGNMENT);
    backend.dense().clear(state);
  }

  public WeightAndGradient get(String name) {
    return getStacked(name, name);
  }

  /** The parameters from {@code first} to {@code last}, which are equally wide, as one matrix. */
  public WeightAndGradient getStacked(String first, String last) {
    ParameterSpec end = Objects.requireNonNull(byName.get(last), last);
    int size = getOffset(last) + end.getSize() - getOffset(first);
    WeightAndGradient flat = getAll().columns(getOffset(first), size);
    int rows = size / end.getColumnCount();
    return new WeightAndGradient(
        flat.values().reshape(rows, end.getColumnCount()),
        flat.gradient().reshape(rows, end.getColumnCount()));
  }

  /** Every parameter, as one row. */
  public WeightAndGradient getAll() {
    return new WeightAndGradient(state.rows(0, 1), state.rows(1, 1));
  }

  public int getOffset(String name) {
    return Objects.requireNonNull(offsets.get(name), name);
  }

  public void write(Map<String, float[]> values) {
    float[] flat = new float[state.columns()];
    byName.forEach((name, parameter) ->
        System.arraycopy(
            Objects.requireNonNull(values.get(name), name),
            0,
            flat,
            getOffset(name),
            parameter.getSize()));
    backend.write(flat, getAll().values());
  }

  /** Reads a row of {@link #getAll} by name. */
  public Map<String, float[]> read(Matrix row) {
    float[] flat = backend.read(row);
    Map<String, float[]> values = new LinkedHashMap<>();
    byName.forEach((name, parameter) ->
        values.put(
            name,
            Arrays.copyOfRange(flat, getOffset(name), getOffset(name) + parameter.getSize())));
    return values;
  }
}
