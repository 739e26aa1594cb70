package tempograph.series.ensemble;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;

/** The limits of a series' values. A side without a limit is infinite. */
public record ValueRange(double lower, double upper) {
  public static final ValueRange UNBOUNDED =
      new ValueRange(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

  /**
   * A series that has never changed its sign keeps it. One that is not negative and has peaked at
   * exactly 1 or 100 more than once is a fraction or a percentage.
   */
  static ValueRange infer(double[] values) {
    DoubleSummaryStatistics statistics = Arrays.stream(values).summaryStatistics();
    double maximum = statistics.getMax();
    if (statistics.getMin() < 0) {
      return maximum <= 0 ? new ValueRange(Double.NEGATIVE_INFINITY, 0) : UNBOUNDED;
    }
    boolean isShare =
        (maximum == 1 || maximum == 100)
            && Arrays.stream(values).filter(value -> value == maximum).count() > 1;
    return new ValueRange(0, isShare ? maximum : Double.POSITIVE_INFINITY);
  }

  /** Returns this range without the limits that {@code value} violates. */
  public ValueRange widen(double value) {
    return value >= lower && value <= upper
        ? this
        : new ValueRange(
            value < lower ? UNBOUNDED.lower : lower, value > upper ? UNBOUNDED.upper : upper);
  }

  public double clamp(double value) {
    return Math.clamp(value, lower, upper);
  }
}
