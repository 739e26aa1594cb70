package tempograph.series.vbnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.cpu.CpuDevice;

class VbNarTest {
  @AutoClose private final Device cpu = new CpuDevice(2);
  private final Random random = new Random(4);

  @Test
  void elboIsMonotonic() {
    List<FitProblem> problems = new ArrayList<>();
    for (int trial = 0; trial < 150; trial++) {
      int seriesCount = 1 + random.nextInt(12);
      int lagCount = 1 + random.nextInt(5);
      int rowCount = 3 * lagCount + 10 + random.nextInt(trial % 2 == 0 ? 5 : 200);
      problems.add(
          FitProblem.of(
                  Panels.chain(random, rowCount, seriesCount, random.nextDouble(-0.5, 1)), lagCount)
              .withSegments(Panels.createRandomSegments(random, seriesCount))
              .withRegressors(Panels.chain(random, rowCount, random.nextInt(3), 0.5)));
    }
    for (BatchedVariationalEm.Result result :
        VbNar.fit(cpu, problems, ConvergenceSettings.DEFAULT)) {
      assertMonotonicElbo(result);
    }
  }

  private static Posterior assertMonotonicElbo(BatchedVariationalEm.Result result) {
    return assertMonotonicElbo(result, 1e-7);
  }

  private static Posterior assertMonotonicElbo(
      BatchedVariationalEm.Result result, double tolerance) {
    List<Double> elbos = result.elbos();
    for (int sweep = 1; sweep < elbos.size(); sweep++) {
      assertThat(elbos.get(sweep)).isGreaterThan(elbos.get(sweep - 1) - tolerance);
    }
    assertThat(result.posterior().convergence().converged()).isTrue();
    assertThat(Arrays.stream(Panels.numbers(result.posterior())).allMatch(Double::isFinite))
        .isTrue();
    assertThat(Arrays.stream(result.posterior().slabVariance()).min().orElseThrow()).isPositive();
    return result.posterior();
  }

  private List<Posterior> fitUngroupedAndUniversal(double[][] rows, int lagCount) {
    FitProblem problem = FitProblem.of(rows, lagCount);
    var problems =
        List.of(
            problem, problem.withSegments(Panels.createUniversalSegment(problem.getSeriesCount())));
    return VbNar.fit(cpu, problems, ConvergenceSettings.DEFAULT).stream()
        .map(VbNarTest::assertMonotonicElbo)
        .toList();
  }

  private static double[][] mapRows(double[][] rows, UnaryOperator<double[]> change) {
    return Arrays.stream(rows).map(change).toArray(double[][]::new);
  }

  @Test
  void fitIsBitIdenticalForAnyColumnAndSegmentOrder() {
    for (int trial = 0; trial < 12; trial++) {
      int seriesCount = 9;
      double[][] rows = Panels.chain(random, 80, seriesCount, 0.6);
      // A series and its negative tie on every variance.
      Arrays.stream(rows).forEach(row -> row[8] = -row[2]);
      List<List<Integer>> segments = Panels.createRandomSegments(random, seriesCount);
      List<Integer> order = new ArrayList<>(Panels.createUniversalSegment(seriesCount).getFirst());
      Collections.shuffle(order, random);
      double[][] shuffled =
          mapRows(rows, row -> order.stream().mapToDouble(index -> row[index]).toArray());
      var renamed =
          segments.reversed().stream()
              .map(segment -> segment.reversed().stream().map(order::indexOf).toList())
              .toList();
      Posterior fit = VbNar.fit(cpu, FitProblem.of(rows, 3).withSegments(segments));
      Posterior other = VbNar.fit(cpu, FitProblem.of(shuffled, 3).withSegments(renamed));
      assertThat(other.convergence()).isEqualTo(fit.convergence());
      for (int index = 0; index < other.mean().length; index++) {
        int matchingIndex =
            fit.getIndex(
                index / seriesCount / seriesCount + 1,
                order.get(index / seriesCount % seriesCount),
                order.get(index % seriesCount));
        assertThat(other.mean()[index]).isEqualTo(fit.mean()[matchingIndex]);
        assertThat(other.slabVariance()[index]).isEqualTo(fit.slabVariance()[matchingIndex]);
      }
    }
  }

  @Test
  void fitIsBitIdenticalForAnyThreadCountAndBatch() {
    FitProblem large = FitProblem.of(Panels.chain(random, 900, 70, 0.4), 4);
    FitProblem small = FitProblem.of(Panels.chain(random, 50, 3, 0.4), 2);
    try (Device one = new CpuDevice(1)) {
      double[] expected = Panels.numbers(VbNar.fit(one, large));
      assertThat(Panels.numbers(VbNar.fit(cpu, large))).isEqualTo(expected);
      assertThat(Panels.numbers(VbNar.fit(cpu, List.of(small, large, small)).get(1)))
          .isEqualTo(expected);
    }
  }

