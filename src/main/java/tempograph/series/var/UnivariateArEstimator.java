package tempograph.series.var;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import tempograph.math.ArrayMath;

/** Autoregressions of single series, with an intercept and shared regressors, by least squares. */
public final class UnivariateArEstimator {
  /**
   * Below this residual fraction, the cross products suffer cancellation, so the residuals are
   * summed directly.
   */
  private static final double CANCELLATION_THRESHOLD = 1e-4;

  /** The ridge penalty leaves a smaller residual fraction than this in an exact fit. */
  private static final double EXACT_FRACTION =
      1e3 * OwnLagLeastSquares.RIDGE * OwnLagLeastSquares.RIDGE;

  /**
   * One series' fit.
   *
   * @param residualFraction the residual sum of squares divided by the total
   */
  public record Fit(Autoregression model, double residualFraction) {}

  private final double[][] rows;
  private final int lagCount;
  private final int targetCount;
  private final RegressorBasis regressors;

  /** Both arrays have a row for each time. */
  public UnivariateArEstimator(double[][] rows, double[][] regressors, int lagCount) {
    this.rows = rows;
    this.lagCount = lagCount;
    targetCount = rows.length - lagCount;
    this.regressors = new RegressorBasis(regressors, lagCount, targetCount);
  }

  public Fit fit(int series) {
    var values = new double[rows.length];
    Arrays.setAll(values, row -> rows[row][series]);
    double mean = subtractTargetMean(values);
    var leastSquares = new OwnLagLeastSquares(values, lagCount, regressors);
    double[] lagged = leastSquares.solve(lagCount);
    double[] coordinates = leastSquares.projections[0].clone();
    for (int lag = 1; lag <= lagCount; lag++) {
      addScaled(-lagged[lag - 1], leastSquares.projections[lag], coordinates);
    }
    var terms = new double[coordinates.length];
    for (int term = 0; term < terms.length; term++) {
      addScaled(coordinates[term], regressors.weights[term], terms);
    }
    terms[0] += mean * (1 - ArrayMath.sum(lagged));
    double totalSum = leastSquares.getTotalSum();
    double residualSum = leastSquares.computeResidualSum(lagged);
    if (residualSum < CANCELLATION_THRESHOLD * totalSum) {
      residualSum = sumSquaredResiduals(values, lagged, coordinates);
    }
    double residualFraction = totalSum > 0 ? residualSum / totalSum : 0;
    double[] noise = {residualFraction < EXACT_FRACTION ? 0 : residualSum / targetCount};
    return new Fit(new Autoregression(1, lagged, terms, noise), residualFraction);
  }

  /** Subtracts the targets' mean from all values, and returns it. Constant targets become 0. */
  private double subtractTargetMean(double[] values) {
    double sum = 0;
    for (int row = lagCount; row < values.length; row++) {
      sum += values[row] - values[lagCount];
    }
    double mean = values[lagCount] + sum / targetCount;
    Arrays.setAll(values, row -> values[row] - mean);
    return mean;
  }

  private double sumSquaredResiduals(double[] values, double[] lagged, double[] coordinates) {
    double[] residuals = Arrays.copyOfRange(values, lagCount, values.length);
    for (int term = 0; term < coordinates.length; term++) {
      addScaled(-coordinates[term], regressors.basis[term], residuals);
    }
    for (int lag = 1; lag <= lagCount; lag++) {
      addScaled(-lagged[lag - 1], values, lagCount - lag, targetCount, residuals);
    }
    return dot(residuals, residuals);
  }
}
