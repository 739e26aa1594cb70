package tempograph.events;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogReader;
import tempograph.events.data.read.MarkColumn;
import tempograph.events.data.read.ReadSettings;

/** Timestamped events with named types, in any order. Immutable. */
public final class EventLog {
  final EventTable columns;

  EventLog(EventTable columns) {
    this.columns = columns;
  }

  /**
   * Reads a delimited, JSON or Parquet table, a directory of parts, or an EasyTPP file or
   * directory, gzipped or not.
   *
   * @param notices receives messages on what was skipped or assumed
   */
  public static EventLog read(Path path, ReadOptions options, Consumer<String> notices) {
    return new EventLog(LogReader.read(path, options, null, notices));
  }

  /**
   * Reads several inputs as one log. Their columns may be in different orders. Here and above, the
   * path {@code -} is standard input.
   */
  public static EventLog read(List<Path> paths, ReadOptions options, Consumer<String> notices) {
    return new EventLog(LogReader.read(paths, ReadSettings.forTraining(options), notices));
  }

  /** One running log. Times are plain numbers, or Unix seconds if the window is a duration. */
  public static EventLog of(double[] times, String[] types) {
    return new EventLog(LogReader.of(times, types, null, List.of()));
  }

  /** Independent logs, distinguished by each event's entry in {@code sequences}. */
  public static EventLog of(double[] times, String[] types, String[] sequences) {
    return new EventLog(LogReader.of(times, types, sequences, List.of()));
  }

  /**
   * A log with marks, by their names. NaN is a blank number, and null a blank category.
   *
   * @param sequences null for one running log
   */
  public static EventLog of(
      double[] times,
      String[] types,
      String @Nullable [] sequences,
      Map<String, double[]> numbers,
      Map<String, String[]> categories) {
    var marks = new ArrayList<MarkColumn>();
    numbers.forEach((name, values) -> marks.add(MarkColumn.ofNumbers(name, values)));
    categories.forEach((name, values) -> marks.add(MarkColumn.ofCategories(name, values)));
    marks.sort(Comparator.comparing(MarkColumn::name));
    return new EventLog(LogReader.of(times, types, sequences, List.copyOf(marks)));
  }

  /** As {@link ReadOptions#withStoreMarkValues}, for a log from arrays. */
  public EventLog withStoreMarkValues(boolean stores) {
    return new EventLog(
        columns.withOptions(columns.origin().options().withStoreMarkValues(stores)));
  }

  /** The names of the types, sorted. */
  public List<String> types() {
    return columns.types().names();
  }

  public int events() {
    return columns.size();
  }

  /** Rows left out for a blank cell, a time outside the range, or a type outside the top ones. */
  public long skippedRows() {
    return columns.skippedRows();
  }

  /** The files that were read; none for a log from arrays. */
  public List<Path> files() {
    return columns.origin().files();
  }
}
