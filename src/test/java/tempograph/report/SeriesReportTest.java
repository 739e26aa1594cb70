package tempograph.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.io.Progress;
import tempograph.series.Backtest;
import tempograph.series.BacktestOptions;
import tempograph.series.FitOptions;
import tempograph.series.Forecast;
import tempograph.series.Panel;
import tempograph.series.ReadOptions;
import tempograph.series.SeriesModel;
import tempograph.series.Truth;

class SeriesReportTest {
  private static final Device CPU = Devices.open("cpu", 2, _ -> {});
  private static final FitOptions TWO_LAGS = FitOptions.DEFAULT.withLags(2);
  private static final FitOptions PLAIN_TWO_LAGS =
      TWO_LAGS.withTransform(FitOptions.Transform.NONE);
  private static final String[] CHARTS = {"ring", "grid", "own", "forecast", "errors", "coverage"};

  @TempDir Path directory;

  private static SeriesModel fit(Panel panel, FitOptions options) {
    return SeriesModel.fit(panel, options, CPU, Progress.SILENT);
  }

  private static Report createReport(Panel panel, FitOptions options) {
    return SeriesReport.of(
        fit(panel, options),
        panel,
        SeriesReport.Options.DEFAULT.withTitle("</title><b>"),
        CPU,
        Progress.SILENT);
  }

  private static Panel createPanel(
      List<String> names, int rowCount, ToDoubleBiFunction<Integer, Integer> value) {
    var values = new double[rowCount][names.size()];
    for (int row = 0; row < rowCount; row++) {
      for (int series = 0; series < names.size(); series++) {
        values[row][series] = value.applyAsDouble(row, series);
      }
    }
    return Panel.of(names, values);
  }

  @Test
  void showsTheModelsOwnNumbers() {
    Panel panel = Truth.ring(5, 2).simulate(800, 0, 0);
    SeriesModel model = fit(panel, TWO_LAGS);
    Browser page =
        Browser.open(
            SeriesReport.of(model, panel, SeriesReport.Options.DEFAULT, CPU, Progress.SILENT),
            directory);
    page.assertRendered(CHARTS);
    assertThat(page.getTexts("#findings p").getFirst()).startsWith("The model finds 5 edges");
    assertThat(page.getTexts("#ranking td:first-child"))
        .containsExactlyInAnyOrder("1 → 2", "2 → 3", "3 → 4", "4 → 5", "5 → 1");
    assertThat(page.getTexts("footer pre").getFirst()).contains("Apache ECharts", "Apache License");

    page.findElement("#series-next").sendKeys(Keys.ENTER);
    Forecast.Point point = model.forecast(12, 0.9, 0).points().get(1);
    List<String> row = page.getTexts("#points tr:first-child td");
    assertThat(row.getFirst()).isEqualTo("801");
    assertThat(row.stream().skip(1).mapToDouble(Double::parseDouble).toArray())
        .containsExactly(new double[] {point.mean(), point.lower(), point.upper()}, within(1e-3));
    Backtest.Score score =
        Backtest.run(panel, TWO_LAGS, BacktestOptions.DEFAULT, CPU, Progress.SILENT).score();
    assertThat(
            page.getTexts("#scores tr:first-child td").subList(1, 4).stream()
                .mapToDouble(Double::parseDouble)
                .toArray())
        .containsExactly(new double[] {score.mse(), score.arMse(), score.naiveMse()}, within(6e-3));
  }

  @Test
  void keyboardSelectsLagAndNodePositionsAreStable() {
    Browser page =
        Browser.open(
            createReport(Truth.ring(50, 2).simulate(800, 0, 0), PLAIN_TWO_LAGS), directory);
    List<String> labelPositions = page.getLabelPositions();
    List<String> all = page.getArrowPaths();
    assertThat(labelPositions).hasSize(50);
    assertThat(all).hasSizeBetween(50, 55);
    page.findElement("#step-next").sendKeys(Keys.SPACE);
    List<String> first = page.getArrowPaths();
    page.findElement("#step-list").sendKeys(Keys.ARROW_DOWN);
    assertThat(page.getArrowPaths())
        .hasSize(all.size() - first.size())
        .isSubsetOf(all)
        .doesNotContainAnyElementsOf(first);
    assertThat(page.evaluateForEach("#ring path[d*=Q]", "each.getAttribute('stroke')"))
        .contains("#b9500b");
    page.findElement("#focus-next").click();
    assertThat(page.getTexts("#ranking td:first-child")).containsExactly("50 → 1");
    assertThat(page.getLabelPositions()).isEqualTo(labelPositions);
    page.setWidth(360);
    page.assertRendered(CHARTS);
  }

