package tempograph.report;

import static java.util.stream.Collectors.joining;

import java.util.List;
import tempograph.io.TextUtils;

/** Names, times and units as part of a sentence. */
final class PhraseFormatter {
  private static final int MAX_LISTED_NAMES = 5;

  private PhraseFormatter() {}

  /** In quotes, since a name may be a number or a common word. */
  static String quoteName(String name) {
    return "“" + TextUtils.excerpt(name) + "”";
  }

  /** Returns the phrase that introduces the strongest of {@code count} findings. */
  static String getStrongestPrefix(long count) {
    return count == 1 ? "It is this" : "The strongest";
  }

  /** Returns whether {@code time} is a time of day, and not an offset in the window. */
  static boolean isTimeOfDay(String time) {
    return time.contains(":");
  }

  static String formatTime(String time) {
    return isTimeOfDay(time)
        ? time
        : TextUtils.formatPlain(Double.parseDouble(time), NumberFormatter.DIGITS);
  }

  static String formatInterval(String from, String to) {
    return formatTime(from) + "–" + formatTime(to);
  }

  /** An event model's unit of time, in the plural. */
  static String formatPluralUnit(String unit) {
    return unit.equals("input") ? "time units" : unit;
  }

  static String formatSingularUnit(String unit) {
    return formatPluralUnit(unit).replaceFirst("s$", "");
  }

  static String formatNames(List<String> names) {
    return names.stream()
            .limit(MAX_LISTED_NAMES)
            .map(PhraseFormatter::quoteName)
            .collect(joining(", "))
        + (names.size() > MAX_LISTED_NAMES
            ? " and " + (names.size() - MAX_LISTED_NAMES) + " more"
            : "");
  }
}
