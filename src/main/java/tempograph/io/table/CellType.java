package tempograph.io.table;

import java.math.BigDecimal;
import tempograph.io.TimestampColumn.Kind;

/** A column's type according to the file's schema. */
public enum CellType {
  TEXT,
  NUMBER,
  /** Seconds since 1970 in local time. */
  DATE,
  /** Seconds since 1970 in UTC. */
  INSTANT,
  /** Seconds since midnight, or a duration, which may exceed a day. */
  CLOCK;

  static final long SECONDS_PER_DAY = 86_400;
  static final long NANOS_PER_SECOND = 1_000_000_000;

  /** A time of this type in seconds, bit-identical to the result of parsing its text. */
  double computeTimeValue(long seconds, long nanos) {
    long secondOfDay = this == CLOCK ? seconds : Math.floorMod(seconds, SECONDS_PER_DAY);
    // Summed in the same order as in DateTimeParser.
    double secondOfMinute = (double) (secondOfDay % 60) + (double) nanos / NANOS_PER_SECOND;
    return (double) (seconds - secondOfDay)
        + ((double) (secondOfDay - secondOfDay % 60) + secondOfMinute);
  }

  /** Formats a time of this type as in a CSV file. */
  String formatTime(long seconds, long nanos) {
    BigDecimal time = BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(nanos, 9));
    return (this == CLOCK ? Kind.CLOCK : Kind.DATE).formatTime(time) + (this == INSTANT ? "Z" : "");
  }
}
