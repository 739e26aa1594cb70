package tempograph.events.data.read;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.table.TableReader;
import tempograph.math.CounterRng;

/**
 * A parsed mark column. Each cell is a number, a category or blank.
 *
 * @param numbers NaN for a category or a blank; empty if no cell is a number
 * @param categories the empty name for a number or a blank; null if no cell is a category
 * @param firstCategoryLocation an error message prefix that locates the first category cell
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
public record MarkColumn(
    String name,
    double[] numbers,
    @Nullable CategoricalColumn categories,
    String firstCategoryLocation) {
  /** Marks from an array, which is copied. Anything but a finite number is blank. */
  public static MarkColumn ofNumbers(String name, double[] values) {
    double[] numbers =
        Arrays.stream(values).map(v -> Double.isFinite(v) ? v : Double.NaN).toArray();
    return new MarkColumn(name, numbers, null, "");
  }

  /** Marks from an array, in which null and the empty string are blank. */
  public static MarkColumn ofCategories(String name, @Nullable String[] values) {
    var categories = new CategoricalColumnBuilder(true);
    for (String value : values) {
      categories.add(value == null ? "" : value);
    }
    String location = "the log has text in '%s'".formatted(name);
    return new MarkColumn(name, new double[0], categories.finish(_ -> {}), location);
  }

  /** The names of {@code marks}, which must be distinct. */
  static String[] listNames(List<MarkColumn> marks) {
    if (marks.stream().map(column -> TableReader.key(column.name)).distinct().count()
        < marks.size()) {
      throw new InputException("two marks have the same name; give each once");
    }
    return marks.stream().map(MarkColumn::name).toArray(String[]::new);
  }

  public int size() {
    return categories == null ? numbers.length : categories.codes().length;
  }

  public double getNumber(int row) {
    return numbers.length == 0 ? Double.NaN : numbers[row] + 0.0;
  }

  public String getCategory(int row) {
    return categories == null ? "" : categories.names().get(categories.codes()[row]);
  }

  /** A cell as the name of a category; empty for a blank. */
  public String getText(int row) {
    double number = getNumber(row);
    return Double.isNaN(number)
        ? getCategory(row)
        : BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  /** A hash of a row's marks, as a sort key that is independent of the row index. */
  public static double computeSortKey(List<MarkColumn> marks, int row) {
    long hash = 0;
    for (MarkColumn column : marks) {
      hash = CounterRng.bits(hash, Double.doubleToLongBits(column.getNumber(row)));
      hash =
          CounterRng.bits(
              hash,
              NameNormalizer.computeHash(
                  NameNormalizer.normalizeName(column.getCategory(row), false)));
    }
    return (double) (hash >>> 11);
  }

  MarkColumn selectRows(int[] rows) {
    double[] selected =
        numbers.length == 0 ? numbers : Arrays.stream(rows).mapToDouble(this::getNumber).toArray();
    return new MarkColumn(
        name,
        selected,
        categories == null ? null : categories.selectRows(rows),
        firstCategoryLocation);
  }
}
