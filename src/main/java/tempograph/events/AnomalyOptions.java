package tempograph.events;

import tempograph.io.InputException;

/**
 * Which anomalies are reported. Start from {@link #DEFAULT}.
 *
 * @param threshold the largest {@link Anomaly#pValue} to report, above 0 and at most 1
 * @param seed of the simulation that gives the model's forecast
 */
public record AnomalyOptions(double threshold, long seed) {
  public static final AnomalyOptions DEFAULT = new AnomalyOptions(0.05, 0);

  public AnomalyOptions {
    if (!(threshold > 0 && threshold <= 1)) {
      throw new InputException("`threshold` must be above 0 and at most 1, but is " + threshold);
    }
  }

  public AnomalyOptions withThreshold(double newThreshold) {
    return new AnomalyOptions(newThreshold, seed);
  }

  public AnomalyOptions withSeed(long newSeed) {
    return new AnomalyOptions(threshold, newSeed);
  }
}
