package tempograph.events.data.read;

import static tempograph.io.table.TableReader.ABSENT;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tempograph.events.Limits;
import tempograph.events.ReadOptions;
import tempograph.io.InputException;
import tempograph.io.NumberColumnParser;
import tempograph.io.NumberColumnParser.DecimalStyle;
import tempograph.io.TextUtils;
import tempograph.io.TimeRowParser;
import tempograph.io.table.TableReader;

/**
 * Parses the rows of one or more tables into columns. The tables share the parsers, so that a row
 * of any of them determines the date order and the decimal mark for all.
 */
final class RowCollector {
  /** The type of all events in a log without a type column. */
  private static final String SINGLE_TYPE = "event";

  private static final int ROWS_BETWEEN_CHECKS = 1 << 16;

  /** Later rows may be longer or blank, so the extrapolated row count is scaled by this factor. */
  private static final double EXTRAPOLATION_FACTOR = 0.7;

  /** A number below this is before 1973 as a Unix time, and so is not a complete timestamp. */
  private static final double MIN_UNIX_TIME = 1e8;

  /** A sequence column is a row counter if this fraction of its first file's values is distinct. */
  private static final double MIN_COUNTER_DISTINCT_FRACTION = 0.99;

  static final int MIN_COUNTER_ROW_COUNT = 20;

  private final ReadSettings settings;
  private final int partCount;
  private final boolean limitsTypes;
  private final TimeRowParser times;
  private final CategoricalColumnBuilder types;
  private final CategoricalColumnBuilder sequences;
  private final List<MarkReader> marks = new ArrayList<>();
  private final CountReader counts;
  private final RowLocations locations = new RowLocations();
  private final Set<String> typeKeys = new HashSet<>();
  private final String firstFileName;
  private final ColumnSelection firstColumns;
  private int rowCount;
  private int firstFileRowCount;
  private final BitSet skippedRows = new BitSet();
  private int skippedRowCount;
  private boolean hasRowCounter;

  /**
   * Reads no row of {@code firstTable} yet.
   *
   * @param partCount the number of parts that are read at once, of which this is one
   */
  RowCollector(TableReader firstTable, ReadSettings settings, int partCount) {
    this.settings = settings;
    this.partCount = partCount;
    // Types outside the time range do not count.
    limitsTypes = settings.limitsTypes() && !settings.hasTimeRange();
    firstFileName = firstTable.file().toString();
    firstColumns = new ColumnSelection(firstTable, settings.given(), settings.stored());
    times = settings.createTimeParser(firstTable);
    types = new CategoricalColumnBuilder(settings.hasExactNames());
    sequences = new CategoricalColumnBuilder(settings.hasExactNames());
    counts = new CountReader(firstTable);
    for (int column : firstColumns.marks) {
      marks.add(new MarkReader(firstTable, column, settings.hasExactNames()));
    }
  }

  /** The number parser of the time column, followed by those of the mark columns. */
  private List<NumberColumnParser> listNumberParsers() {
    return Stream.concat(
            Stream.of(times.getNumberParser()), marks.stream().map(mark -> mark.numbers))
        .toList();
  }

  List<DecimalStyle> getDecimalStyles() {
    return listNumberParsers().stream().map(NumberColumnParser::getDecimalStyle).toList();
  }

  /** Adds what other parts show, in the order of {@link #getDecimalStyles}; may be empty. */
  void recordDecimalStyles(List<DecimalStyle> styles) {
    for (int column = 0; column < styles.size(); column++) {
      listNumberParsers().get(column).recordDecimalMark(styles.get(column));
    }
  }

  /** Whether {@link ParsedRows#concatenate} supports the columns. */
  boolean isSplittable() {
    return marks.isEmpty() && firstColumns.count == ABSENT;
  }

  void addTable(TableReader table) {
    var columns = new ColumnSelection(table, settings.given(), settings.stored());
    checkSameColumn(table, "sequence", columns.sequence, firstColumns.sequence);
    checkSameColumn(table, "type", columns.type, firstColumns.type);
    times.setTable(table);
    counts.setTable(table);
    for (int mark = 0; mark < marks.size(); mark++) {
      marks.get(mark).setTable(table, columns.marks[mark]);
    }
    int firstRow = rowCount;
    locations.startFile(firstRow, table);
    while (table.next()) {
      if (!addRow(table, columns)) {
        skippedRows.set(Math.addExact(rowCount, skippedRowCount++));
      } else if (++rowCount % ROWS_BETWEEN_CHECKS == 0) {
        checkSize(table, firstRow);
      } else if (rowCount == firstRow + 1) {
        checkDateColumnIsUsed(table, columns);
      }
    }
    if (firstFileRowCount < MIN_COUNTER_ROW_COUNT) {
      firstFileRowCount = rowCount;
      hasRowCounter = isRowCounter(sequences, rowCount, settings);
    }
  }

