package tempograph.series.ensemble;

import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import org.apache.commons.numbers.gamma.InverseErfc;
import tempograph.math.ArrayMath;

/**
 * The distribution of standardized forecast errors: Tukey's h distribution, with a scale per step.
 *
 * @param stepScales by step; later steps take the last
 * @param tail the parameter h, which is 0 for a normal distribution
 */
@SuppressWarnings("ArrayRecordComponent")
public record Calibration(double[] stepScales, double tail) {
  public static final Calibration NORMAL = new Calibration(new double[] {1}, 0);

  /** The scale is below 1, since the deviations include the members' spread and heavy tails. */
  static final Calibration PRIOR = new Calibration(new double[] {0.9}, 0.05);

  /** The scale is matched at this coverage, and the tail by the ratio of the other two. */
  private static final double MATCHED_LEVEL = 0.9, INNER_LEVEL = 0.7, OUTER_LEVEL = 0.97;

  private static final double MAX_TAIL = 0.3;

  /** The prior's weight, in independent errors. */
  private static final double PRIOR_ERROR_COUNT = 25;

  /** The validation rows are one regime, which the future need not repeat. */
  private static final double MAX_SAMPLE_WEIGHT = 0.4;

  /** Series are correlated, so at most this many count as independent. */
  private static final int MAX_INDEPENDENT_SERIES = 6;

  /**
   * Fits the distribution to validation errors. The log scale is linear in the log of the step.
   *
   * @param magnitudes by step: the absolute standardized errors of all series and origins
   * @param rowCount the number of validation rows
   */
  static Calibration estimate(double[][] magnitudes, int rowCount, int seriesCount) {
    int stepCount = magnitudes.length;
    if (Arrays.stream(magnitudes)
        .anyMatch(step -> step.length == 0 || ArrayMath.computeQuantile(step, INNER_LEVEL) == 0)) {
      return PRIOR;
    }
    var logSteps = new double[stepCount];
    var logQuantiles = new double[stepCount];
    double logRatio = 0;
    for (int step = 0; step < stepCount; step++) {
      logSteps[step] = Math.log(step + 1);
      logQuantiles[step] = Math.log(ArrayMath.computeQuantile(magnitudes[step], MATCHED_LEVEL));
      logRatio +=
          Math.log(
                  ArrayMath.computeQuantile(magnitudes[step], OUTER_LEVEL)
                      / ArrayMath.computeQuantile(magnitudes[step], INNER_LEVEL))
              / stepCount;
    }
    double errorCount = (double) rowCount * Math.min(seriesCount, MAX_INDEPENDENT_SERIES);
    double inner = NORMAL.getQuantile((1 + INNER_LEVEL) / 2),
        outer = NORMAL.getQuantile((1 + OUTER_LEVEL) / 2);
    double sampleTail = 2 * (logRatio - Math.log(outer / inner)) / (outer * outer - inner * inner);
    var shape =
        new Calibration(
            NORMAL.stepScales, Math.clamp(shrink(sampleTail, PRIOR.tail, errorCount), 0, MAX_TAIL));
    double[] scores = ArrayMath.standardize(logSteps);
    double slope = dot(scores, logQuantiles) / stepCount;
    double probability = (1 + MATCHED_LEVEL) / 2;
    double priorLogQuantile = Math.log(PRIOR.getScale(0) * PRIOR.getQuantile(probability));
    var scales = new double[stepCount];
    for (int step = 0; step < stepCount; step++) {
      // The errors of consecutive origins overlap in all but one row.
      double logQuantile =
          shrink(
              ArrayMath.computeMean(logQuantiles) + slope * scores[step],
              priorLogQuantile,
              errorCount / (step + 1));
      scales[step] = Math.exp(logQuantile) / shape.getQuantile(probability);
    }
    return new Calibration(scales, shape.tail);
  }

  private static double shrink(double estimate, double prior, double errorCount) {
    return prior
        + MAX_SAMPLE_WEIGHT * (estimate - prior) * errorCount / (errorCount + PRIOR_ERROR_COUNT);
  }

  public double getScale(int step) {
    return stepScales[Math.min(step, stepScales.length - 1)];
  }

  /** Returns the quantile at {@code probability} for a scale of 1. */
  public double getQuantile(double probability) {
    double score = -Math.sqrt(2) * InverseErfc.value(2 * probability);
    return score * Math.exp(tail * score * score / 2);
  }
}
