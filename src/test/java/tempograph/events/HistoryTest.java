package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static tempograph.events.ContinuousLog.WINDOW;
import static tempograph.events.ContinuousLog.createOptions;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.KnownProcess.Event;
import tempograph.events.data.Continuity;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.model.Likelihood;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.PointProcess;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.persist.StoredModel;

class HistoryTest {
  private static final ContinuousLog LOG = ContinuousLog.simulate(2, 0, 8, "b", 1);
  private static final int WHOLE_HISTORY = 10_000;

  @AutoClose private final Device cpu = Devices.open("cpu", 2, _ -> {});

  private EventModel train(TrainOptions options) {
    return EventModel.train(LOG.toLog(), options, cpu, Progress.SILENT).model();
  }

  /** A model with one interval, whose time-of-day features have no weight. */
  private EventModel trainWithoutPhases(Variant variant, int historyLength) {
    TrainOptions options = createOptions(variant);
    EventModel model = train(options.withWindows(options.windows().withIntervals(1)));
    ModelComponents fitted = model.fitted;
    if (fitted.process() instanceof NetworkWeights network) {
      float[] embedding = network.weights().get("embed.weight");
      int featureCount = embedding.length / network.architecture().hiddenSize();
      for (int index = 0; index < embedding.length; index++) {
        embedding[index] =
            index % featureCount >= 2 && index % featureCount < 5 ? 0 : embedding[index];
      }
    }
    PreprocessingConfig config = fitted.preprocessing();
    config = config.withContinuity(new Continuity(config.continuity().meanGap(), historyLength));
    var changed =
        new ModelComponents(
            fitted.types(), config, fitted.process(), fitted.poisson(), null, fitted.countScales());
    return new EventModel(
        new StoredModel(changed, null, model.provenance(), List.of(), null, null));
  }

