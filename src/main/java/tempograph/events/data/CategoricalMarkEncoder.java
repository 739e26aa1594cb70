package tempograph.events.data;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import tempograph.events.data.read.MarkColumn;
import tempograph.events.data.read.NameNormalizer;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;
import tempograph.io.TextUtils;

/**
 * One-hot encodes a mark by its frequent categories, including blank. A pooled cell is the zero
 * vector, which needs no weights.
 *
 * @param labels the simulated cell for each feature, and then the pooled one
 * @param byType each feature's frequency among a type's events; the remainder is pooled
 */
record CategoricalMarkEncoder(
    String name, CategoryCoding coding, List<String> labels, List<List<Double>> byType)
    implements MarkEncoder {
  static final int MAX_CATEGORY_COUNT = 16;

  private CategoricalMarkEncoder(String name, CategoryCoding coding, List<List<Double>> byType) {
    this(
        name,
        coding,
        IntStream.rangeClosed(0, coding.getFeatureCount()).mapToObj(coding::getLabel).toList(),
        byType);
  }

  /** Fits a column to the training rows of each type. */
  static CategoricalMarkEncoder fit(
      MarkColumn column, int[][] rowsByType, boolean exactNames, boolean storesValues) {
    var counts = new HashMap<String, Integer>();
    Arrays.stream(rowsByType)
        .flatMapToInt(Arrays::stream)
        .forEach(row -> counts.merge(column.getText(row), 1, Integer::sum));
    List<String> categories =
        counts.entrySet().stream()
            .filter(entry -> entry.getValue() >= MIN_EVENT_COUNT)
            .sorted(
                Comparator.<Map.Entry<String, Integer>>comparingInt(entry -> -entry.getValue())
                    .thenComparing(
                        entry -> NameNormalizer.normalizeName(entry.getKey(), exactNames)))
            .limit(MAX_CATEGORY_COUNT)
            .map(Map.Entry::getKey)
            .toList();
    boolean hasRareValues =
        counts.keySet().stream().anyMatch(value -> !value.isEmpty() && !categories.contains(value));
    CategoryCoding coding =
        storesValues
            ? new CategoryVocabulary(categories, exactNames)
            : CategoryHash.fit(categories, hasRareValues, exactNames);
    IntUnaryOperator categoryOfRow = coding.createLookup(column);
    var totalCounts = new long[coding.getFeatureCount() + 1];
    var countsByType = new long[rowsByType.length][totalCounts.length];
    for (int type = 0; type < countsByType.length; type++) {
      for (int row : rowsByType[type]) {
        int category = categoryOfRow.applyAsInt(row);
        countsByType[type][category]++;
        totalCounts[category]++;
      }
    }
    List<List<Double>> byType =
        IntStream.range(0, countsByType.length)
            .mapToObj(type ->
                computeFrequencies(
                    rowsByType[type].length < MIN_EVENT_COUNT ? totalCounts : countsByType[type]))
            .toList();
    return new CategoricalMarkEncoder(column.name(), coding, byType);
  }

  private static List<Double> computeFrequencies(long[] counts) {
    double total = (double) Arrays.stream(counts).sum();
    return Arrays.stream(counts, 0, counts.length - 1).mapToObj(count -> count / total).toList();
  }

  @Override
  public int getFeatureCount() {
    return coding.getFeatureCount();
  }

  @Override
  public RowEncoder createEncoder(MarkColumn column) {
    IntUnaryOperator categoryOfRow = coding.createLookup(column);
    return (row, features, offset) -> {
      int category = categoryOfRow.applyAsInt(row);
      if (category < getFeatureCount()) {
        features[offset + category] = 1;
      }
    };
  }

  @Override
  public String sampleCell(int type, long key, float[] features, int offset) {
    double remainingProbability = Dequantizer.sampleUniform(key, 0);
    for (int category = 0; category < getFeatureCount(); category++) {
      remainingProbability -= byType.get(type).get(category);
      if (remainingProbability < 0) {
        features[offset + category] = 1;
        return labels.get(category);
      }
    }
    return labels.getLast();
  }

  @Override
  public String describe() {
    return "a category with " + TextUtils.formatCount(getFeatureCount(), "feature");
  }

  @Override
  public MarkEncoder addTypes(int count, int template) {
    return new CategoricalMarkEncoder(
        name, coding, labels, MarkEncoder.appendCopies(byType, count, template));
  }

  @Override
  public JsonBuilder toJson() {
    JsonBuilder json = new JsonBuilder().put("name", name);
    coding.addKeys(json);
    return json.put(
        "by_type", byType.stream().map(entry -> new JsonBuilder().put("shares", entry)).toList());
  }

  static CategoricalMarkEncoder fromJson(JsonReader json) {
    CategoryCoding coding =
        json.has("categories")
            ? new CategoryVocabulary(
                json.getList("categories", String.class), json.getBoolean("exact"))
            : CategoryHash.fromJson(json);
    List<List<Double>> byType =
        json.getObjects("by_type").stream().map(entry -> entry.getDoubles("shares")).toList();
    if (byType.stream().anyMatch(frequencies -> frequencies.size() != coding.getFeatureCount())) {
      throw new IllegalArgumentException("'shares' has the wrong length");
    }
    return new CategoricalMarkEncoder(json.getString("name"), coding, byType);
  }
}
