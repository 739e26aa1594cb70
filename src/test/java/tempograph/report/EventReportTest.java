package tempograph.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.Assessment;
import tempograph.events.Evaluation;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Explanation;
import tempograph.events.Graph;
import tempograph.events.KnownProcess;
import tempograph.events.Progress;
import tempograph.events.ReadOptions;
import tempograph.events.TrainOptions;
import tempograph.events.Variant;
import tempograph.events.WindowOptions;
import tempograph.io.TextUtils;

class EventReportTest {
  private static final Device CPU = Devices.open("cpu", 2, _ -> {});
  private static final TrainOptions SMALL =
      TrainOptions.DEFAULT
          .withWindows(WindowOptions.DEFAULT.withWindow("24").withIntervals(3))
          .withHidden(8)
          .withComponents(4)
          .withEpochs(8);
  private static final String[] CHARTS = {
    "ring", "grid", "rates", "gains", "curve", "waits", "reliability"
  };

  @TempDir Path directory;

  private static Report createReport(EventModel model, EventLog log) {
    return EventReport.of(model, log, "Alarms", CPU, Progress.SILENT);
  }

  private static EventLog simulateLog(int sequenceCount, long seed) {
    return KnownProcess.log(KnownProcess.simulate(sequenceCount, seed));
  }

  /** Builds a report from synthetic statistics. {@code significant} receives each edge's index. */
  private static Report createSyntheticReport(
      List<String> types, int intervalCount, Clocks clocks, IntPredicate significant) {
    return createSyntheticReport(types, intervalCount, clocks, significant, "08:00", "09:00");
  }

  private static Report createSyntheticReport(
      List<String> types,
      int intervalCount,
      Clocks clocks,
      IntPredicate significant,
      String windowStart,
      String windowEnd) {
    int count = types.size();
    int pairCount = count * (count - 1);
    List<Graph.Edge> edges =
        new AbstractList<>() {
          @Override
          public int size() {
            return intervalCount * pairCount;
          }

          @Override
          public Graph.Edge get(int index) {
            int interval = index / pairCount;
            int source = index % pairCount / (count - 1);
            int target = (source + 1 + index % (count - 1)) % count;
            double strength = new Random(index * 7919L).nextDouble();
            return new Graph.Edge(
                interval + 1,
                "" + interval,
                "" + (interval + 1),
                types.get(source),
                types.get(target),
                0.9,
                strength,
                1 - strength,
                significant.test(index));
          }
        };
    List<Double> counts = new Random(0).doubles(count).boxed().toList();
    var assessment =
        new Assessment(
            new Evaluation(false, 9, 99, 1, 2, 0),
            new Assessment.Rescaling(
                0.1, 99, List.of(new Assessment.Point(0, 0), new Assessment.Point(0.5, 0.6))),
            new Assessment.Predictions(
                1, 1, 0.5, 0.5, null, List.of(new Assessment.Bin(0.1, 0.2, 9))),
            // A type that never occurs has no score.
            types.stream()
                .map(type -> new Assessment.TypeScore(type, 0, 1, Double.NaN, Double.NaN, null))
                .toList(),
            Collections.nCopies(
                intervalCount, new Assessment.Phase(windowStart, windowEnd, 3, counts, counts)),
            Map.of());
    var page = new HtmlReportBuilder("events", "Made up");
    page.putText("subject", "No log");
    page.putText("source", "No log");
    page.putData("nodes", types);
    EventGraphSection.add(page, types, edges, clocks, "hours");
    List<Integer> listed = EventReport.selectListedTypes(page, assessment.types());
    EventRatesSection.add(page, assessment.phases(), listed, "hours");
    EventScoresSection.add(page, Variant.VAETPP, assessment, listed, "hours", List.of(3.0, 2.0));
    return page.build();
  }

  private static List<String> createNames(int count) {
    return IntStream.range(0, count).mapToObj(type -> "alarm " + type).toList();
  }

