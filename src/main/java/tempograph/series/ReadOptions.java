package tempograph.series;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.io.DateOrder;
import tempograph.io.InputException;
import tempograph.series.data.Holidays;

/**
 * How a table of series is read. Start from {@link #DEFAULT}.
 *
 * @param time one column; a date and a time of day; or a year, a month and perhaps a day. An empty
 *     list selects them automatically
 * @param columns the series; none means every other column of numbers
 * @param exclude columns to leave out
 * @param exogenous columns that drive the series, and are not forecast
 * @param from the time of the first row to use, or its number if there are no times
 * @param to the same for the last row
 * @param dateOrder how to read 03/01/2005; null infers it from the rows
 * @param consecutive whether each row follows the one before it, however far apart their times are
 * @param id in a long table, the column that names each row's series. If it is null, a table with
 *     the columns {@code unique_id} and {@code y} is long too
 * @param value in a long table, the column of the values
 * @param zone the time zone of the times
 * @param missing numbers that stand for a missing value
 * @param holidays these dates become the exogenous column "holiday"
 */
public record ReadOptions(
    List<String> time,
    List<String> columns,
    List<String> exclude,
    List<String> exogenous,
    @Nullable String from,
    @Nullable String to,
    @Nullable DateOrder dateOrder,
    boolean consecutive,
    @Nullable String id,
    @Nullable String value,
    @Nullable ZoneId zone,
    List<Double> missing,
    List<LocalDate> holidays) {
  public static final ReadOptions DEFAULT =
      new ReadOptions(List.of(), List.of(), List.of(), List.of(), null, null, null, false);

  public ReadOptions {
    time = List.copyOf(time);
    columns = List.copyOf(columns);
    exclude = List.copyOf(exclude);
    exogenous = List.copyOf(exogenous);
    missing = List.copyOf(missing);
    holidays = holidays.stream().sorted().distinct().toList();
    if (time.size() > 3) {
      throw new InputException(
          "`time` takes one column; a date and a time of day; or a year, a month and a day");
    }
  }

  /** Creates the options of a wide table with no zone, missing-value codes or holidays. */
  public ReadOptions(
      List<String> time,
      List<String> columns,
      List<String> exclude,
      List<String> exogenous,
      @Nullable String from,
      @Nullable String to,
      @Nullable DateOrder dateOrder,
      boolean consecutive) {
    this(
        time,
        columns,
        exclude,
        exogenous,
        from,
        to,
        dateOrder,
        consecutive,
        null,
        null,
        null,
        List.of(),
        List.of());
  }

  public ReadOptions withTime(String... names) {
    return new ReadOptions(
        List.of(names),
        columns,
        exclude,
        exogenous,
        from,
        to,
        dateOrder,
        consecutive,
        id,
        value,
        zone,
        missing,
        holidays);
  }

  public ReadOptions withColumns(String... names) {
    return new ReadOptions(
        time,
        List.of(names),
        exclude,
        exogenous,
        from,
        to,
        dateOrder,
        consecutive,
        id,
        value,
        zone,
        missing,
        holidays);
  }

  public ReadOptions withExclude(String... names) {
    return new ReadOptions(
        time,
        columns,
        List.of(names),
        exogenous,
        from,
        to,
        dateOrder,
        consecutive,
        id,
        value,
        zone,
        missing,
        holidays);
  }

  public ReadOptions withExogenous(String... names) {
    return new ReadOptions(
        time,
        columns,
        exclude,
        List.of(names),
        from,
        to,
        dateOrder,
        consecutive,
        id,
        value,
        zone,
        missing,
        holidays);
  }

  public ReadOptions withSpan(@Nullable String first, @Nullable String last) {
    return new ReadOptions(
        time,
        columns,
        exclude,
        exogenous,
        first,
        last,
        dateOrder,
        consecutive,
        id,
        value,
        zone,
        missing,
        holidays);
  }

  public ReadOptions withDateOrder(@Nullable DateOrder order) {
    return new ReadOptions(
        time,
        columns,
        exclude,
        exogenous,
        from,
        to,
        order,
        consecutive,
        id,
        value,
        zone,
        missing,
        holidays);
  }

  public ReadOptions withConsecutive(boolean asRows) {
    return new ReadOptions(
        time, columns, exclude, exogenous, from, to, dateOrder, asRows, id, value, zone, missing,
        holidays);
  }

  public ReadOptions withLongFormat(@Nullable String idColumn, @Nullable String valueColumn) {
    return new ReadOptions(
        time,
        columns,
        exclude,
        exogenous,
        from,
        to,
        dateOrder,
        consecutive,
        idColumn,
        valueColumn,
        zone,
        missing,
        holidays);
  }

  public ReadOptions withZone(@Nullable ZoneId timeZone) {
    return new ReadOptions(
        time,
        columns,
        exclude,
        exogenous,
        from,
        to,
        dateOrder,
        consecutive,
        id,
        value,
        timeZone,
        missing,
        holidays);
  }

  public ReadOptions withMissing(List<Double> codes) {
    return new ReadOptions(
        time,
        columns,
        exclude,
        exogenous,
        from,
        to,
        dateOrder,
        consecutive,
        id,
        value,
        zone,
        codes,
        holidays);
  }

  public ReadOptions withHolidays(List<LocalDate> dates) {
    return new ReadOptions(
        time,
        columns,
        exclude,
        exogenous,
        from,
        to,
        dateOrder,
        consecutive,
        id,
        value,
        zone,
        missing,
        dates);
  }

  /** Reads the holidays from the column of dates in {@code file}. */
  public ReadOptions withHolidays(Path file) {
    return withHolidays(Holidays.read(file, dateOrder));
  }
}
