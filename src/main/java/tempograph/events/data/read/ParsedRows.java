package tempograph.events.data.read;

import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.events.ReadOptions;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn;

/**
 * The rows of a log, before names are merged and marks are finalized.
 *
 * @param lacksYears whether the dates are in a placeholder year
 * @param counts the events in each row; empty without a count column
 * @param skippedRows the indices of the input's data rows that have a blank cell
 * @param hasRowCounter whether the default sequence column has a different value in each row
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
record ParsedRows(
    TimestampColumn times,
    boolean lacksYears,
    CategoricalColumnBuilder types,
    @Nullable CategoricalColumnBuilder sequences,
    List<MarkReader> marks,
    double[] counts,
    RowLocations locations,
    BitSet skippedRows,
    boolean hasRowCounter,
    ReadOptions options) {

  /**
   * Concatenates parts of one file, which have no marks or counts. The result has no valid
   * locations, since line numbers are relative to each part.
   */
  static ParsedRows concatenate(List<ParsedRows> parts, ReadSettings settings) {
    ParsedRows first = parts.getFirst();
    var times = TimestampColumn.concatenate(parts.stream().map(ParsedRows::times).toList());
    CategoricalColumnBuilder sequences =
        first.sequences == null
            ? null
            : CategoricalColumnBuilder.concatenate(
                parts.stream().map(part -> Objects.requireNonNull(part.sequences)).toList());
    var skippedRows = new BitSet();
    int inputRowCount = 0;
    for (ParsedRows part : parts) {
      int offset = inputRowCount;
      part.skippedRows.stream().forEach(row -> skippedRows.set(offset + row));
      inputRowCount = Math.addExact(offset, part.countInputRows());
    }
    return new ParsedRows(
        times,
        first.lacksYears,
        CategoricalColumnBuilder.concatenate(parts.stream().map(ParsedRows::types).toList()),
        sequences,
        first.marks,
        first.counts,
        first.locations,
        skippedRows,
        sequences != null && RowCollector.isRowCounter(sequences, times.values().length, settings),
        first.options);
  }

  private int countInputRows() {
    return Math.addExact(times.values().length, skippedRows.cardinality());
  }

  /** Finishes the columns. Call it once. */
  EventTable toTable(String name, List<Path> files, Consumer<String> notices) {
    List<MarkColumn> markColumns = marks.stream().map(mark -> mark.finish(notices)).toList();
    ReadOptions effectiveOptions =
        options.withDateOrder(times.dateOrder()).withMarks(MarkColumn.listNames(markColumns));
    int skippedRowCount = skippedRows.cardinality();
    var eventTable =
        new EventTable(
            new EventTable.Origin(name, files, effectiveOptions, false, null),
            times,
            types.finish(notices),
            sequences == null ? null : sequences.finish(notices),
            markColumns,
            skippedRowCount,
            skippedRowCount == 0
                ? new int[0]
                : IntStream.range(0, countInputRows())
                    .filter(row -> !skippedRows.get(row))
                    .toArray());
    if (skippedRowCount > 0) {
      String otherCells =
          (sequences == null ? "" : ", sequence") + (counts.length == 0 ? "" : ", count");
      notices.accept(
          "Skipped %s with a blank %s"
              .formatted(
                  TextUtils.formatCount(skippedRowCount, "row"),
                  ("time, type" + otherCells).replaceFirst(",( \\w+)$", " or$1")));
    }
    return eventTable;
  }
}
