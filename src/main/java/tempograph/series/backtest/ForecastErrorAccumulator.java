package tempograph.series.backtest;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;
import tempograph.math.ArrayMath;
import tempograph.series.Backtest.Accuracy;
import tempograph.series.Backtest.Spread;

/** Sums each series' forecast errors, for its MAPE and NRMSE. */
public final class ForecastErrorAccumulator {
  private final long[] valueCounts;
  private final long[] zeroCounts;
  private final double[] relativeErrorSums;
  private final double[] squaredErrorSums;
  private final double[] absoluteValueSums;

  public ForecastErrorAccumulator(int seriesCount) {
    valueCounts = new long[seriesCount];
    zeroCounts = new long[seriesCount];
    relativeErrorSums = new double[seriesCount];
    squaredErrorSums = new double[seriesCount];
    absoluteValueSums = new double[seriesCount];
  }

  public void add(int series, double actual, double forecast) {
    valueCounts[series]++;
    squaredErrorSums[series] += (forecast - actual) * (forecast - actual);
    absoluteValueSums[series] += Math.abs(actual);
    if (actual == 0) {
      zeroCounts[series]++;
    } else {
      relativeErrorSums[series] += Math.abs((forecast - actual) / actual);
    }
  }

  public Accuracy computeAccuracy(List<Integer> series) {
    return new Accuracy(
        computeSpread(series, i -> 100 * relativeErrorSums[i] / (valueCounts[i] - zeroCounts[i])),
        computeSpread(
            series, i -> Math.sqrt(squaredErrorSums[i] * valueCounts[i]) / absoluteValueSums[i]),
        series.stream().mapToLong(i -> zeroCounts[i]).sum());
  }

  private @Nullable Spread computeSpread(List<Integer> series, IntToDoubleFunction metric) {
    double[] values =
        series.stream()
            .filter(i -> absoluteValueSums[i] > 0)
            .mapToDouble(metric::applyAsDouble)
            .toArray();
    if (values.length == 0) {
      return null;
    }
    DoubleSummaryStatistics statistics = Arrays.stream(values).summaryStatistics();
    return new Spread(
        statistics.getAverage(),
        statistics.getMin(),
        statistics.getMax(),
        ArrayMath.computeStandardDeviation(values));
  }
}
