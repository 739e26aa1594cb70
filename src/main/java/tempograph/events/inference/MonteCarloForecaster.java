package tempograph.events.inference;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.inference.NextEventPredictor.Waits;
import tempograph.events.inference.Sampler.Rule;
import tempograph.events.inference.Sampler.SamplingRequest;
import tempograph.events.model.WindowPeriod;
import tempograph.math.CounterRng;

/**
 * Forecasts the events within a horizon after each history, by simulation. Only the near future is
 * simulated for each, and a sample of whole windows stands for all later ones. If windows restart,
 * the near future is the rest of the present window, and one sample serves every history. If they
 * carry history, it has further windows, which are that sample.
 */
public final class MonteCarloForecaster {
  /** Derives the sample count from the expected number of events within the horizon. */
  public static final int AUTO = 0;

  // A count of many events varies less in proportion, and so needs fewer samples.
  private static final int MIN_SAMPLE_COUNT = 200;
  private static final int MAX_SAMPLE_COUNT = 1000;
  private static final double TARGET_EVENT_COUNT = 10_000;

  /** The later windows are sampled only once, so their sample count is multiplied by this. */
  private static final int LATER_WINDOW_MULTIPLIER = 4;

  /** Bounds the memory of a {@link SampleBuilder}. */
  private static final int MAX_BATCH_REQUESTS_TIMES_TYPES = 1 << 22;

  /** With history, the near future has enough whole windows for this many events on average. */
  private static final double MIN_NEAR_EVENT_COUNT = 50;

  /**
   * One type's events within the horizon.
   *
   * @param probability of at least one
   * @param first the wait for the first, whatever other types do before; infinite past the horizon
   */
  public record Within(double count, double probability, Waits first) {}

  /** By type and wait: the expected events, and the probability of at least one. */
  private record Sample(
      List<PiecewiseLinearFunction> counts, List<PiecewiseLinearFunction> firsts) {}

  /** Collects the waits of sampled events, which come in order of time for each sample. */
  private final class SampleBuilder {
    private final List<DoubleStream.Builder> all = createBuilders();
    private final List<DoubleStream.Builder> firsts = createBuilders();

    /** By request of the current batch and type: the last period with an event, from 1. */
    private int[] latestPeriods = {};

    private List<DoubleStream.Builder> createBuilders() {
      return Stream.generate(DoubleStream::builder).limit(typeCount).toList();
    }

    void startBatch(int requestCount) {
      latestPeriods = new int[requestCount * typeCount];
    }

    /** Each {@code period} of a request is one observation. */
    void addEvent(int request, int period, int type, double wait) {
      all.get(type).add(wait);
      if (latestPeriods[request * typeCount + type] != period + 1) {
        latestPeriods[request * typeCount + type] = period + 1;
        firsts.get(type).add(wait);
      }
    }

    Sample build(double weight) {
      return new Sample(createCurves(all, weight), createCurves(firsts, weight));
    }
  }

  /** The samples of the near future, and of one of its whole windows. */
  private record NearFuture(Sample whole, Sample perWindow) {}

  private final Sampler sampler;
  private final int typeCount;
  private final WindowPeriod cycle;
  private final double maxHorizon;
  private final int requestedSampleCount;
  private final long seed;
  private final Sample emptySample;
  private @Nullable Sample later;

  /** No horizon may exceed {@code maxHorizon}. */
  public MonteCarloForecaster(Sampler sampler, double maxHorizon, int sampleCount, long seed) {
    this.sampler = sampler;
    typeCount = sampler.types();
    cycle = sampler.cycle();
    this.maxHorizon = maxHorizon;
    this.seed = seed;
    requestedSampleCount = sampleCount;
    List<PiecewiseLinearFunction> none =
        Collections.nCopies(typeCount, PiecewiseLinearFunction.NONE);
    emptySample = new Sample(none, none);
  }

  /** By type. */
  public List<Within> forecast(ForecastOrigin origin, double horizon) {
    double untilLater =
        cycle.carriesHistory()
            ? (Math.floor(origin.now() / cycle.length()) + 1 + countNearWindows()) * cycle.length()
                - origin.now()
            : cycle.getWaitUntilRestart(origin.now());
    NearFuture near =
        drawSample(
            origin,
            Math.min(horizon, untilLater),
            1,
            CounterRng.bits(CounterRng.bits(seed, 1), origin.key()));
    Sample laterSample =
        horizon <= untilLater
            ? emptySample
            : cycle.carriesHistory() ? near.perWindow : getLaterSample();
    return IntStream.range(0, typeCount)
        .mapToObj(type -> forecastType(type, near.whole, laterSample, untilLater, horizon))
        .toList();
  }

