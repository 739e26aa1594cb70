package tempograph.events.data.read;

import static tempograph.events.ReadOptions.NO_COLUMN;
import static tempograph.io.table.TableReader.ABSENT;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.ReadOptions;
import tempograph.events.data.MarkEncoderSet;
import tempograph.io.table.TableReader;

/**
 * The indices of a log's columns in one table, with {@link TableReader#ABSENT} for one that it
 * lacks. A name in the given options takes precedence over one stored with a model, and that over
 * the default name.
 */
final class ColumnSelection {
  private static final String TIME = "time";
  private static final String DATE = "date";
  private static final String TYPE = "type";
  static final String SEQUENCE = "sequence";
  static final String COUNT = "count";

  final int[] time;

  /** The column named {@code date}, which completes a single time column with times of day. */
  final int date;

  final int type;
  final int sequence;
  final int count;
  final int[] marks;

  private final TableReader table;

  /** {@code stored} is null unless the table is the input of a model. */
  ColumnSelection(TableReader table, ReadOptions given, @Nullable ReadOptions stored) {
    this.table = table;
    ReadOptions defaults = Objects.requireNonNullElse(stored, ReadOptions.DEFAULT);
    time =
        (given.time().isEmpty() ? resolveStoredNames(defaults.time(), TIME) : given.time())
            .stream().mapToInt(name -> table.require(name, "`time`")).toArray();
    String sequenceName = selectName(given.sequence(), defaults.sequence(), SEQUENCE);
    boolean isSequenceOptional =
        given.sequence() == null
            && Objects.requireNonNullElse(defaults.sequence(), SEQUENCE).equals(SEQUENCE);
    sequence =
        isSequenceOptional ? table.findColumn(SEQUENCE) : requireColumn(sequenceName, "`sequence`");
    int dateColumn = time.length == 1 ? table.findColumn(DATE) : ABSENT;
    date = dateColumn == sequence || dateColumn == time[0] ? ABSENT : dateColumn;
    marks =
        (given.marks().isEmpty() ? defaults.marks() : given.marks())
            .stream().mapToInt(name -> requireMarkColumn(name, given.marks().isEmpty())).toArray();
    String typeName = selectName(given.type(), defaults.type(), TYPE);
    int[] otherColumns = {date, sequence, table.findColumn(typeName)};
    // A model without a stored count column predates that option, and took each row as one event.
    count =
        given.count() != null
            ? requireColumn(given.count(), "`count`")
            : findCountColumn(stored == null ? COUNT : stored.count(), otherColumns);
    type =
        stored == null && given.type() == null && !hasColumnsBesides(date, sequence, count)
            ? ABSENT
            : requireColumn(typeName, "`type`, or give `type` none for a single type");
  }

  /** The names that distinguish a header from title rows. */
  static List<String> listHeaderNames(ReadOptions options) {
    return Stream.concat(
            Stream.of(TIME, TYPE, SEQUENCE, options.type(), options.sequence()),
            options.time().stream())
        .filter(name -> name != null && !name.equals(NO_COLUMN))
        .toList();
  }

  /** The names of all columns that may be selected. */
  static List<String> listCandidateNames(ReadOptions options) {
    List<String> optionalNames = List.of(DATE, Objects.requireNonNullElse(options.count(), COUNT));
    return Stream.of(listHeaderNames(options), optionalNames, options.marks())
        .flatMap(List::stream)
        .toList();
  }

  private int findCountColumn(@Nullable String storedName, int[] otherColumns) {
    if (storedName == null || storedName.equals(NO_COLUMN)) {
      return ABSENT;
    }
    String name = selectName(null, storedName, COUNT);
    // A table that has no other columns, such as a simulated log, has one row per event.
    int column =
        name.equals(COUNT) || !hasColumnsBesides(otherColumns)
            ? table.findColumn(name)
            : table.require(name, "`count`, or give `count` none");
    return isSelected(column, otherColumns) ? ABSENT : column;
  }

  /** Ignores columns without a name, such as the index that pandas writes. */
  private boolean hasColumnsBesides(int... otherColumns) {
    return IntStream.range(0, table.columns().size())
        .anyMatch(
            column -> !isSelected(column, otherColumns) && !table.columns().get(column).isEmpty());
  }

  private boolean isSelected(int column, int[] otherColumns) {
    return Stream.of(time, marks, otherColumns)
        .flatMapToInt(Arrays::stream)
        .anyMatch(selected -> selected == column);
  }

  private int requireColumn(String name, String option) {
    return name.equals(NO_COLUMN) ? ABSENT : table.require(name, option);
  }

  private int requireMarkColumn(String name, boolean isStored) {
    if (isStored && table.findColumn(name) == ABSENT) {
      throw MarkEncoderSet.createMissingMarkError(table.file().toString(), name);
    }
    return table.require(name, "`marks`");
  }

  private String selectName(
      @Nullable String givenName, @Nullable String storedName, String defaultName) {
    if (givenName != null) {
      return givenName;
    }
    if (storedName == null) {
      return defaultName;
    }
    return storedName.equals(NO_COLUMN)
        ? storedName
        : resolveStoredNames(List.of(storedName), defaultName).getFirst();
  }

  /** The model's column names, unless one is absent and the default column is present. */
  private List<String> resolveStoredNames(List<String> storedNames, String defaultName) {
    boolean missing = storedNames.stream().anyMatch(name -> table.findColumn(name) == ABSENT);
    return storedNames.isEmpty() || (missing && table.findColumn(defaultName) != ABSENT)
        ? List.of(defaultName)
        : storedNames;
  }
}
