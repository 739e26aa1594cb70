package tempograph.series.ensemble;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.series.FitOptions;
import tempograph.series.data.SeriesColumns;
import tempograph.series.data.TimeGrid;
import tempograph.series.transform.Adjustment;
import tempograph.series.transform.PowerTransform;
import tempograph.series.transform.Season;
import tempograph.series.transform.SeasonDetector;

/**
 * The choices that all members share. They are made once, on all training rows.
 *
 * @param transforms by series
 * @param usesNetwork false leaves out every effect between series, to measure what they add
 */
record Structure(
    FitOptions options,
    List<PowerTransform> transforms,
    List<Season> seasons,
    boolean isDaily,
    boolean usesNetwork) {
  /** The decay of a cycle's weight per cycle of age, in the profile of a ridge member. */
  private static final double CYCLE_DISCOUNT = 0.1;

  /** A period gets seasonal lags if at least one in this many series has it. */
  private static final int MAX_SERIES_PER_SEASONAL = 5;

  private static final double YEAR_IN_DAYS = 365;

  static Structure detect(
      SeriesColumns data, TimeGrid timeGrid, FitOptions options, boolean usesNetwork) {
    int seriesCount = data.getSeriesCount();
    List<PowerTransform> transforms =
        FitTasks.mapFits(
            seriesCount,
            series -> options.log() ? PowerTransform.LOG : PowerTransform.select(data, series));
    List<Double> calendarPeriods = timeGrid.getSeasonalPeriods();
    List<Season> seasons =
        switch (options.season()) {
          case FitOptions.AUTO ->
              SeasonDetector.detect(
                  Adjustment.of(transforms, data.exogenous().length)
                      .fitExogenousEffects(data)
                      .apply(data),
                  calendarPeriods);
          case 1 -> List.of();
          default ->
              List.of(
                  new Season(options.season(), IntStream.range(0, seriesCount).boxed().toList()));
        };
    boolean isDaily = options.season() == FitOptions.AUTO && timeGrid.getRowsPerDay() == 1;
    return new Structure(options, transforms, seasons, isDaily, usesNetwork);
  }

  /** Returns the periods, rounded to rows, that get seasonal lags. */
  List<Integer> listSeasonalLags() {
    return seasons.stream()
        .filter(season -> season.series().size() * MAX_SERIES_PER_SEASONAL >= transforms.size())
        .map(season -> (int) Math.round(season.period()))
        .filter(period -> !isDaily || period != YEAR_IN_DAYS)
        .toList();
  }

  /** Fits the adjustment of a ridge member. */
  Adjustment fitAdjustment(SeriesColumns data, MemberSpec spec) {
    List<PowerTransform> memberTransforms =
        switch (options.log() ? MemberSpec.Scale.SELECTED : spec.scale) {
          case SELECTED -> transforms;
          case SHIFTED_LOG ->
              Arrays.stream(data.values()).map(PowerTransform::createShiftedLog).toList();
          case ORIGINAL -> Collections.nCopies(transforms.size(), PowerTransform.IDENTITY);
        };
    Adjustment seasonal = fitJointly(data, memberTransforms, CYCLE_DISCOUNT);
    return spec.has(MemberSpec.Option.PROFILE) ? seasonal : seasonal.withoutSeasons();
  }

  /** Fits the seasons that the network's series are adjusted for. Its regressors are its own. */
  Adjustment fitNetworkAdjustment(SeriesColumns data) {
    return fitJointly(data, transforms, 0).withoutExogenousEffects();
  }

  /** One round of backfitting separates the seasons from the exogenous effects. */
  private Adjustment fitJointly(
      SeriesColumns data, List<PowerTransform> powers, double discountRate) {
    Adjustment adjustment =
        Adjustment.of(powers, data.exogenous().length).fitExogenousEffects(data);
    if (data.exogenous().length > 0) {
      adjustment =
          adjustment
              .fitSeasons(data, seasons, discountRate)
              .fitExogenousEffects(data)
              .withoutSeasons();
    }
    return adjustment.fitSeasons(data, seasons, discountRate);
  }
}
