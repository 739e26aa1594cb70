package tempograph.events.model.hawkes;

import java.util.Arrays;

/**
 * One regressor of a {@link RateRegression}: a rate that is known up to its weight.
 *
 * @param rows ascending; it is 0 at the other events
 * @param exposure its integral over the observed time, plus the rate parameter of a gamma prior
 * @param priorCount the pseudocount of that prior, which keeps the weight positive
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never modified.
record RateColumn(int[] rows, double[] values, double exposure, double priorCount) {
  private static final int MAX_ITERATIONS = 30;
  private static final double RELATIVE_TOLERANCE = 1e-2;

  /** A column with many positive {@code values} keeps its zeros, since dense loops are faster. */
  static RateColumn of(double[] values, double exposure) {
    var rows = new int[values.length];
    int count = 0;
    for (int row = 0; row < values.length; row++) {
      rows[count] = row;
      count += values[row] > 0 ? 1 : 0;
    }
    if (2 * count > values.length) {
      for (int row = 0; row < rows.length; row++) {
        rows[row] = row;
      }
      return new RateColumn(rows, values, exposure, 0);
    }
    var positive = new double[count];
    for (int index = 0; index < count; index++) {
      positive[index] = values[rows[index]];
    }
    return new RateColumn(Arrays.copyOf(rows, count), positive, exposure, 0);
  }

  RateColumn addPrior(double count, double priorExposure) {
    return new RateColumn(rows, values, exposure + priorExposure, priorCount + count);
  }

  double computeDot(double[] dense) {
    // Independent sums let the additions overlap.
    double sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
    int index = 0;
    if (rows.length == dense.length) {
      for (; index < values.length - 3; index += 4) {
        sum0 += values[index] * dense[index];
        sum1 += values[index + 1] * dense[index + 1];
        sum2 += values[index + 2] * dense[index + 2];
        sum3 += values[index + 3] * dense[index + 3];
      }
    }
    for (; index < values.length - 1; index += 2) {
      sum0 += values[index] * dense[rows[index]];
      sum1 += values[index + 1] * dense[rows[index + 1]];
    }
    return sum0
        + sum1
        + sum2
        + sum3
        + (index < values.length ? values[index] * dense[rows[index]] : 0);
  }

  void addTo(double weight, double[] dense) {
    if (weight != 0 && rows.length == dense.length) {
      for (int row = 0; row < dense.length; row++) {
        dense[row] += weight * values[row];
      }
    } else if (weight != 0) {
      for (int index = 0; index < rows.length; index++) {
        dense[rows[index]] += weight * values[index];
      }
    }
  }

  /** The change in log-likelihood if {@code weight} times this column is added to {@code rates}. */
  double computeGain(double weight, double[] rates) {
    var sum = new LogSum();
    for (int index = 0; index < rows.length; index++) {
      // The bound absorbs rounding when a negative weight removes nearly all of a rate.
      sum.add(Math.max(1 + weight * values[index] / rates[rows[index]], 1e-12));
    }
    return sum.getSum() - weight * exposure;
  }

  /** The non-negative weight that maximizes {@link #computeGain}. */
  double fitWeight(double[] rates) {
    var ratios = new double[rows.length];
    double slopeAtZero = -exposure;
    for (int index = 0; index < rows.length; index++) {
      ratios[index] = values[index] / rates[rows[index]];
      slopeAtZero += ratios[index];
    }
    if (slopeAtZero <= 0 || exposure <= 0) {
      return 0;
    }
    // The attributed minus the expected events are concave in the weight, so Newton's method
    // descends monotonically from this upper bound to their positive root.
    double weight = rows.length / exposure;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      double excess = -exposure;
      double slope = -exposure;
      for (double ratio : ratios) {
        double inverse = 1 / (1 + weight * ratio);
        excess += ratio * inverse;
        slope += ratio * inverse * inverse;
      }
      double relativeStep = slope < 0 ? Math.min(excess / slope, 1) : 0;
      weight *= 1 - relativeStep;
      if (relativeStep < RELATIVE_TOLERANCE) {
        break;
      }
    }
    return weight;
  }

  /** A sum of logarithms that takes a logarithm only when the product nears overflow. */
  static final class LogSum {
    private double sum;
    private double product = 1;

    void add(double value) {
      product *= value;
      if (product > 1e150 || product < 1e-150) {
        sum += Math.log(product);
        product = 1;
      }
    }

    double getSum() {
      return sum + Math.log(product);
    }
  }
}
