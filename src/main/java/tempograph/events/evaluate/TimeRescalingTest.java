package tempograph.events.evaluate;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.events.Assessment.Point;
import tempograph.events.Assessment.Rescaling;

/**
 * The time-rescaling check. Under the true model the cumulative hazard between events is a unit
 * exponential. The windows are concatenated, so the cumulative hazard that a window's end censors
 * is carried into the next window's first event. Dropping it would fail a true model on short
 * windows.
 */
final class TimeRescalingTest {
  private static final int BIN_COUNT = 100_000;
  private static final int POINT_COUNT = 100;

  private final long[] counts = new long[BIN_COUNT];
  private long eventCount;
  private double carriedHazard;

  /** Adds a window: the cumulative hazard before each of its events, and after the last. */
  void add(double[] beforeEvents, double afterLast) {
    for (double cumulativeHazard : beforeEvents) {
      double quantile = -Math.expm1(-(carriedHazard + cumulativeHazard));
      counts[Math.clamp((long) (quantile * BIN_COUNT), 0, BIN_COUNT - 1)]++;
      eventCount++;
      carriedHazard = 0;
    }
    carriedHazard += afterLast;
  }

  Rescaling summarize() {
    var observed = new double[BIN_COUNT + 1];
    double distance = 0;
    long cumulativeCount = 0;
    for (int bin = 1; bin <= BIN_COUNT; bin++) {
      cumulativeCount += counts[bin - 1];
      observed[bin] = (double) cumulativeCount / eventCount;
      distance = Math.max(distance, Math.abs(observed[bin] - (double) bin / BIN_COUNT));
    }
    List<Point> points =
        IntStream.rangeClosed(0, POINT_COUNT)
            .mapToObj(
                i -> new Point((double) i / POINT_COUNT, observed[i * (BIN_COUNT / POINT_COUNT)]))
            .toList();
    return new Rescaling(distance, eventCount, points);
  }
}
