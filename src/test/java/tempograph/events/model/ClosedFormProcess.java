package tempograph.events.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.inference.ForecastOrigin;
import tempograph.events.inference.Sampler;
import tempograph.events.inference.Sampler.Rule;
import tempograph.events.inference.Sampler.SamplingRequest;

/** Processes in closed form. They call back on many threads, and count their calls. */
public final class ClosedFormProcess implements ExtendingRunner {
  /** {@code excitation} sums exp(-age) over the window's events at the step's start. */
  public interface HazardFormula {
    double at(int type, double excitation, double wait);
  }

  final int types;
  public final LongAdder calls = new LongAdder();
  private final HazardFormula cumulativeHazard;
  private final HazardFormula rate;

  public ClosedFormProcess(int types, HazardFormula cumulativeHazard, HazardFormula rate) {
    this.types = types;
    this.cumulativeHazard = cumulativeHazard;
    this.rate = rate;
  }

  public static ClosedFormProcess constant(double... rates) {
    return hawkes(0, rates);
  }

  /** Each event has {@code children} offspring of type 0, after unit exponential delays. */
  public static ClosedFormProcess hawkes(double children, double... rates) {
    return new ClosedFormProcess(
        rates.length,
        (type, excitation, wait) ->
            rates[type] * wait - (type == 0 ? children * excitation * Math.expm1(-wait) : 0),
        (type, excitation, wait) ->
            rates[type] + (type == 0 ? children * excitation * Math.exp(-wait) : 0));
  }

  /** Type 0 comes after about {@code burst} with this probability; type 1 has a heavy tail. */
  public static ClosedFormProcess bursty(double burst, double probability, double tailScale) {
    double maxCumulativeHazard = -Math.log1p(-probability);
    return new ClosedFormProcess(
        2,
        (type, _, wait) ->
            type == 0
                ? maxCumulativeHazard / (1 + Math.pow(burst / wait, 3))
                : Math.log1p(wait / tailScale),
        (type, _, wait) ->
            type == 0
                ? 3
                    * maxCumulativeHazard
                    / wait
                    / (2 + Math.pow(burst / wait, 3) + Math.pow(wait / burst, 3))
                : 1 / (tailScale + wait));
  }

  public Hazards createHazards(double excitation) {
    return new Hazards() {
      @Override
      public void computeCumulativeHazards(double wait, double[] byType) {
        calls.increment();
        Arrays.setAll(byType, type -> cumulativeHazard.at(type, excitation, wait));
      }

      @Override
      public void computeLogRates(double wait, double[] byType) {
        calls.increment();
        Arrays.setAll(byType, type -> Math.log(rate.at(type, excitation, wait)));
      }
    };
  }

  public Sampler createSampler(WindowPeriod period) {
    return new Sampler(this, types, period, (_, _) -> new float[0], 1);
  }

  /** Samples requests that each end within their window. */
  public List<SampledEvents> sampleEvents(WindowPeriod period, List<SamplingRequest> requests) {
    var results = new ArrayList<SampledEvents>();
    createSampler(period).sampleEvents(requests, (_, _, events) -> results.add(events));
    return results;
  }

  /** Samples {@code count} windows of this process. */
  public List<EventSequence> sampleWindows(WindowPeriod period, int count, long seed) {
    Rule rule = period.restarts() ? Rule.PLAIN : Rule.OVERRUN;
    List<SamplingRequest> requests =
        new Random(seed)
            .longs(count)
            .mapToObj(key ->
                new SamplingRequest(
                    ForecastOrigin.WINDOW_START.history(), 0, period.length(), rule, key))
            .toList();
    var windows = new ArrayList<EventSequence>();
    for (SampledEvents drawn : sampleEvents(period, requests)) {
      double[] times = IntStream.range(0, drawn.getCount()).mapToDouble(drawn::getTime).toArray();
      int[] eventTypes = IntStream.range(0, drawn.getCount()).map(drawn::getType).toArray();
      windows.add(
          new EventSequence(
              times, eventTypes, period.restarts() ? period.length() : times[times.length - 1]));
    }
    return windows;
  }

  @Override
  public int getTypeCount() {
    return types;
  }

  @Override
  public double computeLogLikelihood(List<EventSequence> sequences) {
    return Likelihood.computeFromTrace(this, types, sequences);
  }

  @Override
  public void traceHazards(List<EventSequence> sequences, Observer observer) {
    IntStream.range(0, sequences.size())
        .parallel()
        .forEach(index -> {
          EventSequence sequence = sequences.get(index);
          double excitation = 0;
          for (int step = 0; step < sequence.getStepCount(); step++) {
            observer.observeStep(index, step, createHazards(excitation));
            excitation = 1 + excitation * Math.exp(-sequence.gap(step));
          }
        });
  }

  @Override
  public void extendHistories(List<EventSequence> histories, EventGenerator generator) {
    IntStream.range(0, histories.size())
        .parallel()
        .forEach(index -> {
          EventSequence history = histories.get(index);
          double last = history.start(history.getEventCount());
          double now = last;
          double excitation = Arrays.stream(history.times()).map(t -> Math.exp(t - last)).sum();
          for (Event event;
              (event = generator.generateEvent(index, now, createHazards(excitation))) != null; ) {
            excitation = 1 + excitation * Math.exp(now - event.time());
            now = event.time();
          }
        });
  }

  @Override
  public void close() {}
}
