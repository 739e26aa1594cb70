package tempograph.events.anomaly;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.Timeline;
import tempograph.events.inference.Sampler;
import tempograph.events.inference.Sampler.Rule;
import tempograph.events.inference.Sampler.SamplingRequest;
import tempograph.events.inference.SamplingModel;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.PointProcess;
import tempograph.events.model.WindowPeriod;
import tempograph.io.InputException;
import tempograph.math.CounterRng;

/** Simulates timelines without anomalies from a model, with a bounded number of events. */
final class ReferenceSimulator {
  private static final int TARGET_EVENT_COUNT = 16_000;

  /** Whole windows may take this multiple of the target, or the inverse fraction of the log. */
  private static final int WHOLE_WINDOW_FACTOR = 4;

  /** Bounds the requests for a model with far less than one event per window. */
  private static final int MAX_WINDOW_COUNT = 100_000;

  private static final int MIN_TIMELINE_COUNT = 2;
  private static final int MAX_CONTINUOUS_TIMELINE_COUNT = 16;

  /** A continuous timeline starts without history, so about this many events are discarded. */
  private static final int BURN_IN_EVENT_COUNT = 50;

  private final SamplingModel model;
  private final WindowPeriod period;
  private final int timelineCount;
  private final boolean coversWindow;
  private final double start;
  private final double end;

  ReferenceSimulator(SamplingModel model, long logEventCount) {
    this.model = model;
    period = model.fitted().getWindowPeriod();
    double rate = model.fitted().poisson().getTotalRate();
    double eventsPerWindow = rate * period.length();
    double windowCount = Math.min(TARGET_EVENT_COUNT / eventsPerWindow, MAX_WINDOW_COUNT);
    boolean continuous = model.fitted().preprocessing().layout() == Layout.WINDOWS;
    timelineCount =
        Math.clamp(
            (long) windowCount,
            MIN_TIMELINE_COUNT,
            continuous ? MAX_CONTINUOUS_TIMELINE_COUNT : MAX_WINDOW_COUNT);
    long maxEventCount =
        Math.max(WHOLE_WINDOW_FACTOR * TARGET_EVENT_COUNT, logEventCount / WHOLE_WINDOW_FACTOR);
    coversWindow = timelineCount * eventsPerWindow <= maxEventCount;
    double windowsPerTimeline = windowCount / timelineCount;
    start = period.carriesHistory() ? BURN_IN_EVENT_COUNT / rate : 0;
    end =
        start
            + period.length()
                * (coversWindow ? Math.max(1, Math.floor(windowsPerTimeline)) : windowsPerTimeline);
  }

  /** Whether each timeline lasts a whole number of windows, and not a part of one. */
  boolean coversWindow() {
    return coversWindow;
  }

  /** A model whose simulation explodes is replaced with its constant rates. */
  List<Timeline> simulateTimelines(long seed, Device device, Consumer<String> notices) {
    try {
      return simulateProcess(model.fitted().process(), seed, device);
    } catch (InputException e) {
      notices.accept("Anomalies are judged by constant rates, because " + e.getMessage());
      return simulateProcess(model.fitted().poisson(), seed, device);
    }
  }

  private List<Timeline> simulateProcess(PointProcess process, long seed, Device device) {
    int requestsPerTimeline =
        period.restarts() ? (int) Math.max(1, Math.round(end / period.length())) : 1;
    var requests = new ArrayList<SamplingRequest>();
    for (int index = 0; index < timelineCount * requestsPerTimeline; index++) {
      long key = CounterRng.bits(seed, index);
      requests.add(
          new SamplingRequest(
              model.createInitialHistory(key),
              0,
              period.restarts() ? Math.min(end, period.length()) : end,
              Rule.PLAIN,
              key));
    }
    List<DoubleStream.Builder> times =
        Stream.generate(DoubleStream::builder).limit(timelineCount).toList();
    List<IntStream.Builder> types =
        Stream.generate(IntStream::builder).limit(timelineCount).toList();
    try (InferenceSession session = process.openSession(device)) {
      Sampler sampler = model.createSampler(session);
      for (int from = 0, to; from < requests.size(); from = to) {
        int first = from;
        to = Math.min(from + sampler.getBatchSize(), requests.size());
        sampler.sampleEvents(
            requests.subList(from, to),
            (request, offset, events) -> {
              int timeline = (first + request) / requestsPerTimeline;
              double origin = offset + (first + request) % requestsPerTimeline * period.length();
              for (int event = 0; event < events.getCount(); event++) {
                if (origin + events.getTime(event) > start) {
                  times.get(timeline).add(origin + events.getTime(event));
                  types.get(timeline).add(events.getType(event));
                }
              }
            });
      }
    }
    return IntStream.range(0, timelineCount)
        .mapToObj(index ->
            new Timeline(
                times.get(index).build().toArray(), types.get(index).build().toArray(), start, end))
        .toList();
  }
}
