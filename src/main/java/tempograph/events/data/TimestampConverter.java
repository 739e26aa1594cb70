package tempograph.events.data;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.read.EventTable;
import tempograph.io.DateOrder;
import tempograph.io.InputException;
import tempograph.io.LocalTimeConverter;
import tempograph.io.TextUtils;
import tempograph.io.TimeColumnParser;
import tempograph.io.TimestampColumn;
import tempograph.io.TimestampColumn.Kind;

/**
 * Converts between sequence times and a log's timestamps, as parseable text. A sequence time past
 * the end of its window continues in the following windows, excluding the inactive hours between
 * them.
 */
public final class TimestampConverter {
  private static final int NANOSECOND_DIGITS = 9;

  private final PreprocessingConfig config;
  private final WindowSpec window;
  private final Kind kind;
  private final double ticksPerSecond;
  private final @Nullable ZoneId zone;
  private final @Nullable DateOrder dateOrder;
  private final boolean hasOffsets;

  /** Whether each sequence follows its own offsets, so that local times have no common instant. */
  private final boolean hasSeveralZones;

  private final boolean relativeTimes;

  private TimestampConverter(
      PreprocessingConfig config, TimestampColumn times, boolean relativeTimes) {
    this.config = config;
    this.relativeTimes = relativeTimes;
    window = relativeTimes ? config.window().toRelative() : config.window();
    zone = relativeTimes ? null : config.clock().zone();
    kind = times.kind();
    ticksPerSecond =
        kind == Kind.NUMBER && window.calendar()
            ? UnixTimes.inferTicksPerSecond(times.values())
            : 1;
    dateOrder = times.dateOrder();
    hasOffsets = !times.instants().isEmpty();
    hasSeveralZones = zone == null && config.clock().followsOffsetsOf(times);
  }

  /**
   * Creates a converter for simulated sequences. Their times are relative to the window's start, or
   * are times of day for a daily window, and must be written with a sequence column.
   */
  public static TimestampConverter of(PreprocessingConfig config) {
    boolean daily = config.window().calendar() && config.window().period() == DurationOption.DAY;
    var emptyColumn = TimestampColumn.ofLocalTimes(daily ? Kind.CLOCK : Kind.NUMBER, new double[0]);
    return new TimestampConverter(config, emptyColumn, true);
  }

  static TimestampConverter of(EventTable eventTable, PreprocessingConfig config) {
    return new TimestampConverter(
        config.withClock(config.clock().resolve(eventTable)),
        eventTable.times(),
        hasRelativeTimes(eventTable, config.window()));
  }

  /** Whether each value of the sequence column has its own time origin, and fits one window. */
  public static boolean hasRelativeTimes(EventTable eventTable, WindowSpec window) {
    return eventTable.sequences() != null
        && eventTable.times().kind() != Kind.DATE
        && Arrays.stream(eventTable.times().values())
            .allMatch(time -> time >= 0 && time <= window.period());
  }

  /** The location of window {@code index}. Simulated sequences are in window 0. */
  public WindowLocation locateWindow(@Nullable String name, long index) {
    return new WindowLocation(name, index, window.getStart(index));
  }

  /** Formats a time at full precision: nanoseconds for calendar times, else 15 digits. */
  public String formatTime(WindowLocation location, double time) {
    return formatTime(location, time, window.calendar() ? 0 : Math.abs(time) * 1e-14);
  }

