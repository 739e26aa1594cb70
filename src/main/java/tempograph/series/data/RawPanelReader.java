package tempograph.series.data;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.io.CsvOutput;
import tempograph.io.InputException;
import tempograph.io.NumberColumnParser;
import tempograph.io.TextUtils;
import tempograph.io.TimeColumnParser;
import tempograph.io.TimestampColumn;
import tempograph.io.table.PreviewTable;
import tempograph.io.table.TableReader;
import tempograph.series.Limits;
import tempograph.series.ReadOptions;

/** Selects a table's columns, skips extra header rows and footers, and parses the numbers. */
final class RawPanelReader {
  private static final Pattern SUMMARY_ROW_LABEL =
      Pattern.compile("(?i)(grand )?(total|sum|mean|average)s?|\\D+:");

  /** The column names of the long format of the Nixtla libraries. */
  private static final String DEFAULT_ID = "unique_id", DEFAULT_VALUE = "y";

  private final PreviewTable table;
  private final ReadOptions options;
  private final Consumer<String> notices;
  private final PanelHeader header;
  private final List<Integer> timeColumns;
  private final List<Integer> series;
  private final List<Integer> exogenous;
  private final TimeColumnParser times;

  /** In a long table, the column that names the series; else {@link TableReader#ABSENT}. */
  private final int idColumn;

  private final LongTablePivot pivot;

  private RawPanelReader(PreviewTable table, ReadOptions options, Consumer<String> notices) {
    this.table = table;
    this.options = options;
    this.notices = notices;
    header = new PanelHeader(table, notices);
    times = new TimeColumnParser(table, options.dateOrder());
    exogenous = requireColumns(options.exogenous(), "`exogenous`");
    pivot = new LongTablePivot(table.file());
    idColumn = findIdColumn();
    List<Integer> selected =
        isLong() ? List.of(findValueColumn()) : requireColumns(options.columns(), "`columns`");
    Set<Integer> nonSeriesColumns = new HashSet<>(exogenous);
    nonSeriesColumns.addAll(
        isLong() ? List.of(idColumn) : requireColumns(options.exclude(), "`exclude`"));
    Set<Integer> reserved = new HashSet<>(nonSeriesColumns);
    reserved.addAll(selected);
    timeColumns =
        options.time().isEmpty()
            ? header.findTimeColumns(reserved, isLong())
            : requireColumns(options.time(), "`time`");
    if (timeColumns.isEmpty()) {
      header.rejectTimesInHeader();
    }
    nonSeriesColumns.addAll(timeColumns);
    series =
        (selected.isEmpty() ? IntStream.range(0, header.names.size()).boxed() : selected.stream())
            .filter(column -> !nonSeriesColumns.contains(column))
            .toList();
    Limits.checkSize(series.size() - 1, 1);
    if (isLong() && (timeColumns.isEmpty() || series.isEmpty())) {
      throw new InputException(
          table.file() + ": a long table needs separate columns for `id`, `time` and `value`");
    }
  }

  private int findIdColumn() {
    if (options.id() != null) {
      return header.requireColumn(options.id(), "`id`");
    }
    if (options.value() != null) {
      return header.requireColumn(DEFAULT_ID, "`id`");
    }
    return header.findColumn(DEFAULT_VALUE) == TableReader.ABSENT
        ? TableReader.ABSENT
        : header.findColumn(DEFAULT_ID);
  }

  private int findValueColumn() {
    String fallback =
        header.findColumn(DEFAULT_VALUE) == TableReader.ABSENT ? "value" : DEFAULT_VALUE;
    return header.requireColumn(Objects.requireNonNullElse(options.value(), fallback), "`value`");
  }

  private boolean isLong() {
    return idColumn != TableReader.ABSENT;
  }

  /**
   * {@code modelGrid} is a model's time grid, which determines whether numbers are dates; or null.
   */
  static RawPanel read(
      Path file, ReadOptions options, @Nullable TimeGrid modelGrid, Consumer<String> notices) {
    List<String> expected =
        Stream.of(options.time(), options.columns(), options.exclude(), options.exogenous())
            .flatMap(List::stream)
            .toList();
    try (TableReader table = TableReader.open(file, expected)) {
      return new RawPanelReader(new PreviewTable(table), options, notices).read(modelGrid);
    }
  }

