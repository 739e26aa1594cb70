package tempograph.io;

import static tempograph.io.TimestampColumn.SECONDS_PER_DAY;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tempograph.io.TimestampColumn.Kind;
import tempograph.io.table.CellType;
import tempograph.io.table.TableReader;

/** Parses a time column. One unambiguous row determines the date order for all rows. */
public final class TimeColumnParser {
  private final NumberColumnParser numbers;
  private final DateTimeParser parser = new DateTimeParser();
  private final DateOrderResolver orderResolver;

  /** Whether the caller has the options that describe a format and supply a missing year. */
  private final boolean hasFormatOptions;

  private final BitSet instants = new BitSet();
  private TableReader table;
  private double[] seconds = new double[1024];
  private short[] offsetMinutes = new short[0];
  private int size;
  private @Nullable Kind kind;
  private boolean lacksYears;

  /** The line of the first time, and its file once another is read. */
  private String firstLocation = "";

  /** If {@code order} is null, it is inferred from the rows. */
  public TimeColumnParser(TableReader table, @Nullable DateOrder order) {
    this(table, order, false);
  }

  TimeColumnParser(TableReader table, @Nullable DateOrder order, boolean hasFormatOptions) {
    this.table = table;
    this.hasFormatOptions = hasFormatOptions;
    numbers = new NumberColumnParser(table);
    orderResolver = new DateOrderResolver(parser, order);
  }

  void setTable(TableReader nextTable) {
    if (kind != null && firstLocation.startsWith("line ")) {
      firstLocation = table.file() + ", " + firstLocation;
    }
    table = nextTable;
    numbers.setTable(nextTable);
  }

  boolean lacksYears() {
    return lacksYears;
  }

  /** The parser of times that are plain numbers. */
  public NumberColumnParser getNumberParser() {
    return numbers;
  }

  /** Whether the text is a time of day with no date. */
  public boolean isClock(CharSequence cell) {
    return parser.parseTimeOfDay(cell);
  }

  /** Whether the current row has a time of day with no date in a column. */
  public boolean isClock(int column) {
    CellType type = table.getCellType(column);
    return type == CellType.TEXT ? isClock(table.chars(column)) : type == CellType.CLOCK;
  }

  /** Whether the text is a date, with or without a time of day. */
  public static boolean isDate(String cell) {
    return new DateTimeParser().parseDateTime(cell);
  }

  /** Whether the text is a date or a time of day with a UTC offset. */
  public static boolean hasOffset(String cell) {
    var parser = new DateTimeParser();
    return (parser.parseDateTime(cell) || parser.parseTimeOfDay(cell)) && parser.hasOffset;
  }

