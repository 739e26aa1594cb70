package tempograph.events.anomaly;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How much a channel's counts vary within a stream, at each time scale. A scale is a cell width in
 * expected counts, and each is twice the one before.
 */
final class Dispersion {
  private static final int MIN_WIDTH_EXPONENT = -2;
  private static final int SCALE_COUNT = 48;

  /** A stored reference has too few events for an estimate at any wider scale. */
  private static final int STORED_SCALE_COUNT = 24;

  static final int ARRAY_LENGTH = 3 * STORED_SCALE_COUNT;

  /** A scale with fewer degrees of freedom takes the estimate of the next finer scale. */
  private static final int MIN_DEGREES_OF_FREEDOM = 4;

  /**
   * Cell boundaries cut clusters that a short span holds whole, so it is compared with wider cells.
   * That applies up to a width of one expected event, as changes of rate dominate beyond it.
   */
  private static final double CLUSTER_SCALE_FACTOR = 4;

  private static final int BISECTION_STEPS = 30;

  /** Upper limits on the variance of a count over its mean, which is 1 for a Poisson process. */
  private final double[] fanoFactors = new double[SCALE_COUNT];

  private final double[] branchingRatios = new double[SCALE_COUNT];

  /** Of the relative rate, from changes that are slower than the scale. */
  private final double[] rateVariances = new double[SCALE_COUNT];

  /** Lower confidence limits; 0 at a scale without an estimate of its own. */
  private final double[] lowerFanoFactors = new double[SCALE_COUNT];

  private final double[] lowerBranchingRatios = new double[SCALE_COUNT];

  private Dispersion() {}

  /** No Fano factor of the result is below {@code minFanoFactor}. */
  static Dispersion estimate(List<CountStream> streams, double minFanoFactor) {
    var moments = new CellMoments[SCALE_COUNT];
    Arrays.setAll(moments, _ -> new CellMoments());
    streams.forEach(stream -> addStream(stream, moments));
    var dispersion = new Dispersion();
    double fanoFactor = 0;
    double branchingRatio = 0;
    for (int scale = 0; scale < SCALE_COUNT; scale++) {
      if (moments[scale].getDegreesOfFreedom() >= MIN_DEGREES_OF_FREEDOM) {
        double skewRatio = matchThirdCumulant(moments[scale].getLowerThirdCumulantRatio());
        dispersion.lowerFanoFactors[scale] = moments[scale].getLowerFanoFactor();
        dispersion.lowerBranchingRatios[scale] = skewRatio;
        fanoFactor = moments[scale].getUpperFanoFactor();
        double varianceRatio = toBranchingRatio(fanoFactor - moments[scale].getSharedFanoFactor());
        branchingRatio = Math.max(branchingRatio, Math.max(varianceRatio, skewRatio));
        for (int finer = 0; finer <= scale; finer++) {
          dispersion.rateVariances[finer] =
              Math.max(dispersion.rateVariances[finer], moments[scale].getRateVariance());
        }
      }
      dispersion.fanoFactors[scale] = Math.max(fanoFactor, minFanoFactor);
      dispersion.branchingRatios[scale] = branchingRatio;
    }
    return dispersion;
  }

  void write(DoubleBuffer values) {
    listEstimates().forEach(byScale -> values.put(byScale, 0, STORED_SCALE_COUNT));
  }

  private List<double[]> listEstimates() {
    return List.of(fanoFactors, branchingRatios, rateVariances);
  }

  static Dispersion read(DoubleBuffer values) {
    var dispersion = new Dispersion();
    for (double[] byScale : dispersion.listEstimates()) {
      values.get(byScale, 0, STORED_SCALE_COUNT);
      Arrays.fill(byScale, STORED_SCALE_COUNT, SCALE_COUNT, byScale[STORED_SCALE_COUNT - 1]);
    }
    return dispersion;
  }

