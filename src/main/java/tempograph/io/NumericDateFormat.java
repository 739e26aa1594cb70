package tempograph.io;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tempograph.io.TimestampColumn.Kind;

/** Encodings of dates as numbers. The caller decides whether a column uses one. */
public enum NumericDateFormat {
  /** A spreadsheet's serial date, such as 45123.375. */
  SERIAL(5),
  /** Such as 202401. */
  MONTH(6),
  /** Such as 20240131. */
  DAY(8),
  /** Such as 2024013117. */
  HOUR(10),
  /** Such as 202401311705. */
  MINUTE(12),
  /** Such as 20240131170530. */
  SECOND(14);

  /** The evidence that the fractions of serial dates are times of day. */
  public enum Evidence {
    /** They are whole minutes or seconds, which is improbable for arbitrary fractions. */
    CLOCK,
    /** Inconclusive: they have a spreadsheet's four or five decimals, too few to decide. */
    INCONCLUSIVE,
    NONE
  }

  private static final double SERIAL_1970 = 25_569;

  /** From 1927 to 2119. */
  private static final double MIN_SERIAL = 10_000;

  private static final double MAX_SERIAL = 80_000;
  private static final int MAX_DECIMALS = 9;
  private static final double SIGNIFICANCE_LEVEL = 1e-6;

  private final int digitCount;

  NumericDateFormat(int digitCount) {
    this.digitCount = digitCount;
  }

  /** The first format that matches every value of a numeric column. */
  public static Optional<NumericDateFormat> find(TimestampColumn times) {
    return times.kind() != Kind.NUMBER || times.values().length == 0
        ? Optional.empty()
        : Arrays.stream(values()).filter(format -> format.matches(times)).findFirst();
  }

  public boolean matches(TimestampColumn times) {
    for (double number : times.values()) {
      if (!matches(number)) {
        return false;
      }
    }
    return times.kind() == Kind.NUMBER;
  }

  public boolean matches(double number) {
    return this == SERIAL
        ? number >= MIN_SERIAL && number <= MAX_SERIAL
        : !Double.isNaN(digitsToEpochSeconds(number));
  }

  /** Parses a serial date or {@code yyyymmdd} to whole epoch seconds; NaN for other text. */
  static double parseEpochSeconds(String text) {
    int digitCount = TextUtils.findEndOfDigits(text, 0);
    int end =
        text.startsWith(".", digitCount)
            ? TextUtils.findEndOfDigits(text, digitCount + 1)
            : digitCount;
    double number = digitCount > 0 && end == text.length() ? Double.parseDouble(text) : Double.NaN;
    // With a leading zero, 070304 is yymmdd rather than a serial date.
    return digitCount == SERIAL.digitCount && SERIAL.matches(number)
        ? Math.rint(serialToEpochSeconds(number))
        : DAY.digitsToEpochSeconds(number);
  }

  private static double serialToEpochSeconds(double serial) {
    return (serial - SERIAL_1970) * TimestampColumn.SECONDS_PER_DAY;
  }

  /** The epoch seconds of a number in this format; NaN for digits that are no valid date. */
  public double toEpochSeconds(double number) {
    return this == SERIAL ? serialToEpochSeconds(number) : digitsToEpochSeconds(number);
  }

  /** Encodes whole epoch seconds in this format, with finer fields as a fraction. */
  public double toNumber(long epochSeconds) {
    if (this == SERIAL) {
      return SERIAL_1970 + (double) epochSeconds / TimestampColumn.SECONDS_PER_DAY;
    }
    var time = LocalDateTime.ofEpochSecond(epochSeconds, 0, ZoneOffset.UTC);
    double date = time.getYear() * 1e4 + time.getMonthValue() * 100 + time.getDayOfMonth();
    double digits = date * 1e6 + time.getHour() * 1e4 + time.getMinute() * 100 + time.getSecond();
    return digits / TextUtils.POWERS_OF_TEN[SECOND.digitCount - digitCount];
  }

  /** Converts a column that passes {@link #matches(TimestampColumn)} to dates. */
  public TimestampColumn read(TimestampColumn times) {
    double[] numbers = times.values();
    var seconds = new double[numbers.length];
    if (this == SERIAL) {
      double step = inferStep(numbers, countDecimals(numbers));
      Arrays.setAll(
          seconds,
          row -> {
            double time = serialToEpochSeconds(numbers[row]);
            return step > 0 ? Math.rint(time / step) * step : Math.rint(time * 1000) / 1000;
          });
    } else {
      Arrays.setAll(seconds, row -> digitsToEpochSeconds(numbers[row]));
    }
    return TimestampColumn.ofLocalTimes(Kind.DATE, seconds);
  }

  public static Evidence evidence(double[] serials) {
    int decimalCount = countDecimals(serials);
    double step = inferStep(serials, decimalCount);
    long fractionCount = Arrays.stream(serials).filter(serial -> serial % 1 != 0).count();
    // Every tenth of a day is a whole number of minutes.
    if (decimalCount > 2
        && step > 0
        && Math.pow(2 * computeRoundingError(decimalCount) / step, (double) fractionCount)
            < SIGNIFICANCE_LEVEL) {
      return Evidence.CLOCK;
    }
    return decimalCount == 4 || decimalCount == 5 ? Evidence.INCONCLUSIVE : Evidence.NONE;
  }

  /** Returns 60 or 1 if all times are multiples of it in seconds, up to rounding error; else 0. */
  private static double inferStep(double[] serials, int decimalCount) {
    double error = computeRoundingError(decimalCount);
    return DoubleStream.of(60, 1)
        .filter(step ->
            Arrays.stream(serials)
                .map(serial -> serial * TimestampColumn.SECONDS_PER_DAY)
                .allMatch(time -> Math.abs(time - Math.rint(time / step) * step) <= error))
        .findFirst()
        .orElse(0);
  }

  /** In seconds. Fewer than four decimals mean that only trailing zeros were dropped. */
  private static double computeRoundingError(int decimalCount) {
    return 0.51
        * TimestampColumn.SECONDS_PER_DAY
        / TextUtils.POWERS_OF_TEN[Math.max(decimalCount, 4)];
  }

  private static int countDecimals(double[] serials) {
    return IntStream.range(0, MAX_DECIMALS)
        .filter(decimalCount -> {
          double power = TextUtils.POWERS_OF_TEN[decimalCount];
          return Arrays.stream(serials).allMatch(x -> Math.rint(x * power) / power == x);
        })
        .findFirst()
        .orElse(MAX_DECIMALS);
  }

  /** Epoch seconds; NaN if {@code number} is not a valid date in this format. */
  private double digitsToEpochSeconds(double number) {
    double full = number * TextUtils.POWERS_OF_TEN[SECOND.digitCount - digitCount];
    if (!(full >= 1700e10 && full < 2201e10) || number % 1 != 0) {
      return Double.NaN;
    }
    int date = (int) ((long) full / 1_000_000);
    int timeDigits = (int) ((long) full % 1_000_000);
    long day =
        DateTimeParser.computeEpochDay(
            date / 10_000, date / 100 % 100, this == MONTH ? 1 : date % 100);
    int minute = timeDigits / 100 % 100;
    int second = timeDigits / 10_000 * 3600 + minute * 60 + timeDigits % 100;
    boolean valid = day != DateTimeParser.INVALID_DAY && minute < 60 && timeDigits % 100 < 60;
    return valid && second <= TimestampColumn.SECONDS_PER_DAY
        ? (double) (day * TimestampColumn.SECONDS_PER_DAY + second)
        : Double.NaN;
  }
}
