package tempograph.series;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tempograph.io.TextUtils;
import tempograph.series.data.DesignMatrix;
import tempograph.series.ensemble.Ensemble;
import tempograph.series.forecast.FittedModel;
import tempograph.series.transform.Adjustment;
import tempograph.series.transform.SeasonalProfile;
import tempograph.series.var.StationaryForm;

/**
 * The form in which the network models one series.
 *
 * @param power 1 for the values, 0.5 for their square roots, and 0 for their logs
 * @param periods in rows: the seasons that are removed
 * @param source for {@link Kind#ERROR_CORRECTION}, the series that it is cointegrated with
 */
public record SeriesForm(
    String series, double power, List<Double> periods, Kind kind, @Nullable String source) {
  /** How the series is made stationary. */
  public enum Kind {
    LEVELS,
    /** Levels less a linear trend. */
    DETRENDED,
    DIFFERENCES,
    SECOND_DIFFERENCES,
    /** Differences, less the part that the last levels of the series and its source predict. */
    ERROR_CORRECTION
  }

  public SeriesForm {
    periods = List.copyOf(periods);
  }

  /** Returns the form of each series whose forecasts have errors. */
  static List<SeriesForm> listForms(DesignMatrix design, FittedModel model) {
    List<String> names = model.getNoisyColumns().stream().map(design.panel.series()::get).toList();
    Ensemble ensemble = model.ensemble();
    if (ensemble == null) {
      FitOptions options = design.options;
      List<Double> periods = options.season() > 1 ? List.of((double) options.season()) : List.of();
      return names.stream()
          .map(name ->
              new SeriesForm(
                  name, options.log() ? 0 : 1, periods, toKind(options.difference()), null))
          .toList();
    }
    Adjustment adjustment = ensemble.combination().getNetworkMember().adjustment();
    var forms = new ArrayList<SeriesForm>();
    for (StationaryForm form : ensemble.combination().getNetwork().forms()) {
      int series = forms.size();
      StationaryForm.ErrorCorrection correction = form.correction();
      forms.add(
          new SeriesForm(
              names.get(series),
              adjustment.transforms().get(series).power(),
              adjustment.profiles().stream()
                  .filter(profile -> profile.isActive(series))
                  .map(SeasonalProfile::period)
                  .toList(),
              correction != null
                  ? Kind.ERROR_CORRECTION
                  : adjustment.slopes()[series] != 0
                      ? Kind.DETRENDED
                      : toKind(form.differenceOrder()),
              correction == null ? null : names.get(correction.source())));
    }
    return List.copyOf(forms);
  }

  private static Kind toKind(int differenceOrder) {
    return List.of(Kind.LEVELS, Kind.DIFFERENCES, Kind.SECOND_DIFFERENCES).get(differenceOrder);
  }

  /** Returns a phrase such as "the changes of the logs, less a season of 12 rows". */
  public String describe() {
    String values = power == 1 ? "values" : power == 0 ? "logs" : "square roots";
    String phrase =
        switch (kind) {
          case LEVELS -> "the " + values;
          case DETRENDED -> "the detrended " + values;
          case DIFFERENCES -> "the changes of the " + values;
          case SECOND_DIFFERENCES -> "the changes of the changes of the " + values;
          case ERROR_CORRECTION -> "the error-corrected changes of the " + values;
        };
    return periods.isEmpty()
        ? phrase
        : "%s, less %s of %s rows"
            .formatted(
                phrase,
                periods.size() == 1 ? "a season" : "seasons",
                periods.stream()
                    .map(period -> TextUtils.formatPlain(period, 5))
                    .collect(Collectors.joining(" and ")));
  }
}
