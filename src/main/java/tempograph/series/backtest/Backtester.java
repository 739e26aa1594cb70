package tempograph.series.backtest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import tempograph.compute.pool.WorkerPool;
import tempograph.io.InputException;
import tempograph.io.Progress;
import tempograph.io.TimeColumnParser;
import tempograph.math.ArrayMath;
import tempograph.series.Backtest;
import tempograph.series.Backtest.Score;
import tempograph.series.Backtest.Segment;
import tempograph.series.BacktestOptions;
import tempograph.series.FitOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.data.PeriodParser;
import tempograph.series.forecast.FittedModel;
import tempograph.series.forecast.ForecastChecks;
import tempograph.series.forecast.ForecastPaths;
import tempograph.series.forecast.Forecaster;
import tempograph.series.forecast.PredictiveDistribution;
import tempograph.series.vbnar.FitResult;
import tempograph.series.vbnar.Posterior;
import tempograph.series.vbnar.SegmentPartitioner;

/** Runs one backtest. */
public final class Backtester {
  /**
   * The number of concurrent refits from one warm start. It is constant, so results do not depend
   * on the thread count.
   */
  public static final int REFIT_BATCH_SIZE = 8;

  /** The components of a {@link Backtest}, apart from the number of test rows. */
  public record Result(
      int trainingRowCount,
      int lagCount,
      int fitCount,
      boolean converged,
      Score score,
      List<Score> steps,
      List<Segment> segments,
      List<Backtest.SeriesScore> series,
      int season) {}

  private final DesignMatrix design;
  private final AlignedPanel panel;
  private final FitOptions fitOptions;
  private final BacktestOptions options;
  private final Consumer<Backtest.Row> rowConsumer;
  private final int trainingRowCount;
  private final double[] scales;
  private final ScoreAccumulator total = new ScoreAccumulator();
  private final ScoreAccumulator[] stepScores;
  private final ScoreAccumulator[] seriesScores;

  /** The formatted time of each row, from the last training row on. */
  private final List<String> times;

  private final ForecastErrorAccumulator outOfSample;
  private boolean converged = true;

  public Backtester(
      AlignedPanel panel,
      FitOptions fitOptions,
      BacktestOptions options,
      Consumer<Backtest.Row> rowConsumer) {
    this.panel = panel;
    this.fitOptions = fitOptions;
    this.options = options;
    this.rowConsumer = rowConsumer;
    design = new DesignMatrix(panel, fitOptions);
    trainingRowCount = findFirstTestRow(panel, options);
    int seriesCount = panel.series().size();
    ForecastChecks.checkHorizon(options.horizon(), 10L * seriesCount);
    scales = IntStream.range(0, seriesCount).mapToDouble(this::computeTrainingDeviation).toArray();
    stepScores = new ScoreAccumulator[options.horizon()];
    Arrays.setAll(stepScores, _ -> new ScoreAccumulator());
    seriesScores = new ScoreAccumulator[seriesCount];
    Arrays.setAll(seriesScores, _ -> new ScoreAccumulator());
    times =
        IntStream.range(trainingRowCount - 1, panel.getRowCount())
            .mapToObj(panel::formatTime)
            .toList();
    outOfSample = new ForecastErrorAccumulator(seriesCount);
  }

  /** Resolves {@link BacktestOptions#test} to the index of the first test row. */
  public static int findFirstTestRow(AlignedPanel panel, BacktestOptions options) {
    String test = options.test();
    int firstRow = 0;
    if (test.matches("0?\\.\\d+|\\d+(\\.\\d+)?%")) {
      double testFraction = Double.parseDouble(test.replace("%", "e-2"));
      firstRow = panel.getRowCount() - (int) Math.ceil(testFraction * panel.getRowCount() - 1e-9);
    } else {
      String text = PeriodParser.toFirstDay(test);
      double time =
          panel.timeGrid().utc()
              ? TimeColumnParser.parse("`test`", text, panel.timeGrid().kind(), panel.dateOrder())
              : TimeColumnParser.parseLocal(
                  "`test`", text, panel.timeGrid().kind(), panel.dateOrder());
      while (firstRow < panel.getRowCount() && panel.times()[firstRow] < time) {
        firstRow++;
      }
    }
    if (firstRow <= 0 || firstRow + options.horizon() > panel.getRowCount()) {
      throw new InputException(
          "`test` %s must leave rows to fit, and at least %d to forecast; the table runs from %s to %s"
              .formatted(
                  test,
                  options.horizon(),
                  panel.formatTime(0),
                  panel.formatTime(panel.getRowCount() - 1)));
    }
    return firstRow;
  }

  private double computeTrainingDeviation(int series) {
    return ArrayMath.computeStandardDeviation(
        DesignMatrix.copyColumn(panel.values(), 0, trainingRowCount, series));
  }

