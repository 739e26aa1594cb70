package tempograph.series.data;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The first rows of some of a panel's series, in column-major order.
 *
 * @param values by series and row
 * @param missing by series and row: whether the value was filled
 * @param ticks of each row, and of the future rows that were requested
 * @param exogenous by column, for the same rows as {@code ticks}. Past the last known row, its
 *     value is repeated
 */
@SuppressWarnings("ArrayRecordComponent")
public record SeriesColumns(
    double[][] values, boolean[][] missing, long[] ticks, double[][] exogenous) {
  public static SeriesColumns of(
      AlignedPanel panel, List<Integer> columns, int rowCount, int futureRowCount) {
    var values = new double[columns.size()][];
    var missing = new boolean[columns.size()][rowCount];
    for (int series = 0; series < values.length; series++) {
      int column = columns.get(series);
      values[series] = DesignMatrix.copyColumn(panel.values(), 0, rowCount, column);
      for (int row = 0; row < rowCount; row++) {
        missing[series][row] = panel.fillMasks()[row].get(column);
      }
    }
    int tickCount = rowCount + futureRowCount;
    var exogenous = new double[panel.exogenous().size()][];
    Arrays.setAll(
        exogenous,
        column -> DesignMatrix.copyColumn(panel.exogenousValues(), 0, tickCount, column));
    long[] ticks = IntStream.range(0, tickCount).mapToLong(panel::getTick).toArray();
    return new SeriesColumns(values, missing, ticks, exogenous);
  }

  public int getSeriesCount() {
    return values.length;
  }

  public int getRowCount() {
    return values[0].length;
  }

  /** Whether {@code series} has observed values in {@code row} and in the row before it. */
  public boolean hasDifference(int series, int row) {
    return row > 0 && !missing[series][row] && !missing[series][row - 1];
  }

  public SeriesColumns withValues(double[][] replacement) {
    return new SeriesColumns(replacement, missing, ticks, exogenous);
  }
}
