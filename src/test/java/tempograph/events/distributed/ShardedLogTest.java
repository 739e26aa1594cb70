package tempograph.events.distributed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.FakeCluster;
import tempograph.events.Limits;
import tempograph.events.ReadOptions;
import tempograph.events.Split;
import tempograph.events.WindowOptions;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.LogFixture;
import tempograph.events.data.MarkEncoderSet;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogReader;
import tempograph.io.InputException;

class ShardedLogTest {
  private static final FakeCluster CLUSTER = new FakeCluster(3, 37);
  private static final ReadOptions PLAIN = ReadOptions.DEFAULT;
  private static final Instant SPRING = Instant.parse("2024-03-20T00:00:00Z");

  @TempDir Path directory;

  /** A function from a fraction in [0, 1] to a formatted time, and a suitable window. */
  private record TimeFormat(String window, Function<Double, Object> time) {}

  private static final List<TimeFormat> TIME_FORMATS =
      List.of(
          new TimeFormat("5", fraction -> 200 * fraction),
          new TimeFormat("5", fraction -> Math.round(200 * fraction)),
          new TimeFormat("2", fraction -> 3 * Math.round(60 * fraction)),
          new TimeFormat("30", fraction -> Math.round(300 * fraction) / 10.0),
          new TimeFormat("day", fraction -> createInstant(fraction, 1)),
          new TimeFormat("08:00-20:00", fraction -> createInstant(fraction, 60)),
          new TimeFormat(
              "08:00-20:00",
              fraction -> createInstant(fraction, Math.round(fraction * 1e6) % 2 == 0 ? 1800 : 60)),
          new TimeFormat(
              "day", fraction -> 25_569 + createInstant(fraction, 60).getEpochSecond() / 86_400.0),
          new TimeFormat("sequence", fraction -> createInstant(fraction, 60)),
          new TimeFormat("6h", fraction -> createInstant(fraction, 1).toEpochMilli()),
          new TimeFormat(
              "week", fraction -> createInstant(3 * fraction, 86_400).toString().substring(0, 10)));

  private static Instant createInstant(double fraction, int step) {
    return SPRING.plusSeconds(Math.round(fraction * 30 * 86_400 / step) * step);
  }