  private int countNearWindows() {
    return (int) Math.ceil(MIN_NEAR_EVENT_COUNT / sampler.usualEvents());
  }

  private Sample getLaterSample() {
    if (later == null) {
      later =
          drawSample(
                  ForecastOrigin.WINDOW_START,
                  maxHorizon,
                  LATER_WINDOW_MULTIPLIER,
                  CounterRng.bits(seed, 0))
              .whole;
    }
    return later;
  }

  private Within forecastType(
      int type, Sample present, Sample laterSample, double untilNextWindow, double horizon) {
    double count = present.counts.get(type).getTotal();
    if (horizon > untilNextWindow) {
      double fullWindowCount = Math.floor((horizon - untilNextWindow) / cycle.length());
      PiecewiseLinearFunction counts = laterSample.counts.get(type);
      count +=
          fullWindowCount * counts.getTotal()
              + counts.evaluate(horizon - untilNextWindow - fullWindowCount * cycle.length());
    }
    PiecewiseLinearFunction currentFirsts = present.firsts.get(type);
    PiecewiseLinearFunction laterFirsts = laterSample.firsts.get(type);
    // Rounding can take a sum of shares past 1.
    double terminationProbability = Math.min(laterFirsts.getTotal(), 1);
    double survival = Math.max(1 - currentFirsts.getTotal(), 0);
    var first =
        new ArrivalTimeDistribution(
            currentFirsts,
            survival,
            laterFirsts,
            terminationProbability,
            untilNextWindow,
            cycle.length());
    Waits waits = Waits.of(first, 1);
    DoubleUnaryOperator truncate = wait -> wait <= horizon ? wait : Double.POSITIVE_INFINITY;
    return new Within(
        count, Math.min(first.getCumulativeProbability(horizon), 1), waits.map(truncate));
  }

  private NearFuture drawSample(ForecastOrigin origin, double horizon, int multiplier, long key) {
    double now = origin.now();
    double until = now + Math.min(horizon, cycle.getMaxWait(now));
    if (until <= now) {
      return new NearFuture(emptySample, emptySample);
    }
    double events = sampler.usualEvents() * (until - now) / cycle.length();
    long autoSampleCount = Math.round(multiplier * TARGET_EVENT_COUNT / events);
    int sampleCount =
        requestedSampleCount != AUTO
            ? requestedSampleCount
            : Math.clamp(autoSampleCount, MIN_SAMPLE_COUNT, multiplier * MAX_SAMPLE_COUNT);
    var whole = new SampleBuilder();
    var perWindow = new SampleBuilder();
    double nextWindowStart = (Math.floor(now / cycle.length()) + 1) * cycle.length();
    double[] nonEmptyProbability = {0};
    for (int done = 0; done < sampleCount; ) {
      var requests = new ArrayList<SamplingRequest>();
      while (done < sampleCount
          && requests.size()
              < Math.min(sampler.getBatchSize(), MAX_BATCH_REQUESTS_TIMES_TYPES / typeCount)) {
        requests.add(
            new SamplingRequest(
                origin.history(), now, until, Rule.OCCUPIED, CounterRng.bits(key, done++)));
      }
      whole.startBatch(requests.size());
      perWindow.startBatch(requests.size());
      sampler.sampleEvents(
          requests,
          (request, offset, sampled) -> {
            if (offset == 0) {
              nonEmptyProbability[0] = sampled.getProbability();
            }
            for (int event = 0; event < sampled.getCount(); event++) {
              double time = offset + sampled.getTime(event);
              whole.addEvent(request, 0, sampled.getType(event), time - now);
              if (cycle.carriesHistory() && time >= nextWindowStart) {
                double wait = time - nextWindowStart;
                perWindow.addEvent(
                    request,
                    (int) (wait / cycle.length()),
                    sampled.getType(event),
                    wait % cycle.length());
              }
            }
          });
    }
    double weight = nonEmptyProbability[0] / sampleCount;
    return new NearFuture(whole.build(weight), perWindow.build(weight / countNearWindows()));
  }

  private static List<PiecewiseLinearFunction> createCurves(
      List<DoubleStream.Builder> waits, double step) {
    return waits.stream()
        .map(ofType -> PiecewiseLinearFunction.ofSample(ofType.build().toArray(), step))
        .toList();
  }
}
