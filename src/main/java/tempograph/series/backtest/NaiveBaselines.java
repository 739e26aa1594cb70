package tempograph.series.backtest;

import static tempograph.math.VectorMath.dot;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.data.SeriesColumns;
import tempograph.series.forecast.FittedModel;
import tempograph.series.transform.Adjustment;
import tempograph.series.transform.PowerTransform;
import tempograph.series.transform.SeasonalProfile;

/**
 * The last value, and the value one season ago. Each adds the least-squares effect of the change in
 * the exogenous columns, which the model is given too.
 */
final class NaiveBaselines {
  /** In rows; 1 if the table has no season. */
  final int season;

  private final AlignedPanel panel;

  /** By series and exogenous column. */
  private final double[][] exogenousEffects;

  NaiveBaselines(DesignMatrix design, FittedModel model, int trainingRowCount) {
    panel = design.panel;
    Stream<Double> fitted =
        Stream.ofNullable(model.ensemble())
            .flatMap(ensemble ->
                ensemble.combination().getNetworkMember().adjustment().profiles().stream())
            .map(SeasonalProfile::period);
    season =
        design.options.season() > 1
            ? design.options.season()
            : Stream.concat(fitted, panel.timeGrid().getSeasonalPeriods().stream())
                .map(period -> (int) Math.round(period))
                .filter(period -> period <= trainingRowCount)
                .findFirst()
                .orElse(1);
    List<Integer> columns = IntStream.range(0, panel.series().size()).boxed().toList();
    exogenousEffects =
        Adjustment.of(
                Collections.nCopies(columns.size(), PowerTransform.IDENTITY),
                panel.exogenous().size())
            .fitExogenousEffects(SeriesColumns.of(panel, columns, trainingRowCount, 0))
            .exogenousEffects();
  }

  /**
   * Forecasts from the latest row before {@code origin} that is a multiple of {@code period} back.
   */
  double predict(int series, int origin, int step, int period) {
    int sourceRow = origin - period + step % period;
    double[] effects = exogenousEffects[series];
    return panel.values()[sourceRow][series]
        + (dot(effects, panel.exogenousValues()[origin + step])
            - dot(effects, panel.exogenousValues()[sourceRow]));
  }
}
