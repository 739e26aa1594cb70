package tempograph.events.data.read;

import static tempograph.events.data.DurationOption.DAY;

import java.time.LocalDate;
import java.time.Year;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.ReadOptions;
import tempograph.io.InputException;
import tempograph.io.TimeRowParser;
import tempograph.io.TimestampColumn;

/**
 * Assigns years to dates that have none, as in syslog. A day index is the zero-based day of a leap
 * year.
 */
public final class YearResolver {
  public static final int DAY_COUNT = 366;

  private static final LocalDate FIRST_DAY = LocalDate.of(TimeRowParser.PLACEHOLDER_YEAR, 1, 1);

  /** Rows that are out of order by up to this many days still count as sorted. */
  private static final int MAX_DISORDER_DAYS = 2;

  /** A longer step forward, as from January to December, is rather a step back. */
  private static final int MAX_STEP_DAYS = 274;

  /** The shortest gap that can be the end of an unsorted log; and the longest between years. */
  private static final int MONTH_DAYS = 31;

  /** A model's input ends at most this long before its reference date, and otherwise after it. */
  private static final int MAX_DAYS_BEFORE_REFERENCE = 92;

  private YearResolver() {}

  static int[] computeDayIndices(TimestampColumn times) {
    var dayIndices = new int[times.values().length];
    Arrays.setAll(
        dayIndices,
        row -> Math.floorMod(getEpochDay(times, row) - FIRST_DAY.toEpochDay(), DAY_COUNT));
    return dayIndices;
  }

  private static long getEpochDay(TimestampColumn times, int row) {
    return (long) Math.floor(times.getLocalValue(row) / DAY);
  }

  /** The year of each of {@code dayIndices}, which are in file order. */
  public static int[] assignYears(
      String logName, int[] dayIndices, ReadOptions options, Consumer<String> notices) {
    Integer year = options.year();
    LocalDate reference = options.referenceDate();
    if (year == null && reference == null) {
      throw new InputException(
          logName + " has dates without a year; give the year of its earliest event with `year`");
    }
    int[] years =
        countYearsInOrder(dayIndices, false)
            .or(() -> countYearsInOrder(dayIndices, true))
            .or(() -> countYearsFromLongestGap(dayIndices))
            .orElseThrow(() -> createAmbiguityError(logName));
    int firstYear = year == null ? 0 : year;
    if (year == null && reference != null) {
      int earliestEnd = toOrdinal(reference) - MAX_DAYS_BEFORE_REFERENCE;
      firstYear = Math.ceilDiv(earliestEnd - findLastOrdinal(dayIndices, years), DAY_COUNT);
      notices.accept(
          "The dates have no year; took %d for the earliest, to lie near the training log. `year` sets another"
              .formatted(firstYear));
    }
    for (int index = 0; index < years.length; index++) {
      years[index] += firstYear;
    }
    return years;
  }

  public static InputException createAmbiguityError(String logName) {
    return new InputException(
        logName
            + " has dates without a year, and their order does not show where each year ends; sort"
            + " the rows by time, or write the years");
  }

  /** The years since the earliest date; empty unless the dates are sorted in that direction. */
  private static Optional<int[]> countYearsInOrder(int[] dayIndices, boolean descending) {
    var years = new int[dayIndices.length];
    int first = dayIndices[descending ? dayIndices.length - 1 : 0];
    int latest = first;
    int longestNewYearStep = 0;
    for (int step = 0; step < years.length; step++) {
      int index = descending ? years.length - 1 - step : step;
      int advance =
          Math.floorMod(dayIndices[index] - latest + MAX_DISORDER_DAYS, DAY_COUNT)
              - MAX_DISORDER_DAYS;
      if (advance > MAX_STEP_DAYS) {
        return Optional.empty();
      }
      years[index] = Math.floorDiv(latest + advance, DAY_COUNT);
      if (years[index] > latest / DAY_COUNT) {
        longestNewYearStep = Math.max(longestNewYearStep, advance);
      }
      latest = Math.max(latest, latest + advance);
    }
    // Concatenated logs of the same months would otherwise pass for consecutive years.
    boolean repeatsDates = latest - first >= DAY_COUNT - MAX_DISORDER_DAYS;
    if (longestNewYearStep > (repeatsDates ? MONTH_DAYS : DAY_COUNT / 2)) {
      return Optional.empty();
    }
    int earliestYear = Arrays.stream(years).min().orElseThrow();
    return Optional.of(Arrays.stream(years).map(year -> year - earliestYear).toArray());
  }

