package tempograph.io;

import static tempograph.io.table.TableReader.ABSENT;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.io.table.CellType;
import tempograph.io.table.TableReader;

/**
 * Parses the time of each row from one or more columns, with a {@link TimePattern} or without.
 * Dates without a year are placed in {@link #PLACEHOLDER_YEAR}.
 */
public final class TimeRowParser {
  /** A leap year, so that every day of any year is valid in it. */
  public static final int PLACEHOLDER_YEAR = DateTimeParser.PLACEHOLDER_YEAR;

  private final TimeColumnParser times;
  private final @Nullable TimePattern pattern;
  private final boolean patternRequired;
  private TableReader table;

  /** Whether the pattern applies to the current table; null until its first time decides. */
  private @Nullable Boolean usesPattern;

  /**
   * Reads no row yet.
   *
   * @param patternRequired if false, a table whose first time does not match the pattern is parsed
   *     without it
   */
  public TimeRowParser(
      TableReader table,
      @Nullable DateOrder order,
      @Nullable String pattern,
      boolean patternRequired) {
    this.table = table;
    this.pattern = pattern == null ? null : new TimePattern(pattern);
    this.patternRequired = patternRequired;
    times = new TimeColumnParser(table, order, true);
  }

  /** Continues with the rows of another table. */
  public void setTable(TableReader nextTable) {
    table = nextTable;
    usesPattern = null;
    times.setTable(nextTable);
  }

  /**
   * Adds the current row's time; false, and nothing added, if a cell is blank.
   *
   * @param dateColumn completes a single column with times of day; may be absent
   */
  public boolean addRow(int[] columns, int dateColumn) {
    if (pattern != null && !Boolean.FALSE.equals(usesPattern) && !isTypedTimestamp(columns)) {
      List<String> cells = getCells(columns);
      if (cells.stream().anyMatch(TextUtils::isMissing)) {
        return false;
      }
      String date = dateColumn == ABSENT ? null : table.cell(dateColumn);
      if (times.addFormatted(pattern, cells, pattern.hasDate() ? null : date)
          || (date != null && times.addFormatted(pattern, List.of(date, cells.getFirst()), null))) {
        usesPattern = true;
        return true;
      }
      if (date != null && TextUtils.isMissing(date)) {
        return false;
      }
      if (patternRequired || usesPattern != null) {
        throw table.error(
            "'%s' does not match `timeFormat` '%s', or is no valid time"
                .formatted(TextUtils.excerpt(String.join(" ", cells)), pattern.getText()));
      }
      usesPattern = false;
    }
    if (columns.length == 1) {
      return (dateColumn != ABSENT && times.isClock(columns[0]))
          ? times.addCells(dateColumn, columns[0])
          : times.addCell(columns[0]);
    }
    if (columns.length == 2) {
      return times.addCells(columns[0], columns[1]);
    }
    List<String> cells = getCells(columns);
    boolean present = cells.stream().noneMatch(TextUtils::isMissing);
    if (present) {
      times.add(String.join(" ", cells));
    }
    return present;
  }

  private boolean isTypedTimestamp(int[] columns) {
    CellType type = table.getCellType(columns[0]);
    return columns.length == 1 && type != CellType.TEXT && type != CellType.NUMBER;
  }

  private List<String> getCells(int[] columns) {
    return Arrays.stream(columns).mapToObj(table::cell).toList();
  }

  /** The parser of times that are plain numbers. */
  public NumberColumnParser getNumberParser() {
    return times.getNumberParser();
  }

  /** Whether the dates have no year. */
  public boolean lacksYears() {
    return times.lacksYears();
  }

  /** The times of all rows. Call it once. */
  public TimestampColumn finish() {
    return times.finish();
  }
}
