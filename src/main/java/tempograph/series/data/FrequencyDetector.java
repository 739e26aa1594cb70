package tempograph.series.data;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static tempograph.series.data.TimeGrid.SECONDS_PER_DAY;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.TimestampColumn.Kind;
import tempograph.series.data.TimeGrid.Unit;

/** Infers the {@link TimeGrid} of a table's times. */
final class FrequencyDetector {
  private static final double SECONDS_PER_MONTH = 365.25 / 12 * SECONDS_PER_DAY;

  private static final int MONDAY_TO_FRIDAY = 0x1f;

  private FrequencyDetector() {}

  /** {@code times} must be strictly increasing. */
  static TimeGrid detect(double[] times, Kind kind, boolean utc) {
    double last = times[times.length - 1];
    double[] intervals =
        IntStream.range(1, times.length).mapToDouble(i -> times[i] - times[i - 1]).toArray();
    Arrays.sort(intervals);
    double step = intervals.length == 0 ? 1 : intervals[(intervals.length - 1) / 2];
    var fixed = new TimeGrid(kind, Unit.FIXED, step, 0, last, 0, utc);
    if (kind == Kind.NUMBER) {
      return withMeanStep(fixed, times);
    }
    if (kind == Kind.DATE && step < SECONDS_PER_DAY / 2.0) {
      return detectSession(fixed, times).orElse(fixed);
    }
    long months = Math.round(step / SECONDS_PER_MONTH);
    boolean wholeWeeks =
        Arrays.stream(intervals).allMatch(wait -> wait == step)
            && step % (7 * SECONDS_PER_DAY) == 0;
    if (months >= 1
        && Math.abs(step - months * SECONDS_PER_MONTH) < 4 * SECONDS_PER_DAY
        && !wholeWeeks) {
      int lastDay = fixed.toDate(last).getDayOfMonth();
      // Of equal candidates, max keeps the first.
      return Stream.of(31, lastDay, 30, 29, TimeGrid.LAST_WORKDAY, TimeGrid.FIRST_WORKDAY)
          .map(day -> new TimeGrid(kind, Unit.MONTHS, (double) months, day, last, 0, utc))
          .max(Comparator.comparingLong(timeGrid -> countMatches(timeGrid, times)))
          .orElseThrow();
    }

    boolean daily =
        intervals.length > 0 && intervals[0] > 0.9 * SECONDS_PER_DAY && step < 4 * SECONDS_PER_DAY;
    int weekdays = daily ? detectWeekdayMask(fixed, times) : TimeGrid.WHOLE_WEEK;
    return weekdays != TimeGrid.WHOLE_WEEK && last - times[0] >= 7 * SECONDS_PER_DAY
        ? new TimeGrid(kind, Unit.WORKDAYS, SECONDS_PER_DAY, weekdays, last, 0, utc)
        : fixed;
  }

  /** Detects opening hours: no row lies outside them, and most days have all of their rows. */
  private static Optional<TimeGrid> detectSession(TimeGrid fixed, double[] times) {
    DoubleSummaryStatistics clock =
        Arrays.stream(times).map(TimeGrid::getTimeOfDay).summaryStatistics();
    int rowCount = 1 + (int) Math.round((clock.getMax() - clock.getMin()) / fixed.step());
    if (rowCount + MissingValueRuns.MAX_FILLED_ROWS >= SECONDS_PER_DAY / fixed.step()) {
      return Optional.empty();
    }
    double[] days =
        Arrays.stream(times).map(time -> time - TimeGrid.getTimeOfDay(time)).distinct().toArray();
    if (days.length < 2 || 4L * times.length < 3L * (days.length - 1) * rowCount) {
      return Optional.empty();
    }
    TimeGrid dayGrid = fixed.withOrigin(days[0], 0);
    int weekdays =
        days[days.length - 1] - days[0] < 7 * SECONDS_PER_DAY
            ? TimeGrid.WHOLE_WEEK
            : detectWeekdayMask(dayGrid, days);
    return Optional.of(
        new TimeGrid(
            fixed.kind(),
            Unit.FIXED,
            fixed.step(),
            weekdays,
            fixed.origin(),
            0,
            fixed.utc(),
            new TimeGrid.Session(clock.getMin(), rowCount)));
  }

  /**
   * Returns a bit for each weekday that has at least a quarter of the rows of the most frequent
   * one.
   */
  private static int detectWeekdayMask(TimeGrid timeGrid, double[] times) {
    Map<Integer, Long> rowCounts =
        Arrays.stream(times)
            .boxed()
            .collect(groupingBy(time -> TimeGrid.getWeekdayBit(timeGrid.toDate(time)), counting()));
    long maxRowCount = Collections.max(rowCounts.values());
    int weekdayMask =
        rowCounts.entrySet().stream()
            .filter(day -> 4 * day.getValue() >= maxRowCount)
            .mapToInt(Map.Entry::getKey)
            .sum();
    // With under four weeks of data, a single missing weekday is treated as a holiday.
    return maxRowCount < 4 && Integer.bitCount(weekdayMask) == 4 && weekdayMask < MONDAY_TO_FRIDAY
        ? MONDAY_TO_FRIDAY
        : weekdayMask;
  }

  /** Whether dates, in any order, lie on a time grid with no long gap. */
  static boolean isRegular(double[] seconds) {
    double[] times = Arrays.stream(seconds).sorted().distinct().toArray();
    TimeGrid timeGrid = detect(times, Kind.DATE, false);
    return IntStream.range(1, times.length)
        .mapToLong(i -> timeGrid.countSteps(times[i - 1], times[i]))
        .allMatch(stepCount ->
            stepCount != TimeGrid.OFF_GRID
                && MissingValueRuns.countMissingRows(timeGrid, stepCount)
                    <= MissingValueRuns.MAX_FILLED_ROWS);
  }

  /** Rounded times, such as 2001.083 and 2001.167, give their step only over the whole span. */
  private static TimeGrid withMeanStep(TimeGrid timeGrid, double[] times) {
    long stepCount = 0;
    for (int i = 1; i < times.length; i++) {
      long next = timeGrid.countSteps(times[i - 1], times[i]);
      if (next == TimeGrid.OFF_GRID) {
        return timeGrid;
      }
      stepCount += next;
    }
    double step = stepCount == 0 ? 1 : (timeGrid.origin() - times[0]) / stepCount;
    return new TimeGrid(Kind.NUMBER, Unit.FIXED, step, 0, timeGrid.origin(), 0, false);
  }

  private static long countMatches(TimeGrid monthly, double[] times) {
    return Arrays.stream(times)
        .mapToObj(monthly::toDate)
        .filter(date -> monthly.getGridDateInMonth(date).equals(date))
        .count();
  }
}
