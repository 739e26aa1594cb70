package tempograph.events.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.events.data.LogFixture.EXACT;
import static tempograph.events.data.LogFixture.formatSequences;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.events.ReadOptions;
import tempograph.events.Split;
import tempograph.events.Unit;
import tempograph.events.WindowOptions;
import tempograph.events.data.read.EventTable;
import tempograph.io.InputException;

class WindowPartitionerTest {
  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  @Test
  void observesPartialFirstWindowFromItsFirstEventAndTruncatesLast() {
    PreprocessedLog log = fixture.preprocess(EXACT.withWindow("10"), 7, 8, 9, 12, 15, 51, 63);
    assertThat(formatSequences(log))
        .containsExactly(
            "[7.0, 8.0, 9.0] until 10.0",
            "[2.0, 5.0] until 10.0",
            "[1.0] until 10.0",
            "[3.0] until 3.0",
            "[] until 10.0 x3");
    assertThat(log.windows().all().getFirst().origin()).isStrictlyBetween(0.0, 7.0);
  }

  @Test
  void dropsPartialFirstWindowWithoutContinuity() {
    PreprocessingConfig config =
        fixture.preprocess(EXACT.withWindow("10"), 7, 12).config().withContinuity(Continuity.NONE);
    EventTable table =
        fixture.readTable(ReadOptions.DEFAULT, "time,type", List.of("7,a", "12,a", "15,a"));
    assertThat(formatSequences(PreprocessedLog.apply(table, config, fixture.notices::add)))
        .containsExactly("[2.0, 5.0] until 5.0");
    assertThat(fixture.notices)
        .anyMatch(notice -> notice.startsWith("Left out 1 event in the first"));
  }

  @Test
  void wholeSequenceWindowsBeginAtTheirFirstEvent() {
    List<String> rows =
        List.of(
            "x,2024-01-06 23:00,a",
            "x,2024-01-09 01:00,a",
            "y,2024-02-01 08:00,a",
            "y,2024-02-01 09:30,a",
            "z,2024-03-01 08:00,a",
            "z,2024-03-01 10:00,a",
            "single,2024-03-01 08:00,a");
    PreprocessedLog log =
        fixture.preprocess(EXACT.withWindow("sequence"), "sequence,time,type", rows);
    assertThat(formatSequences(log))
        .containsExactly("[50.0] until 50.0", "[1.5] until 1.5", "[2.0] until 2.0");
    assertThat(formatSequences(log.split(null).test())).containsExactly("[2.0] until 2.0");
    assertThat(log.config().length()).isEqualTo(50);
    assertThat(fixture.notices)
        .anyMatch(notice -> notice.startsWith("Left out 1 sequence with only one"));
  }

  @Test
  void retainsCompleteFirstWindow() {
    assertThat(formatSequences(fixture.preprocess(EXACT.withWindow("10"), 10.05, 22)))
        .containsExactly("[0.05] until 10.0", "[2.0] until 2.0");
  }

  @Test
  void runLengthEncodesEmptyWindows() {
    assertThat(formatSequences(fixture.preprocess(EXACT.withWindow("1"), 0.0001, 1e9 + 1.5)))
        .endsWith("[] until 1.0 x1000000000");
  }

  @Test
  void countsEmptyWindowsPerSequence() {
    List<String> rows = List.of("x,0.01,a", "x,25,a", "y,41,a", "y,72,a");
    assertThat(
            formatSequences(fixture.preprocess(EXACT.withWindow("10"), "sequence,time,type", rows)))
        .containsExactly(
            "[0.01] until 10.0",
            "[5.0] until 10.0",
            "[1.0] until 10.0",
            "[2.0] until 2.0",
            "[] until 10.0 x3");
  }

  @Test
  void excludesEventsOutsideDailyHours() {
    PreprocessedLog log =
        fixture.preprocess(
            EXACT.withWindow("08:00-23:00"),
            "2020-01-01 03:00",
            "2020-01-01 09:30",
            "2020-01-02 23:00",
            "2020-01-03 22:00",
            "2020-01-04 01:00");
    assertThat(formatSequences(log))
        .containsExactly("[1.5] until 15.0", "[14.0] until 15.0", "[] until 15.0");
    assertThat(fixture.notices).contains("Left out 3 events outside 08:00-23:00");
    assertThat(log.config().formatBoundary(1, 5)).isEqualTo("11:00");
  }

  @Test
  void dailyHoursMaySpanMidnight() {
    PreprocessedLog log =
        fixture.preprocess(
            EXACT.withWindow("22:00-06:00").withUnit(Unit.MINUTES),
            "2020-01-01 12:00",
            "2020-01-01 23:00",
            "2020-01-02 02:00",
            "2020-01-02 12:00");
    assertThat(formatSequences(log)).containsExactly("[60.0, 240.0] until 480.0");
    assertThat(log.config().formatBoundary(3, 4)).isEqualTo("04:00");
  }

