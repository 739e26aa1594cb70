package tempograph.series;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.CsvOutput;
import tempograph.io.TextUtils;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.forecast.PredictiveDistribution;

/**
 * Dated forecasts with intervals, in the user's units.
 *
 * @param points by time, and then by series
 * @param level the nominal coverage of the prediction intervals
 * @param median whether each point's {@code mean} is a median, as it is after a log
 * @param quantiles those that were requested
 */
public record Forecast(List<Point> points, double level, boolean median, List<Quantile> quantiles) {
  /** The quantile at {@code probability} of each of the {@link #points}, in the same order. */
  public record Quantile(double probability, List<Double> values) {
    /** Returns the name of its column, such as {@code q0.25}. */
    public String getName() {
      return "q" + TextUtils.formatPlain(probability, DIGITS);
    }
  }

  /** The forecast of one series at one time. */
  public record Point(String time, String series, double mean, double lower, double upper) {}

  private static final int DIGITS = 12;
  private static final double ZERO_TOLERANCE = 1e-10;

  public Forecast {
    points = List.copyOf(points);
    quantiles = List.copyOf(quantiles);
  }

  public Forecast(List<Point> points, double level, boolean median) {
    this(points, level, median, List.of());
  }

  static Forecast of(
      DesignMatrix design,
      PredictiveDistribution distribution,
      int horizon,
      double level,
      List<Double> probabilities) {
    AlignedPanel panel = design.panel;
    // Rounding error turns an exact zero, such as a weekday index, into a tiny value.
    var zeroThresholds = new double[panel.series().size()];
    for (int row = 0; row < panel.getRowCount() && !design.options.log(); row++) {
      for (int series = 0; series < zeroThresholds.length; series++) {
        zeroThresholds[series] =
            Math.max(
                zeroThresholds[series], ZERO_TOLERANCE * Math.abs(panel.values()[row][series]));
      }
    }
    List<String> times =
        IntStream.range(0, horizon)
            .mapToObj(step -> panel.formatTime(panel.getRowCount() + step))
            .toList();
    double boundScore = distribution.toScore((1 + level) / 2);
    double[] means = computeValues(distribution, 0, horizon, zeroThresholds);
    double[] lowers = computeValues(distribution, -boundScore, horizon, zeroThresholds);
    double[] uppers = computeValues(distribution, boundScore, horizon, zeroThresholds);
    int seriesCount = zeroThresholds.length;
    List<Point> points =
        IntStream.range(0, means.length)
            .mapToObj(i ->
                new Point(
                    times.get(i / seriesCount),
                    panel.series().get(i % seriesCount),
                    means[i],
                    lowers[i],
                    uppers[i]))
            .toList();
    var quantiles = new ArrayList<Quantile>();
    for (double probability : new LinkedHashSet<>(probabilities)) {
      double[] values =
          computeValues(distribution, distribution.toScore(probability), horizon, zeroThresholds);
      quantiles.add(new Quantile(probability, Arrays.stream(values).boxed().toList()));
    }
    return new Forecast(points, level, design.options.log(), quantiles);
  }

  /** Returns the quantile at {@code score}, by step and then by series. */
  private static double[] computeValues(
      PredictiveDistribution distribution, double score, int horizon, double[] zeroThresholds) {
    var values = new double[horizon * zeroThresholds.length];
    for (int index = 0; index < values.length; index++) {
      int series = index % zeroThresholds.length;
      double value = distribution.getValue(series, index / zeroThresholds.length, 0, score);
      values[index] = Math.abs(value) < zeroThresholds[series] ? 0 : value;
    }
    return values;
  }

  /** Writes the points and their quantiles as CSV, and leaves the stream open. */
  public void writeCsv(OutputStream out) throws IOException {
    var header = new ArrayList<>(List.of("time", "series", "mean", "lower", "upper"));
    quantiles.forEach(quantile -> header.add(quantile.getName()));
    CsvOutput.write(
        out, header, () -> IntStream.range(0, points.size()).mapToObj(this::formatRow).iterator());
  }

  private List<String> formatRow(int index) {
    Point point = points.get(index);
    var cells = new ArrayList<>(List.of(point.time, point.series));
    Stream.concat(
            Stream.of(point.mean, point.lower, point.upper),
            quantiles.stream().map(quantile -> quantile.values.get(index)))
        .forEach(value -> cells.add(TextUtils.formatPlain(value, DIGITS)));
    return cells;
  }
}
