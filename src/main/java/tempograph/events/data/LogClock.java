package tempograph.events.data;

import java.time.ZoneId;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.events.ReadOptions;
import tempograph.events.data.read.CategoricalColumn;
import tempograph.events.data.read.EventTable;
import tempograph.io.InputException;
import tempograph.io.LocalTimeConverter;
import tempograph.io.TimestampColumn;
import tempograph.io.TimestampColumn.Kind;

/**
 * The local time that windows and time options refer to. Times without an offset are already in it.
 *
 * @param zone to which Unix times and times with an offset are converted; null for UTC
 * @param followsOffsets whether a log's own offsets take precedence over {@code zone}, unless all
 *     of them are that of UTC
 */
public record LogClock(@Nullable ZoneId zone, boolean followsOffsets) {
  public static final LogClock UTC = new LogClock(null, false);

  /** The clock of a {@code zone} option, which follows the log if it is null. */
  public static LogClock ofOption(@Nullable ZoneId zone) {
    return new LogClock(zone, zone == null);
  }

  /** The clock of a model that is trained on {@code eventTable}. */
  static LogClock fit(EventTable eventTable, @Nullable ZoneId zone, Consumer<String> notices) {
    TimestampColumn times = eventTable.times();
    ReadOptions reading = eventTable.origin().options();
    if ((reading.from() != null || reading.to() != null) && !Objects.equals(reading.zone(), zone)) {
      throw new InputException(
          "`from` and `to` are on the clock of the windows; give ReadOptions and WindowOptions the"
              + " same `zone`");
    }
    if (zone == null && times.hasLocalOffsets()) {
      notices.accept("Windows follow the local time that the log shows; `zone` selects another");
    }
    boolean showsLocalTime =
        times.kind() == Kind.DATE && (times.hasLocalOffsets() || times.instants().isEmpty());
    return new LogClock(zone, zone == null && showsLocalTime).resolve(eventTable);
  }

  /**
   * Replaces the zone by one that explains the log's offsets, if those are followed. The zone is
   * null if the sequences are in different zones, so that each time is taken as it was written.
   */
  LogClock resolve(EventTable eventTable) {
    TimestampColumn times = eventTable.times();
    if (!followsOffsetsOf(times)) {
      return this;
    }
    checkAllHaveOffsets(eventTable);
    var ranges = new OffsetRanges(times, IntStream.range(0, eventTable.size()));
    if (zone != null && ranges.matchesZone(zone)) {
      return this;
    }
    ZoneId found = ranges.findZone().orElse(null);
    CategoricalColumn sequences = eventTable.sequences();
    if (found == null && sequences == null) {
      ranges.checkSingleClock(eventTable.origin().name());
    } else if (found == null && sequences != null) {
      for (int[] rows : sequences.groupRowsByCode()) {
        new OffsetRanges(times, Arrays.stream(rows)).checkSingleClock(eventTable.origin().name());
      }
    }
    return new LogClock(found, true);
  }

  public boolean followsOffsetsOf(TimestampColumn times) {
    return followsOffsets && times.hasLocalOffsets();
  }

  /**
   * Maps a row to its time: with {@code calendar}, local epoch seconds on this clock, which must be
   * resolved for the log.
   */
  public IntToDoubleFunction createTimeAccessor(
      EventTable eventTable, boolean calendar, Consumer<String> notices) {
    TimestampColumn times = eventTable.times();
    double[] values = times.values();
    boolean isNumeric = times.kind() == Kind.NUMBER;
    double ticksPerSecond = calendar && isNumeric ? UnixTimes.inferTicksPerSecond(values) : 1;
    if (ticksPerSecond > 1) {
      String unitPrefix =
          ticksPerSecond == 1e3 ? "milli" : ticksPerSecond == 1e6 ? "micro" : "nano";
      notices.accept("Read the times as Unix " + unitPrefix + "seconds");
    }
    if (zone == null) {
      checkAllHaveOffsets(eventTable);
      return followsOffsetsOf(times) ? times::getLocalValue : row -> values[row] / ticksPerSecond;
    }
    var converter = new LocalTimeConverter(zone);
    return row ->
        isNumeric || times.instants().get(row)
            ? converter.toLocalSeconds(values[row] / ticksPerSecond)
            : values[row];
  }

  /** Passes also if no time has an offset. */
  private static void checkAllHaveOffsets(EventTable eventTable) {
    int instantCount = eventTable.times().instants().cardinality();
    if (instantCount > 0 && instantCount < eventTable.size()) {
      throw new InputException(
          eventTable.origin().name()
              + ": some times have an offset and others none; name the zone of those with `zone`");
    }
  }
}
