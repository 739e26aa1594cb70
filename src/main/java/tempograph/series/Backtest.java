package tempograph.series;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.compute.pool.WorkerPool;
import tempograph.io.Progress;
import tempograph.series.backtest.Backtester;

/**
 * Out-of-sample forecast accuracy. Forward-filled values are not scored, and nor are series that
 * are constant or exactly predictable in the training rows.
 *
 * @param score over all steps of the horizon
 * @param steps the score of each horizon step
 * @param series the score of each series, over all steps
 * @param season the period of the seasonal naive baseline, in rows; 1 if there is none
 */
public record Backtest(
    int trainingRows,
    int testRows,
    int lags,
    int fits,
    boolean converged,
    Score score,
    List<Score> steps,
    List<Segment> segments,
    List<SeriesScore> series,
    int season) {

  /**
   * Mean squared errors of the levels, each series in units of its standard deviation in the
   * training rows.
   *
   * @param arMse of one least-squares autoregression per series
   * @param naiveMse of the last value
   * @param seasonalNaiveMse of the value one {@link #season} earlier
   * @param coverage the fraction of values inside their prediction interval
   */
  public record Score(
      double mse, double arMse, double naiveMse, double seasonalNaiveMse, double coverage) {}

  public record SeriesScore(String series, Score score) {}

  /**
   * One scored forecast, with those of the three baselines.
   *
   * @param cutoff the time of the last row that the forecast used
   * @param step from 1
   */
  public record Row(
      String cutoff,
      int step,
      String time,
      String series,
      double actual,
      double mean,
      double lower,
      double upper,
      double ar,
      double naive,
      double seasonalNaive) {}

  /** A metric's mean, range and standard deviation over the series of a segment. */
  public record Spread(double mean, double least, double most, double deviation) {}

  /**
   * Errors relative to the values. A metric is null if all values are zero.
   *
   * @param mape in percent, over the values that are not zero
   * @param nrmse the root mean squared error over the mean absolute value
   * @param skippedZeros the number of zero values excluded from the MAPE
   */
  public record Accuracy(@Nullable Spread mape, @Nullable Spread nrmse, long skippedZeros) {}

  /**
   * The accuracy in one segment, or in "all" if there are no segments.
   *
   * @param inSample of the first fit, one step ahead
   */
  public record Segment(String name, int series, Accuracy outOfSample, Accuracy inSample) {}

  public Backtest {
    steps = List.copyOf(steps);
    segments = List.copyOf(segments);
    series = List.copyOf(series);
  }

  /** Forecasts from each test row in turn. A fit uses all the rows before its first forecast. */
  public static Backtest run(
      Panel panel, FitOptions fit, BacktestOptions options, Device device, Progress progress) {
    return run(panel, fit, options, WorkerPool.on(device), progress);
  }

  /**
   * Distributes concurrent refits over {@code workers}. The result is the same as on one device.
   */
  public static Backtest run(
      Panel panel, FitOptions fit, BacktestOptions options, WorkerPool workers, Progress progress) {
    return run(panel, fit, options, workers, progress, _ -> {});
  }

  /** Also sends each scored forecast to {@code rowConsumer}, by cutoff, step and series. */
  public static Backtest run(
      Panel panel,
      FitOptions fit,
      BacktestOptions options,
      WorkerPool workers,
      Progress progress,
      Consumer<Row> rowConsumer) {
    Backtester.Result result =
        new Backtester(panel.aligned, fit, options, rowConsumer).run(workers, progress);
    return new Backtest(
        result.trainingRowCount(),
        panel.rows() - result.trainingRowCount(),
        result.lagCount(),
        result.fitCount(),
        result.converged(),
        result.score(),
        result.steps(),
        result.segments(),
        result.series(),
        result.season());
  }
}
