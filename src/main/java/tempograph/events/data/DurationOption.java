package tempograph.events.data;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/**
 * A duration parsed from an option.
 *
 * @param calendar whether it had a unit, in which case {@code size} is in seconds
 */
public record DurationOption(double size, boolean calendar) {
  static final double MINUTE = 60;
  static final double HOUR = 3600;
  public static final double DAY = 86_400;
  static final double WEEK = 7 * DAY;

  private record Suffix(String pattern, String symbol, double seconds) {}

  private static final List<Suffix> SUFFIXES =
      List.of(
          new Suffix("w|weeks?", "w", WEEK),
          new Suffix("d|days?", "d", DAY),
          new Suffix("h|hrs?|hours?", "h", HOUR),
          new Suffix("m|mins?|minutes?", "m", MINUTE),
          new Suffix("s|secs?|seconds?", "s", 1),
          new Suffix("ms|milliseconds?", "ms", 1e-3));
  private static final Pattern DURATION =
      Pattern.compile("((?:\\d+\\.?\\d*|\\.\\d+)(?:e[-+]?\\d{1,2})?)? *([a-z]*)");

  static Optional<DurationOption> parse(String text) {
    Matcher matcher = DURATION.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (text.isBlank() || !matcher.matches()) {
      return Optional.empty();
    }
    double count = matcher.group(1) == null ? 1 : Double.parseDouble(matcher.group(1));
    if (matcher.group(2).isEmpty()) {
      return Optional.of(new DurationOption(count, false));
    }
    return SUFFIXES.stream()
        .filter(suffix -> matcher.group(2).matches(suffix.pattern))
        .map(suffix -> new DurationOption(count * suffix.seconds, true))
        .findFirst();
  }

  /** Parses the value of {@code --resolution}. */
  public static DurationOption parseResolution(String text) {
    return parse(text)
        .orElseThrow(() ->
            new InputException(
                "cannot read `resolution` '%s'; give a duration such as 1m, or a number"
                    .formatted(text)));
  }

  /** Formats the duration as an option value. */
  String formatOption() {
    if (!calendar) {
      return TextUtils.formatPlain(size, 9);
    }
    Suffix largest =
        SUFFIXES.stream()
            .filter(suffix -> size >= suffix.seconds && size % suffix.seconds == 0)
            .findFirst()
            .orElse(SUFFIXES.getLast());
    return TextUtils.formatPlain(size / largest.seconds, 9) + largest.symbol;
  }
}
