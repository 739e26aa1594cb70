package tempograph.series.data;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tempograph.io.TimestampColumn;

/**
 * A table's numbers in the file's order.
 *
 * @param columns the series and then the exogenous columns, with NaN where a value is missing
 * @param lines the line number of each row
 */
@SuppressWarnings("ArrayRecordComponent") // A large table must not be boxed.
record RawPanel(
    List<String> timeColumns,
    TimestampColumn times,
    List<String> series,
    List<String> exogenous,
    List<double[]> columns,
    long[] lines) {
  /**
   * Adds the rows of {@code recent} that precede these in time, unless a gap lies between that
   * cannot be filled. Both must have the same columns, apart from holidays.
   */
  RawPanel prependRows(AlignedPanel recent, boolean consecutive, boolean fillsLongGaps) {
    TimeGrid grid = recent.timeGrid();
    double firstTime = Arrays.stream(times.values()).min().orElseThrow();
    int count =
        (int)
            Arrays.stream(recent.times(), 0, recent.getRowCount())
                .filter(time -> time < firstTime)
                .count();
    if (count == 0
        || timeColumns.isEmpty()
        || grid.kind() != times.kind()
        || series.size() != recent.series().size()) {
      return this;
    }
    long stepCount = consecutive ? 1 : grid.countSteps(recent.times()[count - 1], firstTime);
    long maxGapRowCount = Math.max(MissingValueRuns.MAX_FILLED_ROWS, fillsLongGaps ? count / 2 : 0);
    if (stepCount == TimeGrid.OFF_GRID
        || MissingValueRuns.countMissingRows(grid, stepCount) > maxGapRowCount) {
      return this;
    }
    TimestampColumn earlier =
        TimestampColumn.ofLocalTimes(times.kind(), Arrays.copyOf(recent.times(), count));
    return new RawPanel(
        timeColumns,
        TimestampColumn.concatenate(List.of(times, earlier)),
        series,
        exogenous,
        IntStream.range(0, columns.size())
            .mapToObj(column ->
                DoubleStream.concat(
                        Arrays.stream(columns.get(column)),
                        Arrays.stream(recent.copyObserved(column), 0, count))
                    .toArray())
            .toList(),
        Arrays.copyOf(lines, lines.length + count));
  }
}
