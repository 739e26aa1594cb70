package tempograph.math;

/** Reductions and element-wise operations on arrays of doubles. */
public final class ArrayMath {
  private ArrayMath() {}

  public static double sum(double[] values) {
    double sum = 0;
    for (double value : values) {
      sum += value;
    }
    return sum;
  }

  /** The first index of the maximum. */
  public static int findMaxIndex(double[] values) {
    int maxIndex = 0;
    for (int index = 1; index < values.length; index++) {
      maxIndex = values[index] > values[maxIndex] ? index : maxIndex;
    }
    return maxIndex;
  }

  /** Replaces {@code logits} with their softmax, and returns their log-sum-exp. */
  public static double applySoftmax(double[] logits) {
    double maximum = logits[findMaxIndex(logits)];
    for (int index = 0; index < logits.length; index++) {
      logits[index] = logits[index] == maximum ? 1 : Math.exp(logits[index] - maximum);
    }
    double sum = sum(logits);
    for (int index = 0; index < logits.length; index++) {
      logits[index] /= sum;
    }
    return maximum + Math.log(sum);
  }

  /** Each element plus all elements before it. */
  public static double[] computePrefixSums(double[] values) {
    double[] sums = values.clone();
    for (int index = 1; index < sums.length; index++) {
      sums[index] += sums[index - 1];
    }
    return sums;
  }

  /** The first index of {@code sorted} whose element exceeds {@code value}, or else the last. */
  public static int findFirstAbove(double[] sorted, double value) {
    int low = 0;
    for (int high = sorted.length - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] > value) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  public static void addTo(double[] sums, double[] values) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += values[i];
    }
  }

  public static double computeMean(double[] values) {
    return sum(values) / values.length;
  }

  /** Returns the population standard deviation, which is exactly 0 for equal values. */
  public static double computeStandardDeviation(double[] values) {
    double sum = 0;
    for (double value : values) {
      sum += value - values[0];
    }
    double mean = values[0] + sum / values.length;
    double squaredSum = 0;
    for (double value : values) {
      squaredSum += (value - mean) * (value - mean);
    }
    return Math.sqrt(squaredSum / values.length);
  }

  /** Returns {@code (values - mean) / deviation}, or zeros if all values are equal. */
  public static double[] standardize(double[] values) {
    double mean = computeMean(values);
    double deviation = computeStandardDeviation(values);
    var scores = new double[values.length];
    for (int index = 0; deviation > 0 && index < scores.length; index++) {
      scores[index] = (values[index] - mean) / deviation;
    }
    return scores;
  }

  /** Returns the autocorrelation at lag 1, or 0 if all values are equal. */
  public static double computeAutocorrelation(double[] values) {
    double[] scores = standardize(values);
    return VectorMath.dot(scores, 0, scores, 1, scores.length - 1) / scores.length;
  }

  /** Returns the differences of consecutive values, of which there is one fewer. */
  public static double[] computeDifferences(double[] values) {
    var differences = new double[values.length - 1];
    for (int index = 0; index < differences.length; index++) {
      differences[index] = values[index + 1] - values[index];
    }
    return differences;
  }

  /** Returns the quantile at {@code probability}, by linear interpolation. */
  public static double computeQuantile(double[] values, double probability) {
    double[] partitioned = values.clone();
    double position = probability * (values.length - 1);
    int rank = (int) position;
    partitionAtRank(partitioned, rank);
    double lower = partitioned[rank];
    double upper = partitioned[(int) Math.ceil(position)];
    for (int index = rank + 2; index < partitioned.length; index++) {
      upper = partitioned[index] < upper ? partitioned[index] : upper;
    }
    return lower + position % 1 * (upper - lower);
  }

  /** Quickselect: no value before {@code rank} exceeds the one there, and none after is lower. */
  private static void partitionAtRank(double[] values, int rank) {
    for (int low = 0, high = values.length - 1; low < high; ) {
      double pivot = values[rank];
      int left = low, right = high;
      while (left <= right) {
        while (values[left] < pivot) {
          left++;
        }
        while (values[right] > pivot) {
          right--;
        }
        if (left <= right) {
          double swapped = values[left];
          values[left++] = values[right];
          values[right--] = swapped;
        }
      }
      low = right < rank ? left : low;
      high = left > rank ? right : high;
    }
  }

  /** Returns the transpose of a matrix that has at least one row. */
  public static double[][] transpose(double[][] matrix) {
    var transposed = new double[matrix[0].length][matrix.length];
    for (int row = 0; row < matrix.length; row++) {
      for (int column = 0; column < transposed.length; column++) {
        transposed[column][row] = matrix[row][column];
      }
    }
    return transposed;
  }
}
