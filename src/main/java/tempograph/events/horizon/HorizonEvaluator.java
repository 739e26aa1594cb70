package tempograph.events.horizon;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.HorizonOptions;
import tempograph.events.HorizonScores;
import tempograph.events.data.TimestampConverter;
import tempograph.events.horizon.AveragePrecisionAccumulator.ScoredEvent;
import tempograph.events.inference.ForecastOrigin;
import tempograph.events.inference.MultiStepForecaster;
import tempograph.events.inference.MultiStepForecaster.StepForecast;
import tempograph.events.inference.SamplingModel;
import tempograph.events.model.InferenceSession;
import tempograph.math.ArrayMath;

/** Computes the {@link HorizonScores} of some sequences. */
public record HorizonEvaluator(
    SamplingModel model, List<EventSequence> sequences, HorizonOptions options) {
  private static final int SAMPLE_COUNT = 32;

  /** Limits the origins to about this many predicted events. */
  private static final int MAX_PREDICTED_EVENTS = 5000;

  /** A history that ends with event {@code eventCount} of {@code sequence}. */
  private record Origin(EventSequence sequence, int eventCount) {
    double getTime() {
      return sequence.start(eventCount);
    }

    Stream<TimedEvent> streamFuture() {
      return IntStream.range(eventCount, sequence.getEventCount())
          .mapToObj(event ->
              new TimedEvent(sequence.times()[event] - getTime(), sequence.types()[event]));
    }

    ForecastOrigin toForecastOrigin(long key) {
      return new ForecastOrigin(
          sequence.select(
              IntStream.range(0, eventCount).toArray(), getTime(), sequence.contextCount()),
          getTime(),
          key);
    }
  }

  public HorizonScores computeScores(Device device) {
    double meanGap =
        sequences.stream().mapToDouble(EventSequence::getScoredDuration).sum()
            / sequences.stream().mapToDouble(EventSequence::getScoredEventCount).sum();
    double cost = parseDuration("`otdCost`", options.otdCost(), meanGap);
    double delta = parseDuration("`tmapDelta`", options.tmapDelta(), 2 * meanGap);
    double horizon =
        parseDuration("`tmapHorizon`", options.tmapHorizon(), options.next() * meanGap);
    List<Origin> origins = selectOrigins();
    double[] distances = new double[origins.size()];
    var precision = new AveragePrecisionAccumulator(model.fitted().types().size(), delta);
    try (InferenceSession session = model.fitted().process().openSession(device)) {
      new MultiStepForecaster(
              model.createSampler(session), options.next(), SAMPLE_COUNT, options.seed())
          .forecastSteps(
              IntStream.range(0, origins.size())
                  .mapToObj(index -> origins.get(index).toForecastOrigin(index))
                  .toList(),
              (steps, index) -> {
                Origin origin = origins.get(index);
                distances[index] =
                    TransportDistance.computeDistance(
                        steps.stream()
                            .map(step ->
                                new TimedEvent(step.waits().median(), step.findLikeliestType()))
                            .toList(),
                        origin.streamFuture().limit(options.next()).toList(),
                        cost);
                addPrecision(
                    precision,
                    steps,
                    origin,
                    Math.min(horizon, Math.nextUp(origin.sequence.end() - origin.getTime())));
              });
    }
    return new HorizonScores(
        ArrayMath.sum(distances) / distances.length,
        origins.isEmpty() ? Double.NaN : precision.computeMean(),
        origins.size(),
        cost,
        delta,
        horizon);
  }

  private static void addPrecision(
      AveragePrecisionAccumulator precision,
      List<StepForecast> steps,
      Origin origin,
      double horizon) {
    precision.addOrigin(
        steps.stream()
            .map(step -> new ScoredEvent(step.waits().median(), step.typeProbabilities()))
            .filter(event -> event.waitTime() < horizon)
            .toList(),
        origin.streamFuture().takeWhile(event -> event.waitTime() < horizon).toList());
  }

  private double parseDuration(String option, @Nullable String text, double defaultValue) {
    return text == null
        ? defaultValue
        : TimestampConverter.of(model.fitted().preprocessing()).parseDuration(option, text);
  }

  /**
   * Scored events whose next events do not overlap and are all in their sequence, evenly thinned.
   */
  private List<Origin> selectOrigins() {
    List<Origin> all = new ArrayList<>();
    for (EventSequence sequence : sequences) {
      for (int count = sequence.contextCount() + 1;
          count + options.next() <= sequence.getEventCount();
          count += options.next()) {
        all.add(new Origin(sequence, count));
      }
    }
    int count = Math.min(all.size(), MAX_PREDICTED_EVENTS / options.next());
    return IntStream.range(0, count)
        .mapToObj(index -> all.get((int) ((long) index * all.size() / count)))
        .toList();
  }
}
