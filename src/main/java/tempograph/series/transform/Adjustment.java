package tempograph.series.transform;

import static tempograph.math.VectorMath.addScaled;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.math.ArrayMath;
import tempograph.parallel.ParallelLoop;
import tempograph.series.data.SeriesColumns;

/**
 * The invertible map from a table's values to the series that an autoregression models: a power
 * transform, less a deterministic component of seasons, a linear trend and exogenous effects.
 *
 * @param slopes by series: the trend per tick
 * @param exogenousEffects by series and exogenous column
 */
@SuppressWarnings("ArrayRecordComponent")
public record Adjustment(
    List<PowerTransform> transforms,
    List<SeasonalProfile> profiles,
    double[] slopes,
    double[][] exogenousEffects) {
  /** Applies {@code transforms} alone. */
  public static Adjustment of(List<PowerTransform> transforms, int exogenousCount) {
    int seriesCount = transforms.size();
    return new Adjustment(
        transforms, List.of(), new double[seriesCount], new double[seriesCount][exogenousCount]);
  }

  /**
   * Adds the profile of each season of which {@code data} has two cycles.
   *
   * @param discountRate the decay of a cycle's weight per cycle of age
   */
  public Adjustment fitSeasons(SeriesColumns data, List<Season> seasons, double discountRate) {
    Adjustment adjustment = this;
    for (Season season : seasons) {
      if (2 * season.period() <= data.getRowCount()) {
        var extended = new ArrayList<>(adjustment.profiles);
        extended.add(
            new SeasonalEstimator(adjustment.apply(data), season.period())
                .estimateProfile(season.series(), discountRate));
        adjustment = new Adjustment(transforms, List.copyOf(extended), slopes, exogenousEffects);
      }
    }
    return adjustment;
  }

  /** Updates the exogenous effects by least squares on differences, which removes trends. */
  public Adjustment fitExogenousEffects(SeriesColumns data) {
    int exogenousCount = data.exogenous().length;
    if (exogenousCount == 0) {
      return this;
    }
    int rowCount = data.getRowCount();
    var predictors = new ArrayList<>(LeastSquares.createPolynomials(rowCount - 1, 0));
    for (double[] column : data.exogenous()) {
      predictors.add(ArrayMath.computeDifferences(Arrays.copyOf(column, rowCount)));
    }
    double[][] adjusted = apply(data).values();
    var effects = new double[adjusted.length][exogenousCount];
    ParallelLoop.runTasks(
        ParallelLoop.getThreadLimit(),
        effects.length,
        series -> {
          var fit =
              new LeastSquares(
                  predictors,
                  ArrayMath.computeDifferences(adjusted[series]),
                  index -> data.hasDifference(series, index + 1));
          Arrays.setAll(
              effects[series],
              column ->
                  exogenousEffects[series][column]
                      + fit.getCoefficient(1 + column, predictors.size()));
        });
    return new Adjustment(transforms, profiles, slopes, effects);
  }

  public Adjustment withoutSeasons() {
    return new Adjustment(transforms, List.of(), slopes, exogenousEffects);
  }

  public Adjustment withoutExogenousEffects() {
    return new Adjustment(
        transforms, profiles, slopes, new double[slopes.length][exogenousEffects[0].length]);
  }

  public Adjustment withSlopes(double[] replacement) {
    return new Adjustment(transforms, profiles, replacement, exogenousEffects);
  }

  /** Returns the deterministic component by series and row, including future rows. */
  public double[][] computeComponent(SeriesColumns data) {
    long[] ticks = data.ticks();
    var component = new double[transforms.size()][ticks.length];
    profiles.forEach(profile -> profile.addTo(1, ticks, component));
    for (int series = 0; series < component.length; series++) {
      for (int row = 0; slopes[series] != 0 && row < ticks.length; row++) {
        component[series][row] += slopes[series] * ticks[row];
      }
      for (int column = 0; column < data.exogenous().length; column++) {
        addScaled(exogenousEffects[series][column], data.exogenous()[column], component[series]);
      }
    }
    return component;
  }

  public SeriesColumns apply(SeriesColumns data) {
    return apply(data, computeComponent(data));
  }

  /**
   * Returns the adjusted series. A missing value takes the adjusted value before it, or the first
   * one, so a gap continues the season.
   *
   * @param component the result of {@link #computeComponent}
   */
  public SeriesColumns apply(SeriesColumns data, double[][] component) {
    var adjusted = new double[transforms.size()][];
    for (int series = 0; series < adjusted.length; series++) {
      double[] values = transforms.get(series).applyAll(data.values()[series]);
      addScaled(-1, component[series], 0, values.length, values);
      boolean[] missing = data.missing()[series];
      int source = 0;
      while (source < values.length - 1 && missing[source]) {
        source++;
      }
      for (int row = 0; row < values.length; row++) {
        source = missing[row] ? source : row;
        values[row] = values[source];
      }
      adjusted[series] = values;
    }
    return data.withValues(adjusted);
  }
}
