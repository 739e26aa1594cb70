package tempograph.io;

import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.INSTANT_SECONDS;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;
import static java.time.temporal.ChronoField.YEAR;
import static tempograph.io.TimestampColumn.SECONDS_PER_DAY;

import java.text.Format;
import java.text.ParsePosition;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link DateTimeFormatter} pattern with English names. Unlike the JDK's default, it ignores
 * letter case and padding, rejects invalid dates, and maps two-digit years to 1969 to 2068.
 */
public final class TimePattern {
  /** A quoted literal, a run of one letter, or any other character. */
  private static final Pattern TOKEN = Pattern.compile("(?:'[^']*')+|([A-Za-z])\\1*|.");

  private static final Pattern SPACES = Pattern.compile("\\h+");
  private static final Pattern FIXED_WIDTH_DIGITS =
      Pattern.compile("(yy|uu|MM(?!M)|dd|HH|mm|ss|S)+");
  private static final ZonedDateTime SAMPLE_TIME =
      ZonedDateTime.of(DateTimeParser.PLACEHOLDER_YEAR, 11, 23, 17, 45, 56, 0, ZoneId.of("UTC"));

  private final String text;
  private final List<String> words;
  private final Format format;
  private final boolean hasDate;
  private final boolean lacksYear;

  /** Throws {@link InputException} unless {@code text} determines a date, a time of day or both. */
  public TimePattern(String text) {
    this.text = text;
    String normalized = collapseSpaces(text);
    words = List.of(normalized.split(" "));
    String letters = normalized.replaceAll("'[^']*'", "");
    hasDate = letters.matches(".*[yuYMLdD].*");
    lacksYear = hasDate && !letters.matches(".*[yuY].*");
    try {
      DateTimeFormatter formatter = createFormatter(normalized, letters);
      format = formatter.toFormat();
      // A day of the year depends on whether the year is a leap year.
      if (text.contains("%")
          || (lacksYear && !letters.contains("d"))
          || parseFields(formatter.format(SAMPLE_TIME)) == null) {
        throw createPatternError("it does not determine a date or a time of day");
      }
    } catch (IllegalArgumentException e) {
      throw createPatternError(String.valueOf(e.getMessage()));
    }
  }

  private InputException createPatternError(String cause) {
    return new InputException(
        "cannot use `timeFormat` '%s': %s. Give a DateTimeFormatter pattern such as 'yyyy-MM-dd HH:mm:ss.SSS'"
            .formatted(TextUtils.excerpt(text), cause));
  }

  private DateTimeFormatter createFormatter(String pattern, String letters) {
    var builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    List<String> tokens = TOKEN.matcher(pattern).results().map(MatchResult::group).toList();
    for (int index = 0; index < tokens.size(); index++) {
      String token = tokens.get(index);
      boolean delimited = !isField(tokens, index - 1) && !isField(tokens, index + 1);
      if (token.matches("yy|uu")) {
        builder.appendValueReduced(YEAR, 2, 2, DateTimeParser.FIRST_TWO_DIGIT_YEAR);
      } else if (token.matches("yyyy|uuuu")) {
        builder.appendValue(YEAR, 4);
      } else if (token.matches("y+")) {
        // A strict formatter resolves the year of an era only together with the era.
        builder.appendPattern(token.replace('y', 'u'));
      } else if (delimited && token.matches("MM|dd|HH|hh")) {
        builder.appendPattern(token.substring(1));
      } else if (!token.matches("p+")) {
        builder.appendPattern(token);
      }
    }
    if (letters.matches("[^dDw]*[ML][^dDw]*")) {
      builder.parseDefaulting(DAY_OF_MONTH, 1);
    }
    if (lacksYear) {
      builder.parseDefaulting(YEAR, DateTimeParser.PLACEHOLDER_YEAR);
    }
    DateTimeFormatter formatter =
        builder.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
    // A weekday cannot be checked against the placeholder year.
    return lacksYear
        ? formatter.withResolverFields(
            Stream.of(ChronoField.values())
                .filter(field -> field != DAY_OF_WEEK)
                .toArray(TemporalField[]::new))
        : formatter;
  }

  private static boolean isField(List<String> tokens, int index) {
    return index >= 0 && index < tokens.size() && tokens.get(index).matches("[A-Za-z]+");
  }

  private static String collapseSpaces(String text) {
    return SPACES.matcher(text.strip()).replaceAll(" ");
  }

  String getText() {
    return text;
  }

  boolean hasDate() {
    return hasDate;
  }

  boolean lacksYear() {
    return lacksYear;
  }

  /** Parses the time cells of a row into the fields of {@code result}; false on a mismatch. */
  boolean parseCells(List<String> cells, DateTimeParser result) {
    String joined = collapseSpaces(String.join(" ", cells));
    TemporalAccessor fields = parseFields(restoreLeadingZeros(joined));
    if (fields == null) {
      return false;
    }
    LocalDate date = fields.query(TemporalQueries.localDate());
    LocalTime time = fields.query(TemporalQueries.localTime());
    result.secondOfDay =
        time == null ? 0 : time.toSecondOfDay() + time.get(ChronoField.NANO_OF_SECOND) / 1e9;
    result.hasOffset = fields.isSupported(OFFSET_SECONDS) || fields.isSupported(INSTANT_SECONDS);
    result.offsetSeconds = fields.isSupported(OFFSET_SECONDS) ? fields.get(OFFSET_SECONDS) : 0;
    if (date != null) {
      result.setDate(date);
      if (time != null && fields.isSupported(INSTANT_SECONDS)) {
        long localSeconds = date.toEpochDay() * SECONDS_PER_DAY + time.toSecondOfDay();
        result.offsetSeconds = (int) (localSeconds - fields.getLong(INSTANT_SECONDS));
      }
    }
    return true;
  }

  /** Spreadsheets and integer columns store 053332 as 53332. */
  private String restoreLeadingZeros(String joined) {
    String[] parts = joined.split(" ", -1);
    for (int index = 0; parts.length == words.size() && index < parts.length; index++) {
      String word = words.get(index);
      int missingCount = word.length() - parts[index].length();
      if (missingCount > 0
          && missingCount <= countPossibleLeadingZeros(word)
          && TextUtils.findEndOfDigits(parts[index], 0) == parts[index].length()
          && FIXED_WIDTH_DIGITS.matcher(word).matches()) {
        parts[index] = "0".repeat(missingCount) + parts[index];
      }
    }
    return String.join(" ", parts);
  }

  private static int countPossibleLeadingZeros(String word) {
    if (word.startsWith("HH")) {
      return word.length() - 1;
    }
    return word.matches("(yyyy|uuuu).*") ? 0 : word.matches("(yy|uu).*") ? 3 : 1;
  }

  /** Null unless all of {@code input} matches, and resolves to what the pattern describes. */
  private @Nullable TemporalAccessor parseFields(String input) {
    var position = new ParsePosition(0);
    return format.parseObject(input, position) instanceof TemporalAccessor fields
            && position.getIndex() == input.length()
            && hasDate == (fields.query(TemporalQueries.localDate()) != null)
            && (fields.query(TemporalQueries.localTime()) != null
                || (hasDate && !hasTimeFields(fields)))
        ? fields
        : null;
  }

  /** Unresolved fields remain from patterns such as hh:mm without AM or PM. */
  private static boolean hasTimeFields(TemporalAccessor fields) {
    return Stream.of(ChronoField.values())
        .anyMatch(field -> field.isTimeBased() && fields.isSupported(field));
  }
}
