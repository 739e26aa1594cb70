package tempograph.events.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.WindowedLog;

/** Limits the work on a large log. */
public final class SequenceSubsampler {
  private SequenceSubsampler() {}

  /**
   * Samples sequences with at most {@code maxEventCount} events in total. The last one may be
   * truncated, and the weights of empty windows are scaled by the sampling rate.
   */
  public static List<EventSequence> sampleSequences(
      List<EventSequence> sequences, long maxEventCount, long seed) {
    long eventCount = WindowedLog.countEvents(sequences);
    if (eventCount <= maxEventCount) {
      return sequences;
    }
    List<EventSequence> order = new ArrayList<>(sequences);
    Collections.shuffle(order, new SplittableRandom(seed));
    List<EventSequence> sample = new ArrayList<>();
    long remainingEvents = maxEventCount;
    for (EventSequence sequence : order) {
      if (sequence.getEventCount() == 0) {
        sample.add(sequence.withWeight(sequence.weight() * maxEventCount / eventCount));
      } else if (sequence.countScoredEvents() <= remainingEvents) {
        sample.add(sequence);
        remainingEvents -= sequence.countScoredEvents();
      } else if (remainingEvents > 0) {
        int to = sequence.contextCount() + (int) remainingEvents;
        sample.add(
            sequence.select(
                IntStream.range(0, to).toArray(), sequence.start(to), sequence.contextCount()));
        remainingEvents = 0;
      }
    }
    return sample;
  }
}