  /**
   * Parses an option's value in the units of a time column. A year alone means January 1, and a
   * date such as 03/01/2005 uses {@code order}.
   */
  public static double parse(String option, String text, Kind kind, @Nullable DateOrder order) {
    var parser = new DateTimeParser();
    if (kind == Kind.NUMBER && text.matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,2})?")) {
      return Double.parseDouble(text);
    }
    if (kind == Kind.CLOCK
        && (parser.parseTimeOfDay(text) || parser.parseTimeWithDayOffset(text))) {
      return parser.secondOfDay - parser.offsetSeconds;
    }
    if (kind == Kind.DATE && !Double.isNaN(NumericDateFormat.parseEpochSeconds(text))) {
      return NumericDateFormat.parseEpochSeconds(text);
    }
    String date = text.matches("\\d{4}") ? text + "-01" : text;
    if (kind == Kind.DATE
        && parser.parseDateTime(date)
        && (order != null || !parser.monthFirstAssumed)) {
      long day = order == null ? parser.computeEpochDay() : parser.computeEpochDay(order);
      if (day != DateTimeParser.INVALID_DAY) {
        return (double) (day * SECONDS_PER_DAY - parser.offsetSeconds) + parser.secondOfDay;
      }
    }
    throw new InputException(
        "%s: cannot read '%s' as a %s%s"
            .formatted(
                option,
                TextUtils.excerpt(text),
                describeKind(kind),
                kind == Kind.DATE ? "; write it as 2024-01-31" : ", which the table's times are"));
  }

  /** As {@link #parse}, for a column of local times: a UTC offset in {@code text} is ignored. */
  public static double parseLocal(
      String option, String text, Kind kind, @Nullable DateOrder order) {
    var parser = new DateTimeParser();
    return parse(option, text, kind, order)
        + (kind == Kind.DATE && parser.parseDateTime(text) ? parser.offsetSeconds : 0);
  }

  /** Adds the current row's time from a column; false, and nothing added, if it is blank. */
  public boolean addCell(int column) {
    CellType type = table.getCellType(column);
    if (type == CellType.TEXT) {
      CharSequence cell = table.chars(column);
      boolean present = !TextUtils.isMissing(cell);
      if (present) {
        add(cell);
      }
      return present;
    }
    double value = table.getValue(column);
    if (Double.isNaN(value)) {
      return false;
    }
    Kind cellKind =
        type == CellType.NUMBER ? Kind.NUMBER : type == CellType.CLOCK ? Kind.CLOCK : Kind.DATE;
    if (kind != cellKind) {
      requireKind(cellKind, table.cell(column));
    }
    if (cellKind != Kind.NUMBER) {
      recordOffset(type == CellType.INSTANT ? table.getOffsetSeconds(column, value) : 0);
      appendSeconds(value, type == CellType.INSTANT);
    } else if (!numbers.add(value)) {
      throw createParseError(table.cell(column), "a time", "a finite number");
    }
    return true;
  }

  /** As {@link #addCell}, from a column of dates and one of times of day. */
  public boolean addCells(int dateColumn, int timeColumn) {
    if (kind == Kind.DATE
        && table.getCellType(dateColumn) == CellType.DATE
        && table.getCellType(timeColumn) == CellType.CLOCK) {
      double value =
          Math.floor(table.getValue(dateColumn) / SECONDS_PER_DAY) * SECONDS_PER_DAY
              + table.getValue(timeColumn);
      if (!Double.isNaN(value)) {
        appendSeconds(value, false);
      }
      return !Double.isNaN(value);
    }
    CharSequence date = table.chars(dateColumn);
    CharSequence timeOfDay = table.chars(timeColumn);
    boolean present = !TextUtils.isMissing(date) && !TextUtils.isMissing(timeOfDay);
    if (present) {
      add(date, timeOfDay);
    }
    return present;
  }

  /** Adds the current row's number, date, date and time, or time of day. */
  public void add(CharSequence cell) {
    if (kind == Kind.NUMBER && numbers.add(cell)) {
      return;
    }
    if (parser.parseDateTime(cell)) {
      appendParsedTime(Kind.DATE, resolveEpochDay(cell, false), cell);
    } else if (parser.parseTimeOfDay(cell) || parser.parseTimeWithDayOffset(cell)) {
      appendParsedTime(Kind.CLOCK, 0, cell);
    } else if (numbers.add(cell)) {
      requireKind(Kind.NUMBER, cell);
    } else if (hasFormatOptions && parser.parseDateTimeWithoutYear(cell)) {
      appendParsedTime(Kind.DATE, resolveEpochDay(cell, true), cell);
    } else {
      throw createParseError(cell, "a time", "a number or as 2024-01-31 17:05:00");
    }
  }

  /** Adds the current row's date and time of day. A time of day in the date's cell is ignored. */
  public void add(CharSequence date, CharSequence timeOfDay) {
    long day = parseEpochDay(date);
    if (!parser.parseTimeOfDay(timeOfDay) && !parser.parseDayFraction(timeOfDay)) {
      throw createParseError(timeOfDay, "a time of day", "17:05 or 17:05:00");
    }
    appendParsedTime(Kind.DATE, day, date);
  }

  /**
   * Adds the current row's cells; false, and nothing added, if they do not match {@code pattern}.
   *
   * @param date completes a pattern for times of day; may be null
   */
  boolean addFormatted(TimePattern pattern, List<String> cells, @Nullable String date) {
    if (date != null && TextUtils.isMissing(date)) {
      return false;
    }
    long day = date == null ? 0 : parseEpochDay(date);
    if (!pattern.parseCells(cells, parser)) {
      return false;
    }
    String cell = cells.getFirst();
    appendParsedTime(
        pattern.hasDate() || date != null ? Kind.DATE : Kind.CLOCK,
        pattern.hasDate() ? resolveEpochDay(cell, pattern.lacksYear()) : day,
        cell);
    return true;
  }

  private long parseEpochDay(CharSequence date) {
    if (parser.parseDateTime(date)) {
      return resolveEpochDay(date, false);
    }
    if (hasFormatOptions && parser.parseDateTimeWithoutYear(date)) {
      return resolveEpochDay(date, true);
    }
    double midnight = NumericDateFormat.parseEpochSeconds(date.toString());
    if (Double.isNaN(midnight)) {
      throw createParseError(date, "a date", "2024-01-31");
    }
    return (long) Math.floor(midnight / SECONDS_PER_DAY);
  }

  private long resolveEpochDay(CharSequence cell, boolean lacksYear) {
    if (kind == Kind.DATE && lacksYear != lacksYears) {
      throw table.error(
          "the date '%s' has %s year, unlike %s; write all times the same way"
              .formatted(TextUtils.excerpt(cell), lacksYear ? "no" : "a", firstLocation));
    }
    lacksYears = lacksYear;
    return orderResolver.resolveEpochDay(table, cell, size);
  }

  private void appendParsedTime(Kind cellKind, long day, CharSequence cell) {
    requireKind(cellKind, cell);
    recordOffset(cellKind == Kind.DATE ? parser.offsetSeconds : 0);
    appendSeconds(
        (double) (day * SECONDS_PER_DAY - parser.offsetSeconds) + parser.secondOfDay,
        parser.hasOffset);
  }

  /** Records the UTC offset of the time that is appended next. */
  private void recordOffset(int offsetSeconds) {
    if (offsetSeconds != 0) {
      if (size >= offsetMinutes.length) {
        offsetMinutes = Arrays.copyOf(offsetMinutes, TableReader.growCapacity(size + 2));
      }
      offsetMinutes[size] = (short) (offsetSeconds / 60);
    }
  }

  private void appendSeconds(double value, boolean instant) {
    if (size == seconds.length) {
      seconds = Arrays.copyOf(seconds, TableReader.growCapacity(size));
    }
    if (instant) {
      instants.set(size);
    }
    seconds[size++] = value;
  }

  private void requireKind(Kind cellKind, CharSequence cell) {
    if (kind == null) {
      kind = cellKind;
      firstLocation = "line " + table.line();
    } else if (kind != cellKind) {
      throw table.error(
          "the time '%s' is a %s, but %s has a %s; write all times the same way"
              .formatted(
                  TextUtils.excerpt(cell),
                  describeKind(cellKind),
                  firstLocation,
                  describeKind(kind)));
    }
  }

  /** The column's times. Call it once, after the last row. */
  public TimestampColumn finish() {
    return finish(_ -> false);
  }

  /** As {@link #finish()}, but also infers the date order if only one passes {@code plausible}. */
  public TimestampColumn finish(Predicate<double[]> plausible) {
    if (kind == null || kind == Kind.NUMBER) {
      return TimestampColumn.ofNumbers(numbers.finish());
    }
    seconds = Arrays.copyOf(seconds, size);
    return new TimestampColumn(
        kind,
        orderResolver.finish(seconds, plausible),
        instants,
        offsetMinutes.length == 0 ? offsetMinutes : Arrays.copyOf(offsetMinutes, size),
        orderResolver.getOrder());
  }

  private InputException createParseError(CharSequence cell, String expectedType, String example) {
    return table.error(
        "cannot read '%s' as %s; write it as %s%s"
            .formatted(
                TextUtils.excerpt(cell),
                expectedType,
                example,
                hasFormatOptions ? ", or give its pattern as `timeFormat`" : ""));
  }

  private static String describeKind(Kind kind) {
    return kind == Kind.CLOCK ? "time of day" : kind.name().toLowerCase(Locale.ROOT);
  }
}
