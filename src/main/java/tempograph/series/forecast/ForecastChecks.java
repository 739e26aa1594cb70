package tempograph.series.forecast;

import java.util.List;
import tempograph.io.InputException;
import tempograph.series.Limits;

/** Validates the arguments and results of forecasts. Failures throw {@link InputException}. */
public final class ForecastChecks {
  private ForecastChecks() {}

  /** Limits {@code horizon} so that the output has at most {@link Limits#VALUES} values. */
  public static void checkHorizon(int horizon, long valuesPerStep) {
    int maxHorizon = Math.clamp(Limits.VALUES / Math.max(1, valuesPerStep), 1, Limits.HORIZON);
    InputException.checkRange("`horizon`", horizon, 1, maxHorizon);
  }

  public static void checkLevel(double level) {
    if (!(level > 0 && level < 1)) {
      throw new InputException("`level` must lie between 0 and 1, such as 0.9, not " + level);
    }
  }

  public static void checkQuantiles(List<Double> probabilities) {
    for (double probability : probabilities) {
      if (!(probability > 0 && probability < 1)) {
        throw new InputException(
            "`quantiles` must lie between 0 and 1, such as 0.1,0.5,0.9, not " + probability);
      }
    }
  }

  /** Rejects the overflow of an explosive model. The message advises a smaller {@code option}. */
  public static double requireFinite(double value, String option) {
    if (!Double.isFinite(value)) {
      throw new InputException("the values grow without bound; use a smaller " + option);
    }
    return value;
  }
}
