package tempograph.series.ensemble;

import static tempograph.math.VectorMath.addScaled;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.math.ArrayMath;

/**
 * The linear features of a series' past levels: recent differences, gaps to exponential moving
 * averages, and differences one or more seasons ago. Each is a vector of weights, newest row first.
 */
final class LagBasis {
  private static final int[] AVERAGE_SPANS = {4, 16, 64};
  private static final int BASE_LENGTH = 64, MAX_LENGTH = 700;
  private static final int MAX_CYCLES = 8;

  /** A table with fewer rows gets 2 recent differences in place of 4. */
  private static final int SHORT_TABLE_ROWS = 150;

  /** A table with fewer rows also fits the rows whose history is padded. */
  private static final int PADDED_TABLE_ROWS = 600;

  private static final int WEEK = 7, MONTH = 4 * WEEK, YEAR = 52 * WEEK;

  final List<double[]> features = new ArrayList<>();

  /** The indices of the features that other series see. */
  final int[] sourceFeatures;

  /** The number of rows that the longest feature reads. */
  final int length;

  /** The first row that a fit predicts. */
  final int firstTarget;

  /**
   * Creates the basis for a table of {@code rowCount} rows.
   *
   * @param periods those that get seasonal lags
   * @param isDaily whether to add the same weekday a year ago, which needs only one past year
   */
  LagBasis(int rowCount, List<Integer> periods, boolean isDaily, boolean includesLevel) {
    int differenceCount = rowCount < SHORT_TABLE_ROWS ? 2 : 4;
    int maxPeriod =
        periods.stream()
            .filter(period -> period + 3 <= Math.min(rowCount / 2, MAX_LENGTH))
            .reduce(0, Math::max);
    int lagLimit =
        Math.max(
            Math.max(differenceCount, maxPeriod) + 3,
            Math.min(
                rowCount / 3,
                Math.clamp((long) MAX_CYCLES * maxPeriod + 3, BASE_LENGTH, MAX_LENGTH)));
    boolean hasYear = isDaily && rowCount > YEAR + MONTH;
    length = Math.max(lagLimit, hasYear ? YEAR + MONTH : 0);
    firstTarget = rowCount < PADDED_TABLE_ROWS ? Math.max(3, maxPeriod) + 1 : lagLimit;
    for (int lag = 0; lag < differenceCount; lag++) {
      addContrast(createAverage(lag, 1, 1), createAverage(lag + 1, 1, 1));
    }
    for (int span : AVERAGE_SPANS) {
      if (2 * span <= lagLimit) {
        var weights = new double[Math.min(lagLimit, 4 * span)];
        Arrays.setAll(weights, lag -> -(double) lag / span);
        ArrayMath.applySoftmax(weights);
        addContrast(createAverage(0, 1, 1), weights);
      }
    }
    sourceFeatures = IntStream.of(0, 1, features.size() - 1).distinct().toArray();
    for (int period : periods) {
      int cycleCount = Math.min(MAX_CYCLES, (lagLimit - 3) / period);
      IntStream.of(1, cycleCount)
          .distinct()
          .filter(count -> count > 0 && cycleCount > 0)
          .forEach(count -> addSeasonalLags(period, count));
    }
    if (hasYear) {
      addYearAgo();
    }
    if (includesLevel) {
      features.add(new double[] {1});
    }
  }

  private void addSeasonalLags(int period, int cycleCount) {
    for (int lag = period - 1; lag < period + 2; lag++) {
      addContrast(
          createAverage(lag, cycleCount, period), createAverage(lag + 1, cycleCount, period));
    }
    addContrast(createAverage(0, 1, 1), createAverage(period, cycleCount, period));
  }

  private void addYearAgo() {
    double[] target = createAverage(YEAR - 1, 1, 1);
    double[] weekBefore = createAverage(YEAR, WEEK, 1);
    double[] monthBefore = createAverage(YEAR, MONTH, 1);
    addContrast(target, createAverage(YEAR, 1, 1));
    addContrast(target, weekBefore);
    addContrast(target, monthBefore);
    addContrast(createAverage(YEAR - WEEK, WEEK, 1), weekBefore);
    addContrast(weekBefore, monthBefore);
  }

  /** Returns the weights of the mean of {@code count} lags, {@code stride} rows apart. */
  private static double[] createAverage(int firstLag, int count, int stride) {
    var weights = new double[firstLag + (count - 1) * stride + 1];
    for (int lag = firstLag; lag < weights.length; lag += stride) {
      weights[lag] = 1.0 / count;
    }
    return weights;
  }

  private void addContrast(double[] added, double[] subtracted) {
    double[] weights = Arrays.copyOf(added, Math.max(added.length, subtracted.length));
    addScaled(-1, subtracted, weights);
    features.add(weights);
  }

  /**
   * Returns the values of each feature for the targets from {@code firstRow} on. Rows before the
   * first repeat it.
   */
  List<double[]> computeFeatures(double[] levels, int firstRow) {
    var padded = new double[length + levels.length];
    Arrays.fill(padded, 0, length, levels[0]);
    System.arraycopy(levels, 0, padded, length, levels.length);
    var lagged = new double[levels.length - firstRow];
    var columns = new ArrayList<double[]>();
    features.forEach(_ -> columns.add(new double[lagged.length]));
    for (int lag = 0; lag < length; lag++) {
      boolean isCopied = false;
      for (int feature = 0; feature < columns.size(); feature++) {
        double[] weights = features.get(feature);
        if (lag < weights.length && weights[lag] != 0) {
          if (!isCopied) {
            // The JIT vectorises only loops with one index.
            System.arraycopy(padded, length + firstRow - 1 - lag, lagged, 0, lagged.length);
            isCopied = true;
          }
          addScaled(weights[lag], lagged, columns.get(feature));
        }
      }
    }
    return columns;
  }

  /** Returns the weights on {@code rowCount} levels, oldest first, of a combination of features. */
  double[] combineFeatures(double[] coefficients, int rowCount) {
    var combined = new double[rowCount];
    for (int feature = 0; feature < features.size(); feature++) {
      double[] weights = features.get(feature);
      for (int lag = 0; coefficients[feature] != 0 && lag < weights.length; lag++) {
        combined[rowCount - 1 - lag] += coefficients[feature] * weights[lag];
      }
    }
    return combined;
  }

  /** Returns the source features as {@link RidgeDynamics#sourceBasis}. */
  double[][] createSourceBasis() {
    int rowCount =
        Arrays.stream(sourceFeatures)
            .map(feature -> features.get(feature).length)
            .max()
            .orElseThrow();
    var basis = new double[sourceFeatures.length][];
    for (int index = 0; index < basis.length; index++) {
      var coefficients = new double[features.size()];
      coefficients[sourceFeatures[index]] = 1;
      basis[index] = combineFeatures(coefficients, rowCount);
    }
    return basis;
  }
}