  @Test
  void fitIsInvariantToUnits() {
    double[][] rows = Panels.chain(random, 300, 4, 0.5);
    double[][] scaled =
        mapRows(
            rows, row -> new double[] {row[0] * 1e9 + 3e10, row[1], row[2] * 1e-9, row[3] - 1e4});
    List<Posterior> expected = fitUngroupedAndUniversal(rows, 2);
    List<Posterior> fits = fitUngroupedAndUniversal(scaled, 2);
    for (int index = 0; index < 2; index++) {
      assertThat(Panels.computeStandardizedMean(fits.get(index), scaled))
          .containsExactly(Panels.computeStandardizedMean(expected.get(index), rows), within(1e-8));
      assertThat(fits.get(index).mean()[1] * 1e9).isCloseTo(0.5, within(0.15));
    }
  }

  @Test
  void identicalColumnsShareTheirEffect() {
    double[][] rows =
        mapRows(Panels.chain(random, 2000, 2, 0.5), row -> new double[] {row[0], row[1], row[0]});
    for (Posterior fit : fitUngroupedAndUniversal(rows, 2)) {
      for (int target = 0; target < 3; target++) {
        assertThat(fit.mean()[fit.getIndex(1, 0, target)] + fit.mean()[fit.getIndex(1, 2, target)])
            .isCloseTo(0.5, within(0.07));
      }
    }
  }

  @Test
  void columnsThatSumToZeroPredictAsWellAsTheTruth() {
    double[][] rows =
        mapRows(
            Panels.chain(random, 2000, 2, 0.5),
            row -> new double[] {row[0], row[1], -row[0] - row[1]});
    for (Posterior fit : fitUngroupedAndUniversal(rows, 2)) {
      assertThat(computeMeanSquaredErrors(fit, rows))
          .containsExactly(new double[] {1.25, 1.25, 3}, within(0.2));
    }
  }

  @Test
  void moreCoefficientsThanRowsStillPredictNewRows() {
    double[][] rows = Panels.chain(random, 2060, 80, 0.5);
    double[][] later = Arrays.copyOfRange(rows, 60, rows.length);
    double variance = Arrays.stream(Panels.computeDeviations(later)).map(each -> each * each).sum();
    for (Posterior fit : fitUngroupedAndUniversal(Arrays.copyOf(rows, 60), 3)) {
      // The noise alone has a variance of 1.25.
      assertThat(Arrays.stream(computeMeanSquaredErrors(fit, later)).sum())
          .isBetween(80 * 1.2, 0.8 * variance);
    }
  }

  private static double[] computeMeanSquaredErrors(Posterior fit, double[][] rows) {
    double[] errors = new double[fit.seriesCount()];
    for (int row = fit.lagCount(); row < rows.length; row++) {
      for (int target = 0; target < errors.length; target++) {
        double error = Panels.computeResidual(fit, rows, row, target) - fit.terms().mean()[target];
        errors[target] += error * error / (rows.length - fit.lagCount());
      }
    }
    return errors;
  }

  @Test
  void theElboPeaksNearTheTrueLagsOnTheSameTargets() {
    double[][] rows = new double[400][3];
    for (int row = 3; row < rows.length; row++) {
      for (int index = 0; index < 3; index++) {
        rows[row][index] = 0.7 * rows[row - 3][(index + 1) % 3] + random.nextGaussian();
      }
    }
    assertThat(findMaxElboLagCount(rows)).isEqualTo(3);
  }

  /** More lags leave less variance, which must not change the noise prior in their favour. */
  @Test
  void aWidePanelDoesNotFavourMoreLags() {
    assertThat(findMaxElboLagCount(Panels.chain(random, 70, 40, 0.5))).isEqualTo(1);
  }

  private int findMaxElboLagCount(double[][] rows) {
    var problems =
        IntStream.rangeClosed(1, 8)
            .mapToObj(lagCount -> FitProblem.of(rows, 8).withFewerLags(lagCount))
            .toList();
    List<Double> elbos =
        VbNar.fit(cpu, problems).stream().map(fit -> fit.convergence().elbo()).toList();
    return elbos.indexOf(Collections.max(elbos)) + 1;
  }

  @Test
  void batchedLagCandidatesMatchSeparateFits() {
    FitProblem maxLagProblem = FitProblem.of(Panels.chain(random, 200, 3, 0.9), 4);
    List<FitProblem> problems =
        List.of(maxLagProblem.withFewerLags(2), maxLagProblem, maxLagProblem.withFewerLags(1));
    List<Posterior> together = VbNar.fit(cpu, problems);
    for (int index = 0; index < problems.size(); index++) {
      assertThat(together.get(index).mean()).isEqualTo(VbNar.fit(cpu, problems.get(index)).mean());
    }
  }

