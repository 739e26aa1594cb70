package tempograph.series.transform;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;
import tempograph.series.var.StationaryForm;

/** Chooses each series' stationary form by unit-root and cointegration tests. */
public final class FormSelector {
  /** The 1 % critical values of the augmented Dickey-Fuller test, without and with a trend. */
  private static final double LEVEL_CRITICAL_VALUE = -3.43, TREND_CRITICAL_VALUE = -3.96;

  private static final double MIN_TREND_STATISTIC = 3.5;
  private static final int MAX_TEST_LAGS = 12;
  private static final int ROWS_PER_TEST_LAG = 10;

  /**
   * The selected forms.
   *
   * @param slopes by series: the linear trend per tick to subtract first, or 0
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Selection(List<StationaryForm> forms, double[] slopes) {}

  private enum Integration {
    STATIONARY,
    TREND_STATIONARY,
    UNIT_ROOT
  }

  private FormSelector() {}

  /** {@code adjusted} has its power transforms applied, and its seasons removed. */
  public static Selection select(SeriesColumns adjusted, Device device) {
    int seriesCount = adjusted.getSeriesCount();
    List<Integration> orders =
        FitTasks.mapFits(seriesCount, series -> testUnitRoot(adjusted, series));
    var cointegration =
        new CointegrationTest(
            adjusted,
            IntStream.range(0, seriesCount)
                .filter(i -> orders.get(i) == Integration.UNIT_ROOT)
                .toArray(),
            device);
    List<StationaryForm> forms =
        FitTasks.mapFits(
            seriesCount,
            series -> {
              StationaryForm.ErrorCorrection correction = cointegration.findCorrection(series);
              boolean isDifferenced =
                  correction != null || orders.get(series) == Integration.UNIT_ROOT;
              return new StationaryForm(isDifferenced ? 1 : 0, correction);
            });
    var slopes = new double[seriesCount];
    for (int series = 0; series < seriesCount; series++) {
      if (orders.get(series) == Integration.TREND_STATIONARY
          && forms.get(series).correction() == null) {
        slopes[series] = estimateSlope(adjusted, series);
      }
    }
    return new Selection(forms, slopes);
  }

  private static Integration testUnitRoot(SeriesColumns adjusted, int series) {
    double[] levels = ArrayMath.standardize(adjusted.values()[series]);
    double[] differences = ArrayMath.computeDifferences(levels);
    int lagCount = Math.min(MAX_TEST_LAGS, levels.length / ROWS_PER_TEST_LAG);
    int end = differences.length;
    var predictors = new ArrayList<>(LeastSquares.createPolynomials(end - lagCount, 1));
    predictors.add(Arrays.copyOfRange(levels, lagCount, end));
    for (int lag = 1; lag <= lagCount; lag++) {
      predictors.add(Arrays.copyOfRange(differences, lagCount - lag, end - lag));
    }
    double[] response = Arrays.copyOfRange(differences, lagCount, end);
    IntPredicate isObserved = index -> adjusted.hasDifference(series, lagCount + index + 1);
    var withTrend = new LeastSquares(predictors, response, isObserved);
    int count = withTrend.selectCountByBic(3);
    if (withTrend.getTStatistic(2, count) < TREND_CRITICAL_VALUE
        && Math.abs(withTrend.getTStatistic(1, count)) > MIN_TREND_STATISTIC) {
      return Integration.TREND_STATIONARY;
    }
    predictors.remove(1);
    var withoutTrend = new LeastSquares(predictors, response, isObserved);
    return withoutTrend.getTStatistic(1, withoutTrend.selectCountByBic(2)) < LEVEL_CRITICAL_VALUE
        ? Integration.STATIONARY
        : Integration.UNIT_ROOT;
  }

  private static double estimateSlope(SeriesColumns adjusted, int series) {
    int rowCount = adjusted.getRowCount();
    var predictors = new ArrayList<>(LeastSquares.createPolynomials(rowCount, 0));
    long[] ticks = adjusted.ticks();
    predictors.add(
        IntStream.range(0, rowCount)
            .mapToDouble(row -> (double) (ticks[row] - ticks[0]))
            .toArray());
    double[] values = adjusted.values()[series];
    double mean = ArrayMath.computeMean(values);
    return new LeastSquares(
            predictors,
            Arrays.stream(values).map(value -> value - mean).toArray(),
            row -> !adjusted.missing()[series][row])
        .getCoefficient(1, 2);
  }
}
