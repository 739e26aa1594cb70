package tempograph.series.vbnar;

import static tempograph.math.VectorMath.dot;
import static tempograph.series.vbnar.FitProblem.require;

import java.util.Arrays;
import java.util.Comparator;
import tempograph.math.ArrayMath;
import tempograph.series.var.OwnLagLeastSquares;
import tempograph.series.var.RegressorBasis;

/** One standardised series, and its least squares on its own lags and the regressors. */
final class StandardizedSeries {
  /** Depends only on the data, so that the order of a table's columns does not matter. */
  static final Comparator<StandardizedSeries> ORDER =
      Comparator.<StandardizedSeries>comparingDouble(column -> column.residualVariance)
          .thenComparing(column -> column.values, Arrays::compare)
          .thenComparingDouble(column -> column.originalDeviation)
          .thenComparingDouble(column -> column.originalMean);

  private static final double MIN_RESIDUAL_VARIANCE = 1e-6;

  /** The column index in the problem. */
  final int index;

  final double originalMean;
  final double originalDeviation;
  final double[] values;

  /** Lag, from 0, by term: the product with each vector of the regressors' basis. */
  final double[][] projections;

  final OwnLagLeastSquares ownLags;

  /**
   * The residual variance for {@link FitProblem#firstTarget} lags. It determines the sort order and
   * the noise prior, so fits on the same targets share both.
   */
  final double residualVariance;

  StandardizedSeries(FitProblem problem, int index, RegressorBasis regressors) {
    this.index = index;
    values = extractColumn(problem.rows(), index);
    // In units of the largest value, no square overflows or underflows.
    double scale = Math.scalb(1.0, Math.getExponent(findMaxMagnitude(values)));
    rescale(0, scale);
    double mean = ArrayMath.computeMean(values);
    rescale(mean, 1);
    double standardDeviation = Math.sqrt(dot(values, values) / values.length);
    rescale(0, standardDeviation);
    originalMean = mean * scale;
    originalDeviation = standardDeviation * scale;

    ownLags = new OwnLagLeastSquares(values, problem.firstTarget(), regressors);
    projections = ownLags.projections;
    double residualSumOfSquares = ownLags.computeResidualSum(ownLags.solve(problem.firstTarget()));
    residualVariance =
        Math.max(residualSumOfSquares / regressors.degreesOfFreedom, MIN_RESIDUAL_VARIANCE);
  }

  private static double[] extractColumn(double[][] rows, int index) {
    double[] values = new double[rows.length];
    boolean varies = false;
    for (int row = 0; row < rows.length; row++) {
      require(rows[row].length == rows[0].length, "Every row must have the same series");
      values[row] = rows[row][index];
      require(Double.isFinite(values[row]), "A value is not finite");
      varies |= values[row] != values[0];
    }
    require(varies, "A series is constant");
    return values;
  }

  private static double findMaxMagnitude(double[] values) {
    double maxMagnitude = 0;
    for (double value : values) {
      maxMagnitude = Math.abs(value) > maxMagnitude ? Math.abs(value) : maxMagnitude;
    }
    return maxMagnitude;
  }

  private void rescale(double offset, double scale) {
    for (int row = 0; row < values.length; row++) {
      values[row] = (values[row] - offset) / scale;
    }
  }
}
