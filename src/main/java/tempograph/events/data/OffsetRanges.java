package tempograph.events.data;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import tempograph.io.InputException;
import tempograph.io.TimestampColumn;

/** The earliest and the latest row with each UTC offset, for each period of four weeks. */
public final class OffsetRanges {
  private static final double PERIOD_SECONDS = 4 * DurationOption.WEEK;
  private static final int MAX_CLOCK_CHANGE_SECONDS = 3600;

  private final TimestampColumn times;

  /** Pairs of row indices, sorted by the time of the first. */
  private final List<int[]> ranges;

  public OffsetRanges(TimestampColumn times, IntStream rows) {
    this.times = times;
    double[] values = times.values();
    var rangesByKey = new HashMap<Long, int[]>();
    long lastKey = Long.MIN_VALUE;
    var range = new int[2];
    for (var iterator = rows.iterator(); iterator.hasNext(); ) {
      int row = iterator.nextInt();
      long key =
          ((long) Math.floor(values[row] / PERIOD_SECONDS) << 20) + times.getOffsetSeconds(row);
      if (key != lastKey) {
        lastKey = key;
        range = rangesByKey.computeIfAbsent(key, _ -> new int[] {row, row});
      }
      range[0] = values[row] < values[range[0]] ? row : range[0];
      range[1] = values[row] > values[range[1]] ? row : range[1];
    }
    ranges =
        rangesByKey.values().stream()
            .sorted(Comparator.comparingDouble(pair -> values[pair[0]]))
            .toList();
  }

  /** The rows at the ends of the ranges. Any sample that includes them has the same ranges. */
  public IntStream streamBoundaryRows() {
    return ranges.stream().flatMapToInt(Arrays::stream);
  }

  boolean matchesZone(ZoneId zone) {
    return streamBoundaryRows()
        .allMatch(row -> zone.getRules().getOffset(getInstant(row)).equals(getOffset(row)));
  }

  /**
   * The offset if there is only one, or else a region with these offsets at these times. Among
   * several regions, it takes the rule for the next clock change that most of them share.
   */
  Optional<ZoneId> findZone() {
    ZoneOffset firstOffset = getOffset(ranges.getFirst()[0]);
    if (matchesZone(firstOffset)) {
      return Optional.of(firstOffset);
    }
    Instant end = getInstant(ranges.getLast()[1]);
    return ZoneId.getAvailableZoneIds().stream()
        .sorted()
        .map(ZoneId::of)
        .filter(this::matchesZone)
        .collect(groupingBy(zone -> findNextTransition(zone, end), TreeMap::new, toList()))
        .values()
        .stream()
        .max(Comparator.comparingInt(List::size))
        .map(List::getFirst);
  }

  private static Instant findNextTransition(ZoneId zone, Instant time) {
    ZoneOffsetTransition transition = zone.getRules().nextTransition(time);
    return transition == null ? Instant.MAX : transition.getInstant();
  }

  /** Throws if two offsets are in use at once, or differ by more than daylight saving does. */
  void checkSingleClock(String logName) {
    for (int index = 1; index < ranges.size(); index++) {
      int previous = ranges.get(index - 1)[1];
      int next = ranges.get(index)[0];
      int change = Math.abs(times.getOffsetSeconds(next) - times.getOffsetSeconds(previous));
      if (change > MAX_CLOCK_CHANGE_SECONDS || times.values()[next] <= times.values()[previous]) {
        throw new InputException(
            "%s has times with the offsets %s and %s in one sequence, so it shows no single local time; name the clock of the windows with `zone`, such as UTC"
                .formatted(logName, getOffset(previous), getOffset(next)));
      }
    }
  }

  private Instant getInstant(int row) {
    return Instant.ofEpochSecond((long) Math.floor(times.values()[row]));
  }

  private ZoneOffset getOffset(int row) {
    return ZoneOffset.ofTotalSeconds(times.getOffsetSeconds(row));
  }
}
