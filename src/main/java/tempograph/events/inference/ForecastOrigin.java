package tempograph.events.inference;

import tempograph.compute.kernel.sequence.EventSequence;

/**
 * The state from which a forecast starts.
 *
 * @param history the events so far in the present window, after any earlier history
 * @param now since that window's start, and no earlier than its last event
 * @param key the RNG key of this sequence
 */
public record ForecastOrigin(EventSequence history, double now, long key) {
  /** The start of any window. */
  public static final ForecastOrigin WINDOW_START =
      new ForecastOrigin(new EventSequence(new double[0], new int[0], 0), 0, 0);
}
