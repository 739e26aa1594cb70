package tempograph.io;

import static tempograph.io.TimestampColumn.SECONDS_PER_DAY;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;
import tempograph.io.TimestampColumn.Kind;

/**
 * Parses one column of times as the library's results write them. Unlike an input, a prediction may
 * have a year above 9999.
 */
public final class OutputTimeParser {
  private final DateTimeParser parser = new DateTimeParser();
  private @Nullable Kind kind;
  private boolean hasOffsets;

  /** Returns a value as in {@link TimestampColumn#values}, or NaN for empty text. */
  public double parseTime(String text) {
    if (text.isEmpty()) {
      return Double.NaN;
    }
    long day;
    if (parser.parseDateTime(text)) {
      kind = Kind.DATE;
      day = parser.computeEpochDay();
    } else if (parser.parseTimeOfDay(text.substring(text.lastIndexOf(' ') + 1))) {
      String prefix = text.substring(0, Math.max(0, text.indexOf(' ')));
      kind = prefix.isEmpty() || text.contains(" day") ? Kind.CLOCK : Kind.DATE;
      day =
          kind == Kind.DATE
              ? LocalDate.parse(prefix).toEpochDay()
              : prefix.isEmpty() ? 0 : Long.parseLong(prefix);
    } else {
      kind = Kind.NUMBER;
      return Double.parseDouble(text);
    }
    hasOffsets |= parser.hasOffset;
    return (double) (day * SECONDS_PER_DAY - parser.offsetSeconds) + parser.secondOfDay;
  }

  /** Null until a time is parsed. */
  public @Nullable Kind getKind() {
    return kind;
  }

  /** Whether the times had UTC offsets, so that their values are in UTC. */
  public boolean hasOffsets() {
    return hasOffsets;
  }
}
