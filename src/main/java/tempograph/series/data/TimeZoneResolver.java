package tempograph.series.data;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import tempograph.io.LocalTimeConverter;
import tempograph.io.TimestampColumn;

/**
 * Puts rows of a day or more in local time, and finer rows in UTC, so that both are evenly spaced.
 */
final class TimeZoneResolver {
  private TimeZoneResolver() {}

  /**
   * Converts {@code times}.
   *
   * @param groups for each row, its series in a long table, or 0. The second occurrence of a local
   *     time in one group is the later one
   * @param modelGrid decides between local time and UTC, if it is not null
   */
  static TimestampColumn resolve(
      TimestampColumn times,
      @Nullable ZoneId zone,
      IntUnaryOperator groups,
      @Nullable TimeGrid modelGrid) {
    if (times.kind() != TimestampColumn.Kind.DATE || (zone == null && !times.hasLocalOffsets())) {
      return times;
    }
    double[] values = times.values();
    var local = new double[values.length];
    @Nullable LocalTimeConverter converter = zone == null ? null : new LocalTimeConverter(zone);
    Arrays.setAll(
        local,
        row ->
            converter != null && times.instants().get(row)
                ? values[row] + converter.getOffsetAt(values[row]).getTotalSeconds()
                : times.getLocalValue(row));
    boolean isLocal =
        modelGrid == null
            ? Arrays.stream(local)
                .allMatch(time -> (time - local[0]) % TimeGrid.SECONDS_PER_DAY == 0)
            : !modelGrid.utc();
    if (isLocal) {
      return new TimestampColumn(
          times.kind(), local, new BitSet(), new short[0], times.dateOrder());
    }
    if (zone == null) {
      return times;
    }
    var instants = new double[values.length];
    var seenInOverlap = new HashSet<List<Number>>();
    for (int row = 0; row < values.length; row++) {
      List<ZoneOffset> offsets = listOffsets(values[row], zone);
      boolean isLater =
          offsets.size() > 1 && !seenInOverlap.add(List.of(groups.applyAsInt(row), values[row]));
      instants[row] =
          values[row]
              - (times.instants().get(row) ? 0 : offsets.get(isLater ? 1 : 0).getTotalSeconds());
    }
    var allRows = new BitSet();
    allRows.set(0, values.length);
    return new TimestampColumn(times.kind(), instants, allRows, new short[0], times.dateOrder());
  }

  /** Returns the offsets of a local time: two in a daylight-saving overlap, and else one. */
  static List<ZoneOffset> listOffsets(double localSeconds, ZoneId zone) {
    var time = LocalDateTime.ofEpochSecond((long) Math.floor(localSeconds), 0, ZoneOffset.UTC);
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time);
    return offsets.isEmpty() ? List.of(zone.getRules().getOffset(time)) : offsets;
  }
}
