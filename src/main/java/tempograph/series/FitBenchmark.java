package tempograph.series;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import tempograph.compute.Device;
import tempograph.io.InputException;
import tempograph.parallel.ParallelLoop;
import tempograph.series.vbnar.FitProblem;
import tempograph.series.vbnar.Posterior;
import tempograph.series.vbnar.SegmentPartitioner;
import tempograph.series.vbnar.VbNar;

/**
 * The time of whole fits, from raw rows in memory to the posterior in their units.
 *
 * @param secondsPerFit the median over rounds
 * @param sweeps the mean over a round's fits
 */
public record FitBenchmark(double secondsPerFit, double sweeps) {
  /**
   * One timed round: {@code problems} concurrent fits. Panel {@code i} has the seed {@code seed +
   * i}.
   */
  public record Job(Truth truth, int rows, int lags, Grouping grouping, int problems, long seed) {
    public Job {
      int seriesCount = truth.series().size();
      InputException.checkRange("`lags`", lags, 1, Limits.SERIES_TIMES_LAGS);
      Limits.checkSize(seriesCount, lags);
      InputException.checkRange(
          "`rows`",
          rows,
          FitOptions.DEFAULT.withLags(lags).leastRows(0),
          Limits.VALUES / seriesCount);
      InputException.checkRange("`problems`", problems, 1, Limits.VALUES / (seriesCount * rows));
    }
  }

  /** Warms up for {@code duration}, and times for as long again; each for at least one round. */
  public static FitBenchmark run(Job job, Device device, Duration duration) {
    List<List<Integer>> segments = SegmentPartitioner.partition(job.grouping, job.truth.series());
    List<FitProblem> problems =
        ParallelLoop.mapTasks(
            device.hostThreads(),
            job.problems,
            index -> {
              double[][] rows = job.truth.simulate(job.rows, 0, job.seed + index).aligned.values();
              return FitProblem.of(rows, job.lags).withSegments(segments);
            });
    measureFits(problems, device, duration);
    return measureFits(problems, device, duration);
  }

  private static FitBenchmark measureFits(
      List<FitProblem> problems, Device device, Duration duration) {
    var seconds = new ArrayList<Double>();
    long deadlineNanos = System.nanoTime() + duration.toNanos();
    double meanSweeps;
    do {
      long startNanos = System.nanoTime();
      List<Posterior> fits = VbNar.fit(device, problems);
      seconds.add(1e-9 * (System.nanoTime() - startNanos) / problems.size());
      meanSweeps =
          fits.stream().mapToInt(fit -> fit.convergence().sweepCount()).average().orElseThrow();
    } while (System.nanoTime() < deadlineNanos);
    Collections.sort(seconds);
    return new FitBenchmark(seconds.get(seconds.size() / 2), meanSweeps);
  }
}
