package tempograph.io;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of times.
 *
 * @param values plain numbers, epoch seconds, or seconds since midnight, depending on {@code kind}
 * @param instants the rows that had a UTC offset and are stored in UTC; the others are in local
 *     time
 * @param offsetMinutes the UTC offset that each date was written with; empty if all are zero
 * @param dateOrder the order used for dates such as 03/01/2005; null if there were none
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of a large file must not be boxed.
public record TimestampColumn(
    Kind kind,
    double[] values,
    BitSet instants,
    short[] offsetMinutes,
    @Nullable DateOrder dateOrder) {
  /** In seconds. */
  static final int SECONDS_PER_DAY = 86_400;

  /** The input representation of the times. */
  public enum Kind {
    NUMBER,
    DATE,
    CLOCK;

    /** Formats a value of this kind so that {@link TimeColumnParser} can parse it. */
    public String formatTime(BigDecimal value) {
      if (this == NUMBER) {
        return value.stripTrailingZeros().toPlainString();
      }
      BigDecimal wholeSeconds = value.setScale(0, RoundingMode.FLOOR);
      long day = Math.floorDiv(wholeSeconds.longValue(), SECONDS_PER_DAY);
      LocalTime time =
          LocalTime.ofSecondOfDay(Math.floorMod(wholeSeconds.longValue(), SECONDS_PER_DAY));
      String timeOfDay =
          time
              + (time.getSecond() == 0 ? ":00" : "")
              + formatFraction(value.subtract(wholeSeconds));
      if (this == DATE) {
        return LocalDate.ofEpochDay(Math.min(day, LocalDate.MAX.toEpochDay())) + " " + timeOfDay;
      }
      return day == 0 ? timeOfDay : day + (day == 1 ? " day " : " days ") + timeOfDay;
    }

    /** The decimal point and digits; empty for zero. Faster than stripTrailingZeros. */
    private static String formatFraction(BigDecimal fraction) {
      String digits = fraction.toPlainString();
      int end = digits.length();
      while (end > 1 && (digits.charAt(end - 1) == '0' || digits.charAt(end - 1) == '.')) {
        end--;
      }
      return digits.substring(1, end);
    }
  }

  /** A row's time, in UTC if it had an offset. */
  public String formatTime(int row) {
    return kind.formatTime(BigDecimal.valueOf(values[row])) + (instants.get(row) ? "Z" : "");
  }

  /** A row's time with the offset that it was written with. */
  public String formatLocalTime(int row) {
    String offset =
        instants.get(row) ? ZoneOffset.ofTotalSeconds(getOffsetSeconds(row)).getId() : "";
    return kind.formatTime(BigDecimal.valueOf(getLocalValue(row))) + offset;
  }

  /** Whether any date was written with an offset other than that of UTC. */
  public boolean hasLocalOffsets() {
    return offsetMinutes.length > 0;
  }

  public int getOffsetSeconds(int row) {
    return offsetMinutes.length == 0 ? 0 : 60 * offsetMinutes[row];
  }

  /** A row's time as it was written, without its offset. */
  public double getLocalValue(int row) {
    return values[row] + getOffsetSeconds(row);
  }

  public TimestampColumn selectRows(int[] rows) {
    var selected = new double[rows.length];
    var selectedInstants = new BitSet();
    var offsets = new short[hasLocalOffsets() ? rows.length : 0];
    boolean hasOffset = false;
    for (int i = 0; i < rows.length; i++) {
      selected[i] = values[rows[i]];
      if (instants.get(rows[i])) {
        selectedInstants.set(i);
      }
      if (getOffsetSeconds(rows[i]) != 0) {
        offsets[i] = offsetMinutes[rows[i]];
        hasOffset = true;
      }
    }
    return new TimestampColumn(
        kind, selected, selectedInstants, hasOffset ? offsets : new short[0], dateOrder);
  }

  /** The rows of all {@code parts}, which have one kind and one date order. */
  public static TimestampColumn concatenate(List<TimestampColumn> parts) {
    double[] values =
        new double[parts.stream().mapToInt(part -> part.values.length).reduce(0, Math::addExact)];
    boolean hasOffsets = parts.stream().anyMatch(TimestampColumn::hasLocalOffsets);
    var offsetMinutes = new short[hasOffsets ? values.length : 0];
    var instants = new BitSet();
    int offset = 0;
    for (TimestampColumn part : parts) {
      System.arraycopy(part.values, 0, values, offset, part.values.length);
      if (part.hasLocalOffsets()) {
        System.arraycopy(part.offsetMinutes, 0, offsetMinutes, offset, part.values.length);
      }
      for (int row = part.instants.nextSetBit(0);
          row >= 0;
          row = part.instants.nextSetBit(row + 1)) {
        instants.set(offset + row);
      }
      offset += part.values.length;
    }
    return new TimestampColumn(
        parts.getFirst().kind, values, instants, offsetMinutes, parts.getFirst().dateOrder);
  }

  public static TimestampColumn ofNumbers(double[] values) {
    return ofLocalTimes(Kind.NUMBER, values);
  }

  /** A column in which no time has an offset. */
  public static TimestampColumn ofLocalTimes(Kind kind, double[] values) {
    return new TimestampColumn(kind, values, new BitSet(), new short[0], null);
  }
}
