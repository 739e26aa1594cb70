package tempograph.series.ensemble;

import java.util.stream.IntStream;
import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;
import tempograph.series.transform.Adjustment;

/**
 * One autoregression of an ensemble.
 *
 * @param name its {@link MemberSpec} in lower case, or {@link #NETWORK}
 * @param scales by series: the positive size of a typical difference of its adjusted values
 */
@SuppressWarnings("ArrayRecordComponent")
public record Member(String name, Adjustment adjustment, double[] scales, Dynamics dynamics) {
  public static final String NETWORK = "network";

  /** Returns the entry of {@link #scales} for one series of {@code adjusted}. */
  static double computeScale(SeriesColumns adjusted, int series) {
    double[] values = adjusted.values()[series];
    double[] differences =
        IntStream.range(1, values.length)
            .filter(row -> adjusted.hasDifference(series, row))
            .mapToDouble(row -> values[row] - values[row - 1])
            .toArray();
    // The differences of an exact trend vary by rounding error alone.
    double minScale =
        1e-4 * ArrayMath.computeStandardDeviation(values) + 1e-12 * Math.abs(values[0]) + 1e-150;
    return Math.max(
        minScale, differences.length == 0 ? 0 : ArrayMath.computeStandardDeviation(differences));
  }
}
