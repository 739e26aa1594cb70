package tempograph.series.transform;

import static tempograph.math.VectorMath.dot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import tempograph.math.ArrayMath;
import tempograph.math.SymmetricDecompositions;

/** Least squares of one response on nested sets of predictors: the first 1, 2, and so on. */
final class LeastSquares {
  /** Relative to the Gram diagonal. It keeps collinear predictors solvable. */
  private static final double RIDGE = 1e-10;

  private final int predictorCount;
  private final int observationCount;
  private final double totalSumOfSquares;

  /** The inverse of the Gram matrix's Cholesky factor. */
  private final double[] inverseFactor;

  /** The response's coordinates in the orthonormalized predictors. */
  private final double[] coordinates;

  /**
   * Uses the indices that {@code isIncluded} accepts. Each predictor has the length of {@code
   * response}.
   */
  LeastSquares(List<double[]> predictors, double[] response, IntPredicate isIncluded) {
    int[] rows = IntStream.range(0, response.length).filter(isIncluded).toArray();
    predictorCount = predictors.size();
    observationCount = rows.length;
    List<double[]> columns = predictors.stream().map(column -> gather(column, rows)).toList();
    double[] target = gather(response, rows);
    totalSumOfSquares = dot(target, target);
    var gram = new double[predictorCount * predictorCount];
    var moments = new double[predictorCount];
    for (int i = 0; i < predictorCount; i++) {
      moments[i] = dot(columns.get(i), target);
      for (int j = 0; j <= i; j++) {
        gram[i * predictorCount + j] = dot(columns.get(i), columns.get(j));
      }
      double diagonal = gram[i * predictorCount + i];
      gram[i * predictorCount + i] = diagonal > 0 ? diagonal * (1 + RIDGE) : 1;
    }
    inverseFactor =
        SymmetricDecompositions.invertCholesky(
            SymmetricDecompositions.computeCholesky(gram, predictorCount), predictorCount);
    coordinates = new double[predictorCount];
    Arrays.setAll(coordinates, i -> dot(inverseFactor, i * predictorCount, moments, 0, i + 1));
  }

  private static double[] gather(double[] values, int[] rows) {
    return rows.length == values.length
        ? values
        : Arrays.stream(rows).mapToDouble(row -> values[row]).toArray();
  }

  /** Returns the powers of the index, scaled to [-1, 1], from 0 to {@code degree}. */
  static List<double[]> createPolynomials(int length, int degree) {
    var polynomials = new ArrayList<double[]>();
    var values = new double[length];
    Arrays.fill(values, 1);
    for (int power = 0; power <= degree; power++) {
      polynomials.add(values.clone());
      for (int index = 0; index < length; index++) {
        values[index] *= 2.0 * index / length - 1;
      }
    }
    return polynomials;
  }

  int getObservationCount() {
    return observationCount;
  }

  /** Returns the residual sum of squares with the first {@code count} predictors. */
  double getResidualSum(int count) {
    return Math.max(
        totalSumOfSquares - dot(coordinates, 0, coordinates, 0, count), RIDGE * totalSumOfSquares);
  }

  /** Returns the coefficient of predictor {@code index} among the first {@code count}. */
  double getCoefficient(int index, int count) {
    double sum = 0;
    for (int row = index; row < count; row++) {
      sum += inverseFactor[row * predictorCount + index] * coordinates[row];
    }
    return sum;
  }

  /** Returns the t statistic of the same coefficient, or 0 if it is undefined. */
  double getTStatistic(int index, int count) {
    double variance = 0;
    for (int row = index; row < count; row++) {
      variance += Math.pow(inverseFactor[row * predictorCount + index], 2);
    }
    variance *= getResidualSum(count) / (observationCount - count);
    return observationCount > count && variance > 0
        ? getCoefficient(index, count) / Math.sqrt(variance)
        : 0;
  }

  /** Returns the predictor count, from {@code minCount}, with the lowest BIC. */
  int selectCountByBic(int minCount) {
    var scores = new double[predictorCount + 1 - minCount];
    Arrays.setAll(
        scores,
        extra ->
            -observationCount * Math.log(getResidualSum(minCount + extra))
                - extra * Math.log(observationCount));
    return minCount + ArrayMath.findMaxIndex(scores);
  }
}