  /** Starts the log after its longest gap in the yearly cycle; empty unless that gap stands out. */
  private static Optional<int[]> countYearsFromLongestGap(int[] dayIndices) {
    var occurs = new boolean[DAY_COUNT];
    Arrays.stream(dayIndices).forEach(day -> occurs[day] = true);
    int[] days = IntStream.range(0, DAY_COUNT).filter(day -> occurs[day]).toArray();
    int firstDay = days[0];
    int longestGap = days[0] + DAY_COUNT - days[days.length - 1];
    int secondLongestGap = 0;
    for (int index = 1; index < days.length; index++) {
      int gap = days[index] - days[index - 1];
      secondLongestGap = Math.max(secondLongestGap, Math.min(gap, longestGap));
      firstDay = gap > longestGap ? days[index] : firstDay;
      longestGap = Math.max(longestGap, gap);
    }
    int start = firstDay;
    return longestGap >= MONTH_DAYS && longestGap > 2 * secondLongestGap
        ? Optional.of(Arrays.stream(dayIndices).map(day -> day < start ? 1 : 0).toArray())
        : Optional.empty();
  }

  /** Assigns the years of a whole log, and records its last date in its options. */
  static EventTable resolveYears(
      EventTable table, RowLocations locations, Consumer<String> notices) {
    int[] dayIndices = computeDayIndices(table.times());
    ReadOptions options = table.origin().options();
    int[] years = assignYears(table.origin().name(), dayIndices, options, notices);
    // A log that is sorted by sequence or type runs through the calendar once for each of them.
    if (findLastOrdinal(dayIndices, years) - findFirstOrdinal(dayIndices, years) >= DAY_COUNT
        && Stream.of(table.types(), table.sequences())
            .anyMatch(column -> isGroupedByYear(column, years))) {
      throw createAmbiguityError(table.origin().name());
    }
    return table
        .withTimes(applyYears(table.times(), dayIndices, years, locations))
        .withOptions(options.withReferenceDate(findLastDate(dayIndices, years)));
  }

  private static boolean isGroupedByYear(@Nullable CategoricalColumn column, int[] years) {
    return column != null
        && Arrays.stream(column.groupRowsByCode())
            .allMatch(rows -> Arrays.stream(rows).allMatch(row -> years[row] == years[rows[0]]));
  }

  static TimestampColumn applyYears(
      TimestampColumn times, int[] dayIndices, int[] years, RowLocations locations) {
    double[] values = times.values().clone();
    for (int row = 0; row < values.length; row++) {
      LocalDate placeholder = FIRST_DAY.plusDays(dayIndices[row]);
      if (placeholder.getDayOfYear() == 60 && !Year.isLeap(years[row])) {
        throw locations.createError(
            row, "%d has no 29 February; give another `year`".formatted(years[row]));
      }
      values[row] +=
          DAY * (double) (placeholder.withYear(years[row]).toEpochDay() - getEpochDay(times, row));
    }
    return new TimestampColumn(
        times.kind(), values, times.instants(), times.offsetMinutes(), times.dateOrder());
  }

  public static LocalDate findLastDate(int[] dayIndices, int[] years) {
    int ordinal = findLastOrdinal(dayIndices, years);
    return FIRST_DAY.plusDays(ordinal % DAY_COUNT).withYear(ordinal / DAY_COUNT);
  }

  private static int findFirstOrdinal(int[] dayIndices, int[] years) {
    return streamOrdinals(dayIndices, years).min().orElseThrow();
  }

  private static int findLastOrdinal(int[] dayIndices, int[] years) {
    return streamOrdinals(dayIndices, years).max().orElseThrow();
  }

  /** An ordinal counts days as if all years were leap years. */
  private static IntStream streamOrdinals(int[] dayIndices, int[] years) {
    return IntStream.range(0, years.length)
        .map(index -> years[index] * DAY_COUNT + dayIndices[index]);
  }

  private static int toOrdinal(LocalDate date) {
    return date.getYear() * DAY_COUNT + date.withYear(FIRST_DAY.getYear()).getDayOfYear() - 1;
  }
}
