package tempograph.io.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.io.MemoryFiles;
import tempograph.io.TimeColumnParser;
import tempograph.io.TimestampColumn.Kind;

class MemoryTableTest {
  private static TableReader openColumn(MemoryColumn column, int rowCount) {
    Path name = Path.of("frame");
    return MemoryFiles.callWithContents(
        Map.of(name, new MemoryTable(List.of("x"), rowCount, _ -> column)),
        () -> TableReader.open(name, List.of()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1_000, 1_000_000, 1_000_000_000})
  void readsZonedTimesBitForBitAsTheirText(int ticksPerSecond) {
    ZoneId zone = ZoneId.of("Australia/Adelaide");
    long bound = 2_000_000_000L * ticksPerSecond;
    long[] ticks = new SplittableRandom(2).longs(500, -bound, bound).toArray();
    try (TableReader table =
        openColumn(
            new MemoryColumn.Times(ticks, ticksPerSecond, CellType.INSTANT, zone), ticks.length)) {
      var typed = new TimeColumnParser(table, null);
      for (long tick : ticks) {
        table.next();
        typed.addCell(0);
        Instant expected =
            Instant.EPOCH.plus(tick * (1_000_000_000 / ticksPerSecond), ChronoUnit.NANOS);
        assertThat(Instant.parse(table.cell(0).replace(' ', 'T'))).isEqualTo(expected);
        assertThat(table.getValue(0))
            .isEqualTo(TimeColumnParser.parse("", expected.toString(), Kind.DATE, null));
      }
      var times = typed.finish();
      for (int row = 0; row < ticks.length; row++) {
        Instant instant = Instant.ofEpochSecond(Math.floorDiv(ticks[row], ticksPerSecond));
        assertThat(times.getOffsetSeconds(row))
            .isEqualTo(zone.getRules().getOffset(instant).getTotalSeconds());
      }
    }
  }

  /** More rows and more distinct values than the cache of texts has entries. */
  @Test
  void formatsEveryIntegerExactly() {
    long[] values =
        new SplittableRandom(3).longs(20_000, 0, 9000).map(id -> Long.MAX_VALUE - id).toArray();
    var isMissing = new boolean[values.length];
    isMissing[15_000] = true;
    try (TableReader table =
        openColumn(new MemoryColumn.Integers(values, isMissing), values.length)) {
      for (int row = 0; row < values.length; row++) {
        assertThat(table.next()).isTrue();
        assertThat(table.cell(0)).isEqualTo(isMissing[row] ? "" : Long.toString(values[row]));
      }
      assertThat(table.next()).isFalse();
    }
  }
}
