package tempograph.math;

import java.util.function.DoubleUnaryOperator;

/**
 * Cubic interpolation of {@link NormalTail} and of the normal density, which saves an exponential.
 */
public final class NormalTable {
  /** Beyond this score each is taken as constant, which is right within 1e-14. */
  private static final int MAX_SCORE = 8;

  private static final int PIECES_PER_UNIT = 32;

  public static final NormalTable TAIL =
      new NormalTable(
          score -> Math.exp(NormalTail.computeLogTail(score)), score -> -computeDensity(score));
  public static final NormalTable DENSITY =
      new NormalTable(NormalTable::computeDensity, score -> -score * computeDensity(score));

  private final double[] coefficients = new double[4 * (2 * MAX_SCORE * PIECES_PER_UNIT + 1)];

  private NormalTable(DoubleUnaryOperator value, DoubleUnaryOperator slope) {
    double width = 1.0 / PIECES_PER_UNIT;
    for (int offset = 0; offset < coefficients.length; offset += 4) {
      double left = offset / 4.0 * width - MAX_SCORE;
      double rise = value.applyAsDouble(left + width) - value.applyAsDouble(left);
      double before = width * slope.applyAsDouble(left);
      double after = width * slope.applyAsDouble(left + width);
      coefficients[offset] = value.applyAsDouble(left);
      coefficients[offset + 1] = before;
      coefficients[offset + 2] = 3 * rise - 2 * before - after;
      coefficients[offset + 3] = before + after - 2 * rise;
    }
  }

  private static double computeDensity(double score) {
    return Math.exp(-score * score / 2) / Math.sqrt(2 * Math.PI);
  }

  public double evaluate(double score) {
    if (score >= MAX_SCORE) {
      return 0;
    }
    if (score <= -MAX_SCORE) {
      return coefficients[0];
    }
    double position = (score + MAX_SCORE) * PIECES_PER_UNIT;
    int piece = (int) position;
    double fraction = position - piece;
    int offset = 4 * piece;
    return coefficients[offset]
        + fraction
            * (coefficients[offset + 1]
                + fraction * (coefficients[offset + 2] + fraction * coefficients[offset + 3]));
  }
}
