package tempograph.series.ensemble;

import java.util.Arrays;

/**
 * What the one-step errors before one origin say about the next ones. Both arrays are by series.
 *
 * @param deviations the local standard deviation
 * @param biases the part of the errors' moving average that their noise does not explain
 */
@SuppressWarnings("ArrayRecordComponent")
record RecentErrors(double[] deviations, double[] biases) {
  /** The number of errors that are read. */
  static final int ROW_COUNT = 48;

  /** The decay of the moving averages per row. */
  private static final double DECAY = 0.9;

  /** The share of the moving average of squares in the variance. */
  private static final double LOCAL_SHARE = 0.9;

  /** Limits the effect of one outlier, as a multiple of the local variance. */
  private static final double MAX_SQUARED_ERROR = 9;

  /** A moving average within two standard errors of zero is no bias. */
  private static final double MIN_SQUARED_BIAS_SCORE = 4;

  /**
   * Reads the errors before index {@code end}. A level shift that all series share is significant
   * sooner in their mean, so each bias is shrunk toward that of the mean.
   *
   * @param errors by series and row; NaN where a value is missing
   * @param trainingDeviations by series: the root mean square of the errors in the training rows
   */
  static RecentErrors summarize(double[][] errors, int end, double[] trainingDeviations) {
    int first = Math.max(0, end - ROW_COUNT);
    var variances = new double[errors.length];
    var means = new double[errors.length];
    var meanScores = new double[end - first];
    for (int series = 0; series < errors.length; series++) {
      double trainingVariance = trainingDeviations[series] * trainingDeviations[series];
      double variance = trainingVariance;
      for (int row = first; row < end; row++) {
        means[series] *= DECAY;
        if (Double.isFinite(errors[series][row]) && variance > 0) {
          double limit = Math.sqrt(MAX_SQUARED_ERROR * variance);
          double error = Math.clamp(errors[series][row], -limit, limit);
          means[series] += (1 - DECAY) * error;
          meanScores[row - first] += error / Math.sqrt(variance) / errors.length;
          variance += (1 - DECAY) * (error * error - variance);
        }
      }
      variances[series] = trainingVariance + LOCAL_SHARE * (variance - trainingVariance);
    }
    double[] deviations = Arrays.stream(variances).map(Math::sqrt).toArray();
    double commonScore = estimateCommonBias(meanScores);
    var biases = new double[errors.length];
    for (int series = 0; series < biases.length; series++) {
      double common = commonScore * deviations[series];
      biases[series] = common + shrinkAverage(means[series] - common, variances[series]);
    }
    return new RecentErrors(deviations, biases);
  }

  private static double estimateCommonBias(double[] meanScores) {
    double average = 0, meanSquare = 0;
    for (double score : meanScores) {
      average += (1 - DECAY) * (score - average);
      meanSquare += score * score / meanScores.length;
    }
    return shrinkAverage(average, meanSquare);
  }

  /** The positive-part James-Stein rule, for a moving average of terms with {@code variance}. */
  private static double shrinkAverage(double average, double variance) {
    double threshold = MIN_SQUARED_BIAS_SCORE * variance * (1 - DECAY) / (1 + DECAY);
    return average * average > threshold ? average - threshold / average : 0;
  }
}
