package tempograph.series.ensemble;

import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;
import tempograph.series.transform.PowerTransform;

/** Runs one member on a table. Not thread-safe. */
final class MemberForecaster {

  private final Member member;
  private final SeriesColumns data;
  private final double[][] component;

  /** By row and series. */
  private final double[][] adjusted;

  private final Dynamics.PathExtender extender;

  /** {@code data} must have ticks for every row that is forecast. */
  MemberForecaster(Member member, SeriesColumns data) {
    this(member, data, member.dynamics().createExtender());
  }

  MemberForecaster(Member member, SeriesColumns data, Dynamics.PathExtender extender) {
    this.member = member;
    this.data = data;
    this.extender = extender;
    component = member.adjustment().computeComponent(data);
    adjusted = ArrayMath.transpose(member.adjustment().apply(data, component).values());
  }

  /** Returns the forecasts in the table's units, by series, step and index in {@code origins}. */
  double[][][] predict(int[] origins, int stepCount) {
    int length = member.dynamics().getHistoryLength();
    var forecasts = new double[component.length][stepCount][origins.length];
    for (int index = 0; index < origins.length; index++) {
      double[][] window = member.dynamics().createWindow(adjusted, origins[index], stepCount);
      extender.extend(window, data.exogenous(), origins[index]);
      for (int series = 0; series < component.length; series++) {
        PowerTransform transform = member.adjustment().transforms().get(series);
        for (int step = 0; step < stepCount; step++) {
          forecasts[series][step][index] =
              transform.invert(
                  window[length + step][series] + component[series][origins[index] + step]);
        }
      }
    }
    return forecasts;
  }

  /**
   * Returns the response to each of {@code shocks}, by shock, series and step from the shock's row.
   *
   * @param shocks by shock and series. They and the responses are in units of the member's scales
   */
  double[][][] computeResponses(double[][] shocks, int stepCount) {
    double[] scales = member.scales();
    int length = member.dynamics().getHistoryLength();
    double[][] baseline =
        member.dynamics().createShockWindow(new double[scales.length], stepCount - 1);
    extender.extend(baseline, data.exogenous(), 0);
    var responses = new double[shocks.length][scales.length][stepCount];
    for (int shock = 0; shock < shocks.length; shock++) {
      var levels = new double[scales.length];
      for (int series = 0; series < scales.length; series++) {
        levels[series] = shocks[shock][series] * scales[series];
      }
      double[][] window = member.dynamics().createShockWindow(levels, stepCount - 1);
      extender.extend(window, data.exogenous(), 0);
      for (int series = 0; series < scales.length; series++) {
        for (int step = 0; step < stepCount; step++) {
          int row = length - 1 + step;
          responses[shock][series][step] =
              (window[row][series] - baseline[row][series]) / scales[series];
        }
      }
    }
    return responses;
  }
}
