package tempograph.compute.kernel.inference;

/** Each type's rate as a function of a positive wait, given that no event occurs. */
public interface HazardFunction {
  /** Writes each type's cumulative hazard from 0 to {@code wait}. */
  void computeCumulativeHazards(double wait, double[] byType);

  /** Writes the logarithm of each type's rate at {@code wait}. */
  void computeLogRates(double wait, double[] byType);
}
