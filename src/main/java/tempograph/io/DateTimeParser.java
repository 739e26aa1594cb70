package tempograph.io;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.List;

/**
 * Parses a date or time into fields. It is reused across rows and never throws, whereas trying JDK
 * formatters in turn would cost an exception for each format that does not match.
 */
final class DateTimeParser {
  private static final List<String> MONTHS =
      List.of(
          "january",
          "february",
          "march",
          "april",
          "may",
          "june",
          "july",
          "august",
          "september",
          "october",
          "november",
          "december");
  private static final List<String> WEEKDAYS =
      List.of("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday");
  private static final List<String> UTC_NAMES = List.of("z", "utc", "gmt");
  private static final List<String> DAYS = List.of("days");
  private static final List<String> AM_PM = List.of("am", "pm");

  static final long INVALID_DAY = Long.MIN_VALUE;
  static final int PLACEHOLDER_YEAR = 2000;
  static final int FIRST_TWO_DIGIT_YEAR = 1969;

  int year;
  int month;
  int day;

  /** The date is two numbers and then a year, so {@link #month} and {@link #day} may be swapped. */
  boolean monthFirstAssumed;

  /** The first field, if it and the last have two digits, so that it may be the year; else -1. */
  private int leadingYear;

  boolean dotted;
  double secondOfDay;
  boolean hasOffset;
  int offsetSeconds;

  private CharSequence text = "";
  private int position;
  private int digitCount;
  private boolean yearFirst;
  private boolean hasSeconds;
  private int lastDate = Integer.MIN_VALUE;
  private long lastEpochDay;

  /** Parses a date and an optional time of day. */
  boolean parseDateTime(CharSequence cell) {
    resetInput(cell);
    if (!consumeDate()) {
      return false;
    }
    if (position == text.length()) {
      return true;
    }
    // In "Mar 08 18:17:01", what looks like a two-digit year is the hour.
    boolean yearMayBeHour = peekChar() == ':' && digitCount == 2 && !yearFirst;
    boolean spaceBeforeYear = yearMayBeHour && TextUtils.isSpace(text.charAt(position - 3));
    return skipAny("Tt ,:_")
        && consumeTimeOfDay()
        && (!yearMayBeHour || (hasSeconds && !spaceBeforeYear));
  }

  /** Parses a month's name and a day in either order, and an optional time of day, as in syslog. */
  boolean parseDateTimeWithoutYear(CharSequence cell) {
    resetInput(cell);
    setYear(PLACEHOLDER_YEAR);
    skipWeekday();
    day = consumeDigits(2);
    skipAny("-/. ");
    month = consumeWord(MONTHS) + 1;
    if (day < 0) {
      skipAny("-/. ");
      day = consumeDigits(2);
    }
    return month > 0
        && day > 0
        && (position == text.length() || (skipAny(", ") && consumeTimeOfDay()));
  }

  /** Sets a date that was parsed elsewhere. */
  void setDate(LocalDate date) {
    setYear(date.getYear());
    month = date.getMonthValue();
    day = date.getDayOfMonth();
  }

  private void setYear(int knownYear) {
    year = knownYear;
    monthFirstAssumed = false;
    leadingYear = -1;
  }

  /** Parses a time of day, and leaves the date fields unchanged. */
  boolean parseTimeOfDay(CharSequence cell) {
    resetInput(cell);
    return consumeTimeOfDay();
  }

  /** Parses a spreadsheet's fraction of a day, such as 0.375, rounded to the second. */
  boolean parseDayFraction(CharSequence cell) {
    resetInput(cell);
    if (!consumeChar('0')) {
      return false;
    }
    if (consumeChar('.') || consumeChar(',')) {
      double fraction = consumeDigits(9);
      secondOfDay =
          Math.rint(
              TimestampColumn.SECONDS_PER_DAY * fraction / TextUtils.POWERS_OF_TEN[digitCount]);
      return fraction >= 0 && TextUtils.findEndOfDigits(text, position) == text.length();
    }
    return position == text.length();
  }

  /** Parses a time with a day offset, as pandas writes it: {@code 2 days 09:30:00}. */
  boolean parseTimeWithDayOffset(CharSequence cell) {
    resetInput(cell);
    int days = consumeDigits(6);
    boolean matched =
        days >= 0 && skipAny(" ") && consumeWord(DAYS) == 0 && skipAny(", ") && consumeTimeOfDay();
    secondOfDay += (double) days * TimestampColumn.SECONDS_PER_DAY;
    return matched;
  }

  /** The {@link #computeEpochDay(int, int, int)} of the date as it was read. */
  long computeEpochDay() {
    // Consecutive rows usually have the same date, so the last result is cached.
    int date = (year * 128 + month) * 128 + day;
    if (date != lastDate) {
      lastDate = date;
      lastEpochDay = computeEpochDay(year, month, day);
    }
    return lastEpochDay;
  }

  /** Whether the date has several readings, among which a {@link DateOrder} selects. */
  boolean dependsOnOrder() {
    return monthFirstAssumed || leadingYear >= 0;
  }

  /** The epoch day of the date with its fields in {@code order}, if it {@link #dependsOnOrder}. */
  long computeEpochDay(DateOrder order) {
    if (order == DateOrder.YMD && dependsOnOrder()) {
      return leadingYear < 0
          ? INVALID_DAY
          : computeEpochDay(expandYear(leadingYear), monthFirstAssumed ? day : month, year % 100);
    }
    return order == DateOrder.DMY && monthFirstAssumed
        ? computeEpochDay(year, /* month= */ day, /* day= */ month)
        : computeEpochDay();
  }

