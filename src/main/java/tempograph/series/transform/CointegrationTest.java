package tempograph.series.transform;

import static tempograph.math.VectorMath.addScaled;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.math.ArrayMath;
import tempograph.math.NormalTail;
import tempograph.series.data.SeriesColumns;
import tempograph.series.var.StationaryForm;

/**
 * The single-equation error-correction test (Banerjee, Dolado and Mestre 1998), for the best source
 * of each target. Its level is corrected for the number of pairs.
 */
final class CointegrationTest {
  /** A normal approximation of the statistic's null distribution, with a trend in the model. */
  private static final double NULL_MEAN = -2.3, NULL_DEVIATION = 0.85;

  /** The expected number of false pairs in a table, at the threshold. */
  private static final double FALSE_PAIR_RATE = 0.1;

  /** The source must stay significant beside a quadratic trend, for which it could be a proxy. */
  private static final double MIN_SOURCE_STATISTIC = 3;

  private static final int LAG_COUNT = 2;
  private static final int MIN_OBSERVATIONS = 30;

  // The indices of predictors. The lagged differences follow, and then the two trend terms.
  private static final int OWN_LEVEL = 1, SOURCE_LEVEL = 2, COUNT_WITHOUT_TREND = 3 + 2 * LAG_COUNT;

  private final SeriesColumns data;
  private final int[] sources;
  private final double[][] levels;
  private final List<double[]> polynomials;

  /** By target: the source whose level best predicts its difference, or -1. */
  private final int[] bestSources;

  /** {@code sources} are the series with a unit root. */
  CointegrationTest(SeriesColumns data, int[] sources, Device device) {
    this.data = data;
    this.sources = sources;
    levels = Arrays.stream(data.values()).map(ArrayMath::standardize).toArray(double[][]::new);
    polynomials = LeastSquares.createPolynomials(data.getRowCount() - LAG_COUNT - 1, 2);
    bestSources = new int[levels.length];
    Arrays.fill(bestSources, -1);
    if (sources.length > 0) {
      findBestSources(device);
    }
  }

  private double[] detrend(double[] values) {
    return new PartialRegression(polynomials.subList(0, 2), values).getResiduals();
  }

  private double[] getLevels(int series, int lag) {
    return Arrays.copyOfRange(levels[series], LAG_COUNT + 1 - lag, data.getRowCount() - lag);
  }

  private double[] getDifferences(int series, int lag) {
    double[] differences = getLevels(series, lag);
    addScaled(-1, getLevels(series, lag + 1), differences);
    return differences;
  }

  /** Returns the error correction of {@code target}, or null if no source is significant. */
  StationaryForm.@Nullable ErrorCorrection findCorrection(int target) {
    int source = bestSources[target];
    if (source < 0) {
      return null;
    }
    var predictors =
        new ArrayList<>(
            List.of(polynomials.getFirst(), getLevels(target, 1), getLevels(source, 1)));
    for (int lag = 1; lag <= LAG_COUNT; lag++) {
      predictors.add(getDifferences(target, lag));
      predictors.add(getDifferences(source, lag));
    }
    predictors.addAll(polynomials.subList(1, 3));
    var fit =
        new LeastSquares(
            predictors,
            getDifferences(target, 0),
            index ->
                data.hasDifference(target, LAG_COUNT + 1 + index)
                    && !data.missing()[source][LAG_COUNT + index]);
    double statistic = fit.getTStatistic(OWN_LEVEL, COUNT_WITHOUT_TREND + 1);
    if (Arrays.binarySearch(sources, target) < 0) {
      // The own level of a target that tested as stationary is significant with any source.
      statistic =
          Math.max(statistic, -Math.abs(fit.getTStatistic(SOURCE_LEVEL, COUNT_WITHOUT_TREND + 1)));
    }
    double pValue = Math.exp(NormalTail.computeLogTail((NULL_MEAN - statistic) / NULL_DEVIATION));
    double probability = 1 / (1 + pValue * sources.length * (levels.length - 1) / FALSE_PAIR_RATE);
    double ownWeight = fit.getCoefficient(OWN_LEVEL, COUNT_WITHOUT_TREND);
    if (probability <= 0.5
        || fit.getObservationCount() < MIN_OBSERVATIONS
        || Math.abs(1 + ownWeight) >= 1
        || Math.abs(fit.getTStatistic(SOURCE_LEVEL, predictors.size())) < MIN_SOURCE_STATISTIC) {
      return null;
    }
    double scale =
        ArrayMath.computeStandardDeviation(data.values()[target])
            / ArrayMath.computeStandardDeviation(data.values()[source]);
    return new StationaryForm.ErrorCorrection(
        source,
        scale * fit.getCoefficient(SOURCE_LEVEL, COUNT_WITHOUT_TREND),
        ownWeight,
        probability);
  }

  private void findBestSources(Device device) {
    List<double[]> detrendedLevels =
        FitTasks.mapFits(levels.length, series -> detrend(getLevels(series, 1)));
    List<PartialRegression> regressions =
        FitTasks.mapFits(
            levels.length,
            target ->
                new PartialRegression(
                    List.of(detrendedLevels.get(target), detrend(getDifferences(target, 1))),
                    detrend(getDifferences(target, 0))));
    // A target's own level is a control, so it scores 0 as a source.
    double[][] scores =
        PartialRegression.computeSquaredCorrelations(
            regressions, Arrays.stream(sources).mapToObj(detrendedLevels::get).toList(), device);
    for (int target = 0; target < scores.length; target++) {
      int best = ArrayMath.findMaxIndex(scores[target]);
      bestSources[target] = scores[target][best] > 0 ? sources[best] : -1;
    }
  }
}
