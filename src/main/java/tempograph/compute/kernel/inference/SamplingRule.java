package tempograph.compute.kernel.inference;

import tempograph.math.CounterRng;

/**
 * Which events to sample after one history.
 *
 * @param from no event is sampled before this time, which is no earlier than the last event
 * @param until sampling stops at this time
 * @param maxWait if positive, the longest wait that is sampled, so that the last event passes
 *     {@code until}; if zero, an event after {@code until} is discarded
 * @param nonEmpty whether to condition on at least one event
 * @param key event {@code n} uses the counters {@code 2n} and {@code 2n + 1} of this {@link
 *     CounterRng}
 * @param requiredCount the caller ignores events after this many, so sampling may stop there
 */
public record SamplingRule(
    double from, double until, double maxWait, boolean nonEmpty, long key, int requiredCount) {
  /** A rule that requires all events. */
  public SamplingRule(double from, double until, double maxWait, boolean nonEmpty, long key) {
    this(from, until, maxWait, nonEmpty, key, Integer.MAX_VALUE);
  }
}
