package tempograph.events.model.hawkes;

/**
 * The time scales of a Hawkes process: its window, and the densities of which a delay distribution
 * is a mixture. Those are exponential decays, and uniform densities on logarithmically spaced bins.
 *
 * @param decays the rate of each exponential density
 * @param minDelay the end of bin 0. Each later octave has {@link #BINS_PER_OCTAVE} equal bins
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never modified.
record TimeBasis(double windowLength, int intervalCount, double[] decays, double minDelay) {
  private static final int MANTISSA_BITS_PER_OCTAVE = 2;
  static final int BINS_PER_OCTAVE = 1 << MANTISSA_BITS_PER_OCTAVE;

  /** A bin's index is the exponent and the leading mantissa bits of {@code delay / minDelay}. */
  private static final int BIN_SHIFT = 52 - MANTISSA_BITS_PER_OCTAVE;

  private static final long ONE_BITS = Double.doubleToRawLongBits(1);

  /** The bins span this many windows, so that they hold the slowest decay. */
  private static final double BINNED_WINDOW_COUNT = 4;

  /** The longest delay of an edge, as a fraction of the window. */
  private static final double MAX_DELAY_FRACTION = 1.0 / 8;

  /** The bounds on the number of octaves between {@code minDelay} and the window length. */
  static final int MIN_OCTAVE_COUNT = 8;

  static final int MAX_OCTAVE_COUNT = 30;

  /** For a model that has only exponential decays. Its bins serve a later update. */
  static TimeBasis ofDecays(double windowLength, int intervalCount, double[] decays) {
    return new TimeBasis(
        windowLength, intervalCount, decays, Math.scalb(windowLength, -MAX_OCTAVE_COUNT));
  }

  int getBinCount() {
    return findBin(BINNED_WINDOW_COUNT * windowLength);
  }

  /** The result is at least {@link #getBinCount} for a delay beyond the last bin. */
  int findBin(double delay) {
    return delay < minDelay
        ? 0
        : 1 + (int) ((Double.doubleToRawLongBits(delay / minDelay) - ONE_BITS) >> BIN_SHIFT);
  }

  double getBinStart(int bin) {
    return bin == 0 ? 0 : minDelay * Double.longBitsToDouble(ONE_BITS + ((bin - 1L) << BIN_SHIFT));
  }

  double getBinWidth(int bin) {
    return getBinStart(bin + 1) - getBinStart(bin);
  }

  /** Sets {@code factors} to the fraction of each decay that remains after {@code elapsed}. */
  void computeDecayFactors(double elapsed, double[] factors) {
    for (int decay = 0; decay < decays.length; decay++) {
      // Fitted decays have a ratio of 4, so two squarings replace an exponential.
      if (decay > 0
          && decays[decay] == 4 * decays[decay - 1]
          && decays[decay] * elapsed < SourceHistory.MAX_DECAY_EXPONENT) {
        double square = factors[decay - 1] * factors[decay - 1];
        factors[decay] = square * square;
      } else {
        factors[decay] = SourceHistory.computeDecayFactor(decays[decay] * elapsed);
      }
    }
  }

  double getMaxDelay() {
    return MAX_DELAY_FRACTION * windowLength;
  }

  /** A slow decay tracks a level that changes over the window. It is background, and no edge. */
  boolean isSlow(int decay) {
    return decays[decay] * getMaxDelay() < 1.01;
  }

  /** The index of the part that holds {@code time}, if each window has {@code partCount} parts. */
  int findPart(double time, int partCount) {
    double position = time / windowLength;
    return Math.min((int) ((position - Math.floor(position)) * partCount), partCount - 1);
  }

  int findInterval(double time) {
    return findPart(time, intervalCount);
  }
}
