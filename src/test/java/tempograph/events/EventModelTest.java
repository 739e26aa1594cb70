package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.KnownProcess.Event;
import tempograph.io.InputException;

class EventModelTest {
  private static final List<Event> EVENTS = KnownProcess.simulate(20, 1);
  private static final TrainOptions SMALL =
      TrainOptions.DEFAULT.withHidden(8).withComponents(2).withEpochs(2);

  @AutoClose private final Device cpu = Devices.open("cpu", 2, _ -> {});
  @TempDir Path directory;

  private EventModel train(List<Event> events, String window, TrainOptions options) {
    TrainOptions windowed = options.withWindows(options.windows().withWindow(window));
    return EventModel.train(KnownProcess.log(events), windowed, cpu, Progress.SILENT).model();
  }

  private Evaluation evaluate(EventModel model, List<Event> events) {
    return model.evaluate(KnownProcess.log(events), cpu, _ -> {});
  }

  private static List<Event> changed(UnaryOperator<Event> change) {
    return EVENTS.stream().map(change).toList();
  }

  @Test
  void theOrderOfRowsDoesNotChangeTheModelFile() {
    List<Event> tied = changed(e -> new Event(e.sequence(), Math.floor(e.time()), e.type()));
    train(tied, "24", SMALL).save(directory.resolve("a"));
    train(tied.reversed(), "24", SMALL).save(directory.resolve("b"));
    train(tied, "24", SMALL.withSeed(1)).save(directory.resolve("c"));
    assertThat(directory.resolve("a")).hasSameBinaryContentAs(directory.resolve("b"));
    assertThat(EventModel.load(directory.resolve("c")).provenance().test())
        .isNotEqualTo(EventModel.load(directory.resolve("a")).provenance().test());
  }

  @Test
  void secondsAndHoursGiveOneGraphAndScoresThatDifferByLog3600() {
    List<Event> seconds =
        changed(e -> new Event(e.sequence(), Math.floor(3600 * e.time()), e.type()));
    List<Event> hours =
        seconds.stream().map(e -> new Event(e.sequence(), e.time() / 3600, e.type())).toList();
    EventModel first = train(seconds, "86400", SMALL);
    EventModel second = train(hours, "24", SMALL);
    assertThat(first.provenance().test().nll() - second.provenance().test().nll())
        .isCloseTo(Math.log(3600), within(1e-3));
    assertThat(first.provenance().test().gain())
        .isCloseTo(second.provenance().test().gain(), within(1e-3));
    assertThat(GraphTest.listProbabilities(first.graph()))
        .containsExactly(GraphTest.listProbabilities(second.graph()), within(1e-3));
  }

  @Test
  void theTrainingLogIsScoredOnItsTestPartAndAnyOtherWhole() {
    for (Split rule : Split.values()) {
      TrainOptions options =
          SMALL
              .withSeed(-7)
              .withClocks(Clocks.OWN)
              .withWindows(WindowOptions.DEFAULT.withSplit(rule));
      EventModel trained = train(EVENTS, "24", options);
      trained.save(directory.resolve("m"));
      EventModel model = EventModel.load(directory.resolve("m"));
      assertThat(model.provenance()).isEqualTo(trained.provenance());
      assertThat(evaluate(model, EVENTS.reversed())).isEqualTo(trained.provenance().test());
      assertThat(model.graph(KnownProcess.log(EVENTS), cpu, _ -> {}).edges())
          .isEqualTo(model.graph().edges());

      List<Event> other = KnownProcess.simulate(3, 2);
      assertThat(evaluate(model, other))
          .extracting(Evaluation::testPart, Evaluation::sequences, Evaluation::events)
          .containsExactly(false, 3L, (long) other.size());
    }
  }

  @Test
  void anUnknownTypeIsNamedOrSkipped() {
    EventModel model = train(EVENTS, "24", SMALL);
    var more = new ArrayList<>(EVENTS);
    more.add(new Event(1, 3, "printer"));
    assertThatThrownBy(() -> evaluate(model, more))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("'printer'", "`skipUnknownTypes`");
    EventLog known = model.skipUnknownTypes(KnownProcess.log(more), _ -> {});
    assertThat(known.skippedRows()).isEqualTo(1);
    assertThat(model.evaluate(known, cpu, _ -> {})).isEqualTo(model.provenance().test());
  }

  @Test
  void logWithFewerTypesKeepsTheTypeIndices() {
    EventModel model = train(EVENTS, "24", SMALL);
    Evaluation score = evaluate(model, List.of(new Event(1, 5, "queue")));
    List<Double> rates = model.fitted.poisson().rates();
    double expected = 24 * rates.stream().mapToDouble(rate -> rate).sum() - Math.log(rates.get(3));
    assertThat(score.poissonNll()).isCloseTo(expected, within(1e-9));
  }

  @Test
  void edgeCaseLogsGiveFiniteScores() {
    var random = new Random(1);
    var heavyTailed = new ArrayList<Event>();
    double time = 0;
    for (int event = 0; event < 600; event++) {
      time += Math.pow(10, random.nextDouble(-3, 7));
      heavyTailed.add(
          new Event(1, time, event == 599 ? "only at the end" : "t" + random.nextInt(2)));
    }
    TrainOptions byTime = SMALL.withWindows(WindowOptions.DEFAULT.withSplit(Split.TIME));
    for (EventModel model :
        List.of(
            train(heavyTailed, "week", byTime),
            train(changed(e -> new Event(e.sequence(), 0, e.type())), "24", SMALL),
            train(changed(e -> new Event(e.sequence(), 24, "one type")), "24", SMALL),
            train(
                List.of(new Event(1, 1, "a"), new Event(2, 2, "b"), new Event(3, 3, "c")),
                "24",
                SMALL))) {
      assertThat(model.provenance().test().nll()).isFinite();
      assertThat(model.provenance().test().poissonNll()).isFinite();
      assertThat(model.graph().edges()).allMatch(e -> e.probability() >= 0 && e.probability() <= 1);
    }
  }

  @Test
  void theStaticVariantHasOneGraph() {
    Graph graph = train(EVENTS, "24", SMALL.withVariant(Variant.STATIC)).graph();
    assertThat(graph.edges())
        .hasSize(12)
        .allMatch(e -> e.interval() == 1 && e.to().equals("24") && !e.source().equals(e.target()));
  }
}
