package tempograph.events.data.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.events.ReadOptions.DEFAULT;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.events.ReadOptions;
import tempograph.events.data.LogFixture;
import tempograph.io.InputException;

class TimeOutlierDetectorTest {
  private static final Pattern SUGGESTION = Pattern.compile("with `(from|to)` ([^;]+);");
  private static final List<Function<LocalDateTime, Object>> ENCODINGS =
      List.of(
          time -> time,
          time -> time.atOffset(ZoneOffset.ofHours(-11)),
          time -> time.toEpochSecond(ZoneOffset.UTC),
          time -> 1000 * time.toEpochSecond(ZoneOffset.UTC),
          DateTimeFormatter.ofPattern("yyyyMMddHHmmss")::format);

  private final Random random = new Random(1);
  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  /** Parses groups such as {@code 2024-03-01/30/500}: the start, the days and the row count. */
  private List<LocalDateTime> sampleTimes(String groups) {
    var times = new ArrayList<LocalDateTime>();
    for (String group : groups.split(" ", -1)) {
      String[] fields = group.split("/", -1);
      LocalDateTime start = LocalDate.parse(fields[0]).atStartOfDay();
      random
          .longs(Integer.parseInt(fields[2]), 0, 1 + 86_400L * Integer.parseInt(fields[1]))
          .forEach(second -> times.add(start.plusSeconds(second)));
    }
    Collections.shuffle(times, random);
    return times;
  }

  private static List<String> formatRows(
      List<LocalDateTime> times, Function<LocalDateTime, Object> encoding) {
    return times.stream().map(encoding).map(String::valueOf).toList();
  }

  @ParameterizedTest
  @CsvSource({
    "2024-03-01/30/500 1970-01-01/0/1",
    "2024-03-01/30/500 1970-01-01/0/900",
    "2024-03-01/30/500 1970-01-01/2/60",
    "2024-03-01/30/500 2042-03-05/0/1",
    "2024-03-01/30/500 9999-12-31/0/3",
    "2024-03-01/30/500 2023-03-05/0/2",
    "2024-03-01/30/500 1970-01-01/0/1 2042-03-05/0/1",
    "2024-03-01/30/500 1970-01-01/0/1 9999-12-31/0/1",
    "2010-01-01/5000/500 1970-01-01/0/1"
  })
  void suggestedOptionsLeaveOutExactlyTheOutliers(String groups) {
    List<LocalDateTime> times = sampleTimes(groups);
    for (Function<LocalDateTime, Object> encoding : ENCODINGS) {
      assertThat(readWithSuggestions(DEFAULT, formatRows(times, encoding)).size()).isEqualTo(500);
    }
  }

  private EventTable readWithSuggestions(ReadOptions options, List<String> rows) {
    try {
      return fixture.readTable(options, "time", rows);
    } catch (InputException e) {
      Matcher match = SUGGESTION.matcher(e.getMessage());
      assertThat(match.find()).as(e.getMessage()).isTrue();
      String limit = match.group(2);
      return readWithSuggestions(
          match.group(1).equals("from") ? options.withFrom(limit) : options.withTo(limit), rows);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2020-03-01/3/200 2024-03-01/3/300",
    "2024-03-01/1/1000 2024-01-01/0/1",
    "2000-01-01/9000/12",
    "2024-03-01/1/5 2023-03-01/0/1",
    "2005-01-01/5000/8 2019-01-01/2000/2000",
    "2023-12-20/11/1000 2024-01-01/0/1",
    "2024-03-01/0/9"
  })
  void acceptsSparseLogsAndGaps(String groups) {
    List<LocalDateTime> times = sampleTimes(groups);
    for (Function<LocalDateTime, Object> encoding : ENCODINGS) {
      assertThat(fixture.readTable(DEFAULT, "time", formatRows(times, encoding)).size())
          .isEqualTo(times.size());
    }
  }

  @Test
  void errorGivesTheLineAndAnExplicitLimitKeepsTheRow() {
    var rows =
        new ArrayList<>(
            IntStream.range(0, 300).mapToObj(row -> row + (row % 7 == 0 ? "," : ",a")).toList());
    rows.add(200, "99999,a");
    assertThatThrownBy(() -> fixture.readTable(DEFAULT, "time,type", rows))
        .hasMessageContainingAll("log.csv, line 202: the time 99999 is far after", "`to` 299");
    assertThat(fixture.readTable(DEFAULT.withTo("1e6"), "time,type", rows).times().values())
        .contains(99_999);
  }
}
