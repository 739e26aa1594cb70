package tempograph.series.vbnar;

import java.util.List;
import java.util.function.Function;
import tempograph.compute.Device;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.series.vbnar.BatchedVariationalEm.Result;

/** Fits network autoregressions with a spike-and-slab prior, by variational EM. */
public final class VbNar {
  private VbNar() {}

  public static Posterior fit(Device device, FitProblem problem) {
    return fit(device, List.of(problem)).getFirst();
  }

  /**
   * A posterior for each problem. Many fits are spread over the device's threads or blocks, and one
   * large fit shares its products among them. The same problems on the same device give
   * bit-identical results.
   *
   * @throws IllegalArgumentException if a value is not finite, or a series is constant
   * @throws tempograph.compute.OutOfDeviceMemoryException if a fit is too large
   */
  public static List<Posterior> fit(Device device, List<FitProblem> problems) {
    return fit(device, problems, ConvergenceSettings.DEFAULT).stream()
        .map(Result::posterior)
        .toList();
  }

  /**
   * Whether {@code fitCount} fits of this size are predicted to be faster on a GPU, including its
   * start-up.
   */
  public static boolean isWorthGpu(int fitCount, int seriesCount, int lagCount, int cpuThreads) {
    var costs = new FitCosts(fitCount, seriesCount, lagCount, cpuThreads);
    return costs.predictGpuSeconds() < costs.predictCpuSeconds();
  }

  /** The multiply-adds in the products of a fit that takes the usual number of sweeps. */
  public static double estimateMultiplyAdds(int seriesCount, int lagCount, int rowCount) {
    return (lagCount + 1.0) * seriesCount * seriesCount * rowCount
        + FitCosts.TYPICAL_SWEEPS
            * CoordinateUpdateBuffers.countMultiplyAdds(seriesCount, lagCount);
  }

  static List<Result> fit(Device device, List<FitProblem> problems, ConvergenceSettings settings) {
    return runBatches(device, problems, settings, BatchedVariationalEm::readResults);
  }

  static List<Posterior> fitCollapsed(
      Device device, List<FitProblem> problems, ConvergenceSettings settings) {
    return runBatches(device, problems, settings, BatchedVariationalEm::readCollapsedPosteriors);
  }

  /** Returns the moments of a Gibbs sampler that starts from each problem's variational fit. */
  static List<Posterior> sample(Device device, List<FitProblem> problems, int sweepCount) {
    return runBatches(
        device, problems, ConvergenceSettings.DEFAULT, batch -> batch.samplePosteriors(sweepCount));
  }

  /** Fits without reading the posteriors from the device. */
  static List<MStepEstimates> fitParameters(
      Device device, List<FitProblem> problems, ConvergenceSettings settings) {
    return runBatches(device, problems, settings, BatchedVariationalEm::getParameters);
  }

  private static <R> List<R> runBatches(
      Device device,
      List<FitProblem> problems,
      ConvergenceSettings settings,
      Function<BatchedVariationalEm, List<R>> reader) {
    List<ProblemShape> shapes =
        problems.stream().map(problem -> ProblemShape.of(problem, settings.sortsSeries())).toList();
    var scheduler =
        new BatchScheduler(device, shapes, index -> problems.get(index).getTargetCount());
    List<StandardizedData.Source> sources = StandardizedData.createSources(problems);
    return scheduler.run((kernels, indices, threadsPerFit) -> {
      List<PermutedProblem> permutedProblems =
          FitTasks.mapFits(
              indices,
              index ->
                  new PermutedProblem(
                      problems.get(index),
                      sources.get(index).acquire(threadsPerFit),
                      settings.sortsSeries()));
      var batch = new BatchedVariationalEm(kernels, permutedProblems, settings, threadsPerFit);
      batch.run();
      return reader.apply(batch);
    });
  }
}
