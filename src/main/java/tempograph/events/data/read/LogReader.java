package tempograph.events.data.read;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.Limits;
import tempograph.events.ReadOptions;
import tempograph.events.data.LogClock;
import tempograph.io.DateOrder;
import tempograph.io.InputException;
import tempograph.io.NumberColumnParser.DecimalStyle;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn;
import tempograph.io.table.ExplodedTable;
import tempograph.io.table.JsonTable;
import tempograph.io.table.TableReader;
import tempograph.parallel.ParallelLoop;

/** Reads a log from tables, from EasyTPP's files, or from arrays. */
public final class LogReader {
  private static final Path STANDARD_INPUT = Path.of("-");

  /** A smaller part of a file is read sooner than its threads have compiled code. */
  private static final long MIN_PART_BYTES = 8 << 20;

  private static final int MAX_PART_COUNT = 8;

  private final List<Path> paths;
  private final ReadSettings settings;
  private final String name;
  private final List<Path> files = new ArrayList<>();

  private LogReader(List<Path> paths, ReadSettings settings) {
    this.paths = paths;
    this.settings = settings;
    name = nameInputs(paths.stream().map(path -> getLabel(path).normalize().toString()).toList());
  }

  /** The name of a log in messages. Throws unless there are inputs, and each occurs once. */
  public static String nameInputs(List<String> inputs) {
    if (inputs.isEmpty()) {
      throw new InputException("a log needs at least one input file");
    }
    Set<String> distinctInputs = new HashSet<>();
    for (String input : inputs) {
      if (!distinctInputs.add(input)) {
        throw new InputException(input + " is an input twice; give each file once");
      }
    }
    String others = TextUtils.formatCount(inputs.size() - 1, "more input");
    return inputs.getFirst() + (inputs.size() == 1 ? "" : " (with " + others + ")");
  }

  /** As {@link #read(List, ReadSettings, Consumer)}, for one path on the clock of {@code given}. */
  public static EventTable read(
      Path path, ReadOptions given, @Nullable ReadOptions stored, Consumer<String> notices) {
    return read(
        List.of(path), new ReadSettings(given, stored, LogClock.ofOption(given.zone())), notices);
  }

  /**
   * Reads one log. Each path is a file, a directory of parts, or {@code -} for standard input. An
   * EasyTPP directory must be the only path.
   */
  public static EventTable read(List<Path> paths, ReadSettings settings, Consumer<String> notices) {
    // Each part takes two threads: one splits the text into cells, and one parses them.
    int maxPartCount = Math.min(ParallelLoop.getThreadLimit() / 2, MAX_PART_COUNT);
    return read(
        paths, settings, bytes -> (int) Math.min(bytes / MIN_PART_BYTES, maxPartCount), notices);
  }

  /** {@code partCounts} gives the parts to read at once, for a delimited file of some size. */
  static EventTable read(
      List<Path> paths,
      ReadSettings settings,
      LongToIntFunction partCounts,
      Consumer<String> notices) {
    EventTable columns = new LogReader(paths, settings).readFiles(partCounts, notices);
    Integer topTypeCount = settings.given().topTypes();
    return topTypeCount == null ? columns : columns.selectTopTypes(topTypeCount, notices);
  }

  /** A log from parallel arrays, which are copied. */
  public static EventTable of(
      double[] times, String[] types, String @Nullable [] sequences, List<MarkColumn> marks) {
    if (types.length != times.length
        || (sequences != null && sequences.length != times.length)
        || marks.stream().anyMatch(column -> column.size() != times.length)) {
      throw new InputException("the arrays of a log must have the same length");
    }
    var typeColumn = new CategoricalColumnBuilder(true);
    var sequenceColumn = new CategoricalColumnBuilder(true);
    for (int row = 0; row < times.length; row++) {
      if (!Double.isFinite(times[row])) {
        throw new InputException("the time at index " + row + " is " + times[row]);
      }
      typeColumn.add(types[row]);
      if (sequences != null) {
        sequenceColumn.add(sequences[row]);
      }
    }
    ReadOptions options =
        ReadSettings.forTraining(ReadOptions.DEFAULT.withExactNames(true))
            .mergeOptions(sequences != null)
            .withMarks(MarkColumn.listNames(marks));
    return new EventTable(
        new EventTable.Origin("the log", List.of(), options, false, null),
        TimestampColumn.ofNumbers(times.clone()),
        typeColumn.finish(_ -> {}),
        sequences == null ? null : sequenceColumn.finish(_ -> {}),
        marks,
        0);
  }

  public static InputException createRowCounterError(String logName) {
    return new InputException(
        """
        %s has a different value in each row of its column 'sequence', like a row counter, so each \
        event would be a sequence of its own. Give `sequence` none to ignore that column, or name \
        the column that distinguishes independent logs with `sequence`\
        """
            .formatted(logName));
  }

  private static Path getLabel(Path path) {
    return path.equals(STANDARD_INPUT) ? Path.of("standard input") : path;
  }

