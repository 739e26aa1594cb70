package tempograph.io;

import static tempograph.io.DateTimeParser.INVALID_DAY;
import static tempograph.io.TimestampColumn.SECONDS_PER_DAY;

import java.util.Arrays;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tempograph.io.table.TableReader;

/**
 * Resolves the order of the fields in a column's dates. One unambiguous row determines day against
 * month for all rows. The order YMD is never inferred, but a column that suggests it is refused.
 */
final class DateOrderResolver {
  private final DateTimeParser parser;
  private @Nullable DateOrder order;
  private String orderSource = "`dateOrder`";
  private @Nullable TableReader orderTable;
  private boolean dotted;
  private @Nullable InputException ambiguityError;

  /** For each row read before the date order is known: the days to add if it is DMY. */
  private short[] dayFirstShift = new short[0];

  /** Whether the order is inferred, and every date so far is also valid with its year first. */
  private boolean mayBeYearFirst;

  private @Nullable InputException yearFirstError;
  private boolean hasMonthNames;
  private boolean allEndInOne = true;
  private final LongSummaryStatistics yearFirstDays = new LongSummaryStatistics();
  private final LongSummaryStatistics parsedDays = new LongSummaryStatistics();
  private final LongSummaryStatistics swappedDays = new LongSummaryStatistics();

  /** If {@code order} is null, it is inferred from the rows. */
  DateOrderResolver(DateTimeParser parser, @Nullable DateOrder order) {
    this.parser = parser;
    this.order = order;
    mayBeYearFirst = order == null;
  }

  @Nullable DateOrder getOrder() {
    return order;
  }

  /** The epoch day of the date that the parser has just read from {@code cell}. */
  long resolveEpochDay(TableReader table, CharSequence cell, int row) {
    long parsedDay = parser.computeEpochDay();
    if (parsedDay != INVALID_DAY && !parser.dependsOnOrder()) {
      return parsedDay;
    }
    if (order == DateOrder.YMD && parser.dependsOnOrder()) {
      long day = parser.computeEpochDay(order);
      if (day == INVALID_DAY) {
        throw table.error(
            "'%s' is no date in the `dateOrder` ymd".formatted(TextUtils.excerpt(cell)));
      }
      return day;
    }
    long swappedDay = parser.computeEpochDay(DateOrder.DMY);
    if (parsedDay == INVALID_DAY && swappedDay == INVALID_DAY) {
      boolean validYearFirst = parser.computeEpochDay(DateOrder.YMD) != INVALID_DAY;
      throw table.error(
          "the calendar has no date '%s'%s"
              .formatted(
                  TextUtils.excerpt(cell),
                  validYearFirst ? "; if the year comes first, give `dateOrder` ymd" : ""));
    }
    if (mayBeYearFirst) {
      recordYearFirstReading(table, cell, parsedDay, swappedDay);
    }
    if (parsedDay == INVALID_DAY || swappedDay == INVALID_DAY) {
      recordOrder(table, parsedDay == INVALID_DAY ? DateOrder.DMY : DateOrder.MDY, cell);
    } else if (order == null && parsedDay != swappedDay) {
      recordAmbiguousDate(table, cell, row, (short) (swappedDay - parsedDay));
    }
    return order == DateOrder.DMY ? swappedDay : parsedDay;
  }

  private void recordYearFirstReading(
      TableReader table, CharSequence cell, long parsedDay, long swappedDay) {
    long day = parser.computeEpochDay(DateOrder.YMD);
    mayBeYearFirst = day != INVALID_DAY;
    if (yearFirstError == null) {
      yearFirstError =
          table.error(
              "'%s' can start or end with its year, and the other rows do not settle it;"
                      .formatted(TextUtils.excerpt(cell))
                  + " give `dateOrder` ymd, `dateOrder` dmy or `dateOrder` mdy");
    }
    hasMonthNames |= !parser.monthFirstAssumed;
    allEndInOne &= parser.year == 2001;
    yearFirstDays.accept(day);
    parsedDays.accept(parsedDay == INVALID_DAY ? swappedDay : parsedDay);
    swappedDays.accept(swappedDay == INVALID_DAY ? parsedDay : swappedDay);
  }

  private void recordOrder(TableReader table, DateOrder cellOrder, CharSequence cell) {
    if (order == null) {
      order = cellOrder;
      orderSource = "line " + table.line();
      orderTable = table;
    } else if (order != cellOrder) {
      throw table.error(
          "'%s' is in the order %s, but %s%s says %s"
              .formatted(
                  TextUtils.excerpt(cell),
                  cellOrder.name().toLowerCase(Locale.ROOT),
                  orderSource,
                  orderTable == null || orderTable.equals(table) ? "" : " of " + orderTable.file(),
                  order.name().toLowerCase(Locale.ROOT)));
    }
  }

  private void recordAmbiguousDate(TableReader table, CharSequence cell, int row, short shift) {
    if (ambiguityError == null) {
      dotted = parser.dotted;
      ambiguityError =
          table.error(
              "'%s' can be day first or month first, and no row settles it;".formatted(cell)
                  + " give `dateOrder` dmy or `dateOrder` mdy");
    }
    if (row >= dayFirstShift.length) {
      dayFirstShift = Arrays.copyOf(dayFirstShift, 2 * row + 1);
    }
    dayFirstShift[row] = shift;
  }

  /**
   * Returns {@code seconds} in the final order. An open order is resolved if only one reading
   * passes {@code plausible}.
   */
  double[] finish(double[] seconds, Predicate<double[]> plausible) {
    if (order == null && ambiguityError != null) {
      boolean dayFirstFits = plausible.test(computeDayFirstSeconds(seconds));
      if (dayFirstFits != plausible.test(seconds)) {
        order = dayFirstFits ? DateOrder.DMY : DateOrder.MDY;
      } else if (dotted) {
        // Dot-separated dates such as 03.01.2005 are conventionally DMY.
        order = DateOrder.DMY;
      } else {
        throw mayBeYearFirst && yearFirstError != null ? yearFirstError : ambiguityError;
      }
    }
    double[] result = order == DateOrder.DMY ? computeDayFirstSeconds(seconds) : seconds;
    if (yearFirstError != null && isLikelyYearFirst() && !plausible.test(result)) {
      throw yearFirstError;
    }
    return result;
  }

  /**
   * Taking days for years spreads a month over three decades, so the wrong reading has the longer
   * span. The exception is a column of first days of months, which would all fall in 2001.
   */
  private boolean isLikelyYearFirst() {
    long yearFirstSpan = yearFirstDays.getMax() - yearFirstDays.getMin();
    LongSummaryStatistics days = order == DateOrder.DMY ? swappedDays : parsedDays;
    long span = days.getMax() - days.getMin();
    // On a tie, 17-Mar-04 keeps its conventional reading.
    return mayBeYearFirst
        && (hasMonthNames ? yearFirstSpan < span : yearFirstSpan <= span || allEndInOne);
  }

  private double[] computeDayFirstSeconds(double[] seconds) {
    double[] shifted = seconds.clone();
    for (int row = 0; row < Math.min(seconds.length, dayFirstShift.length); row++) {
      shifted[row] += (double) dayFirstShift[row] * SECONDS_PER_DAY;
    }
    return shifted;
  }
}
