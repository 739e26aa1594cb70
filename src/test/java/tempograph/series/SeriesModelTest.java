package tempograph.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static tempograph.series.Fits.createOptions;
import static tempograph.series.Fits.createPanel;
import static tempograph.series.Fits.fit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.series.Forecast.Point;

class SeriesModelTest {
  private static final Truth RING = Truth.ring(4, 2);
  private static final int ROW_COUNT = 500;
  private static final Panel BASE = RING.simulate(ROW_COUNT, 0.4, 1);

  private final List<String> notices = new ArrayList<>();

  private static List<Point> forecast(SeriesModel model, int horizon, String series) {
    return model.forecast(horizon, 0.9, 0).points().stream()
        .filter(point -> point.series().equals(series))
        .toList();
  }

  @Test
  void choosesTheTrueLagsAndFindsTheTrueGraph() {
    SeriesModel model = fit(BASE, FitOptions.DEFAULT);
    assertThat(model.summary().lags()).isEqualTo(2);
    assertThat(RING.recovery(model.graph()).found()).isEqualTo(8);
    assertThat(model.graph().edges().filter(edge -> !edge.source().equals(edge.target())))
        .hasSize(4);
    assertThat(model.fullGraph().edges()).hasSize(32);
  }

  @Test
  void fitIsInvariantToColumnOrderAndUnits() {
    double[] units = {1e9, 1, 1e-3, 7};
    SeriesModel reference = fit(BASE, createOptions(3));
    SeriesModel other =
        fit(
            createPanel(ROW_COUNT, 4, (row, i) -> units[3 - i] * (5 + BASE.value(row, 3 - i))),
            createOptions(3));
    List<Graph.Edge> otherEdges = other.fullGraph().edges().toList();
    for (Graph.Edge edge : reference.fullGraph().edges().toList()) {
      int source = Integer.parseInt(edge.source()) - 1;
      int target = Integer.parseInt(edge.target()) - 1;
      Graph.Edge matchingEdge =
          otherEdges.get(16 * (edge.lag() - 1) + 4 * (3 - source) + 3 - target);
      assertThat(matchingEdge.probability()).isCloseTo(edge.probability(), within(1e-5));
      assertThat(matchingEdge.coefficient() * units[source] / units[target])
          .isCloseTo(edge.coefficient(), within(1e-6));
    }
    assertThat(other.summary().spectralRadius())
        .isCloseTo(reference.summary().spectralRadius(), within(1e-6));
    assertThat(other.spillover(10).total())
        .isCloseTo(reference.spillover(10).total(), within(1e-4));
  }

  @Test
  void deterministicSeriesAreExcludedFromNetworkAndExtrapolated() {
    Panel panel =
        createPanel(
            ROW_COUNT,
            7,
            (row, i) -> i < 4 ? BASE.value(row, i) : i == 4 ? 0.1 : i == 5 ? 3 * row : row % 7);
    SeriesModel model = fit(panel, createOptions(2), notices);
    assertThat(model.graph().edges())
        .containsExactlyElementsOf(fit(BASE, createOptions(2)).graph().edges().toList());
    assertThat(notices)
        .satisfiesExactly(
            constant -> assertThat(constant).contains("Constant", "'5'"),
            exact -> assertThat(exact).contains("exactly", "'6', '7'"));
    assertThat(forecast(model, 2, "5").getLast()).isEqualTo(new Point("502", "5", 0.1, 0.1, 0.1));
    assertThat(forecast(model, 10, "6").getLast().upper()).isCloseTo(3 * 509, within(1e-5));
    assertThat(forecast(model, 10, "7").getLast().mean()).isCloseTo(509 % 7, within(1e-6));
  }

  @Test
  void aTableOfConstantsHasNoNetwork() {
    SeriesModel model = fit(createPanel(40, 2, (_, i) -> i), FitOptions.DEFAULT);
    assertThat(forecast(model, 1, "2").getFirst().mean()).isEqualTo(1);
    assertThatThrownBy(() -> model.spillover(10)).hasMessageContaining("no network");
  }

