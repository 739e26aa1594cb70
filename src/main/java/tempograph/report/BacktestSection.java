package tempograph.report;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.Progress;
import tempograph.io.TextUtils;
import tempograph.series.Backtest;
import tempograph.series.Backtest.Score;
import tempograph.series.BacktestOptions;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;

/** A series report's backtest, and its findings. */
final class BacktestSection {
  /** The chart is illegible with more bars. */
  private static final int MAX_STEPS = 12;

  /** Each step should be scored on most of the test rows, which are a quarter of all. */
  private static final int ROWS_PER_STEP = 16;

  /**
   * The limit on rows times series times lags times steps. A large table's backtest has fewer
   * steps.
   */
  private static final long MAX_WORK = 4_000_000;

  private static final double EQUALITY_TOLERANCE = 0.001;

  /** A smaller relative difference between two errors may be sampling noise. */
  private static final double TIE_TOLERANCE = 0.05;

  /**
   * An interval is miscalibrated if its miss rate differs from the nominal rate by more than this
   * factor.
   */
  private static final double MAX_MISS_RATIO = 1.5;

  private static final int MIN_EXPECTED_MISSES = 5;

  private BacktestSection() {}

  static void add(
      HtmlReportBuilder page,
      SeriesModel model,
      Panel panel,
      SeriesReport.Options options,
      Device device,
      Progress progress) {
    long work = (long) panel.rows() * panel.series().size() * model.summary().lags();
    long maxSteps = Math.min(panel.rows() / ROWS_PER_STEP, MAX_WORK / work);
    int stepCount = Math.clamp(maxSteps, 1, Math.min(MAX_STEPS, options.horizon()));
    var backtestOptions =
        new BacktestOptions(
            BacktestOptions.DEFAULT.test(),
            BacktestOptions.ONCE,
            stepCount,
            options.level(),
            options.seed());
    Backtest backtest;
    try {
      backtest = Backtest.run(panel, model.options(), backtestOptions, device, progress);
    } catch (InputException e) {
      // The message may name the file by its path, so the page gets only the likely cause.
      progress.notice("No backtest: " + e.getMessage());
      page.addFinding(
          "The forecasts are untested. A backtest fits the model again without the table's last"
              + " quarter, and "
              + (panel.rows() - Math.ceilDiv(panel.rows(), 4)
                      < model.options().leastRows(panel.exogenous().size())
                  ? "this table is too short for that."
                  : "that fails on this table; the command \"series backtest\" says why."));
      return;
    }
    List<Score> scores = backtest.steps();
    page.putData(
        "backtest",
        new JsonBuilder()
            .put("level", options.level())
            .put(
                "errors",
                Stream.<ToDoubleFunction<Score>>of(
                        Score::mse, Score::arMse, Score::naiveMse, Score::seasonalNaiveMse)
                    .limit(backtest.season() > 1 ? 4 : 3)
                    .map(
                        error -> NumberFormatter.mapAndRound(scores, error, NumberFormatter.DIGITS))
                    .toList())
            .put(
                "coverage",
                NumberFormatter.mapAndRound(scores, Score::coverage, NumberFormatter.DIGITS)));
    String testSpan = TextUtils.formatCount(backtest.testRows(), panel.rowName());
    page.putText(
        "backtest",
        ("The model was fitted again, with %s, on the rows before %s. It then forecast"
                + " from each of the last %s in turn.%s")
            .formatted(
                TextUtils.formatCount(backtest.lags(), "lag"),
                panel.time(backtest.trainingRows()),
                testSpan,
                panel.exogenous().isEmpty()
                    ? ""
                    : " It and the baselines were given the true future of %s."
                        .formatted(PhraseFormatter.formatNames(panel.exogenous()))));
    long valueCount = (long) backtest.testRows() * backtest.series().size();
    Score first = scores.getFirst();
    page.addFinding(
        ("In a test on the last %s, its squared error one %s ahead was %s that of "
                + "forecasts from each series' own past, and %s that of repeating the last "
                + "value. %s")
            .formatted(
                testSpan,
                panel.rowName(),
                describeErrorRatio(first.mse(), first.arMse()),
                describeErrorRatio(first.mse(), first.naiveMse()),
                describeScore(first)));
    if (backtest.season() > 1) {
      page.addFinding(
          "That error was %s that of repeating the value of %s earlier."
              .formatted(
                  describeErrorRatio(first.mse(), first.seasonalNaiveMse()),
                  TextUtils.formatCount(backtest.season(), panel.rowName())));
    }
    page.addFinding(
        describeCoverage(options.level(), first.coverage(), valueCount)
            + describeLaterCoverage(options.level(), scores, valueCount, panel.rowName()));
  }

  static String describeErrorRatio(double error, double baseline) {
    if (Math.abs(error - baseline) <= EQUALITY_TOLERANCE * baseline) {
      return "the same as";
    }
    if (error > 2 * baseline) {
      return "more than twice";
    }
    return NumberFormatter.formatPercent(Math.abs(error / baseline - 1))
        + (error < baseline ? " below" : " above");
  }

  static String describeScore(Score score) {
    double bestBaselineMse =
        Math.min(score.arMse(), Math.min(score.naiveMse(), score.seasonalNaiveMse()));
    if (Math.abs(score.mse() - bestBaselineMse) <= TIE_TOLERANCE * bestBaselineMse) {
      return "So a simpler forecast does about as well.";
    }
    return score.mse() < bestBaselineMse
        ? "So it beats both."
        : "So a simpler forecast does better.";
  }

  private static String judgeCoverage(double level, double coverage) {
    double missRatio = (1 - coverage) / (1 - level);
    return missRatio > MAX_MISS_RATIO
        ? "too narrow"
        : missRatio < 1 / MAX_MISS_RATIO ? "wider than they need be" : "about right";
  }

  /** Describes the first step whose verdict differs from that of step 1; empty if there is none. */
  static String describeLaterCoverage(
      double level, List<Score> scores, long valueCount, String rowName) {
    for (int step = 2; step <= scores.size(); step++) {
      double coverage = scores.get(step - 1).coverage();
      String verdict = judgeCoverage(level, coverage);
      // The errors of consecutive origins overlap, so a later step has fewer independent ones.
      if (valueCount * (1 - level) >= (double) MIN_EXPECTED_MISSES * step
          && !verdict.equals(judgeCoverage(level, scores.getFirst().coverage()))) {
        return " At %s ahead they held %s, so there they are %s."
            .formatted(
                TextUtils.formatCount(step, rowName),
                NumberFormatter.formatPercent(coverage),
                verdict);
      }
    }
    return "";
  }

  static String describeCoverage(double level, double coverage, long valueCount) {
    return "Its %s%% bands held %s of those values, %s."
        .formatted(
            TextUtils.formatPlain(100 * level, 6),
            NumberFormatter.formatPercent(coverage),
            valueCount * (1 - level) < MIN_EXPECTED_MISSES
                ? "which are too few to judge them by"
                : "so they are " + judgeCoverage(level, coverage));
  }
}
