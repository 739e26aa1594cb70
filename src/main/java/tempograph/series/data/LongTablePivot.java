package tempograph.series.data;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.io.table.TableReader;
import tempograph.series.Limits;
import tempograph.series.ReadOptions;

/** Turns a long table, which has a row for each series and time, into a column for each series. */
final class LongTablePivot {
  private final Path file;
  private final Map<String, Integer> indicesById = new LinkedHashMap<>();
  private int[] ids = new int[1024];
  private int rowCount;
  private int emptyIdCount;

  LongTablePivot(Path file) {
    this.file = file;
  }

  /**
   * Records the series of the next row. An empty {@code id} continues the series of the row before,
   * as merged cells and pivot tables do.
   */
  void addRow(String id, long line) {
    if (id.isEmpty() && rowCount == 0) {
      throw InputException.at(file, line, "the `id` column is empty; name the row's series");
    }
    if (rowCount == ids.length) {
      ids = Arrays.copyOf(ids, TableReader.growCapacity(rowCount));
    }
    emptyIdCount += id.isEmpty() ? 1 : 0;
    ids[rowCount] =
        id.isEmpty() ? ids[rowCount - 1] : indicesById.computeIfAbsent(id, _ -> indicesById.size());
    rowCount++;
  }

  int getIdIndex(int row) {
    return ids[row];
  }

  /**
   * Pivots {@code rows}, whose first column has the values.
   *
   * @param allowsAbsent whether a selected series may have no rows
   */
  RawPanel pivot(
      RawPanel rows, ReadOptions options, boolean allowsAbsent, Consumer<String> notices) {
    if (emptyIdCount > 0) {
      notices.accept(
          "Assigned "
              + TextUtils.formatCount(emptyIdCount, "row")
              + " with an empty `id` to the series above");
    }
    List<String> series = selectSeries(options, allowsAbsent);
    double[] times = rows.times().values();
    double[] distinctTimes = Arrays.stream(times).sorted().distinct().toArray();
    Limits.checkSize(series.size(), 1);
    if ((long) distinctTimes.length * series.size() > Limits.VALUES) {
      throw new InputException(
          "%s has %d series and %d distinct times; the series must share their times"
              .formatted(file, series.size(), distinctTimes.length));
    }
    var columns = new double[series.size() + rows.exogenous().size()][distinctTimes.length];
    Arrays.stream(columns).forEach(column -> Arrays.fill(column, Double.NaN));
    var columnsById = new int[indicesById.size()];
    Arrays.fill(columnsById, -1);
    IntStream.range(0, series.size())
        .filter(column -> indicesById.containsKey(series.get(column)))
        .forEach(column ->
            columnsById[Objects.requireNonNull(indicesById.get(series.get(column)))] = column);
    var sourceRows = new int[distinctTimes.length];
    var seenCells = new BitSet();
    for (int row = 0; row < rowCount; row++) {
      int index = Arrays.binarySearch(distinctTimes, times[row]);
      sourceRows[index] = row;
      int column = columnsById[ids[row]];
      if (column < 0) {
        continue;
      }
      if (seenCells.get(column * distinctTimes.length + index)) {
        throw InputException.at(
            file,
            rows.lines()[row],
            "'%s' has an earlier row for %s; keep one"
                .formatted(TextUtils.excerpt(series.get(column)), rows.times().formatTime(row)));
      }
      seenCells.set(column * distinctTimes.length + index);
      columns[column][index] = rows.columns().getFirst()[row];
      for (int exogenous = 0; exogenous < rows.exogenous().size(); exogenous++) {
        setExogenous(rows, row, exogenous, columns[series.size() + exogenous], index);
      }
    }
    return new RawPanel(
        rows.timeColumns(),
        rows.times().selectRows(sourceRows),
        series,
        rows.exogenous(),
        List.of(columns),
        Arrays.stream(sourceRows).mapToLong(row -> rows.lines()[row]).toArray());
  }

  private void setExogenous(RawPanel rows, int row, int exogenous, double[] column, int index) {
    double value = rows.columns().get(1 + exogenous)[row];
    if (Double.isNaN(column[index])) {
      column[index] = value;
    } else if (!Double.isNaN(value) && value != column[index]) {
      throw InputException.at(
          file,
          rows.lines()[row],
          "'%s' differs between series at one time, but an `exogenous` column is shared by all"
              .formatted(TextUtils.excerpt(rows.exogenous().get(exogenous))));
    }
  }

  /** The series are sorted, so that the order of the rows does not matter. */
  private List<String> selectSeries(ReadOptions options, boolean allowsAbsent) {
    List<String> unknown =
        Stream.concat(options.columns().stream(), options.exclude().stream())
            .filter(name -> !indicesById.containsKey(name))
            .toList();
    if (!unknown.isEmpty() && (!allowsAbsent || unknown.size() == options.columns().size())) {
      throw new InputException(
          file + " has no rows for the series " + MessageFormatter.formatNames(unknown));
    }
    List<String> series =
        (options.columns().isEmpty()
                ? indicesById.keySet().stream().sorted()
                : options.columns().stream().distinct())
            .filter(name -> !options.exclude().contains(name))
            .toList();
    if (series.isEmpty()) {
      throw new InputException(file + " has no series outside `exclude`");
    }
    return series;
  }
}
