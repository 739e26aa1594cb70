package tempograph.series.data;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.io.TimeColumnParser;
import tempograph.io.TimestampColumn;
import tempograph.series.Limits;
import tempograph.series.ReadOptions;

/** Sorts a table's rows by time, aligns them to a time grid, and forward-fills its gaps. */
public final class PanelAligner {
  private final Path file;
  private final ReadOptions options;
  private final Consumer<String> notices;
  private final RawPanel raw;
  private final long[] lines;
  private final double[] times;
  private final List<double[]> columns;
  private final int historyRowCount;

  /** The tick of the first row, if rows of a model's table precede those of the file. */
  private final OptionalLong firstTick;

  /**
   * The model for which a table is read.
   *
   * @param recent the model's last rows
   * @param prependsRows whether those of them that precede the file's rows join the table
   * @param fillsLongGaps if not, only the rows after the last long gap are kept
   */
  public record ModelContext(AlignedPanel recent, boolean prependsRows, boolean fillsLongGaps) {}

  private PanelAligner(
      Path file, ReadOptions options, @Nullable ModelContext model, Consumer<String> notices) {
    this.file = file;
    this.options = options;
    this.notices = notices;
    RawPanel fileRows =
        RawPanelReader.read(file, options, model == null ? null : model.recent.timeGrid(), notices);
    raw =
        model != null && model.prependsRows
            ? fileRows.prependRows(model.recent, options.consecutive(), model.fillsLongGaps)
            : fileRows;
    firstTick =
        model != null && raw.lines().length > fileRows.lines().length
            ? OptionalLong.of(model.recent.getTick(0))
            : OptionalLong.empty();
    double[] rawTimes = raw.times().values();
    double from = parseBound("`from`", options.from(), Double.NEGATIVE_INFINITY);
    double to = parseBound("`to`", options.to(), Double.POSITIVE_INFINITY);
    int[] order =
        sortByTime(
            IntStream.range(0, rawTimes.length)
                .filter(row -> rawTimes[row] >= from && rawTimes[row] <= to)
                .toArray(),
            rawTimes);
    if (order.length == 0) {
      throw new InputException(file + " has no rows between `from` and `to`");
    }
    lines = Arrays.stream(order).mapToLong(row -> raw.lines()[row]).toArray();
    times = gather(rawTimes, order);
    columns = raw.columns().stream().map(column -> gather(column, order)).toList();
    // A code marks a value as missing, and so its row as past.
    historyRowCount =
        countHistoryRows(firstTick.isEmpty() && (model == null || model.fillsLongGaps));
    List<String> names = listColumnNames();
    for (int column = 0; column < columns.size(); column++) {
      MissingValueCodes.replace(names.get(column), columns.get(column), options.missing(), notices);
    }
  }

  /**
   * Counts the rows up to the last one in which most series have values. The rest are future rows.
   *
   * @param allowsEndedSeries whether the rest, if they outnumber those rows, are history in which
   *     most series have ended
   */
  private int countHistoryRows(boolean allowsEndedSeries) {
    int majorityEnd = findEndRow(raw.series().size() / 2 + 1);
    int valueEnd = findEndRow(1);
    return allowsEndedSeries && majorityEnd > 0 && valueEnd > 2 * majorityEnd
        ? valueEnd
        : majorityEnd;
  }

  /** Returns the row after the last one in which {@code minSeriesCount} series have values. */
  private int findEndRow(int minSeriesCount) {
    int endRow = times.length;
    while (endRow > 0 && countSeriesValues(endRow - 1) < minSeriesCount) {
      endRow--;
    }
    return endRow;
  }

  private List<String> listColumnNames() {
    return Stream.concat(raw.series().stream(), raw.exogenous().stream()).toList();
  }

  /** Reads a table. {@code model} is null for one that is to be fitted. */
  public static AlignedPanel read(
      Path file, ReadOptions options, @Nullable ModelContext model, Consumer<String> notices) {
    AlignedPanel panel = new PanelAligner(file, options, model, notices).align(model);
    return options.holidays().isEmpty()
        ? panel
        : Holidays.addColumn(panel, options.holidays(), options.zone());
  }

