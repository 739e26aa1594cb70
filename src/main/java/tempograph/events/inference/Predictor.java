package tempograph.events.inference;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.DoubleFunction;
import tempograph.compute.Device;
import tempograph.events.Limits;
import tempograph.events.LookAhead;
import tempograph.events.Prediction;
import tempograph.events.Progress;
import tempograph.events.StepPrediction;
import tempograph.events.data.PredictionHistories;
import tempograph.events.data.PredictionHistories.History;
import tempograph.events.data.TimestampConverter;
import tempograph.events.inference.MonteCarloForecaster.Within;
import tempograph.events.inference.NextEventPredictor.Next;
import tempograph.events.inference.NextEventPredictor.Waits;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.WindowPeriod;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.math.CounterRng;

/** Predicts what follows each sequence of a log, in the log's own names and times. */
public record Predictor(SamplingModel model, PredictionHistories histories, LookAhead options) {
  /**
   * The maximum number of curves per batch, which has one per sequence and type, unless threads
   * would be idle.
   */
  private static final int BATCH_CURVES = 8192;

  private static final int DEFAULT_STEP_SAMPLES = 200;

  /** The sampled events of one sequence, which are all held at once. */
  private static final int MAX_STEP_SAMPLE_EVENTS = 1_000_000;

  /** The precision of a formatted time, relative to the wait's 5 % quantile. */
  private static final double PRECISION = 0.01;

  /** A wait of this many windows counts as infinite. */
  private static final double MAX_WINDOW_COUNT = 1e6;

  /**
   * The maximum horizon of an unbounded sequence, in windows. The model has no data far beyond one.
   */
  private static final double MAX_UNBOUNDED_WINDOW_COUNT = 10;

  public void run(Device device, Progress progress, Consumer<Prediction> sink) {
    double duration =
        parseHorizon(options, histories.timestampConverter(), model.fitted().getWindowPeriod());
    int typeCount = model.fitted().types().size();
    int batchSize = Math.max(BATCH_CURVES / typeCount, device.hostThreads());
    List<History> all = histories.all();
    try (InferenceSession runner = model.fitted().process().openSession(device)) {
      var horizon =
          new MonteCarloForecaster(
              model.createSampler(runner), duration, options.samples(), options.seed());
      for (int from = 0; from < all.size(); from += batchSize) {
        List<History> batch = all.subList(from, Math.min(from + batchSize, all.size()));
        List<ForecastOrigin> origins = batch.stream().map(Predictor::createOrigin).toList();
        List<List<Next>> next =
            NextEventPredictor.predictNextEvents(
                runner, typeCount, model.fitted().getWindowPeriod(), origins);
        for (int i = 0; i < batch.size(); i++) {
          History history = batch.get(i);
          ForecastOrigin origin = origins.get(i);
          List<Within> within =
              options.horizon() == null
                  ? List.of()
                  : horizon.forecast(
                      origin,
                      getHorizonEnd(histories.timestampConverter(), history, duration)
                          - origin.now());
          emitPredictions(history, next.get(i), within, sink);
          progress.step(from + i + 1L, all.size());
        }
      }
    }
  }

  /** Predicts each of the next {@code stepCount} events. */
  public void predictSteps(
      int stepCount, Device device, Progress progress, Consumer<StepPrediction> sink) {
    Limits.check("`next`", stepCount, Limits.NEXT_EVENTS);
    if (options.horizon() != null) {
      throw new InputException("give either `next` or `horizon`, not both");
    }
    int sampleCount =
        options.samples() == LookAhead.AUTO ? DEFAULT_STEP_SAMPLES : options.samples();
    Limits.check("`samples`", sampleCount, MAX_STEP_SAMPLE_EVENTS / stepCount);
    List<History> all = histories.all();
    try (InferenceSession runner = model.fitted().process().openSession(device)) {
      new MultiStepForecaster(model.createSampler(runner), stepCount, sampleCount, options.seed())
          .forecastSteps(
              all.stream().map(Predictor::createOrigin).toList(),
              (steps, index) -> {
                for (int step = 0; step < stepCount; step++) {
                  MultiStepForecaster.StepForecast forecast = steps.get(step);
                  int type = forecast.findLikeliestType();
                  sink.accept(
                      new StepPrediction(
                          getSequenceName(all.get(index)),
                          step + 1,
                          type < 0 ? "" : model.fitted().types().get(type),
                          forecast.typeProbabilities().getOrDefault(type, 0.0),
                          formatQuantiles(all.get(index), forecast.waits())));
                }
                progress.step(index + 1L, all.size());
              });
    }
  }

  static double getMaxHorizon(WindowPeriod period) {
    return period.length() * (period.isUnbounded() ? MAX_UNBOUNDED_WINDOW_COUNT : MAX_WINDOW_COUNT);
  }

  static ForecastOrigin createOrigin(History history) {
    long key = getSequenceName(history).chars().asLongStream().reduce(0, CounterRng::bits);
    return new ForecastOrigin(history.sequence(), history.sequence().end(), key);
  }

  /** The horizon in the model's unit, or 0 if there is none. */
  static double parseHorizon(LookAhead options, TimestampConverter clock, WindowPeriod period) {
    String horizon = options.horizon();
    double duration = horizon == null ? 0 : clock.parseDuration("`horizon`", horizon);
    if (duration > getMaxHorizon(period)) {
      throw new InputException(
          "`horizon` %s is more than %s times the model's window; give a shorter one"
              .formatted(
                  horizon,
                  TextUtils.formatPlain(Math.rint(getMaxHorizon(period) / period.length()), 1)));
    }
    return duration;
  }

  /** When a horizon ends, in the history's own time. */
  static double getHorizonEnd(TimestampConverter clock, History history, double duration) {
    return clock.addDuration(history.sequence().end(), Math.max(duration - history.closed(), 0));
  }

  private static String getSequenceName(History history) {
    return Objects.requireNonNullElse(history.location().name(), "");
  }

  private void emitPredictions(
      History history, List<Next> next, List<Within> within, Consumer<Prediction> sink) {
    for (int type = 0; type < next.size(); type++) {
      Prediction.Horizon horizon = null;
      if (!within.isEmpty()) {
        Within own = within.get(type);
        horizon =
            new Prediction.Horizon(
                own.count(), own.probability(), formatQuantiles(history, own.first()));
      }
      Next first = next.get(type);
      sink.accept(
          new Prediction(
              getSequenceName(history),
              model.fitted().types().get(type),
              first.probability(),
              formatQuantiles(history, first.waits()),
              horizon));
    }
  }

  private Prediction.When formatQuantiles(History history, Waits waits) {
    double now = history.sequence().end();
    DoubleFunction<String> text =
        wait ->
            wait < MAX_WINDOW_COUNT * model.fitted().getWindowPeriod().length()
                ? histories
                    .timestampConverter()
                    .formatTime(history.location(), now + wait, PRECISION * waits.low())
                : "";
    return new Prediction.When(
        text.apply(waits.median()), text.apply(waits.low()), text.apply(waits.high()));
  }
}