  @Test
  void weeksStartOnMondayForDatesAndAllUnixTimeUnits() {
    List<String> dates =
        List.of("2024-01-06T00:00:00Z", "2024-01-09T01:00:00Z", "2024-01-15T02:00:00Z");
    PreprocessedLog log = fixture.preprocess(EXACT.withWindow("week"), dates.toArray());
    assertThat(formatSequences(log))
        .containsExactly("[120.0] until 168.0", "[25.0] until 168.0", "[2.0] until 2.0");
    assertThat(log.config().formatBoundary(1, 7)).isEqualTo("Tue 00:00");
    assertThat(log.config().formatBoundary(7, 7)).isEqualTo("Sun 24:00");
    for (long ticks : new long[] {1, 1000, 1_000_000, 1_000_000_000}) {
      Object[] unix = dates.stream().map(d -> Instant.parse(d).getEpochSecond() * ticks).toArray();
      assertThat(formatSequences(fixture.preprocess(EXACT.withWindow("week"), unix)))
          .isEqualTo(formatSequences(log));
    }
  }

  @Test
  void timesWithinOneWindowAreRelativeToItsStart() {
    List<String> rows = List.of("10,604800,a", "2,3600,a", "10,500400,a");
    PreprocessedLog log = fixture.preprocess(EXACT.withWindow("week"), "sequence,time,type", rows);
    assertThat(formatSequences(log))
        .containsExactly("[1.0] until 168.0", "[139.0, 168.0] until 168.0");
    assertThat(
            formatSequences(
                fixture.preprocess(
                    EXACT.withWindow("30"), "sequence,time,type", List.of("x,65,a"))))
        .containsExactly("[5.0] until 30.0");
  }

  @Test
  void acceptsDatesAsSequenceNamesForTimesOfDay() {
    List<String> rows = List.of("2020-01-01,7:00,a", "2020-01-02,9:00,a", "2020-01-02,23:30,a");
    assertThat(
            formatSequences(
                fixture.preprocess(EXACT.withWindow("08:00-23:00"), "sequence,time,type", rows)))
        .containsExactly("[1.0] until 15.0", "[] until 15.0");
  }

  @Test
  void usesLocalTimeAcrossDaylightSavingTransition() {
    PreprocessedLog log =
        fixture.preprocess(
            EXACT.withWindow("day").withZone(ZoneId.of("America/New_York")),
            "2021-11-06T00:06:00-04:00",
            "2021-11-07T01:45:00-04:00",
            "2021-11-07T01:15:00-05:00",
            "2021-11-07T17:00:00Z",
            "2021-11-08 09:00");
    assertThat(formatSequences(log))
        .containsExactly("[0.1] until 24.0", "[1.375, 1.625, 12.0] until 24.0", "[9.0] until 9.0");
  }

  @ParameterizedTest
  @CsvSource({
    "400,3000,week",
    "60,3000,day",
    "150,60000,day",
    "25,60000,day",
    "2,3000,1h",
    "12,80,day"
  })
  void selectsWindowWithEnoughSequences(int dayCount, int eventCount, String window) {
    Object[] times =
        new Random(1)
            .longs(eventCount, 1_600_000_000, 1_600_000_000 + dayCount * 86_400L)
            .boxed()
            .toArray();
    fixture.preprocess(WindowOptions.DEFAULT, times);
    assertThat(fixture.notices).contains("Chose `window` " + window);
  }

  @Test
  void selectsRoundWindowForNumericTimes() {
    fixture.preprocess(
        WindowOptions.DEFAULT, new Random(1).doubles(2000, 0, 700).boxed().toArray());
    List<String> rows =
        IntStream.range(0, 20).mapToObj(i -> i % 4 + "," + 1.578 * i + ",a").toList();
    fixture.preprocess(WindowOptions.DEFAULT, "sequence,time,type", rows);
    assertThat(fixture.notices).contains("Chose `window` 20", "Chose `window` 30");
  }

  @ParameterizedTest
  @CsvSource({
    "day,day",
    "24H,day",
    "7d,week",
    "1.5h,90m",
    "8:00 - 23:00,08:00-23:00",
    "2 weeks,2w",
    "0.5,0.5"
  })
  void parsesAndFormatsWindows(String input, String expected) {
    assertThat(WindowSpec.parse(input).text()).isEqualTo(expected);
    assertThat(WindowSpec.parse(expected)).isEqualTo(WindowSpec.parse(input));
  }

  @Test
  void rejectsInvalidWindows() {
    for (String window : List.of("", "0", "-1", "month", "25:00-26:00", "1e999")) {
      assertThatThrownBy(() -> EXACT.withWindow(window))
          .hasMessageContaining("cannot read `window`");
    }
    assertThatThrownBy(
            () -> fixture.preprocess(EXACT.withWindow("100"), 0, 1, 2, 3).split(Split.RANDOM))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("has 1 usable window at `window` 100")
        .hasMessageContaining("shorter `window`");
    assertThatThrownBy(() -> fixture.preprocess(EXACT.withWindow("30"), "2020-01-01"))
        .hasMessageContaining("`window` needs a unit");
    assertThatThrownBy(() -> fixture.preprocess(EXACT, "2020-01-01 10:00", "2020-01-01 10:00Z"))
        .hasMessageContaining("`zone`");
    assertThatThrownBy(() -> fixture.preprocess(EXACT, "10:00"))
        .hasMessageContaining("`time` DATE,TIME");
  }
}
