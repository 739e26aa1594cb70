package tempograph.events.model;

import tempograph.events.data.Continuity;
import tempograph.events.data.PreprocessingConfig;

/**
 * The window length, in the unit of the sequences, and what follows a window. Hours outside the
 * window have zero length.
 *
 * @param restarts whether another window follows, with a reset model state. Otherwise a wait may be
 *     of any length
 * @param continuity says whether a later event starts a new window that carries history. If neither
 *     holds, a sequence is unbounded, as in EasyTPP
 */
public record WindowPeriod(double length, boolean restarts, Continuity continuity) {
  /** The number of window lengths that approximates an infinite wait. */
  private static final double UNBOUNDED_LENGTHS = 1e6;

  public WindowPeriod(double length, boolean restarts) {
    this(length, restarts, Continuity.NONE);
  }

  public static WindowPeriod of(PreprocessingConfig preprocessing) {
    return preprocessing.linksWindows()
        ? new WindowPeriod(preprocessing.length(), false, preprocessing.continuity())
        : new WindowPeriod(
            preprocessing.length(), preprocessing.layout() != PreprocessingConfig.Layout.EASYTPP);
  }

  public boolean carriesHistory() {
    return continuity.carriesHistory();
  }

  /** Whether a sequence is one window of unlimited length. */
  public boolean isUnbounded() {
    return !restarts && !carriesHistory();
  }

  /** The longest wait from {@code now} that ends before the model state is reset. */
  public double getMaxWait(double now) {
    return restarts ? Math.max(length - now, 0) : UNBOUNDED_LENGTHS * length;
  }

  /** The wait from {@code now} until the model state is reset. */
  public double getWaitUntilRestart(double now) {
    return restarts ? getMaxWait(now) : Double.POSITIVE_INFINITY;
  }
}
