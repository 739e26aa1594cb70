package tempograph.series.forecast;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.series.data.DesignMatrix;
import tempograph.series.ensemble.Calibration;
import tempograph.series.ensemble.ValueRange;
import tempograph.series.transform.PowerTransform;

/** The forecasts of all of a table's series from consecutive origins. */
public final class PredictiveDistribution {
  // By series, step and origin, on each series' transformed scale.
  final double[][][] centers;
  final double[][][] deviations;

  final List<PowerTransform> transforms;

  /** By series and origin. */
  private final ValueRange[][] ranges;

  private final Calibration calibration;

  /** By step and series: the values that the first origin is conditioned on, and NaN elsewhere. */
  double[][] givenValues = {};

  PredictiveDistribution(
      DesignMatrix design,
      FittedModel model,
      int firstOrigin,
      double[][][] centers,
      double[][][] deviations) {
    this.centers = centers;
    this.deviations = deviations;
    transforms =
        IntStream.range(0, centers.length)
            .mapToObj(column -> model.getTransform(design, column))
            .toList();
    ranges = new ValueRange[centers.length][centers[0][0].length];
    ValueRange[] current =
        IntStream.range(0, centers.length).mapToObj(model::getRange).toArray(ValueRange[]::new);
    for (int row = 0; row + 1 < firstOrigin + ranges[0].length; row++) {
      for (int series = 0; series < current.length; series++) {
        current[series] = current[series].widen(design.panel.values()[row][series]);
        ranges[series][Math.max(0, row + 1 - firstOrigin)] = current[series];
      }
    }
    calibration = model.ensemble() == null ? Calibration.NORMAL : model.ensemble().calibration();
  }

  /** Returns the argument of {@link #getValue} for the quantile at {@code probability}. */
  public double toScore(double probability) {
    return calibration.getQuantile(probability);
  }

  /**
   * Returns a quantile in the table's units. A {@code score} of 0 gives the point forecast.
   *
   * @param origin the index relative to the first origin
   */
  public double getValue(int series, int step, int origin, double score) {
    if (step < givenValues.length && !Double.isNaN(givenValues[step][series])) {
      return givenValues[step][series];
    }
    double transformed =
        centers[series][step][origin] + (score == 0 ? 0 : score * deviations[series][step][origin]);
    return ForecastChecks.requireFinite(
        ranges[series][origin].clamp(transforms.get(series).invert(transformed)), "`horizon`");
  }
}
