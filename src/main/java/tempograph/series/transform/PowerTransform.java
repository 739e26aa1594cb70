package tempograph.series.transform;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;

/**
 * The identity, the square root or the logarithm of {@code value + offset}.
 *
 * @param power 1, 0.5 or 0
 * @param floor the lower limit of the logarithm's argument
 */
public record PowerTransform(double power, double offset, double floor) {
  public static final PowerTransform IDENTITY = new PowerTransform(1, 0, 0);
  public static final PowerTransform LOG = new PowerTransform(0, 0, 0);
  private static final PowerTransform SQUARE_ROOT = new PowerTransform(0.5, 0, 0);

  /** A power below 1 must raise the log-likelihood by this much per row, and by the total. */
  private static final double MIN_GAIN_PER_ROW = 0.01, MIN_TOTAL_GAIN = 3;

  /** As fractions of the mean: the Jacobian's lower limit, and the shifted logarithm's offset. */
  private static final double JACOBIAN_FLOOR = 0.02, LOG_OFFSET = 0.1;

  public PowerTransform {
    if (power != 1 && power != 0.5 && power != 0) {
      throw new IllegalArgumentException("the power must be 1, 0.5 or 0, not " + power);
    }
  }

  /** Maximizes the Laplace profile likelihood of the differences, with the Jacobian. */
  public static PowerTransform select(SeriesColumns data, int series) {
    double[] values = data.values()[series];
    int[] rows =
        IntStream.range(1, values.length).filter(row -> data.hasDifference(series, row)).toArray();
    double minimum = Arrays.stream(values).min().orElseThrow();
    if (minimum < 0 || rows.length < 2) {
      return IDENTITY;
    }
    double minMidpoint = JACOBIAN_FLOOR * ArrayMath.computeMean(values);
    double meanLog = 0;
    for (int row : rows) {
      meanLog += Math.log(Math.max((values[row] + values[row - 1]) / 2, minMidpoint)) / rows.length;
    }
    double margin = Math.max(MIN_GAIN_PER_ROW, MIN_TOTAL_GAIN / rows.length);
    var log = new PowerTransform(0, 0, minimum / 2);
    double[] scores = {
      -IDENTITY.computeLogDispersion(values, rows),
      -SQUARE_ROOT.computeLogDispersion(values, rows) - meanLog / 2 - Math.log(2) - margin,
      minimum > 0
          ? -log.computeLogDispersion(values, rows) - meanLog - margin
          : Double.NEGATIVE_INFINITY
    };
    return List.of(IDENTITY, SQUARE_ROOT, log).get(ArrayMath.findMaxIndex(scores));
  }

  /** Returns a logarithm that admits zeros, or the identity if any value is negative. */
  public static PowerTransform createShiftedLog(double[] values) {
    double offset = LOG_OFFSET * ArrayMath.computeMean(values);
    return offset > 0 && Arrays.stream(values).allMatch(value -> value >= 0)
        ? new PowerTransform(0, offset, offset)
        : IDENTITY;
  }

  private double computeLogDispersion(double[] values, int[] rows) {
    double[] transformed = applyAll(values);
    var differences = new double[rows.length];
    Arrays.setAll(differences, i -> transformed[rows[i]] - transformed[rows[i] - 1]);
    double mean = ArrayMath.computeMean(differences);
    double sum = 0;
    for (double difference : differences) {
      sum += Math.abs(difference - mean);
    }
    return Math.log(sum);
  }

  public double apply(double value) {
    if (power == 1) {
      return value;
    }
    double shifted = Math.max(value + offset, floor);
    return power == 0 ? Math.log(shifted) : Math.sqrt(shifted);
  }

  public double[] applyAll(double[] values) {
    var transformed = new double[values.length];
    for (int index = 0; index < values.length; index++) {
      transformed[index] = apply(values[index]);
    }
    return transformed;
  }

  public double invert(double transformed) {
    if (power == 1) {
      return transformed;
    }
    return (power == 0 ? Math.exp(transformed) : Math.pow(Math.max(transformed, 0), 2)) - offset;
  }

  /** Returns the change of {@code value} per unit of its transform. */
  public double getInverseSlope(double value) {
    return power == 1 ? 1 : power == 0 ? invert(apply(value)) + offset : 2 * apply(value);
  }
}
