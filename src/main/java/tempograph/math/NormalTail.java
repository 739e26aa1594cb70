package tempograph.math;

/** The upper tail of the standard normal, with a small relative error at any score. */
public final class NormalTail {
  public static final float LOG_ROOT_TWO_PI = (float) (0.5 * Math.log(2 * Math.PI));
  public static final float DENSITY_AT_ZERO = (float) (1 / Math.sqrt(2 * Math.PI));

  private static final float[] SCALED_TAIL = {
    0.019782078f, -0.08087761f, 0.09559761f, -0.031718023f, 0.06369939f,
    0.05897506f, 0.081603125f, 0.09346636f, 0.09973643f, 0.099735565f
  };

  /** The number of {@link #getCoefficients}. */
  public static final int COEFFICIENT_COUNT = SCALED_TAIL.length;

  private NormalTail() {}

  /**
   * For {@code s >= 0}, the tail over {@code exp(-s * s / 2)} is {@code t} times this polynomial in
   * {@code t = 1 / (1 + s / 4)}, highest power first. A minimax fit, with a relative error below
   * 4e-8.
   */
  public static float[] getCoefficients() {
    return SCALED_TAIL.clone();
  }

  /** The tail beyond {@code |score|}, over {@code exp(-score * score / 2)}. */
  public static double computeScaledTail(double score) {
    double t = 1 / (1 + Math.abs(score) / 4);
    double sum = 0;
    for (float coefficient : SCALED_TAIL) {
      sum = sum * t + coefficient;
    }
    return sum * t;
  }

  /** The probability above {@code |score|}. It may underflow. */
  public static double computeOuterTail(double score) {
    return computeScaledTail(score) * Math.exp(-score * score / 2);
  }

  public static double computeLogTail(double score) {
    double logBeyond = Math.log(computeScaledTail(score)) - score * score / 2;
    return score >= 0 ? logBeyond : Math.log1p(-Math.exp(logBeyond));
  }
}
