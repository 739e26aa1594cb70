package tempograph.nn;

import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A named tensor that is learned.
 *
 * @param initializer gives the initial values
 */
public record ParameterSpec(String name, List<Integer> shape, Initializer initializer) {
  /** The initial value at a row-major index. */
  public interface Initializer {
    double sampleValue(int index, RandomGenerator random);

    /** Uniform within {@code 1 / sqrt(inputs)}, as in PyTorch. */
    static Initializer uniform(int inputCount) {
      double bound = 1 / Math.sqrt(inputCount);
      return (index, random) -> random.nextDouble(-bound, bound);
    }
  }

  /** The weight of a linear layer, with PyTorch's name and initializer. */
  public static ParameterSpec createWeight(String layer, int outputCount, int inputCount) {
    return new ParameterSpec(
        layer + ".weight", List.of(outputCount, inputCount), Initializer.uniform(inputCount));
  }

  /** The bias of a linear layer, with PyTorch's name and initializer. */
  public static ParameterSpec createBias(String layer, int outputCount, int inputCount) {
    return new ParameterSpec(
        layer + ".bias", List.of(outputCount), Initializer.uniform(inputCount));
  }

  public int getSize() {
    return shape.stream().reduce(1, Math::multiplyExact);
  }

  /** The last dimension. Viewed as a matrix, the others make the rows. */
  public int getColumnCount() {
    return shape.getLast();
  }

  public float[] createInitialValues(RandomGenerator random) {
    float[] values = new float[getSize()];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) initializer.sampleValue(i, random);
    }
    return values;
  }
}
