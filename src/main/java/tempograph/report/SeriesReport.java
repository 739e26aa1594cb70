package tempograph.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tempograph.compute.Device;
import tempograph.io.InputException;
import tempograph.io.Progress;
import tempograph.io.TextUtils;
import tempograph.series.BacktestOptions;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;

/** The report on a series model: its network, its coefficients by lag, forecasts and a backtest. */
public final class SeriesReport {
  /**
   * What the report shows. Start from {@link #DEFAULT}.
   *
   * @param horizon the rows to forecast
   * @param level the nominal coverage of the prediction intervals
   * @param seed seeds the posterior samples of the coefficients
   */
  public record Options(String title, int horizon, double level, long seed) {
    public static final int LONGEST_HORIZON = 1_000;
    public static final Options DEFAULT =
        new Options("Series report", 12, BacktestOptions.DEFAULT.level(), 0);

    public Options {
      InputException.checkRange("`horizon`", horizon, 1, LONGEST_HORIZON);
    }

    public Options withTitle(String text) {
      return new Options(text, horizon, level, seed);
    }

    public Options withHorizon(int rows) {
      return new Options(title, rows, level, seed);
    }

    public Options withSeed(long value) {
      return new Options(title, horizon, level, value);
    }
  }

  private SeriesReport() {}

  /**
   * Forecasts from the end of the panel, and backtests the model's options on it.
   *
   * @param panel the one that was fitted, or another from {@link SeriesModel#read}
   */
  public static Report of(
      SeriesModel model, Panel panel, Options options, Device device, Progress progress) {
    SeriesModel current = model.after(panel);
    var page = new HtmlReportBuilder("series", options.title());
    page.putText("subject", describeSubject(model, panel));
    page.putData("rowName", panel.rowName());
    SeriesGraphSection.add(page, model, panel.rowName());
    BacktestSection.add(page, model, panel, options, device, progress);
    ForecastSection.add(page, current, panel, options);
    if (model.summary().explosive() && model.memberWeights().isEmpty()) {
      page.addFinding(
          "The model is explosive: its long forecasts grow without bound. Do not trust them.");
    }
    if (!model.summary().converged()) {
      page.addFinding(
          "The fit had not converged when it stopped, so its weaker edges may be wrong.");
    }
    return page.build();
  }

  private static String describeSubject(SeriesModel model, Panel panel) {
    var predictors = new ArrayList<>(List.of(TextUtils.formatCount(model.summary().lags(), "lag")));

    if (!panel.exogenous().isEmpty()) {
      predictors.add("the outside values of " + PhraseFormatter.formatNames(panel.exogenous()));
    }
    return String.format(
        Locale.ROOT,
        "%,d series over %s, from %s to %s. The model was fitted to %s on %s, with %s.",
        panel.series().size(),
        TextUtils.formatCount(panel.rows(), panel.rowName()),
        panel.time(0),
        panel.time(panel.rows() - 1),
        SeriesGraphSection.describeForms(model),
        TextUtils.formatCount(model.summary().rows(), "row"),
        String.join(" and ", predictors));
  }
}