  /** Days since 1970, or {@link #INVALID_DAY}. */
  static long computeEpochDay(int year, int month, int day) {
    boolean valid =
        month >= 1 && month <= 12 && day >= 1 && day <= Month.of(month).length(Year.isLeap(year));
    return valid ? LocalDate.of(year, month, day).toEpochDay() : INVALID_DAY;
  }

  private void resetInput(CharSequence cell) {
    text = cell;
    position = 0;
    secondOfDay = 0;
    hasOffset = false;
    offsetSeconds = 0;
  }

  private void skipWeekday() {
    if (consumeWord(WEEKDAYS) >= 0) {
      skipAny(",. ");
    }
  }

  private boolean consumeDate() {
    monthFirstAssumed = false;
    yearFirst = false;
    leadingYear = -1;
    skipWeekday();
    month = consumeWord(MONTHS) + 1;
    if (month > 0) {
      skipAny(". -");
      day = consumeDigits(2);
      return skipAny(", -") && consumeYear();
    }
    int first = consumeDigits(4);
    int firstDigitCount = digitCount;
    yearFirst = digitCount == 4;
    dotted = peekChar() == '.';
    if (first < 0 || !skipAny("-/. ")) {
      return false;
    }
    month = consumeWord(MONTHS) + 1;
    boolean named = month > 0;
    if (!named) {
      month = consumeDigits(2);
    }
    if (yearFirst) {
      year = first;
      if (position == text.length() && !dotted) {
        day = 1;
        return true;
      }
      day = skipAny("-/. ") ? consumeDigits(2) : -1;
      return day > 0;
    }
    day = named ? first : month;
    month = named ? month : first;
    monthFirstAssumed = !named;
    boolean matched = skipAny("-/., ") && consumeYear();
    leadingYear = firstDigitCount == 2 && digitCount == 2 ? first : -1;
    return matched;
  }

  private boolean consumeYear() {
    year = consumeDigits(4);
    if (digitCount == 2) {
      year = expandYear(year);
    }
    return digitCount == 2 || digitCount == 4;
  }

  private static int expandYear(int twoDigitYear) {
    return FIRST_TWO_DIGIT_YEAR + Math.floorMod(twoDigitYear - FIRST_TWO_DIGIT_YEAR, 100);
  }

  private boolean consumeTimeOfDay() {
    int hour = consumeDigits(2);
    if (hour < 0 || !consumeChar(':')) {
      return false;
    }
    int minute = consumeDigits(2);
    if (digitCount != 2 || minute > 59) {
      return false;
    }
    hasSeconds = consumeChar(':');
    double second = hasSeconds ? consumeSeconds() : 0;
    skipAny(" ");
    int amPmIndex = consumeWord(AM_PM);
    if (amPmIndex >= 0) {
      if (hour > 12) {
        return false;
      }
      hour = hour % 12 + 12 * amPmIndex;
      skipAny(" ");
    }
    secondOfDay = hour * 3600 + minute * 60 + second;
    return second >= 0
        && secondOfDay <= TimestampColumn.SECONDS_PER_DAY
        && consumeOffset()
        && position == text.length();
  }

  private double consumeSeconds() {
    double wholeSeconds = consumeDigits(2);
    if (digitCount != 2 || wholeSeconds > 60) {
      return -1;
    }
    if (consumeChar('.') || consumeChar(',')) {
      double fraction = consumeDigits(9);
      return fraction < 0 ? -1 : wholeSeconds + fraction / TextUtils.POWERS_OF_TEN[digitCount];
    }
    return wholeSeconds;
  }

  private boolean consumeOffset() {
    hasOffset = consumeWord(UTC_NAMES) >= 0;
    int sign = consumeChar('+') ? 1 : consumeChar('-') ? -1 : 0;
    if (sign == 0) {
      return true;
    }
    hasOffset = true;
    int hours = consumeDigits(2);
    int minutes = consumeChar(':') || TextUtils.isDigit(peekChar()) ? consumeDigits(2) : 0;
    offsetSeconds = sign * (hours * 3600 + minutes * 60);
    return hours >= 0 && hours <= 18 && minutes >= 0 && minutes < 60;
  }

  /** Parses up to {@code maxDigitCount} digits; returns -1 if there is none. */
  private int consumeDigits(int maxDigitCount) {
    int value = 0;
    int next = position;
    for (int end = Math.min(position + maxDigitCount, text.length());
        next < end && TextUtils.isDigit(text.charAt(next));
        next++) {
      value = value * 10 + text.charAt(next) - '0';
    }
    digitCount = next - position;
    position = next;
    return digitCount == 0 ? -1 : value;
  }

  /** Matches one of {@code words} or a prefix of three or more letters; returns its index or -1. */
  private int consumeWord(List<String> words) {
    return peekChar() < 'A' ? -1 : matchLetters(words);
  }

  private int matchLetters(List<String> words) {
    int length = 0;
    while (position + length < text.length()
        && Character.isLetter(text.charAt(position + length))) {
      length++;
    }
    String found = text.subSequence(position, position + length).toString();
    for (int i = 0; length > 0 && i < words.size(); i++) {
      String word = words.get(i);
      if (length >= Math.min(3, word.length()) && found.regionMatches(true, 0, word, 0, length)) {
        position += length;
        return i;
      }
    }
    return -1;
  }

  private char peekChar() {
    return position < text.length() ? text.charAt(position) : '\0';
  }

  private boolean consumeChar(char expected) {
    boolean matched = peekChar() == expected;
    position += matched ? 1 : 0;
    return matched;
  }

  /** A space in {@code characters} stands for any white space. */
  private boolean skipAny(String characters) {
    int from = position;
    while (!TextUtils.isDigit(peekChar())
        && position < text.length()
        && characters.indexOf(TextUtils.isSpace(peekChar()) ? ' ' : peekChar()) >= 0) {
      position++;
    }
    return position > from;
  }
}
