package tempograph.events.data;

import java.util.HashMap;
import java.util.List;
import java.util.function.IntUnaryOperator;
import tempograph.events.data.read.CategoricalColumn;
import tempograph.events.data.read.MarkColumn;
import tempograph.events.data.read.NameNormalizer;
import tempograph.io.JsonBuilder;

/**
 * One feature for each stored category. Other values are pooled.
 *
 * @param exactNames whether different spellings are distinct categories
 */
record CategoryVocabulary(List<String> categories, boolean exactNames) implements CategoryCoding {
  static final String NUMBER_PATTERN = "-?\\d+(\\.\\d+)?";

  @Override
  public int getFeatureCount() {
    return categories.size();
  }

  @Override
  public IntUnaryOperator createLookup(MarkColumn column) {
    NameNormalizer.Index index = new NameNormalizer.Index(categories, exactNames);
    CategoricalColumn textColumn = column.categories();
    int[] categoryByCode =
        textColumn == null ? null : textColumn.names().stream().mapToInt(index::indexOf).toArray();
    var categoryByNumber = new HashMap<Double, Integer>();
    for (int category = 0; category < categories.size(); category++) {
      if (categories.get(category).matches(NUMBER_PATTERN)) {
        categoryByNumber.putIfAbsent(Double.parseDouble(categories.get(category)), category);
      }
    }
    int blankCategory = index.indexOf("");
    return row -> {
      double number = column.getNumber(row);
      int category =
          !Double.isNaN(number)
              ? categoryByNumber.getOrDefault(number, NameNormalizer.UNKNOWN)
              : textColumn == null || categoryByCode == null
                  ? blankCategory
                  : categoryByCode[textColumn.codes()[row]];
      return category == NameNormalizer.UNKNOWN ? categories.size() : category;
    };
  }

  @Override
  public String getLabel(int index) {
    return index < categories.size() ? categories.get(index) : POOLED_LABEL;
  }

  @Override
  public void addKeys(JsonBuilder json) {
    json.put("categories", categories).put("exact", exactNames);
  }
}
