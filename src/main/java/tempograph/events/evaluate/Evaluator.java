package tempograph.events.evaluate;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.AssessOptions;
import tempograph.events.Assessment;
import tempograph.events.Evaluation;
import tempograph.events.EventScore;
import tempograph.events.Metric;
import tempograph.events.Variant;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.RowIndexedLog;
import tempograph.events.data.WindowLocation;
import tempograph.events.data.WindowedLog;
import tempograph.events.evaluate.MetricAccumulator.EventSurprisal;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.Likelihood;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.WindowPeriod;

/** Computes the {@link Assessment} of a subset of a log's windows. */
public record Evaluator(ScoredPart part, int intervalCount, PreprocessedLog log) {
  /** The minimum number of rate bins per window. Each interval has a whole number of bins. */
  private static final int MIN_RATE_BINS = 24;

  public Assessment assess(
      AssessOptions options, Device device, MetricAccumulator.@Nullable Listener listener) {

    ModelComponents fitted = part.fitted();
    List<EventSequence> sequences = part.sequences();
    Map<Variant, Double> baselines =
        options.metrics().contains(Metric.BASELINES) ? evaluateBaselines(device) : Map.of();
    boolean predicts = options.metrics().contains(Metric.PREDICTIONS);
    boolean rates = options.metrics().contains(Metric.RATES);
    if (!predicts && !rates && !options.metrics().contains(Metric.KS) && listener == null) {
      Evaluation evaluation = evaluate(part, device);
      return new Assessment(evaluation, null, null, List.of(), List.of(), baselines);
    }

    int phases = rates ? intervalCount * Math.ceilDiv(MIN_RATE_BINS, intervalCount) : 0;
    List<String> types = fitted.types();
    var plan =
        new MetricAccumulator.Plan(
            types.size(), WindowPeriod.of(log.config()), predicts, listener != null, phases);
    MetricAccumulator scores;
    try (InferenceSession runner = fitted.process().openSession(device)) {
      scores =
          MetricAccumulator.of(
              runner,
              plan,
              ObservedWindow.listWindows(log, sequences),
              Objects.requireNonNullElse(listener, (_, _, _) -> {}));
    }
    Evaluation evaluation = createEvaluation(part, scores);
    List<Double> constantRates = fitted.poisson().rates();
    return new Assessment(
        evaluation,
        options.metrics().contains(Metric.KS) ? scores.getRescaling() : null,
        scores.getPredictions(),
        IntStream.range(0, types.size())
            .mapToObj(type ->
                scores.getTypeScore(
                    type, types.get(type), constantRates.get(type), fitted.countScales().get(type)))
            .toList(),
        scores.getPhases(
            boundary -> fitted.preprocessing().formatBoundary(boundary, phases),
            fitted.countScales()),
        baselines);
  }

  /**
   * Computes only the NLL. It equals that of {@link #assess} exactly, as both use {@link
   * MetricAccumulator}.
   */
  public static Evaluation evaluate(ScoredPart part, Device device) {
    return createEvaluation(part, accumulateLikelihood(part.fitted(), part.sequences(), device));
  }

  static MetricAccumulator accumulateLikelihood(
      ModelComponents fitted, List<EventSequence> sequences, Device device) {
    var plan =
        new MetricAccumulator.Plan(
            fitted.types().size(), fitted.getWindowPeriod(), false, false, 0);
    try (InferenceSession runner = fitted.process().openSession(device)) {
      List<ObservedWindow> windows =
          sequences.stream().map(ObservedWindow::createIsolated).toList();
      return MetricAccumulator.of(runner, plan, windows, (_, _, _) -> {});
    }
  }

  private static Evaluation createEvaluation(ScoredPart part, MetricAccumulator scores) {
    return new Evaluation(
        part.excludesTrainingEvents(),
        WindowedLog.countSequences(part.sequences()),
        WindowedLog.countEvents(part.sequences()),
        scores.getNll(),
        part.fitted().poisson().computeNll(part.sequences()),
        part.trainingEventCount());
  }

  /** Adds the sequence name, type names and original time to each event's score. */
  public MetricAccumulator.Listener createEventScoreListener(
      RowIndexedLog traced, Consumer<EventScore> eachEvent) {
    Function<EventSequence, Optional<WindowLocation>> locations = log.locations();
    List<String> types = part.fitted().types();
    return (window, _, events) -> {
      EventSequence sequence = part.sequences().get(window);
      String name = locations.apply(sequence).map(WindowLocation::name).orElse("");
      int event = sequence.contextCount();
      for (EventSurprisal surprise : events) {
        eachEvent.accept(
            new EventScore(
                name,
                traced.getInputTime(sequence, event),
                types.get(sequence.types()[event]),
                surprise.combined(),
                -Math.expm1(-surprise.cumulativeHazard()),
                EventSurprisal.computeTimeSurprisal(surprise.cumulativeHazard()),
                -surprise.logShare(),
                types.get(surprise.predictedType()),
                surprise.nll()));
        event++;
      }
    };
  }

  private Map<Variant, Double> evaluateBaselines(Device device) {
    var scores = new EnumMap<Variant, Double>(Variant.class);
    part.fitted()
        .getBaselines()
        .forEach((variant, process) ->
            scores.put(variant, Likelihood.computeNll(process, device, part.sequences())));
    return Collections.unmodifiableMap(scores);
  }
}
