package tempograph.compute.kernel.sequence;

/**
 * The constants of a data set.
 *
 * @param logMean the mean log wait between events of one type, in the training part
 * @param logStd its standard deviation
 */
public record DatasetConstants(
    int typeCount, double window, int intervalCount, double logMean, double logStd) {
  /** The interval that holds {@code time}: the first before the window, and the last past it. */
  public int findInterval(double time) {
    return (int) Math.clamp(time / window * intervalCount, 0, intervalCount - 1);
  }

  /** A time before the window has the phase of its own window. One past it has phase 1. */
  public double getPhase(double time) {
    double phase = time / window;
    return phase < 0 ? phase - Math.floor(phase) : Math.min(phase, 1);
  }

  /** Writes the last three of {@link SequenceBatch#FEATURE_COUNT}. */
  public void writePhases(double time, float[] features, int offset) {
    double phase = getPhase(time);
    features[offset] = (float) (2 * phase - 1);
    features[offset + 1] = (float) Math.sin(2 * Math.PI * intervalCount * phase);
    features[offset + 2] = (float) Math.cos(2 * Math.PI * intervalCount * phase);
  }

  /** The standardised logarithm of a wait. */
  public double standardise(double wait) {
    return (Math.log(wait) - logMean) / logStd;
  }

  public DatasetConstants withIntervals(int count) {
    return new DatasetConstants(typeCount, window, count, logMean, logStd);
  }
}
