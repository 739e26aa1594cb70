package tempograph.series.var;

import java.util.Arrays;
import tempograph.math.VectorMath;

/** Computes the one-step conditional mean of an autoregression along one path. Not thread-safe. */
public final class VarPredictor {
  /**
   * A coefficient row is sparse if at most 1 in {@code SPARSITY_RATIO} of its entries is nonzero.
   */
  private static final int SPARSITY_RATIO = 8;

  private final Autoregression model;
  private final int seriesCount;
  private final int lagCount;

  /** The range of series that this predictor computes. */
  private final int firstTarget, targetCount;

  /** By lag and source: the coefficients of those targets, or none if the row is sparse. */
  private final double[][] denseRows;

  /** By lag and source: which of those targets a sparse row drives. */
  private final int[][] sparseTargets;

  // The dense rows of one step, and their sources' values.
  private final int[] denseRowIndices;
  private final double[] sourceValues;

  public VarPredictor(Autoregression model) {
    this(model, 0, model.seriesCount());
  }

  /**
   * Computes the targets from {@code firstTarget} to {@code endTarget}, bit-identical to the full
   * range.
   */
  VarPredictor(Autoregression model, int firstTarget, int endTarget) {
    this.model = model;
    this.firstTarget = firstTarget;
    targetCount = endTarget - firstTarget;
    seriesCount = model.seriesCount();
    lagCount = model.getLagCount();
    denseRows = new double[lagCount * seriesCount][0];
    sparseTargets = new int[denseRows.length][0];
    denseRowIndices = new int[denseRows.length];
    sourceValues = new double[denseRows.length];
    var targets = new int[seriesCount];
    for (int row = 0; row < denseRows.length; row++) {
      int count = 0;
      for (int target = 0;
          target < seriesCount && count * SPARSITY_RATIO <= seriesCount;
          target++) {
        if (model.lagged()[row * seriesCount + target] != 0) {
          targets[count++] = target;
        }
      }
      if (count * SPARSITY_RATIO <= seriesCount) {
        sparseTargets[row] = selectTargets(targets, count);
      } else {
        denseRows[row] =
            Arrays.copyOfRange(
                model.lagged(), row * seriesCount + firstTarget, row * seriesCount + endTarget);
      }
    }
  }

  private int[] selectTargets(int[] sortedTargets, int count) {
    int from = 0;
    while (from < count && sortedTargets[from] < firstTarget) {
      from++;
    }
    while (count > from && sortedTargets[count - 1] >= firstTarget + targetCount) {
      count--;
    }
    return Arrays.copyOfRange(sortedTargets, from, count);
  }

  /** Returns the conditional mean of row {@code rowIndex}. */
  public double[] predict(double[][] rows, int rowIndex, double[] regressors) {
    double[] next = computeLaggedEffects(rows, rowIndex);
    for (int term = 0; term <= regressors.length; term++) {
      double value = term == 0 ? 1 : regressors[term - 1];
      if (value != 0) {
        VectorMath.addScaled(
            value, model.terms(), term * seriesCount + firstTarget, targetCount, next);
      }
    }
    return next;
  }

  /**
   * Returns the contribution of the lagged rows to row {@code rowIndex}. Rows before the first
   * count as zero.
   */
  public double[] computeLaggedEffects(double[][] rows, int rowIndex) {
    var next = new double[targetCount];
    double[] lagged = model.lagged();
    int count = 0;
    for (int lag = 1; lag <= Math.min(lagCount, rowIndex); lag++) {
      for (int source = 0; source < seriesCount; source++) {
        int row = (lag - 1) * seriesCount + source;
        double value = rows[rowIndex - lag][source];
        if (denseRows[row].length > 0) {
          denseRowIndices[count] = row;
          sourceValues[count++] = value;
        }
        for (int target : sparseTargets[row]) {
          next[target - firstTarget] += value * lagged[row * seriesCount + target];
        }
      }
    }
    VectorMath.addRows(sourceValues, denseRowIndices, count, denseRows, 0, next);
    return next;
  }
}
