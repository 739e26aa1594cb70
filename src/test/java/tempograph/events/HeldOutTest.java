package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static tempograph.events.ContinuousLog.WINDOW;
import static tempograph.events.ContinuousLog.createOptions;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.KnownProcess.Event;

class HeldOutTest {
  private static final ContinuousLog LOG = ContinuousLog.simulate(3, 0, 10, "b", 1);

  @AutoClose private final Device cpu = Devices.open("cpu", 2, _ -> {});
  private final List<String> notices = new ArrayList<>();
  @TempDir Path directory;

  private EventModel train(EventLog log, TrainOptions options) {
    EventModel.train(log, options, cpu, Progress.ofNotices(notices::add))
        .model()
        .save(directory.resolve("model"));
    return EventModel.load(directory.resolve("model"));
  }

  private Evaluation evaluate(EventModel model, ContinuousLog log) {
    return model.evaluate(log.toLog(), cpu, notices::add);
  }

  @Test
  void aDatedLogIsScoredOnItsLatestWindows() {
    EventLog log =
        EventLog.read(
            Path.of("src/test/resources/logs/regime-change.csv"), ReadOptions.DEFAULT, _ -> {});
    WindowOptions days = WindowOptions.DEFAULT.withWindow("day");
    TrainOptions options = TrainOptions.DEFAULT.withVariant(Variant.HAWKES);

    assertThat(
            train(log, options.withWindows(days.withSplit(Split.RANDOM)))
                .provenance()
                .test()
                .gain())
        .isGreaterThan(0.5);
    assertThat(notices).noneMatch(notice -> notice.contains("worse than constant rates"));
    Provenance provenance = train(log, options.withWindows(days)).provenance();
    assertThat(provenance.options().windows().split()).isEqualTo(Split.TIME);
    assertThat(provenance.test().gain()).isLessThan(-0.5);
    assertThat(notices).anyMatch(notice -> notice.contains("worse than constant rates"));
  }

  @ParameterizedTest
  @EnumSource(names = {"VAETPP", "RMTPP", "HAWKES", "POISSON"})
  void theSavedModelHasLearnedFromTheTestPart(Variant variant) {
    ContinuousLog log =
        ContinuousLog.simulate(6, 0, 8, "b", 1).append(ContinuousLog.simulate(6, 8, 10, "c", 2));
    EventModel model = train(log.toLog(), createOptions(variant).withEpochs(10));
    Evaluation test = model.provenance().test();

    assertThat(evaluate(model, log)).isEqualTo(test);
    assertThat(evaluate(model, ContinuousLog.simulate(6, 10, 12, "c", 3)).nll())
        .isLessThan(test.nll() - 0.2);
  }

  @Test
  void trainingEventsAreNeverHeldOutInAnotherFile() {
    EventModel model = train(LOG.toLog(), createOptions(Variant.HAWKES));
    Evaluation test = model.provenance().test();
    Event removed = LOG.events().get(100);
    ContinuousLog later = ContinuousLog.simulate(3, 10, 11, "b", 2);
    ContinuousLog otherDevice =
        ContinuousLog.simulate(4, 0, 10, "b", 3).filter(event -> event.sequence() == 3);
    ContinuousLog subset = LOG.filter(event -> event.time() < 30 && event.type().equals("a"));

    Evaluation withoutRow = evaluate(model, LOG.filter(event -> !event.equals(removed)));
    assertThat(withoutRow.events()).isEqualTo(test.events());
    assertThat(withoutRow.nll()).isCloseTo(test.nll(), within(1e-6));
    assertThat(evaluate(model, LOG.append(later)).events()).isEqualTo(later.size());
    assertThat(evaluate(model, otherDevice))
        .extracting(Evaluation::testPart, Evaluation::events, Evaluation::trainingEvents)
        .containsExactly(false, (long) otherDevice.size(), 0L);
    assertThat(evaluate(model, subset).trainingEvents()).isEqualTo(subset.size());
    assertThat(notices.getLast()).contains("flatter");
  }

  @Test
  void aWindowThatWasPartlyTrainedOnIsScoredFromItsNewEvents() {
    ContinuousLog earlier = LOG.filter(event -> event.time() < 9.5 * WINDOW);
    EventModel model = train(earlier.toLog(), createOptions(Variant.LOGNORMMIX));
    var rows = new ArrayList<EventScore>();

    model.assess(LOG.toLog(), AssessOptions.DEFAULT, cpu, _ -> {}, rows::add);

    assertThat(rows.stream().map(row -> Double.parseDouble(row.time())))
        .containsExactlyInAnyOrderElementsOf(
            LOG.events().stream().skip(earlier.size()).map(Event::time).toList());
  }

  @Test
  void renumberedSequencesAreRecognized() {
    List<Event> events = KnownProcess.simulate(20, 1);
    EventModel model = train(KnownProcess.log(events), createOptions(Variant.POISSON));
    List<Event> renumbered =
        events.stream()
            .map(event -> new Event(100 - event.sequence(), event.time(), event.type()))
            .toList();

    Evaluation score = model.evaluate(KnownProcess.log(renumbered), cpu, _ -> {});

    assertThat(score.events()).isEqualTo(model.provenance().test().events());
    assertThat(score.nll()).isCloseTo(model.provenance().test().nll(), within(1e-9));
  }

  @Test
  void unrelatedLogsOfTheSamePeriodAreScoredWhole() {
    EventModel model = train(LOG.toLog(), createOptions(Variant.POISSON));
    for (int seed = 2; seed < 60; seed++) {
      int stride = 1 + seed % 30;
      List<Event> events = ContinuousLog.simulate(3, 0, 10, "b", seed).events();
      var sparse =
          new ContinuousLog(
              IntStream.range(0, events.size() / stride)
                  .mapToObj(index -> events.get(index * stride))
                  .toList());
      assertThat(evaluate(model, sparse).events()).as("seed %d", seed).isEqualTo(sparse.size());
    }
  }

  @Test
  void casesAreWholeSequences() {
    ReadOptions reading =
        ReadOptions.DEFAULT
            .withTime("time:timestamp")
            .withType("concept:name")
            .withSequence("case:concept:name");
    EventLog log = EventLog.read(Path.of("src/test/resources/logs/cases.csv"), reading, _ -> {});
    EventModel model =
        train(
            log,
            createOptions(Variant.VAETPP)
                .withWindows(WindowOptions.DEFAULT.withWindow("sequence")));

    assertThat(model.provenance())
        .extracting(Provenance::sequences, Provenance::events)
        .containsExactly(40L, 160L);
    assertThat(model.evaluate(log, cpu, _ -> {})).isEqualTo(model.provenance().test());
    assertThat(model.predict(log, LookAhead.DEFAULT, cpu, _ -> {}))
        .hasSize(160)
        .allMatch(row -> row.next().median().startsWith("2024-"));
  }
}