  private List<Integer> requireColumns(List<String> names, String option) {
    return names.stream().map(name -> header.requireColumn(name, option)).distinct().toList();
  }

  private RawPanel read(@Nullable TimeGrid modelGrid) {
    List<ValueColumn> values =
        Stream.concat(series.stream(), exogenous.stream())
            .map(column ->
                new ValueColumn(
                    table,
                    column,
                    header.names.get(column),
                    !options.columns().isEmpty() || exogenous.contains(column)))
            .toList();
    long[] lines = readRows(values);
    if (lines.length == 0) {
      throw new InputException(table.file() + " has no rows of numbers");
    }
    NumberColumnParser.resolveSharedFormat(values.stream().map(column -> column.numbers).toList());
    var names = new ArrayList<String>();
    var columns = new ArrayList<double[]>();
    var textColumns = new ArrayList<String>();
    boolean autoSelected = options.columns().isEmpty() && !isLong();
    for (int i = 0; i < series.size(); i++) {
      ValueColumn column = values.get(i);
      if (autoSelected && !column.hasNumbers()) {
        textColumns.add(column.name);
        continue;
      }
      double[] numbers = column.finish();
      if (autoSelected && isRowNumber(series.get(i), numbers)) {
        notices.accept(
            "Left out "
                + MessageFormatter.formatNames(List.of(column.name))
                + ": it numbers the rows");
      } else {
        names.add(column.name);
        columns.add(numbers);
      }
    }
    if (names.isEmpty()) {
      throw new InputException(table.file() + " has no column of numbers to use as a series");
    }
    if (!textColumns.isEmpty()) {
      notices.accept("Left out " + MessageFormatter.formatNames(textColumns) + ": no numbers");
    }
    values.subList(series.size(), values.size()).forEach(column -> columns.add(column.finish()));
    TimestampColumn timestamps =
        TimeZoneResolver.resolve(
            finishTimes(lines.length, modelGrid),
            options.zone() != null || timeColumns.isEmpty()
                ? options.zone()
                : table.getZone(timeColumns.getFirst()),
            isLong() ? pivot::getIdIndex : _ -> 0,
            modelGrid);
    var rows =
        new RawPanel(getNames(timeColumns), timestamps, names, getNames(exogenous), columns, lines);
    return isLong() ? pivot.pivot(rows, options, modelGrid != null, notices) : rows;
  }

  /** Text rows are skipped above and below the data. Between data rows they are errors. */
  private long[] readRows(List<ValueColumn> values) {
    LongStream.Builder lines = LongStream.builder();
    boolean hasDataRow = false;
    long rowsWithoutTime = 0;
    @Nullable InputException footerError = null;
    long footerLine = 0;
    while (table.next()) {
      if (isTextRow()) {
        if (!hasDataRow) {
          notices.accept("Skipped line %d, a second header row".formatted(table.line()));
        } else if (footerError == null) {
          footerLine = table.line();
          String text =
              TextUtils.excerpt(table.cell(timeColumns.isEmpty() ? 0 : timeColumns.getFirst()));
          String kind = timeColumns.isEmpty() ? "number" : "time";
          footerError =
              table.error("cannot read '%s' as a %s; correct the row".formatted(text, kind));
        }
      } else if (lacksTime()) {
        rowsWithoutTime++;
      } else if (footerError != null) {
        throw footerError;
      } else {
        hasDataRow = true;
        addTime();
        if (isLong()) {
          pivot.addRow(CsvOutput.unescapeFormula(table.cell(idColumn)), table.line());
        }
        for (ValueColumn column : values) {
          column.addCurrentRow();
        }
        lines.add(table.line());
      }
    }
    if (footerError != null) {
      notices.accept("Skipped the text below the data, from line " + footerLine);
    }
    if (rowsWithoutTime > 0) {
      notices.accept("Skipped " + TextUtils.formatCount(rowsWithoutTime, "row") + " with no time");
    }
    return lines.build().toArray();
  }

