package tempograph.events.data.read;

import java.time.LocalDate;
import java.time.Period;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.DurationOption;
import tempograph.events.data.LogClock;
import tempograph.events.data.UnixTimes;
import tempograph.io.LocalTimeConverter;
import tempograph.io.NumericDateFormat;
import tempograph.io.TimeColumnParser;
import tempograph.io.TimestampColumn;
import tempograph.io.TimestampColumn.Kind;

/** Selects the rows from the option {@code from} to the option {@code to}, both inclusive. */
final class TimeRangeFilter {
  private static final int MEDIAN_SAMPLE_SIZE = 101;

  private final TimestampColumn times;
  private final LogClock clock;

  /**
   * A limit in epoch seconds, or in the units of a column of numbers or times of day.
   *
   * @param direction 1 for a lower limit, and -1 for an upper one
   */
  private record Limit(double value, int direction, boolean inclusive) {
    boolean admits(double time) {
      return direction * (time - value) > 0 || (inclusive && time == value);
    }

    Limit transform(DoubleUnaryOperator operator) {
      return new Limit(operator.applyAsDouble(value), direction, inclusive);
    }
  }

  private TimeRangeFilter(TimestampColumn times, LogClock clock) {
    this.times = times;
    this.clock = clock;
  }

  static int[] selectRows(TimestampColumn times, ReadSettings settings) {
    var filter = new TimeRangeFilter(times, settings.clock());
    return IntStream.range(0, times.values().length)
        .filter(filter.createPredicate("`from`", settings.given().from(), 1))
        .filter(filter.createPredicate("`to`", settings.given().to(), -1))
        .toArray();
  }

  private IntPredicate createPredicate(String option, @Nullable String optionValue, int direction) {
    if (optionValue == null) {
      return _ -> true;
    }
    String text = optionValue.strip();
    double[] values = times.values();
    if (times.kind() != Kind.DATE) {
      Limit limit = parseColumnValue(option, text, direction);
      return row -> limit.admits(values[row]);
    }
    Limit limit = parseDate(option, text, direction);
    ZoneId zone = clock.zone();
    DoubleUnaryOperator toLocal =
        zone == null ? time -> time : new LocalTimeConverter(zone)::toLocalSeconds;
    if (TimeColumnParser.hasOffset(text)) {
      Limit localLimit = limit.transform(toLocal);
      return row -> (times.instants().get(row) ? limit : localLimit).admits(values[row]);
    }
    return clock.followsOffsetsOf(times)
        ? row -> limit.admits(times.getLocalValue(row))
        : row ->
            limit.admits(
                times.instants().get(row) ? toLocal.applyAsDouble(values[row]) : values[row]);
  }

  /** A date is converted to the way in which a column of numbers encodes dates. */
  private Limit parseColumnValue(String option, String text, int direction) {
    double median = estimateMedian(times.values());
    Optional<NumericDateFormat> digitFormat = NumericDateDetector.findDigitFormat(median);
    boolean isDate =
        TimeColumnParser.isDate(text)
            || (text.matches("\\d{4}|\\d{8}")
                && (digitFormat.isPresent() || UnixTimes.areRecent(median)));
    if (times.kind() == Kind.CLOCK || !isDate) {
      return new Limit(TimeColumnParser.parse(option, text, times.kind(), null), direction, true);
    }
    Limit limit = parseDate(option, text, direction);
    Optional<NumericDateFormat> format =
        digitFormat.or(() ->
            Stream.of(NumericDateFormat.SERIAL).filter(serial -> serial.matches(median)).findAny());
    if (format.isPresent()) {
      return limit.transform(seconds -> format.get().toNumber(Math.round(seconds)));
    }
    ZoneId zone = clock.zone();
    double offset =
        zone == null || TimeColumnParser.hasOffset(text)
            ? 0
            : new LocalTimeConverter(zone).getOffsetSeconds(limit.value);
    return limit.transform(seconds -> (seconds - offset) * UnixTimes.inferTicksPerSecond(median));
  }

  /** As an upper limit, a date without a time of day includes its whole day, month or year. */
  private Limit parseDate(String option, String text, int direction) {
    double seconds = TimeColumnParser.parse(option, text, Kind.DATE, times.dateOrder());
    if (direction > 0 || text.contains(":") || seconds % DurationOption.DAY != 0) {
      return new Limit(seconds, direction, true);
    }
    Period period =
        text.matches("\\d{4}")
            ? Period.ofYears(1)
            : text.matches("\\d{4}\\W\\w+") ? Period.ofMonths(1) : Period.ofDays(1);
    LocalDate end = LocalDate.ofEpochDay((long) (seconds / DurationOption.DAY)).plus(period);
    return new Limit((double) end.toEpochDay() * DurationOption.DAY, direction, false);
  }

  /** Unlike the extremes, the median has the magnitude of the log's times despite outliers. */
  private static double estimateMedian(double[] values) {
    var sample = new double[MEDIAN_SAMPLE_SIZE];
    Arrays.setAll(sample, index -> values[(int) ((long) index * values.length / sample.length)]);
    Arrays.sort(sample);
    return sample[sample.length / 2];
  }
}
