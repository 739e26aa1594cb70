package tempograph.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static tempograph.series.Fits.createOptions;
import static tempograph.series.Fits.createPanel;
import static tempograph.series.Fits.fit;
import static tempograph.series.Fits.runBacktest;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.io.Progress;
import tempograph.math.ArrayMath;
import tempograph.series.backtest.ForecastErrorAccumulator;
import tempograph.series.data.DesignMatrix;

class BacktestTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void intervalsHaveNominalCoverageAtEachStep(int difference) {
    var coverage = new double[4];
    int panelCount = 6;
    for (int seed = 0; seed < panelCount; seed++) {
      Panel differenced = Truth.ring(8, 3).simulate(400, 0.4, seed);
      Panel panel =
          difference == 0
              ? differenced
              : createPanel(
                  400,
                  8,
                  (row, i) ->
                      IntStream.rangeClosed(0, row)
                          .mapToDouble(t -> differenced.value(t, i))
                          .sum());
      Backtest result =
          runBacktest(
              panel,
              createOptions(4).withDifference(difference),
              BacktestOptions.DEFAULT.withHorizon(4));
      assertThat(result.score().mse()).isLessThan(result.score().naiveMse());
      for (int step = 0; step < coverage.length; step++) {
        coverage[step] += result.steps().get(step).coverage() / panelCount;
      }
    }
    for (double stepCoverage : coverage) {
      assertThat(stepCoverage).isBetween(0.87, 0.93);
    }
  }

  /** Each seasonal mean removes one degree of freedom from the residuals. */
  @Test
  void manySeasonalTermsKeepCoverageAndFalsePositiveRate() {
    Truth truth = Truth.ring(10, 1);
    FitOptions weekly = createOptions(2).withSeason(52);
    double coverage = 0;
    int falsePositives = 0;
    int falsePositivesWithoutSeasons = 0;
    int panelCount = 8;
    for (int seed = 0; seed < panelCount; seed++) {
      Panel panel = truth.simulate(220, 0, seed);
      coverage +=
          runBacktest(panel, weekly, BacktestOptions.DEFAULT.withTest("121")).score().coverage()
              / panelCount;
      falsePositives +=
          truth.recovery(fit(createPanel(120, 10, panel::value), weekly).graph()).invented();
      falsePositivesWithoutSeasons +=
          truth
              .recovery(fit(createPanel(120 - 51, 10, panel::value), createOptions(2)).graph())
              .invented();
    }
    assertThat(coverage).isBetween(0.87, 0.93);
    assertThat(falsePositives).isLessThan(3 * falsePositivesWithoutSeasons / 2);
  }

  @Test
  void moreSeriesThanRowsForecastAboutAsWellAsTheirOwnLags() {
    Panel panel = Truth.ring(120, 1).simulate(100, 0.4, 0);
    Backtest.Score score =
        runBacktest(panel, createOptions(2), BacktestOptions.DEFAULT.withTest("51")).score();
    assertThat(score.mse()).isLessThan(1.03 * score.arMse());
  }

  @Test
  void refitScoresMatchSeparateFits() {
    Panel panel = Truth.ring(3, 2).simulate(212, 0, 3);
    Backtest result =
        runBacktest(panel, createOptions(2), BacktestOptions.DEFAULT.withTest("201").withRefit(1));
    double mse = 0;
    double naive = 0;
    for (int row = 200; row < 212; row++) {
      List<Forecast.Point> next =
          fit(createPanel(row, 3, panel::value), createOptions(2)).forecast(1, 0.9, 0).points();
      for (int i = 0; i < 3; i++) {
        int series = i;
        double scale =
            ArrayMath.computeStandardDeviation(
                IntStream.range(0, 200).mapToDouble(t -> panel.value(t, series)).toArray());
        mse += Math.pow((next.get(i).mean() - panel.value(row, i)) / scale, 2) / 36;
        naive += Math.pow((panel.value(row - 1, i) - panel.value(row, i)) / scale, 2) / 36;
      }
    }
    assertThat(result.fits()).isEqualTo(12);
    assertThat(result.score().mse()).isCloseTo(mse, withinPercentage(0.1));
    assertThat(result.score().naiveMse()).isCloseTo(naive, within(1e-12));
  }

  /** The origins exceed one batch of forecast paths. */
  @Test
  void multiBatchBacktestMatchesSeparateForecasts() {
    int trainingRowCount = 100;
    Panel panel = Truth.ring(2, 1).simulate(1200, 0.4, 4);
    Backtest result =
        runBacktest(panel, createOptions(1), new BacktestOptions("101", 2000, 2, 0.8, 5));
    SeriesModel model = fit(createPanel(trainingRowCount, 2, panel::value), createOptions(1));
    double[] scales = new double[2];
    Arrays.setAll(
        scales,
        i ->
            ArrayMath.computeStandardDeviation(
                DesignMatrix.copyColumn(panel.aligned.values(), 0, trainingRowCount, i)));
    double mse = 0;
    double covered = 0;
    int count = 2 * (panel.rows() - trainingRowCount - 1);
    for (int origin = trainingRowCount; origin + 1 < panel.rows(); origin++) {
      int last = origin - 1;
      List<Forecast.Point> points =
          model
              .after(createPanel(1, 2, (_, i) -> panel.value(last, i)))
              .forecast(2, 0.8, 5)
              .points();
      for (int i = 0; i < 2; i++) {
        Forecast.Point point = points.get(2 + i);
        double actual = panel.value(origin + 1, i);
        mse += Math.pow((point.mean() - actual) / scales[i], 2) / count;
        covered += point.lower() <= actual && actual <= point.upper() ? 1 : 0;
      }
    }
    assertThat(result.steps().getLast().mse()).isCloseTo(mse, within(1e-9));
    assertThat(result.steps().getLast().coverage()).isEqualTo(covered / count);
  }

  @Test
  void reportsEachSegment() {
    Grouping segments = Grouping.of(Map.of("1", "north", "2", "south", "3", "north"));
    Backtest result =
        runBacktest(
            Truth.ring(3, 1).simulate(100, 0, 0),
            createOptions(1).withGrouping(segments),
            BacktestOptions.DEFAULT);
    assertThat(result.segments())
        .map(each -> each.name() + each.series())
        .containsExactly("north2", "south1");
  }

  @Test
  void mapeSkipsZerosAndNrmseDividesByMeanAbsoluteValue() {
    var errors = new ForecastErrorAccumulator(2);
    errors.add(0, -4, -1);
    errors.add(0, 0, 3);
    errors.add(1, 10, 12.5);
    assertThat(errors.computeAccuracy(List.of(0, 1)))
        .isEqualTo(
            new Backtest.Accuracy(
                new Backtest.Spread(50, 25, 75, 25),
                new Backtest.Spread(0.875, 0.25, 1.5, 0.625),
                1));
  }

  @Test
  void studyRecoversRingCoefficients() {
    Study study =
        Study.run(
            Truth.ring(6, 2),
            createOptions(3),
            new Study.Options(400, 20, 0.4, 0),
            Fits.CPU,
            Progress.SILENT);
    assertThat(study.tpr()).isGreaterThan(99);
    assertThat(study.fpr()).isLessThan(1.5);
    assertThat(study.modelSize()).isCloseTo(0.12 * study.tpr() + 0.96 * study.fpr(), within(1e-9));
    assertThat(study.mspe()).isCloseTo(study.trueMspe(), withinPercentage(6));
  }
}