  @Test
  void intervalPickerShowsTrueEdges() {
    EventLog log = simulateLog(250, 0);
    EventModel model = EventModel.train(log, SMALL, CPU, Progress.SILENT).model();
    Browser page = Browser.open(createReport(model, log), directory);
    String[] charts = {"ring", "grid", "delay", "rates", "gains", "curve", "waits", "reliability"};
    page.assertRendered(charts);
    assertThat(page.getTexts("#delays td:nth-child(2)"))
        .containsExactlyInAnyOrderElementsOf(
            model.graph().byPair().edges().stream()
                .filter(Graph.Edge::significant)
                .map(edge -> TextUtils.formatPlain(edge.delay(), 3) + " time units")
                .toList());
    Explanation explanation = model.explain(log, CPU, _ -> {});
    assertThat(page.getTexts("#incidents details:first-child b"))
        .hasSize(explanation.incidents().getFirst().size())
        .startsWith(explanation.incidents().getFirst().type());
    assertThat(page.getTexts("#findings").getFirst())
        .contains(
            "6 pairs of types with a significant edge, out of 12", "only its test part is scored");
    assertThat(Double.parseDouble(page.getTexts("#scores td").get(1)))
        .isCloseTo(model.provenance().test().nll(), within(6e-4));
    assertThat(page.getTexts("#scores td:first-child"))
        .containsExactly("this model", "Hawkes process", "constant rates");
    double meanRate =
        page.getTexts("#phases td:nth-child(2)").stream()
            .mapToDouble(Double::parseDouble)
            .average()
            .orElseThrow();
    Evaluation test = model.provenance().test();
    assertThat(meanRate).isCloseTo(test.events() / (24.0 * test.sequences()), within(0.01));

    List<String> labelPositions = page.getLabelPositions();
    var arrows = new ArrayList<String>();
    for (int interval : List.of(1, 2, 3)) {
      page.findElement("#step-next").sendKeys(Keys.ENTER);
      assertThat(page.getTexts("#ranking td:first-child"))
          .containsExactlyInAnyOrderElementsOf(
              KnownProcess.LINKS.stream()
                  .filter(link -> link.interval() == interval)
                  .map(link -> link.source() + " → " + link.target())
                  .toList());
      assertThat(page.getLabelPositions()).isEqualTo(labelPositions);
      arrows.addAll(page.getArrowPaths());
    }
    assertThat(arrows).hasSize(6).doesNotHaveDuplicates();
    page.setWidth(360);
    page.assertRendered(charts);

    assertThat(createReport(model, simulateLog(20, 1)).findings().getLast())
        .matches("The whole log is scored: .* in 20 windows.");
  }

  @ParameterizedTest
  @CsvSource({
    "hours, 0.0083333, 30 seconds",
    "hours, 0.5, 30 minutes",
    "minutes, 4320, 3 days",
    "seconds, 1, 1 second",
    "input, 7200, 7200 time units"
  })
  void aDurationHasAUnitThatSuitsItsSize(String unit, double duration, String expected) {
    assertThat(new DurationFormatter(unit).formatDuration(duration)).isEqualTo(expected);
  }

  @Test
  void namesAreEscaped() {
    List<String> names = Browser.SPECIAL_CHARACTER_NAMES;
    Browser page =
        Browser.open(
            createSyntheticReport(
                names, 2, Clocks.HEARD, index -> index % (2 * names.size() - 2) == 0),
            directory);
    assertThat(page.getTexts("#ring text")).isEqualTo(names);
    assertThat(page.getTexts("#types td:first-child")).isEqualTo(names);
    assertThat(page.getTexts("#grid text")).containsAll(page.getTexts("#ranking td:first-child"));
    for (int type = 0; type < names.size(); type++) {
      assertThat(page.getTooltipText("ring", type)).isEqualTo(names.get(type));
      assertThat(page.getTooltipText("grid", type))
          .startsWith(page.getTexts("#edges td:first-child").get(type));
    }
    page.assertRendered(CHARTS);
  }

  @ParameterizedTest
  @CsvSource({"HEARD, Strength", "OWN, Evidence"})
  void onlySignificantEdgesAreDrawnAndTheStrongestIsWidest(Clocks clocks, String measure) {
    Browser page =
        Browser.open(
            createSyntheticReport(createNames(50), 4, clocks, index -> index % 245 == 0),
            directory);
    assertThat(page.getTexts("#ranking th").get(2)).isEqualTo(measure);
    page.findElement("#step-list").sendKeys(Keys.ARROW_DOWN);
    assertThat(page.getTexts("#ranking td:nth-child(2)"))
        .hasSize(10)
        .isSortedAccordingTo(Collections.reverseOrder());
    assertThat(
            page
                .evaluateForEach("#ring path[d*=Q]", "each.getAttribute('stroke-width') ?? 1")
                .stream()
                .map(Double::valueOf)
                .toList())
        .hasSize(10)
        .doesNotHaveDuplicates()
        .isSortedAccordingTo(Collections.reverseOrder());
    page.assertRendered(CHARTS);
  }

