package tempograph.events.data.read;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.io.NumberColumnParser;
import tempograph.io.TextUtils;
import tempograph.io.table.TableReader;

/** Reads a mark column. {@code MarkEncoderSet} later classifies it as numeric or categorical. */
final class MarkReader {
  private final String columnName;
  private TableReader table;
  private int column;
  private final boolean exactNames;
  final NumberColumnParser numbers;
  private @Nullable CategoricalColumnBuilder categories;
  private String firstCategoryLocation = "";
  private int rowCount;

  MarkReader(TableReader table, int column, boolean exactNames) {
    this.table = table;
    this.column = column;
    columnName = table.columns().get(column);
    this.exactNames = exactNames;
    numbers = new NumberColumnParser(table);
  }

  /** Continues with the rows of another table. */
  void setTable(TableReader nextTable, int nextColumn) {
    table = nextTable;
    column = nextColumn;
    numbers.setTable(nextTable);
  }

  /** Adds the table's current row. */
  void addRow() {
    CharSequence category = "";
    if ((categories != null && categories.containsCategory(table.chars(column)))
        || !(numbers.addAmount(column, rowCount)
            || NumberColumnParser.isBlank(table.chars(column)))) {
      category = table.chars(column);
    }
    if (categories == null && !category.isEmpty()) {
      String message = "the mark '%s' is '%s'".formatted(columnName, TextUtils.excerpt(category));
      firstCategoryLocation = String.valueOf(table.error(message).getMessage());
      categories = new CategoricalColumnBuilder(exactNames);
      for (int row = 0; row < rowCount; row++) {
        categories.add("");
      }
    }
    if (categories != null) {
      categories.add(category, table);
    }
    rowCount++;
  }

  int getCategoryCount() {
    return categories == null ? 0 : categories.getSpellingCount();
  }

  MarkColumn finish(Consumer<String> notices) {
    double[] values = numbers.isEmpty() ? new double[0] : numbers.finish(rowCount);
    return new MarkColumn(
        columnName,
        values,
        categories == null ? null : categories.finish(notices),
        firstCategoryLocation);
  }
}
