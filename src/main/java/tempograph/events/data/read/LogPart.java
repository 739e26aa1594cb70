package tempograph.events.data.read;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.events.ReadOptions;
import tempograph.io.InputException;
import tempograph.io.NumberColumnParser.DecimalStyle;
import tempograph.io.table.TableReader;

/**
 * The result of reading one part of a distributed log. An input error is returned rather than
 * thrown, since retrying the task would not fix it.
 *
 * @param dayIndices if the dates have no year and the hints give none: the {@link YearResolver}
 *     days in file order, without repetitions. Then {@code events} is empty
 * @param hasRowCounter null if the part has too few rows to tell
 */
public record LogPart(
    SelectedEvents events,
    long blankRowCount,
    List<DecimalStyle> styles,
    List<Integer> dayIndices,
    @Nullable Boolean hasRowCounter,
    @Nullable String error) {
  /** A part with more changes of day is unsorted, so that only its distinct days matter. */
  private static final int MAX_DAY_CHANGE_COUNT = 10_000;

  /**
   * What the other parts have shown. Each list is empty until it is needed.
   *
   * @param yearsByDay the year of each day index
   */
  public record Hints(List<DecimalStyle> styles, List<Integer> yearsByDay) {
    public static final Hints NONE = new Hints(List.of(), List.of());
  }

  public static LogPart createEmpty(@Nullable String error, List<DecimalStyle> styles) {
    return new LogPart(SelectedEvents.EMPTY, 0, styles, List.of(), null, error);
  }

  public LogPart withoutRows() {
    var summary =
        new SelectedEvents(null, events.extent(), events.outOfRangeCount(), events.isRepeated());
    return new LogPart(summary, blankRowCount, styles, dayIndices, hasRowCounter, error);
  }

  /** The names of the columns that {@link #read} may need. */
  public static List<String> listRequiredColumns(ReadOptions given) {
    return ColumnSelection.listCandidateNames(given);
  }

  public static LogPart read(TableReader source, ReadOptions given, Hints hints) {
    EasyTppReader.rejectOnCluster(source, given);
    TableReader table = ListColumns.explode(source, given, null, "");
    var settings = ReadSettings.forTraining(given);
    var collector = new RowCollector(table, settings, 1);
    collector.recordDecimalStyles(hints.styles);
    try {
      collector.addTable(table);
      ParsedRows rows = collector.finish();
      int rowCount = rows.times().values().length;
      SelectedEvents events = SelectedEvents.EMPTY;
      List<Integer> days = List.of();
      if (rows.lacksYears() && hints.yearsByDay.isEmpty()) {
        days = removeRepetitions(YearResolver.computeDayIndices(rows.times()));
      } else if (rowCount > 0) {
        EventTable log = rows.toTable(table.file().toString(), List.of(), _ -> {});
        events =
            SelectedEvents.of(
                rows.lacksYears() ? applyYears(log, rows, hints) : log, rows, settings);
      }
      return new LogPart(
          events,
          rows.skippedRows().cardinality(),
          collector.getDecimalStyles(),
          days,
          rowCount < RowCollector.MIN_COUNTER_ROW_COUNT ? null : rows.hasRowCounter(),
          null);
    } catch (InputException e) {
      return createEmpty(e.getMessage(), collector.getDecimalStyles());
    }
  }

  private static EventTable applyYears(EventTable log, ParsedRows rows, Hints hints) {
    int[] days = YearResolver.computeDayIndices(log.times());
    int[] years = Arrays.stream(days).map(hints.yearsByDay::get).toArray();
    return log.withTimes(YearResolver.applyYears(log.times(), days, years, rows.locations()));
  }

  private static List<Integer> removeRepetitions(int[] days) {
    int[] changes =
        IntStream.range(0, days.length)
            .filter(row -> row == 0 || days[row] != days[row - 1])
            .map(row -> days[row])
            .toArray();
    IntStream stream = Arrays.stream(changes);
    return (changes.length > MAX_DAY_CHANGE_COUNT ? stream.distinct() : stream).boxed().toList();
  }
}
