package tempograph.events.graph;

import java.util.List;
import org.apache.commons.numbers.core.ArithmeticUtils;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;

/**
 * Equal parts of a window, inside which a shuffle moves events. Whatever types share from block to
 * block, such as a busy day, survives the shuffle, and so cannot make an edge significant.
 *
 * @param linked whether a sequence may end with an event of a later window
 */
record PermutationBlocks(double window, int count, boolean linked) {
  /** Blocks are halved while a type has this many events in one, on average. */
  private static final double MAX_EVENTS_PER_TYPE = 16;

  /** No block crosses the start of an interval, or of one of the window's {@code days}. */
  static PermutationBlocks of(
      DatasetConstants scale, int days, boolean linked, List<EventSequence> sequences) {
    int count = ArithmeticUtils.lcm(scale.intervalCount(), days);
    var blocks = new PermutationBlocks(scale.window(), count, linked);
    List<EventSequence> occupied =
        sequences.stream().filter(sequence -> sequence.getEventCount() > 0).toList();
    double windows = occupied.stream().mapToDouble(blocks::getOwnEnd).sum() / scale.window();
    double perWindow =
        occupied.stream().mapToLong(EventSequence::countScoredEvents).sum()
            / windows
            / scale.typeCount();
    while (perWindow / count >= MAX_EVENTS_PER_TYPE) {
      count *= 2;
    }
    return new PermutationBlocks(scale.window(), count, linked);
  }

  /** The end of a sequence within its own window. */
  double getOwnEnd(EventSequence sequence) {
    return linked ? Math.min(sequence.end(), window) : sequence.end();
  }

  /** The number of events up to {@link #getOwnEnd}, context included. */
  int countEventsToOwnEnd(EventSequence sequence) {
    return linked
        ? Math.max(sequence.countEventsBefore(window), sequence.contextCount())
        : sequence.getEventCount();
  }

  /** Times outside the window lie in the nearest block. */
  int getBlockIndex(double time) {
    return (int) Math.clamp(time / window * count, 0, count - 1);
  }

  double getStartTime(int block) {
    return block == count ? Double.POSITIVE_INFINITY : window * block / count;
  }
}