  /** Formats a time with enough digits to resolve {@code precision}, in the same unit. */
  public String formatTime(WindowLocation location, double time, double precision) {
    double offset = time * config.getUnitSize();
    if (!window.isContiguous()) {
      offset += Math.floor(offset / window.length()) * (window.period() - window.length());
    }
    double requiredDigits = Math.ceil(-Math.log10(precision * config.getUnitSize()));
    int digits = (int) Math.clamp(requiredDigits, 0, window.calendar() ? NANOSECOND_DIGITS : 300);
    BigDecimal value =
        BigDecimal.valueOf(location.start())
            .add(BigDecimal.valueOf(offset))
            .setScale(digits, RoundingMode.HALF_EVEN);
    boolean writesOffset = hasOffsets && config.clock().followsOffsets();
    String suffix = hasOffsets && zone == null && !hasSeveralZones ? "Z" : "";
    if (zone != null && (kind == Kind.NUMBER || writesOffset)) {
      double zoneOffset = new LocalTimeConverter(zone).getOffsetSeconds(value.doubleValue());
      value =
          value.subtract(BigDecimal.valueOf(zoneOffset).setScale(digits, RoundingMode.HALF_EVEN));
      if (writesOffset) {
        ZoneOffset localOffset = new LocalTimeConverter(zone).getOffsetAt(value.doubleValue());
        value = value.add(BigDecimal.valueOf(localOffset.getTotalSeconds()));
        suffix = localOffset.getId();
      }
    }
    if (kind == Kind.CLOCK && isPastMidnight(value.doubleValue() - DurationOption.DAY)) {
      value = value.subtract(BigDecimal.valueOf(DurationOption.DAY));
    }
    return kind.formatTime(
            ticksPerSecond == 1 ? value : value.multiply(BigDecimal.valueOf(ticksPerSecond)))
        + suffix;
  }

  /**
   * Parses an option's time as an offset from the start of {@code location}. A time in inactive
   * hours maps to the start of the next window.
   */
  public double parseSequenceTime(WindowLocation location, String option, String text) {
    return toActiveTime(parseLogTime(option, text) - location.start());
  }

  /** Parses an option's duration in the sequences' unit, which is also that of a bare number. */
  public double parseDuration(String option, String text) {
    DurationOption duration =
        DurationOption.parse(text)
            .filter(parsed -> parsed.size() > 0)
            .orElseThrow(() ->
                new InputException(
                    "cannot read %s '%s'; give a duration such as 90m, or a number above 0"
                        .formatted(option, TextUtils.excerpt(text))));
    if (!duration.calendar()) {
      return duration.size();
    }
    if (config.unit() == null) {
      throw new InputException(
          "the model's times are plain numbers, so %s must be a number too".formatted(option));
    }
    return duration.size() / config.unit().seconds();
  }

  /** The sequence time after a wall-clock {@code duration} has elapsed since {@code time}. */
  public double addDuration(double time, double duration) {
    return toActiveTime((time + duration) * config.getUnitSize());
  }

  private double toActiveTime(double offset) {
    if (window.isContiguous()) {
      return offset / config.getUnitSize();
    }
    double periodCount = Math.floor(offset / window.period());
    double remainder = Math.min(offset - periodCount * window.period(), window.length());
    return (periodCount * window.length() + remainder) / config.getUnitSize();
  }

  /**
   * Parses an option's time in the units of {@link SortedEvents}. Unix-time logs also accept dates.
   */
  double parseLogTime(String option, String text) {
    String time = text.strip();
    boolean unix = kind == Kind.NUMBER && window.calendar() && !relativeTimes;
    Kind textKind = unix && TimeColumnParser.isDate(time) ? Kind.DATE : kind;
    double value = TimeColumnParser.parse(option, time, textKind, dateOrder);
    value /= textKind == Kind.NUMBER ? ticksPerSecond : 1;
    boolean instant = textKind == Kind.NUMBER || TimeColumnParser.hasOffset(time);
    if (instant && hasSeveralZones) {
      throw new InputException(
          "the log's sequences are in different zones, so give %s as a local time without an offset"
              .formatted(option));
    }
    return unwrapMidnight(
        zone != null && instant ? new LocalTimeConverter(zone).toLocalSeconds(value) : value);
  }

  /** In a window that spans midnight, moves times after midnight to the next day. */
  double unwrapMidnight(double time) {
    return relativeTimes && isPastMidnight(time) ? time + window.period() : time;
  }

  private boolean isPastMidnight(double timeOfDay) {
    return timeOfDay >= 0 && timeOfDay < window.startOffset() + window.length() - window.period();
  }

  /** The model's configuration, adjusted to this log's layout. */
  PreprocessingConfig getEffectiveConfig() {
    boolean relative = relativeTimes && config.layout() != Layout.EASYTPP;
    return relative ? config.withRelativeWindow(window) : config;
  }
}
