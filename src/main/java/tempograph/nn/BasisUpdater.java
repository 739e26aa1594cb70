package tempograph.nn;

import static tempograph.compute.kernel.OptimiserKernels.FIRST_DECAY;
import static tempograph.compute.kernel.OptimiserKernels.SECOND_DECAY;
import static tempograph.nn.RotatedAdam.BASES;
import static tempograph.nn.RotatedAdam.COVARIANCES;
import static tempograph.nn.RotatedAdam.FIRST_MOMENTS;
import static tempograph.nn.RotatedAdam.SECOND_MOMENTS;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.math.SymmetricDecompositions;
import tempograph.math.SymmetricDecompositions.Eigen;
import tempograph.math.VectorMath;
import tempograph.nn.RotationLayout.Block;
import tempograph.parallel.ParallelLoop;

/** Moves the state of a {@link RotatedAdam} to the eigenbases of its covariances. */
public final class BasisUpdater {
  /** The weight that the gradients so far keep in the next covariance. */
  private static final float COVARIANCE_DECAY = 0.8f;

  /**
   * Adam's second moment is at least this times the square of its first, which bounds a step. A
   * rotation must keep that true.
   */
  private static final double MIN_MOMENT_RATIO =
      (1 - SECOND_DECAY)
          * (1 - FIRST_DECAY * FIRST_DECAY / SECOND_DECAY)
          / ((1 - FIRST_DECAY) * (1 - FIRST_DECAY));

  private BasisUpdater() {}

  /** Returns a new state, with the same weights. */
  public static List<float[]> updateBases(RotationLayout layout, List<float[]> state) {
    List<float[]> updated = state.stream().map(float[]::clone).toList();
    ParallelLoop.runTasks(
        ParallelLoop.getThreadLimit(),
        layout.blocks().size(),
        index -> updateBlock(layout.blocks().get(index), updated));
    return updated;
  }

  private static void updateBlock(Block block, List<float[]> state) {
    int size = block.columnCount();
    float[] covariances = state.get(COVARIANCES);
    double[] covariance = readValues(covariances, block.basisOffset(), size * size);
    // A skipped step's gradient was not finite, and then the basis stays.
    boolean isFinite =
        Double.isFinite(VectorMath.dot(covariance, 0, covariance, 0, covariance.length));
    for (int index = 0; index < covariance.length; index++) {
      covariances[block.basisOffset() + index] =
          isFinite ? COVARIANCE_DECAY * (float) covariance[index] : 0;
    }
    if (!isFinite) {
      return;
    }
    double[][] basis = computeSortedEigenvectors(covariance, size);
    double[] previousBasis = readValues(state.get(BASES), block.basisOffset(), size * size);
    double[] cosines = new double[size * size];
    for (int index = 0; index < cosines.length; index++) {
      double[] vector = basis[index / size];
      cosines[index] = VectorMath.dot(vector, 0, previousBasis, index % size * size, size);
      state.get(BASES)[block.basisOffset() + index] = (float) vector[index % size];
    }
    rotateMoments(block, cosines, state.get(FIRST_MOMENTS), state.get(SECOND_MOMENTS));
  }

  /** The second moments are not transformed, so they stay with the rank of their eigenvalue. */
  private static double[][] computeSortedEigenvectors(double[] covariance, int size) {
    Eigen eigen = SymmetricDecompositions.computeEigen(covariance, size, 0, size);
    return IntStream.range(0, size)
        .boxed()
        .sorted(Comparator.comparingDouble(index -> -eigen.values()[index]))
        .map(index -> eigen.vectors()[index])
        .toArray(double[][]::new);
  }

  private static void rotateMoments(Block block, double[] cosines, float[] first, float[] second) {
    int size = block.columnCount();
    for (int row = 0; row < block.rowCount(); row++) {
      int offset = block.offset() + row * block.stride();
      double[] previous = readValues(first, offset, size);
      for (int column = 0; column < size; column++) {
        double moment = VectorMath.dot(cosines, column * size, previous, 0, size);
        first[offset + column] = (float) moment;
        second[offset + column] =
            (float) Math.max(second[offset + column], MIN_MOMENT_RATIO * moment * moment);
      }
    }
  }

  private static double[] readValues(float[] values, int offset, int count) {
    double[] widened = new double[count];
    Arrays.setAll(widened, index -> values[offset + index]);
    return widened;
  }
}
