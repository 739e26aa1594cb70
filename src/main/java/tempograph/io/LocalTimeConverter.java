package tempograph.io;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Converts Unix seconds to local epoch seconds in a time zone. Not thread-safe. */
public final class LocalTimeConverter {
  private static final double MAX_EPOCH_SECONDS = 1e15;

  private final ZoneRules rules;

  // Cached interval between the zone transitions around the last instant; lookups are slow.
  private double intervalStart = Double.POSITIVE_INFINITY;
  private double intervalEnd;
  private int offset;
  private double overlapAtStart;
  private double overlapAtEnd;

  public LocalTimeConverter(ZoneId zone) {
    rules = zone.getRules();
  }

  /**
   * Returns the local time, made monotonic: in a daylight-saving overlap, each of the two
   * occurrences of the repeated hour maps to one half of it.
   */
  public double toLocalSeconds(double instant) {
    cacheInterval(instant);
    double localSeconds = instant + offset;
    if (instant < intervalStart + overlapAtStart) {
      return localSeconds + (intervalStart + overlapAtStart - instant) / 2;
    }
    if (instant > intervalEnd - overlapAtEnd) {
      return localSeconds - (instant - (intervalEnd - overlapAtEnd)) / 2;
    }
    return localSeconds;
  }

  /**
   * The result of {@link #toLocalSeconds} minus its instant. A time in a daylight-saving gap is
   * shifted forward.
   */
  public double getOffsetSeconds(double localSeconds) {
    var localTime = LocalDateTime.ofEpochSecond(toEpochSecond(localSeconds), 0, ZoneOffset.UTC);
    ZoneOffsetTransition transition = rules.getTransition(localTime);
    double offsetSeconds = rules.getOffset(localTime).getTotalSeconds();
    if (transition == null || transition.isGap()) {
      return offsetSeconds;
    }
    return offsetSeconds
        - (localSeconds - (double) transition.getDateTimeAfter().toEpochSecond(ZoneOffset.UTC));
  }

  /** The zone's offset from UTC at an instant in Unix seconds. */
  public ZoneOffset getOffsetAt(double instant) {
    return ZoneOffset.ofTotalSeconds(getOffsetSecondsAt(instant));
  }

  /** As {@link #getOffsetAt}, in seconds. */
  public int getOffsetSecondsAt(double instant) {
    cacheInterval(instant);
    return offset;
  }

  private void cacheInterval(double instant) {
    if (instant >= intervalStart && instant < intervalEnd) {
      return;
    }
    Instant second = Instant.ofEpochSecond(toEpochSecond(instant));
    ZoneOffsetTransition previous = rules.previousTransition(second.plusSeconds(1));
    ZoneOffsetTransition next = rules.nextTransition(second);
    offset = rules.getOffset(second).getTotalSeconds();
    intervalStart = previous == null ? Double.NEGATIVE_INFINITY : (double) previous.toEpochSecond();
    intervalEnd = next == null ? Double.POSITIVE_INFINITY : (double) next.toEpochSecond();
    overlapAtStart = previous == null ? 0 : getOverlapSeconds(previous);
    overlapAtEnd = next == null ? 0 : getOverlapSeconds(next);
  }

  private static long toEpochSecond(double seconds) {
    return (long) Math.clamp(Math.floor(seconds), -MAX_EPOCH_SECONDS, MAX_EPOCH_SECONDS);
  }

  private static double getOverlapSeconds(ZoneOffsetTransition transition) {
    return (double) Math.max(0, -transition.getDuration().toSeconds());
  }
}
