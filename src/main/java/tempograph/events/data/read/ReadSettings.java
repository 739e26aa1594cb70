package tempograph.events.data.read;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.ReadOptions;
import tempograph.events.data.LogClock;
import tempograph.io.TimeRowParser;
import tempograph.io.table.TableReader;

/**
 * The options of one read.
 *
 * @param stored the options saved with a model, if the log is its input. They are the defaults for
 *     the columns and formats that {@code given} leaves unset, but not for its selection of rows
 * @param clock of the options {@code from} and {@code to}
 */
public record ReadSettings(ReadOptions given, @Nullable ReadOptions stored, LogClock clock) {
  /** For a log that no model has been trained on yet. */
  public static ReadSettings forTraining(ReadOptions given) {
    return new ReadSettings(given, null, LogClock.ofOption(given.zone()));
  }

  /** The given value of an option, or else the stored one. */
  private <T> @Nullable T resolveOption(Function<ReadOptions, @Nullable T> option) {
    T value = option.apply(given);
    return value != null || stored == null ? value : option.apply(stored);
  }

  boolean hasExactNames() {
    return given.exactNames() || (stored != null && stored.exactNames());
  }

  boolean hasTimeRange() {
    return given.from() != null || given.to() != null;
  }

  /** Whether the log must not have more types than a model can. */
  boolean limitsTypes() {
    return stored == null && given.topTypes() == null;
  }

  /**
   * Whether a column named {@code sequence} is checked for a row counter. That is not so if it was
   * named or trained on, or if the model predates the check, and so has no stored count column.
   */
  boolean rejectsRowCounter() {
    return resolveOption(ReadOptions::sequence) == null
        && (stored == null || stored.count() != null);
  }

  List<String> listHeaderNames() {
    return Stream.of(given, Objects.requireNonNullElse(stored, given))
        .flatMap(options -> ColumnSelection.listHeaderNames(options).stream())
        .toList();
  }

  TimeRowParser createTimeParser(TableReader table) {
    return new TimeRowParser(
        table,
        resolveOption(ReadOptions::dateOrder),
        resolveOption(ReadOptions::timeFormat),
        given.timeFormat() != null);
  }

  /** The given options, completed by the stored columns and formats. */
  ReadOptions mergeOptions(boolean hasSequences) {
    String sequence = resolveOption(ReadOptions::sequence);
    List<String> time = given.time().isEmpty() && stored != null ? stored.time() : given.time();
    String count = resolveOption(ReadOptions::count);
    return given
        .withTime(time.toArray(String[]::new))
        .withType(resolveOption(ReadOptions::type))
        .withSequence(sequence == null && hasSequences ? ColumnSelection.SEQUENCE : sequence)
        .withCount(count == null && stored == null ? ColumnSelection.COUNT : count)
        .withTimeFormat(resolveOption(ReadOptions::timeFormat))
        .withReferenceDate(resolveOption(ReadOptions::referenceDate))
        .withExactNames(hasExactNames());
  }
}
