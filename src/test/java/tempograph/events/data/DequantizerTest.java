package tempograph.events.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static tempograph.events.data.LogFixture.formatSequences;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.ReadOptions;
import tempograph.events.Split;
import tempograph.events.Unit;
import tempograph.events.WindowOptions;
import tempograph.events.data.read.EventTable;

class DequantizerTest {
  private static final WindowOptions DAY = WindowOptions.DEFAULT.withWindow("day");
  private static final String HEADER = "sequence,time,type";

  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 60})
  void batchAtMidnightDoesNotChangeQuantization(int stepSeconds) {
    long midnight = 1_709_251_200;
    var times = new ArrayList<Object>();
    new Random(1)
        .longs(1000, 0, 30 * 86_400 / stepSeconds)
        .forEach(step -> times.add(midnight + step * stepSeconds));
    TimeQuantization expected = fixture.preprocess(DAY, times.toArray()).config().quantization();
    assertThat(expected.resolution()).isEqualTo(stepSeconds);

    times.addAll(Collections.nCopies(100_000, midnight + 9 * 86_400));
    assertThat(fixture.preprocess(DAY, times.toArray()).config().quantization())
        .isEqualTo(expected);
  }

  @Test
  void fewExactTimesAmongDatesKeepDailyResolution() {
    var times = new ArrayList<Object>(List.of("2024-01-05T10:11:12", "2024-01-09T01:02:03"));
    for (int day = 10; day < 30; day++) {
      times.addAll(Collections.nCopies(50, "2024-01-" + day));
    }
    assertThat(fixture.preprocess(DAY, times.toArray()).config().quantization().resolution())
        .isEqualTo(86_400);
  }

  @Test
  void preservesExactTimesOnlyInOtherLogs() {
    List<String> rows =
        List.of("1,1,a", "1,2.5,a", "1,4.123456789012,a", "1,6.98765432101,a", "1,6.98765432101,a");
    PreprocessedLog trainingLog =
        fixture.preprocess(
            WindowOptions.DEFAULT.withWindow("10").withResolution("1"), HEADER, rows);
    PreprocessingConfig config = trainingLog.config().withFingerprint(trainingLog.fingerprint());
    EventTable eventTable = fixture.readTable(ReadOptions.DEFAULT, HEADER, rows);
    assertThat(formatSequences(PreprocessedLog.apply(eventTable, config, _ -> {})))
        .isEqualTo(formatSequences(trainingLog));

    double[] dequantized = trainingLog.windows().all().getFirst().times();
    PreprocessedLog other = PreprocessedLog.apply(eventTable, config.withFingerprint(1), _ -> {});
    assertThat(other.windows().all().getFirst().times())
        .containsExactly(
            dequantized[0], dequantized[1], 4.123456789012, dequantized[3], dequantized[4])
        .isNotEqualTo(dequantized);
  }

  @Test
  void producesIncreasingTimesIndependentOfRowOrder() {
    for (int seed = 0; seed < 150; seed++) {
      var random = new Random(seed);
      double[] pool =
          random.doubles(1 + random.nextInt(60), 0, random.nextBoolean() ? 10 : 90).toArray();
      double step = new double[] {0, 0.1, 1, 10}[random.nextInt(4)];
      var rows = new ArrayList<String>();
      for (int row = 0; row < 80; row++) {
        double time = row == 0 ? 0 : pool[random.nextInt(pool.length)];
        time = step == 0 ? time : Math.rint(time / step) * step;
        rows.add(random.nextInt(4) + "," + time + "," + random.nextInt(3));
      }
      WindowOptions options = WindowOptions.DEFAULT.withWindow("10");
      PreprocessedLog log = fixture.preprocess(options, HEADER, rows);
      Collections.shuffle(rows, random);
      PreprocessedLog shuffled = fixture.preprocess(options, HEADER, rows);

      assertThat(shuffled.windows().all())
          .usingRecursiveComparison()
          .isEqualTo(log.windows().all());
      assertThat(shuffled.fingerprint()).isEqualTo(log.fingerprint());
      assertThat(WindowedLog.countEvents(log.windows().all())).as("seed %d", seed).isEqualTo(80);
      for (EventSequence sequence : log.windows().all()) {
        double previous = 0;
        for (double time : sequence.times()) {
          assertThat(time).isGreaterThan(previous).isLessThanOrEqualTo(sequence.end());
          previous = time;
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {86_400, 3600, 300, 60, 1, 0.001})
  void detectsResolutionOfTimestamps(double step) {
    Object[] times =
        new Random(1)
            .longs(2000, 0, (long) (4e7 / step))
            .mapToObj(
                tick -> Instant.ofEpochMilli(1_599_955_200_000L + tick * (long) (step * 1000)))
            .toArray();
    assertThat(fixture.preprocess(DAY, times).config().quantization().resolution()).isEqualTo(step);
  }

  @Test
  void distributesTiesUniformlyOverResolution() {
    Object[] times = Stream.generate(() -> "2020-01-01 00:00").limit(4000).toArray();
    double[] dequantized =
        fixture.preprocess(DAY.withResolution("1h"), times).windows().all().getFirst().times();
    for (int rank = 0; rank < dequantized.length; rank++) {
      assertThat(dequantized[rank]).isCloseTo(rank / 4000.0, within(0.03));
    }
  }

  @Test
  void keepsMillisecondsOfUnixTimes() {
    WindowOptions options = LogFixture.EXACT.withWindow("1m").withUnit(Unit.SECONDS);
    assertThat(
            formatSequences(
                fixture.preprocess(options, "1699999980.001", "1699999980.002", "1699999980.005")))
        .containsExactly("[0.001, 0.002, 0.005] until 0.005");
  }

  @Test
  void shiftsOnlyTiesWithoutResolution() {
    Object[] times = {0.0123456789, Math.E, Math.PI, Math.PI, Math.sqrt(30), Math.sqrt(50)};
    PreprocessedLog log = fixture.preprocess(WindowOptions.DEFAULT.withWindow("10"), times);
    double[] dequantized = log.windows().all().getFirst().times();
    assertThat(dequantized).contains(0.0123456789, Math.E, Math.sqrt(30), Math.sqrt(50));
    assertThat(dequantized[2]).isStrictlyBetween(Math.PI, dequantized[3]);
    assertThat(dequantized[3]).isLessThan(Math.PI + 0.1 * (Math.PI - Math.E));
  }

  @ParameterizedTest
  @ValueSource(strings = {"%.17g", "%.8f"})
  void resultIsIndependentOfTimeUnit(String format) {
    var random = new Random(5);
    var seconds = new ArrayList<String>();
    var hours = new ArrayList<String>();
    for (int row = 0; row < 400; row++) {
      int time = random.nextInt(7200);
      String sequence = Integer.toString(random.nextInt(10));
      for (int copy = random.nextInt(3); copy >= 0; copy--) {
        int type = random.nextInt(3);
        seconds.add(sequence + "," + time + "," + type);
        hours.add(sequence + "," + String.format(Locale.ROOT, format, time / 3600.0) + "," + type);
      }
    }
    DatasetSplits first =
        fixture
            .preprocess(WindowOptions.DEFAULT.withWindow("7200"), HEADER, seconds)
            .split(Split.RANDOM);
    DatasetSplits second =
        fixture
            .preprocess(WindowOptions.DEFAULT.withWindow("2"), HEADER, hours)
            .split(Split.RANDOM);
    for (int i = 0; i < first.training().size(); i++) {
      EventSequence inHours = second.training().get(i);
      assertThat(inHours.types()).isEqualTo(first.training().get(i).types());
      assertThat(Arrays.stream(inHours.times()).map(time -> 3600 * time).toArray())
          .containsExactly(first.training().get(i).times(), within(1e-4));
    }
  }

  @Test
  void reversesManualRounding() {
    var random = new Random(2);
    Object[] times =
        random
            .doubles(30_000, 0, 100 * 1440)
            .mapToObj(minute -> {
              double uniformSample = random.nextDouble();
              int step = uniformSample < 0.2 ? 60 : uniformSample < 0.5 ? 5 : 1;
              return Instant.ofEpochSecond(60L * step * Math.round(minute / step));
            })
            .toArray();
    PreprocessedLog log = fixture.preprocess(DAY, times);
    List<Double> fractions = log.config().quantization().roundingShares();
    assertThat(fractions.stream().mapToDouble(fraction -> fraction).toArray())
        .containsExactly(new double[] {0.5, 0.3, 0, 0, 0, 0.2}, within(0.02));
    assertThat(computeMaxMinuteFraction(log)).isLessThan(1.2 / 60);
    assertThat(fixture.notices).anyMatch(notice -> notice.contains("20% to 60 min"));
    assertThat(computeMaxMinuteFraction(fixture.preprocess(DAY.withResolution("1m"), times)))
        .isGreaterThan(0.2);
  }

  /** Noise that depended on later events would create bursts, which a model could learn. */
  @Test
  void roundedPoissonTimesHaveIndependentGaps() {
    var random = new Random(3);
    Object[] times =
        random
            .doubles(40_000, 0, 280 * 1440)
            .mapToObj(minute -> {
              int step = random.nextBoolean() ? 60 : 1;
              return Instant.ofEpochSecond(60L * step * Math.round(minute / step));
            })
            .toArray();
    var gapsByPreviousGap = new DoubleSummaryStatistics[4];
    Arrays.setAll(gapsByPreviousGap, _ -> new DoubleSummaryStatistics());
    double meanGap = 280 * 24 / 40_000.0;
    for (EventSequence day : fixture.preprocess(DAY, times).windows().all()) {
      double[] eventTimes = day.times();
      for (int event = 2; event < eventTimes.length; event++) {
        int before =
            (int) Math.min(2 * (eventTimes[event - 1] - eventTimes[event - 2]) / meanGap, 3);
        gapsByPreviousGap[before].accept((eventTimes[event] - eventTimes[event - 1]) / meanGap);
      }
    }

    assertThat(gapsByPreviousGap)
        .allSatisfy(gaps -> assertThat(gaps.getAverage()).isCloseTo(1, within(0.04)));
  }

  private static double computeMaxMinuteFraction(PreprocessedLog log) {
    var counts = new int[60];
    log.windows().all().stream()
        .flatMapToDouble(sequence -> Arrays.stream(sequence.times()))
        .forEach(hours -> counts[(int) (hours * 60) % 60]++);
    return (double) Arrays.stream(counts).max().orElseThrow() / Arrays.stream(counts).sum();
  }

  @Test
  void laterEventsDoNotShiftEarlierEvents() {
    var rows = new ArrayList<String>();
    new Random(4).ints(300, 0, 50).forEach(time -> rows.add("x," + time + ",a"));
    rows.add("x,99,a");
    PreprocessedLog before =
        fixture.preprocess(WindowOptions.DEFAULT.withWindow("100"), HEADER, rows);
    rows.addAll(List.of("x,50.5,a", "x,77.125,a", "x,99,a"));
    EventTable longer = fixture.readTable(ReadOptions.DEFAULT, HEADER, rows);
    PreprocessedLog after = PreprocessedLog.apply(longer, before.config(), _ -> {});
    assertThat(after.windows().all().getFirst().times())
        .startsWith(Arrays.copyOf(before.windows().all().getFirst().times(), 300));
  }
}
