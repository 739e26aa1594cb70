package tempograph.series.data;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.io.NumericDateFormat;
import tempograph.io.TimeColumnParser;
import tempograph.io.TimestampColumn;
import tempograph.io.TimestampColumn.Kind;

/** Parses the week, month and quarter labels of statistical tables. */
public final class PeriodParser {
  private static final Pattern YEAR_FIRST = Pattern.compile("(?i)(\\d{4})[-:/ ]?([QMW])(\\d\\d?)");
  private static final Pattern QUARTER_FIRST = Pattern.compile("(?i)Q([1-4])[-/ ]?(\\d{4})");
  private static final Pattern MONTH_FIRST = Pattern.compile("(\\d\\d?|\\p{L}{3,9})[-/ ](\\d{4})");
  private static final Pattern SHORT_MONTH = Pattern.compile("\\p{L}{3}-\\d\\d");
  private static final int MAX_LABEL_LENGTH = "September 2024".length();

  private PeriodParser() {}

  /** A period, such as 2024Q1, 2024M03, 2024-W05 or Jan 2024, as its first day; else the text. */
  public static String toFirstDay(String text) {
    if (!mayBePeriod(text)) {
      return text;
    }
    Matcher period = YEAR_FIRST.matcher(QUARTER_FIRST.matcher(text).replaceFirst("$2Q$1"));
    if (period.matches()) {
      int number = Integer.parseInt(period.group(3));
      return switch (Character.toUpperCase(period.group(2).charAt(0))) {
        case 'Q' -> number >= 1 && number <= 4 ? period.group(1) + "-" + (3 * number - 2) : text;
        case 'M' -> period.group(1) + "-" + number;
        default -> getMonday(Integer.parseInt(period.group(1)), number).toString();
      };
    }
    Matcher month = MONTH_FIRST.matcher(text);
    String date =
        month.matches()
            ? month.group(2) + "-" + month.group(1)
            : SHORT_MONTH.matcher(text).matches() ? "1-" + text : text;
    return TimeColumnParser.isDate(date) ? date : text;
  }

  private static LocalDate getMonday(int year, int isoWeek) {
    return LocalDate.of(year, 1, 4).with(DayOfWeek.MONDAY).plusWeeks(isoWeek - 1L);
  }

  /** Whether all times are {@code yyyyww}, and either one is no month or the model has weeks. */
  static boolean hasYearWeeks(TimestampColumn times, @Nullable TimeGrid modelGrid) {
    double[] values = times.values();
    return times.kind() == Kind.NUMBER
        && Arrays.stream(values)
            .allMatch(value ->
                value % 1 == 0
                    && value > 1900_00
                    && value < 2200_00
                    && value % 100 >= 1
                    && value % 100 <= 53)
        && (modelGrid == null
            ? Arrays.stream(values).anyMatch(value -> value % 100 > 12)
            : modelGrid.kind() == Kind.DATE && modelGrid.unit() == TimeGrid.Unit.FIXED);
  }

  static TimestampColumn convertYearWeeks(TimestampColumn times) {
    return TimestampColumn.ofLocalTimes(
        Kind.DATE,
        Arrays.stream(times.values())
            .map(value ->
                (double) getMonday((int) value / 100, (int) value % 100).toEpochDay()
                    * TimeGrid.SECONDS_PER_DAY)
            .toArray());
  }

  /** A fast pre-check that skips the regular expressions for most numbers and dates. */
  private static boolean mayBePeriod(String text) {
    int last = text.length() - 1;
    for (int i = 0; last < MAX_LABEL_LENGTH && i < last; i++) {
      char c = text.charAt(i);
      if (Character.isLetter(c) || (i > 0 && i == last - 4 && "-/ ".indexOf(c) >= 0)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Numbers as dates, if all of them are one of {@code yyyymm}, {@code yyyymmdd} and so on, or a
   * spreadsheet's serial numbers.
   *
   * @param expectsDates whether the column's name, or a model's time grid, indicates that it holds
   *     dates
   */
  static TimestampColumn convertToDates(TimestampColumn times, boolean expectsDates) {
    return NumericDateFormat.find(times)
        .filter(
            format -> expectsDates || format != NumericDateFormat.SERIAL || followsCalendar(times))
        .map(format -> format.read(times))
        .orElse(times);
  }

  /**
   * Returns whether {@code serials} follow times of day, workdays or months, which rules out a
   * counter.
   */
  private static boolean followsCalendar(TimestampColumn serials) {
    if (NumericDateFormat.evidence(serials.values()) == NumericDateFormat.Evidence.CLOCK) {
      return true;
    }
    double[] seconds = NumericDateFormat.SERIAL.read(serials).values();
    double[] times = Arrays.stream(seconds).sorted().distinct().toArray();
    boolean isEvenlySpaced =
        IntStream.range(2, times.length)
            .allMatch(i -> times[i] - times[i - 1] == times[1] - times[0]);
    return !isEvenlySpaced
        && FrequencyDetector.detect(times, Kind.DATE, false).unit() != TimeGrid.Unit.FIXED
        && FrequencyDetector.isRegular(times);
  }
}