  static boolean isRowCounter(
      CategoricalColumnBuilder sequences, int rowCount, ReadSettings settings) {
    return settings.rejectsRowCounter()
        && rowCount >= MIN_COUNTER_ROW_COUNT
        && sequences.getSpellingCount() >= MIN_COUNTER_DISTINCT_FRACTION * rowCount;
  }

  /** Returns false, and adds nothing, if a required cell is blank. */
  private boolean addRow(TableReader table, ColumnSelection columns) {
    CharSequence typeCell = columns.type == ABSENT ? SINGLE_TYPE : table.chars(columns.type);
    CharSequence sequenceCell = columns.sequence == ABSENT ? null : table.chars(columns.sequence);
    if (typeCell.isEmpty()
        || (sequenceCell != null && sequenceCell.isEmpty())
        || (columns.count != ABSENT && NumberColumnParser.isBlank(table.chars(columns.count)))
        || !times.addRow(columns.time, columns.date)) {
      return false;
    }
    if (types.add(typeCell, table) && limitsTypes) {
      typeKeys.add(NameNormalizer.normalizeName(typeCell.toString(), settings.hasExactNames()));
      Limits.checkTypes(table.file().toString(), typeKeys.size());
    }
    if (sequenceCell != null) {
      sequences.add(sequenceCell, table);
    }
    for (int mark = 0; mark < marks.size(); mark++) {
      marks.get(mark).addRow();
    }
    if (columns.count != ABSENT) {
      counts.addRow(table, columns.count, rowCount);
    }
    locations.addRow(rowCount, table.line());
    return true;
  }

  private void checkSameColumn(TableReader table, String role, int column, int firstColumn) {
    if ((column == ABSENT) != (firstColumn == ABSENT)) {
      String name = table.file().toString();
      throw new InputException(
          "%s has a %s column and %s has none; add it there, or give `%s` none"
              .formatted(
                  column == ABSENT ? firstFileName : name,
                  role,
                  column == ABSENT ? name : firstFileName,
                  role));
    }
  }

  /** Beside a date column, a small number such as 053332 is likely a time of day. */
  private void checkDateColumnIsUsed(TableReader table, ColumnSelection columns) {
    if (settings.stored() == null
        && settings.given().time().isEmpty()
        && columns.date != ABSENT
        && Math.abs(times.getNumberParser().getLastValue()) < MIN_UNIX_TIME) {
      throw table.error(
          """
          the time '%1$s' is a number, beside the date '%2$s'. Read both with `time` %4$s,%3$s and, \
          for digits, a `timeFormat` such as 'yyMMdd HHmmss'; or ignore the date with `time` %3$s\
          """
              .formatted(
                  TextUtils.excerpt(table.chars(columns.time[0])),
                  TextUtils.excerpt(table.chars(columns.date)),
                  table.columns().get(columns.time[0]),
                  table.columns().get(columns.date)));
    }
  }

  /** Throws as soon as the extrapolated size of the log exceeds the memory or row limit. */
  private void checkSize(TableReader table, int firstRow) {
    long tableRowCount = (long) (rowCount - firstRow) * partCount;
    long estimatedRowCount =
        firstRow
            + Math.max(
                tableRowCount,
                (long) (EXTRAPOLATION_FACTOR * (double) tableRowCount / table.getFractionRead()));
    long nameCount =
        marks.stream().mapToLong(MarkReader::getCategoryCount).sum()
            + types.getSpellingCount()
            + sequences.getSpellingCount();
    Limits.checkMemory(
        table.file().toString(),
        EventTable.estimateBytes(estimatedRowCount, marks.size(), nameCount));
    if (estimatedRowCount + ROWS_BETWEEN_CHECKS > TableReader.MAX_ROW_COUNT) {
      throw new InputException(
          table.file() + " has more than two billion events; give a part, or train on Spark");
    }
  }

  /** Call it once, after the last table. */
  ParsedRows finish() {
    ReadOptions options = settings.mergeOptions(firstColumns.sequence != ABSENT);
    return new ParsedRows(
        times.finish(),
        times.lacksYears(),
        types,
        firstColumns.sequence == ABSENT ? null : sequences,
        marks,
        counts.finish(rowCount, locations),
        locations,
        skippedRows,
        hasRowCounter,
        firstColumns.type == ABSENT ? options.withType(ReadOptions.NO_COLUMN) : options);
  }
}
