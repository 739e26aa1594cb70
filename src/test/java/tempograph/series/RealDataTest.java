package tempograph.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static tempograph.series.Fits.createOptions;
import static tempograph.series.Fits.fit;
import static tempograph.series.Fits.runBacktest;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.Progress;
import tempograph.series.var.Autoregression;
import tempograph.series.var.IntegratedNetwork;

/**
 * The accuracy of the default settings on the data sets in the directory {@code -Dtempograph.data}.
 */
@EnabledIfSystemProperty(named = "tempograph.data", matches = ".+")
class RealDataTest {
  private final Path data = Path.of(System.getProperty("tempograph.data"), "series");

  private Panel read(String name, String from) {
    return Panel.read(data.resolve(name), ReadOptions.DEFAULT.withSpan(from, null), _ -> {});
  }

  @ParameterizedTest
  @CsvSource({
    "chickenpox.csv, , 20, 2015-01-05",
    "dy2012.csv, , 4, 2010-02-01",
    "uk_wind.csv.gz, , 102, 722",
    "denmark_gas.csv, 2022-10-01, 8, 2026-01-13",
    "fred_md.csv.gz, 1992-02-01, 126, 2024-03-01"
  })
  void eachFileFitsWithDefaultOrSuggestedOptions(
      String name, String from, int seriesCount, String next) {
    if (from != null) {
      Panel whole = read(name, null);
      assertThatThrownBy(() -> fit(whole, createOptions(2))).hasMessageContaining("`from` " + from);
      assertThat(fit(whole, FitOptions.DEFAULT).forecast(1, 0.9, 0).points())
          .hasSize(seriesCount)
          .allMatch(point -> point.time().equals(next) && point.lower() < point.upper());
    }
    SeriesModel model = fit(read(name, from), createOptions(2));
    assertThat(model.summary().converged()).isTrue();
    assertThat(model.forecast(1, 0.9, 0).points())
        .hasSize(seriesCount)
        .allMatch(point -> point.time().equals(next) && point.lower() < point.upper());
  }

  @ParameterizedTest
  @CsvSource({
    "denmark_gas.csv, 2023-01-09, 14, 0.382, 0.365, 0.354",
    "chickenpox.csv, , 4, 0.403, 0.399, 0.402",
    "dy2012.csv, , 10, 0.615, 0.659, 0.655"
  })
  void backtestsReachTheOraclesErrors(
      String name,
      String from,
      int lagCount,
      double expectedArMse,
      double ungroupedMse,
      double universalMse) {
    Panel panel = read(name, from);
    Backtest ungrouped = runBacktest(panel, createOptions(lagCount), BacktestOptions.DEFAULT);
    Backtest grouped =
        runBacktest(
            panel,
            createOptions(lagCount).withGrouping(Grouping.UNIVERSAL),
            BacktestOptions.DEFAULT);
    assertThat(ungrouped.converged() && grouped.converged()).isTrue();
    assertThat(ungrouped.score().arMse()).isCloseTo(expectedArMse, within(0.001));
    assertThat(ungrouped.score().mse()).isLessThan(1.02 * ungroupedMse);
    assertThat(grouped.score().mse()).isLessThan(1.02 * universalMse);
  }

  @ParameterizedTest
  @CsvSource({"m10NG.csv, false, 98, 0.15", "m10UG.csv, true, 100, 0.07"})
  void theStudyReachesThePapersRates(String name, boolean universal, double tpr, double fpr) {
    FitOptions options =
        createOptions(10).withGrouping(universal ? Grouping.UNIVERSAL : Grouping.NONE);
    Truth truth = Truth.read(data.resolve("truth").resolve(name));
    Study study =
        Study.run(truth, options, new Study.Options(301, 100, 0, 0), Fits.CPU, Progress.SILENT);
    assertThat(study.tpr()).isGreaterThanOrEqualTo(tpr - 3);
    assertThat(study.fpr()).isLessThanOrEqualTo(fpr + 0.1);
  }

  @Test
  void aLeastSquaresFitGivesThePublishedSpillover() {
    Panel panel = read("dy2012.csv", null);
    int rowCount = panel.rows() - 4;
    var predictors = new DMatrixRMaj(rowCount, 17);
    var responses = new DMatrixRMaj(rowCount, 4);
    Arrays.setAll(
        predictors.data,
        index ->
            index % 17 == 16 ? 1 : panel.value(index / 17 + 3 - index % 17 / 4, index % 17 % 4));
    Arrays.setAll(responses.data, index -> panel.value(index / 4 + 4, index % 4));
    var solution = new DMatrixRMaj(17, 4);
    assertThat(CommonOps_DDRM.solve(predictors, responses, solution)).isTrue();
    CommonOps_DDRM.multAdd(-1, predictors, solution, responses);
    var noise = new DMatrixRMaj(4, 4);
    CommonOps_DDRM.multTransA(1.0 / rowCount, responses, responses, noise);
    var model = new Autoregression(4, Arrays.copyOf(solution.data, 64), new double[4], noise.data);

    var table = new Spillover(panel.series(), IntegratedNetwork.of(model, 0), 10);
    assertThat(table.total()).isCloseTo(12.6, within(0.05));
    assertThat(IntStream.range(0, 4).mapToDouble(i -> table.share(i, i)).toArray())
        .containsExactly(new double[] {88.76, 81.45, 93.69, 85.73}, within(0.005));
  }
}
