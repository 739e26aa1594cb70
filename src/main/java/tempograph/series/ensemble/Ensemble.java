package tempograph.series.ensemble;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.SeriesColumns;

/**
 * A fitted ensemble with its intervals.
 *
 * @param columns the panel's column index of each of the ensemble's series
 * @param ranges by series
 */
public record Ensemble(
    List<Integer> columns,
    Combination combination,
    NoiseModel noise,
    Calibration calibration,
    List<ValueRange> ranges) {
  /** Transformed point forecasts and the scales of their errors, by series, step and origin. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Prediction(double[][][] centers, double[][][] deviations) {}

  /** Returns the number of past rows that can affect a forecast. */
  public int getHistoryLength() {
    return RecentErrors.ROW_COUNT
        + combination.members().stream()
            .mapToInt(member -> member.dynamics().getHistoryLength())
            .max()
            .orElseThrow();
  }

  /** Forecasts {@code stepCount} rows from each of {@code originCount} consecutive origins. */
  public Prediction predict(AlignedPanel panel, int firstOrigin, int originCount, int stepCount) {
    int endRow = firstOrigin + originCount - 1;
    AlignedPanel recent = panel.copyRows(Math.max(0, firstOrigin - getHistoryLength()), endRow);
    int rowCount = recent.getRowCount();
    int[] origins = IntStream.rangeClosed(rowCount - originCount + 1, rowCount).toArray();
    var forecaster =
        new CombinedForecaster(combination, SeriesColumns.of(recent, columns, rowCount, stepCount));
    Prediction prediction = noise.predict(forecaster, origins, stepCount);
    for (double[][] series : prediction.deviations) {
      for (int step = 0; step < stepCount; step++) {
        for (int origin = 0; origin < originCount; origin++) {
          series[step][origin] *= calibration.getScale(step);
        }
      }
    }
    return prediction;
  }

  /**
   * Sets the ensemble's columns of {@code future} to one path of the network after the last row.
   *
   * @param addNoise maps each conditional mean row of the network to the simulated row
   */
  public void simulate(AlignedPanel panel, UnaryOperator<double[]> addNoise, double[][] future) {
    int rowCount = panel.getRowCount();
    double[][][] path =
        new MemberForecaster(
                combination.getNetworkMember(),
                SeriesColumns.of(panel, columns, rowCount, future.length),
                combination.getNetwork().createExtender(addNoise))
            .predict(new int[] {rowCount}, future.length);
    for (int series = 0; series < path.length; series++) {
      for (int step = 0; step < future.length; step++) {
        future[step][columns.get(series)] = ranges.get(series).clamp(path[series][step][0]);
      }
    }
  }
}
