package tempograph.series.var;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.series.Limits;

/**
 * The filter that makes one series stationary: its difference of order {@code differenceOrder},
 * less any error correction.
 */
public record StationaryForm(int differenceOrder, @Nullable ErrorCorrection correction) {
  /**
   * The part of a series' next difference that the last levels of a cointegrated pair predict.
   *
   * @param source the index of the other series
   * @param probability the probability that the pair is cointegrated
   */
  public record ErrorCorrection(
      int source, double sourceWeight, double ownWeight, double probability) {}

  public StationaryForm {
    if (differenceOrder < 0
        || differenceOrder > Limits.DIFFERENCES
        || (correction != null && differenceOrder != 1)) {
      throw new IllegalArgumentException("the difference order is " + differenceOrder);
    }
  }

  /**
   * Returns the level of {@code series} in {@code row} less its stationary value, which depends on
   * earlier rows alone. {@code levels} is by row and series.
   */
  public double computeCarryover(int series, double[][] levels, int row) {
    double carryover = 0;
    for (int lag = 1; lag <= differenceOrder; lag++) {
      carryover += getOwnWeight(lag) * levels[row - lag][series];
    }
    return correction == null
        ? carryover
        : carryover + correction.sourceWeight * levels[row - 1][correction.source];
  }

  /** Returns the carryover's weight on the series' own level, for a lag up to the order. */
  public double getOwnWeight(int lag) {
    return lag == 1 ? differenceOrder + (correction == null ? 0 : correction.ownWeight) : -1;
  }

  /** Returns this form among the subset {@code series}, without a correction from outside it. */
  public StationaryForm reindex(List<Integer> series) {
    int source = correction == null ? -1 : series.indexOf(correction.source);
    return new StationaryForm(
        differenceOrder,
        correction == null || source < 0
            ? null
            : new ErrorCorrection(
                source, correction.sourceWeight, correction.ownWeight, correction.probability));
  }
}
