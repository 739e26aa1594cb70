package tempograph.series.ensemble;

import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import java.util.List;
import tempograph.math.ArrayMath;
import tempograph.math.SymmetricDecompositions;

/**
 * Weighted ridge regressions with the same features. Each shrinks toward the fit that pools all of
 * them, by the penalty with the highest marginal likelihood.
 */
final class HierarchicalRidge {
  /** The penalties, in rows of an average feature. */
  private static final double[] PENALTIES = {1, 3, 10, 30, 100, 300, 1000};

  private static final double POOLED_PENALTY = 5;

  /** Series differ in their drift, so its penalty has a limit. */
  private static final double MAX_INTERCEPT_PENALTY = 30;

  private static final double MIN_FEATURE_POWER = 1e-9;

  /**
   * The weighted cross products of one regression.
   *
   * @param gram row-major
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Moments(double[] gram, double[] products, double targetSquares, int rowCount) {
    /** Splits the row-major cross products of {@code size} features, followed by the target. */
    static Moments split(double[] crossProducts, int size, int rowCount) {
      var gram = new double[size * size];
      for (int row = 0; row < size; row++) {
        System.arraycopy(crossProducts, row * (size + 1), gram, row * size, size);
      }
      int last = crossProducts.length - 1;
      return new Moments(
          gram,
          Arrays.copyOfRange(crossProducts, last - size, last),
          crossProducts[last],
          rowCount);
    }
  }

  private final int size;
  private final boolean hasIntercept;
  private final double[] featurePowers;
  private final double[] pooled;

  /** An intercept is the last feature. */
  HierarchicalRidge(List<Moments> regressions, boolean hasIntercept) {
    this.hasIntercept = hasIntercept;
    size = regressions.getFirst().products.length;
    var gram = new double[size * size];
    pooled = new double[size];
    long rowCount = 1;
    for (Moments moments : regressions) {
      ArrayMath.addTo(gram, moments.gram);
      ArrayMath.addTo(pooled, moments.products);
      rowCount += moments.rowCount;
    }
    featurePowers = new double[size];
    for (int i = 0; i < size; i++) {
      featurePowers[i] = gram[i * size + i] / rowCount + MIN_FEATURE_POWER;
      gram[i * size + i] += POOLED_PENALTY * featurePowers[i];
    }
    SymmetricDecompositions.solve(SymmetricDecompositions.computeCholesky(gram, size), pooled);
  }

  /** Returns the coefficients of one of the regressions. */
  double[] solve(Moments moments) {
    var gradient = new double[size];
    Arrays.setAll(
        gradient, i -> moments.products[i] - dot(moments.gram, i * size, pooled, 0, size));
    double pooledError =
        moments.targetSquares - dot(pooled, moments.products) - dot(pooled, gradient);
    var best = new double[size];
    double bestEvidence = Double.NEGATIVE_INFINITY;
    for (double strength : PENALTIES) {
      double[] gram = moments.gram.clone();
      double evidence = 0;
      for (int i = 0; i < size; i++) {
        double penalty = strength * featurePowers[i];
        penalty =
            hasIntercept && i == size - 1 ? Math.min(penalty, MAX_INTERCEPT_PENALTY) : penalty;
        gram[i * size + i] += penalty;
        evidence += Math.log(penalty);
      }
      double[] cholesky = SymmetricDecompositions.computeCholesky(gram, size);
      double[] step = gradient.clone();
      SymmetricDecompositions.solve(cholesky, step);
      evidence -=
          SymmetricDecompositions.computeLogDeterminant(cholesky, size)
              + moments.rowCount
                  * Math.log(Math.max(pooledError - dot(step, gradient), Double.MIN_NORMAL));
      if (evidence > bestEvidence) {
        bestEvidence = evidence;
        best = step;
      }
    }
    ArrayMath.addTo(best, pooled);
    return best;
  }
}
