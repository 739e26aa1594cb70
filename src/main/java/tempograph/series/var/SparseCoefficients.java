package tempograph.series.var;

import java.util.Arrays;
import tempograph.math.VectorMath;

/** The nonzero coefficients of each target. A row index identifies one lag of one source. */
public final class SparseCoefficients {
  private static final int INITIAL_CAPACITY = 4;

  private final int[][] rows;
  private final double[][] weights;
  private final int[] counts;

  /** Creates an empty set of coefficients. */
  public SparseCoefficients(int targetCount) {
    rows = new int[targetCount][INITIAL_CAPACITY];
    weights = new double[targetCount][INITIAL_CAPACITY];
    counts = new int[targetCount];
  }

  /** Converts dense {@code coefficients}, indexed by row and target. */
  public static SparseCoefficients of(double[] coefficients, int targetCount) {
    var sparse = new SparseCoefficients(targetCount);
    for (int row = 0; row * targetCount < coefficients.length; row++) {
      for (int target = 0; target < targetCount; target++) {
        sparse.add(row, target, coefficients[row * targetCount + target]);
      }
    }
    return sparse;
  }

  /** A target's rows must be added in ascending order. */
  public void add(int row, int target, double weight) {
    if (weight == 0) {
      return;
    }
    int index = counts[target]++;
    if (index == rows[target].length) {
      rows[target] = Arrays.copyOf(rows[target], 2 * index);
      weights[target] = Arrays.copyOf(weights[target], 2 * index);
    }
    rows[target][index] = row;
    weights[target][index] = weight;
  }

  /**
   * Adds a target's weighted rows to {@code sum}. Row 0 is {@code values[offset]}, and rows past
   * the end of {@code values} count as zero.
   */
  public void addTo(int target, double[][] values, int offset, double[] sum) {
    int count = counts[target];
    while (count > 0 && offset + rows[target][count - 1] >= values.length) {
      count--;
    }
    VectorMath.addRows(weights[target], rows[target], count, values, offset, sum);
  }
}