  public Result run(WorkerPool workers, Progress progress) {
    BacktestFits.InitialFit initial =
        BacktestFits.runInitialFit(workers, panel, fitOptions, trainingRowCount);
    initial.notices().forEach(progress::notice);
    FittedModel initialModel = initial.fit().model();
    List<Integer> scoredColumns = initialModel.getNoisyColumns();
    if (scoredColumns.isEmpty()) {
      throw new InputException(panel.source() + ": no series has noise in the training rows");
    }
    var baselines = new NaiveBaselines(design, initialModel, trainingRowCount);
    int fitCount = Math.ceilDiv(panel.getRowCount() - trainingRowCount, options.refit());
    scoreFit(0, initial.fit(), scoredColumns, baselines);
    progress.step(1, fitCount);
    FitResult latest = initialModel.fitResult();
    for (int completedCount = 1; completedCount < fitCount; ) {
      List<Integer> origins =
          IntStream.range(completedCount, Math.min(fitCount, completedCount + REFIT_BATCH_SIZE))
              .mapToObj(this::getOrigin)
              .toList();
      for (BacktestFits.Fit fit :
          BacktestFits.runRefits(workers, panel, fitOptions, origins, latest)) {
        scoreFit(completedCount, fit, scoredColumns, baselines);
        progress.step(++completedCount, fitCount);
        latest = fit.model().fitResult();
      }
    }
    if (total.isEmpty()) {
      throw new InputException(panel.source() + ": the test rows hold no values; widen `test`");
    }
    if (!converged) {
      progress.notice("A fit had not converged when its sweeps ran out");
    }
    List<Score> byStep = Arrays.stream(stepScores).map(ScoreAccumulator::toScore).toList();
    List<Backtest.SeriesScore> bySeries =
        scoredColumns.stream()
            .filter(series -> !seriesScores[series].isEmpty())
            .map(series ->
                new Backtest.SeriesScore(
                    panel.series().get(series), seriesScores[series].toScore()))
            .toList();
    return new Result(
        trainingRowCount,
        initialModel.fitResult().lagCount(),
        fitCount,
        converged,
        total.toScore(),
        byStep,
        computeSegmentAccuracy(initialModel),
        bySeries,
        baselines.season);
  }

  private int getOrigin(int fitIndex) {
    return (int)
        Math.min(panel.getRowCount(), trainingRowCount + (long) fitIndex * options.refit());
  }

  private void scoreFit(
      int fitIndex,
      BacktestFits.Fit fitted,
      List<Integer> scoredColumns,
      NaiveBaselines baselines) {
    FitResult fitResult = fitted.model().fitResult();
    Posterior posterior = fitResult.posterior();
    converged &= posterior == null || posterior.convergence().converged();
    var forecaster = new Forecaster(design, fitted.model(), options.horizon());
    int batchSize =
        ForecastPaths.getBatchSize(
            fitResult.getHistoryLength() + 4 * options.horizon(), scales.length);
    for (int firstOrigin = getOrigin(fitIndex);
        firstOrigin < getOrigin(fitIndex + 1);
        firstOrigin += batchSize) {
      int originCount = Math.min(batchSize, getOrigin(fitIndex + 1) - firstOrigin);
      PredictiveDistribution distribution =
          forecaster.predict(firstOrigin, originCount, options.seed() + fitIndex);
      double boundScore = distribution.toScore((1 + options.level()) / 2);
      double[][][] arForecasts =
          ForecastPaths.computeExpectedLevels(
              fitted.baseline(), design, firstOrigin, originCount, stepScores.length);
      for (int index = 0; index < originCount; index++) {
        int origin = firstOrigin + index;
        for (int step = 0;
            step < Math.min(stepScores.length, panel.getRowCount() - origin);
            step++) {
          for (int series : scoredColumns) {
            if (!panel.fillMasks()[origin + step].get(series)) {
              addRow(
                  series,
                  new Backtest.Row(
                      times.get(origin - trainingRowCount),
                      step + 1,
                      times.get(origin - trainingRowCount + step + 1),
                      panel.series().get(series),
                      panel.values()[origin + step][series],
                      distribution.getValue(series, step, index, 0),
                      distribution.getValue(series, step, index, -boundScore),
                      distribution.getValue(series, step, index, boundScore),
                      design.toOriginalScale(arForecasts[series][step][index]),
                      baselines.predict(series, origin, step, 1),
                      baselines.predict(series, origin, step, baselines.season)));
            }
          }
        }
      }
    }
  }

  private void addRow(int series, Backtest.Row row) {
    outOfSample.add(series, row.actual(), row.mean());
    total.add(row, scales[series]);
    stepScores[row.step() - 1].add(row, scales[series]);
    seriesScores[series].add(row, scales[series]);
    rowConsumer.accept(row);
  }

  /** Computes the one-step errors on the training rows. */
  private ForecastErrorAccumulator computeInSampleErrors(FittedModel model) {
    var errors = new ForecastErrorAccumulator(scales.length);
    var forecaster = new Forecaster(design, model, 1);
    int historyLength = model.fitResult().getHistoryLength();
    int batchSize = ForecastPaths.getBatchSize(historyLength + 4, scales.length);
    for (int firstOrigin = historyLength + design.options.difference();
        firstOrigin < trainingRowCount;
        firstOrigin += batchSize) {
      int originCount = Math.min(batchSize, trainingRowCount - firstOrigin);
      PredictiveDistribution fitted = forecaster.predictPoints(firstOrigin, originCount);
      for (int series : model.getNoisyColumns()) {
        for (int row = firstOrigin; row < firstOrigin + originCount; row++) {
          if (!panel.fillMasks()[row].get(series)) {
            errors.add(
                series,
                panel.values()[row][series],
                fitted.getValue(series, 0, row - firstOrigin, 0));
          }
        }
      }
    }
    return errors;
  }

  private List<Segment> computeSegmentAccuracy(FittedModel initialModel) {
    List<Integer> networkColumns = initialModel.getNoisyColumns();
    ForecastErrorAccumulator inSample = computeInSampleErrors(initialModel);
    var segments = new ArrayList<Segment>();
    List<String> names = networkColumns.stream().map(panel.series()::get).toList();
    SegmentPartitioner.groupBySegment(design.options.grouping(), names)
        .forEach((name, indices) -> {
          List<Integer> series = indices.stream().map(networkColumns::get).toList();
          segments.add(
              new Segment(
                  name,
                  series.size(),
                  outOfSample.computeAccuracy(series),
                  inSample.computeAccuracy(series)));
        });
    return segments;
  }
}
