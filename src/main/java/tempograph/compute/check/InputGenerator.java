package tempograph.compute.check;

import java.util.Random;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Seeded inputs, both typical and numerically extreme. */
final class InputGenerator {
  /** Past 88, the exponential of a float overflows. */
  private static final double[] EXTREMES = {-120, -90, -45, -17, 17, 45, 90, 120};

  final Random random;

  InputGenerator(long seed) {
    random = new Random(seed);
  }

  MatrixInitializer createNormal(double deviation) {
    return (_, _) -> deviation * random.nextGaussian();
  }

  /** Half of the values saturate a sigmoid, a tanh or an ELU. */
  MatrixInitializer createSaturating() {
    return (_, _) ->
        random.nextGaussian()
            + (random.nextBoolean() ? 0 : EXTREMES[random.nextInt(EXTREMES.length)]);
  }

  /**
   * Receiver and sender projections that are huge, with sums near zero. Further columns are plain.
   */
  MatrixInitializer createCancelling(int hiddenSize) {
    return (_, column) -> {
      double offset = column < 2 * hiddenSize ? EXTREMES[column % hiddenSize % EXTREMES.length] : 0;
      return random.nextGaussian() + (column < hiddenSize ? offset : -offset);
    };
  }

  /**
   * A graph. With {@code hasBinaryEdges}, a third of its edges are exactly 0, and a third exactly
   * 1.
   */
  MatrixInitializer createEdges(SequenceBatch batch, boolean hasBinaryEdges) {
    MatrixInitializer edges =
        (_, _) ->
            hasBinaryEdges && random.nextInt(3) > 0
                ? random.nextInt(2)
                : random.nextDouble(0.02, 0.98);
    return edges.withDiagonal(batch, 1);
  }
}
