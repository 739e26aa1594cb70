package tempograph.events.model;

import java.util.Optional;
import tempograph.compute.kernel.inference.HazardFunction;
import tempograph.compute.kernel.inference.NextEventDistribution;
import tempograph.compute.kernel.inference.NextEventSummary;
import tempograph.math.ArrayMath;

/**
 * Each type's hazard after one step, until the next event. Waits are positive, are measured from
 * the step's start, and may exceed the window's end. The total cumulative hazard may be bounded, as
 * RMTPP's can be.
 */
public interface Hazards extends HazardFunction {
  /** The distribution of the next event within {@code reach}, with waits capped at {@code cap}. */
  default NextEventSummary summarizeNextEvent(int typeCount, double reach, double cap) {
    return NextEventDistribution.integrateCoarse(this, typeCount, reach, cap).summarize(cap);
  }

  /**
   * The log rate of one type, which may cost far less than all of them. It may overwrite {@code
   * scratch}.
   */
  default double computeLogRate(int type, double wait, double[] scratch) {
    computeLogRates(wait, scratch);
    return scratch[type];
  }

  /** Sets {@code shares} to each type's fraction of the total rate. */
  default TypeRate computeShares(int type, double wait, double[] shares) {
    computeLogRates(wait, shares);
    double logRate = shares[type];
    return new TypeRate(logRate, logRate - ArrayMath.applySoftmax(shares));
  }

  /** The log of one type's rate, and of its fraction of the total rate. */
  record TypeRate(double logRate, double logShare) {}

  /** The prediction of the linear heads for this step, if the model has them. */
  default Optional<PointPrediction> getPointPrediction() {
    return Optional.empty();
  }

  /** The wait for the next event, and its type. */
  record PointPrediction(double gap, int type) {}
}
