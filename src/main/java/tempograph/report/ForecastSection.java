package tempograph.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import tempograph.io.JsonBuilder;
import tempograph.io.TextUtils;
import tempograph.series.Forecast.Point;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;

/** A series report's latest rows and forecasts. */
final class ForecastSection {
  private static final int MAX_VALUES = 200_000;
  private static final int MIN_HISTORY_ROWS = 60;
  private static final int MAX_HISTORY_ROWS = 400;
  private static final int HISTORY_ROWS_PER_STEP = 5;

  /** A series may vary only in its last digits. */
  private static final int DIGITS = 12;

  private ForecastSection() {}

  /** The forecast origin of {@code model} must be the end of {@code panel}. */
  static void add(
      HtmlReportBuilder page, SeriesModel model, Panel panel, SeriesReport.Options options) {
    int horizon = Math.min(options.horizon(), model.knownFuture());
    List<Point> points =
        horizon == 0
            ? List.of()
            : model.forecast(horizon, options.level(), options.seed()).points();
    int seriesCount = panel.series().size();
    int historyRowCount =
        Math.min(
            panel.rows(),
            Math.clamp(HISTORY_ROWS_PER_STEP * (long) horizon, MIN_HISTORY_ROWS, MAX_HISTORY_ROWS));
    int shownSeriesCount = Math.min(seriesCount, MAX_VALUES / (historyRowCount + 3 * horizon));
    var times = new ArrayList<String>();
    IntStream.range(panel.rows() - historyRowCount, panel.rows())
        .forEach(row -> times.add(panel.time(row)));
    IntStream.range(0, horizon).forEach(step -> times.add(points.get(step * seriesCount).time()));
    String level = TextUtils.formatPlain(100 * options.level(), 6) + "%";
    boolean median = model.options().log();
    page.putData(
        "forecasts",
        new JsonBuilder()
            .put("times", times)
            .put("axis", panel.hasTimes() ? "Time" : "Row")
            .put("point", median ? "Median forecast" : "Forecast")
            .put("band", level + " band")
            .put(
                "series",
                IntStream.range(0, shownSeriesCount)
                    .mapToObj(i -> createSeriesJson(panel, i, historyRowCount, points))
                    .toList()));
    var text = new ArrayList<String>();
    if (horizon > 0) {
      page.putData("horizon", horizon);
      text.add(
          ("The latest values, and the forecast for the next %s in the table's own "
                  + "units. A value should fall inside the band %s of the time.")
              .formatted(TextUtils.formatCount(horizon, panel.rowName()), level));
    }
    if (horizon < options.horizon()) {
      text.add(
          ("%s needs the future values of %s. End the table in rows that have those, "
                  + "with the series left empty.")
              .formatted(
                  horizon == 0 ? "There is no forecast, since it" : "A longer forecast",
                  PhraseFormatter.formatNames(panel.exogenous())));
    }
    if (shownSeriesCount < seriesCount) {
      text.add(
          String.format(
              Locale.ROOT,
              "This page holds the first %,d series; the command \"series forecast\" writes them"
                  + " all.",
              shownSeriesCount));
    }
    page.putText("forecast", String.join(" ", text));
  }

  private static JsonBuilder createSeriesJson(
      Panel panel, int series, int historyRowCount, List<Point> points) {
    int seriesCount = panel.series().size();
    List<Point> seriesPoints =
        IntStream.range(0, points.size() / seriesCount)
            .mapToObj(step -> points.get(step * seriesCount + series))
            .toList();
    double[] history =
        IntStream.range(panel.rows() - historyRowCount, panel.rows())
            .mapToDouble(row -> panel.value(row, series))
            .toArray();
    return new JsonBuilder()
        .put("name", panel.series().get(series))
        .put("past", NumberFormatter.roundAll(DIGITS, history))
        .put("mean", NumberFormatter.mapAndRound(seriesPoints, Point::mean, DIGITS))
        .put("lower", NumberFormatter.mapAndRound(seriesPoints, Point::lower, DIGITS))
        .put("upper", NumberFormatter.mapAndRound(seriesPoints, Point::upper, DIGITS));
  }
}
