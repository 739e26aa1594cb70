package tempograph.events.inference;

import java.util.SplittableRandom;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.Continuity;
import tempograph.events.inference.Sampler.Rule;
import tempograph.events.inference.Sampler.SamplingRequest;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.WindowPeriod;
import tempograph.math.CounterRng;

/**
 * The next events of one sampled future. A request covers a range of time, so a path that is short
 * of events continues with longer ranges. Times count from the start of the origin's window.
 */
final class SampledPath {
  /** The first range would hold this many times the required events at the mean rate. */
  private static final double FIRST_SPAN_FACTOR = 2;

  private static final double SPAN_GROWTH_FACTOR = 3;

  private final Sampler sampler;
  private final WindowPeriod period;
  private final int eventCount;
  private final long key;
  private final double endTime;
  private final SampledEvents events = new SampledEvents();

  /** The origin's history and the sampled events, as far as later events depend on them. */
  private EventSequence history;

  private double now;
  private double span;
  private int round;

  /** The start of the window of the latest request. */
  private double requestOffset;

  private boolean isNewWindow;

  SampledPath(Sampler sampler, ForecastOrigin origin, int eventCount, long key) {
    this.sampler = sampler;
    this.eventCount = eventCount;
    this.key = key;
    period = sampler.cycle();
    history = origin.history();
    now = origin.now();
    endTime = now + Predictor.getMaxHorizon(period);
    span = FIRST_SPAN_FACTOR * eventCount * period.length() / sampler.usualEvents();
  }

  SampledEvents getEvents() {
    return events;
  }

  boolean isFinished() {
    return events.getCount() >= eventCount || now >= endTime;
  }

  /**
   * The request for the next range of time. Its events must then be given to {@link #addEvents}.
   */
  SamplingRequest createRequest() {
    long requestKey = CounterRng.bits(key, round++);
    int missingCount = eventCount - events.getCount();
    double from = now;
    isNewWindow = period.restarts() && now >= period.length();
    if (isNewWindow) {
      requestOffset = Math.rint(now / period.length()) * period.length();
      return new SamplingRequest(
          ForecastOrigin.WINDOW_START.history(),
          0,
          period.length(),
          Rule.OCCUPIED,
          requestKey,
          missingCount);
    }
    now = Math.min(now + span, period.restarts() ? period.length() : endTime);
    span *= SPAN_GROWTH_FACTOR;
    EventSequence window = history;
    if (period.carriesHistory() && history.getEventCount() > 0) {
      Continuity.LastWindow last = period.continuity().extractLastWindow(history, period.length());
      window = last.sequence();
      requestOffset = (double) last.index() * period.length();
    }
    return new SamplingRequest(
        window, from - requestOffset, now - requestOffset, Rule.PLAIN, requestKey, missingCount);
  }

  /** As {@link Sampler.WindowSink#addEvents}. */
  void addEvents(double offset, SampledEvents sampled) {
    double start = requestOffset + offset;
    if (isNewWindow) {
      start += period.length() * sampleEmptyWindowCount(sampled.getProbability());
      now = start + period.length();
    }
    int count = Math.min(sampled.getCount(), eventCount - events.getCount());
    for (int event = 0; event < count; event++) {
      events.add(start + sampled.getTime(event), sampled.getType(event));
    }
    if (count > 0 && !isNewWindow) {
      history = history.append(sampled.toSequence(count, sampler.getMarks()), start);
    }
  }

  /** The windows before the next non-empty one are geometric in number. */
  private double sampleEmptyWindowCount(double nonEmptyProbability) {
    double uniform = new SplittableRandom(CounterRng.bits(~key, round)).nextDouble();
    return nonEmptyProbability > 0
        ? Math.floor(Math.log1p(-uniform) / Math.log1p(-nonEmptyProbability))
        : Double.POSITIVE_INFINITY;
  }
}
