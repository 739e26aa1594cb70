package tempograph.series.transform;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import java.util.List;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;

/**
 * Estimates and tests the seasonal profile of one period. Each cycle of the detrended series gives
 * one estimate of every harmonic, and their variance between cycles measures the noise.
 */
final class SeasonalEstimator {
  /** The harmonic limits of an integer period, and of a fractional one such as a year. */
  private static final int MAX_HARMONICS = 168, MAX_FRACTIONAL_HARMONICS = 26;

  /** The test averages consecutive cycles in this many batches, as cycles may be correlated. */
  private static final int MAX_TEST_BATCHES = 12;

  /** A harmonic is zero if its power is below this multiple of its sampling variance. */
  private static final double SHRINKAGE = 1.5;

  private static final int MIN_POOLED_SERIES = 3;
  private static final double MIN_OBSERVED_FRACTION = 0.75;

  /** The weighted mean of the cycles' coefficients, and its sampling variance by harmonic. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Estimate(double[] mean, double[] variances) {
    /** Shrinks each harmonic toward {@code prior}, by the positive-part James-Stein rule. */
    double[] shrinkToward(double[] prior) {
      double[] shrunk = prior.clone();
      for (int index = 0; index < mean.length; index += 2) {
        double cosine = mean[index] - prior[index], sine = mean[index + 1] - prior[index + 1];
        double power = cosine * cosine + sine * sine;
        double noise = SHRINKAGE * variances[index / 2];
        double gain = power > noise ? 1 - noise / power : 0;
        shrunk[index] += gain * cosine;
        shrunk[index + 1] += gain * sine;
      }
      return shrunk;
    }
  }

  private final double period;
  private final int coefficientCount;

  /** By series, cycle and coefficient. A cycle with too many missing values is empty. */
  private final List<double[][]> cycles;

  /** {@code data} must have at least two cycles. */
  SeasonalEstimator(SeriesColumns data, double period) {
    this.period = period;
    coefficientCount =
        2 * Math.min((int) period / 2, period % 1 == 0 ? MAX_HARMONICS : MAX_FRACTIONAL_HARMONICS);
    double[][] basis = SeasonalProfile.createBasis(period, coefficientCount, data.ticks());
    cycles =
        FitTasks.mapFits(
            data.getSeriesCount(),
            series -> projectCycles(detrend(data.values()[series]), data.missing()[series], basis));
  }

  /** Subtracts the centered moving average of one period, extrapolated linearly at both ends. */
  private double[] detrend(double[] values) {
    int width = (int) Math.round(period);
    int half = width / 2;
    var sums = new double[values.length + 1];
    for (int row = 0; row < values.length; row++) {
      sums[row + 1] = sums[row] + (values[row] - values[0]);
    }
    int last = values.length - 1 - half;
    var trend = new double[values.length];
    for (int row = half; row <= last; row++) {
      double endpointMean =
          width % 2 == 0 ? (values[row - half] + values[row + half]) / 2 - values[0] : 0;
      trend[row] = (sums[row + half + 1] - sums[row - half] - endpointMean) / width;
    }
    int span = Math.min(width, last - half);
    for (int distance = 1; distance <= half; distance++) {
      trend[half - distance] = trend[half] - distance * (trend[half + span] - trend[half]) / span;
      trend[last + distance] = trend[last] + distance * (trend[last] - trend[last - span]) / span;
    }
    Arrays.setAll(trend, row -> values[row] - values[0] - trend[row]);
    return trend;
  }

  private double[][] projectCycles(double[] values, boolean[] missing, double[][] basis) {
    int cycleCount = (int) (values.length / period);
    var projections = new double[cycleCount][0];
    for (int cycle = 0; cycle < cycleCount; cycle++) {
      int first = (int) Math.round(values.length - (cycleCount - cycle) * period);
      int length = (int) Math.round(values.length - (cycleCount - cycle - 1) * period) - first;
      double sum = 0;
      int observedCount = 0;
      for (int row = first; row < first + length; row++) {
        sum += missing[row] ? 0 : values[row];
        observedCount += missing[row] ? 0 : 1;
      }
      if (observedCount < MIN_OBSERVED_FRACTION * length) {
        continue;
      }
      for (int row = first; row < first + length; row++) {
        values[row] = missing[row] ? 0 : values[row] - sum / observedCount;
      }
      projections[cycle] = new double[coefficientCount];
      for (int index = 0; index < coefficientCount; index++) {
        projections[cycle][index] =
            (isNyquist(index / 2) ? 1 : 2)
                * dot(values, first, basis[index], first, length)
                / observedCount;
      }
    }
    return projections;
  }

  private boolean isNyquist(int harmonicIndex) {
    return 2 * (harmonicIndex + 1) == period;
  }

  /** Weights each cycle by {@code exp(-age * discountRate)}, with the age in cycles. */
  private Estimate average(double[][] projections, double discountRate) {
    var mean = new double[coefficientCount];
    var variances = new double[coefficientCount / 2];
    List<double[]> observed = Arrays.stream(projections).filter(cycle -> cycle.length > 0).toList();
    if (observed.size() < 2) {
      return new Estimate(mean, variances);
    }
    var weights = new double[observed.size()];
    Arrays.setAll(weights, cycle -> cycle * discountRate);
    ArrayMath.applySoftmax(weights);
    for (int cycle = 0; cycle < weights.length; cycle++) {
      addScaled(weights[cycle], observed.get(cycle), mean);
    }
    double degreesOfFreedom = 1 / dot(weights, weights) - 1;
    for (int cycle = 0; cycle < weights.length; cycle++) {
      for (int index = 0; index < coefficientCount; index++) {
        double deviation = observed.get(cycle)[index] - mean[index];
        variances[index / 2] += weights[cycle] * deviation * deviation / degreesOfFreedom;
      }
    }
    return new Estimate(mean, variances);
  }

  /**
   * Returns the p-value for no season: the smallest of the harmonics' F tests, with a Bonferroni
   * correction whose weights favor the low harmonics.
   */
  double computePValue(int series) {
    List<double[]> observed =
        Arrays.stream(cycles.get(series)).filter(cycle -> cycle.length > 0).toList();
    int batchCount = Math.min(MAX_TEST_BATCHES, observed.size());
    var batches = new double[batchCount][coefficientCount];
    for (int cycle = 0; cycle < observed.size(); cycle++) {
      addScaled(1, observed.get(cycle), batches[cycle * batchCount / observed.size()]);
    }
    Estimate estimate = average(batches, 0);
    double weightSum = 0;
    double minimum = 1;
    for (int harmonic = 0; harmonic < coefficientCount / 2; harmonic++) {
      weightSum += 1.0 / (harmonic + 1);
      double power = dot(estimate.mean, 2 * harmonic, estimate.mean, 2 * harmonic, 2);
      if (power > 0) {
        double exponent = (1.0 - batchCount) / (isNyquist(harmonic) ? 2 : 1);
        double tail =
            Math.pow(1 + power / estimate.variances[harmonic] / (batchCount - 1), exponent);
        minimum = Math.min(minimum, tail * (harmonic + 1));
      }
    }
    return Math.min(1, minimum * weightSum);
  }

  /**
   * Estimates the profile of the {@code active} series. Each shrinks toward a multiple of their
   * common profile, since a few cycles of one series say little.
   */
  SeasonalProfile estimateProfile(List<Integer> active, double discountRate) {
    List<Estimate> estimates =
        active.stream().map(series -> average(cycles.get(series), discountRate)).toList();
    var common = new double[coefficientCount];
    if (active.size() >= MIN_POOLED_SERIES) {
      common = average(poolCycles(active, estimates), discountRate).shrinkToward(common);
    }
    double commonPower = dot(common, common);
    var coefficients = new double[cycles.size()][coefficientCount];
    for (int index = 0; index < active.size(); index++) {
      Estimate estimate = estimates.get(index);
      var prior = new double[coefficientCount];
      addScaled(commonPower > 0 ? dot(estimate.mean, common) / commonPower : 0, common, prior);
      coefficients[active.get(index)] = estimate.shrinkToward(prior);
    }
    return new SeasonalProfile(period, coefficients);
  }

  /** Sums the series' cycles, each series in units of its noise. */
  private double[][] poolCycles(List<Integer> active, List<Estimate> estimates) {
    var pooled = new double[cycles.getFirst().length][coefficientCount];
    for (int index = 0; index < active.size(); index++) {
      double noise = Math.sqrt(ArrayMath.sum(estimates.get(index).variances));
      double[][] projections = cycles.get(active.get(index));
      for (int cycle = 0; noise > 0 && cycle < pooled.length; cycle++) {
        double[] projection = projections[cycle];
        addScaled(
            1 / noise,
            projection.length == 0 ? estimates.get(index).mean : projection,
            pooled[cycle]);
      }
    }
    return pooled;
  }
}
