package tempograph.events.data;

import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Limits;
import tempograph.math.CounterRng;

/**
 * How a continuous log starts, and how much of its history crosses a window boundary.
 *
 * @param meanGap the mean time between events in a non-empty window, in the unit of the sequences;
 *     0 in a model that leaves out an incomplete first window
 * @param historyLength how many earlier events a window receives; 0 if every window starts without
 *     history
 * @param keepsClocks whether it also receives the latest earlier event of each type, as a network
 *     needs
 */
public record Continuity(double meanGap, int historyLength, boolean keepsClocks) {
  public static final Continuity NONE = new Continuity(0, 0);

  /** The history is this fraction of a window's events, which bounds its share of the cost. */
  private static final double HISTORY_FRACTION = 0.25;

  private static final int MIN_HISTORY_LENGTH = 8;
  private static final int MAX_HISTORY_LENGTH = 128;

  public Continuity(double meanGap, int historyLength) {
    this(meanGap, historyLength, true);
  }

  /** {@code eventsPerWindow} is the mean over the non-empty windows. */
  static Continuity estimate(PreprocessingConfig config, double eventsPerWindow, int typeCount) {
    long length = Math.round(HISTORY_FRACTION * eventsPerWindow);
    return new Continuity(
        config.length() / eventsPerWindow,
        config.window().isContiguous()
            ? Math.clamp(length, MIN_HISTORY_LENGTH, MAX_HISTORY_LENGTH)
            : 0,
        typeCount <= Limits.NETWORK_TYPES);
  }

  public boolean carriesHistory() {
    return historyLength > 0;
  }

  /**
   * Imputes the start of the observation of a sequence's first window. A log does not show it, and
   * a fixed wait before the first event would have an infinite density, so the wait is exponential.
   */
  double imputeOrigin(EventSequence window, long seed, long groupHash) {
    double first = window.times()[0];
    double wait =
        -meanGap * Math.log(Dequantizer.sampleUniform(CounterRng.bits(seed, groupHash), 0));
    return Math.min(first - wait, Math.nextDown(first));
  }

  /** The window of a sequence's last event. Its times count from its own start. */
  public record LastWindow(long index, EventSequence sequence) {}

  /** For a non-empty sequence that may span many windows, the first of which has index 0. */
  public LastWindow extractLastWindow(EventSequence events, double windowLength) {
    long index = (long) (events.start(events.getEventCount()) / windowLength);
    if (index == 0) {
      return new LastWindow(0, events);
    }
    EventSequence shifted = events.shift(-index * windowLength);
    int first = Math.min(shifted.countEventsBefore(0), events.getEventCount() - 1);
    EventSequence window = truncateHistory(shifted, first);
    return new LastWindow(index, window.withScoredRange(window.contextCount() + 1, window.end()));
  }

  /**
   * The part of {@code events} that is the history of event {@code next}, and the events from it.
   */
  EventSequence truncateHistory(EventSequence events, int next) {
    int from = Math.max(0, next - historyLength);
    return keepsClocks
        ? events.selectWithClocks(from, next)
        : events.select(
            IntStream.range(from, events.getEventCount()).toArray(), events.end(), next - from);
  }
}
