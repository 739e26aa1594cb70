package tempograph.events.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.events.data.LogFixture.formatSequences;

import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.events.ReadOptions;
import tempograph.events.WindowOptions;
import tempograph.events.data.read.EventTable;

class LogClockTest {
  private static final WindowOptions DAY = LogFixture.EXACT.withWindow("day");
  private static final String HEADER = "sequence,time,type";
  private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  private static List<ZonedDateTime> sampleTimes(ZoneId zone, String start, int dayCount) {
    return new Random(1)
        .longs(600, 0, 86_400L * dayCount)
        .mapToObj(second -> Instant.parse(start + "T00:00:00Z").plusSeconds(second).atZone(zone))
        .toList();
  }

  private static List<String> formatRows(
      String sequence, List<ZonedDateTime> times, Function<ZonedDateTime, Object> format) {
    return times.stream().map(time -> sequence + "," + format.apply(time) + ",a").toList();
  }

  private PreprocessedLog applyConfig(PreprocessingConfig config, List<String> rows) {
    return PreprocessedLog.apply(
        fixture.readTable(ReadOptions.DEFAULT, HEADER, rows), config, _ -> {});
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu"})
  void offsetsGiveTheWindowsOfTheirZone(String zoneName) {
    ZoneId zone = ZoneId.of(zoneName);
    List<ZonedDateTime> times = sampleTimes(zone, "2024-10-01", 40);
    List<String> rows = formatRows("s", times, ZonedDateTime::toOffsetDateTime);
    PreprocessedLog withZone = fixture.preprocess(DAY.withZone(zone), HEADER, rows);
    List<String> expected = formatSequences(applyConfig(withZone.config(), rows));

    PreprocessedLog log = fixture.preprocess(DAY, HEADER, rows);

    assertThat(formatSequences(log)).isEqualTo(formatSequences(withZone));
    assertThat(
            formatSequences(
                applyConfig(log.config(), formatRows("s", times, ZonedDateTime::toInstant))))
        .isEqualTo(expected);
    assertThat(
            formatSequences(
                applyConfig(log.config(), formatRows("s", times, ZonedDateTime::toEpochSecond))))
        .isEqualTo(expected);
    WindowLocation location = log.converter().locateWindow("s", 0);
    for (ZonedDateTime time : times) {
      double hours =
          log.converter().parseSequenceTime(location, "`at`", time.toInstant().toString());
      String text = log.converter().formatTime(location, hours, 1e-6);
      assertThat(OffsetDateTime.parse(text.replace(' ', 'T'))).isEqualTo(time.toOffsetDateTime());
    }
  }

  @Test
  void modelTrainedInWinterFollowsSummerOffsets() {
    List<ZonedDateTime> winter = sampleTimes(NEW_YORK, "2024-01-01", 20);
    List<ZonedDateTime> summer = sampleTimes(NEW_YORK, "2024-07-01", 20);
    for (Function<ZonedDateTime, Object> format :
        List.<Function<ZonedDateTime, Object>>of(
            ZonedDateTime::toOffsetDateTime, ZonedDateTime::toLocalDateTime)) {
      PreprocessingConfig config =
          fixture.preprocess(DAY, HEADER, formatRows("s", winter, format)).config();
      assertThat(
              formatSequences(
                  applyConfig(config, formatRows("s", summer, ZonedDateTime::toOffsetDateTime))))
          .isEqualTo(
              formatSequences(
                  applyConfig(config, formatRows("s", summer, ZonedDateTime::toLocalDateTime))));
    }
  }

  @Test
  void modelTrainedInUtcConvertsOffsets() {
    List<ZonedDateTime> times = sampleTimes(NEW_YORK, "2024-01-01", 20);
    PreprocessedLog log =
        fixture.preprocess(DAY, HEADER, formatRows("s", times, ZonedDateTime::toInstant));
    assertThat(log.config().clock()).isEqualTo(LogClock.UTC);
    assertThat(
            formatSequences(
                applyConfig(log.config(), formatRows("s", times, ZonedDateTime::toOffsetDateTime))))
        .isEqualTo(
            formatSequences(
                applyConfig(log.config(), formatRows("s", times, ZonedDateTime::toInstant))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Asia/Tokyo", "America/Chicago"})
  void sequencesMayBeInDifferentZonesButOneSequenceMayNot(String otherZone) {
    List<ZonedDateTime> first = sampleTimes(NEW_YORK, "2024-03-01", 20);
    List<ZonedDateTime> second = sampleTimes(ZoneId.of(otherZone), "2024-03-01", 20);
    Function<Function<ZonedDateTime, Object>, List<String>> createRows =
        format ->
            Stream.concat(
                    formatRows("a", first, format).stream(),
                    formatRows("b", second, format).stream())
                .toList();
    List<String> rows = createRows.apply(ZonedDateTime::toOffsetDateTime);
    assertThat(formatSequences(fixture.preprocess(DAY, HEADER, rows)))
        .isEqualTo(
            formatSequences(
                fixture.preprocess(DAY, HEADER, createRows.apply(ZonedDateTime::toLocalDateTime))));

    assertThatThrownBy(() -> fixture.preprocess(DAY, "site,time,type", rows))
        .hasMessageContainingAll("no single local time", "`zone`");
    assertThat(
            fixture
                .preprocess(DAY.withZone(ZoneOffset.UTC), "site,time,type", rows)
                .windows()
                .occupied())
        .isNotEmpty();
  }

  @Test
  void refusesTimeRangeOnAnotherClockThanTheWindows() {
    List<String> rows =
        formatRows("s", sampleTimes(NEW_YORK, "2024-01-01", 20), ZonedDateTime::toInstant);
    EventTable table = fixture.readTable(ReadOptions.DEFAULT.withFrom("2024-01-05"), HEADER, rows);
    assertThatThrownBy(() -> PreprocessedLog.fit(table, DAY.withZone(NEW_YORK), 0, _ -> {}))
        .hasMessageContaining("the same `zone`");
  }
}
