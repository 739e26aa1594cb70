package tempograph.series.var;

import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import tempograph.math.SymmetricDecompositions;

/** Least squares of one series on its own lags, with a basis of regressors partialled out. */
public final class OwnLagLeastSquares {
  /** Relative to the Gram diagonal: it regularizes collinear lags, with negligible bias. */
  static final double RIDGE = 1e-11;

  /** Lag, from 0, by term: the product with each vector of the regressors' basis. */
  public final double[][] projections;

  /** The cross products of all pairs of lags, from lag 0, less their projections. */
  private final double[][] moments;

  /** By lag: the sum of squares before the projection. */
  private final double[] squares;

  /** The targets are the {@code values} from index {@code maxLags} on. They should be centered. */
  public OwnLagLeastSquares(double[] values, int maxLags, RegressorBasis regressors) {
    projections = new double[maxLags + 1][regressors.basis.length];
    for (int lag = 0; lag <= maxLags; lag++) {
      for (int term = 0; term < regressors.basis.length; term++) {
        projections[lag][term] =
            dot(regressors.basis[term], 0, values, maxLags - lag, values.length - maxLags);
      }
    }
    squares = computeLaggedProducts(values, maxLags, 0);
    moments = new double[maxLags + 1][maxLags + 1];
    for (int lagOffset = 0; lagOffset <= maxLags; lagOffset++) {
      double[] products = computeLaggedProducts(values, maxLags, lagOffset);
      for (int lag = 0; lag < products.length; lag++) {
        moments[lag][lag + lagOffset] =
            products[lag] - dot(projections[lag], projections[lag + lagOffset]);
        moments[lag + lagOffset][lag] = moments[lag][lag + lagOffset];
      }
    }
  }

  /**
   * For each lag, its product with the lag that is {@code lagOffset} longer. All share the middle
   * rows. The boundary rows are never subtracted, so an outlier there causes no cancellation in
   * other sums.
   */
  private static double[] computeLaggedProducts(double[] values, int maxLags, int lagOffset) {
    var sums = new double[maxLags + 1 - lagOffset];
    int targetCount = values.length - maxLags;
    if (targetCount < maxLags) {
      Arrays.setAll(
          sums, lag -> dot(values, maxLags - lag, values, maxLags - lag - lagOffset, targetCount));
      return sums;
    }
    double head = dot(values, maxLags, values, maxLags - lagOffset, targetCount - maxLags);
    for (int lag = 0; lag < sums.length; lag++) {
      head += lag == 0 ? 0 : values[maxLags - lag] * values[maxLags - lag - lagOffset];
      sums[lag] = head;
    }
    double tail = 0;
    for (int lag = maxLags - 1; lag >= 0; lag--) {
      int row = values.length - 1 - lag;
      tail += values[row] * values[row - lagOffset];
      if (lag < sums.length) {
        sums[lag] += tail;
      }
    }
    return sums;
  }

  /** Returns the coefficients of the first {@code lagCount} lags. A lag of zeros gets 0. */
  public double[] solve(int lagCount) {
    var gram = new double[lagCount * lagCount];
    for (int lag = 0; lag < lagCount; lag++) {
      System.arraycopy(moments[lag + 1], 1, gram, lag * lagCount, lagCount);
      gram[lag * lagCount + lag] += squares[lag + 1] > 0 ? RIDGE * squares[lag + 1] : 1;
    }
    double[] coefficients = Arrays.copyOfRange(moments[0], 1, lagCount + 1);
    SymmetricDecompositions.solve(
        SymmetricDecompositions.computeCholesky(gram, lagCount), coefficients);
    return coefficients;
  }

  /** Returns the residual sum of squares for the result of {@link #solve}. */
  public double computeResidualSum(double[] coefficients) {
    return moments[0][0] - dot(coefficients, 0, moments[0], 1, coefficients.length);
  }

  double getTotalSum() {
    return squares[0];
  }
}
