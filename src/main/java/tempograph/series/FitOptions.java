package tempograph.series;

import tempograph.io.InputException;
import tempograph.series.vbnar.Estimator;
import tempograph.series.vbnar.VbNar;

/**
 * Model options. Start from {@link #DEFAULT}.
 *
 * @param lags the network's autoregressive order, or {@link #AUTO}
 * @param difference how many times the network's series are differenced, after any log; or {@link
 *     #AUTO_DIFFERENCE}
 * @param log whether every series is logged
 * @param season the seasonal period in rows; 1 for none, or {@link #AUTO}
 */
public record FitOptions(
    int lags,
    Grouping grouping,
    int difference,
    boolean log,
    int season,
    Transform transform,
    Method method) {
  /** How the network's posterior is computed. */
  public enum Method {
    VARIATIONAL,
    /** Gibbs sampling (VAGSA), from the variational fit. It is far slower. */
    GIBBS
  }

  /** What a fit chooses by itself. */
  public enum Transform {
    /** Each series' power, seasons and stationary form. The forecast is that of an ensemble. */
    AUTO,
    /** Nothing: VB-NAR alone, on the values after the explicit options. */
    NONE
  }

  /** Chooses the lags that give the highest ELBO, or the seasons. */
  public static final int AUTO = 0;

  /** Chooses each series' stationary form. */
  public static final int AUTO_DIFFERENCE = -1;

  public static final FitOptions DEFAULT =
      new FitOptions(
          AUTO, Grouping.NONE, AUTO_DIFFERENCE, false, AUTO, Transform.AUTO, Method.VARIATIONAL);

  private static final int TYPICAL_LAGS = 10;

  /** Half of the multiply-add count at which scalar and vector loops break even in a cold JVM. */
  private static final double MAX_TINY_MULTIPLY_ADDS = 3e8;

  private static final int MIN_EXTRA_ROWS = 10;

  public FitOptions {
    if (lags != AUTO) {
      InputException.checkRange("`lags`", lags, 1, Limits.SERIES_TIMES_LAGS);
    }
    if (difference != AUTO_DIFFERENCE) {
      InputException.checkRange("`difference`", difference, 0, Limits.DIFFERENCES);
    }
    if (season != AUTO) {
      InputException.checkRange("`season`", season, 1, Limits.SEASON);
    }
    if (transform == Transform.NONE) {
      difference = Math.max(0, difference);
      season = Math.max(1, season);
    }
  }

  /** Creates options with {@link Transform#NONE}. */
  public FitOptions(int lags, Grouping grouping, int difference, boolean log, int season) {
    this(lags, grouping, difference, log, season, Transform.NONE, Method.VARIATIONAL);
  }

  public FitOptions withLags(int count) {
    return new FitOptions(count, grouping, difference, log, season, transform, method);
  }

  public FitOptions withGrouping(Grouping groups) {
    return new FitOptions(lags, groups, difference, log, season, transform, method);
  }

  public FitOptions withDifference(int times) {
    InputException.checkRange("`difference`", times, 0, Limits.DIFFERENCES);
    return new FitOptions(lags, grouping, times, log, season, transform, method);
  }

  public FitOptions withLog(boolean logged) {
    return new FitOptions(lags, grouping, difference, logged, season, transform, method);
  }

  public FitOptions withSeason(int rows) {
    InputException.checkRange("`season`", rows, 1, Limits.SEASON);
    return new FitOptions(lags, grouping, difference, log, rows, transform, method);
  }

  public FitOptions withMethod(Method algorithm) {
    return new FitOptions(lags, grouping, difference, log, season, transform, algorithm);
  }

  public FitOptions withTransform(Transform choice) {
    return new FitOptions(lags, grouping, difference, log, season, choice, method);
  }

  /** Returns the minimum row count of a fit with {@code exogenous} exogenous columns. */
  public int leastRows(int exogenous) {
    return Estimator.ROWS_PER_LAG * Math.max(1, lags)
        + MIN_EXTRA_ROWS
        + Math.max(0, difference)
        + Math.max(0, season - 1)
        + exogenous;
  }

  /**
   * Returns whether {@code fits} concurrent fits are predicted to be faster on a GPU than on the
   * CPU.
   */
  public boolean isWorthGpu(int fits, int series, int cpuThreads) {
    return VbNar.isWorthGpu(fits, series, lags == AUTO ? TYPICAL_LAGS : lags, cpuThreads);
  }

  /**
   * Returns whether {@code fits} fits end before a cold JVM would have compiled the vector loops.
   */
  public boolean isTiny(int fits, int series, int rows) {
    double multiplyAdds = 0;
    for (int lagCount = lags == AUTO ? 1 : lags;
        lagCount <= (lags == AUTO ? TYPICAL_LAGS : lags);
        lagCount++) {
      multiplyAdds += VbNar.estimateMultiplyAdds(series, lagCount, rows);
    }
    return fits * multiplyAdds < MAX_TINY_MULTIPLY_ADDS;
  }
}
