package tempograph.series.data;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.io.DateOrder;
import tempograph.io.InputException;
import tempograph.io.LocalTimeConverter;
import tempograph.io.TimeColumnParser;
import tempograph.io.TimestampColumn;
import tempograph.io.table.PreviewTable;
import tempograph.io.table.TableReader;
import tempograph.series.Limits;

/** Turns a list of dates into an exogenous column. */
public final class Holidays {
  public static final String COLUMN = "holiday";

  private Holidays() {}

  /** Reads the column of dates of a table. A list of dates needs no header. */
  public static List<LocalDate> read(Path file, @Nullable DateOrder dateOrder) {
    try (TableReader source = TableReader.open(file, List.of())) {
      var table = new PreviewTable(source);
      int column =
          IntStream.range(0, table.columns().size())
              .filter(index ->
                  TimeColumnParser.isDate(
                      table.preview(index).findFirst().orElse(table.columns().get(index))))
              .findFirst()
              .orElseThrow(() ->
                  new InputException(file + " has no column of dates, which `holidays` needs"));
      var parser = new TimeColumnParser(table, dateOrder);
      if (TimeColumnParser.isDate(table.columns().get(column))) {
        parser.add(table.columns().get(column));
      }
      while (table.next()) {
        parser.addCell(column);
      }
      TimestampColumn dates = parser.finish();
      return IntStream.range(0, dates.values().length)
          .mapToObj(row -> toDate(dates.getLocalValue(row)))
          .toList();
    }
  }

  private static LocalDate toDate(double seconds) {
    return LocalDate.ofEpochDay((long) Math.floor(seconds / TimeGrid.SECONDS_PER_DAY));
  }

  /**
   * Adds a column with the number of holidays in each row's period. Without other exogenous
   * columns, its future is known to the end of the year of the last holiday.
   *
   * @param holidays sorted, and not empty
   */
  static AlignedPanel addColumn(
      AlignedPanel panel, List<LocalDate> holidays, @Nullable ZoneId zone) {
    TimeGrid grid = panel.timeGrid();
    if (grid.kind() != TimestampColumn.Kind.DATE || panel.exogenous().contains(COLUMN)) {
      throw new InputException(
          panel.source()
              + ": `holidays` needs dates, and no exogenous column named '"
              + COLUMN
              + "'");
    }
    DoubleUnaryOperator toLocal =
        grid.utc() && zone != null ? new LocalTimeConverter(zone)::toLocalSeconds : time -> time;
    int rowCount = panel.times().length;
    while (panel.exogenous().isEmpty()
        && rowCount < panel.getRowCount() + Limits.HORIZON
        && toDate(toLocal.applyAsDouble(panel.getTime(rowCount))).getYear()
            <= holidays.getLast().getYear()) {
      rowCount++;
    }
    var sorted = new TreeSet<>(holidays);
    var values = new double[rowCount][];
    for (int row = 0; row < rowCount; row++) {
      LocalDate first = toDate(toLocal.applyAsDouble(panel.getTime(row)));
      LocalDate end = toDate(toLocal.applyAsDouble(grid.getTime(panel.getTick(row) + 1)));
      boolean spansDays =
          grid.unit() == TimeGrid.Unit.MONTHS
              || (grid.step() > TimeGrid.SECONDS_PER_DAY && end.isAfter(first));
      values[row] =
          Arrays.copyOf(
              panel.exogenousValues()[Math.min(row, panel.times().length - 1)],
              panel.exogenous().size() + 1);
      values[row][panel.exogenous().size()] =
          sorted.subSet(first, spansDays ? end : first.plusDays(1)).size();
    }
    return panel.withExogenous(
        Stream.concat(panel.exogenous().stream(), Stream.of(COLUMN)).toList(), values);
  }
}
