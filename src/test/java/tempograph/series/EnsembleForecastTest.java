package tempograph.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static tempograph.series.Fits.createOptions;
import static tempograph.series.Fits.createPanel;
import static tempograph.series.Fits.fit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.compute.pool.WorkerPool;
import tempograph.io.Progress;

/** The default fit: its choices, its graph and its forecasts. */
class EnsembleForecastTest {
  private static final Panel NOISE = Truth.ring(4, 2).simulate(300, 0, 3);

  private static SeriesModel fitCase(String name) {
    return fit(
        Panel.read(Path.of("src/test/resources/series", name), ReadOptions.DEFAULT, _ -> {}),
        FitOptions.DEFAULT);
  }

  private static List<String> listCrossEdges(SeriesModel model) {
    return model
        .graph()
        .edges()
        .filter(edge -> !edge.source().equals(edge.target()))
        .map(edge -> edge.source() + ">" + edge.target())
        .distinct()
        .toList();
  }

  @Test
  void findsLeadsBetweenRandomWalks() {
    SeriesModel model = fitCase("random-walk-leads.csv");
    assertThat(listCrossEdges(model)).containsExactly("x0>y0", "x1>y1", "x2>y2");
    assertThat(model.forms()).allMatch(form -> form.kind() == SeriesForm.Kind.DIFFERENCES);
  }

  @Test
  void shockToCointegratedSourceMovesTargetPermanently() {
    SeriesModel model = fitCase("cointegrated.csv");
    assertThat(listCrossEdges(model)).contains("x0>y0", "x1>y1", "x2>y2");
    assertThat(model.forms().get(1).source()).isEqualTo("x0");
    assertThat(
            model
                .impulses(60, Impulses.Shock.UNIT)
                .responses()
                .filter(each ->
                    each.horizon() == 60
                        && each.target().equals("y2")
                        && each.source().endsWith("2")))
        .satisfiesExactly(
            fromSource -> assertThat(fromSource.response()).isCloseTo(1, within(0.15)),
            fromItself -> assertThat(fromItself.response()).isCloseTo(0, within(0.05)));
  }

  @Test
  void sharedSeasonMakesNoEdgesAndCountsGetNoNegativeBounds() {
    SeriesModel model = fitCase("seasonal-counts.csv");
    assertThat(listCrossEdges(model)).hasSizeLessThan(2);
    assertThat(model.forms())
        .allSatisfy(form -> assertThat(form.periods().getFirst()).isCloseTo(52, within(0.2)));
    assertThat(model.forecast(52, 0.999, 0).points())
        .allMatch(point -> 0 <= point.lower() && point.lower() <= point.mean());
  }

  @Test
  void stationaryTableGetsPlainCoefficients() {
    assertThat(fit(NOISE, FitOptions.DEFAULT).fullGraph().edges().map(Graph.Edge::coefficient))
        .containsExactlyElementsOf(
            fit(NOISE, createOptions(FitOptions.AUTO))
                .fullGraph()
                .edges()
                .map(Graph.Edge::coefficient)
                .toList());
  }

  @Test
  void intervalsFollowSharedTrendThatStartsAfterTraining() {
    var random = new SplittableRandom(2);
    Panel panel =
        createPanel(120, 8, (row, _) -> 50 + 0.2 * Math.max(0, row - 90) + random.nextGaussian());
    Backtest backtest =
        Fits.runBacktest(panel, FitOptions.DEFAULT, BacktestOptions.DEFAULT.withHorizon(4));

    assertThat(backtest.score().coverage()).isBetween(0.85, 0.95);
  }

  @Test
  void forecastOfSeveralPoolsDoesNotDependOnColumnOrder() {
    Panel panel = Truth.ring(130, 1).simulate(24, 0, 1);
    Panel reversed = createPanel(24, 130, (row, i) -> panel.value(row, 129 - i));
    Function<Panel, List<Double>> listMeans =
        each ->
            fit(each, FitOptions.DEFAULT).forecast(1, 0.9, 0).points().stream()
                .map(Forecast.Point::mean)
                .toList();
    assertThat(listMeans.apply(reversed).reversed())
        .zipSatisfy(
            listMeans.apply(panel),
            (actual, expected) -> assertThat(actual).isCloseTo(expected, within(1e-6)));
  }

  @Test
  void findsPeriodWithoutCalendarAndExplicitOptionsOverride() {
    Fits.Values trend = (row, _) -> 50 + 0.2 * row + (row % 9 == 2 ? 12 : row % 9 == 5 ? -12 : 0);
    Panel panel = createPanel(300, 2, (row, i) -> trend.get(row, i) + NOISE.value(row, i));
    SeriesModel model = fit(panel, FitOptions.DEFAULT);
    assertThat(model.forms().getFirst())
        .isEqualTo(new SeriesForm("1", 1, List.of(9.0), SeriesForm.Kind.DETRENDED, null));
    List<Forecast.Point> points = model.forecast(9, 0.9, 0).points();
    for (int step = 0; step < 9; step++) {
      assertThat(points.get(2 * step).mean()).isCloseTo(trend.get(300 + step, 0), within(3.0));
    }
    assertThat(
            fit(panel, FitOptions.DEFAULT.withLog(true).withSeason(1).withDifference(2))
                .forms()
                .getFirst())
        .isEqualTo(new SeriesForm("1", 0, List.of(), SeriesForm.Kind.SECOND_DIFFERENCES, null));
  }

