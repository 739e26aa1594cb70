package tempograph.series;

import tempograph.io.InputException;
import tempograph.series.backtest.Backtester;
import tempograph.series.forecast.ForecastChecks;

/**
 * Backtest options. Start from {@link #DEFAULT}.
 *
 * @param test the rows to forecast: a fraction of all rows, such as 0.25 or 25%, or the time of the
 *     first
 * @param refit the rows between fits, or {@link #ONCE}
 * @param horizon the number of rows in each forecast
 * @param level the nominal coverage of the prediction intervals
 */
public record BacktestOptions(String test, int refit, int horizon, double level, long seed) {
  public static final int ONCE = Integer.MAX_VALUE;
  public static final BacktestOptions DEFAULT = new BacktestOptions("0.25", ONCE, 1, 0.9, 0);

  public BacktestOptions {
    InputException.checkRange("`refit`", refit, 1, Integer.MAX_VALUE);
    ForecastChecks.checkHorizon(horizon, 1);
    ForecastChecks.checkLevel(level);
  }

  public BacktestOptions withTest(String shareOrTime) {
    return new BacktestOptions(shareOrTime, refit, horizon, level, seed);
  }

  public BacktestOptions withRefit(int rows) {
    return new BacktestOptions(test, rows, horizon, level, seed);
  }

  public BacktestOptions withHorizon(int rows) {
    return new BacktestOptions(test, refit, rows, level, seed);
  }

  /** Returns the number of fits in a backtest of {@code panel}. */
  public int fits(Panel panel) {
    return Math.ceilDiv(panel.rows() - Backtester.findFirstTestRow(panel.aligned, this), refit);
  }

  /** Returns the maximum number of concurrent fits. */
  public int fitsAtOnce() {
    return refit == ONCE ? 1 : Backtester.REFIT_BATCH_SIZE;
  }
}
