package tempograph.series;

import static tempograph.parallel.ParallelLoop.mapTasks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import tempograph.compute.Device;
import tempograph.compute.pool.WorkerPool;
import tempograph.io.InputException;
import tempograph.io.Progress;
import tempograph.math.CounterRng;
import tempograph.series.data.DesignMatrix;
import tempograph.series.forecast.FittedModel;
import tempograph.series.forecast.ForecastPaths;
import tempograph.series.var.VarPredictor;
import tempograph.series.vbnar.Estimator;
import tempograph.series.vbnar.FitResult;

/**
 * How well fits recover a known model, as means over simulated panels. Each fit leaves out its
 * panel's last row, and forecasts it.
 *
 * @param tpr the percentage of true coefficients that were selected
 * @param fpr the percentage of zero coefficients that were selected
 * @param modelSize the coefficients that were selected
 * @param mspe the squared error of the forecast
 * @param trueMspe the same, with the true coefficients
 */
public record Study(
    double tpr,
    double fpr,
    double modelSize,
    double mspe,
    double trueMspe,
    double sweeps,
    double secondsPerFit) {

  /**
   * Simulation options.
   *
   * @param correlation see {@link Truth#simulate}
   */
  public record Options(int rows, int replications, double correlation, long seed) {
    public Options {
      InputException.checkRange("`rows`", rows, 2, Integer.MAX_VALUE);
      InputException.checkRange("`replications`", replications, 1, 1_000_000);
    }
  }

  /** Jobs for each worker of a cluster, to limit the delay from a straggler. */
  private static final int JOBS_PER_WORKER = 4;

  /** A job's panels and fits may use at most the worker's maximum heap divided by this value. */
  private static final int HEAP_DIVISOR = 8;

  private record Job(Truth truth, FitOptions fit, Options options, int first, int end) {}

  /** The metrics of one replication. */
  private record ReplicationResult(
      int truePositives,
      int falsePositives,
      double zeroCount,
      double squaredError,
      double trueSquaredError,
      int sweepCount,
      double seconds) {}

  public static Study run(
      Truth truth, FitOptions fit, Options options, Device device, Progress progress) {
    return run(truth, fit, options, WorkerPool.on(device), progress);
  }

  /** Distributes the replications over {@code workers}. The result is the same as on one device. */
  public static Study run(
      Truth truth, FitOptions fit, Options options, WorkerPool workers, Progress progress) {
    if (fit.difference() > 0 || fit.log()) {
      throw new InputException("a study compares coefficients, so it takes no log or differences");
    }
    long seriesCount = truth.series().size();
    long valueCount = 2 * seriesCount * (options.rows + 2 * seriesCount * Math.max(fit.lags(), 10));
    long maxJobBytes =
        workers.runOne(HEAP_DIVISOR, (divisor, _) -> Runtime.getRuntime().maxMemory() / divisor);
    int minJobCount = workers.count() == 1 ? 1 : JOBS_PER_WORKER * workers.count();
    int batchSize =
        Math.clamp(
            maxJobBytes / Double.BYTES / valueCount,
            1,
            Math.ceilDiv(options.replications, minJobCount));
    var jobs = new ArrayList<Job>();
    for (int first = 0; first < options.replications; first += batchSize) {
      jobs.add(
          new Job(truth, fit, options, first, Math.min(options.replications, first + batchSize)));
    }
    List<ReplicationResult> results =
        workers.run(jobs, Study::runReplications, done -> progress.step(done, jobs.size())).stream()
            .flatMap(List::stream)
            .toList();
    double falsePositives = computeMean(results, ReplicationResult::falsePositives);
    return new Study(
        100
            * computeMean(results, ReplicationResult::truePositives)
            / Math.max(1, truth.links().size()),
        falsePositives == 0
            ? 0
            : 100 * falsePositives / computeMean(results, ReplicationResult::zeroCount),
        computeMean(results, result -> result.truePositives + result.falsePositives),
        computeMean(results, ReplicationResult::squaredError) / seriesCount,
        computeMean(results, ReplicationResult::trueSquaredError) / seriesCount,
        computeMean(results, ReplicationResult::sweepCount),
        computeMean(results, ReplicationResult::seconds));
  }

  private static double computeMean(
      List<ReplicationResult> results, ToDoubleFunction<ReplicationResult> metric) {
    return results.stream().mapToDouble(metric).average().orElseThrow();
  }

  private static List<ReplicationResult> runReplications(Job job, Device device) {
    Options options = job.options;
    int threadCount = device.hostThreads();
    int replicationCount = job.end - job.first;
    List<DesignMatrix> designs =
        mapTasks(
            threadCount,
            replicationCount,
            index -> {
              long seed = CounterRng.bits(options.seed, job.first + index);
              Panel panel = job.truth.simulate(options.rows, options.correlation, seed);
              return new DesignMatrix(panel.aligned, job.fit);
            });
    int lastRow = options.rows - 1;
    long startNanos = System.nanoTime();
    List<Integer> lags = Estimator.chooseLags(designs, lastRow, Integer.MAX_VALUE, device, _ -> {});
    List<Estimator> estimators =
        mapTasks(
            threadCount,
            replicationCount,
            index -> new Estimator(designs.get(index), lastRow, lags.get(index)));
    List<FitResult> fitResults = Estimator.fit(estimators, null, device);
    double seconds = 1e-9 * (System.nanoTime() - startNanos) / replicationCount;
    return mapTasks(
        threadCount,
        replicationCount,
        index -> scoreReplication(job.truth, designs.get(index), fitResults.get(index), seconds));
  }

  private static ReplicationResult scoreReplication(
      Truth truth, DesignMatrix design, FitResult fitResult, double seconds) {
    Truth.Recovery recovery =
        truth.recovery(new Graph(design, new FittedModel(fitResult, null), false));
    int seriesCount = truth.series().size();
    long linkCount =
        truth.links().stream().filter(link -> link.lag() <= fitResult.lagCount()).count();
    int lastRow = design.levels.length - 1;
    double[][][] forecast =
        ForecastPaths.computeExpectedLevels(fitResult.getSubModels(), design, lastRow, 1, 1);
    double[] trueForecast =
        new VarPredictor(truth.model).computeLaggedEffects(design.levels, lastRow);
    double squaredError = 0;
    double trueSquaredError = 0;
    for (int i = 0; i < seriesCount; i++) {
      squaredError += Math.pow(forecast[i][0][0] - design.levels[lastRow][i], 2);
      trueSquaredError += Math.pow(trueForecast[i] - design.levels[lastRow][i], 2);
    }
    var posterior = fitResult.posterior();
    return new ReplicationResult(
        recovery.found(),
        recovery.invented(),
        (double) ((long) fitResult.lagCount() * seriesCount * seriesCount - linkCount),
        squaredError,
        trueSquaredError,
        posterior == null ? 0 : posterior.convergence().sweepCount(),
        seconds);
  }
}
