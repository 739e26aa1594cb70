package tempograph.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.events.KnownProcess.Link;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.vaetpp.VaetppAttributor;
import tempograph.io.GraphFormat;
import tempograph.io.InputException;

class GraphTest {
  private static final TrainOptions SMALL =
      TrainOptions.DEFAULT.withHidden(16).withComponents(4).withEpochs(10);
  private static final double DAY = 86_400;
  private static final double MONDAY = 19_723 * DAY;

  private final Device cpu = new CpuDevice(2);

  /** With free edges the model keeps many, since any type's events show how busy the day is. */
  @ParameterizedTest
  @CsvSource({"day, VAETPP, 1", "week, STATIC, 2", "week, VAETPP, 3"})
  void sharedSeasonalityMakesNoEdgeSignificant(String window, Variant variant, long seed) {
    TrainOptions options =
        SMALL
            .withSparsity(0)
            .withVariant(variant)
            .withWindows(WindowOptions.DEFAULT.withWindow(window));

    List<Graph.Edge> edges = train(simulateSharedCycle(seed), options).graph().edges();

    assertThat(edges)
        .filteredOn(edge -> edge.probability() > 0.5)
        .hasSizeGreaterThan(edges.size() / 5);
    assertThat(edges)
        .filteredOn(Graph.Edge::significant)
        .hasSizeLessThanOrEqualTo(edges.size() / 20);
  }

  @Test
  void trueEdgesAreSignificantAndStrongest() throws IOException {
    EventModel model =
        train(
            simulateKnownProcess(1),
            SMALL.withWindows(WindowOptions.DEFAULT.withWindow("24").withIntervals(3)));

    for (Graph graph : List.of(model.graph(), model.graph(simulateKnownProcess(2), cpu, _ -> {}))) {
      Stream<Link> significant =
          graph.edges().stream().filter(Graph.Edge::significant).map(KnownProcess::linkOf);
      // Children cross into the next interval, so a true edge may show faintly there too.
      assertThat(significant).containsAll(KnownProcess.LINKS).hasSizeLessThanOrEqualTo(6 + 2);
      assertThat(graph.edges())
          .allMatch(edge ->
              KnownProcess.LINKS.contains(KnownProcess.linkOf(edge))
                  ? edge.strength() > 0.45
                      && edge.strength() < 0.8
                      && Math.abs(edge.delay() / KnownProcess.MEDIAN_DELAY - 1) < 0.35
                      && edge.evidence() > 0.25
                  : edge.strength() < 0.05);
    }
    assertSuppressionIsMinusOffspring(model);
    assertThat(
            formatGraph(model.graph(), GraphFormat.DOT, true)
                .lines()
                .filter(line -> line.contains("->")))
        .hasSameSizeAs(model.graph().edges().stream().filter(Graph.Edge::significant).toList())
        .allMatch(line -> line.contains("significant=\"true\""));
    assertThat(formatGraph(model.graph(), GraphFormat.GRAPHML, false).split("<edge ", -1))
        .hasSize(1 + 36);
  }

  @Test
  void aSampleTooSmallToFindAnEdgeIsNotMeasured() {
    var random = new SplittableRandom(1);
    EventLog log =
        EventLog.of(
            random.doubles(1000, 0, 10).toArray(),
            random.ints(1000, 0, 70).mapToObj(Integer::toString).toArray(String[]::new));
    TrainOptions tiny =
        SMALL.withHidden(2).withComponents(1).withEpochs(1).withVariant(Variant.STATIC);

    Graph graph = train(log, tiny.withWindows(WindowOptions.DEFAULT.withWindow("1"))).graph();

    assertThat(graph.measured()).isFalse();
    assertThat(graph.edges())
        .allMatch(edge -> edge.probability() > 0 && Double.isNaN(edge.strength()));
  }

  @Test
  void graphOfABaselineIsAnInputError() {
    EventModel model = train(simulateKnownProcess(1), SMALL.withVariant(Variant.POISSON));

    assertThat(model.hasGraph()).isFalse();
    assertThatThrownBy(model::graph)
        .isInstanceOf(InputException.class)
        .hasMessageContaining("a poisson model has no graph");
  }

  /**
   * The integral of the hazard and the sum over events estimate the same effect, of api on cache.
   */
  private void assertSuppressionIsMinusOffspring(EventModel model) {
    EventLog log = simulateKnownProcess(2);
    var suppressed = new DoubleAdder();
    new VaetppAttributor((NetworkWeights) model.fitted.process(), model.fitted.poisson().rates())
        .computeSuppression(
            PreprocessedLog.apply(log.columns, model.fitted.preprocessing(), _ -> {})
                .windows()
                .all(),
            new int[] {1},
            cpu,
            (_, _, sender, time, count) -> suppressed.add(sender == 0 && time < 8 ? count : 0));
    long sourceCount =
        KnownProcess.simulate(200, 2).stream()
            .filter(event -> event.type().equals("api") && event.time() < 8)
            .count();
    // Only the offspring before the next heard event count, which is about the first one.
    assertThat(suppressed.sum() / (double) sourceCount).isBetween(-0.7, -0.25);
  }

  static double[] listProbabilities(Graph graph) {
    return graph.edges().stream().mapToDouble(Graph.Edge::probability).toArray();
  }

  private static String formatGraph(Graph graph, GraphFormat format, boolean significantOnly)
      throws IOException {
    var out = new ByteArrayOutputStream();
    graph.write(out, format, significantOnly);
    return out.toString(UTF_8);
  }

  private EventModel train(EventLog log, TrainOptions options) {
    return EventModel.train(log, options, cpu, Progress.SILENT).model();
  }

  private static EventLog simulateKnownProcess(long seed) {
    return KnownProcess.log(KnownProcess.simulate(200, seed));
  }

  /** Four types with two sharp rush hours, and a level that is drawn anew each day. */
  private static EventLog simulateSharedCycle(long seed) {
    var random = new SplittableRandom(seed);
    DoubleStream.Builder times = DoubleStream.builder();
    for (int day = 0; day < 280; day++) {
      long events = Math.round(30 * Math.exp(0.7 * random.nextGaussian()));
      for (int event = 0; event < events; event++) {
        double hour =
            switch (random.nextInt(3)) {
              case 0 -> 8 + 0.5 * random.nextGaussian();
              case 1 -> 17 + random.nextGaussian();
              default -> random.nextDouble(24);
            };
        times.add(MONDAY + (day + hour / 24) * DAY);
      }
    }
    double[] all = times.build().toArray();
    return EventLog.of(
        all, random.ints(all.length, 0, 4).mapToObj(type -> "type " + type).toArray(String[]::new));
  }
}
