package tempograph.events.model.hawkes;

/**
 * Sums, over source events, the fraction of each delay bin that is observed. A bin's weight times
 * that sum is its expected number of offspring.
 */
final class BinExposures {
  private final TimeBasis basis;

  /** By bin: the signed number of range ends in it, and the fractions of it that they cover. */
  private final int[] endCounts;

  private final double[] fractions;

  BinExposures(TimeBasis basis) {
    this.basis = basis;
    endCounts = new int[basis.getBinCount() + 1];
    fractions = new double[basis.getBinCount()];
  }

  /** Adds one event whose delays from {@code from} to {@code to} are observed. */
  void addDelays(double from, double to) {
    if (to > from) {
      addRangeEnd(to, 1);
      addRangeEnd(from, -1);
    }
  }

  private void addRangeEnd(double delay, int sign) {
    int bin = Math.min(basis.findBin(delay), fractions.length);
    endCounts[bin] += sign;
    if (bin < fractions.length) {
      fractions[bin] += sign * (delay - basis.getBinStart(bin)) / basis.getBinWidth(bin);
    }
  }

  double[] computeExposures() {
    var exposures = new double[fractions.length];
    int coveringCount = 0;
    for (int bin = fractions.length - 1; bin >= 0; bin--) {
      coveringCount += endCounts[bin + 1];
      exposures[bin] = Math.max(coveringCount + fractions[bin], 0);
    }
    return exposures;
  }
}
