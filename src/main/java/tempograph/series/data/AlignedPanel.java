package tempograph.series.data;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.io.DateOrder;

/**
 * A table in time order, with no gaps.
 *
 * @param source the file's name, for messages
 * @param values by row and series
 * @param exogenousValues the exogenous values, by row and column. Like {@code times} and {@code
 *     ticks}, they extend past the last row of values if the table has future exogenous rows
 * @param fillMasks for each row of values, the columns that were forward-filled
 * @param scenario by future row and series: the values that are given, and NaN elsewhere
 */
@SuppressWarnings("ArrayRecordComponent") // A large table must not be boxed.
public record AlignedPanel(
    String source,
    List<String> timeColumns,
    @Nullable DateOrder dateOrder,
    List<String> series,
    List<String> exogenous,
    TimeGrid timeGrid,
    double[] times,
    long[] ticks,
    double[][] values,
    double[][] exogenousValues,
    BitSet[] fillMasks,
    double[][] scenario) {

  /** The exclusive bound on a value's magnitude. Below it, no sum of squares can overflow. */
  public static final double MAX_MAGNITUDE = 1e100;

  public static BitSet[] createEmptyFillMasks(int rowCount) {
    var fillMasks = new BitSet[rowCount];
    Arrays.fill(fillMasks, new BitSet(0));
    return fillMasks;
  }

  /** Rows that have no times and no exogenous columns. */
  public static AlignedPanel of(String source, List<String> series, double[][] values) {
    var times = new double[values.length];
    var ticks = new long[values.length];
    Arrays.setAll(times, row -> row + 1);
    Arrays.setAll(ticks, row -> row);
    TimeGrid timeGrid = TimeGrid.ofRows(values.length);
    var exogenousValues = new double[values.length][0];
    return new AlignedPanel(
        source,
        List.of(),
        null,
        series,
        List.of(),
        timeGrid,
        times,
        ticks,
        values,
        exogenousValues,
        createEmptyFillMasks(values.length),
        new double[0][]);
  }

  public int getRowCount() {
    return values.length;
  }

  /** The tick of a row, which may lie past the end. */
  public long getTick(int row) {
    int lastKnownRow = Math.min(row, ticks.length - 1);
    return ticks[lastKnownRow] + row - lastKnownRow;
  }

  /** The time of a row, which may lie past the end. */
  public String formatTime(int row) {
    return timeGrid.formatTime(getTime(row));
  }

  double getTime(int row) {
    return row < times.length ? times[row] : timeGrid.getTime(getTick(row));
  }

  /** The rows after these, with the given values. Their exogenous values must be known. */
  public AlignedPanel createContinuation(double[][] nextValues) {
    int end = getRowCount() + nextValues.length;
    return new AlignedPanel(
        source,
        timeColumns,
        dateOrder,
        series,
        exogenous,
        timeGrid,
        IntStream.range(getRowCount(), end).mapToDouble(this::getTime).toArray(),
        IntStream.range(getRowCount(), end).mapToLong(this::getTick).toArray(),
        nextValues,
        exogenous.isEmpty()
            ? new double[nextValues.length][0]
            : Arrays.copyOfRange(exogenousValues, getRowCount(), end),
        createEmptyFillMasks(nextValues.length),
        new double[0][]);
  }

  /** The same rows, with the names spelled as in {@code other}. */
  public AlignedPanel withNamesOf(AlignedPanel other) {
    return new AlignedPanel(
        source,
        other.timeColumns,
        dateOrder,
        other.series,
        other.exogenous,
        timeGrid,
        times,
        ticks,
        values,
        exogenousValues,
        fillMasks,
        scenario);
  }

  /** Returns the first rows with other series, and with unnamed regressors as exogenous columns. */
  public AlignedPanel withColumns(List<String> names, double[][] rows, double[][] regressors) {
    return new AlignedPanel(
        source,
        timeColumns,
        dateOrder,
        names,
        Collections.nCopies(regressors[0].length, ""),
        timeGrid,
        times,
        ticks,
        rows,
        regressors,
        createEmptyFillMasks(rows.length),
        new double[0][]);
  }

  /** Returns the same rows on {@code modelGrid}, with its ticks. */
  public AlignedPanel alignTo(TimeGrid modelGrid) {
    long lastTick =
        modelGrid.originTick()
            + Math.round(modelGrid.computeDistance(modelGrid.origin(), timeGrid.origin()));
    long shift = lastTick - timeGrid.originTick();
    return new AlignedPanel(
        source,
        timeColumns,
        dateOrder,
        series,
        exogenous,
        timeGrid.withOrigin(timeGrid.origin(), lastTick),
        times,
        Arrays.stream(ticks).map(tick -> tick + shift).toArray(),
        values,
        exogenousValues,
        fillMasks,
        scenario);
  }

  /**
   * Returns the rows from {@code from} to {@code end}, and the later times and exogenous values.
   */
  public AlignedPanel copyRows(int from, int end) {
    return new AlignedPanel(
        source,
        timeColumns,
        dateOrder,
        series,
        exogenous,
        timeGrid,
        Arrays.copyOfRange(times, from, times.length),
        Arrays.copyOfRange(ticks, from, ticks.length),
        Arrays.copyOfRange(values, from, end),
        Arrays.copyOfRange(exogenousValues, from, exogenousValues.length),
        Arrays.copyOfRange(fillMasks, from, end),
        scenario);
  }

  /** Returns these rows with other exogenous columns, whose known rows may reach further. */
  AlignedPanel withExogenous(List<String> names, double[][] knownValues) {
    return new AlignedPanel(
        source,
        timeColumns,
        dateOrder,
        series,
        names,
        timeGrid,
        IntStream.range(0, knownValues.length).mapToDouble(this::getTime).toArray(),
        IntStream.range(0, knownValues.length).mapToLong(this::getTick).toArray(),
        values,
        knownValues,
        fillMasks,
        scenario);
  }

  /** Returns a column of the series and then the exogenous columns, with NaN for filled values. */
  double[] copyObserved(int column) {
    var observed = new double[getRowCount()];
    Arrays.setAll(
        observed,
        row ->
            fillMasks[row].get(column)
                ? Double.NaN
                : column < series.size()
                    ? values[row][column]
                    : exogenousValues[row][column - series.size()]);
    return observed;
  }
}
