package tempograph.series.vbnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.series.var.Coefficients;

/** Checks a fit with regressors and segments against the formulas, written out plainly. */
class PosteriorTest {
  private static final int ROW_COUNT = 150;
  private static final int SERIES_COUNT = 5;
  private static final int FIRST_TARGET = 4;
  private static final List<List<Integer>> SEGMENTS =
      List.of(List.of(3, 0, 1), List.of(2), List.of(4));

  @AutoClose private final Device cpu = new CpuDevice(1);
  private final double[][] rows = Panels.chain(new Random(5), ROW_COUNT, SERIES_COUNT, 0.4);
  private final double[][] regressors = new double[ROW_COUNT][];
  private final FitProblem problem;
  private final Posterior fit;

  PosteriorTest() {
    for (int row = 0; row < ROW_COUNT; row++) {
      regressors[row] = new double[] {row % 2, 1e3 + row};
      rows[row][1] = 30 * rows[row][1] + 200 * (row % 2) + 500;
      rows[row][2] += 0.05 * row;
    }
    problem = new FitProblem(rows, 2, SEGMENTS, regressors, FIRST_TARGET, null);
    fit =
        VbNar.fit(cpu, List.of(problem), new ConvergenceSettings(500, 1e-13, true))
            .getFirst()
            .posterior();
  }

  private static DMatrixRMaj createMatrix(int height, int width, Entries entries) {
    DMatrixRMaj matrix = new DMatrixRMaj(height, width);
    Arrays.setAll(matrix.data, index -> entries.get(index / width, index % width));
    return matrix;
  }

  private interface Entries {
    double get(int row, int column);
  }

  private DMatrixRMaj createTermMatrix() {
    return createMatrix(
        ROW_COUNT - FIRST_TARGET,
        3,
        (row, term) -> term == 0 ? 1 : regressors[FIRST_TARGET + row][term - 1]);
  }

  private DMatrixRMaj createLagMatrix() {
    return createMatrix(
        ROW_COUNT - FIRST_TARGET,
        2 * SERIES_COUNT,
        (row, index) -> rows[FIRST_TARGET + row - 1 - index / SERIES_COUNT][index % SERIES_COUNT]);
  }

  private DMatrixRMaj regress(DMatrixRMaj values) {
    DMatrixRMaj coefficients = new DMatrixRMaj(3, values.numCols);
    assertThat(CommonOps_DDRM.solve(createTermMatrix(), values, coefficients)).isTrue();
    return coefficients;
  }

  @Test
  void termsAreLeastSquaresFitOfLagResiduals() {
    DMatrixRMaj residuals =
        createMatrix(
            ROW_COUNT - FIRST_TARGET,
            SERIES_COUNT,
            (row, index) -> Panels.computeResidual(fit, rows, FIRST_TARGET + row, index));
    assertThat(fit.terms().mean()).containsExactly(regress(residuals).data, within(1e-6));
    assertThat(fit.terms().leverage())
        .containsExactly(regress(createLagMatrix()).data, within(1e-6));
    DMatrixRMaj covarianceFactor = DMatrixRMaj.wrap(3, 3, fit.terms().covarianceFactor());
    DMatrixRMaj whitened = CommonOps_DDRM.mult(createTermMatrix(), covarianceFactor, null);
    assertThat(CommonOps_DDRM.multTransA(whitened, whitened, null).data)
        .containsExactly(CommonOps_DDRM.identity(3).data, within(1e-9));
  }

  @Test
  void slabVariancesAreThoseOfEachGroupsOwnInverse() {
    DMatrixRMaj partialled = createLagMatrix();
    CommonOps_DDRM.multAdd(-1, createTermMatrix(), regress(createLagMatrix()), partialled);
    DMatrixRMaj precision = DMatrixRMaj.wrap(SERIES_COUNT, SERIES_COUNT, fit.noise().clone());
    assertThat(CommonOps_DDRM.invert(precision)).isTrue();
    double[] deviations = Panels.computeDeviations(rows);
    for (int row = 0; row < 2 * SERIES_COUNT; row++) {
      int source = row % SERIES_COUNT;
      DMatrixRMaj lag = CommonOps_DDRM.extractColumn(partialled, row, null);
      double gramDiagonal = CommonOps_DDRM.dot(lag, lag);
      for (List<Integer> segment :
          Stream.concat(Stream.of(List.of(source)), SEGMENTS.stream()).toList()) {
        var group =
            segment.stream().filter(index -> index != source || segment.size() == 1).toList();
        DMatrixRMaj covariance =
            createMatrix(
                group.size(),
                group.size(),
                (one, other) -> gramDiagonal * precision.get(group.get(one), group.get(other)));
        for (int index = 0; index < group.size(); index++) {
          double ratio = deviations[source] / deviations[group.get(index)];
          covariance.add(index, index, ratio * ratio / fit.prior().slab());
        }
        assertThat(CommonOps_DDRM.invert(covariance)).isTrue();
        for (int index = 0; index < group.size(); index++) {
          assertThat(fit.slabVariance()[row * SERIES_COUNT + group.get(index)])
              .isCloseTo(covariance.get(index, index), withinPercentage(0.01));
        }
      }
    }
  }

