package tempograph.events.model.hawkes;

import java.util.Arrays;
import tempograph.math.ArrayMath;

/**
 * A rate that repeats in every window, is constant in each of its equal bins, and has mean 1.
 *
 * @param cumulativeShares the share of a window's events up to the end of each bin
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never modified.
record PhaseProfile(double[] cumulativeShares) {
  /** The hours of a week. It is also a multiple of the hours of a day. */
  static final int BIN_COUNT = 168;

  static final PhaseProfile FLAT = createFlat();

  private static PhaseProfile createFlat() {
    var rates = new double[BIN_COUNT];
    Arrays.fill(rates, 1);
    return ofRates(rates);
  }

  /** The profile that is proportional to {@code rates}. */
  static PhaseProfile ofRates(double[] rates) {
    double[] sums = ArrayMath.computePrefixSums(rates);
    return new PhaseProfile(Arrays.stream(sums).map(sum -> sum / sums[BIN_COUNT - 1]).toArray());
  }

  /** Adds {@code weight} times the part of a time range in each bin to {@code sums}. */
  static void addDuration(TimeBasis basis, double from, double to, double weight, double[] sums) {
    double width = basis.windowLength() / BIN_COUNT;
    double wholeWindowCount = Math.floor((to - from) / basis.windowLength());
    double end = to - wholeWindowCount * basis.windowLength();
    for (int bin = 0; wholeWindowCount > 0 && bin < BIN_COUNT; bin++) {
      sums[bin] += weight * wholeWindowCount * width;
    }
    for (long bin = (long) Math.floor(from / width); (double) bin * width < end; bin++) {
      double overlap =
          Math.min(end, (double) (bin + 1) * width) - Math.max(from, (double) bin * width);
      sums[Math.floorMod(bin, BIN_COUNT)] += weight * Math.max(overlap, 0);
    }
  }

  double getRate(int bin) {
    return BIN_COUNT * (cumulativeShares[bin] - sumSharesBefore(bin));
  }

  private double sumSharesBefore(int bin) {
    return bin == 0 ? 0 : cumulativeShares[bin - 1];
  }

  double computeRate(TimeBasis basis, double time) {
    return getRate(basis.findPart(time, BIN_COUNT));
  }

  /** The integral over the time that {@link #addDuration} has summed. */
  double integrateRate(double[] binDurations) {
    double sum = 0;
    for (int bin = 0; bin < BIN_COUNT; bin++) {
      sum += binDurations[bin] * getRate(bin);
    }
    return sum;
  }

  double integrateRate(TimeBasis basis, double from, double duration) {
    double binWidth = basis.windowLength() / BIN_COUNT;
    double first = from / binWidth;
    double last = (from + duration) / binWidth;
    return Math.floor(first) == Math.floor(last)
        ? duration * getRate(Math.floorMod((long) Math.floor(first), BIN_COUNT))
        : basis.windowLength() * Math.max(sumShares(last) - sumShares(first), 0);
  }

  /** The shares from time 0 up to {@code position}, which is in units of a bin. */
  private double sumShares(double position) {
    long index = (long) Math.floor(position);
    int bin = Math.floorMod(index, BIN_COUNT);
    return (double) Math.floorDiv(index, BIN_COUNT)
        + sumSharesBefore(bin)
        + (position - Math.floor(position)) * getRate(bin) / BIN_COUNT;
  }
}