  @Test
  void namesAreEscaped() {
    List<String> names = Browser.SPECIAL_CHARACTER_NAMES;
    Panel ring = Truth.ring(names.size(), 1).simulate(600, 0, 0);
    Browser page =
        Browser.open(createReport(createPanel(names, 600, ring::value), PLAIN_TWO_LAGS), directory);
    assertThat(page.getTexts("h1")).containsExactly("</title><b>");
    assertThat(page.getTexts("#ring text")).isEqualTo(names);
    assertThat(page.getTexts("#own text")).containsAll(names);
    assertThat(page.getTexts("#series-list option")).isEqualTo(names);
    for (int index = 0; index < names.size(); index++) {
      assertThat(page.getTooltipText("ring", index)).isEqualTo(names.get(index));
      assertThat(page.getTooltipText("grid", index))
          .startsWith(page.getTexts("#ranking td:first-child").get(index));
      assertThat(page.getTexts("#forecast text")).contains(names.get(index));
      page.executeScript("document.getElementById('series-next').click()");
    }
    page.assertRendered(CHARTS);
  }

  @Test
  void noRequestLeavesThePage() throws IOException {
    Browser page =
        Browser.open(createReport(Truth.ring(2, 1).simulate(99, 0, 0), PLAIN_TWO_LAGS), directory);
    var requests = new AtomicInteger();
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.sendResponseHeaders(204, -1);
        });
    server.start();
    try {
      page.executeScript(
          "return Promise.allSettled([fetch(arguments[0]), Object.assign(new Image(), {src:"
              + " arguments[0]}).decode()]).then(() => 0)",
          "http://localhost:" + server.getAddress().getPort());
    } finally {
      server.stop(0);
    }
    assertThat(requests).hasValue(0);
    assertThat(page.drainConsoleMessages())
        .anyMatch(error -> error.contains("Content Security Policy"));
  }

  @Test
  void unitsDoNotChangeTheRanking() {
    Panel ring = Truth.ring(4, 2).simulate(500, 0, 1);
    Panel scaled =
        createPanel(ring.series(), 500, (row, i) -> ring.value(row, i) * Math.pow(1e3, i));
    assertThat(createReport(scaled, TWO_LAGS).findings())
        .isEqualTo(createReport(ring, TWO_LAGS).findings());
  }

  @Test
  void narrowIntervalKeepsSignificantDigits() {
    Panel ring = Truth.ring(2, 1).simulate(200, 0, 1);
    Panel tiny = createPanel(ring.series(), 200, (row, i) -> 1e-6 + 1e-11 * ring.value(row, i));
    SeriesModel model = fit(tiny, TWO_LAGS);
    var options = SeriesReport.Options.DEFAULT.withHorizon(1).withSeed(7);
    Browser page =
        Browser.open(SeriesReport.of(model, tiny, options, CPU, Progress.SILENT), directory);
    Forecast.Point next = model.forecast(1, 0.9, 7).points().getFirst();
    assertThat(
            page.getTexts("#points td.number").stream().mapToDouble(Double::parseDouble).toArray())
        .containsExactly(new double[] {next.mean(), next.lower(), next.upper()}, within(1e-13));
  }

  @Test
  void noiseAndConstantsHaveNoNetwork() {
    var random = new Random(1);
    List<String> names = List.of("a", "b", "flat");
    Report noise =
        createReport(
            createPanel(names, 400, (_, i) -> i == 2 ? 7 : random.nextGaussian()), TWO_LAGS);
    assertThat(noise.findings().getFirst()).contains("no edge");
    assertThat(noise.findings().get(1)).contains("Left out", "flat");
    Browser.open(noise, directory).assertRendered("forecast", "errors", "coverage");
    Report constants = createReport(createPanel(names, 40, (_, i) -> i), TWO_LAGS);
    assertThat(constants.findings().getFirst()).startsWith("There is no network");
    Browser.open(constants, directory).assertRendered("forecast");
  }

  @ParameterizedTest
  @CsvSource({"0, There is no forecast", "3, the next 3 months"})
  void reportsShortTableWithTransformsAndExogenousColumn(int futureRowCount, String text)
      throws IOException {
    var random = new Random(0);
    var lines = new ArrayList<>(List.of("month,sales,price"));
    for (int row = 0; row < 20 + futureRowCount; row++) {
      lines.add(
          "%s,%s,%s"
              .formatted(
                  LocalDate.of(2020, 1, 1).plusMonths(row),
                  row < 20 ? 50 + random.nextDouble() : "",
                  random.nextDouble()));
    }
    Path table = Files.write(directory.resolve("sales.csv"), lines);
    Panel panel = Panel.read(table, ReadOptions.DEFAULT.withExogenous("price"), _ -> {});
    Report report = createReport(panel, PLAIN_TWO_LAGS.withLog(true).withDifference(1));
    assertThat(report.findings()).anyMatch(finding -> finding.contains("too short"));
    assertThat(report.html())
        .contains(text, "future values of “price”", "Median forecast", "the changes of the logs")
        .doesNotContain(directory.toString());
    Browser page = Browser.open(report, directory);
    assertThat(page.getTexts("#points tbody tr")).hasSize(futureRowCount);
    page.assertRendered("own", "forecast");
  }

  @Test
  void rejectsPanelWithDifferentSeries() {
    SeriesModel model = fit(Truth.ring(2, 1).simulate(99, 0, 0), TWO_LAGS);
    Panel other = createPanel(List.of("2", "1"), 99, (row, i) -> row + i);
    assertThatThrownBy(
            () -> SeriesReport.of(model, other, SeriesReport.Options.DEFAULT, CPU, Progress.SILENT))
        .hasMessageContaining("the model's order");
  }

  @ParameterizedTest
  @CsvSource({
    "0.5, 1, 2, 50% below, beats both",
    "0.975, 1, 2, 2.5% below, about as well",
    "1, 1, 0.5, the same as, simpler forecast does better",
    "1.3, 1, 2, 30% above, simpler forecast does better",
    "1, 0, 0, more than twice, simpler forecast does better"
  })
  void theVerdictFollowsTheErrors(
      double mse, double arMse, double naiveMse, String compared, String verdict) {
    assertThat(BacktestSection.describeErrorRatio(mse, arMse)).isEqualTo(compared);
    assertThat(
            BacktestSection.describeScore(new Backtest.Score(mse, arMse, naiveMse, naiveMse, 0.9)))
        .contains(verdict);
  }

  @ParameterizedTest
  @CsvSource({
    "0.8, 500, too narrow",
    "0.88, 500, about right",
    "0.99, 500, wider than",
    "0.8, 10, too few"
  })
  void theVerdictFollowsTheCoverage(double coverage, long valueCount, String verdict) {
    assertThat(BacktestSection.describeCoverage(0.9, coverage, valueCount)).contains(verdict);
  }

  @Test
  void onlyTheStrongestEdgesOfEachStepAreKept() {
    var strongest = new TopEdges(2);
    strongest.add(1, 0, 1, List.of(0.5));
    IntStream.rangeClosed(1, TopEdges.MAX_EDGES)
        .forEach(i -> strongest.add(0, 0, i, List.of(-1.0 * i)));
    assertThat(strongest.getTotalCount()).isEqualTo(TopEdges.MAX_EDGES + 1);
    assertThat(strongest.streamEdges().map(TopEdges.Edge::getWeight).toList())
        .hasSize(TopEdges.MAX_EDGES / 2 + 1)
        .startsWith((double) -TopEdges.MAX_EDGES)
        .endsWith(-TopEdges.MAX_EDGES / 2.0 - 1, 0.5);
  }

  @Test
  void namesFirstStepWithAnotherCoverageVerdict() {
    List<Backtest.Score> steps =
        Stream.of(0.9, 0.88, 0.7)
            .map(coverage -> new Backtest.Score(1, 1, 1, 1, coverage))
            .toList();
    assertThat(BacktestSection.describeLaterCoverage(0.9, steps, 1000, "day"))
        .contains("3 days", "too narrow");
    assertThat(BacktestSection.describeLaterCoverage(0.9, steps, 100, "day")).isEmpty();
  }
}