  @Test
  void aWarmStartResumesTheFitWithAnyLags() {
    double[][] rows =
        mapRows(
            Panels.chain(random, 300, 3, 0.9), row -> new double[] {row[2], 50 * row[1], row[0]});
    FitProblem problem = FitProblem.of(rows, 3);
    Posterior cold = VbNar.fit(cpu, problem);
    Posterior warm = VbNar.fit(cpu, problem.withStart(cold));
    assertThat(warm.convergence().sweepCount()).isLessThan(cold.convergence().sweepCount() / 2);
    assertThat(warm.convergence().elbo()).isCloseTo(cold.convergence().elbo(), within(0.01));
    for (int lagCount : new int[] {1, 5}) {
      Posterior other = VbNar.fit(cpu, FitProblem.of(rows, lagCount).withStart(cold));
      assertThat(other.mean()[other.getIndex(1, 2, 1)]).isCloseTo(25, within(5.0));
    }
  }

  @Test
  void persistentSeriesConverge() {
    for (double persistence : new double[] {0.9, 0.99, 1}) {
      assertThat(fitUngroupedAndUniversal(Panels.chain(random, 1000, 8, persistence), 8))
          .allMatch(fit -> fit.convergence().sweepCount() < 50);
    }
  }

  @Test
  void theGasFlowsConverge() throws IOException {
    Path file = Path.of(System.getProperty("tempograph.data", ""), "series", "denmark_gas.csv");
    assumeTrue(Files.exists(file), "This needs the real data");
    List<double[]> days =
        Files.readAllLines(file).stream()
            .skip(1)
            .sorted()
            .map(line -> List.of(line.split(",", -1)))
            .filter(cells -> !cells.contains(""))
            .map(cells -> cells.stream().skip(1).mapToDouble(Double::parseDouble).toArray())
            .toList();
    double[][] latest = days.subList(days.size() - 1100, days.size()).toArray(double[][]::new);
    assertThat(fitUngroupedAndUniversal(latest, 14))
        .allMatch(fit -> fit.convergence().sweepCount() < 100);
  }

  /** The last allowed sweep has no momentum, and nor has the one after a reverted sweep. */
  @Test
  void revertedMomentumStepRestoresState() {
    FitProblem problem = FitProblem.of(Panels.chain(random, 500, 4, 0.9), 6);
    BatchedVariationalEm.Result last = fitSweeps(problem, 1);
    int revertedCount = 0;
    for (int sweepCount = 2; sweepCount < 20; sweepCount++) {
      BatchedVariationalEm.Result result = fitSweeps(problem, sweepCount);
      assertThat(result.posterior().convergence())
          .isEqualTo(new Posterior.Convergence(result.elbos().getLast(), sweepCount, false));
      if (result.elbos().size() == last.elbos().size()) {
        revertedCount++;
        assertThat(result.posterior().mean()).isEqualTo(last.posterior().mean());
      }
      last = result;
    }
    assertThat(revertedCount).isPositive();
  }

  private BatchedVariationalEm.Result fitSweeps(FitProblem problem, int sweepCount) {
    return VbNar.fit(
            cpu,
            List.of(problem),
            new ConvergenceSettings(sweepCount, Double.NEGATIVE_INFINITY, true))
        .getFirst();
  }

  @Test
  void elboIsMonotonicForDegenerateColumns() {
    for (int trial = 0; trial < 150; trial++) {
      FitProblem problem = Panels.createDegenerateProblem(random);
      // A series that is predicted exactly keeps 1e-6 of variance per series, out of sums of one
      // per row. The ELBO multiplies the rounding of that by the rows again.
      double tolerance = 1e-7 + 1e-15 / 1e-6 * Math.pow(problem.getTargetCount(), 2);
      assertMonotonicElbo(
          VbNar.fit(cpu, List.of(problem), ConvergenceSettings.DEFAULT).getFirst(), tolerance);
    }
  }

  @Test
  void rejectsInvalidProblems() {
    double[][] rows = Panels.chain(random, 30, 2, 0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> FitProblem.of(rows, 1).withSegments(List.of(List.of(0), List.of(0, 1))));
    assertThatIllegalArgumentException().isThrownBy(() -> FitProblem.of(rows, 2).withFewerLags(3));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> VbNar.fit(cpu, FitProblem.of(mapRows(rows, row -> new double[] {row[0], 7}), 1)))
        .withMessageContaining("constant");
    rows[5][1] = Double.NaN;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> VbNar.fit(cpu, FitProblem.of(rows, 1)))
        .withMessageContaining("finite");
    assertThatThrownBy(() -> VbNar.fit(cpu, FitProblem.of(new double[1000][2000], 300)))
        .isInstanceOf(OutOfDeviceMemoryException.class);
  }

  @Test
  void onlyLargeJobsAreWorthAGpu() {
    assertThat(VbNar.isWorthGpu(1, 50, 10, 1)).isFalse();
    assertThat(VbNar.isWorthGpu(1000, 4, 2, 2)).isFalse();
    assertThat(VbNar.isWorthGpu(1000, 50, 10, 16)).isTrue();
    assertThat(VbNar.isWorthGpu(1, 1000, 5, 16)).isTrue();
    assertThat(VbNar.isWorthGpu(100, 50, 10, 16)).isFalse();
    assertThat(VbNar.isWorthGpu(100, 50, 10, 1)).isTrue();
  }
}
