package tempograph.compute.kernel;

/** The rate {@code exp(level + slope * t)}. See {@link LossKernels#EXPONENT_BOUND}. */
public final class GompertzHazard {
  /** Below this {@code |slope * wait|}, a Taylor series avoids cancellation. */
  private static final double TAYLOR_THRESHOLD = 1e-4;

  private GompertzHazard() {}

  /** The rate's integral from 0 to {@code wait}. */
  public static double computeCumulativeHazard(double level, double slope, double wait) {
    return computeInitialRate(level) * wait * computeMeanExp(computeExponent(slope, wait));
  }

  public static double computeLogRate(double level, double slope, double wait) {
    return Math.min(level, LossKernels.EXPONENT_BOUND) + computeExponent(slope, wait);
  }

  /** The derivative of {@link #computeCumulativeHazard} with respect to {@code slope}. */
  public static double computeSlopeDerivative(double level, double slope, double wait) {
    double exponent = computeExponent(slope, wait);
    double meanDerivative =
        Math.abs(exponent) < TAYLOR_THRESHOLD
            ? 0.5 + exponent / 3
            : (Math.exp(exponent) - computeMeanExp(exponent)) / exponent;
    return computeInitialRate(level) * wait * wait * meanDerivative;
  }

  private static double computeInitialRate(double level) {
    return Math.exp(Math.min(level, LossKernels.EXPONENT_BOUND));
  }

  private static double computeExponent(double slope, double wait) {
    return Math.min(slope * wait, LossKernels.EXPONENT_BOUND);
  }

  /** The mean of {@code exp} from 0 to {@code exponent}. */
  private static double computeMeanExp(double exponent) {
    return Math.abs(exponent) < TAYLOR_THRESHOLD
        ? 1 + exponent / 2
        : Math.expm1(exponent) / exponent;
  }
}