  @Test
  void matchesSingleProcessPartitionAndSplit() throws IOException {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 16 * TIME_FORMATS.size(); trial++) {
      TimeFormat format = TIME_FORMATS.get(trial % TIME_FORMATS.size());
      int groupCount = random.nextBoolean() || format.window.matches("30|sequence") ? 12 : 0;
      var text =
          new StringBuilder("time,type,size,colour" + (groupCount > 0 ? ",sequence\n" : "\n"));
      for (int row = random.nextInt(40, 400); row > 0; row--) {
        text.append(format.time.apply(random.nextDouble()))
            .append("," + List.of("a", "a", "A", "b10", "b2", "b2", "c", "").get(random.nextInt(8)))
            .append("," + (random.nextInt(9) == 0 ? "" : random.nextInt(99)))
            .append("," + List.of("red", "blue", "").get(random.nextInt(3)))
            .append(groupCount > 0 ? ",s" + random.nextInt(groupCount) + "\n" : "\n");
      }
      ReadOptions readOptions = random.nextBoolean() ? PLAIN : PLAIN.withMarks("size", "colour");
      readOptions = random.nextInt(4) == 0 ? readOptions.withTopTypes(2) : readOptions;
      WindowOptions windowOptions = WindowOptions.DEFAULT.withWindow(format.window);
      if (random.nextBoolean() && !format.window.equals("30")) {
        windowOptions = windowOptions.withSplit(random.nextBoolean() ? Split.TIME : Split.RANDOM);
      }
      if (random.nextBoolean() && !format.window.matches("\\d+")) {
        windowOptions = windowOptions.withZone(ZoneId.of("Europe/Berlin"));
      }
      assertSameAsLocal(
          text.toString(), readOptions, windowOptions, random.nextBoolean() ? 1000 : 100);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Europe/Berlin", "Europe/London", "Europe/Berlin Asia/Tokyo"})
  void followsOffsetsAcrossParts(String zoneNames) throws IOException {
    var random = new SplittableRandom(1);
    var text = new StringBuilder("time,type,sequence\n");
    for (String zoneName : zoneNames.split(" ", -1)) {
      random
          .doubles(200)
          .mapToObj(fraction -> createInstant(fraction, 1).atZone(ZoneId.of(zoneName)))
          .forEach(time -> text.append(time.toOffsetDateTime() + ",a," + zoneName + "\n"));
    }
    for (int sampleRows : new int[] {20, 1000}) {
      assertSameAsLocal(
          text.toString(), PLAIN, WindowOptions.DEFAULT.withWindow("day"), sampleRows);
    }
  }

  @Test
  void advancesYearAcrossParts() throws IOException {
    var text = new StringBuilder("time,type\n");
    for (int row = 0; row < 200; row++) {
      text.append(
          "%s %02d:00:00,a\n"
              .formatted(row < 100 ? "Dec " + (22 + row / 10) : "Jan " + (row / 10 - 9), row % 10));
    }
    assertSameAsLocal(text.toString(), PLAIN.withYear(2023), WindowOptions.DEFAULT, 1000);
  }

  @Test
  void sharesDateOrderAcrossPartsIncludingBlankOnes() throws IOException {
    var text = new StringBuilder("time,type\n" + "01/01/2024 10:00,\n".repeat(40));
    for (int row = 0; row < 140; row++) {
      text.append("%02d/03/2024 %02d:00,a\n".formatted(1 + row / 10, row % 10));
    }
    assertSameAsLocal(text.toString(), PLAIN, WindowOptions.DEFAULT, 1000);
  }

  @ParameterizedTest
  @ValueSource(strings = {".,", ",."})
  void sharesDecimalMarkAcrossParts(String marks) throws IOException {
    char thousands = marks.charAt(0);
    var text = new StringBuilder("time;type;size\n");
    for (int row = 0; row < 140; row++) {
      String fraction = row == 139 ? marks.charAt(1) + "5" : "";
      String number = "%d%c%03d%s".formatted(1 + row, thousands, 7 * row, fraction);
      text.append(number + ";a;" + number + "\n");
    }
    assertSameAsLocal(
        text.toString(), PLAIN.withMarks("size"), WindowOptions.DEFAULT.withWindow("5000"), 1000);
  }

  @Test
  void fitsMarkEncodersWithoutHeldOutRows() {
    // Every part starts with late rows, so a sample of first rows is mostly held-out data.
    var text = new StringBuilder("time,type,size\n");
    for (int row = 0; row < 370; row++) {
      int time = 10 * (36 - row % 37) + row / 37;
      text.append(time + ",a," + (time < 220 ? row % 5 : 1000 + row) + "\n");
    }
    WindowOptions windowOptions = LogFixture.EXACT.withWindow("10").withSplit(Split.TIME);
    ShardedColumns columns = readShards(text.toString(), PLAIN.withMarks("size"));

    MarkEncoderSet marks =
        ShardedLog.fit(columns, windowOptions, 7, 3, 100, _ -> {}).config().marks();

    for (int key = 0; key < 200; key++) {
      assertThat(marks.draw(0, key).cells().getFirst()).isBetween("0", "4").hasSize(1);
    }
  }

  @Test
  void reportsCauseOfInvalidInput() {
    String rows = "time,type\n" + "1,a\n".repeat(37);
    assertThatThrownBy(() -> readShards(rows + "soon,a\n", PLAIN))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("part 1, line 2: cannot read 'soon'");
    assertThatThrownBy(() -> fitShards(rows + "2024-01-01,a\n", WindowOptions.DEFAULT, 100))
        .hasMessageContaining("write all times the same way");
    assertThatThrownBy(() -> fitShards(rows, WindowOptions.DEFAULT, 10))
        .hasMessageContaining("give `window`");
    assertThatThrownBy(() -> fitShards(rows, WindowOptions.DEFAULT.withWindow("5"), 100))
        .hasMessageContaining("training needs at least 3");
    String manyTypes =
        IntStream.rangeClosed(0, Limits.TYPES)
            .mapToObj(i -> i + ",t" + i + "\n")
            .collect(Collectors.joining());
    assertThatThrownBy(() -> readShards("time,type\n" + manyTypes, PLAIN))
        .hasMessageContaining("`topTypes`");
  }

  private static ShardedColumns readShards(String text, ReadOptions readOptions) {
    return ShardedColumns.read(
        "log", CLUSTER.open(List.of(text), List.of()), readOptions, CLUSTER.count(), _ -> {});
  }

  private static ShardedLog fitShards(String text, WindowOptions windowOptions, long sampleRows) {
    return ShardedLog.fit(
        readShards(text, PLAIN), windowOptions, 7, CLUSTER.count(), sampleRows, _ -> {});
  }

  private void assertSameAsLocal(
      String text, ReadOptions readOptions, WindowOptions windowOptions, long sampleRows)
      throws IOException {
    EventTable localTable =
        LogReader.read(
            Files.writeString(directory.resolve("log.csv"), text), readOptions, null, _ -> {});
    ShardedColumns columns = readShards(text, readOptions);
    ShardedLog sharded =
        ShardedLog.fit(columns, windowOptions, 7, CLUSTER.count(), sampleRows, _ -> {});
    PreprocessedLog local = PreprocessedLog.apply(localTable, sharded.config(), _ -> {});

    assertThat(columns.types())
        .usingElementComparator(String.CASE_INSENSITIVE_ORDER)
        .isEqualTo(localTable.types().names());
    assertThat(columns.skippedRows()).isEqualTo(localTable.skippedRows());
    assertThat(columns.origin().options()).isEqualTo(localTable.origin().options());
    assertThat(sharded.fingerprint()).isEqualTo(local.fingerprint());
    if (localTable.size() <= sampleRows) {
      assertThat(sharded.config())
          .isEqualTo(PreprocessedLog.fit(localTable, windowOptions, 7, _ -> {}).config());
    }
    List<DatasetSplits> shardSplits = sharded.partitions().collect(ShardedLog.Share::parts);
    for (Function<DatasetSplits, List<EventSequence>> part :
        List.<Function<DatasetSplits, List<EventSequence>>>of(
            DatasetSplits::training, DatasetSplits::validation, DatasetSplits::test)) {
      assertThat(sumWeightsBySequence(shardSplits.stream().map(part).flatMap(List::stream)))
          .as(sharded.config().toString())
          .isEqualTo(sumWeightsBySequence(part.apply(local.split(windowOptions.split())).stream()));
    }
  }

  /** Each distinct sequence with its weight. */
  private static Map<String, Double> sumWeightsBySequence(Stream<EventSequence> sequences) {
    return sequences.collect(
        Collectors.toMap(
            sequence ->
                Arrays.deepToString(
                    new Object[] {
                      sequence.times(),
                      sequence.types(),
                      sequence.marks(),
                      sequence.end(),
                      sequence.origin(),
                      sequence.contextCount()
                    }),
            EventSequence::weight,
            Double::sum));
  }
}
