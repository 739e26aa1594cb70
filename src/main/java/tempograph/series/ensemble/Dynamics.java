package tempograph.series.ensemble;

/** A linear autoregression of adjusted series. */
public sealed interface Dynamics permits RidgeDynamics, NetworkDynamics {
  /** Computes forecast paths. Not thread-safe. */
  interface PathExtender {
    /**
     * Sets the rows of {@code window} from index {@link #getHistoryLength} on to new arrays. It is
     * by row and series, and its earlier rows are only read.
     *
     * @param exogenous by column and row of the table
     * @param origin the table's row that is forecast first
     */
    void extend(double[][] window, double[][] exogenous, int origin);
  }

  int getHistoryLength();

  PathExtender createExtender();

  /**
   * Returns a window of {@code stepCount} steps, which shares the rows of {@code levels} before
   * {@code origin}. Rows before the first repeat it.
   */
  default double[][] createWindow(double[][] levels, int origin, int stepCount) {
    int length = getHistoryLength();
    var window = new double[length + stepCount][];
    for (int row = 0; row < length; row++) {
      window[row] = levels[Math.max(0, origin - length + row)];
    }
    return window;
  }

  /** Returns a window of {@code stepCount} steps, whose history is zeros and then {@code shock}. */
  default double[][] createShockWindow(double[] shock, int stepCount) {
    return createWindow(new double[][] {new double[shock.length], shock}, 2, stepCount);
  }
}
