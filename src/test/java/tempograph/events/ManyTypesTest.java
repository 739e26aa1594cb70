package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.events.KnownProcess.Event;
import tempograph.events.model.SparseGraphSource;
import tempograph.io.InputException;

/** A log with more types than a network takes. */
final class ManyTypesTest {
  private static final int TYPE_COUNT = 400;
  private static final int WINDOW_COUNT = 20;
  private static final Device CPU = new CpuDevice(2);
  private static final TrainOptions OPTIONS =
      TrainOptions.DEFAULT.withWindows(WindowOptions.DEFAULT.withWindow("24"));
  private static final List<Event> EVENTS = simulateEvents(0, WINDOW_COUNT);
  private static final EventLog LOG = KnownProcess.log(EVENTS);
  private static final List<String> NOTICES = new ArrayList<>();
  private static final EventModel MODEL =
      EventModel.train(LOG, OPTIONS, CPU, Progress.ofNotices(NOTICES::add)).model();

  @TempDir Path directory;

  /** Each type with an even number triggers the next one. */
  private static List<Event> simulateEvents(int firstWindow, int windowCount) {
    var random = new SplittableRandom(firstWindow);
    var events = new ArrayList<Event>();
    for (int index = 0; index < 250 * windowCount; index++) {
      double time = 24 * random.nextDouble(firstWindow, firstWindow + windowCount);
      int type = 2 * random.nextInt(TYPE_COUNT / 2);
      events.add(new Event(0, time, "t" + type));
      if (random.nextDouble() < 0.8) {
        events.add(new Event(0, time + random.nextDouble(0.002, 0.004), "t" + (type + 1)));
      }
    }
    return events;
  }

  private static List<String> listSignificantPairs(EventModel model) {
    return ((SparseGraphSource) model.fitted.process())
        .listEdges().stream()
            .filter(SparseGraphSource.Edge::significant)
            .map(edge -> model.types().get(edge.source()) + ">" + model.types().get(edge.target()))
            .toList();
  }

  @Test
  void theDefaultModelIsHawkesAndFindsEveryEdge() {
    assertThat(MODEL.provenance().options().variant()).isEqualTo(Variant.HAWKES);
    assertThat(NOTICES).anyMatch(notice -> notice.startsWith("Chose `variant` hawkes"));
    assertThat(listSignificantPairs(MODEL))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, TYPE_COUNT / 2)
                .mapToObj(pair -> "t" + 2 * pair + ">t" + (2 * pair + 1))
                .toList());
  }

  @Test
  void aSearchWithoutANamedModelUsesHawkes() {
    var notices = new ArrayList<String>();
    var candidate = new Trials.Candidate("", OPTIONS);

    Trials trials = Trials.toSearch(LOG, List.of(candidate, candidate), 1, notices::add);

    assertThat(trials.candidates())
        .extracting(each -> each.options().variant())
        .containsExactly(Variant.HAWKES, Variant.HAWKES);
    assertThat(notices).filteredOn(notice -> notice.contains("hawkes")).hasSize(1);
  }

  @Test
  void aNamedNetworkIsRefused() {
    assertThatThrownBy(
            () -> EventModel.train(LOG, OPTIONS.withVariant(Variant.VAETPP), CPU, Progress.SILENT))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("400 event types, and the limit of the model vaetpp is 256");
  }

  @Test
  void aSavedModelScoresPredictsAndSimulates() {
    MODEL.save(directory.resolve("model"));
    EventModel model = EventModel.load(directory.resolve("model"));

    assertThat(model.fitted.preprocessing().continuity().keepsClocks()).isFalse();
    assertThat(model.evaluate(LOG, CPU, _ -> {}).nll()).isEqualTo(MODEL.provenance().test().nll());
    List<Prediction> predictions =
        model.predict(LOG, LookAhead.DEFAULT.withHorizon("24"), CPU, _ -> {});
    assertThat(predictions.stream().mapToDouble(Prediction::probability).sum())
        .isCloseTo(1, within(1e-6));
    assertThat(predictions.stream().mapToDouble(row -> row.horizon().expectedCount()).sum())
        .isCloseTo(450, withinPercentage(10));
    assertThat(model.simulate(20, 0, CPU, _ -> {}).events() / 20.0)
        .isCloseTo(450, withinPercentage(10));
  }

  @Test
  void anUpdateKeepsTheEdges() {
    EventModel updated =
        MODEL
            .update(KnownProcess.log(simulateEvents(WINDOW_COUNT + 1, 1)), CPU, Progress.SILENT)
            .model();

    assertThat(listSignificantPairs(updated)).isEqualTo(listSignificantPairs(MODEL));
  }

  @Test
  void aClusterFindsTheSameEdges() {
    String text =
        EVENTS.stream()
            .map(event -> event.sequence() + "," + event.time() + "," + event.type())
            .collect(Collectors.joining("\n", "sequence,time,type\n", ""));
    var cluster = new FakeCluster(3, 5000);
    ClusterLog log =
        ClusterLog.read(
            cluster,
            "log",
            columns -> cluster.open(List.of(text), columns),
            ReadOptions.DEFAULT,
            _ -> {});

    EventModel model =
        Training.run(log, OPTIONS, RunOptions.to(directory.resolve("model")), Progress.SILENT)
            .model();

    assertThat(listSignificantPairs(model)).isEqualTo(listSignificantPairs(MODEL));
    assertThat(model.provenance().test().nll())
        .isCloseTo(MODEL.provenance().test().nll(), within(1e-3));
  }
}
