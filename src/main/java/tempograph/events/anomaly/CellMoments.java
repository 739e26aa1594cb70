package tempograph.events.anomaly;

import java.util.Arrays;

/** The central moments of the counts in cells of one width, each about its own stream's mean. */
final class CellMoments {
  /** The width of the confidence limits, in standard errors. */
  private static final double CONFIDENCE_WIDTH = 2;

  private double degreesOfFreedom;
  private double poissonSquareSum;
  private double squareSum;
  private double cubeSum;
  private double squaredMeanSum;
  private double cubedMeanSum;

  /** Over pairs of adjacent cells: the squared differences of their counts, and the counts. */
  private double pairSquareSum;

  private double pairCountSum;

  /**
   * Adds one stream. Of its {@code cellCount} cells, {@code occupiedCount} are in {@code counts},
   * with ascending indices in {@code cells}.
   */
  void addStream(long[] cells, int[] counts, int occupiedCount, long cellCount) {
    long eventCount = Arrays.stream(counts, 0, occupiedCount).asLongStream().sum();
    double mean = (double) eventCount / cellCount;
    double emptyCount = (double) (cellCount - occupiedCount);
    squareSum += emptyCount * mean * mean;
    cubeSum -= emptyCount * mean * mean * mean;
    for (int index = 0; index < occupiedCount; index++) {
      double deviation = counts[index] - mean;
      squareSum += deviation * deviation;
      cubeSum += deviation * deviation * deviation;
      if (cells[index] / 2 < cellCount / 2) {
        boolean followsSibling = index > 0 && cells[index - 1] / 2 == cells[index] / 2;
        pairSquareSum +=
            counts[index] * (counts[index] - (followsSibling ? 2.0 * counts[index - 1] : 0));
        pairCountSum += counts[index];
      }
    }
    poissonSquareSum += (double) (cellCount - 1) * mean;
    squaredMeanSum += (double) cellCount * mean * mean;
    cubedMeanSum += (double) cellCount * mean * mean * mean;
    degreesOfFreedom += (double) Math.min(cellCount - 1, eventCount);
  }

  double getDegreesOfFreedom() {
    return degreesOfFreedom;
  }

  double getLowerFanoFactor() {
    return squareSum / poissonSquareSum / getConfidenceFactor();
  }

  double getUpperFanoFactor() {
    return squareSum / poissonSquareSum * getConfidenceFactor();
  }

  /**
   * The part of the Fano factor that adjacent cells share, and that is thus due to slow changes of
   * the rate and not to clusters; 0 unless it is significant.
   */
  double getSharedFanoFactor() {
    double allanFactor = Math.max(1, pairSquareSum / pairCountSum);
    return getLowerFanoFactor() > allanFactor ? squareSum / poissonSquareSum - allanFactor : 0;
  }

  /** The variance of the relative rate that gives {@link #getSharedFanoFactor}. */
  double getRateVariance() {
    return getSharedFanoFactor() * poissonSquareSum / squaredMeanSum;
  }

  private double getConfidenceFactor() {
    return 1 + CONFIDENCE_WIDTH * Math.sqrt(2 / degreesOfFreedom);
  }

  /**
   * The third cumulant over the mean, without the part of a log-normal rate with {@link
   * #getRateVariance}. Wide cells make it very noisy, hence the lower limit.
   */
  double getLowerThirdCumulantRatio() {
    double variance = 18 * squaredMeanSum + 6 * Math.pow(getUpperFanoFactor(), 3) * cubedMeanSum;
    return (cubeSum - CONFIDENCE_WIDTH * Math.sqrt(variance)) / poissonSquareSum
        - 3 * getSharedFanoFactor() * squareSum / poissonSquareSum;
  }
}
