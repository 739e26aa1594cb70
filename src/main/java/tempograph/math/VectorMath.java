package tempograph.math;

/** Products and sums of vectors, which may lie inside longer arrays. */
public final class VectorMath {
  private VectorMath() {}

  public static double dot(double[] left, double[] right) {
    return dot(left, 0, right, 0, left.length);
  }

  /** Four sums, so that each addition need not wait for the last. */
  public static double dot(
      double[] left, int leftOffset, double[] right, int rightOffset, int count) {
    double sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
    int offset = 0;
    for (; offset <= count - 4; offset += 4) {
      sum0 += left[leftOffset + offset] * right[rightOffset + offset];
      sum1 += left[leftOffset + offset + 1] * right[rightOffset + offset + 1];
      sum2 += left[leftOffset + offset + 2] * right[rightOffset + offset + 2];
      sum3 += left[leftOffset + offset + 3] * right[rightOffset + offset + 3];
    }
    for (; offset < count; offset++) {
      sum0 += left[leftOffset + offset] * right[rightOffset + offset];
    }
    return (sum0 + sum1) + (sum2 + sum3);
  }

  public static double computeNorm(double[] vector) {
    return Math.sqrt(dot(vector, vector));
  }

  public static void addScaled(double factor, double[] values, double[] sum) {
    for (int offset = 0; offset < values.length; offset++) {
      sum[offset] += factor * values[offset];
    }
  }

  /**
   * Adds {@code rows[offset + indices[k]]} times {@code factors[k]}, for the first {@code count}.
   * Each row is an array of its own, since the JIT vectorises only loops with one index.
   */
  public static void addRows(
      double[] factors, int[] indices, int count, double[][] rows, int offset, double[] sum) {
    int k = 0;
    for (; k <= count - 4; k += 4) {
      addFour(
          factors,
          k,
          rows[offset + indices[k]],
          rows[offset + indices[k + 1]],
          rows[offset + indices[k + 2]],
          rows[offset + indices[k + 3]],
          sum);
    }
    for (; k < count; k++) {
      addScaled(factors[k], rows[offset + indices[k]], sum);
    }
  }

  private static void addFour(
      double[] factors,
      int from,
      double[] row0,
      double[] row1,
      double[] row2,
      double[] row3,
      double[] sum) {
    double factor0 = factors[from], factor1 = factors[from + 1];
    double factor2 = factors[from + 2], factor3 = factors[from + 3];
    for (int offset = 0; offset < sum.length; offset++) {
      sum[offset] +=
          (factor0 * row0[offset] + factor1 * row1[offset])
              + (factor2 * row2[offset] + factor3 * row3[offset]);
    }
  }

  /**
   * Adds the element-wise product of each {@code weights[k]} and {@code rows[offset + indices[k]]}.
   */
  public static void addRowProducts(
      double[][] weights, int[] indices, double[][] rows, int offset, double[] sum) {
    int k = 0;
    for (; k <= indices.length - 4; k += 4) {
      addFourProducts(
          weights,
          k,
          rows[offset + indices[k]],
          rows[offset + indices[k + 1]],
          rows[offset + indices[k + 2]],
          rows[offset + indices[k + 3]],
          sum);
    }
    for (; k < indices.length; k++) {
      double[] factors = weights[k], row = rows[offset + indices[k]];
      for (int index = 0; index < sum.length; index++) {
        sum[index] += factors[index] * row[index];
      }
    }
  }

  private static void addFourProducts(
      double[][] weights,
      int from,
      double[] row0,
      double[] row1,
      double[] row2,
      double[] row3,
      double[] sum) {
    double[] weights0 = weights[from], weights1 = weights[from + 1];
    double[] weights2 = weights[from + 2], weights3 = weights[from + 3];
    for (int index = 0; index < sum.length; index++) {
      sum[index] +=
          (weights0[index] * row0[index] + weights1[index] * row1[index])
              + (weights2[index] * row2[index] + weights3[index] * row3[index]);
    }
  }

  /** The columns of a row-major matrix. */
  public static double[][] splitColumns(double[] matrix, int count) {
    var columns = new double[count][matrix.length / count];
    for (int column = 0; column < count; column++) {
      for (int row = 0; row < columns[column].length; row++) {
        columns[column][row] = matrix[row * count + column];
      }
    }
    return columns;
  }

  /** Adds {@code factor} times the {@code count} values from {@code from} on to the sum's first. */
  public static void addScaled(double factor, double[] values, int from, int count, double[] sum) {
    for (int offset = 0; offset < count; offset++) {
      sum[offset] += factor * values[from + offset];
    }
  }

  public static void addSquaredDifferences(double[] values, double[] centers, double[] sums) {
    for (int index = 0; index < sums.length; index++) {
      double difference = values[index] - centers[index];
      sums[index] += difference * difference;
    }
  }
}