  private boolean lacksTime() {
    for (int column : timeColumns) {
      if (!table.hasValue(column) && TextUtils.isMissing(table.chars(column))) {
        return true;
      }
    }
    return false;
  }

  private boolean isTextRow() {
    int firstColumn = timeColumns.isEmpty() ? 0 : timeColumns.getFirst();
    if (table.hasValue(firstColumn)) {
      return false;
    }
    String first = table.cell(firstColumn);
    if (!timeColumns.isEmpty()) {
      return !TextUtils.isMissing(first)
          && (!TextUtils.hasDigit(first)
              || (Character.isLetter(first.charAt(0))
                  && !TimeColumnParser.isDate(PeriodParser.toFirstDay(first))
                  && !hasNumber()));
    }
    return (!TextUtils.hasDigit(first) && SUMMARY_ROW_LABEL.matcher(first).matches())
        || (!hasNumber() && !isMissingRow());
  }

  /** Whether a row without numbers has text only in columns of text, such as a region. */
  private boolean isMissingRow() {
    return series.stream()
        .filter(column -> !NumberColumnParser.isBlank(table.cell(column)))
        .allMatch(column -> table.preview(column).noneMatch(this::isNumber));
  }

  private boolean hasNumber() {
    for (int column : series) {
      if (isNumber(table.cell(column))) {
        return true;
      }
    }
    return false;
  }

  private boolean isNumber(String cell) {
    return new NumberColumnParser(table).add(cell)
        || new NumberColumnParser(table).add(NumberColumnParser.bare(cell));
  }

  private void addTime() {
    if (timeColumns.size() == 1 && table.hasValue(timeColumns.getFirst())) {
      times.addCell(timeColumns.getFirst());
      return;
    }
    if (timeColumns.size() == 1) {
      times.add(PeriodParser.toFirstDay(table.cell(timeColumns.getFirst())));
      return;
    }
    List<String> cells =
        timeColumns.isEmpty() ? List.of() : timeColumns.stream().map(table::cell).toList();
    if (cells.size() == 2 && cells.getLast().contains(":")) {
      times.add(cells.getFirst(), cells.getLast());
    } else if (cells.size() == 2 && header.getKey(timeColumns.getLast()).equals("quarter")) {
      times.add(PeriodParser.toFirstDay(String.join("Q", cells).replaceFirst("(?i)QQ", "Q")));
    } else if (cells.size() == 2 && header.getKey(timeColumns.getLast()).equals("week")) {
      times.add(PeriodParser.toFirstDay(String.join("W", cells).replaceFirst("(?i)WW", "W")));
    } else if (!cells.isEmpty()) {
      times.add(PeriodParser.toFirstDay(String.join("-", cells)));
    }
  }

  private TimestampColumn finishTimes(int rowCount, @Nullable TimeGrid modelGrid) {
    if (timeColumns.isEmpty()) {
      return TimestampColumn.ofNumbers(
          IntStream.rangeClosed(1, rowCount).asDoubleStream().toArray());
    }
    TimestampColumn parsed = times.finish(FrequencyDetector::isRegular);
    if (PeriodParser.hasYearWeeks(parsed, modelGrid)) {
      return PeriodParser.convertYearWeeks(parsed);
    }
    if (modelGrid != null) {
      return modelGrid.kind() == TimestampColumn.Kind.DATE
          ? PeriodParser.convertToDates(parsed, true)
          : parsed;
    }
    String key = header.getKey(timeColumns.getFirst());
    return PeriodParser.convertToDates(parsed, key.contains("date") || key.equals("ds"));
  }

  /** An index that was sorted or filtered is no longer sequential, but it still has no name. */
  private boolean isRowNumber(int column, double[] values) {
    boolean unnamed = header.isUnnamed(column);
    return ((unnamed && column < 2) || header.isParquetIndex(column))
        ? Arrays.stream(values).allMatch(value -> value % 1 == 0)
            && Arrays.stream(values).distinct().count() == values.length
        : values.length > 2
            && (values[0] == 0 || values[0] == 1)
            && IntStream.range(0, values.length).allMatch(row -> values[row] == values[0] + row);
  }

  private List<String> getNames(List<Integer> columns) {
    return columns.stream().map(header.names::get).toList();
  }
}
