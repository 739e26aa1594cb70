package tempograph.events.data;

import java.util.Arrays;
import java.util.List;
import tempograph.events.data.WindowedLog.Occupied;

/** Finds the events of a log that a model was trained on, whatever else the log contains. */
public final class SeenEventDetector {
  /** The probability with which false positives make an unrelated log count as overlapping. */
  private static final double LOG_SIGNIFICANCE = 1e-3;

  /** The same for one window of a log that does not overlap as a whole. */
  private static final double WINDOW_SIGNIFICANCE = 1e-9;

  private static final int[] NO_HASHES = {};

  /** Counts of distinct hashes that a filter could test, and that it matched. */
  private record Matches(long testedCount, long matchCount) {
    Matches add(Matches other) {
      return new Matches(testedCount + other.testedCount, matchCount + other.matchCount);
    }

    /**
     * Whether the Chernoff bound on the probability of so many false positives is below {@code
     * level}.
     */
    boolean isSignificant(double falsePositiveRate, double level) {
      double missCount = (double) (testedCount - matchCount);
      double expected = falsePositiveRate * (double) testedCount;
      if (matchCount <= expected) {
        return false;
      }
      double divergence =
          (double) matchCount * Math.log((double) matchCount / expected)
              + (missCount == 0
                  ? 0
                  : missCount * Math.log(missCount / ((double) testedCount - expected)));
      return divergence > -Math.log(level);
    }
  }

  private SeenEventDetector() {}

  /**
   * For each window, the time up to which its events were trained on, or minus infinity. A window
   * counts as a whole, so rows that were added or removed inside it do not make it new.
   */
  public static double[] findSeenUntil(
      List<Occupied> windows, List<EventFilter> filters, PreprocessingConfig config) {
    var seenUntil = new double[windows.size()];
    Arrays.fill(seenUntil, Double.NEGATIVE_INFINITY);
    for (EventFilter filter : filters) {
      double rate = filter.computeFalsePositiveRate();
      var matches = new Matches[windows.size()];
      var total = new Matches(0, 0);
      for (int index = 0; index < matches.length; index++) {
        int[] hashes = selectHashesInRange(windows.get(index), filter, config);
        if (hashes.length > 0) {
          matches[index] = countMatches(hashes, filter);
          total = total.add(matches[index]);
        }
      }
      boolean overlaps = total.isSignificant(rate, LOG_SIGNIFICANCE);
      for (int index = 0; index < matches.length; index++) {
        Matches own = matches[index];
        if (own != null
            && ((overlaps && 2 * own.matchCount >= own.testedCount)
                || own.isSignificant(rate, WINDOW_SIGNIFICANCE))) {
          seenUntil[index] = Math.max(seenUntil[index], filter.until());
        }
      }
    }
    return seenUntil;
  }

  private static int[] selectHashesInRange(
      Occupied window, EventFilter filter, PreprocessingConfig config) {
    int from = 0;
    int to = window.eventHashes().length;
    if (window.getOwnEventTime(0, config) > filter.until()
        || window.getOwnEventTime(to - 1, config) < filter.from()) {
      return NO_HASHES;
    }
    while (window.getOwnEventTime(from, config) < filter.from()) {
      from++;
    }
    while (window.getOwnEventTime(to - 1, config) > filter.until()) {
      to--;
    }
    return Arrays.copyOfRange(window.eventHashes(), from, to);
  }

  /** Sorts {@code hashes}. Duplicate events match together, and so count once. */
  private static Matches countMatches(int[] hashes, EventFilter filter) {
    Arrays.sort(hashes);
    long testedCount = 0;
    long matchCount = 0;
    for (int index = 0; index < hashes.length; index++) {
      if ((index == 0 || hashes[index] != hashes[index - 1]) && filter.canTest(hashes[index])) {
        testedCount++;
        matchCount += filter.matches(hashes[index]) ? 1 : 0;
      }
    }
    return new Matches(testedCount, matchCount);
  }
}