  @Test
  void forecastIsEquivariantToColumnOrderAndUnits() {
    double[] units = {1e9, 1, 1e-3, 7};
    Fits.Values values = (row, i) -> 20 + 0.05 * row * i + NOISE.value(row, i);
    List<Forecast.Point> expected =
        fit(createPanel(120, 4, values), FitOptions.DEFAULT).forecast(1, 0.9, 0).points();
    List<Forecast.Point> actual =
        fit(createPanel(120, 4, (row, i) -> units[i] * values.get(row, 3 - i)), FitOptions.DEFAULT)
            .forecast(1, 0.9, 0)
            .points();
    for (int i = 0; i < 4; i++) {
      assertThat(actual.get(i).mean() / units[i])
          .isCloseTo(expected.get(3 - i).mean(), within(1e-4));
      assertThat(actual.get(i).upper() / units[i])
          .isCloseTo(expected.get(3 - i).upper(), within(1e-4));
    }
  }

  @Test
  void quantilesAgreeWithInterval() {
    SeriesModel model = fit(NOISE, FitOptions.DEFAULT.withLags(2));
    Forecast forecast = model.forecast(3, 0.8, List.of(0.1, 0.5, 0.9), 0);
    for (int index = 0; index < forecast.points().size(); index++) {
      Forecast.Point point = forecast.points().get(index);
      assertThat(forecast.quantiles().get(0).values().get(index))
          .isCloseTo(point.lower(), within(1e-9));
      assertThat(forecast.quantiles().get(1).values().get(index))
          .isCloseTo(point.mean(), within(1e-9));
      assertThat(forecast.quantiles().get(2).values().get(index))
          .isCloseTo(point.upper(), within(1e-9));
    }
    assertThatThrownBy(() -> model.forecast(1, 0.9, List.of(50.0), 0))
        .hasMessageContaining("`quantiles`");
  }

  @Test
  void impulseBandMatchesStandardErrorOfCoefficient() {
    Impulses.Response response =
        fit(NOISE, createOptions(2)).impulses(1, Impulses.Shock.UNIT).responses().toList().get(17);
    assertThat((response.upper() - response.lower()) / 2)
        .isCloseTo(1.645 / Math.sqrt(300), withinPercentage(30));
  }

  @Test
  void intervalsCoverRandomWalksAtEachStep() {
    var random = new SplittableRandom(1);
    var levels = new double[8];
    Panel panel = createPanel(600, 8, (_, i) -> levels[i] += random.nextGaussian());
    var rows = new ArrayList<Backtest.Row>();
    Backtest backtest =
        Backtest.run(
            panel,
            FitOptions.DEFAULT.withLags(1),
            BacktestOptions.DEFAULT.withTest("0.5").withHorizon(6),
            WorkerPool.on(Fits.CPU),
            Progress.SILENT,
            rows::add);
    assertThat(backtest.steps())
        .allSatisfy(score -> assertThat(score.coverage()).isBetween(0.84, 0.95));
    assertThat(backtest.series())
        .hasSize(8)
        .allSatisfy(
            each -> assertThat(each.score().mse()).isLessThan(1.2 * each.score().naiveMse()));
    Forecast.Point first =
        fit(createPanel(300, 8, panel::value), FitOptions.DEFAULT.withLags(1))
            .forecast(1, 0.9, 0)
            .points()
            .getFirst();
    assertThat(rows.getFirst().mean()).isCloseTo(first.mean(), within(1e-9));
    assertThat(rows.getFirst().upper()).isCloseTo(first.upper(), within(1e-9));
  }

  @Test
  void seasonalNaiveBaselineRepeatsLastCycle() {
    Panel panel = createPanel(120, 1, (row, _) -> 10 * (row % 4) + NOISE.value(row, 0));
    var rows = new ArrayList<Backtest.Row>();
    Backtest backtest =
        Backtest.run(
            panel,
            FitOptions.DEFAULT,
            BacktestOptions.DEFAULT.withHorizon(5),
            WorkerPool.on(Fits.CPU),
            Progress.SILENT,
            rows::add);
    assertThat(backtest.season()).isEqualTo(4);
    assertThat(rows.subList(0, 5))
        .extracting(Backtest.Row::seasonalNaive)
        .containsExactlyElementsOf(
            IntStream.of(86, 87, 88, 89, 86).mapToObj(row -> panel.value(row, 0)).toList());
  }

  @Test
  void degenerateTablesGetFiniteForecastsThatSurviveSaving(@TempDir Path directory) {
    List<Fits.Values> columns =
        List.of(
            NOISE::value,
            (row, _) -> NOISE.value(row, 0),
            (row, i) -> row % 17 == i ? 3 + NOISE.value(row, 0) : 0,
            (row, i) -> row < 50 ? 0 : NOISE.value(row, i),
            (row, i) -> Math.pow(1.1, row) + i * NOISE.value(row, i),
            (row, i) -> NOISE.value(row, i) > 0 ? 1 : 0,
            (row, i) -> 1e12 + 1e-2 * NOISE.value(row, i));
    for (Fits.Values values : columns) {
      for (int rowCount : List.of(13, 25, 60)) {
        SeriesModel model = fit(createPanel(rowCount, 4, values), FitOptions.DEFAULT);
        Forecast forecast = model.forecast(20, 0.9, 0);
        assertThat(forecast.points())
            .allMatch(point -> point.lower() <= point.mean() && point.mean() <= point.upper());
        model.save(directory.resolve("model"));
        assertThat(SeriesModel.load(directory.resolve("model")).forecast(20, 0.9, 0))
            .isEqualTo(forecast);
      }
    }
  }
}
