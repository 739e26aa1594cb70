package tempograph.events.anomaly;

import tempograph.events.Anomaly.Kind;

/**
 * A significant span of one channel in one timeline.
 *
 * @param score minus the log of its p-value, before the correction for the number of tests
 */
record Span(
    int timeline,
    int channel,
    Kind kind,
    double from,
    double to,
    long observed,
    double expected,
    double score) {
  /** The fraction of this span's duration that lies within {@code other}. */
  double computeFractionWithin(Span other) {
    if (from >= other.from && to <= other.to) {
      return 1;
    }
    double overlap = Math.min(to, other.to) - Math.max(from, other.from);
    return overlap > 0 ? overlap / (to - from) : 0;
  }

  double getDeviation() {
    return Math.abs(observed - expected);
  }

  Span withScore(double newScore) {
    return new Span(timeline, channel, kind, from, to, observed, expected, newScore);
  }
}