  private TableReader openTable(Path path) {
    TableReader table =
        path.equals(STANDARD_INPUT)
            ? TableReader.open(getLabel(path), System.in, settings.listHeaderNames())
            : TableReader.open(path, settings.listHeaderNames());
    try {
      // Sequences that are named by their row must stay apart across files.
      String rowNamePrefix = ExplodedTable.formatInputPrefix(paths.indexOf(path), paths.size());
      return ListColumns.explode(table, settings.given(), settings.stored(), rowNamePrefix);
    } catch (RuntimeException e) {
      table.close();
      throw e;
    }
  }

  private EventTable readFiles(LongToIntFunction partCounts, Consumer<String> notices) {
    Path firstPath = paths.getFirst();
    if (paths.size() == 1
        && !firstPath.equals(STANDARD_INPUT)
        && EasyTppReader.isSplitDirectory(firstPath)) {
      return EasyTppReader.readDirectory(firstPath, settings.given(), notices);
    }
    try (TableReader table = openTable(firstPath)) {
      if (table instanceof JsonTable json && EasyTppReader.isEasyTppTable(json)) {
        var reader = new EasyTppReader(settings.given());
        forEachTable(table, next -> reader.addTable(next, paths.size() > 1));
        return reader.finish(name, files, null, notices);
      }
      var collector = new RowCollector(table, settings, 1);
      long bytes = paths.size() == 1 && collector.isSplittable() ? table.getSplittableBytes() : 0;
      return readInParts(table, bytes == 0 ? 1 : partCounts.applyAsInt(bytes), notices)
          .orElseGet(() -> {
            forEachTable(table, collector::addTable);
            return finishLog(collector.finish(), files, notices);
          });
    }
  }

  /** Opens one table at a time, after {@code firstTable}. */
  private void forEachTable(TableReader firstTable, Consumer<TableReader> action) {
    action.accept(firstTable);
    files.addAll(paths.getFirst().equals(STANDARD_INPUT) ? List.of() : firstTable.getFiles());
    for (Path path : paths.subList(1, paths.size())) {
      try (TableReader table = openTable(path)) {
        action.accept(table);
        files.addAll(path.equals(STANDARD_INPUT) ? List.of() : table.getFiles());
      }
    }
  }

  /**
   * Empty if there is an error, or if the parts disagree on the time format. A serial read then
   * resolves the format, or reports the error with its line number.
   */
  private Optional<EventTable> readInParts(
      TableReader table, int partCount, Consumer<String> notices) {
    if (partCount <= 1) {
      return Optional.empty();
    }
    var parts = new ParsedRows[partCount];
    var formats = new TimeFormat[partCount];
    var bufferedNotices = new ArrayList<String>();
    try {
      ParallelLoop.runTasks(
          partCount,
          partCount,
          index -> {
            try (TableReader part = table.openPart(index, partCount)) {
              var collector = new RowCollector(part, settings, partCount);
              collector.addTable(part);
              parts[index] = collector.finish();
              formats[index] = TimeFormat.of(parts[index], collector.getDecimalStyles().getFirst());
            }
          });
      if (Stream.of(formats).distinct().count() > 1) {
        return Optional.empty();
      }
      EventTable log =
          finishLog(
              ParsedRows.concatenate(List.of(parts), settings),
              table.getFiles(),
              bufferedNotices::add);
      bufferedNotices.forEach(notices);
      return Optional.of(log);
    } catch (InputException _) {
      return Optional.empty();
    }
  }

  /** What one part has inferred about its times. */
  private record TimeFormat(
      TimestampColumn.Kind kind,
      @Nullable DateOrder dateOrder,
      boolean lacksYears,
      boolean decimalPoint,
      boolean decimalComma) {
    static TimeFormat of(ParsedRows rows, DecimalStyle style) {
      return new TimeFormat(
          rows.times().kind(),
          rows.times().dateOrder(),
          rows.lacksYears(),
          style.point(),
          style.comma());
    }
  }

  private EventTable finishLog(ParsedRows rows, List<Path> logFiles, Consumer<String> notices) {
    if (rows.hasRowCounter()) {
      throw createRowCounterError(name);
    }
    if (settings.given().sequence() == null
        && ReadOptions.NO_COLUMN.equals(rows.options().sequence())) {
      notices.accept("Read the log as one sequence, as in training; `sequence` names a column");
    }
    EventTable table = rows.toTable(name, List.copyOf(logFiles), notices);
    if (rows.lacksYears()) {
      table = YearResolver.resolveYears(table, rows.locations(), notices);
    }
    SelectedEvents selected = SelectedEvents.of(table, rows, settings);
    EventTable log = selected.table();
    TimeOutlierDetector.Extent extent = selected.extent();
    if (log == null || extent == null) {
      throw SelectedEvents.createEmptyLogError(name, selected.outOfRangeCount());
    }
    TimeOutlierDetector.check(extent, selected.computeHistogram(extent), settings.given());
    if (settings.limitsTypes()) {
      Limits.checkTypes(name, log.types().names().size());
    }
    SelectedEvents.report(selected.outOfRangeCount(), selected.isRepeated(), notices);
    return log;
  }
}
