package tempograph.series.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/** The runs of missing values that VB-NAR alone cannot take as forward-filled. */
public final class MissingValueRuns {
  /** The longest run that is forward-filled. */
  static final int MAX_FILLED_ROWS = 3;

  /**
   * Up to this many consecutive missing workdays count as a market holiday, not as missing rows.
   */
  private static final int MAX_HOLIDAY_DAYS = 10;

  /** With more absent rows, the times are more likely irregular than incomplete. */
  private static final double MAX_GRID_ROWS_PER_ROW = 1.5;

  private static final int EVERY_COLUMN = -1;

  /** A run that ends before the row {@code end}. */
  private record Gap(int column, double from, double to, int end) {}

  private final List<Gap> gaps = new ArrayList<>();
  private final TimeGrid timeGrid;
  private final double[] times;
  private final List<double[]> columns;
  private int startRow;
  private final boolean isFillable;

  /**
   * Returns the number of missing rows between two times that are {@code stepCount} grid steps
   * apart.
   */
  static long countMissingRows(TimeGrid timeGrid, long stepCount) {
    TimeGrid.Session session = timeGrid.session();
    if (session != null
        && (stepCount - 1) % session.rowCount() == 0
        && stepCount - 1 <= (long) MAX_HOLIDAY_DAYS * session.rowCount()) {
      return 0;
    }
    boolean holiday =
        timeGrid.unit() == TimeGrid.Unit.WORKDAYS && stepCount - 1 <= MAX_HOLIDAY_DAYS;
    return holiday ? 0 : stepCount - 1;
  }

  /** Scans the first {@code rowCount} rows. */
  MissingValueRuns(
      TimeGrid timeGrid, double[] times, long[] ticks, List<double[]> columns, int rowCount) {
    this.timeGrid = timeGrid;
    this.times = times;
    this.columns = columns;
    var gridIndices = new long[rowCount + 1];
    for (int row = 1; row < rowCount; row++) {
      long missingCount = countMissingRows(timeGrid, ticks[row] - ticks[row - 1]);
      gridIndices[row] = gridIndices[row - 1] + missingCount + 1;
      if (missingCount > MAX_FILLED_ROWS) {
        double from = timeGrid.getTime(ticks[row - 1] + 1);
        gaps.add(new Gap(EVERY_COLUMN, from, timeGrid.getTime(ticks[row] - 1), row));
      }
    }
    gridIndices[rowCount] = gridIndices[rowCount - 1] + 1;
    isFillable =
        gridIndices[rowCount] <= MAX_GRID_ROWS_PER_ROW * rowCount
            && columns.stream()
                .allMatch(values -> Arrays.stream(values, 0, rowCount).anyMatch(Double::isFinite));
    for (int column = 0; column < columns.size(); column++) {
      double[] values = columns.get(column);
      int lastObservedRow = -1;
      for (int row = 0; row <= rowCount; row++) {
        if (row == rowCount || !Double.isNaN(values[row])) {
          long missingCount =
              gridIndices[row] - (lastObservedRow < 0 ? 0 : gridIndices[lastObservedRow] + 1);
          if (row > lastObservedRow + 1
              && (missingCount > MAX_FILLED_ROWS || row - lastObservedRow > rowCount)) {
            gaps.add(new Gap(column, times[lastObservedRow + 1], times[row - 1], row));
          }
          lastObservedRow = row;
        }
      }
    }
    startRow = gaps.stream().mapToInt(Gap::end).max().orElse(0);
    while (startRow < rowCount && !isComplete(startRow)) {
      startRow++;
    }
  }

  private boolean isComplete(int row) {
    return columns.stream().noneMatch(values -> Double.isNaN(values[row]));
  }

  /** Whether every column has a value, and most rows of the grid are present. */
  boolean isFillable() {
    return isFillable;
  }

  /** Rejects a panel whose first {@code rowCount} rows have a long run of filled values. */
  public static void requireNone(AlignedPanel panel, int rowCount) {
    if (Arrays.stream(panel.fillMasks(), 0, rowCount).allMatch(BitSet::isEmpty)) {
      return;
    }
    List<String> names =
        Stream.concat(panel.series().stream(), panel.exogenous().stream()).toList();
    List<double[]> observed =
        IntStream.range(0, names.size()).mapToObj(panel::copyObserved).toList();
    var runs =
        new MissingValueRuns(panel.timeGrid(), panel.times(), panel.ticks(), observed, rowCount);
    if (!runs.isEmpty()) {
      throw new InputException(
          runs.createError(panel.source(), names, rowCount).getMessage()
              + ". Only `transform` auto fits across such gaps");
    }
  }

  boolean isEmpty() {
    return gaps.isEmpty();
  }

  /** The first complete row after the last long gap; the row count if there is none. */
  int getStartRow() {
    return startRow;
  }

  /** Names the gaps, and the options that avoid them. */
  InputException createError(String source, List<String> names, int rowCount) {
    List<String> spans =
        gaps.stream()
            .map(gap ->
                "%s from %s to %s"
                    .formatted(
                        gap.column < 0 ? "all rows" : TextUtils.excerpt(names.get(gap.column)),
                        timeGrid.formatTime(gap.from),
                        timeGrid.formatTime(gap.to)))
            .toList();
    var suggestions = new ArrayList<String>();
    if (startRow < rowCount) {
      String time = timeGrid.formatTime(times[startRow]);
      suggestions.add(
          "`from` " + time + " (" + TextUtils.formatCount(rowCount - startRow, "row") + ")");
    }
    int firstEnd = gaps.stream().mapToInt(Gap::end).min().orElse(0);
    double firstTime = gaps.stream().mapToDouble(Gap::from).min().orElse(0);
    int rowsBeforeGap =
        (int) IntStream.range(0, firstEnd).filter(row -> times[row] < firstTime).count();
    if (rowsBeforeGap > rowCount - startRow) {
      String time = timeGrid.formatTime(times[rowsBeforeGap - 1]);
      suggestions.addFirst(
          "`to` " + time + " (" + TextUtils.formatCount(rowsBeforeGap, "row") + ")");
    }
    List<Integer> gapColumns = gaps.stream().map(Gap::column).distinct().toList();
    if (gapColumns.contains(EVERY_COLUMN)) {
      // Where gaps recur, as nights do in trading hours, no span is of use.
      boolean recurring = 4 * Math.max(rowsBeforeGap, rowCount - startRow) < rowCount;
      suggestions.add(
          recurring ? 0 : suggestions.size(), "`consecutive` to take the rows as they come");
    } else if (gapColumns.size() < names.size()) {
      String list = gapColumns.stream().map(names::get).collect(Collectors.joining(","));
      list = list.replaceAll("\\p{Cc}", "?");
      suggestions.add("`exclude` " + (list.matches("[\\w,.-]+") ? list : "'" + list + "'"));
    }
    return new InputException(
        "%s has gaps of more than %d rows: %s.\n%s"
            .formatted(
                source,
                MAX_FILLED_ROWS,
                MessageFormatter.joinTruncated(spans),
                suggestions.isEmpty()
                    ? "Fill them, or choose other `columns`"
                    : "Use " + String.join(", or ", suggestions)));
  }
}
