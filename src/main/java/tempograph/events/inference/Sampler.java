package tempograph.events.inference;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.Continuity;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.InferenceSession.MarkSource;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.WindowPeriod;
import tempograph.io.InputException;
import tempograph.math.CounterRng;

/**
 * Samples continuations of histories. A sample depends only on its own request, never on the batch.
 */
public final class Sampler {
  /** The conditioning and the stopping rule of a request. */
  public enum Rule {
    /** Every event up to the request's end. */
    PLAIN,
    /** The same, given that there is at least one, so that no sample is empty. */
    OCCUPIED,
    /** Also the first event after the end, for a sequence that is scored up to its last event. */
    OVERRUN
  }

  /**
   * A time range in which to sample events. It may pass the window's end only if windows do not
   * restart.
   *
   * @param from no earlier than the history's last event; nothing happened in between
   * @param key the seed of its draws
   * @param requiredCount as {@link SamplingRule#requiredCount}
   */
  public record SamplingRequest(
      EventSequence history, double from, double until, Rule rule, long key, int requiredCount) {
    /** A request for all events in the range. */
    public SamplingRequest(EventSequence history, double from, double until, Rule rule, long key) {
      this(history, from, until, rule, key, Integer.MAX_VALUE);
    }
  }

  /** Receives a request's events window by window, in order of time. */
  public interface WindowSink {
    /** The events' times are {@code offset} earlier than in the request. */
    void addEvents(int request, double offset, SampledEvents events);
  }

  /** The rest of request {@code index}, in the time of a window that starts at {@code offset}. */
  private record Remainder(int index, double offset, SamplingRequest request) {}

  /** A sample is explosive above both this count and {@link #EVENT_LIMIT_FACTOR} times the mean. */
  private static final int MIN_EVENT_LIMIT = 50_000;

  private static final int EVENT_LIMIT_FACTOR = 50;

  // Batches start small, so that an explosive model is detected early.
  private static final int MIN_BATCH_SIZE = 8;
  private static final int BATCH_GROWTH_FACTOR = 8;
  private static final int MAX_BATCH_SIZE = 1 << 14;
  private static final int MAX_BATCH_EVENTS = 1 << 20;

  private final InferenceSession session;
  private final int typeCount;
  private final WindowPeriod cycle;
  private final MarkSource marks;
  private final double meanEventCount;
  private int batchSize = MIN_BATCH_SIZE;

  /** {@code meanEventCount} is the mean number of events in a window of the training log. */
  public Sampler(
      InferenceSession session,
      int typeCount,
      WindowPeriod cycle,
      MarkSource marks,
      double meanEventCount) {
    this.session = session;
    this.typeCount = typeCount;
    this.cycle = cycle;
    this.marks = marks;
    this.meanEventCount = meanEventCount;
  }

  /**
   * How many requests the next {@link #sampleEvents} should have. It follows from the earlier draws
   * alone.
   */
  public int getBatchSize() {
    return batchSize;
  }

  MarkSource getMarks() {
    return marks;
  }

  int types() {
    return typeCount;
  }

  WindowPeriod cycle() {
    return cycle;
  }

  double usualEvents() {
    return meanEventCount;
  }

  public void sampleEvents(List<SamplingRequest> requests, WindowSink sink) {
    List<Remainder> active =
        IntStream.range(0, requests.size())
            .mapToObj(index -> new Remainder(index, 0, requests.get(index)))
            .toList();
    long eventCount = 1;
    while (!active.isEmpty()) {
      List<SampledEvents> results = sampleWindows(active.stream().map(Remainder::request).toList());
      var unfinished = new ArrayList<Remainder>();
      for (int index = 0; index < active.size(); index++) {
        Remainder remainder = active.get(index);
        SampledEvents sampled = results.get(index);
        if (crossesBoundary(remainder.request)) {
          sampled.truncate(remainder.request.until);
          if (sampled.getCount() > 0
              && sampled.getCount() < remainder.request.requiredCount
              && sampled.getTime(sampled.getCount() - 1) >= cycle.length()) {
            unfinished.add(advanceWindow(remainder, sampled));
          }
        }
        eventCount += sampled.getCount();
        sink.addEvents(remainder.index, remainder.offset, sampled);
      }
      active = unfinished;
    }
    long maxBatchSize = (long) MAX_BATCH_EVENTS * requests.size() / eventCount;
    batchSize =
        Math.clamp(
            maxBatchSize,
            MIN_BATCH_SIZE,
            Math.min(BATCH_GROWTH_FACTOR * batchSize, MAX_BATCH_SIZE));
  }

  private boolean crossesBoundary(SamplingRequest request) {
    return cycle.carriesHistory() && request.until > cycle.length();
  }

  /** Moves to the window of the last sampled event. */
  private Remainder advanceWindow(Remainder remainder, SampledEvents sampled) {
    SamplingRequest request = remainder.request;
    Continuity.LastWindow next =
        cycle
            .continuity()
            .extractLastWindow(
                request.history.append(sampled.toSequence(sampled.getCount(), marks), 0),
                cycle.length());
    double offset = (double) next.index() * cycle.length();
    return new Remainder(
        remainder.index,
        remainder.offset + offset,
        new SamplingRequest(
            next.sequence(),
            next.sequence().end(),
            request.until - offset,
            Rule.PLAIN,
            CounterRng.bits(~request.key, 0),
            request.requiredCount - sampled.getCount()));
  }

  /** Samples each request up to its end or its first event in a later window. */
  private List<SampledEvents> sampleWindows(List<SamplingRequest> requests) {
    long limit = Math.max(MIN_EVENT_LIMIT, Math.round(EVENT_LIMIT_FACTOR * meanEventCount));
    List<SampledEvents> results =
        session.sampleEvents(
            requests.stream().map(SamplingRequest::history).toList(),
            requests.stream().map(this::toSamplingRule).toList(),
            marks,
            limit);
    if (results.stream().anyMatch(result -> result.getCount() > limit)) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "the model explodes: a simulated window passed %,d events, where its own log has"
                  + " %,.1f on average; train it for longer, or try another `variant` or a shorter"
                  + " `window`",
              limit,
              meanEventCount));
    }
    return results;
  }

  private SamplingRule toSamplingRule(SamplingRequest request) {
    if (crossesBoundary(request)) {
      return new SamplingRule(
          request.from,
          Math.max(cycle.length(), Math.nextUp(request.from)),
          Math.max(request.until - request.from, Double.MIN_NORMAL),
          request.rule == Rule.OCCUPIED,
          request.key,
          request.requiredCount);
    }
    double overrun = request.rule == Rule.OVERRUN ? cycle.getMaxWait(request.from) : 0;
    return new SamplingRule(
        request.from,
        request.until,
        overrun,
        request.rule == Rule.OCCUPIED,
        request.key,
        request.requiredCount);
  }
}
