package tempograph.events.data;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a log's times were rounded.
 *
 * @param resolution the step of the time grid, or 0 for none
 * @param sliver the maximum shift that breaks a tie that the grid does not explain
 * @param roundingShares the fraction of times manually rounded to each of {@link #ROUNDINGS}; empty
 *     unless such rounding was detected
 * @param sourceFingerprint the fingerprint of the log that the grid was fitted to, if known. Exact
 *     times in other logs are not dequantized.
 */
public record TimeQuantization(
    double resolution,
    double sliver,
    List<Double> roundingShares,
    @Nullable Long sourceFingerprint) {
  /** The steps, in minutes, to which manually entered times are rounded. */
  public static final List<Integer> ROUNDINGS = List.of(1, 5, 10, 15, 30, 60);

  /** The tolerance, in grid steps, for the representation error of a time on the grid. */
  private static final double GRID_TOLERANCE = 0.002;

  /** A numeric time with more significant digits than this is treated as unrounded. */
  private static final int MAX_ROUNDED_DIGITS = 10;

  public TimeQuantization {
    roundingShares = List.copyOf(roundingShares);
  }

  public TimeQuantization(double resolution, double tieBreakWidth, List<Double> roundingFractions) {
    this(resolution, tieBreakWidth, roundingFractions, null);
  }

  /** Whether a time is unrounded: it is off the grid and has full precision. */
  boolean isExact(double time, boolean calendar) {
    if (!(computeGridDistance(time, resolution) > GRID_TOLERANCE * resolution)) {
      return false;
    }
    double lastDigit =
        calendar ? 1e-3 : Math.pow(10, Math.ceil(Math.log10(Math.abs(time))) - MAX_ROUNDED_DIGITS);
    return computeGridDistance(time, lastDigit) > 4 * Math.ulp(time);
  }

  /** The distance to the nearest multiple of {@code step}. Math.IEEEremainder is far slower. */
  private static double computeGridDistance(double time, double step) {
    return Math.abs(Math.fma(-Math.rint(time / step), step, time));
  }

  static int getMinuteOfHour(double seconds) {
    return Math.floorMod(Math.round(seconds / DurationOption.MINUTE), 60);
  }

  /** The posterior probability of each rounding step, given the {@code minute} of the hour. */
  static double[] computeRoundingProbabilities(double[] fractions, int minute) {
    var probabilities = new double[fractions.length];
    double total = 0;
    for (int i = 0; i < fractions.length; i++) {
      int step = ROUNDINGS.get(i);
      probabilities[i] = minute % step == 0 ? fractions[i] * step : 0;
      total += probabilities[i];
    }
    for (int i = 0; total > 0 && i < fractions.length; i++) {
      probabilities[i] /= total;
    }
    return probabilities;
  }
}
