package tempograph.events.data.read;

import static tempograph.events.data.read.NameNormalizer.UNKNOWN;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.ReadOptions;
import tempograph.io.InputException;
import tempograph.io.NumericDateFormat;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn;

/**
 * A parsed log with one row per event, in file order.
 *
 * @param sequences null if the log has no sequence column
 * @param skippedRows the number of rows skipped for a blank cell, an excluded type or a time
 *     outside the range
 * @param inputRows each row's index among the input's data rows; empty if it is the row's own index
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
public record EventTable(
    Origin origin,
    TimestampColumn times,
    CategoricalColumn types,
    @Nullable CategoricalColumn sequences,
    List<MarkColumn> marks,
    long skippedRows,
    int[] inputRows) {
  /**
   * Four copies of a time and a type (parsed, sorted, partitioned and linked), hashes and the sort
   * buffer.
   */
  private static final int BYTES_PER_ROW = 68;

  private static final int BYTES_PER_MARK = 32;

  /**
   * The source of a log.
   *
   * @param name used in messages
   * @param options the read options, with the inferred date order
   * @param easyTpp whether the first event of each sequence is conditioned on rather than scored
   * @param ownSplit the predefined split of an EasyTPP directory
   */
  public record Origin(
      String name,
      List<Path> files,
      ReadOptions options,
      boolean easyTpp,
      @Nullable PredefinedSplit ownSplit) {}

  /** The indices of the first validation and test sequences. */
  public record PredefinedSplit(int validationFrom, int testFrom) {}

  public EventTable {
    if (types.codes().length == 0) {
      String blankRowHint = ": all its rows have a blank cell or a type that is left out";
      throw new InputException(
          origin.name + " has no events" + (skippedRows > 0 ? blankRowHint : ""));
    }
  }

  /** A table whose rows are numbered consecutively. */
  public EventTable(
      Origin origin,
      TimestampColumn times,
      CategoricalColumn types,
      @Nullable CategoricalColumn sequences,
      List<MarkColumn> marks,
      long skippedRows) {
    this(origin, times, types, sequences, marks, skippedRows, new int[0]);
  }

  /** The index of {@code row} among the input's data rows, which include the skipped ones. */
  public int getInputRow(int row) {
    return inputRows.length == 0 ? row : inputRows[row];
  }

  public int size() {
    return types.codes().length;
  }

  /** The rows of the {@code count} most frequent types. */
  public EventTable selectTopTypes(int count, Consumer<String> notices) {
    if (types.names().size() <= count) {
      return this;
    }
    int[] counts = types.countRowsByCode();
    List<String> kept =
        IntStream.range(0, counts.length)
            .boxed()
            .sorted(Comparator.comparingInt(type -> -counts[type]))
            .limit(count)
            .sorted()
            .map(types.names()::get)
            .toList();
    EventTable top = withTypes(kept, origin.options.exactNames(), true, _ -> {});
    notices.accept(
        "Kept the %d most frequent of %s, and %s of %s"
            .formatted(
                count,
                TextUtils.formatCount(counts.length, "type"),
                TextUtils.formatCount(top.size(), "event"),
                TextUtils.formatCount(size(), "row")));
    return top;
  }

  /** Returns this table with type codes that index {@code typeNames}. */
  public EventTable withTypes(
      List<String> typeNames,
      boolean exactNames,
      boolean skipUnknownTypes,
      Consumer<String> notices) {
    var index = new NameNormalizer.Index(typeNames, exactNames);
    int[] codeMapping = types.names().stream().mapToInt(index::indexOf).toArray();
    int[] codes = types.codes();
    EventTable kept = this;
    int unknownCode =
        Arrays.stream(codes).filter(code -> codeMapping[code] == UNKNOWN).min().orElse(UNKNOWN);
    if (unknownCode != UNKNOWN) {
      if (!skipUnknownTypes) {
        throw new InputException(
            "%s has the type '%s', which the model has never seen; `skipUnknownTypes` skips such rows"
                .formatted(origin.name, TextUtils.excerpt(types.names().get(unknownCode))));
      }
      int[] rows = filterRows(row -> codeMapping[codes[row]] != UNKNOWN);
      notices.accept(
          "Skipped %s of types that the model does not have"
              .formatted(TextUtils.formatCount(size() - rows.length, "row")));
      kept = selectRows(rows, size() - rows.length);
    }
    int[] recoded =
        types.names().equals(typeNames)
            ? kept.types.codes()
            : Arrays.stream(kept.types.codes()).map(code -> codeMapping[code]).toArray();
    return new EventTable(
        origin,
        kept.times,
        new CategoricalColumn(recoded, typeNames),
        kept.sequences,
        kept.marks,
        kept.skippedRows,
        kept.inputRows);
  }

  /** Returns this table with {@code typeNames} as its first types, followed by its other types. */
  public EventTable withLeadingTypes(List<String> typeNames, boolean exactNames) {
    var index = new NameNormalizer.Index(typeNames, exactNames);
    Stream<String> others = types.names().stream().filter(name -> index.indexOf(name) == UNKNOWN);
    return withTypes(
        Stream.concat(typeNames.stream(), others).toList(), exactNames, false, _ -> {});
  }

  /** Returns this table with its numeric times converted to dates. */
  public EventTable withDates(NumericDateFormat format) {
    if (!format.matches(times)) {
      throw new InputException(
          origin.name + " has times that are no dates like the rest; write all times the same way");
    }
    return withTimes(format.read(times));
  }

  EventTable withTimes(TimestampColumn newTimes) {
    return new EventTable(origin, newTimes, types, sequences, marks, skippedRows, inputRows);
  }

  public EventTable withOptions(ReadOptions options) {
    var newOrigin = new Origin(origin.name, origin.files, options, origin.easyTpp, origin.ownSplit);
    return new EventTable(newOrigin, times, types, sequences, marks, skippedRows, inputRows);
  }

  /** Returns this table without the types and sequences that no row has. */
  EventTable dropUnusedNames() {
    return new EventTable(
        origin,
        times,
        types.dropUnusedNames(),
        sequences == null ? null : sequences.dropUnusedNames(),
        marks,
        skippedRows,
        inputRows);
  }

  /** The RNG key of each sequence. EasyTPP's sequences are identified by index, not by name. */
  public long[] computeSequenceHashes() {
    if (sequences == null) {
      return new long[1];
    }
    List<String> names =
        origin.easyTpp
            ? IntStream.range(0, sequences.names().size()).mapToObj(Integer::toString).toList()
            : sequences.names();
    return new CategoricalColumn(sequences.codes(), names)
        .computeHashes(origin.options.exactNames());
  }

  public int[] filterRows(IntPredicate predicate) {
    return IntStream.range(0, size()).filter(predicate).toArray();
  }

  /** Selects {@code rows}, and adds {@code excludedCount} to the count of skipped rows. */
  public EventTable selectRows(int[] rows, int excludedCount) {
    return new EventTable(
        origin,
        times.selectRows(rows),
        types.selectRows(rows),
        sequences == null ? null : sequences.selectRows(rows),
        marks.stream().map(column -> column.selectRows(rows)).toList(),
        skippedRows + excludedCount,
        Arrays.stream(rows).map(this::getInputRow).toArray());
  }

  /** The approximate memory needed for partitioning, excluding windows and mark features. */
  public long estimateBytes() {
    return estimateBytes(size(), marks.size(), sequences == null ? 0 : sequences.names().size());
  }

  static long estimateBytes(long rowCount, int markCount, long nameCount) {
    return rowCount * (BYTES_PER_ROW + BYTES_PER_MARK * markCount)
        + nameCount * CategoricalColumnBuilder.BYTES_PER_SPELLING;
  }
}
