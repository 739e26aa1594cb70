package tempograph.series.data;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.NumberColumnParser;
import tempograph.io.TextUtils;
import tempograph.io.table.TableReader;

/** Collects a column of numbers, some of which may be missing. */
final class ValueColumn {
  final String name;
  final NumberColumnParser numbers;
  private final TableReader table;
  private final int column;

  private final boolean acceptsBooleans;
  private int rowCount;
  private @Nullable InputException firstParseError;

  ValueColumn(TableReader table, int column, String name, boolean acceptsBooleans) {
    this.acceptsBooleans = acceptsBooleans;
    this.table = table;
    this.column = column;
    this.name = name;
    this.numbers = new NumberColumnParser(table);
  }

  /** Adds the table's current row. */
  void addCurrentRow() {
    if (!numbers.addAmount(column, rowCount)
        && !addBoolean()
        && firstParseError == null
        && !NumberColumnParser.isBlank(table.chars(column))) {
      String cell = table.cell(column);
      firstParseError =
          table.error(
              "cannot read '%s' in the column '%s' as a number;"
                      .formatted(TextUtils.excerpt(cell), TextUtils.excerpt(name))
                  + " correct it, or leave the column out with `exclude`");
    }
    rowCount++;
  }

  /** Adds the current cell as 1 or 0 if it is a Boolean, and returns whether it is. */
  private boolean addBoolean() {
    return acceptsBooleans
        && switch (table.cell(column).toLowerCase(Locale.ROOT)) {
          case "true", "yes" -> numbers.add("1");
          case "false", "no" -> numbers.add("0");
          default -> false;
        };
  }

  boolean hasNumbers() {
    return !numbers.isEmpty();
  }

  /** The values, with NaN where there is none. Call it once, after the last row. */
  double[] finish() {
    if (firstParseError != null) {
      throw firstParseError;
    }
    double[] values = numbers.finish(rowCount);
    for (double value : values) {
      if (Math.abs(value) >= AlignedPanel.MAX_MAGNITUDE) {
        throw new InputException(
            "%s: the column '%s' has values of 1e100 or more; rescale it, or empty those cells"
                .formatted(table.file(), TextUtils.excerpt(name)));
      }
    }
    return values;
  }
}
