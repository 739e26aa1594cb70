package tempograph.series.ensemble;

import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;
import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;
import tempograph.series.var.StationaryForm;

/** Computes what the network is fitted to: stationary forms without long gaps or gross outliers. */
final class StationaryValues {
  /** A stationary value is clipped at this many robust standard deviations from the median. */
  private static final double MAX_SCORE = 8;

  /** The 90 % quantile of a standard normal's magnitude. */
  private static final double NORMAL_MAGNITUDE_QUANTILE = 1.645;

  /** A series with a larger fraction of missing values has them simulated. */
  private static final double MAX_FILLED_FRACTION = 0.05;

  private final SeriesColumns adjusted;

  /** The values of {@code adjusted}, by row and series. */
  private final double[][] levels;

  StationaryValues(SeriesColumns adjusted) {
    this.adjusted = adjusted;
    levels = ArrayMath.transpose(adjusted.values());
  }

  /** The first rows, which have no differences, take the first value that does. */
  double[] compute(int series, StationaryForm form, long seed) {
    int order = form.differenceOrder();
    var values = new double[adjusted.getRowCount()];
    var observed = new BitSet();
    for (int row = 0; row < values.length; row++) {
      int sourceRow = Math.max(row, order);
      values[row] =
          adjusted.values()[series][sourceRow] - form.computeCarryover(series, levels, sourceRow);
      observed.set(
          row,
          order == 0
              ? !adjusted.missing()[series][row]
              : adjusted.hasDifference(series, sourceRow));
    }
    if (observed.cardinality() > 2
        && observed.cardinality() < (1 - MAX_FILLED_FRACTION) * values.length) {
      simulateMissing(values, observed, seed);
    }
    if (adjusted.exogenous().length == 0) {
      clipOutliers(values);
    }
    return values;
  }

  /**
   * Replaces the unobserved values with an independent AR(1) path of the same mean, variance and
   * autocorrelation. Constant fills would understate the noise, and so inflate every edge.
   */
  private static void simulateMissing(double[] values, BitSet observed, long seed) {
    double[] observedValues = observed.stream().mapToDouble(row -> values[row]).toArray();
    double mean = ArrayMath.computeMean(observedValues);
    double correlation = ArrayMath.computeAutocorrelation(observedValues);
    double deviation =
        ArrayMath.computeStandardDeviation(observedValues)
            * Math.sqrt(1 - correlation * correlation);
    var random = new SplittableRandom(seed);
    for (int row = observed.nextClearBit(0);
        row < values.length;
        row = observed.nextClearBit(row + 1)) {
      values[row] =
          mean
              + (row == 0 ? 0 : correlation * (values[row - 1] - mean))
              + deviation * random.nextGaussian();
    }
  }

  private static void clipOutliers(double[] values) {
    double median = ArrayMath.computeQuantile(values, 0.5);
    double[] magnitudes = Arrays.stream(values).map(value -> Math.abs(value - median)).toArray();
    double limit =
        MAX_SCORE * ArrayMath.computeQuantile(magnitudes, 0.9) / NORMAL_MAGNITUDE_QUANTILE;
    if (limit > 0) {
      Arrays.setAll(values, row -> Math.clamp(values[row], median - limit, median + limit));
    }
  }
}
