package tempograph.events.distributed;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.pool.Shards;
import tempograph.events.ReadOptions;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogPart;
import tempograph.events.data.read.LogPart.Hints;
import tempograph.events.data.read.LogReader;
import tempograph.events.data.read.NameNormalizer;
import tempograph.events.data.read.SelectedEvents;
import tempograph.events.data.read.TimeOutlierDetector;
import tempograph.events.data.read.TimeOutlierDetector.Extent;
import tempograph.events.data.read.TimeOutlierDetector.Histogram;
import tempograph.events.data.read.YearResolver;
import tempograph.io.DateOrder;
import tempograph.io.InputException;
import tempograph.io.NumberColumnParser.DecimalStyle;
import tempograph.io.TextUtils;
import tempograph.io.table.TablePart;
import tempograph.io.table.TableReader;

/** A log whose parts are parsed and cached on the workers. */
public final class ShardedColumns implements AutoCloseable {
  private final Shards<LogPart> parsedParts;
  private final EventTable.Origin origin;
  private final List<String> types;
  private final long rowCount;
  private final long skippedRowCount;

  /** A part without its rows, which stay on the worker. */
  private record PartSummary(@Nullable ReadOptions effectiveOptions, int eventCount, LogPart part) {
    static PartSummary of(LogPart part) {
      EventTable eventTable = part.events().table();
      return eventTable == null
          ? new PartSummary(null, 0, part)
          : new PartSummary(eventTable.origin().options(), eventTable.size(), part.withoutRows());
    }

    @Nullable String error() {
      return part.error();
    }
  }

  private ShardedColumns(
      Shards<LogPart> parsedParts,
      EventTable.Origin origin,
      List<String> types,
      long rowCount,
      long skippedRowCount) {
    this.parsedParts = parsedParts;
    this.origin = origin;
    this.types = types;
    this.rowCount = rowCount;
    this.skippedRowCount = skippedRowCount;
  }

  /** Parses the parts of a table with the readers of one machine. */
  public static ShardedColumns read(
      String name,
      Shards<TablePart> parts,
      ReadOptions options,
      int workerCount,
      Consumer<String> notices) {
    return read(name, parts, options, Hints.NONE, workerCount, notices);
  }

  private static ShardedColumns read(
      String name,
      Shards<TablePart> parts,
      ReadOptions options,
      Hints hints,
      int workerCount,
      Consumer<String> notices) {
    Shards<LogPart> parsedParts = parts.map(part -> parsePart(part, options, hints)).persist();
    try {
      List<PartSummary> summaries = parsedParts.collect(PartSummary::of);
      // A quoted cell or a JSON object may span lines, and so cross the end of a range.
      if (summaries.stream().anyMatch(summary -> summary.error() != null)
          && parts
              .collect(part -> part.isMalformedRange(getRequiredColumns(options)))
              .contains(true)) {
        parsedParts.close();
        return read(
            name, parts.map(TablePart::withoutTextRanges), options, hints, workerCount, notices);
      }
      List<DecimalStyle> mergedStyles =
          hints.styles().isEmpty() ? mergeDecimalStyles(summaries) : List.of();
      if (!mergedStyles.isEmpty()) {
        parsedParts.close();
        return read(
            name,
            parts,
            options,
            new Hints(mergedStyles, hints.yearsByDay()),
            workerCount,
            notices);
      }
      List<ReadOptions> effectiveOptions =
          summaries.stream().map(PartSummary::effectiveOptions).filter(Objects::nonNull).toList();
      List<DateOrder> orders =
          effectiveOptions.stream()
              .map(ReadOptions::dateOrder)
              .filter(Objects::nonNull)
              .distinct()
              .toList();
      Optional<String> error =
          summaries.stream().map(PartSummary::error).filter(Objects::nonNull).findFirst();
      // The date order that one part determines applies to all parts.
      if (options.dateOrder() == null && orders.size() > (error.isPresent() ? 0 : 1)) {
        parsedParts.close();
        return read(
            name, parts, options.withDateOrder(orders.getFirst()), hints, workerCount, notices);
      }
      if (error.isPresent()) {
        throw new InputException(error.get());
      }
      List<LogPart> results = summaries.stream().map(PartSummary::part).toList();
      int[] dayIndices =
          results.stream()
              .flatMap(part -> part.dayIndices().stream())
              .mapToInt(day -> day)
              .toArray();
      if (dayIndices.length > 0) {
        parsedParts.close();
        int[] years = YearResolver.assignYears(name, dayIndices, options, notices);
        return read(
            name,
            parts,
            options.withReferenceDate(YearResolver.findLastDate(dayIndices, years)),
            new Hints(hints.styles(), tabulateYears(name, dayIndices, years)),
            workerCount,
            notices);
      }
      long outOfRangeCount = checkWholeLog(name, parsedParts, results, options, notices);
      ReadOptions resolvedOptions =
          effectiveOptions.getFirst().withDateOrder(orders.isEmpty() ? null : orders.getFirst());
      long rowCount = summaries.stream().mapToLong(PartSummary::eventCount).sum();
      long blankRowCount = results.stream().mapToLong(LogPart::blankRowCount).sum();
      if (blankRowCount > 0) {
        notices.accept(
            "Skipped " + TextUtils.formatCount(blankRowCount, "row") + " with a blank cell");
      }
      var origin = new EventTable.Origin(name, List.of(), resolvedOptions, false, null);
      TopTypeSelector.SelectedTypes types =
          TopTypeSelector.selectTypes(
              parsedParts.map(part -> Optional.ofNullable(part.events().table())),
              origin,
              workerCount,
              notices);
      return new ShardedColumns(
          parsedParts,
          origin,
          types.names(),
          types.rowCount(),
          blankRowCount + outOfRangeCount + rowCount - types.rowCount());
    } catch (RuntimeException e) {
      parsedParts.close();
      throw e;
    }
  }

