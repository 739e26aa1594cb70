package tempograph.events.data.read;

import java.util.Arrays;
import tempograph.events.Limits;
import tempograph.io.InputException;
import tempograph.io.NumberColumnParser;
import tempograph.io.NumberColumnParser.DecimalStyle;
import tempograph.io.TextUtils;
import tempograph.io.table.TableReader;

/** Reads a column that gives the number of events in each row. */
final class CountReader {
  private static final String REMEDY =
      "is not a whole number from 0; name another column with `count`, or give `count` none";

  private final NumberColumnParser numbers;

  CountReader(TableReader table) {
    numbers = new NumberColumnParser(table);
  }

  void setTable(TableReader table) {
    numbers.setTable(table);
  }

  void addRow(TableReader table, int column, int row) {
    if (!numbers.addAmount(column, row)) {
      throw table.error(
          "the count '%s' %s".formatted(TextUtils.excerpt(table.chars(column)), REMEDY));
    }
  }

  /** The counts; 1 for the rows of files without the column, and empty if no file has it. */
  double[] finish(int rowCount, RowLocations locations) {
    if (numbers.isEmpty()) {
      return new double[0];
    }
    // Counts are integers, so 1,234 has a thousands separator unless another cell contradicts that.
    if (!numbers.getDecimalStyle().comma()) {
      numbers.recordDecimalMark(new DecimalStyle(true, false, false));
    }
    double[] counts = numbers.finish(rowCount);
    for (int row = 0; row < rowCount; row++) {
      if (Double.isNaN(counts[row])) {
        counts[row] = 1;
      } else if (counts[row] < 0 || counts[row] % 1 != 0) {
        throw locations.createError(
            row, "the count %s %s".formatted(TextUtils.formatPlain(counts[row], 15), REMEDY));
      }
    }
    return counts;
  }

  /** Repeats each of {@code rows} by its count, after a check of the resulting size. */
  static int[] repeatRows(EventTable table, int[] rows, double[] counts) {
    long eventCount = (long) Arrays.stream(rows).mapToDouble(row -> counts[row]).sum();
    String name =
        "%s, whose counts add up to %s,"
            .formatted(table.origin().name(), TextUtils.formatCount(eventCount, "event"));
    if (eventCount > TableReader.MAX_ROW_COUNT) {
      throw new InputException(
          name
              + " has more than two billion; select a part with `from` and `to`, or give `count`"
              + " none");
    }
    Limits.checkMemory(name, EventTable.estimateBytes(eventCount, table.marks().size(), 0));
    var repeated = new int[(int) eventCount];
    int end = 0;
    for (int row : rows) {
      Arrays.fill(repeated, end, end + (int) counts[row], row);
      end += (int) counts[row];
    }
    return repeated;
  }
}