  @Test
  void rankingHasOneRowPerPairWithItsMeans() {
    List<String> names = List.of("interface_down_".repeat(4), "session_reset_".repeat(4), "c");
    // Of the 6 pairs, the first is significant in all 4 intervals, and the second in one.
    Report report =
        createSyntheticReport(names, 4, Clocks.HEARD, index -> index % 6 == 0 || index == 7);
    assertThat(report.findings().getFirst())
        .contains("2 pairs of types with a significant edge, out of 6");
    Browser page = Browser.open(report, directory);
    page.assertRendered(CHARTS);
    List<String> intervals = page.getTexts("#ranking td:nth-child(2)");
    assertThat(intervals).containsExactlyInAnyOrder("4 of 4", "1–2");
    double meanStrength =
        IntStream.of(0, 6, 12, 18)
            .mapToDouble(index -> new Random(index * 7919L).nextDouble())
            .average()
            .orElseThrow();
    assertThat(
            Double.valueOf(
                page.getTexts("#ranking td:nth-child(3)").get(intervals.indexOf("4 of 4"))))
        .isCloseTo(meanStrength, within(0.0051));
    assertThat(page.getTexts("#edges tbody tr")).hasSize(5);
  }

  @Test
  void windowAxisHasRoundTicks() {
    Map<List<String>, List<String>> ticksByWindow =
        Map.of(
            List.of("00:00", "24:00"), List.of("00:00", "03:00", "06:00", "21:00"),
            List.of("21:35", "05:10"), List.of("22:00", "00:00", "05:00"),
            List.of("Mon 00:00", "Sun 24:00"), List.of("Mon", "Tue", "Sun"),
            List.of("0", "38.27"), List.of("5", "10", "35"));
    ticksByWindow.forEach((window, ticks) -> {
      Browser page =
          Browser.open(
              createSyntheticReport(
                  createNames(2), 1, Clocks.HEARD, _ -> false, window.get(0), window.get(1)),
              directory);
      assertThat(page.getTexts("#rates text"))
          .containsSubsequence(ticks)
          .noneMatch(tick -> tick.matches(".*:(?!00).*|38.*"));
    });
  }

  @Test
  void anomaliesAreListedWithNamesAsText() {
    EventModel model =
        EventModel.train(
                simulateLog(20, 0), SMALL.withVariant(Variant.POISSON), CPU, Progress.SILENT)
            .model();
    assertThat(createReport(model, simulateLog(20, 1)).findings().get(1))
        .startsWith("The log has no anomaly");

    var events = new ArrayList<>(KnownProcess.simulate(20, 1));
    events.add(new KnownProcess.Event(3, 5, "<img src=x>"));
    new Random(0)
        .doubles(200, 9, 10)
        .forEach(time -> events.add(new KnownProcess.Event(7, time, "queue")));
    Report report = createReport(model, KnownProcess.log(events));
    assertThat(report.findings().get(1))
        .startsWith("The log has 2 anomalies. The strongest: 1 “<img src=x>” event in “3”");
    Browser page = Browser.open(report, directory);
    page.assertRendered("rates", "gains", "waits", "reliability");
    assertThat(page.getTexts("#anomalies td:nth-child(-n+3)"))
        .containsExactly("New type", "3", "<img src=x>", "Burst", "7", "queue");
  }

  @Test
  void aHawkesModelOfManyTypesHasAGraphAndListsTheMostFrequentTypes() {
    var random = new Random(0);
    var events = new ArrayList<KnownProcess.Event>();
    random
        .doubles(3000, 0, 480)
        .forEach(
            time -> events.add(new KnownProcess.Event(0, time, "rare " + random.nextInt(600))));
    random
        .doubles(300, 0, 480)
        .forEach(time -> {
          events.add(new KnownProcess.Event(0, time, "<img src=x>"));
          events.add(new KnownProcess.Event(0, time + random.nextDouble(0.01, 0.02), "effect"));
        });
    EventLog log = KnownProcess.log(events);
    Report report =
        createReport(
            EventModel.train(log, SMALL.withVariant(Variant.HAWKES), CPU, Progress.SILENT).model(),
            log);

    assertThat(report.findings().getFirst()).contains("1 pair of types", "typically after 0.01");
    Browser page = Browser.open(report, directory);
    page.assertRendered("ring", "grid", "delay", "rates", "gains", "waits", "reliability");
    assertThat(page.getTexts("#delays td:first-child")).containsExactly("<img src=x> → effect");
    assertThat(page.getTexts("#incidents b")).containsSubsequence("<img src=x>", "effect");
    assertThat(page.getTexts("#scores td:first-child"))
        .containsExactly("this model", "constant rates");
    assertThat(page.getTexts("#types td:first-child")).hasSize(500).contains("effect");
  }

