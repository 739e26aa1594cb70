package tempograph.series.vbnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static tempograph.compute.Precision.TF32;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.cuda.runtime.Gpus;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.math.ArrayMath;

final class CudaSeriesIT extends SeriesFixtureContract {
  @Override
  Device open() {
    return Gpus.open(TF32);
  }

  /** Fits of one shape share launches, though their rows and their numbers of sweeps differ. */
  @Test
  void batchedFitsMatchCpuAndAreDeterministic() {
    Random random = new Random(1);
    List<FitProblem> problems = new ArrayList<>();
    for (int fit = 0; fit < 6; fit++) {
      int rowCount = 60 + 7 * fit;
      FitProblem problem =
          FitProblem.of(Panels.chain(random, rowCount, 5, 0.19 * fit), 5)
              .withRegressors(Panels.chain(random, rowCount, 2, 0));
      problems.add(
          fit % 2 == 0 ? problem : problem.withSegments(List.of(List.of(4, 0, 2), List.of(1, 3))));
    }
    try (Device gpu = open();
        Device cpu = new CpuDevice(1)) {
      List<BatchedVariationalEm.Result> results =
          VbNar.fit(gpu, problems, ConvergenceSettings.DEFAULT);
      assertThat(results)
          .as("a momentum step is reverted")
          .anyMatch(
              result -> result.elbos().size() < result.posterior().convergence().sweepCount());
      List<Posterior> fits = results.stream().map(BatchedVariationalEm.Result::posterior).toList();
      List<Posterior> expected = VbNar.fit(cpu, problems);
      assertThat(fits.stream().map(fit -> fit.convergence().sweepCount()).distinct())
          .hasSizeGreaterThan(2);
      for (int fit = 0; fit < fits.size(); fit++) {
        assertThat(Panels.numbers(fits.get(fit)))
            .containsExactly(Panels.numbers(expected.get(fit)), within(1e-7));
      }
      assertThat(Panels.numbers(VbNar.fit(gpu, problems.subList(0, 3)).getFirst()))
          .containsExactly(Panels.numbers(fits.getFirst()));
    }
  }

  @Test
  void ensembleProductsAndCollapsedProbabilitiesMatchCpu() {
    double[][] rows = Panels.chain(new Random(6), 30, 3, 0.4);
    List<double[]> columns = List.of(ArrayMath.transpose(rows));
    List<CrossProducts.Problem> products =
        columns.stream()
            .map(column ->
                new CrossProducts.Problem(
                    columns,
                    columns.subList(0, 2),
                    Arrays.stream(column).map(value -> Math.max(0, value - column[9])).toArray()))
            .toList();
    var regression =
        new SparseRegression.Problem(
            columns, columns.reversed(), new Posterior.Prior(0.1, 0.5, 0.5));
    Function<Device, double[]> compute =
        device ->
            Stream.concat(
                    CrossProducts.compute(device, products).stream(),
                    Stream.of(
                        SparseRegression.fit(device, List.of(regression)).getFirst(),
                        VbNar.fitCollapsed(
                                device,
                                List.of(FitProblem.of(rows, 2)),
                                new ConvergenceSettings(2, 0, true))
                            .getFirst()
                            .edgeProbabilities()))
                .flatMapToDouble(Arrays::stream)
                .toArray();
    try (Device gpu = open();
        Device cpu = new CpuDevice(1)) {
      assertThat(compute.apply(gpu)).containsExactly(compute.apply(cpu), within(1e-9));
    }
  }

  @Test
  void twoGpusShareTheFits() {
    Random random = new Random(3);
    List<FitProblem> problems =
        Stream.generate(() -> FitProblem.of(Panels.chain(random, 40, 3, 0.4), 2)).limit(3).toList();
    try (Device two = Gpus.openTwo(TF32);
        Device one = open()) {
      assertThat(two.variational().orElseThrow().plan(3, 1000))
          .isEqualTo(new VariationalBackend.Plan(2, 2));
      assertThat(VbNar.fit(two, problems).stream().map(Panels::numbers))
          .containsExactlyElementsOf(
              VbNar.fit(one, problems).stream().map(Panels::numbers).toList());
    }
  }

  /** From 96 series, a single fit's sweep is a cooperative launch, and its Cholesky is blocked. */
  @Test
  void singleLargeFitMatchesCpu() {
    FitProblem problem = FitProblem.of(Panels.chain(new Random(4), 150, 97, 0.4), 1);
    var settings = new ConvergenceSettings(2, 0, true);
    try (Device gpu = open();
        Device cpu = new CpuDevice(1)) {
      assertThat(Panels.numbers(VbNar.fit(gpu, List.of(problem), settings).getFirst().posterior()))
          .containsExactly(
              Panels.numbers(VbNar.fit(cpu, List.of(problem), settings).getFirst().posterior()),
              within(1e-9));
    }
  }

  /** Collinear series make the noise ill-conditioned, and couple the entries of a row strongly. */
  @Test
  void degeneratePanelsReachTheElboOfTheCpu() {
    Random random = new Random(5);
    List<FitProblem> problems =
        Stream.generate(() -> Panels.createDegenerateProblem(random)).limit(12).toList();
    var settings = new ConvergenceSettings(6, 0, true);
    try (Device gpu = open();
        Device cpu = new CpuDevice(1)) {
      List<MStepEstimates> actual = VbNar.fitParameters(gpu, problems, settings);
      List<MStepEstimates> expected = VbNar.fitParameters(cpu, problems, settings);
      for (int fit = 0; fit < problems.size(); fit++) {
        assertThat(actual.get(fit).elbo())
            .isCloseTo(expected.get(fit).elbo(), withinPercentage(1e-4));
      }
    }
  }

  @Test
  void singleFitWithCublasMatchesCpu() {
    FitProblem problem = FitProblem.of(Panels.chain(new Random(2), 90, 9, 0.4), 3);
    try (Device gpu = Gpus.openWithCublas(TF32);
        Device cpu = new CpuDevice(1)) {
      assertThat(Panels.numbers(VbNar.fit(gpu, problem)))
          .containsExactly(Panels.numbers(VbNar.fit(cpu, problem)), within(1e-7));
    }
  }
}