  private double parseBound(String option, @Nullable String text, double defaultValue) {
    TimestampColumn timestamps = raw.times();
    if (text == null) {
      return defaultValue;
    }
    String time = PeriodParser.toFirstDay(text);
    if (timestamps.instants().isEmpty()) {
      return TimeColumnParser.parseLocal(option, time, timestamps.kind(), timestamps.dateOrder());
    }
    double bound = TimeColumnParser.parse(option, time, timestamps.kind(), timestamps.dateOrder());
    ZoneId zone = options.zone();
    return zone == null || TimeColumnParser.hasOffset(text)
        ? bound
        : bound - TimeZoneResolver.listOffsets(bound, zone).getFirst().getTotalSeconds();
  }

  private static int[] sortByTime(int[] rows, double[] times) {
    boolean sorted = true;
    for (int i = 1; sorted && i < rows.length; i++) {
      sorted = times[rows[i - 1]] <= times[rows[i]];
    }
    return sorted
        ? rows
        : Arrays.stream(rows)
            .boxed()
            .sorted(Comparator.comparingDouble(row -> times[row]))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  private static double[] gather(double[] values, int[] order) {
    var gathered = new double[order.length];
    for (int row = 0; row < gathered.length; row++) {
      gathered[row] = values[order[row]];
    }
    return gathered;
  }

  private AlignedPanel align(@Nullable ModelContext model) {
    TimeGrid timeGrid = resolveTimeGrid(model == null ? null : model.recent.timeGrid());
    long[] ticks = computeTicks(timeGrid);
    int rowCount = historyRowCount;
    if (rowCount == 0) {
      throw new InputException(
          file
              + " has no row with values for most of "
              + MessageFormatter.formatNames(raw.series()));
    }
    var gaps = new MissingValueRuns(timeGrid, times, ticks, columns, rowCount);
    if (!gaps.isEmpty() && gaps.isFillable() && (model == null || model.fillsLongGaps)) {
      int firstRow = 0;
      while (countSeriesValues(firstRow) == 0) {
        firstRow++;
      }
      return forwardFill(timeGrid, ticks, firstRow, rowCount);
    }
    if (!gaps.isEmpty() && (model == null || gaps.getStartRow() == rowCount)) {
      throw gaps.createError(file.toString(), listColumnNames(), rowCount);
    }
    if (gaps.getStartRow() == rowCount) {
      throw new InputException(file + " has no row with a value in every column");
    }
    if (gaps.getStartRow() > 0 && model == null) {
      notices.accept(
          "Left out the first %s: a gap there has no past to be filled from"
              .formatted(TextUtils.formatCount(gaps.getStartRow(), "row")));
    }
    return forwardFill(timeGrid, ticks, gaps.getStartRow(), rowCount);
  }

  private TimeGrid resolveTimeGrid(@Nullable TimeGrid modelGrid) {
    TimestampColumn.Kind kind = raw.times().kind();
    boolean utc = !raw.times().instants().isEmpty();
    double lastTime = times[times.length - 1];
    for (int row = 1; row < times.length; row++) {
      if (times[row] == times[row - 1]) {
        var daily =
            new TimeGrid(kind, TimeGrid.Unit.FIXED, TimeGrid.SECONDS_PER_DAY, 0, lastTime, 0, utc);
        throw InputException.at(
            file,
            lines[row],
            ("the time %s is also on line %d. Give a long table's columns with `id` and `value`, or"
                    + " the `zone` of an hour that daylight saving repeats")
                .formatted(daily.formatTime(times[row]), lines[row - 1]));
      }
    }
    if (modelGrid != null && modelGrid.kind() != kind) {
      throw new InputException(file + ": its times are not of the kind that the model has");
    }
    TimeGrid timeGrid = modelGrid != null ? modelGrid : FrequencyDetector.detect(times, kind, utc);
    if (options.consecutive() || raw.timeColumns().isEmpty()) {
      // Seasons count from the file's first row, so that --from does not shift them.
      long earlierRowCount =
          Arrays.stream(raw.times().values()).filter(time -> time < lastTime).count();
      return timeGrid.withOrigin(lastTime, firstTick.orElse(0) + earlierRowCount);
    }
    long tickOffset = Math.round(timeGrid.computeDistance(timeGrid.origin(), lastTime));
    return timeGrid.withOrigin(lastTime, timeGrid.originTick() + tickOffset);
  }

  private long[] computeTicks(TimeGrid timeGrid) {
    var ticks = new long[times.length];
    ticks[times.length - 1] = timeGrid.originTick();
    for (int row = times.length - 1; row > 0; row--) {
      long stepCount = options.consecutive() ? 1 : timeGrid.countSteps(times[row - 1], times[row]);
      if (stepCount == TimeGrid.OFF_GRID) {
        throw InputException.at(
            file,
            lines[row],
            "%s follows %s, which breaks the spacing of the times;"
                    .formatted(timeGrid.formatTime(times[row]), timeGrid.formatTime(times[row - 1]))
                + " correct it, or take the rows as they come with `consecutive`");
      }
      ticks[row - 1] = ticks[row] - stepCount;
    }
    return ticks;
  }

  private long countSeriesValues(int row) {
    return columns.subList(0, raw.series().size()).stream()
        .filter(values -> !Double.isNaN(values[row]))
        .count();
  }

  /** The rows from {@code start} to {@code end}, and after them the known exogenous values. */
  private AlignedPanel forwardFill(TimeGrid timeGrid, long[] ticks, int start, int end) {
    int seriesCount = raw.series().size();
    DoubleStream.Builder keptTimes = DoubleStream.builder();
    LongStream.Builder keptTicks = LongStream.builder();
    var values = new ArrayList<double[]>();
    var exogenousValues = new ArrayList<double[]>();
    var fillMasks = new ArrayList<BitSet>();
    var scenario = new ArrayList<double[]>();
    // A column that starts late is filled with its first value.
    double[] lastObserved =
        columns.stream()
            .mapToDouble(column ->
                Arrays.stream(column, start, end).filter(Double::isFinite).findFirst().orElse(0))
            .toArray();
    long filledCellCount = 0;
    long addedRowCount = 0;
    for (int row = start; row < times.length; row++) {
      long missingRowCount =
          row == start
              ? 0
              : MissingValueRuns.countMissingRows(timeGrid, ticks[row] - ticks[row - 1]);
      if (row >= end
          && (missingRowCount > (raw.exogenous().isEmpty() ? Limits.HORIZON : 0)
              || !hasExogenousValues(row))) {
        break;
      }
      addedRowCount += row < end ? missingRowCount : 0;
      for (long ticksBefore = missingRowCount; ticksBefore >= 0; ticksBefore--) {
        var fillMask = new BitSet(0);
        for (int column = 0; column < lastObserved.length; column++) {
          double value = ticksBefore > 0 ? Double.NaN : columns.get(column)[row];
          if (Double.isNaN(value)) {
            fillMask.set(column);
          } else {
            lastObserved[column] = value;
          }
        }
        keptTimes.add(ticksBefore > 0 ? timeGrid.getTime(ticks[row] - ticksBefore) : times[row]);
        keptTicks.add(ticks[row] - ticksBefore);
        exogenousValues.add(Arrays.copyOfRange(lastObserved, seriesCount, lastObserved.length));
        if (row < end) {
          values.add(Arrays.copyOf(lastObserved, seriesCount));
          fillMasks.add(fillMask);
          filledCellCount += fillMask.cardinality();
        } else {
          double[] given = Arrays.copyOf(lastObserved, seriesCount);
          fillMask.get(0, seriesCount).stream().forEach(series -> given[series] = Double.NaN);
          scenario.add(given);
        }
      }
    }
    while (!scenario.isEmpty() && Arrays.stream(scenario.getLast()).allMatch(Double::isNaN)) {
      scenario.removeLast();
    }
    if (!scenario.isEmpty()) {
      notices.accept(
          "Took the %s after %s as a scenario, since at most half of the series have values there"
              .formatted(
                  TextUtils.formatCount(scenario.size(), "row"),
                  timeGrid.formatTime(times[end - 1])));
    }
    if (filledCellCount > 0) {
      notices.accept(
          "Filled %s with the value before%s"
              .formatted(
                  TextUtils.formatCount(filledCellCount, "missing value"),
                  addedRowCount > 0
                      ? ", counting " + TextUtils.formatCount(addedRowCount, "missing row")
                      : ""));
    }
    return new AlignedPanel(
        file.toString(),
        raw.timeColumns(),
        raw.times().dateOrder(),
        raw.series(),
        raw.exogenous(),
        timeGrid,
        keptTimes.build().toArray(),
        keptTicks.build().toArray(),
        values.toArray(double[][]::new),
        exogenousValues.toArray(double[][]::new),
        fillMasks.toArray(BitSet[]::new),
        scenario.toArray(double[][]::new));
  }

  private boolean hasExogenousValues(int row) {
    return IntStream.range(raw.series().size(), columns.size())
        .noneMatch(column -> Double.isNaN(columns.get(column)[row]));
  }
}
