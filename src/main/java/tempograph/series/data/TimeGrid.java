package tempograph.series.data;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn.Kind;

/**
 * The grid on which a table's rows lie. Its points are numbered by ticks.
 *
 * @param step a number, or seconds, for a fixed unit; months for a monthly one
 * @param days for workdays, a bit for each day of the week, Monday first. For months, the day of
 *     the month (31 is its end), {@link #FIRST_WORKDAY} or {@link #LAST_WORKDAY}
 * @param origin the time of the last row, whose tick is {@code originTick}
 * @param utc whether the times had offsets
 * @param session the rows of each day, if they do not fill it. Then {@code days} is as for workdays
 */
public record TimeGrid(
    Kind kind,
    Unit unit,
    double step,
    int days,
    double origin,
    long originTick,
    boolean utc,
    @Nullable Session session) {
  /**
   * The opening hours of a grid with a fixed step.
   *
   * @param start the first row's time, in seconds since midnight
   */
  public record Session(double start, int rowCount) {}

  /** The unit of the interval between rows. */
  public enum Unit {
    FIXED,
    WORKDAYS,
    MONTHS
  }

  static final int SECONDS_PER_DAY = 86_400;
  private static final double DAYS_PER_YEAR = 365.2425;
  static final long OFF_GRID = -1;
  static final int FIRST_WORKDAY = 0;
  static final int LAST_WORKDAY = -1;
  static final int WHOLE_WEEK = 0x7f;

  /** The maximum distance of a time from the grid, in steps. */
  private static final double STEP_TOLERANCE = 0.3;

  /** The year 10000. */
  private static final double MAX_EPOCH_SECONDS = 253_402_300_800.0;

  public TimeGrid {
    boolean valid =
        switch (unit) {
          case FIXED -> session == null || (session.rowCount > 0 && days > 0 && days <= WHOLE_WEEK);
          case WORKDAYS -> days > 0 && days <= WHOLE_WEEK;
          case MONTHS -> days >= LAST_WORKDAY && days <= 31 && step >= 1;
        };
    if (!valid || !(step > 0) || !Double.isFinite(step + origin)) {
      throw new IllegalArgumentException("the calendar is not valid");
    }
  }

  TimeGrid(
      Kind kind, Unit unit, double step, int days, double origin, long originTick, boolean utc) {
    this(kind, unit, step, days, origin, originTick, utc, null);
  }

  /** Returns the grid of the days on which {@code hours} recur, from the origin's day. */
  private TimeGrid createDayGrid(Session hours) {
    return new TimeGrid(
        kind, Unit.WORKDAYS, SECONDS_PER_DAY, days, origin - getTimeOfDay() + hours.start, 0, utc);
  }

  /** Rows with no times, numbered from 1. */
  static TimeGrid ofRows(int rowCount) {
    return new TimeGrid(Kind.NUMBER, Unit.FIXED, 1, 0, rowCount, rowCount - 1, false);
  }

  TimeGrid withOrigin(double time, long tick) {
    return new TimeGrid(kind, unit, step, days, time, tick, utc, session);
  }

  /** The steps from one time to another, with a fraction if either is off the grid. */
  double computeDistance(double from, double to) {
    if (session != null) {
      double fromTime = getTimeOfDay(from), toTime = getTimeOfDay(to);
      return session.rowCount
              * createDayGrid(session)
                  .computeDistance(from - fromTime + session.start, to - toTime + session.start)
          + (toTime - fromTime) / step;
    }
    return switch (unit) {
      case FIXED -> (to - from) / step;
      case MONTHS -> (toMonthIndex(to) - toMonthIndex(from)) / step;
      case WORKDAYS ->
          (double) (countWorkdaysBefore(toDate(to)) - countWorkdaysBefore(toDate(from)));
    };
  }

  /**
   * The whole steps from one row to the next, or {@link #OFF_GRID}. A row on a weekday outside
   * {@code days} shares the next row's tick.
   */
  long countSteps(double from, double to) {
    double distance = computeDistance(from, to);
    long stepCount = Math.round(distance);
    boolean isLater = unit == Unit.WORKDAYS ? toDate(to).isAfter(toDate(from)) : stepCount > 0;
    return isLater && Math.abs(distance - stepCount) <= STEP_TOLERANCE ? stepCount : OFF_GRID;
  }

  public double getTime(long tick) {
    long tickOffset = tick - originTick;
    if (session != null) {
      long index = tickOffset + Math.round((getTimeOfDay() - session.start) / step);
      return createDayGrid(session).getTime(Math.floorDiv(index, session.rowCount))
          + step * Math.floorMod(index, session.rowCount);
    }
    return switch (unit) {
      case FIXED -> origin + tickOffset * step;
      case MONTHS ->
          toTime(getGridDateInMonth(toDate(origin).plusMonths(tickOffset * (long) step)));
      case WORKDAYS -> {
        int daysPerWeek = Integer.bitCount(days);
        LocalDate date = toDate(origin).plusWeeks(Math.floorDiv(tickOffset, daysPerWeek));
        for (int remainingDays = Math.floorMod(tickOffset, daysPerWeek); remainingDays > 0; ) {
          date = date.plusDays(1);
          remainingDays -= Integer.bitCount(days & getWeekdayBit(date));
        }
        yield toTime(date);
      }
    };
  }

  /** A time as outputs write it: a number, or ISO 8601. */
  public String formatTime(double time) {
    if (kind == Kind.NUMBER) {
      return TextUtils.formatPlain(time, 15);
    }
    if (time >= MAX_EPOCH_SECONDS) {
      throw new InputException("the dates would pass the year 9999; ask for fewer rows");
    }
    var dateTime =
        LocalDateTime.ofInstant(Instant.ofEpochMilli(Math.round(1000 * time)), ZoneOffset.UTC);
    if (kind == Kind.CLOCK) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(dateTime);
    }
    boolean wholeDays =
        time % SECONDS_PER_DAY == 0 && (unit != Unit.FIXED || step % SECONDS_PER_DAY == 0);
    return wholeDays
        ? dateTime.toLocalDate().toString()
        : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(dateTime) + (utc ? "Z" : "");
  }

  /**
   * Returns the upper bound of the automatic lag search, which covers the usual seasonal period of
   * this frequency.
   */
  public int getDefaultMaxLags() {
    if (unit == Unit.MONTHS) {
      return step == 1 ? 13 : step < 12 ? 8 : 4;
    }
    if (kind == Kind.NUMBER || unit == Unit.WORKDAYS) {
      return 10;
    }
    return step < SECONDS_PER_DAY ? 25 : step == SECONDS_PER_DAY ? 14 : 8;
  }

  /** Returns the rows in a day, or 0 if the grid has no fixed duration. */
  public double getRowsPerDay() {
    return session != null
        ? session.rowCount
        : unit == Unit.FIXED && kind != Kind.NUMBER ? SECONDS_PER_DAY / step : 0;
  }

  /** Returns the rows in an hour, a day, a week and a year, where those can be seasons. */
  public List<Double> getSeasonalPeriods() {
    if (session != null) {
      return List.of((double) session.rowCount, (double) session.rowCount * Integer.bitCount(days));
    }
    DoubleStream periods =
        switch (unit) {
          case MONTHS -> DoubleStream.of(12 / step);
          case WORKDAYS ->
              DoubleStream.of(1, DAYS_PER_YEAR / 7).map(weeks -> weeks * Integer.bitCount(days));
          case FIXED ->
              kind == Kind.NUMBER
                  ? DoubleStream.of(Math.rint(1 / step))
                  : DoubleStream.of(
                          step < 300 ? 3600 : 0,
                          SECONDS_PER_DAY,
                          7 * SECONDS_PER_DAY,
                          DAYS_PER_YEAR * SECONDS_PER_DAY)
                      .map(seconds -> seconds / step);
        };
    return periods.filter(period -> period >= 2).boxed().toList();
  }

  /**
   * The day of a time, counted so that a daylight saving transition cannot move it across midnight.
   */
  LocalDate toDate(double time) {
    return LocalDate.ofEpochDay(Math.round((time - getTimeOfDay()) / SECONDS_PER_DAY));
  }

  LocalDate getGridDateInMonth(LocalDate month) {
    int direction = days == FIRST_WORKDAY ? 1 : -1;
    LocalDate date = month.withDayOfMonth(days == FIRST_WORKDAY ? 1 : month.lengthOfMonth());
    if (days > 0) {
      return date.withDayOfMonth(Math.min(days, date.getDayOfMonth()));
    }
    while (date.getDayOfWeek().compareTo(DayOfWeek.FRIDAY) > 0) {
      date = date.plusDays(direction);
    }
    return date;
  }

  static int getWeekdayBit(LocalDate date) {
    return 1 << (date.getDayOfWeek().getValue() - 1);
  }

  private long toMonthIndex(double time) {
    return toDate(time).getLong(ChronoField.PROLEPTIC_MONTH);
  }

  private long countWorkdaysBefore(LocalDate date) {
    // 1970 began on a Thursday.
    long weeks = Math.floorDiv(date.toEpochDay() + 3, 7);
    int earlierDaysMask = days & (getWeekdayBit(date) - 1);
    return weeks * Integer.bitCount(days) + Integer.bitCount(earlierDaysMask);
  }

  private double toTime(LocalDate date) {
    return (double) date.toEpochDay() * SECONDS_PER_DAY + getTimeOfDay();
  }

  private double getTimeOfDay() {
    return getTimeOfDay(origin);
  }

  static double getTimeOfDay(double time) {
    return time - Math.floor(time / SECONDS_PER_DAY) * SECONDS_PER_DAY;
  }
}