  /** Counts the events in the occupied cells of the finest scale, then merges pairs of cells. */
  private static void addStream(CountStream stream, CellMoments[] moments) {
    int occupiedCount = stream.getEventCount();
    var cells = new long[occupiedCount];
    var counts = new int[occupiedCount];
    for (int event = 0; event < occupiedCount; event++) {
      cells[event] = (long) Math.scalb(stream.positions()[event + 1], 1 - MIN_WIDTH_EXPONENT);
      counts[event] = 1;
    }
    long cellCount = (long) Math.scalb(stream.getExposure(), -MIN_WIDTH_EXPONENT);
    for (int scale = 0; scale < SCALE_COUNT && cellCount > 1 && occupiedCount > 0; scale++) {
      int mergedCount = 0;
      for (int index = 0; index < occupiedCount && cells[index] / 2 < cellCount; index++) {
        long cell = cells[index] / 2;
        if (mergedCount > 0 && cells[mergedCount - 1] == cell) {
          counts[mergedCount - 1] += counts[index];
        } else {
          cells[mergedCount] = cell;
          counts[mergedCount++] = counts[index];
        }
      }
      occupiedCount = mergedCount;
      moments[scale].addStream(cells, counts, occupiedCount, cellCount);
      cellCount /= 2;
    }
  }

  /** The branching ratio of the generalized Poisson distribution with this Fano factor. */
  static double toBranchingRatio(double fanoFactor) {
    return fanoFactor > 1 ? 1 - 1 / Math.sqrt(fanoFactor) : 0;
  }

  /** Solves {@code (1 + 2 m) / (1 - m)^4 = cumulantRatio} for the branching ratio {@code m}. */
  private static double matchThirdCumulant(double cumulantRatio) {
    double low = 0;
    double high = 1;
    for (int step = 0; step < BISECTION_STEPS; step++) {
      double middle = (low + high) / 2;
      if (1 + 2 * middle < cumulantRatio * Math.pow(1 - middle, 4)) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * The wider of the two at each scale, if {@code other} is significantly wider at any. Otherwise
   * the sampling error of a small log would cost a correct model its power.
   */
  Dispersion widenTo(Dispersion other) {
    if (IntStream.range(0, SCALE_COUNT)
        .allMatch(scale ->
            other.lowerFanoFactors[scale] <= fanoFactors[scale]
                && other.lowerBranchingRatios[scale] <= branchingRatios[scale])) {
      return this;
    }
    var widened = new Dispersion();
    for (int scale = 0; scale < SCALE_COUNT; scale++) {
      widened.fanoFactors[scale] = Math.max(fanoFactors[scale], other.fanoFactors[scale]);
      widened.branchingRatios[scale] =
          Math.max(branchingRatios[scale], other.branchingRatios[scale]);
      widened.rateVariances[scale] = Math.max(rateVariances[scale], other.rateVariances[scale]);
    }
    return widened;
  }

  /** The larger of the estimates at the two scales around {@code exposure}. */
  double getFanoFactor(double exposure) {
    int scale = findScale(exposure);
    return Math.max(fanoFactors[scale], fanoFactors[Math.max(scale - 1, 0)]);
  }

  /**
   * The branching ratio that covers both the variance and the skewness, up to this scale. The
   * skewness reveals rare large clusters among many single events.
   */
  double getBranchingRatio(double exposure) {
    double clusterWidth = Math.min(CLUSTER_SCALE_FACTOR * exposure, Math.nextDown(1.0));
    return branchingRatios[Math.max(findScale(clusterWidth), findScale(exposure) - 1)];
  }

  /** The variance of the relative rate in a span, which {@link #getBranchingRatio} leaves out. */
  double getRateVariance(double exposure) {
    return rateVariances[Math.max(findScale(exposure) - 1, 0)];
  }

  /** The finest scale that is wider than {@code exposure}. */
  private static int findScale(double exposure) {
    return Math.clamp(Math.getExponent(exposure) + 1 - MIN_WIDTH_EXPONENT, 0, SCALE_COUNT - 1);
  }
}
