package tempograph.series.data;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.io.TimeColumnParser;
import tempograph.io.table.PreviewTable;
import tempograph.io.table.TableReader;

/** A table's columns under distinct names, and which of them hold the time. */
final class PanelHeader {
  private static final List<String> TIME_NAMES = List.of("date", "time", "datetime", "timestamp");

  /** These may also be series, so their values must be monotonic integers. */
  private static final List<String> COUNTER_NAMES =
      List.of(
          "year",
          "quarter",
          "month",
          "week",
          "day",
          "hour",
          "period",
          "step",
          "t",
          "ds",
          "yearweek",
          "year week",
          "yyyyww",
          "yearmonth",
          "year month",
          "yyyymm");

  private static final Pattern UNNAMED = Pattern.compile("|unnamed: \\d+|\\.\\.\\.1");
  private static final Pattern PARQUET_INDEX = Pattern.compile("__index_level_\\d+__");

  final List<String> names = new ArrayList<>();
  private final Map<String, Integer> columns = new HashMap<>();
  private final PreviewTable table;
  private final List<String> keys;

  PanelHeader(PreviewTable table, Consumer<String> notices) {
    this.table = table;
    List<String> rawNames = table.columns();
    keys = rawNames.stream().map(TableReader::key).toList();
    boolean allNumeric = rawNames.stream().allMatch(name -> name.matches("[-+\\d.,eE]+"));
    if ((allNumeric && rawNames.stream().anyMatch(name -> name.matches("-.*|.*[.,].*")))
        || (!rawNames.isEmpty() && TimeColumnParser.isDate(rawNames.getFirst()))) {
      throw new InputException(
          table.file() + " starts with values; add a first row that names the columns");
    }
    Set<String> reserved = new HashSet<>(rawNames);
    var renamed = new ArrayList<String>();
    for (String original : rawNames) {
      String base = original.isEmpty() ? "column " + (names.size() + 1) : original;
      String name = base;
      for (int copy = 2;
          columns.containsKey(name) || (!name.equals(original) && reserved.contains(name));
          copy++) {
        name = base + "_" + copy;
      }
      if (!name.equals(base)) {
        renamed.add(name);
      }
      columns.put(name, names.size());
      names.add(name);
    }
    if (!renamed.isEmpty()) {
      notices.accept(
          "Some column names repeat, so the later ones are "
              + MessageFormatter.formatNames(renamed));
    }
  }

  int requireColumn(String name, String option) {
    // Tempograph's CSV output puts an apostrophe before a name that looks like a formula.
    Integer column = columns.getOrDefault(name, columns.get("'" + name));
    return column != null ? column : table.require(name, option);
  }

  /** Returns the first column with {@code name} in any case, or {@link TableReader#ABSENT}. */
  int findColumn(String name) {
    return keys.indexOf(TableReader.key(name));
  }

  /** Rejects a table with a column for each time, whose columns would be fitted as series. */
  void rejectTimesInHeader() {
    if (2 * names.stream().filter(PanelHeader::isDate).count() > Math.max(2, names.size())) {
      throw new InputException(
          table.file()
              + " has a column for each time; transpose it, or give a row for each series and time"
              + " with `id` and `value`");
    }
  }

  private static boolean isDate(String text) {
    return TimeColumnParser.isDate(PeriodParser.toFirstDay(text));
  }

  /** Whether a column has no name of its own, as pandas and R write an index. */
  boolean isUnnamed(int column) {
    return UNNAMED.matcher(getKey(column)).matches();
  }

  /** Whether a column is the index that pandas puts last in a Parquet file. */
  boolean isParquetIndex(int column) {
    return PARQUET_INDEX.matcher(table.columns().get(column)).matches();
  }

  String getKey(int column) {
    return keys.get(column);
  }

  /**
   * Detects the time columns. Those in {@code reserved} have another role, and are skipped.
   *
   * @param isLong whether times repeat for each series, so that a counter need not be monotonic
   */
  List<Integer> findTimeColumns(Set<Integer> reserved, boolean isLong) {
    List<Integer> unassigned =
        IntStream.range(0, names.size())
            .boxed()
            .filter(column -> !reserved.contains(column))
            .toList();
    List<Integer> dates = filterByMajority(unassigned, PanelHeader::isDate);
    List<Integer> timeOfDayColumns =
        filterByMajority(unassigned, new TimeColumnParser(table, null)::isClock);
    if (!dates.isEmpty()) {
      int date = filterByName(dates, TIME_NAMES).stream().findFirst().orElse(dates.getFirst());
      return timeOfDayColumns.isEmpty()
          ? List.of(date)
          : List.of(date, timeOfDayColumns.getFirst());
    }
    if (filterByName(unassigned, List.of("year", "month")).size() == 2) {
      return filterByName(unassigned, List.of("year", "month", "day"));
    }
    for (String period : List.of("week", "quarter")) {
      if (filterByName(unassigned, List.of("year", period)).size() == 2) {
        return filterByName(unassigned, List.of("year", period));
      }
    }
    var candidates = new ArrayList<>(filterByName(unassigned, TIME_NAMES));
    if (!candidates.isEmpty()
        && !timeOfDayColumns.isEmpty()
        && !timeOfDayColumns.contains(candidates.getFirst())) {
      return List.of(candidates.getFirst(), timeOfDayColumns.getFirst());
    }
    candidates.addAll(timeOfDayColumns);
    filterByName(unassigned, COUNTER_NAMES).stream()
        .filter(column -> isLong || isMonotonicCounter(column))
        .forEach(candidates::add);
    return candidates.stream().limit(1).toList();
  }

  private List<Integer> filterByName(List<Integer> candidates, List<String> expectedKeys) {
    return expectedKeys.stream()
        .flatMap(key -> candidates.stream().filter(column -> getKey(column).equals(key)).limit(1))
        .toList();
  }

  private List<Integer> filterByMajority(List<Integer> candidates, Predicate<String> predicate) {
    return candidates.stream()
        .filter(column -> {
          List<String> cells = streamNonMissingCells(column).limit(9).toList();
          return 2 * cells.stream().filter(predicate).count() > cells.size();
        })
        .toList();
  }

  private boolean isMonotonicCounter(int column) {
    long[] values =
        streamNonMissingCells(column)
            .filter(cell -> cell.matches("-?\\d{1,15}(\\.0+)?"))
            .mapToLong(cell -> (long) Double.parseDouble(cell))
            .toArray();
    return 2L * values.length > streamNonMissingCells(column).count()
        && IntStream.range(1, values.length)
                .map(row -> Long.compare(values[row], values[row - 1]))
                .distinct()
                .filter(direction -> direction != 0)
                .count()
            == 1;
  }

  private Stream<String> streamNonMissingCells(int column) {
    return table.preview(column).filter(cell -> !TextUtils.isMissing(cell));
  }
}
