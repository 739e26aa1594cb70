package tempograph.events.model.neural;

import static tempograph.compute.kernel.LikelihoodKernels.LOG_DEVIATION_BOUND;

import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.math.LogSpaceMath;
import tempograph.math.NormalTable;
import tempograph.math.NormalTail;

/**
 * A mixture of normals for a standardised log wait, read from a row of {@link LikelihoodKernels}.
 */
public final class LogNormalMixture {
  /** A tabulated sum below this is inaccurate, and is recomputed in log space. */
  private static final double MIN_ACCURATE_SUM = 1e-7;

  private final double[] weights;
  private final double[] means;
  private final double[] precisions;

  public LogNormalMixture(float[] parameters, int offset, int componentCount) {
    weights = LogSpaceMath.softmax(parameters, offset, componentCount);
    means = new double[componentCount];
    precisions = new double[componentCount];
    for (int i = 0; i < componentCount; i++) {
      means[i] = parameters[offset + componentCount + i];
      double tanh =
          1
              - 2
                  / (1
                      + Math.exp(
                          2 * parameters[offset + 2 * componentCount + i] / LOG_DEVIATION_BOUND));
      precisions[i] = Math.exp(-LOG_DEVIATION_BOUND * tanh);
    }
  }

  public double computeLogSurvival(double logWait) {
    double sum = computeSurvival(logWait);
    return sum >= MIN_ACCURATE_SUM ? Math.log(sum) : computeTailLogSurvival(logWait);
  }

  /** Per unit of the standardised log wait. */
  public double computeLogHazard(double logWait) {
    double sum = computeDensity(logWait);
    return (sum >= MIN_ACCURATE_SUM ? Math.log(sum) : computeTailLogDensity(logWait))
        - computeLogSurvival(logWait);
  }

  /** The exponential of {@link #computeLogHazard}, which may underflow. */
  public double computeHazard(double logWait) {
    double density = computeDensity(logWait);
    double survival = computeSurvival(logWait);
    return density >= MIN_ACCURATE_SUM && survival >= MIN_ACCURATE_SUM
        ? density / survival
        : Math.exp(computeLogHazard(logWait));
  }

  private double computeSurvival(double logWait) {
    double sum = 0;
    for (int i = 0; i < weights.length; i++) {
      sum += weights[i] * NormalTable.TAIL.evaluate((logWait - means[i]) * precisions[i]);
    }
    return sum;
  }

  private double computeDensity(double logWait) {
    double sum = 0;
    for (int i = 0; i < weights.length; i++) {
      sum +=
          weights[i]
              * precisions[i]
              * NormalTable.DENSITY.evaluate((logWait - means[i]) * precisions[i]);
    }
    return sum;
  }

  private double computeTailLogSurvival(double logWait) {
    double sum = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < weights.length; i++) {
      double score = (logWait - means[i]) * precisions[i];
      sum = LogSpaceMath.logAddExp(sum, Math.log(weights[i]) + NormalTail.computeLogTail(score));
    }
    return sum;
  }

  private double computeTailLogDensity(double logWait) {
    double sum = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < weights.length; i++) {
      double score = (logWait - means[i]) * precisions[i];
      sum = LogSpaceMath.logAddExp(sum, Math.log(weights[i] * precisions[i]) - score * score / 2);
    }
    return sum - Math.log(2 * Math.PI) / 2;
  }
}
