package tempograph.events;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.io.DateOrder;
import tempograph.io.InputException;

/**
 * How a log's files are read. Start from {@link #DEFAULT}.
 *
 * @param time one column, or a date and a time of day, or any columns that {@code timeFormat}
 *     describes; none means {@code time}
 * @param type the column of event types, or {@link #NO_COLUMN}; null means {@code type}
 * @param sequence the column that distinguishes independent logs, or {@link #NO_COLUMN}; null means
 *     {@code sequence}, if the file has one
 * @param dateOrder how to read 03/01/05; null infers it from the other rows
 * @param exactNames whether names that differ only in case or spelling stay apart
 * @param topTypes how many of the most frequent types to keep; null keeps all
 * @param marks further columns that describe each event, as numbers or categories
 * @param count the column with each row's number of events, or {@link #NO_COLUMN}; null means
 *     {@code count}, if the file has one
 * @param timeFormat a {@link java.time.format.DateTimeFormatter} pattern for the time columns
 *     joined by spaces; null detects the format
 * @param year the year of the earliest event, for dates that have no year
 * @param referenceDate a date near the latest event, for dates that have no year when {@code year}
 *     is null. A model stores the last date of its training log here
 * @param from the first time to keep; null for no limit
 * @param to the last time to keep, where a date includes its whole day; null for no limit
 * @param zone the zone of {@code from} and {@code to}, which must be {@link WindowOptions#zone}. A
 *     model reads with its own
 * @param storeMarkValues whether a model trained on this log stores its marks' frequent categories
 *     and exact statistics, so that a simulation can write them
 */
public record ReadOptions(
    List<String> time,
    @Nullable String type,
    @Nullable String sequence,
    @Nullable DateOrder dateOrder,
    boolean exactNames,
    @Nullable Integer topTypes,
    List<String> marks,
    @Nullable String count,
    @Nullable String timeFormat,
    @Nullable Integer year,
    @Nullable LocalDate referenceDate,
    @Nullable String from,
    @Nullable String to,
    @Nullable ZoneId zone,
    boolean storeMarkValues) {
  /** Instead of a column's name: the log has no such column, whatever its header says. */
  public static final String NO_COLUMN = "none";

  public static final ReadOptions DEFAULT =
      new ReadOptions(List.of(), null, null, null, false, null);

  public ReadOptions {
    time = List.copyOf(time);
    marks = marks.stream().distinct().toList();
    if (marks.size() > Limits.MARKS) {
      throw new InputException("`marks` takes up to %d columns".formatted(Limits.MARKS));
    }
    if (topTypes != null) {
      Limits.check("`topTypes`", topTypes, Limits.TYPES);
    }
    if (year != null) {
      InputException.checkRange("`year`", year, 1000, 9999);
    }
  }

  /** Options that select only columns and types. */
  public ReadOptions(
      List<String> time,
      @Nullable String type,
      @Nullable String sequence,
      @Nullable DateOrder dateOrder,
      boolean exactNames,
      @Nullable Integer topTypes,
      List<String> marks) {
    this(
        time,
        type,
        sequence,
        dateOrder,
        exactNames,
        topTypes,
        marks,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        false);
  }

  /** The same without marks. */
  public ReadOptions(
      List<String> time,
      @Nullable String type,
      @Nullable String sequence,
      @Nullable DateOrder dateOrder,
      boolean exactNames,
      @Nullable Integer topTypes) {
    this(time, type, sequence, dateOrder, exactNames, topTypes, List.of());
  }

  public ReadOptions withMarks(String... columns) {
    return copyWith(copy -> copy.marks = List.of(columns));
  }

  public ReadOptions withStoreMarkValues(boolean stores) {
    return copyWith(copy -> copy.storeMarkValues = stores);
  }

  public ReadOptions withTime(String... columns) {
    return copyWith(copy -> copy.time = List.of(columns));
  }

  public ReadOptions withType(@Nullable String column) {
    return copyWith(copy -> copy.type = column);
  }

  public ReadOptions withSequence(@Nullable String column) {
    return copyWith(copy -> copy.sequence = column);
  }

  public ReadOptions withCount(@Nullable String column) {
    return copyWith(copy -> copy.count = column);
  }

  public ReadOptions withDateOrder(@Nullable DateOrder order) {
    return copyWith(copy -> copy.dateOrder = order);
  }

  public ReadOptions withTimeFormat(@Nullable String pattern) {
    return copyWith(copy -> copy.timeFormat = pattern);
  }

  public ReadOptions withYear(@Nullable Integer firstYear) {
    return copyWith(copy -> copy.year = firstYear);
  }

  public ReadOptions withReferenceDate(@Nullable LocalDate date) {
    return copyWith(copy -> copy.referenceDate = date);
  }

  public ReadOptions withFrom(@Nullable String firstTime) {
    return copyWith(copy -> copy.from = firstTime);
  }

  public ReadOptions withTo(@Nullable String lastTime) {
    return copyWith(copy -> copy.to = lastTime);
  }

  public ReadOptions withZone(@Nullable ZoneId newZone) {
    return copyWith(copy -> copy.zone = newZone);
  }

  public ReadOptions withExactNames(boolean exact) {
    return copyWith(copy -> copy.exactNames = exact);
  }

  public ReadOptions withTopTypes(int typeCount) {
    return copyWith(copy -> copy.topTypes = typeCount);
  }

  private ReadOptions copyWith(Consumer<MutableCopy> change) {
    var copy = new MutableCopy();
    change.accept(copy);
    return copy.toOptions();
  }

  private final class MutableCopy {
    List<String> time = time();
    @Nullable String type = type();
    @Nullable String sequence = sequence();
    @Nullable DateOrder dateOrder = dateOrder();
    boolean exactNames = exactNames();
    @Nullable Integer topTypes = topTypes();
    List<String> marks = marks();
    @Nullable String count = count();
    @Nullable String timeFormat = timeFormat();
    @Nullable Integer year = year();
    @Nullable LocalDate referenceDate = referenceDate();
    @Nullable String from = from();
    @Nullable String to = to();
    @Nullable ZoneId zone = zone();
    boolean storeMarkValues = storeMarkValues();

    ReadOptions toOptions() {
      return new ReadOptions(
          time,
          type,
          sequence,
          dateOrder,
          exactNames,
          topTypes,
          marks,
          count,
          timeFormat,
          year,
          referenceDate,
          from,
          to,
          zone,
          storeMarkValues);
    }
  }
}
