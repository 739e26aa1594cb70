package tempograph.series;

import java.util.Locale;
import tempograph.io.InputException;

/** The largest sizes that a series model and its outputs may have. */
public final class Limits {
  public static final int SERIES_TIMES_LAGS = 20_000;
  public static final int GIBBS_COEFFICIENTS = 50_000;
  public static final int DIFFERENCES = 2;
  public static final int SEASON = 1_000;
  public static final int HORIZON = 10_000;

  /** The maximum number of values in one in-memory output. */
  public static final int VALUES = 100_000_000;

  private Limits() {}

  /** Throws {@link InputException} if {@code series * lags} exceeds {@link #SERIES_TIMES_LAGS}. */
  public static void checkSize(int series, int lags) {
    if ((long) series * lags > SERIES_TIMES_LAGS) {
      throw new InputException(
          String.format(
              Locale.ROOT,
              "%,d series times %,d lags is past the limit of %,d; use fewer `lags` or `columns`",
              series,
              lags,
              SERIES_TIMES_LAGS));
    }
  }
}
