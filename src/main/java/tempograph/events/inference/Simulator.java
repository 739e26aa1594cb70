package tempograph.events.inference;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.LookAhead;
import tempograph.events.SimulatedEvent;
import tempograph.events.Simulation;
import tempograph.events.data.PredictionHistories;
import tempograph.events.data.PredictionHistories.History;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.TimestampConverter;
import tempograph.events.data.WindowLocation;
import tempograph.events.inference.Sampler.Rule;
import tempograph.events.inference.Sampler.SamplingRequest;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.WindowPeriod;
import tempograph.math.CounterRng;
import tempograph.parallel.ParallelLoop;

/** Simulates sequences one window at a time, and passes each batch's events to the sink. */
public final class Simulator {
  /**
   * A sampling request that waits for its batch.
   *
   * @param sequence the number of its simulated sequence, which may have several requests
   * @param offset when its window begins, in the time of {@code location}
   * @param givenType of the event that an EasyTPP sequence begins with, or {@link
   *     EventSequence#NO_EVENT}
   */
  private record QueuedRequest(
      SamplingRequest request,
      long sequence,
      WindowLocation location,
      String name,
      double offset,
      int givenType) {}

  private record SampledWindow(QueuedRequest queued, double offset, SampledEvents events) {}

  /** Beyond this many unwritten events, the sequences of a batch are written interleaved. */
  private static final int MAX_PENDING_EVENTS = 1 << 22;

  /** The events that are held as text at one time. */
  private static final int FORMATTED_EVENTS = 1 << 16;

  private final SamplingModel model;
  private final WindowPeriod period;
  private final Sampler sampler;
  private final int threadCount;
  private final TimestampConverter clock;
  private final Consumer<SimulatedEvent> sink;
  private final List<QueuedRequest> queue = new ArrayList<>();

  /** The sampled windows that are not yet written. */
  private final List<SampledWindow> pending = new ArrayList<>();

  private long pendingEventCount;
  private long latestSequence = -1;
  private long nonEmptyCount;
  private long eventCount;

  public Simulator(
      SamplingModel model,
      InferenceSession runner,
      int threadCount,
      TimestampConverter clock,
      Consumer<SimulatedEvent> sink) {
    this.model = model;
    this.threadCount = threadCount;
    this.clock = clock;
    this.sink = sink;
    period = model.fitted().getWindowPeriod();
    sampler = model.createSampler(runner);
  }

  /** Each sequence is one window. */
  public Simulation simulateNewSequences(int sequences, long seed) {
    for (long number = 1; number <= sequences; number++) {
      long key = CounterRng.bits(seed, number);
      EventSequence history = model.createInitialHistory(key);
      var request = new SamplingRequest(history, 0, period.length(), getWholeWindowRule(), key);
      add(
          new QueuedRequest(
              request,
              number,
              clock.locateWindow(null, 0),
              Long.toString(number),
              0,
              history.initialType()));
    }
    return finish(sequences);
  }

  /** Samples {@code copies} continuations of each history. */
  public Simulation simulateContinuations(
      PredictionHistories histories, int copies, LookAhead options) {
    String horizon = options.horizon();
    double duration = Predictor.parseHorizon(options, clock, period);
    boolean running = model.fitted().preprocessing().layout() == Layout.WINDOWS;
    long sequenceCount = 0;
    for (History history : histories.all()) {
      ForecastOrigin origin = Predictor.createOrigin(history);
      double end = running ? origin.now() + period.length() : period.length();
      end = horizon == null ? end : Predictor.getHorizonEnd(clock, history, duration);
      Rule rule = horizon == null ? getWholeWindowRule() : Rule.PLAIN;
      long historyKey = CounterRng.bits(options.seed(), origin.key());
      for (long copy = 1; copy <= copies; copy++) {
        long key = CounterRng.bits(historyKey, copy);
        String name = formatSequenceName(history.location().name(), copy, copies);
        ForecastOrigin from = origin;
        sequenceCount++;
        for (long window = 0;
            window == 0 || (period.restarts() && window * period.length() < end); ) {
          double offset = window * period.length();
          double until = period.restarts() ? Math.min(end - offset, period.length()) : end;
          var request =
              new SamplingRequest(
                  from.history(), from.now(), until, rule, CounterRng.bits(key, window++));
          add(
              new QueuedRequest(
                  request,
                  sequenceCount,
                  history.location(),
                  name,
                  offset,
                  EventSequence.NO_EVENT));
          from = ForecastOrigin.WINDOW_START;
        }
      }
    }
    return finish(sequenceCount);
  }

  private Rule getWholeWindowRule() {
    return period.isUnbounded() ? Rule.OVERRUN : Rule.PLAIN;
  }

  private static String formatSequenceName(@Nullable String sequence, long copy, int copies) {
    if (sequence == null) {
      return Long.toString(copy);
    }
    return copies == 1 ? sequence : sequence + "#" + copy;
  }

  private void add(QueuedRequest queued) {
    queue.add(queued);
    if (queue.size() >= sampler.getBatchSize()) {
      flush();
    }
  }

  private void flush() {
    sampler.sampleEvents(
        queue.stream().map(QueuedRequest::request).toList(),
        (index, offset, events) -> {
          QueuedRequest queued = queue.get(index);
          boolean hasEvents = events.getCount() > 0 || queued.givenType != EventSequence.NO_EVENT;
          if (hasEvents && offset == 0 && queued.sequence != latestSequence) {
            latestSequence = queued.sequence;
            nonEmptyCount++;
          }
          pending.add(new SampledWindow(queued, queued.offset + offset, events));
          pendingEventCount += events.getCount() + 1;
          if (pendingEventCount > MAX_PENDING_EVENTS) {
            writePending();
          }
        });
    writePending();
    queue.clear();
  }

  /** Formats the events in parallel, a few windows ahead of the sink. */
  private void writePending() {
    pending.sort(Comparator.comparingLong(window -> window.queued.sequence));
    for (int first = 0, end; first < pending.size(); first = end) {
      end = first;
      for (long count = 0; end < pending.size() && count < FORMATTED_EVENTS; end++) {
        count += pending.get(end).events.getCount();
      }
      List<SampledWindow> windows = pending.subList(first, end);
      for (List<SimulatedEvent> rows :
          ParallelLoop.mapTasks(
              threadCount, windows.size(), index -> formatEvents(windows.get(index)))) {
        eventCount += rows.size();
        rows.forEach(sink);
      }
    }
    pending.clear();
    pendingEventCount = 0;
  }

  private List<SimulatedEvent> formatEvents(SampledWindow window) {
    SampledEvents sampled = window.events;
    List<SimulatedEvent> rows = new ArrayList<>(sampled.getCount() + 1);
    if (window.queued.givenType != EventSequence.NO_EVENT) {
      rows.add(formatEvent(window, 0, window.queued.givenType));
    }
    for (int event = 0; event < sampled.getCount(); event++) {
      rows.add(formatEvent(window, sampled.getTime(event), sampled.getType(event)));
    }
    return rows;
  }

  private SimulatedEvent formatEvent(SampledWindow window, double time, int type) {
    return new SimulatedEvent(
        window.queued.name,
        clock.formatTime(window.queued.location, window.offset + time),
        model.fitted().types().get(type),
        model.drawMarks(type, time).cells());
  }

  private Simulation finish(long sequences) {
    if (!queue.isEmpty()) {
      flush();
    }
    return new Simulation(sequences, sequences - nonEmptyCount, eventCount);
  }
}