  /** The year of each day index. A part does not know its position, so days must not repeat. */
  private static List<Integer> tabulateYears(String name, int[] dayIndices, int[] years) {
    var yearsByDay = new int[YearResolver.DAY_COUNT];
    for (int index = 0; index < years.length; index++) {
      if (yearsByDay[dayIndices[index]] != 0 && yearsByDay[dayIndices[index]] != years[index]) {
        throw new InputException(
            name
                + " has dates without a year that span more than a year; write the years, or train"
                + " on one machine");
      }
      yearsByDay[dayIndices[index]] = years[index];
    }
    return Arrays.stream(yearsByDay).boxed().toList();
  }

  /** Runs the checks that need all parts, and returns the count of rows outside the time range. */
  private static long checkWholeLog(
      String name,
      Shards<LogPart> parsedParts,
      List<LogPart> results,
      ReadOptions options,
      Consumer<String> notices) {
    if (results.stream()
        .map(LogPart::hasRowCounter)
        .filter(Objects::nonNull)
        .reduce(Boolean::logicalAnd)
        .orElse(false)) {
      throw LogReader.createRowCounterError(name);
    }
    List<SelectedEvents> selections = results.stream().map(LogPart::events).toList();
    long outOfRangeCount = selections.stream().mapToLong(SelectedEvents::outOfRangeCount).sum();
    Extent extent =
        selections.stream()
            .flatMap(events -> Optional.ofNullable(events.extent()).stream())
            .reduce(Extent::merge)
            .orElseThrow(() -> SelectedEvents.createEmptyLogError(name, outOfRangeCount));
    Histogram histogram =
        parsedParts.collect(part -> part.events().computeHistogram(extent)).stream()
            .reduce(Histogram::merge)
            .orElseThrow();
    TimeOutlierDetector.check(extent, histogram, options);
    SelectedEvents.report(
        outOfRangeCount, selections.stream().anyMatch(SelectedEvents::isRepeated), notices);
    return outOfRangeCount;
  }

  /** The merged decimal styles, if they add information for an ambiguous part; else empty. */
  private static List<DecimalStyle> mergeDecimalStyles(List<PartSummary> summaries) {
    List<List<DecimalStyle>> parts =
        summaries.stream()
            .map(summary -> summary.part.styles())
            .filter(style -> !style.isEmpty())
            .toList();
    var merged = new ArrayList<DecimalStyle>();
    boolean needsReparse = false;
    for (int column = 0; !parts.isEmpty() && column < parts.getFirst().size(); column++) {
      int index = column;
      List<DecimalStyle> columnStyles = parts.stream().map(style -> style.get(index)).toList();
      DecimalStyle mergedStyle = columnStyles.stream().reduce(DecimalStyle::merge).orElseThrow();
      needsReparse |=
          columnStyles.stream().anyMatch(style -> style.ambiguous() && !style.equals(mergedStyle));
      merged.add(mergedStyle);
    }
    return needsReparse ? merged : List.of();
  }

  /** The names of the columns that {@link #parsedParts} may need. */
  public static List<String> getRequiredColumns(ReadOptions options) {
    return LogPart.listRequiredColumns(options);
  }

  private static LogPart parsePart(TablePart part, ReadOptions options, Hints hints) {
    try (TableReader table = part.open(getRequiredColumns(options)).orElse(null)) {
      return table == null
          ? LogPart.createEmpty(null, List.of())
          : LogPart.read(table, options, hints);
    } catch (InputException e) {
      return LogPart.createEmpty(e.getMessage(), List.of());
    }
  }

  public EventTable.Origin origin() {
    return origin;
  }

  public List<String> types() {
    return types;
  }

  public long rows() {
    return rowCount;
  }

  public long skippedRows() {
    return skippedRowCount;
  }

  /** The parts with common type codes; empty for a part with no event of the selected types. */
  Shards<Optional<EventTable>> getParts() {
    EventTable.Origin logOrigin = origin;
    List<String> typeNames = types;
    return parsedParts.map(part ->
        Optional.ofNullable(part.events().table())
            .flatMap(table -> recodeTypes(table, logOrigin, typeNames)));
  }

  private static Optional<EventTable> recodeTypes(
      EventTable part, EventTable.Origin origin, List<String> typeNames) {
    boolean exactNames = origin.options().exactNames();
    var index = new NameNormalizer.Index(typeNames, exactNames);
    if (part.types().names().stream()
        .allMatch(name -> index.indexOf(name) == NameNormalizer.UNKNOWN)) {
      return Optional.empty();
    }
    var named =
        new EventTable(origin, part.times(), part.types(), part.sequences(), part.marks(), 0);
    return Optional.of(named.withTypes(typeNames, exactNames, true, _ -> {}));
  }

  @Override
  public void close() {
    parsedParts.close();
  }
}
