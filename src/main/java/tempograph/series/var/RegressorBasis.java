package tempograph.series.var;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tempograph.math.VectorMath;

/** An orthonormal basis of the intercept and the regressors, over the target rows. */
public final class RegressorBasis {
  /** A term is linearly dependent if orthogonalization leaves at most this fraction of its norm. */
  private static final double RANK_TOLERANCE = 1e-11;

  /** Term by target row. The vector of a dependent term is zero. */
  final double[][] basis;

  /** Row {@code k} has the weights of the terms that make up {@code basis[k]}. */
  public final double[][] weights;

  /** The number of target rows minus the number of linearly independent regressors. */
  public final int degreesOfFreedom;

  /** {@code regressors} is by row and regressor, or null for the intercept alone. */
  public RegressorBasis(double @Nullable [][] regressors, int firstTarget, int targetCount) {
    int termCount = 1 + (regressors == null ? 0 : regressors[0].length);
    basis = new double[termCount][targetCount];
    weights = new double[termCount][termCount];
    Arrays.fill(basis[0], 1);
    for (int row = 0; regressors != null && row < targetCount; row++) {
      double[] values = regressors[firstTarget + row];
      if (values.length != basis.length - 1) {
        throw new IllegalArgumentException("Every row must have the same regressors");
      }
      for (int term = 1; term < basis.length; term++) {
        if (!Double.isFinite(values[term - 1])) {
          throw new IllegalArgumentException("A regressor is not finite");
        }
        basis[term][row] = values[term - 1];
      }
    }
    int independentCount = 0;
    for (int term = 0; term < basis.length; term++) {
      orthonormalize(term);
      independentCount += term > 0 && weights[term][term] != 0 ? 1 : 0;
    }
    degreesOfFreedom = Math.max(1, targetCount - independentCount);
  }

  /** Gram-Schmidt with one reorthogonalization pass, which is accurate to rounding error. */
  private void orthonormalize(int term) {
    double[] vector = basis[term];
    weights[term][term] = 1;
    double initialNorm = VectorMath.computeNorm(vector);
    for (int step = 0; step < 2 * term; step++) {
      double projection = dot(basis[step % term], vector);
      addScaled(-projection, basis[step % term], vector);
      addScaled(-projection, weights[step % term], weights[term]);
    }
    double residualNorm = VectorMath.computeNorm(vector);
    double scale = residualNorm > RANK_TOLERANCE * initialNorm ? 1 / residualNorm : 0;
    Arrays.setAll(vector, row -> scale * vector[row]);
    Arrays.setAll(weights[term], other -> scale * weights[term][other]);
  }
}
