package tempograph.events.data;

import static tempograph.events.data.DurationOption.DAY;
import static tempograph.events.data.DurationOption.WEEK;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tempograph.events.WindowOptions;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/**
 * A periodic time window. Window {@code n} starts at {@code opens + n * period}.
 *
 * @param length the active duration: the period, or less for daily hours
 * @param calendar whether the values are local-time seconds, rather than in the log's numeric unit
 */
public record WindowSpec(double period, double startOffset, double length, boolean calendar) {
  /** The value of {@code --window} that makes each sequence name one window, of any length. */
  public static final String WHOLE_SEQUENCE = "sequence";

  private static final double FIRST_MONDAY = 4 * DAY;
  private static final List<String> WEEKDAYS =
      List.of("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun");
  private static final Pattern HOURS =
      Pattern.compile("(\\d{1,2}):([0-5]\\d) *[-–] *(\\d{1,2}):([0-5]\\d)");

  /** Parses the value of {@code --window}. */
  public static WindowSpec parse(String text) {
    Matcher hours = HOURS.matcher(text.strip());
    if (hours.matches()) {
      double startOffset = parseSecondOfDay(hours.group(1), hours.group(2));
      double endOffset = parseSecondOfDay(hours.group(3), hours.group(4));
      if (startOffset < DAY && endOffset <= DAY) {
        return new WindowSpec(
            DAY,
            startOffset,
            endOffset > startOffset ? endOffset - startOffset : endOffset + DAY - startOffset,
            true);
      }
    }
    return DurationOption.parse(text)
        .filter(duration -> duration.size() > 0)
        .map(WindowSpec::of)
        .orElseThrow(() ->
            new InputException(
                "cannot read `window` '%s'; give day, week, hours such as 08:00-23:00,"
                        .formatted(text)
                    + " a duration such as 90m or 30d, a number, or sequence"));
  }

  /** The window in {@code options}; null if its length comes from the log. */
  public static @Nullable WindowSpec fromOptions(WindowOptions options) {
    return options.window() == null || isWholeSequence(options.window())
        ? null
        : parse(options.window());
  }

  public static boolean isWholeSequence(@Nullable String text) {
    return text != null && text.strip().equalsIgnoreCase(WHOLE_SEQUENCE);
  }

  static WindowSpec of(DurationOption duration) {
    boolean weeks = duration.calendar() && duration.size() % WEEK == 0;
    return new WindowSpec(
        duration.size(), weeks ? FIRST_MONDAY : 0, duration.size(), duration.calendar());
  }

  private static double parseSecondOfDay(String hours, String minutes) {
    return Integer.parseInt(hours) * DurationOption.HOUR
        + Integer.parseInt(minutes) * DurationOption.MINUTE;
  }

  /** The index of the last window that starts at or before {@code time}. */
  public long getIndex(double time) {
    return (long) Math.floor((time - startOffset) / period);
  }

  double getStart(long index) {
    return startOffset + (double) index * period;
  }

  /** Whether consecutive windows have no gap between them. */
  boolean isContiguous() {
    return length == period;
  }

  /** This window for times relative to its start, without the weekday offset of the epoch. */
  WindowSpec toRelative() {
    return period == DAY ? this : new WindowSpec(period, 0, length, calendar);
  }

  public int defaultIntervals() {
    return calendar && period == WEEK ? 7 : 5;
  }

  /** Formats the window as a value of {@code --window}. */
  public String text() {
    if (calendar && period == DAY) {
      return startOffset == 0 && isContiguous()
          ? "day"
          : formatOffset(0, 1) + "-" + formatOffset(length, 1);
    }
    return calendar && period == WEEK
        ? "week"
        : new DurationOption(period, calendar).formatOption();
  }

  /** Formats an offset: as a time of day in daily and weekly windows, else in {@code unit}s. */
  String formatOffset(double offset, double unit) {
    if (calendar && period == DAY) {
      long second = Math.round(startOffset + offset);
      return formatTimeOfDay(second > DAY ? second - (long) DAY : second);
    }
    if (calendar && period == WEEK) {
      long second = Math.round(offset);
      int day = (int) Math.min(second / (long) DAY, WEEKDAYS.size() - 1);
      return WEEKDAYS.get(day) + " " + formatTimeOfDay(second - day * (long) DAY);
    }
    return TextUtils.formatPlain(offset / unit, 9);
  }

  private static String formatTimeOfDay(long second) {
    String minutes = String.format(Locale.ROOT, "%02d:%02d", second / 3600, second / 60 % 60);
    return second % 60 == 0 ? minutes : String.format(Locale.ROOT, "%s:%02d", minutes, second % 60);
  }
}