  @Test
  void collinearColumnsAndFewRowsStillFit() {
    Panel collinear =
        createPanel(
            ROW_COUNT,
            4,
            (row, i) ->
                i < 3 ? BASE.value(row, i % 2) : -2 * BASE.value(row, 0) - BASE.value(row, 1));
    for (Panel panel : List.of(collinear, Truth.ring(30, 2).simulate(19, 0, 0))) {
      assertThat(fit(panel, createOptions(3)).forecast(3, 0.9, 0).points())
          .allMatch(point -> point.lower() < point.upper() && point.upper() - point.lower() < 50);
    }
    assertThatThrownBy(() -> fit(RING.simulate(18, 0, 0), createOptions(3)))
        .hasMessageContainingAll("at least 19", "`lags` 2");
    assertThatThrownBy(() -> fit(BASE, createOptions(5001)))
        .hasMessageContainingAll("20,000", "`lags`");
  }

  @Test
  void forecastsInvertDifferencingAndLog() {
    var sums = new double[3][ROW_COUNT + 2][4];
    for (int row = 2; row < ROW_COUNT + 2; row++) {
      for (int i = 0; i < 4; i++) {
        sums[1][row][i] = sums[1][row - 1][i] + BASE.value(row - 2, i);
        sums[2][row][i] = sums[2][row - 1][i] + sums[1][row][i];
      }
    }
    SeriesModel reference = fit(BASE, createOptions(2));
    List<Point> changes = forecast(reference, 3, "1");
    SeriesModel logged =
        fit(
            createPanel(ROW_COUNT + 1, 4, (row, i) -> Math.exp(sums[1][row + 1][i] / 100)),
            createOptions(2).withDifference(1).withLog(true));
    SeriesModel twice =
        fit(
            createPanel(ROW_COUNT + 2, 4, (row, i) -> sums[2][row][i]),
            createOptions(2).withDifference(2));
    double slope = sums[1][ROW_COUNT + 1][0];
    double level = sums[2][ROW_COUNT + 1][0];
    assertThat(forecast(logged, 1, "1").getFirst().upper())
        .isCloseTo(Math.exp((slope + changes.getFirst().upper()) / 100), within(1e-7));
    for (int step = 0; step < 3; step++) {
      slope += changes.get(step).mean();
      level += slope;
      assertThat(forecast(logged, 3, "1").get(step).mean())
          .isCloseTo(Math.exp(slope / 100), within(1e-7));
      assertThat(forecast(twice, 3, "1").get(step).mean()).isCloseTo(level, within(1e-5));
    }
    double summed =
        reference
            .impulses(3, Impulses.Shock.GENERALIZED)
            .responses()
            .filter(each -> each.source().equals("4") && each.target().equals("4"))
            .mapToDouble(Impulses.Response::response)
            .sum();
    assertThat(
            logged
                .impulses(3, Impulses.Shock.GENERALIZED)
                .responses()
                .toList()
                .getLast()
                .response())
        .isCloseTo(Math.expm1(summed / 100), within(1e-7));
    assertThatThrownBy(() -> fit(BASE, createOptions(1).withLog(true)))
        .hasMessageContaining("above 0");
  }

  @Test
  void intervalsWidenWhenTheCoefficientsAreUncertain() {
    SeriesModel model = fit(RING.simulate(30, 0, 2), createOptions(2));
    double noiseHalfWidth = 1.6448536 * model.graph().noise(0);
    Point next = forecast(model, 1, "1").getFirst();
    assertThat((next.upper() - next.mean()) / noiseHalfWidth).isBetween(1.01, 1.3);
  }

  @Test
  void anImpulseFollowsTheEdges() {
    List<Impulses.Response> responses =
        fit(BASE, createOptions(2)).impulses(1, Impulses.Shock.UNIT).responses().toList();
    assertThat(responses.subList(0, 2))
        .extracting(Impulses.Response::response)
        .containsExactly(1.0, 0.0);
    assertThat(responses.get(17))
        .extracting("horizon", "source", "target")
        .containsExactly(1, "1", "2");
    assertThat(responses.get(17).response()).isCloseTo(0.3, within(0.1));
  }

  @Test
  void warnsIfModelIsExplosive() {
    SeriesModel model =
        fit(
            createPanel(100, 1, (row, _) -> Math.pow(1.08, row) + BASE.value(row, 0)),
            createOptions(1),
            notices);
    assertThat(model.summary().spectralRadius()).isCloseTo(1.08, withinPercentage(1));
    assertThat(notices).anyMatch(notice -> notice.contains("explosive"));
    assertThatThrownBy(() -> model.forecast(10_000, 0.9, 0)).hasMessageContaining("`horizon`");
  }

