package tempograph.events.train;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;

/**
 * Cuts the history off some linked windows, as if the log began at a random time. Otherwise only a
 * group's first window would train the state from which a new log or a simulation starts.
 *
 * @param meanSpan the mean of {@link #measureSpan} over the windows with history
 */
record HistoryDropout(double windowLength, double meanSpan) {
  private static final double MEAN_PROBABILITY = 0.125;
  private static final double MAX_PROBABILITY = 0.5;

  static HistoryDropout of(List<EventSequence> training, double windowLength) {
    return new HistoryDropout(
        windowLength,
        training.stream()
            .filter(HistoryDropout::hasHistory)
            .mapToDouble(sequence -> measureSpan(sequence, windowLength))
            .average()
            .orElse(1));
  }

  /** The probability follows the span, so that starts are uniform over the log's time. */
  EventSequence apply(EventSequence sequence, long key) {
    if (!hasHistory(sequence)) {
      return sequence;
    }
    var random = new SplittableRandom(~key);
    double span = measureSpan(sequence, windowLength);
    if (random.nextDouble() >= Math.min(MEAN_PROBABILITY * span / meanSpan, MAX_PROBABILITY)) {
      return sequence;
    }
    double from = sequence.start(sequence.contextCount() - 1);
    double origin = from + span * random.nextDouble();
    // Simulated sequences begin with their window.
    double windowStart = Math.floor(origin / windowLength) * windowLength;
    if (random.nextBoolean() && windowStart > from) {
      origin = windowStart;
    }
    int first = sequence.countEventsBefore(Math.nextUp(origin));
    return sequence
        .select(IntStream.range(first, sequence.getEventCount()).toArray(), sequence.end(), 0)
        .withOrigin(origin);
  }

  private static boolean hasHistory(EventSequence sequence) {
    return sequence.contextCount() > 1 && sequence.times()[0] < 0;
  }

  /** From the event before the first scored step's own event to the window's last event. */
  private static double measureSpan(EventSequence sequence, double windowLength) {
    int lastStep = Math.max(sequence.countEventsBefore(windowLength), sequence.contextCount());
    return sequence.start(lastStep) - sequence.start(sequence.contextCount() - 1);
  }
}
