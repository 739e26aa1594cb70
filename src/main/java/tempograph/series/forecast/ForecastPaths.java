package tempograph.series.forecast;

import java.util.Arrays;
import java.util.List;
import tempograph.math.VectorMath;
import tempograph.series.data.DesignMatrix;
import tempograph.series.var.Coefficients;
import tempograph.series.vbnar.SubModel;

/**
 * The forecast paths of one submodel from consecutive origins. The origin is the innermost array
 * index, so loops vectorize over it.
 */
public final class ForecastPaths {
  /** Enough origins to amortize one sample of the coefficients. */
  private static final int MAX_BATCH_ORIGINS = 1024;

  private static final int MAX_BATCH_VALUES = 2_000_000;

  private final DesignMatrix design;
  private final int seriesCount;
  private final int stepCount;

  /** By row and series, from the last step back to the oldest lag; and then by origin. */
  private final double[][] differenced;

  /** By series, step and origin. It shares its rows with {@code differenced}. */
  private final double[][][] levels;

  /** By series, row and origin: the levels that the differences start from. */
  private final double[][][] initialLevels;

  /** By step and origin: the term index of the seasonal dummy, or 0 for the first season. */
  private final int[][] seasonIndices;

  /** By step, exogenous column and origin. */
  private final double[][][] exogenousValues;

  /**
   * Steps past the known exogenous values repeat the last known row, and their results must not be
   * used.
   */
  public ForecastPaths(
      DesignMatrix design, SubModel subModel, int firstOrigin, int originCount, int stepCount) {
    this.design = design;
    this.stepCount = stepCount;
    List<Integer> columns = subModel.columns();
    seriesCount = columns.size();
    int differenceOrder = design.options.difference();
    differenced = new double[(stepCount + subModel.model().getLagCount()) * seriesCount][];
    levels = new double[seriesCount][stepCount][originCount];
    initialLevels = new double[seriesCount][differenceOrder][];
    for (int i = 0; i < seriesCount; i++) {
      for (int step = 0; step < stepCount; step++) {
        differenced[(stepCount - 1 - step) * seriesCount + i] = levels[i][step];
      }
      for (int lag = 1; lag <= subModel.model().getLagCount(); lag++) {
        differenced[(stepCount - 1 + lag) * seriesCount + i] =
            DesignMatrix.copyColumn(
                design.differenced, firstOrigin - lag, originCount, columns.get(i));
      }
      for (int row = 0; row < differenceOrder; row++) {
        initialLevels[i][row] =
            DesignMatrix.copyColumn(
                design.levels, firstOrigin - differenceOrder + row, originCount, columns.get(i));
      }
    }
    seasonIndices = new int[design.options.season() > 1 ? stepCount : 0][originCount];
    for (int step = 0; step < seasonIndices.length; step++) {
      int firstRow = firstOrigin + step;
      Arrays.setAll(seasonIndices[step], origin -> design.getSeasonIndex(firstRow + origin));
    }
    exogenousValues = new double[stepCount][design.panel.exogenous().size()][];
    for (int step = 0; step < stepCount; step++) {
      int firstRow = firstOrigin + step;
      Arrays.setAll(
          exogenousValues[step],
          column ->
              DesignMatrix.copyColumn(
                  design.panel.exogenousValues(), firstRow, originCount, column));
    }
  }

  /**
   * Returns the number of origins per batch, if each needs {@code rowCount} rows of {@code
   * seriesCount} values.
   */
  public static int getBatchSize(int rowCount, int seriesCount) {
    return Math.clamp(MAX_BATCH_VALUES / ((long) rowCount * seriesCount), 1, MAX_BATCH_ORIGINS);
  }

  /**
   * The expected levels, by the submodel's series, step and origin. The next call overwrites them.
   */
  public double[][][] computeLevels(Coefficients coefficients) {
    for (int step = 0; step < stepCount; step++) {
      for (int target = 0; target < seriesCount; target++) {
        double[] next = levels[target][step];
        setTerms(coefficients.terms()[target], step, next);
        coefficients.lagged().addTo(target, differenced, (stepCount - step) * seriesCount, next);
      }
    }
    for (int target = 0; target < seriesCount; target++) {
      design.integrate(levels[target], initialLevels[target]);
    }
    return levels;
  }

  private void setTerms(double[] terms, int step, double[] next) {
    Arrays.fill(next, terms[0]);
    for (int origin = 0; seasonIndices.length > 0 && origin < next.length; origin++) {
      int season = seasonIndices[step][origin];
      next[origin] += season == 0 ? 0 : terms[season];
    }
    for (int column = 0; column < exogenousValues[step].length; column++) {
      VectorMath.addScaled(
          terms[design.options.season() + column], exogenousValues[step][column], next);
    }
  }

  /** The expected levels of all of a table's series, by series, step and origin. */
  public static double[][][] computeExpectedLevels(
      List<SubModel> subModels,
      DesignMatrix design,
      int firstOrigin,
      int originCount,
      int stepCount) {
    var allLevels = new double[design.panel.series().size()][][];
    for (SubModel subModel : subModels) {
      double[][][] subModelLevels =
          new ForecastPaths(design, subModel, firstOrigin, originCount, stepCount)
              .computeLevels(subModel.model().toCoefficients());
      for (int i = 0; i < subModelLevels.length; i++) {
        allLevels[subModel.columns().get(i)] = subModelLevels[i];
      }
    }
    return allLevels;
  }
}
