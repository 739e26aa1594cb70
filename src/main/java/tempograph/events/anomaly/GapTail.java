package tempograph.events.anomaly;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * A generalized Pareto tail of the gaps between a channel's events, in units of the mean gap. Where
 * gaps are heavy-tailed, the variance of counts understates the probability of a long silence.
 *
 * @param logExceedance the log of the fraction of gaps that are above {@code threshold}
 */
record GapTail(double threshold, double logExceedance, double scale, double shape) {
  /** Puts no limit on a score. */
  private static final GapTail NONE = new GapTail(0, 0, 0, 0);

  static final int ARRAY_LENGTH = 4;

  private static final double MIN_THRESHOLD = 2;
  private static final int MIN_EXCEEDANCE_COUNT = 20;
  private static final int MAX_EXCEEDANCE_COUNT = 1000;

  /**
   * A channel whose median gap is longer is periodic, and its few long gaps are faults and not a
   * tail. The median of exponential gaps is 0.69.
   */
  private static final double MAX_MEDIAN_GAP = 0.85;

  /** Fits by probability-weighted moments. A shape below two standard errors is shrunk toward 0. */
  static GapTail estimate(List<CountStream> streams) {
    DoubleStream.Builder longGaps = DoubleStream.builder();
    long gapCount = 0;
    long shortGapCount = 0;
    for (CountStream stream : streams) {
      double[] positions = stream.positions();
      double level = (stream.getEventCount() + 1) / (stream.getExposure() + 1);
      for (int point = 1; point <= stream.getEventCount(); point++) {
        double gap = level * (positions[point + 1] - positions[point]);
        gapCount++;
        shortGapCount += gap < MAX_MEDIAN_GAP ? 1 : 0;
        if (gap > MIN_THRESHOLD) {
          longGaps.add(gap);
        }
      }
    }
    double[] gaps = longGaps.build().toArray();
    int count = Math.min(gaps.length - 1, MAX_EXCEEDANCE_COUNT);
    if (count < MIN_EXCEEDANCE_COUNT || 2 * shortGapCount < gapCount) {
      return NONE;
    }
    Arrays.sort(gaps);
    double threshold = gaps[gaps.length - 1 - count];
    double mean = 0;
    double weightedMean = 0;
    for (int rank = 0; rank < count; rank++) {
      double excess = gaps[gaps.length - 1 - rank] - threshold;
      mean += excess / count;
      weightedMean += excess / count * rank / (count - 1);
    }
    if (!(mean > 2 * weightedMean)) {
      return NONE;
    }
    double estimate = 2 - mean / (mean - 2 * weightedMean);
    double standardError = 1 / Math.sqrt(count);
    double shape = Math.clamp(2 * (estimate - standardError), 0, Math.max(estimate, 0));
    return new GapTail(threshold, Math.log((double) count / gapCount), mean * (1 - shape), shape);
  }

  void write(DoubleBuffer values) {
    values.put(threshold).put(logExceedance).put(scale).put(shape);
  }

  static GapTail read(DoubleBuffer values) {
    return new GapTail(values.get(), values.get(), values.get(), values.get());
  }

  /** Minus the log of the probability that one of {@code gapCount} gaps exceeds {@code gap}. */
  double computeScore(double gap, int gapCount) {
    if (equals(NONE)) {
      return Double.POSITIVE_INFINITY;
    }
    double excess = Math.max(gap - threshold, 0) / scale;
    return (shape > 0 ? Math.log1p(shape * excess) / shape : excess)
        - logExceedance
        - Math.log(gapCount);
  }
}
