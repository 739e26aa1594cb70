package tempograph.events.data;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import tempograph.events.data.read.MarkColumn;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;

/**
 * Encodes a numeric mark as {@code asinh((value - centre) / scale)}, standardized. That is linear
 * near the median and logarithmic in the tails, so outliers do not compress other values.
 *
 * @param hasBlankFeature whether a second feature indicates a blank cell; the first is then 0
 * @param integerValued whether all training values are integers
 */
record NumericMarkEncoder(
    String name,
    double centre,
    double scale,
    double mean,
    double deviation,
    boolean hasBlankFeature,
    boolean integerValued,
    List<Summary> byType)
    implements MarkEncoder {
  private static final double MAX_Z_SCORE = 6;
  private static final double MAX_SCALED_DISTANCE = 1e6;
  private static final int MAX_BIN_COUNT = 32;
  private static final int GRID_STEPS_PER_SPREAD = 4;
  private static final MathContext SAMPLE_PRECISION = new MathContext(7);

  /**
   * The distribution of one type's values.
   *
   * @param binMeans the means of equal-frequency bins of the sorted values
   */
  record Summary(double blankFraction, List<Double> binMeans) {
    static Summary of(double[] sorted, int eventCount) {
      int binCount =
          Math.clamp(sorted.length / MIN_EVENT_COUNT, Math.min(1, sorted.length), MAX_BIN_COUNT);
      List<Double> binMeans =
          IntStream.range(0, binCount)
              .mapToObj(bin -> {
                int from = (int) ((long) bin * sorted.length / binCount);
                int to = (int) ((bin + 1L) * sorted.length / binCount);
                return Arrays.stream(sorted, from, to).map(value -> value / (to - from)).sum();
              })
              .toList();
      return new Summary(1 - (double) sorted.length / eventCount, binMeans);
    }
  }

  /**
   * Fits a column to the training rows of each type. Unless it {@code storesValues}, each statistic
   * is rounded to a power-of-two grid: a median, or the mean of tied values, is a value of the log.
   */
  static NumericMarkEncoder fit(MarkColumn column, int[][] rowsByType, boolean storesValues) {
    double[][] values =
        Arrays.stream(rowsByType)
            .map(rows -> collectSortedValues(column, rows))
            .toArray(double[][]::new);
    int eventCount = Arrays.stream(rowsByType).mapToInt(rows -> rows.length).sum();
    double[] allValues = Arrays.stream(values).flatMapToDouble(Arrays::stream).toArray();
    Arrays.sort(allValues);
    double median = getMedian(allValues, 0);
    // Excludes values at the median, or a mostly zero column would have a scale of zero.
    double[] distances =
        Arrays.stream(allValues).filter(v -> v != median).map(v -> Math.abs(v - median)).toArray();
    Arrays.sort(distances);
    double centre = median;
    double scale = Math.min(2 * getMedian(distances, 0.5), Double.MAX_VALUE);
    if (!storesValues) {
      scale = floorToPowerOfTwo(scale);
      double step = Math.max(scale / GRID_STEPS_PER_SPREAD, Double.MIN_NORMAL);
      centre = distances.length == 0 ? 0 : (Math.floor(median / step) + 0.5) * step;
    }
    double sum = 0;
    double sumOfSquares = 0;
    for (double value : allValues) {
      double transformed = applyAsinh(value, centre, scale);
      sum += transformed;
      sumOfSquares += transformed * transformed;
    }
    double mean = sum / Math.max(1, allValues.length);
    double deviation = Math.sqrt(sumOfSquares / Math.max(1, allValues.length) - mean * mean);
    Summary overall = Summary.of(allValues, eventCount);
    List<Summary> byType =
        IntStream.range(0, values.length)
            .mapToObj(type -> {
              if (rowsByType[type].length < MIN_EVENT_COUNT) {
                return overall;
              }
              Summary typeSummary = Summary.of(values[type], rowsByType[type].length);
              return values[type].length < MIN_EVENT_COUNT
                  ? new Summary(typeSummary.blankFraction, overall.binMeans)
                  : typeSummary;
            })
            .toList();
    boolean integerValued = Arrays.stream(allValues).allMatch(value -> value == Math.rint(value));
    var encoder =
        new NumericMarkEncoder(
            column.name(),
            centre,
            scale,
            mean,
            distances.length > 0 ? deviation : 0,
            allValues.length > 0 && allValues.length < eventCount,
            integerValued,
            byType);
    return storesValues ? encoder : encoder.roundStatistics();
  }

  /** Rounds in the transformed space. A constant column has no feature, and keeps no value. */
  private NumericMarkEncoder roundStatistics() {
    double roundedDeviation = deviation > 0 ? floorToPowerOfTwo(Math.sqrt(2) * deviation) : 0;
    double step = roundedDeviation / GRID_STEPS_PER_SPREAD;
    DoubleUnaryOperator round = transformed -> Math.rint(transformed / step) * step;
    UnaryOperator<Double> roundValue =
        value ->
            Math.clamp(
                centre + scale * Math.sinh(round.applyAsDouble(applyAsinh(value, centre, scale))),
                -Double.MAX_VALUE,
                Double.MAX_VALUE);
    List<Summary> summaries =
        byType.stream()
            .map(summary ->
                new Summary(
                    summary.blankFraction,
                    summary.binMeans.stream().map(step > 0 ? roundValue : _ -> 0.0).toList()))
            .toList();
    return new NumericMarkEncoder(
        name,
        centre,
        scale,
        step > 0 ? round.applyAsDouble(mean) : 0,
        roundedDeviation,
        hasBlankFeature,
        integerValued,
        summaries);
  }

  private static double floorToPowerOfTwo(double value) {
    return Math.scalb(1.0, Math.getExponent(value));
  }

  private static double[] collectSortedValues(MarkColumn column, int[] rows) {
    double[] values =
        Arrays.stream(rows).mapToDouble(column::getNumber).filter(Double::isFinite).toArray();
    Arrays.sort(values);
    return values;
  }

  private static double getMedian(double[] sorted, double defaultValue) {
    return sorted.length == 0 ? defaultValue : sorted[sorted.length / 2];
  }

  private static double applyAsinh(double value, double centre, double scale) {
    double distance = Math.min(Math.abs(value - centre) / scale, MAX_SCALED_DISTANCE);
    return Math.copySign(Math.log(distance + Math.sqrt(distance * distance + 1)), value - centre);
  }

  /** A column that is constant in training has no feature, since its weights would be untrained. */
  @Override
  public int getFeatureCount() {
    return (deviation > 0 ? 1 : 0) + (hasBlankFeature ? 1 : 0);
  }

  @Override
  public RowEncoder createEncoder(MarkColumn column) {
    if (column.categories() != null
        && IntStream.range(0, column.size()).anyMatch(row -> !column.getCategory(row).isEmpty())) {
      throw new InputException(
          column.firstCategoryLocation()
              + ", but it should be a number; correct it, or leave it blank");
    }
    return (row, features, offset) -> writeFeatures(column.getNumber(row), features, offset);
  }

  private void writeFeatures(double value, float[] features, int offset) {
    if (Double.isNaN(value)) {
      if (hasBlankFeature) {
        features[offset + getFeatureCount() - 1] = 1;
      }
    } else if (deviation > 0) {
      double zScore = (applyAsinh(value, centre, scale) - mean) / deviation;
      features[offset] = (float) Math.clamp(zScore, -MAX_Z_SCORE, MAX_Z_SCORE);
    }
  }

  @Override
  public String sampleCell(int type, long key, float[] features, int offset) {
    Summary summary = byType.get(type);
    List<Double> binMeans = summary.binMeans;
    if (binMeans.isEmpty() || Dequantizer.sampleUniform(key, 0) < summary.blankFraction) {
      writeFeatures(Double.NaN, features, offset);
      return "";
    }
    double rank =
        Math.clamp(
            Dequantizer.sampleUniform(key, 1) * binMeans.size() - 0.5, 0, binMeans.size() - 1);
    double below = binMeans.get((int) rank);
    double value = below + rank % 1 * (binMeans.get((int) Math.ceil(rank)) - below);
    BigDecimal sample = new BigDecimal(integerValued ? Math.rint(value) : value, SAMPLE_PRECISION);
    writeFeatures(sample.doubleValue(), features, offset);
    return sample.stripTrailingZeros().toPlainString();
  }

  @Override
  public String describe() {
    return "a number";
  }

  @Override
  public MarkEncoder addTypes(int count, int template) {
    return new NumericMarkEncoder(
        name,
        centre,
        scale,
        mean,
        deviation,
        hasBlankFeature,
        integerValued,
        MarkEncoder.appendCopies(byType, count, template));
  }

  @Override
  public JsonBuilder toJson() {
    List<JsonBuilder> summaries =
        byType.stream()
            .map(summary ->
                new JsonBuilder()
                    .put("blank_share", summary.blankFraction)
                    .put("levels", summary.binMeans))
            .toList();
    return new JsonBuilder()
        .put("name", name)
        .put("centre", centre)
        .put("spread", scale)
        .put("mean", mean)
        .put("deviation", deviation)
        .put("blanks", hasBlankFeature)
        .put("whole", integerValued)
        .put("by_type", summaries);
  }

  static NumericMarkEncoder fromJson(JsonReader json) {
    if (!(json.getNumber("spread").doubleValue() > 0)) {
      throw new IllegalArgumentException("'spread' is not positive");
    }
    return new NumericMarkEncoder(
        json.getString("name"),
        json.getNumber("centre").doubleValue(),
        json.getNumber("spread").doubleValue(),
        json.getNumber("mean").doubleValue(),
        json.getNumber("deviation").doubleValue(),
        json.getBoolean("blanks"),
        json.getBoolean("whole"),
        json.getObjects("by_type").stream()
            .map(summary ->
                new Summary(
                    summary.getNumber("blank_share").doubleValue(), summary.getDoubles("levels")))
            .toList());
  }
}
