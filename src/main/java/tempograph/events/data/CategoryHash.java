package tempograph.events.data;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.function.IntUnaryOperator;
import tempograph.events.data.read.CategoricalColumn;
import tempograph.events.data.read.MarkColumn;
import tempograph.events.data.read.NameNormalizer;
import tempograph.io.CsvOutput;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;
import tempograph.math.CounterRng;

/**
 * A minimal perfect hash of the frequent categories, which stores neither them nor their digests.
 *
 * <p>Every possible value falls into the bucket of some frequent category. Pooling the others would
 * make the encoding a membership test for a guessed value.
 *
 * @param salt the first that gives each frequent category its own bucket
 * @param hasBlankFeature whether blank cells have a feature, after the buckets; else they are
 *     pooled
 * @param exactNames whether different spellings are distinct categories
 */
record CategoryHash(int bucketCount, long salt, boolean hasBlankFeature, boolean exactNames)
    implements CategoryCoding {
  private static final String LABEL_PREFIX = "value-";

  /**
   * Tries about a million salts for 16 categories.
   *
   * @param hasRareValues whether training has non-blank values besides {@code categories}
   */
  static CategoryHash fit(List<String> categories, boolean hasRareValues, boolean exactNames) {
    long[] hashes =
        categories.stream()
            .filter(category -> !category.isEmpty())
            .mapToLong(category -> computeHash(category, exactNames))
            .distinct()
            .toArray();
    // A single bucket would not distinguish the frequent category from any other.
    int bucketCount = hashes.length == 1 && hasRareValues ? 2 : hashes.length;
    long salt = 0;
    while (hasCollision(hashes, salt, bucketCount)) {
      salt++;
    }
    return new CategoryHash(bucketCount, salt, categories.contains(""), exactNames);
  }

  private static boolean hasCollision(long[] hashes, long salt, int bucketCount) {
    int occupied = 0;
    for (long hash : hashes) {
      int bit = 1 << computeBucket(hash, salt, bucketCount);
      if ((occupied & bit) != 0) {
        return true;
      }
      occupied |= bit;
    }
    return false;
  }

  private static int computeBucket(long hash, long salt, int bucketCount) {
    return (int) Math.unsignedMultiplyHigh(CounterRng.bits(hash, salt), bucketCount);
  }

  /** Equal for all spellings of a category. Saved models depend on it, so it must never change. */
  private static long computeHash(String category, boolean exactNames) {
    String text =
        category.matches(CategoryVocabulary.NUMBER_PATTERN)
            ? new BigDecimal(category).stripTrailingZeros().toPlainString()
            : CsvOutput.unescapeFormula(category);
    return NameNormalizer.computeHash(NameNormalizer.normalizeName(text, exactNames));
  }

  @Override
  public int getFeatureCount() {
    return bucketCount + (hasBlankFeature ? 1 : 0);
  }

  private int findFeature(String cell) {
    if (cell.isEmpty()) {
      return bucketCount;
    }
    return bucketCount == 0
        ? getFeatureCount()
        : computeBucket(computeHash(cell, exactNames), salt, bucketCount);
  }

  @Override
  public IntUnaryOperator createLookup(MarkColumn column) {
    CategoricalColumn texts = column.categories();
    int[] featureByCode =
        texts == null ? null : texts.names().stream().mapToInt(this::findFeature).toArray();
    var featureByNumber = new HashMap<Double, Integer>();
    for (int row = 0; row < column.numbers().length; row++) {
      double number = column.getNumber(row);
      if (!Double.isNaN(number) && !featureByNumber.containsKey(number)) {
        featureByNumber.put(number, findFeature(column.getText(row)));
      }
    }
    return row -> {
      double number = column.getNumber(row);
      if (!Double.isNaN(number)) {
        return featureByNumber.getOrDefault(number, getFeatureCount());
      }
      return texts == null || featureByCode == null
          ? bucketCount
          : featureByCode[texts.codes()[row]];
    };
  }

  /** A bucket's label is the first of {@code value-1}, {@code value-2}, ... that falls into it. */
  @Override
  public String getLabel(int index) {
    if (index >= bucketCount) {
      return bucketCount == 0 && index == getFeatureCount() ? POOLED_LABEL : "";
    }
    int suffix = 1;
    while (findFeature(LABEL_PREFIX + suffix) != index) {
      suffix++;
    }
    return LABEL_PREFIX + suffix;
  }

  @Override
  public void addKeys(JsonBuilder json) {
    json.put("buckets", bucketCount)
        .put("salt", salt)
        .put("blanks", hasBlankFeature)
        .put("exact", exactNames);
  }

  static CategoryHash fromJson(JsonReader json) {
    int bucketCount = json.getNumber("buckets").intValue();
    if (bucketCount < 0 || bucketCount > CategoricalMarkEncoder.MAX_CATEGORY_COUNT) {
      throw new IllegalArgumentException("'buckets' is " + bucketCount);
    }
    return new CategoryHash(
        bucketCount,
        json.getNumber("salt").longValue(),
        json.getBoolean("blanks"),
        json.getBoolean("exact"));
  }
}
