package tempograph.events.graph;

import java.util.Arrays;

/** How many events of one type the log has up to each time of the window, smoothed. */
final class CumulativeRateProfile {
  private static final int EVENTS_PER_KNOT = 24;

  /** The count rises by one from each knot to the next. */
  private final double[] knots;

  /** From the type's times in all windows, none of which lasts past {@code end}. */
  CumulativeRateProfile(double[] times, double end) {
    double[] sorted = Arrays.stream(times).filter(time -> time < end).sorted().distinct().toArray();
    int segmentCount = Math.max(1, sorted.length / EVENTS_PER_KNOT);
    knots = new double[segmentCount + 1];
    for (int knot = 1; knot < segmentCount; knot++) {
      knots[knot] = sorted[(int) ((long) knot * sorted.length / segmentCount)];
    }
    knots[segmentCount] = end;
  }

  double getCount(double time) {
    int found = Arrays.binarySearch(knots, time);
    int knot = Math.min(found >= 0 ? found : -found - 2, knots.length - 2);
    return knot + (time - knots[knot]) / (knots[knot + 1] - knots[knot]);
  }

  double getTime(double count) {
    int knot = Math.min((int) count, knots.length - 2);
    return knots[knot] + (count - knot) * (knots[knot + 1] - knots[knot]);
  }
}