  @Test
  void neverAdvisesTheDifferencesThatAnExplosiveModelAlreadyHas() {
    Panel growing = createPanel(100, 1, (row, _) -> Math.pow(1.15, row) + BASE.value(row, 0));
    fit(growing, createOptions(1).withDifference(1), notices);
    fit(growing, createOptions(1).withDifference(2), notices);
    assertThat(notices)
        .satisfiesExactly(
            once -> assertThat(once).endsWith("`difference` 2 may be stable"),
            twice -> assertThat(twice).endsWith("without bound"));
  }

  @Test
  void hourOfDayIsExcludedFromNetworkForAnyLagCount(@TempDir Path directory) throws IOException {
    var lines = new ArrayList<>(List.of("time,load,hour"));
    for (int row = 0; row < ROW_COUNT; row++) {
      lines.add(
          LocalDate.EPOCH.atStartOfDay().plusHours(row)
              + ","
              + BASE.value(row, 0)
              + ","
              + row % 24);
    }
    Panel panel =
        Panel.read(
            Files.write(directory.resolve("hourly.csv"), lines), ReadOptions.DEFAULT, _ -> {});
    for (FitOptions options : List.of(FitOptions.DEFAULT, createOptions(1))) {
      SeriesModel model = fit(panel, options);
      assertThat(model.graph().nodes()).containsExactly("load");
      assertThat(forecast(model, 30, "hour").getLast().mean())
          .isCloseTo((ROW_COUNT + 29) % 24, within(1e-6));
    }
  }

  @Test
  void anotherTablesColumnsAreFoundByName(@TempDir Path directory) throws IOException {
    var lines = new ArrayList<>(List.of("4,extra,3,2,1"));
    for (int row = 0; row < ROW_COUNT; row++) {
      lines.add(
          "%s,7,%s,%s,%s"
              .formatted(
                  BASE.value(row, 3), BASE.value(row, 2), BASE.value(row, 1), BASE.value(row, 0)));
    }
    SeriesModel model = fit(BASE, createOptions(2));
    assertThat(
            model
                .after(Files.write(directory.resolve("turned.csv"), lines), _ -> {})
                .forecast(2, 0.9, 0))
        .isEqualTo(model.forecast(2, 0.9, 0));
  }

  @Test
  void alignsSeasonsOfPanelReadWithoutModel(@TempDir Path directory) throws IOException {
    Panel training =
        Panel.read(writeDailyTable(directory, 0, 300, 0), ReadOptions.DEFAULT, _ -> {});
    SeriesModel model = fit(training, createOptions(1).withSeason(7));
    assertThat(model.after(training).forecast(3, 0.9, 0)).isEqualTo(model.forecast(3, 0.9, 0));
    Panel longer = Panel.read(writeDailyTable(directory, 0, 301, 0), ReadOptions.DEFAULT, _ -> {});
    assertThat(model.after(longer).forecast(3, 0.9, 0))
        .isEqualTo(model.after(directory.resolve("daily.csv"), _ -> {}).forecast(3, 0.9, 0));
  }

  @Test
  void seasonsFollowTimeGridAndForecastRequiresExogenousValues(@TempDir Path directory)
      throws IOException {
    Path file = writeDailyTable(directory, 0, 300, 0);
    Panel panel = Panel.read(file, ReadOptions.DEFAULT.withExogenous("price"), notices::add);
    SeriesModel model = fit(panel, createOptions(1).withSeason(7));
    assertThatThrownBy(() -> model.forecast(1, 0.9, 0)).hasMessageContainingAll("'price'", "INPUT");

    List<Point> points =
        forecast(model.after(writeDailyTable(directory, 333, 400, 7), notices::add), 7, "sales");
    for (int day = 400; day < 407; day++) {
      assertThat(points.get(day - 400).time()).isEqualTo(LocalDate.ofEpochDay(day).toString());
      assertThat(points.get(day - 400).mean()).isCloseTo(computeSales(day), within(1.5));
    }
  }

  private static double computeSales(int day) {
    return (day % 7 == 2 ? 100 : 0) - 30 * BASE.value(day, 2);
  }

  private static Path writeDailyTable(Path directory, int from, int to, int futureRowCount)
      throws IOException {
    var lines = new ArrayList<>(List.of("date,price,sales"));
    IntStream.range(from, to + futureRowCount)
        .mapToObj(day ->
            LocalDate.ofEpochDay(day)
                + ","
                + BASE.value(day, 2)
                + ","
                + (day < to ? computeSales(day) + BASE.value(day, 0) : ""))
        .forEach(lines::add);
    return Files.write(directory.resolve("daily.csv"), lines);
  }
}
