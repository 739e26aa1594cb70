package tempograph.events.data.read;

import static org.assertj.core.api.Assertions.assertThat;
import static tempograph.events.ReadOptions.DEFAULT;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.events.ReadOptions;
import tempograph.events.data.LogFixture;

class TimeRangeFilterTest {
  private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

  /** A way to write times, and the {@code zone} option under which they are New York's. */
  private record Encoding(ZoneId zone, Function<ZonedDateTime, Object> format) {}

  private static final List<Encoding> ENCODINGS =
      List.of(
          new Encoding(null, ZonedDateTime::toLocalDateTime),
          new Encoding(null, ZonedDateTime::toOffsetDateTime),
          new Encoding(null, DateTimeFormatter.ofPattern("yyyyMMddHHmm")::format),
          new Encoding(NEW_YORK, ZonedDateTime::toInstant),
          new Encoding(NEW_YORK, time -> time.withZoneSameInstant(ZoneOffset.ofHours(9))),
          new Encoding(NEW_YORK, ZonedDateTime::toEpochSecond),
          new Encoding(NEW_YORK, time -> time.toInstant().toEpochMilli()));

  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  @Test
  void selectsTheSameRowsInEveryEncoding() {
    var random = new Random(1);
    // The log includes the start of daylight saving time.
    Instant start = Instant.parse("2024-03-05T00:00:00Z");
    List<ZonedDateTime> times =
        IntStream.range(0, 240)
            .mapToObj(hour -> start.plusSeconds(3600L * hour).atZone(NEW_YORK))
            .toList();
    for (int trial = 0; trial < 6 * ENCODINGS.size(); trial++) {
      Encoding encoding = ENCODINGS.get(trial % ENCODINGS.size());
      LocalDateTime from = times.get(random.nextInt(130)).toLocalDateTime();
      LocalDateTime to = times.get(random.nextInt(130, 240)).toLocalDateTime();
      boolean wholeDay = random.nextBoolean();
      LocalDateTime last = wholeDay ? to.withHour(23) : to;
      ReadOptions options =
          DEFAULT
              .withZone(encoding.zone)
              .withFrom(from.toString())
              .withTo((wholeDay ? to.toLocalDate() : to).toString());
      EventTable log =
          fixture.readTable(
              options,
              "time,type",
              IntStream.range(0, 240)
                  .mapToObj(row -> encoding.format.apply(times.get(row)) + "," + row)
                  .toList());
      List<String> expected =
          IntStream.range(0, 240)
              .filter(row -> !times.get(row).toLocalDateTime().isBefore(from))
              .filter(row -> !times.get(row).toLocalDateTime().isAfter(last))
              .mapToObj(Integer::toString)
              .toList();
      assertThat(log.types().names()).as("trial %d", trial).isEqualTo(expected);
      assertThat(log.skippedRows()).isEqualTo(240 - expected.size());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 2.5 3 4 | 2.5 | 3 | 1 2",
        "8:00 9:30 17:00 17:01 | 09:00 | 5:00 pm | 1 2",
        "2023-12-31 2024-01-01 2024-12-31T23:59 2025-01-01 | 2024 | 2024 | 1 2",
        "2024-01-31 2024-02-29T23:59 2024-03-01 | 2024-02 | 2024-02 | 1",
        "2024-03-01T09:00-05:00 2024-03-01T10:00-05:00 | 2024-03-01T15:00Z | | 1",
        "45122.9 45123 45123.99 45124 | 2023-07-16 | 2023-07-16 | 1 2",
        "20240130 20240131 20240201 | 20240131 | 2024-01-31 | 1",
        "0 1709510405 1709530412 253402300799 1709538988 | 2024 | 2024 | 1 2 4",
        "1709510405 1709530412 | 1709530412 | | 1",
        "13/01/2024 02/03/2024 03/04/2024 | 01/03/2024 | 01/04/2024 | 1"
      })
  void selectsRows(String times, String from, String to, String expectedRows) {
    String[] cells = times.split(" ", -1);
    EventTable log =
        fixture.readTable(
            DEFAULT.withFrom(from).withTo(to),
            "time,type",
            IntStream.range(0, cells.length).mapToObj(row -> cells[row] + "," + row).toList());
    assertThat(String.join(" ", log.types().names())).isEqualTo(expectedRows);
  }

  @Test
  void namesOutsideTheRangeDoNotCount() {
    List<String> rows =
        IntStream.range(0, 300)
            .mapToObj(row -> "%d,t%d,s%d".formatted(row, row, row / 100))
            .toList();
    EventTable log = fixture.readTable(DEFAULT.withFrom("298"), "time,type,sequence", rows);
    assertThat(log.types().names()).containsExactly("t298", "t299");
    assertThat(log.sequences().names()).containsExactly("s2");
    assertThat(fixture.notices).containsExactly("Skipped 298 rows outside `from` and `to`");
  }
}
