package tempograph.events.anomaly;

import java.util.Arrays;
import java.util.BitSet;

/**
 * The events of one timeline that are counted together: those of one type, or of all types. Point 0
 * is the start of the observation, the last point is its end, and the points between are events.
 * Gap {@code g} lies between points {@code g} and {@code g + 1}.
 *
 * @param times of the points
 * @param positions the model's expected count from the start up to each point
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
record CountStream(int timeline, double[] times, double[] positions) {
  int getEventCount() {
    return times.length - 2;
  }

  int getLastPoint() {
    return times.length - 1;
  }

  /** The model's expected count over the whole stream. */
  double getExposure() {
    return positions[getLastPoint()];
  }

  /** Removes {@code gaps}, each with the event that ends it, and closes up the positions. */
  CountStream removeGaps(BitSet gaps) {
    if (gaps.isEmpty()) {
      return this;
    }
    var keptTimes = times.clone();
    var keptPositions = new double[times.length];
    int pointCount = 1;
    for (int gap = 0; gap < getLastPoint(); gap++) {
      boolean removed = gaps.get(gap);
      if (!removed || gap + 1 == getLastPoint()) {
        keptTimes[pointCount] = times[gap + 1];
        keptPositions[pointCount] =
            keptPositions[pointCount - 1] + (removed ? 0 : positions[gap + 1] - positions[gap]);
        pointCount++;
      }
    }
    return new CountStream(
        timeline, Arrays.copyOf(keptTimes, pointCount), Arrays.copyOf(keptPositions, pointCount));
  }
}
