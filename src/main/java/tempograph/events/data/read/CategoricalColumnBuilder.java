package tempograph.events.data.read;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import tempograph.io.TextUtils;
import tempograph.io.table.TableReader;

/** Builds a column of names, and merges the spellings of each. Row order has no effect. */
final class CategoricalColumnBuilder {
  /** The approximate memory per spelling until {@link #finish}. */
  static final int BYTES_PER_SPELLING = 200;

  private final boolean exactNames;
  private final StringDictionary spellings = new StringDictionary();
  private int[] codes = new int[1024];
  private int size;

  CategoricalColumnBuilder(boolean exactNames) {
    this.exactNames = exactNames;
  }

  /** Adds a row; true if its spelling is new. */
  boolean add(CharSequence text) {
    if (size == codes.length) {
      codes = Arrays.copyOf(codes, TableReader.growCapacity(size));
    }
    int previousCount = spellings.size();
    codes[size++] = spellings.add(text);
    return spellings.size() > previousCount;
  }

  /** Adds a cell of a table's current row; true if its spelling is new. */
  boolean add(CharSequence text, TableReader table) {
    boolean isNew = add(text);
    // Decoding another encoding as UTF-8 corrupts names, and can make distinct ones equal.
    if (isNew && text.toString().indexOf('\ufffd') >= 0) {
      throw table.error("'" + TextUtils.excerpt(text) + "' is not UTF-8; save the file as UTF-8");
    }
    return isNew;
  }

  /** The rows of all {@code parts}, none of which is finished. */
  static CategoricalColumnBuilder concatenate(List<CategoricalColumnBuilder> parts) {
    var result = new CategoricalColumnBuilder(parts.getFirst().exactNames);
    result.codes = new int[parts.stream().mapToInt(part -> part.size).sum()];
    for (CategoricalColumnBuilder part : parts) {
      int[] newCodes = new int[part.spellings.size()];
      Arrays.setAll(newCodes, code -> result.spellings.add(part.spellings.getText(code)));
      for (int row = 0; row < part.size; row++) {
        result.codes[result.size++] = newCodes[part.codes[row]];
      }
    }
    return result;
  }

  /** Registers a name without adding a row. */
  void declareName(String text) {
    spellings.add(text);
  }

  boolean containsCategory(CharSequence text) {
    return !text.isEmpty() && spellings.findCode(text) != StringDictionary.ABSENT;
  }

  int getSpellingCount() {
    return spellings.size();
  }

  /** Builds the column, with sorted names in their most frequent spellings. Call it once. */
  CategoricalColumn finish(Consumer<String> notices) {
    codes = codes.length == size ? codes : Arrays.copyOf(codes, size);
    var rowCounts = new int[spellings.size()];
    for (int code : codes) {
      rowCounts[code]++;
    }
    var sorter =
        new NameSorter(
            rowCounts.length,
            code -> NameNormalizer.normalizeName(spellings.getText(code), exactNames));
    int[] order =
        sorter.sortCodes(
            Comparator.<Integer>comparingInt(code -> -rowCounts[code])
                .thenComparing(spellings::getText));
    var displayNames = new ArrayList<String>(rowCounts.length);
    var codeMapping = new int[rowCounts.length];
    int mergedCount = 0;
    String example = "";
    for (int from = 0, to = 0; from < order.length; from = to) {
      do {
        codeMapping[order[to++]] = displayNames.size();
      } while (sorter.isDuplicate(to));
      String mostFrequent = NameNormalizer.normalizeName(spellings.getText(order[from]), true);
      String leastFrequent =
          to == from + 1
              ? mostFrequent
              : NameNormalizer.normalizeName(spellings.getText(order[to - 1]), true);
      displayNames.add(mostFrequent);
      if (!leastFrequent.equals(mostFrequent) && mergedCount++ == 0) {
        example =
            "'%s' as '%s'"
                .formatted(TextUtils.excerpt(leastFrequent), TextUtils.excerpt(mostFrequent));
      }
    }
    if (mergedCount > 0) {
      notices.accept(
          "Joined the spellings of %s, reading %s; `exactNames` keeps them apart"
              .formatted(TextUtils.formatCount(mergedCount, "name"), example));
    }
    for (int row = 0; row < size; row++) {
      codes[row] = codeMapping[codes[row]];
    }
    return new CategoricalColumn(codes, List.copyOf(displayNames));
  }
}
