package tempograph.series.backtest;

import tempograph.series.Backtest;
import tempograph.series.forecast.ForecastChecks;

/** Sums the errors of a backtest's rows. */
final class ScoreAccumulator {
  private double modelSquares, arSquares, naiveSquares, seasonalSquares;
  private long coveredCount;
  private long valueCount;

  /** {@code scale} is the standard deviation of the row's series. */
  void add(Backtest.Row row, double scale) {
    modelSquares += Math.pow((row.mean() - row.actual()) / scale, 2);
    arSquares += Math.pow((row.ar() - row.actual()) / scale, 2);
    naiveSquares += Math.pow((row.naive() - row.actual()) / scale, 2);
    seasonalSquares += Math.pow((row.seasonalNaive() - row.actual()) / scale, 2);
    coveredCount += row.lower() <= row.actual() && row.actual() <= row.upper() ? 1 : 0;
    valueCount++;
  }

  boolean isEmpty() {
    return valueCount == 0;
  }

  Backtest.Score toScore() {
    double count = (double) Math.max(1, valueCount);
    ForecastChecks.requireFinite(modelSquares + arSquares, "`horizon`");
    return new Backtest.Score(
        modelSquares / count,
        arSquares / count,
        naiveSquares / count,
        seasonalSquares / count,
        coveredCount / count);
  }
}
