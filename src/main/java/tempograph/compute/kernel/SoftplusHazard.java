package tempograph.compute.kernel;

import static tempograph.math.LogSpaceMath.computeSigmoid;

/** The rate {@code softplus(level + slope * wait)}. Its integral is a dilogarithm. */
public final class SoftplusHazard {
  /** Below this change in the argument of the softplus, differences would cancel. */
  private static final double MIN_CHANGE = 1e-3;

  /** Below this argument, the softplus equals the exponential. */
  private static final double MIN_ARGUMENT = -40;

  private SoftplusHazard() {}

  public static double computeSoftplus(double argument) {
    return Math.max(argument, 0) + Math.log1p(Math.exp(-Math.abs(argument)));
  }

  public static double computeLogSoftplus(double argument) {
    return argument < MIN_ARGUMENT ? argument : Math.log(computeSoftplus(argument));
  }

  /** The derivative of {@link #computeLogSoftplus}. */
  public static double computeLogDerivative(double argument) {
    return argument < MIN_ARGUMENT ? 1 : computeSigmoid(argument) / computeSoftplus(argument);
  }

  /** The mean of the softplus from {@code level} to {@code level + change}. */
  public static double computeMean(double level, double change) {
    return Math.abs(change) < MIN_CHANGE
        ? computeSoftplus(level + change / 2)
        : (integrateSoftplus(level + change) - integrateSoftplus(level)) / change;
  }

  /** The derivative of {@link #computeMean} by {@code level}. */
  public static double computeLevelDerivative(double level, double change) {
    return Math.abs(change) < MIN_CHANGE
        ? computeSigmoid(level + change / 2)
        : (computeSoftplus(level + change) - computeSoftplus(level)) / change;
  }

  /** The derivative of {@link #computeMean}, whose value is {@code mean}, by {@code change}. */
  public static double computeChangeDerivative(double level, double change, double mean) {
    return Math.abs(change) < MIN_CHANGE
        ? computeSigmoid(level + 2 * change / 3) / 2
        : (computeSoftplus(level + change) - mean) / change;
  }

  /**
   * The integral up to {@code end}, by the Bernoulli series of the dilogarithm and its inversion
   * formula.
   */
  private static double integrateSoftplus(double end) {
    double value = computeSoftplus(-Math.abs(end));
    double square = value * value;
    double oddTerms =
        1 / 36.0
            + square
                * (-1 / 3600.0
                    + square * (1 / 211680.0 + square * (-1 / 10886400.0 + square / 526901760)));
    double integral = value + square * (0.25 + value * oddTerms);
    return end > 0 ? end * end / 2 + Math.PI * Math.PI / 6 - integral : integral;
  }
}
