package tempograph.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.io.table.TableReader;

class TimeRowParserTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "EEE MMM ppd HH:mm:ss yyyy",
        "yyyy-MM-dd-HH.mm.ss.SSSSSS",
        "yyMMdd\tHHmmss",
        "yyyyMMddHHmmssSSS",
        "yyyyMMdd'T'HHmmssXX",
        "yyyy\tMM\tdd\thh:mm:ss a",
        "yyyy.DDD HH'h'mm'm'ss[.SSS]",
        "dd/MM/yy HH:mm:ss xxx"
      })
  void parsesWhatThePatternFormats(String pattern) {
    var random = new Random(pattern.hashCode());
    long[] seconds = random.longs(200, 0, 2_000_000_000).toArray();
    DateTimeFormatter formatter = DateTimeFormatter.ofPattern(pattern, Locale.US);
    int maxHalfHours = pattern.matches(".*[Xx]") ? 24 : 0;
    List<String> rows =
        Arrays.stream(seconds)
            .mapToObj(second ->
                Instant.ofEpochSecond(second)
                    .atOffset(
                        ZoneOffset.ofTotalSeconds(
                            1800 * random.nextInt(-maxHalfHours, maxHalfHours + 1)))
                    .format(formatter))
            .toList();
    assertThat(parseRows(null, pattern, true, rows).values())
        .containsExactly(Arrays.stream(seconds).asDoubleStream().toArray());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "yyMMdd HHmmss | 80304\t5 | 2008-03-04 00:00:05",
        "EEE MMM dd HH:mm:ss yyyy | MON mar  4 5:33:32 2024 | 2024-03-04 05:33:32",
        "EEE MMM dd HH:mm:ss z yyyy | Thu Jul 04 05:33:32 EDT 2024 | 2024-07-04 05:33:32-04:00",
        "EEE MMM dd HH:mm | Mon Feb 29 05:33 | 2000-02-29 05:33:00",
        "yyyyMM | 202403 | 2024-03-01 00:00:00",
        "yyyyMMddHH | 2024030417 | 2024-03-04 17:00:00",
        "HH.mm | 17.05 | 17:05:00",
        " | Mar 08 18:17:01 | 2000-03-08 18:17:01",
        " | Fri, 8 Mar 18:17:01.5+01:00 | 2000-03-08 18:17:01.5+01:00",
        " | Mar\t8\t18:17 | 2000-03-08 18:17:00",
        " | Mar\u00a008\u00a018:17:01 | 2000-03-08 18:17:01",
        " | Mar 8\t18:17 | 2000-03-08 18:17:00",
        " | 08/Mar/24:18:17:01 | 2024-03-08 18:17:01"
      })
  void parsesRow(String pattern, String row, String expected) {
    assertThat(parseRows(null, pattern, true, List.of(row)).formatLocalTime(0)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "%Y-%m-%d | 2024-03-04 | cannot use `timeFormat`",
        "yyyy-mm-dd | 2024-03-04 | cannot use `timeFormat`",
        "YYYY-MM-DD | 2024-03-04 | cannot use `timeFormat`",
        "yyyy-MM-dd hh:mm | 2024-03-04 05:33 | cannot use `timeFormat`",
        "yyyy-MM-dd HH:mm:SS | 2024-03-04 05:33:32 | cannot use `timeFormat`",
        "yyyy-MM-ddTHH:mm | 2024-03-04T05:33 | Unknown pattern letter: T",
        "dd.MM.yyyy | 30.02.2024 | line 2: '30.02.2024' does not match",
        "dd.MM.yyyy | 03.02.2024 17:05 | does not match",
        "EEE dd MMM yyyy | Tue 04 Mar 2024 | does not match",
        " | 03/08 18:17:01 | `timeFormat`",
        " | 070304\t05:33:32 | `timeFormat`",
        " | 99/03/04 | `dateOrder` ymd",
        " | Mar 08 18:17:01;2024-03-08 | line 3: the date '2024-03-08' has a year, unlike line 2"
      })
  void refusesRows(String pattern, String rows, String message) {
    assertThatThrownBy(() -> parseRows(null, pattern, true, List.of(rows.split(";"))))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void storedPatternAppliesToAllRowsOrNone() {
    assertThat(parseRows(null, "dd/MM/yyyy", false, List.of("2024-03-04")).formatTime(0))
        .startsWith("2024-03-04");
    assertThatThrownBy(
            () -> parseRows(null, "dd/MM/yyyy", false, List.of("03/12/2024", "03/13/2024")))
        .hasMessageContaining("line 3: '03/13/2024' does not match");
  }

  /** Without an option, a log with two-digit years is read correctly or refused. */
  @ParameterizedTest
  @ValueSource(strings = {"yy/MM/dd", "yy.MM.dd", "yy-MMM-dd", "dd/MM/yy", "MM/dd/yy"})
  void neverMisreadsTwoDigitYears(String pattern) {
    var random = new Random(1);
    DateTimeFormatter formatter = DateTimeFormatter.ofPattern(pattern, Locale.US);
    DateOrder order =
        pattern.startsWith("y")
            ? DateOrder.YMD
            : pattern.startsWith("d") ? DateOrder.DMY : DateOrder.MDY;
    for (int trial = 0; trial < 60; trial++) {
      LocalDate start = LocalDate.of(2002, 1, 1).plusDays(random.nextInt(9000));
      int dayCount = random.nextInt(2, random.nextBoolean() ? 10 : 800);
      List<LocalDate> dates = start.datesUntil(start.plusDays(dayCount)).toList();
      List<String> rows = dates.stream().map(formatter::format).toList();
      double[] expected =
          dates.stream().mapToDouble(date -> 86_400.0 * (double) date.toEpochDay()).toArray();
      assertThat(parseRows(order, null, true, rows).values()).containsExactly(expected);
      try {
        assertThat(parseRows(null, null, true, rows).values()).containsExactly(expected);
      } catch (InputException e) {
        assertThat(e).hasMessageMatching(".*(`dateOrder`|is in the order).*");
        assertThat(order == DateOrder.YMD || dayCount < 13).as(rows.getFirst()).isTrue();
      }
    }
  }

  @Test
  void refusesYearFirstDatesOfMonthlyRows() {
    List<String> rows =
        Stream.iterate(LocalDate.of(2013, 1, 1), date -> date.plusMonths(1))
            .limit(100)
            .map(DateTimeFormatter.ofPattern("yy/MM/dd")::format)
            .toList();
    assertThatThrownBy(() -> parseRows(null, null, true, rows))
        .hasMessageContaining("`dateOrder` ymd");
  }

  /** Tabs separate the time columns of a row. */
  private static TimestampColumn parseRows(
      DateOrder order, String pattern, boolean patternRequired, List<String> rows) {
    byte[] text = ("a\tb\tc\td\n" + String.join("\n", rows)).getBytes(UTF_8);
    int[] columns = IntStream.range(0, rows.getFirst().split("\t", -1).length).toArray();
    try (TableReader table =
        TableReader.open(Path.of("log"), new ByteArrayInputStream(text), List.of("a", "b"))) {
      var parser = new TimeRowParser(table, order, pattern, patternRequired);
      while (table.next()) {
        assertThat(parser.addRow(columns, TableReader.ABSENT)).isTrue();
      }
      return parser.finish();
    }
  }
}