  /** THP's encoding of the time in the window is such a feature, and has no weight to clear. */
  @ParameterizedTest
  @EnumSource(names = "THP", mode = EnumSource.Mode.EXCLUDE)
  void shiftingALogChangesNothingButThroughThePhaseFeatures(Variant variant) {
    EventModel model = trainWithoutPhases(variant, WHOLE_HISTORY);
    ContinuousLog later = ContinuousLog.simulate(2, 10, 13, "b", 2);
    Evaluation score = model.evaluate(later.toLog(), cpu, _ -> {});
    List<Prediction> predictions = model.predict(later.toLog(), LookAhead.DEFAULT, cpu, _ -> {});
    assertThat(score.events()).isEqualTo(later.size());

    for (double offset : new Random(3).doubles(4, 0, WINDOW).toArray()) {
      EventLog shifted = later.shift(offset).toLog();
      assertThat(model.evaluate(shifted, cpu, _ -> {}).nll()).isCloseTo(score.nll(), within(1e-5));
      List<Prediction> actual = model.predict(shifted, LookAhead.DEFAULT, cpu, _ -> {});
      for (int row = 0; row < predictions.size(); row++) {
        assertThat(actual.get(row).probability())
            .isCloseTo(predictions.get(row).probability(), within(1e-5));
        assertThat(Double.parseDouble(actual.get(row).next().median()) - offset)
            .isCloseTo(Double.parseDouble(predictions.get(row).next().median()), within(1e-3));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"STATIC", "LOGNORMMIX", "HAWKES"})
  void aShortHistoryIsCloseToTheWholeOne(Variant variant) {
    EventLog later = ContinuousLog.simulate(2, 10, 16, "b", 2).toLog();
    int defaultLength =
        train(createOptions(Variant.POISSON)).fitted.preprocessing().continuity().historyLength();
    assertThat(trainWithoutPhases(variant, defaultLength).evaluate(later, cpu, _ -> {}).nll())
        .isCloseTo(
            trainWithoutPhases(variant, WHOLE_HISTORY).evaluate(later, cpu, _ -> {}).nll(),
            within(0.002));
  }

  @Test
  void linkedWindowsHaveTheLikelihoodOfOneUnbrokenSequence() {
    EventModel model = trainWithoutPhases(Variant.HAWKES, WHOLE_HISTORY);
    // Two of the windows are empty.
    ContinuousLog log =
        ContinuousLog.simulate(1, 0, 2, "b", 4).append(ContinuousLog.simulate(1, 4, 6, "b", 5));
    List<EventSequence> windows =
        PreprocessedLog.apply(log.toLog().columns, model.fitted.preprocessing(), _ -> {})
            .windows()
            .all();
    EventSequence unbroken =
        new EventSequence(
                log.events().stream().mapToDouble(Event::time).toArray(),
                log.events().stream()
                    .mapToInt(event -> model.types().indexOf(event.type()))
                    .toArray(),
                log.events().getLast().time())
            .withOrigin(windows.getFirst().origin());
    PointProcess process = model.fitted.process();

    assertThat(Likelihood.computeNll(process, cpu, windows))
        .isCloseTo(Likelihood.computeNll(process, cpu, List.of(unbroken)), within(1e-12));
    assertThat(model.evaluate(log.toLog(), cpu, _ -> {}).sequences()).isEqualTo(6);
  }

  @ParameterizedTest
  @EnumSource(names = {"VAETPP", "LOGNORMMIX", "RMTPP", "HAWKES"})
  void simulationForecastsAndScoresAgreeAcrossWindows(Variant variant) {
    // A window has two events or so, so that most waits cross a boundary.
    TrainOptions options = createOptions(variant).withEpochs(1);
    EventModel model =
        train(options.withWindows(options.windows().withWindow("1").withIntervals(2)));
    ContinuousLog past = ContinuousLog.simulate(1, 20, 21, "b", 6);
    double end = past.events().getLast().time();
    int copyCount = 100;
    var events = new ArrayList<Event>();
    LookAhead horizon = LookAhead.DEFAULT.withHorizon("12");
    model.simulateAfter(
        past.toLog(),
        copyCount,
        horizon,
        cpu,
        _ -> {},
        event ->
            events.add(
                new Event(
                    Integer.parseInt(event.sequence().substring(2)),
                    Double.parseDouble(event.time()),
                    event.type())));

    assertThat(events)
        .allMatch(event -> event.time() > end && event.time() <= end + 12)
        .isSortedAccordingTo(
            Comparator.comparingInt(Event::sequence).thenComparingDouble(Event::time));
    Assessment assessment =
        model.assess(
            KnownProcess.log(events),
            AssessOptions.DEFAULT.withMetrics(Metric.KS, Metric.RATES),
            cpu,
            _ -> {});
    assertThat(assessment.rescaling().ks()).isLessThan(1.3 * assessment.rescaling().bound());
    assertThat(
            assessment.phases().stream()
                .flatMap(phase -> phase.expected().stream())
                .mapToDouble(count -> count)
                .sum())
        .isCloseTo(
            assessment.types().stream().mapToDouble(Assessment.TypeScore::expected).sum(),
            withinPercentage(1e-6));
    assertThat(
            model.predict(past.toLog(), horizon, cpu, _ -> {}).stream()
                .mapToDouble(row -> row.horizon().expectedCount())
                .sum())
        .isCloseTo((double) events.size() / copyCount, withinPercentage(12));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.3", "30", "24000"})
  void constantRatesGiveTheirCountOverAnyHorizon(String horizon) {
    EventModel model = train(createOptions(Variant.POISSON));
    Prediction.Horizon forecast =
        model
            .predict(
                LOG.toLog(), LookAhead.DEFAULT.withHorizon(horizon).withAt("300"), cpu, _ -> {})
            .getFirst()
            .horizon();
    double expected = model.fitted.poisson().rates().getFirst() * Double.parseDouble(horizon);
    assertThat(forecast.expectedCount()).isCloseTo(expected, withinPercentage(5));
    assertThat(forecast.probability()).isCloseTo(-Math.expm1(-expected), within(0.02));
  }

  @Test
  void everyEventOfAPartialWindowIsScored() {
    ContinuousLog hour =
        ContinuousLog.simulate(1, 10, 11, "b", 7).filter(event -> event.time() % WINDOW > 20);
    Evaluation score = train(createOptions(Variant.POISSON)).evaluate(hour.toLog(), cpu, _ -> {});
    assertThat(score.events()).isEqualTo(hour.size());
    // The 20 time units before the log are not scored as silence, which would cost 34 nats.
    assertThat(score.nll() * hour.size()).isLessThan(hour.size() + 10);
  }
}
