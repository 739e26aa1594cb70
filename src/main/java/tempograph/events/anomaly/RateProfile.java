package tempograph.events.anomaly;

import java.util.Arrays;
import tempograph.math.ArrayMath;

/** A channel's mean rate, piecewise constant over the bins of a window that repeats. */
final class RateProfile {
  /** Below this correlation between two halves of a reference, its bins differ by noise. */
  private static final double MIN_CORRELATION = 0.5;

  private final double windowLength;

  /** The expected count from the window's start up to each bin boundary. */
  private final double[] cumulativeCounts;

  /** {@code weights} are proportional to the rates in the bins. */
  RateProfile(double[] weights, double windowLength, double meanRate) {
    this.windowLength = windowLength;
    double scale = meanRate * windowLength / ArrayMath.sum(weights);
    cumulativeCounts = new double[weights.length + 1];
    for (int bin = 0; bin < weights.length; bin++) {
      cumulativeCounts[bin + 1] = cumulativeCounts[bin] + scale * weights[bin];
    }
  }

  static double[] createConstantWeights(int binCount) {
    var weights = new double[binCount];
    Arrays.fill(weights, 1);
    return weights;
  }

  /**
   * Estimates the weights from whole windows. They are shrunk toward a constant by the reliability
   * of the even against the odd windows.
   */
  static double[] estimateWeights(
      ChannelIndex index, int channel, double windowLength, int binCount) {
    var halves = new double[2][binCount];
    double[] times = index.getEventTimes(channel);
    int[] owners = index.getEventTimelines(channel);
    for (int event = 0; event < times.length; event++) {
      double windows = times[event] / windowLength;
      halves[(int) ((owners[event] + (long) windows) % 2)][(int) (windows % 1 * binCount)]++;
    }
    double evenMean = ArrayMath.sum(halves[0]) / binCount;
    double oddMean = ArrayMath.sum(halves[1]) / binCount;
    double covariance = 0;
    double variance = 0;
    for (int bin = 0; bin < binCount; bin++) {
      double even = halves[0][bin] - evenMean;
      double odd = halves[1][bin] - oddMean;
      covariance += even * odd;
      variance += (even * even + odd * odd) / 2;
    }
    double correlation = covariance / variance;
    double reliability = correlation > MIN_CORRELATION ? 2 * correlation / (1 + correlation) : 0;
    var weights = new double[binCount];
    // One pseudocount keeps every rate positive.
    Arrays.setAll(
        weights,
        bin ->
            1
                + reliability * (halves[0][bin] + halves[1][bin])
                + (1 - reliability) * (evenMean + oddMean));
    return weights;
  }

  /** The expected count from time 0 up to {@code time}. */
  double integrate(double time) {
    int binCount = cumulativeCounts.length - 1;
    double windows = time / windowLength;
    double completeWindows = Math.floor(windows);
    double bins = (windows - completeWindows) * binCount;
    int bin = Math.min((int) bins, binCount - 1);
    return completeWindows * cumulativeCounts[binCount]
        + cumulativeCounts[bin]
        + (bins - bin) * (cumulativeCounts[bin + 1] - cumulativeCounts[bin]);
  }
}