  @Test
  void reportsAbsenceOfSignificantEdges() {
    Report report = createSyntheticReport(createNames(5), 5, Clocks.HEARD, _ -> false);
    assertThat(report.findings().getFirst()).startsWith("There is no significant edge");
    Browser.open(report, directory)
        .assertRendered("rates", "gains", "curve", "waits", "reliability");
  }

  @Test
  void oneIntervalNeedsNoSteppingAndOneTypeHasNoEdges() {
    Browser page =
        Browser.open(createSyntheticReport(createNames(2), 1, Clocks.HEARD, _ -> true), directory);
    assertThat(page.getArrowPaths()).hasSize(2);
    assertThat(page.evaluateForEach(".picker", "each.id")).containsExactly("focus", "type");
    page.assertRendered("ring", "rates", "gains", "curve", "waits", "reliability");
    assertThat(
            createSyntheticReport(createNames(1), 3, Clocks.HEARD, _ -> true).findings().getFirst())
        .contains("only one type");
  }

  @Test
  void theLargestGraphMakesAPageOfBoundedSize() {
    Report report =
        createSyntheticReport(createNames(256), 64, Clocks.HEARD, index -> index % 3 == 0);
    assertThat(report.html().length()).isLessThan(2_500_000);
    Browser page = Browser.open(report, directory);
    assertThat(page.getTexts("#shown").getFirst())
        .contains("21,760 pairs", "holds only the strongest");
    List<String> labelPositions = page.getLabelPositions();
    page.findElement("#step-previous").click();
    assertThat(page.getLabelPositions()).hasSize(60).isEqualTo(labelPositions);
    assertThat(page.getArrowPaths()).hasSizeBetween(1, 80);
    page.findElement("#focus-previous").click();
    assertThat(page.getTexts("#ring text")).contains("alarm 255");
    page.setWidth(360);
    page.assertRendered(CHARTS);
  }

  @ParameterizedTest
  @EnumSource(names = {"POISSON", "RMTPP"})
  void aBaselineHasNoGraph(Variant variant) {
    EventLog log = simulateLog(20, 0);
    Report report =
        createReport(
            EventModel.train(log, SMALL.withVariant(variant).withEpochs(1), CPU, Progress.SILENT)
                .model(),
            log);
    assertThat(report.findings().getFirst()).contains("no graph");
    Browser page = Browser.open(report, directory);
    page.assertRendered("rates", "gains", "waits", "reliability");
    assertThat(page.getTexts("#gains text")).noneMatch(text -> text.matches("-0.000|.*\\de-.*"));
  }

  @Test
  void aModelFileOfVersion1HasNoCurveAndItsEdgesAreMeasured() {
    Path file = Path.of("src/test/resources/models/events-v1.safetensors").toAbsolutePath();
    EventModel model = EventModel.load(file);
    Report report =
        createReport(
            model, model.read(file.resolveSibling("events-v1.csv"), ReadOptions.DEFAULT, _ -> {}));
    assertThat(report.html()).doesNotContain("resources/models");
    Browser page = Browser.open(report, directory);
    page.assertRendered("rates", "gains", "waits", "reliability");
    assertThat(page.getTexts("#rates text")).contains("Events per minute", "08:00");
  }

  @ParameterizedTest
  @CsvSource({
    "0.6932, , better than constant rates do: it finds each 2 times as likely.",
    "0.01, 0.3, about as well as constant rates do. It does better than a Hawkes",
    "-0.1, -0.2, so it has missed some"
  })
  void theVerdictFollowsTheGains(double gain, Double overHawkes, String verdict) {
    assertThat(EventScoresSection.describeGains(gain, overHawkes)).contains(verdict);
  }

  @ParameterizedTest
  @CsvSource({"0.02, 100000, about right", "0.1, 50, so few events", "0.1, 5000, with care"})
  void theVerdictFollowsTheCalibration(double distance, long eventCount, String verdict) {
    assertThat(
            EventScoresSection.describeCalibration(
                new Assessment.Rescaling(distance, eventCount, List.of())))
        .contains(verdict);
  }
}
