package tempograph.series.transform;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.compute.Device;
import tempograph.math.ArrayMath;

/**
 * Detects a common factor: a first principal component that predicts over a third of the series
 * better than any single series does. Without its lags as regressors, it would appear as a dense
 * set of edges.
 */
public final class CommonFactor {
  private static final int MIN_SERIES = 4;
  private static final int MAX_TESTED_SERIES = 48;
  private static final int POWER_ITERATIONS = 30;

  /** The squared t statistic at which the factor counts as a predictor. */
  private static final double MIN_SQUARED_STATISTIC = 6;

  private CommonFactor() {}

  /** Returns each series' weight in the factor, or no weights if there is no factor. */
  public static double[] detect(double[][] stationary, Device device) {
    if (stationary.length < MIN_SERIES) {
      return new double[0];
    }
    double[][] scores =
        Arrays.stream(stationary).map(ArrayMath::standardize).toArray(double[][]::new);
    int rowCount = scores[0].length;
    var loadings = new double[scores.length];
    Arrays.fill(loadings, 1);
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
      double[] factor = ArrayMath.standardize(combine(loadings, scores));
      Arrays.setAll(loadings, series -> dot(factor, scores[series]) / rowCount);
    }
    double[][] lagged =
        Arrays.stream(scores)
            .map(column -> Arrays.copyOf(column, rowCount - 1))
            .toArray(double[][]::new);
    var predictors = new ArrayList<>(List.of(lagged));
    predictors.add(combine(loadings, lagged));
    List<PartialRegression> targets =
        SeriesSampler.sample(stationary, MAX_TESTED_SERIES).stream()
            .map(target ->
                new PartialRegression(
                    List.of(lagged[target]), Arrays.copyOfRange(scores[target], 1, rowCount)))
            .toList();
    int factorIndex = lagged.length;
    long predictedCount =
        Arrays.stream(PartialRegression.computeSquaredCorrelations(targets, predictors, device))
            .filter(correlations ->
                ArrayMath.findMaxIndex(correlations) == factorIndex
                    && correlations[factorIndex] * rowCount > MIN_SQUARED_STATISTIC)
            .count();
    if (3 * predictedCount <= targets.size()) {
      return new double[0];
    }
    Arrays.setAll(
        loadings,
        series ->
            loadings[series] == 0
                ? 0
                : loadings[series] / ArrayMath.computeStandardDeviation(stationary[series]));
    return loadings;
  }

  /** Returns the sum of {@code columns} with {@code weights}. */
  public static double[] combine(double[] weights, double[][] columns) {
    var sum = new double[columns[0].length];
    for (int series = 0; series < weights.length; series++) {
      addScaled(weights[series], columns[series], sum);
    }
    return sum;
  }
}
