package tempograph.events.data.read;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.DatasetSplitter;
import tempograph.events.data.DurationOption;
import tempograph.events.data.TimestampConverter;
import tempograph.events.data.WindowSpec;
import tempograph.io.InputException;
import tempograph.io.NumericDateFormat;
import tempograph.io.NumericDateFormat.Evidence;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn;

/** Distinguishes dates encoded as numbers from times in seconds. */
public final class NumericDateDetector {

  /** Times relative to a window's start are expected to span at least this fraction of it. */
  private static final double MIN_WINDOW_FRACTION = 1 / 12.0;

  /** With fewer distinct times, numbers could all be valid dates by coincidence. */
  private static final int MIN_DISTINCT_TIME_COUNT = 30;

  private static final double CENTURY_DIGITS = 20e12;

  private static final List<DigitLayout> AMBIGUOUS_LAYOUTS =
      List.of(
          new DigitLayout("yyyyMMddHH", 1e4, 0),
          new DigitLayout("yyMMddHHmmss", 1, CENTURY_DIGITS),
          new DigitLayout("yyMMddHHmm", 1e2, CENTURY_DIGITS),
          new DigitLayout("yyMMdd", 1e6, CENTURY_DIGITS));

  /**
   * Dates in digits that can also be counters or Unix times. Multiplying by {@code scale} and
   * adding {@code century} gives {@code yyyyMMddHHmmss}.
   */
  private record DigitLayout(String pattern, double scale, double century) {
    void rejectMatchingTimes(EventTable eventTable) {
      double[] times = eventTable.times().values();
      // A run of consecutive numbers is valid within one day, or without hours within one month.
      double blockSize = pattern.contains("H") ? 1e6 : 1e8;
      if (Arrays.stream(times).allMatch(this::matches)
          && Arrays.stream(times).distinct().skip(MIN_DISTINCT_TIME_COUNT - 1).findAny().isPresent()
          && Arrays.stream(times)
              .anyMatch(time ->
                  Math.floor(time * scale / blockSize)
                      != Math.floor(times[0] * scale / blockSize))) {
        throw new InputException(
            "%s: times such as %s are all valid dates; read them so with `timeFormat` %s, or as plain numbers with a number as `window`"
                .formatted(eventTable.origin().name(), eventTable.times().formatTime(0), pattern));
      }
    }

    private boolean matches(double time) {
      return time % 1 == 0
          && time > 0
          && time < Math.pow(10, pattern.length())
          && NumericDateFormat.SECOND.matches(time * scale + century);
    }
  }

  private NumericDateDetector() {}

  /** Returns the table with its numeric times converted to dates, if they encode dates. */
  public static EventTable convertDates(
      EventTable eventTable, @Nullable WindowSpec window, Consumer<String> notices) {
    Optional<NumericDateFormat> form = detectFormat(eventTable, window, notices);
    return form.map(eventTable::withDates).orElse(eventTable);
  }

  public static Optional<NumericDateFormat> detectFormat(
      EventTable eventTable, @Nullable WindowSpec window, Consumer<String> notices) {
    if (eventTable.origin().easyTpp() || (window != null && !window.calendar())) {
      return Optional.empty();
    }
    Optional<NumericDateFormat> found =
        NumericDateFormat.find(eventTable.times())
            .filter(format ->
                switch (format) {
                  case SERIAL -> window != null && areSerialDates(eventTable, window);
                  // Ambiguous: Unix times also have ten digits, and counters may have six.
                  case MONTH, HOUR -> false;
                  case DAY, MINUTE, SECOND -> true;
                });
    if (found.isEmpty() && eventTable.times().kind() == TimestampColumn.Kind.NUMBER) {
      AMBIGUOUS_LAYOUTS.forEach(layout -> layout.rejectMatchingTimes(eventTable));
    }
    found.ifPresent(format ->
        notices.accept(
            format == NumericDateFormat.SERIAL
                ? "Read the times as a spreadsheet's serial dates"
                : "Read the times as dates that begin yyyymmdd"));
    return found;
  }

  /** The format of a number that is read as a date in digits, such as 20240131. */
  static Optional<NumericDateFormat> findDigitFormat(double number) {
    return Stream.of(NumericDateFormat.DAY, NumericDateFormat.MINUTE, NumericDateFormat.SECOND)
        .filter(format -> format.matches(number))
        .findFirst();
  }

  /** Interpreted as seconds, years of serial dates would span only a few minutes. */
  private static boolean areSerialDates(EventTable eventTable, WindowSpec window) {
    double[] times = eventTable.times().values();
    DoubleSummaryStatistics range = Arrays.stream(times).summaryStatistics();
    double span = range.getMax() - range.getMin();
    boolean fillWindows =
        span >= DatasetSplitter.MIN_WINDOW_COUNT * window.period()
            || (TimestampConverter.hasRelativeTimes(eventTable, window)
                && span >= MIN_WINDOW_FRACTION * window.length());
    if (!fillWindows && window.period() >= DurationOption.DAY) {
      return true;
    }
    Evidence evidence = NumericDateFormat.evidence(times);
    if (evidence == Evidence.INCONCLUSIVE && fillWindows) {
      throw new InputException(
          "%s: times such as %s can be seconds or a spreadsheet's serial dates."
                  .formatted(eventTable.origin().name(), eventTable.times().formatTime(0))
              + " Save dates as 2024-01-31 17:05:00; for seconds, give `window` %s `unit` seconds"
                  .formatted(TextUtils.formatPlain(window.period(), 9)));
    }
    return evidence != Evidence.NONE;
  }
}