  @Test
  void redundantRegressorsDoNotChangeFit() {
    double[][] padded =
        Arrays.stream(regressors)
            .map(row -> new double[] {row[0], row[1], 1 - row[0], 0, 0.1})
            .toArray(double[][]::new);
    Posterior expected = VbNar.fit(cpu, problem);
    Posterior other = VbNar.fit(cpu, problem.withRegressors(padded));
    assertThat(other.mean()).containsExactly(expected.mean(), within(1e-9));
    assertThat(other.terms().mean())
        .containsExactly(Arrays.copyOf(expected.terms().mean(), 6 * SERIES_COUNT), within(1e-7));
  }

  @Test
  void aSeriesThatTheRegressorsExplainDrivesNothing() {
    double[][] copied = Arrays.stream(rows).map(double[]::clone).toArray(double[][]::new);
    IntStream.range(0, ROW_COUNT).forEach(row -> copied[row][4] = 3 * (row % 2));
    Posterior other =
        VbNar.fit(cpu, new FitProblem(copied, 2, SEGMENTS, regressors, FIRST_TARGET, null));
    assertThat(other.terms().mean()[SERIES_COUNT + 4]).isCloseTo(3, within(1e-3));
    assertThat(other.mean()[other.getIndex(1, 4, 2)]).isCloseTo(0, within(1e-6));
  }

  /** Laid out as the posterior's means. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Draw(double[] lagged, double[] terms) {}

  private List<Draw> drawSamples(long seed, int count) {
    var draws = new PosteriorSampler(fit);
    var random = new SplittableRandom(seed);
    double[][] identity = CommonOps_DDRM.identity(2 * SERIES_COUNT).get2DData();
    var all = new ArrayList<Draw>();
    while (all.size() < count) {
      Coefficients draw = draws.sample(random);
      var lagged = new double[SERIES_COUNT][2 * SERIES_COUNT];
      for (int target = 0; target < SERIES_COUNT; target++) {
        draw.lagged().addTo(target, identity, 0, lagged[target]);
      }
      all.add(new Draw(transposeAndFlatten(lagged), transposeAndFlatten(draw.terms())));
    }
    return all;
  }

  private static double[] transposeAndFlatten(double[][] values) {
    return createMatrix(values[0].length, SERIES_COUNT, (row, target) -> values[target][row]).data;
  }

  @Test
  void drawsHaveThePosteriorsMoments() {
    List<Draw> draws = drawSamples(1, 20_000);
    for (int i = 0; i < fit.mean().length; i++) {
      int index = i;
      double probability = fit.inclusion()[index];
      assertThat(computeMean(draws, draw -> draw.lagged()[index] == 0 ? 0 : 1))
          .isCloseTo(probability, within(0.015));
      if (probability > 0.5) {
        double secondMoment =
            probability * (fit.slabVariance()[index] + Math.pow(fit.slabMean()[index], 2));
        assertMoments(
            draws,
            draw -> draw.lagged()[index],
            fit.mean()[index],
            secondMoment - Math.pow(fit.mean()[index], 2));
      }
    }
    // Series 0 and 3 are one group in the rows of series 1.
    assertThat(draws)
        .allMatch(draw ->
            (draw.lagged()[fit.getIndex(1, 1, 0)] == 0)
                == (draw.lagged()[fit.getIndex(1, 1, 3)] == 0));
    assertThat(drawSamples(1, 1).getFirst().terms()).isEqualTo(draws.getFirst().terms());
  }

  /** At the average row, the terms compensate for any error of the lags' coefficients. */
  @Test
  void sampledLevelHasVarianceOfSampleMean() {
    List<Draw> draws = drawSamples(2, 20_000);
    double[] lags = CommonOps_DDRM.sumCols(createLagMatrix(), null).data;
    double[] terms = CommonOps_DDRM.sumCols(createTermMatrix(), null).data;
    int targetCount = ROW_COUNT - FIRST_TARGET;
    assertMoments(
        draws,
        draw ->
            (predictSecondSeries(lags, draw.lagged()) + predictSecondSeries(terms, draw.terms()))
                / targetCount,
        Arrays.stream(rows, FIRST_TARGET, ROW_COUNT).mapToDouble(row -> row[1]).sum() / targetCount,
        fit.noise()[SERIES_COUNT + 1] / targetCount);
  }

  private static double predictSecondSeries(double[] values, double[] coefficients) {
    return IntStream.range(0, values.length)
        .mapToDouble(index -> values[index] * coefficients[index * SERIES_COUNT + 1])
        .sum();
  }

  private static void assertMoments(
      List<Draw> draws, ToDoubleFunction<Draw> value, double mean, double variance) {
    assertThat(computeMean(draws, value)).isCloseTo(mean, within(0.03 * Math.sqrt(variance)));
    assertThat(computeMean(draws, draw -> Math.pow(value.applyAsDouble(draw) - mean, 2)))
        .isCloseTo(variance, withinPercentage(6));
  }

  private static double computeMean(List<Draw> draws, ToDoubleFunction<Draw> value) {
    return draws.stream().mapToDouble(value).average().orElseThrow();
  }
}
