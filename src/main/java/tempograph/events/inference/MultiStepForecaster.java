package tempograph.events.inference;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.inference.NextEventPredictor.Waits;
import tempograph.events.model.SampledEvents;
import tempograph.math.CounterRng;

/** Forecasts each of the next {@code stepCount} events from {@code sampleCount} sampled futures. */
public record MultiStepForecaster(Sampler sampler, int stepCount, int sampleCount, long seed) {
  /** The sampled events that are held at once. */
  private static final int BATCH_EVENTS = 1 << 18;

  /**
   * The distribution of one of the next events.
   *
   * @param waits from the origin; infinite where too few futures have that many events
   * @param typeProbabilities by type, among all futures. Types that were never sampled are absent
   */
  public record StepForecast(Waits waits, SortedMap<Integer, Double> typeProbabilities) {
    /** {@link EventSequence#NO_EVENT} if no future has this event. */
    public int findLikeliestType() {
      return typeProbabilities.entrySet().stream()
          .max(Map.Entry.comparingByValue())
          .map(Map.Entry::getKey)
          .orElse(EventSequence.NO_EVENT);
    }
  }

  /** Gives {@code sink} each origin's steps and index, in order. */
  public void forecastSteps(List<ForecastOrigin> origins, ObjIntConsumer<List<StepForecast>> sink) {
    int batchSize = (int) Math.ceilDiv(BATCH_EVENTS, (long) stepCount * sampleCount);
    for (int first = 0; first < origins.size(); first += batchSize) {
      List<ForecastOrigin> batch =
          origins.subList(first, Math.min(first + batchSize, origins.size()));
      List<SampledPath> paths = new ArrayList<>();
      for (ForecastOrigin origin : batch) {
        for (int sample = 0; sample < sampleCount; sample++) {
          paths.add(
              new SampledPath(
                  sampler,
                  origin,
                  stepCount,
                  CounterRng.bits(CounterRng.bits(seed, origin.key()), sample)));
        }
      }
      completePaths(paths);
      for (int index = 0; index < batch.size(); index++) {
        List<SampledPath> own = paths.subList(index * sampleCount, (index + 1) * sampleCount);
        double now = batch.get(index).now();
        sink.accept(
            IntStream.range(0, stepCount).mapToObj(step -> summarizeStep(own, step, now)).toList(),
            first + index);
      }
    }
  }

  private void completePaths(List<SampledPath> paths) {
    for (List<SampledPath> active = paths;
        !active.isEmpty();
        active = active.stream().filter(path -> !path.isFinished()).toList()) {
      for (int first = 0; first < active.size(); ) {
        List<SampledPath> batch =
            active.subList(first, Math.min(first + sampler.getBatchSize(), active.size()));
        sampler.sampleEvents(
            batch.stream().map(SampledPath::createRequest).toList(),
            (request, offset, events) -> batch.get(request).addEvents(offset, events));
        first += batch.size();
      }
    }
  }

  private StepForecast summarizeStep(List<SampledPath> paths, int step, double now) {
    double[] waits = new double[sampleCount];
    SortedMap<Integer, Double> probabilities = new TreeMap<>();
    for (int sample = 0; sample < sampleCount; sample++) {
      SampledEvents events = paths.get(sample).getEvents();
      waits[sample] =
          step < events.getCount() ? events.getTime(step) - now : Double.POSITIVE_INFINITY;
      if (step < events.getCount()) {
        probabilities.merge(events.getType(step), 1.0, Double::sum);
      }
    }
    probabilities.replaceAll((_, count) -> count / sampleCount);
    Arrays.sort(waits);
    DoubleUnaryOperator quantile = level -> waits[(int) (level * sampleCount)];
    return new StepForecast(
        new Waits(
            quantile.applyAsDouble(0.5),
            quantile.applyAsDouble(0.05),
            quantile.applyAsDouble(0.95)),
        probabilities);
  }
}
