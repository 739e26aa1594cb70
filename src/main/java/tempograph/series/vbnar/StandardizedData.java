package tempograph.series.vbnar;

import static tempograph.compute.kernel.variational.FitTasks.countUsefulThreads;
import static tempograph.parallel.ParallelLoop.mapTasks;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.series.var.RegressorBasis;

/**
 * The preprocessing of a problem that does not depend on its lag count.
 *
 * @param columns in the problem's order
 */
record StandardizedData(RegressorBasis regressors, List<StandardizedSeries> columns) {
  /**
   * Computes the value once for consecutive problems that predict the same rows, as when lags are
   * compared, and releases it after the last of them. With many seasons it costs far more than
   * their sweeps.
   */
  static final class Source {
    private final FitProblem problem;
    private int remainingUses;
    private @Nullable StandardizedData value;

    private Source(FitProblem problem) {
      this.problem = problem;
    }

    /** Is called once for each problem. */
    synchronized StandardizedData acquire(int threadLimit) {
      StandardizedData result = value == null ? compute(problem, threadLimit) : value;
      value = --remainingUses > 0 ? result : null;
      return result;
    }
  }

  /** The source of each problem. */
  static List<Source> createSources(List<FitProblem> problems) {
    List<Source> sources = new ArrayList<>();
    for (FitProblem problem : problems) {
      boolean shares = !sources.isEmpty() && sources.getLast().problem.predictsSameRows(problem);
      sources.add(shares ? sources.getLast() : new Source(problem));
      sources.getLast().remainingUses++;
    }
    return sources;
  }

  private static StandardizedData compute(FitProblem problem, int threadLimit) {
    var regressors =
        new RegressorBasis(problem.regressors(), problem.firstTarget(), problem.getTargetCount());
    long valueCount = (long) problem.getSeriesCount() * problem.rows().length;
    return new StandardizedData(
        regressors,
        mapTasks(
            countUsefulThreads(valueCount, threadLimit),
            problem.getSeriesCount(),
            series -> new StandardizedSeries(problem, series, regressors)));
  }
}
