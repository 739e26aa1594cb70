package tempograph.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.io.table.TableReader;

class TimeColumnParserTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "yyyy-MM-dd'T'HH:mm:ss",
        "yyyy-MM-dd HH:mm:ss.SSSSSS",
        "yyyy/M/d H:mm:ss",
        "yyyy-MM-dd'T'HH:mm:ssXXX",
        "yyyy-MM-dd HH:mm:ss,SSS xx",
        "yyyy-MM-dd HH:mm:ss 'UTC'",
        "M/d/yyyy h:mm:ss a",
        "dd/MM/yy HH:mm:ss",
        "dd.MM.yyyy HH:mm:ss",
        "d MMM yyyy HH:mm:ss",
        "dd-MMM-yy HH:mm:ss",
        "MMMM d, yyyy, h:mm:ss a",
        "EEE, dd MMM yyyy HH:mm:ss O",
        "dd/MMM/yyyy:HH:mm:ss Z",
        "MM/dd/yyyy\tH:mm:ss",
        "yyyyMMdd\tHH:mm:ss",
        "yyyy-MM-dd'T00:00:00.000'\thh:mm:ss a"
      })
  void parsesJdkFormatterOutput(String pattern) throws IOException {
    var random = new Random(pattern.hashCode());
    long[] seconds = random.longs(300, 0, 2_000_000_000).toArray();
    DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern, Locale.US);
    boolean offsets = pattern.matches(".*[XxOZ]");
    String[] cells =
        Arrays.stream(seconds)
            .mapToObj(second ->
                Instant.ofEpochSecond(second)
                    .atOffset(
                        ZoneOffset.ofTotalSeconds(offsets ? 1800 * random.nextInt(-24, 25) : 0))
                    .format(format))
            .toArray(String[]::new);
    assertThat(parseCells(null, cells).values())
        .containsExactly(Arrays.stream(seconds).asDoubleStream().toArray());
  }

  @Test
  void infersDateOrderFromLaterRow() throws IOException {
    assertThat(parseCells(null, "03/01/2005", "2005-01-04", "13/01/2005").values())
        .containsExactly(
            toEpochSeconds("2005-01-03"),
            toEpochSeconds("2005-01-04"),
            toEpochSeconds("2005-01-13"));
    assertThat(parseCells(null, "03/01/2005", "01/13/2005").values()[0])
        .isEqualTo(toEpochSeconds("2005-03-01"));
    assertThat(parseCells(DateOrder.DMY, "03/01/2005").values())
        .containsExactly(toEpochSeconds("2005-01-03"));
    assertThat(parseCells(null, "03.01.2005").values())
        .containsExactly(toEpochSeconds("2005-01-03"));
    assertThatThrownBy(() -> parseCells(DateOrder.DMY, "01/13/2005"))
        .hasMessageContaining("`dateOrder` says dmy");
  }

  @Test
  void parsesSerialDatesTimesOfDayAndFractions() throws IOException {
    assertThat(parseCells(null, "43843\t8:55").values())
        .containsExactly(toEpochSeconds("2020-01-13") + 32_100);
    assertThat(parseCells(null, "43843\t0.371527777777778", "43843\t0").values())
        .containsExactly(toEpochSeconds("2020-01-13") + 32_100, toEpochSeconds("2020-01-13"));
    assertThat(parseCells(null, "2020-01-13T00:00:01.25Z").values())
        .containsExactly(toEpochSeconds("2020-01-13") + 1.25);
    TimestampColumn timesOfDay = parseCells(null, "8:55", "17:00", "12:05 am", "24:00");
    assertThat(timesOfDay.kind()).isEqualTo(TimestampColumn.Kind.CLOCK);
    assertThat(timesOfDay.values()).containsExactly(32_100, 61_200, 300, 86_400);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1700000000.001 1700000000.002 | 1700000000.001 1700000000.002",
        "1.234 -2 +3 .5 1e3 2.5E-1 １２ −4 | 1.234 -2 3 0.5 1000 0.25 12 -4",
        "1,234 12,5 | 1.234 12.5",
        "1,234 12.5 | 1234 12.5",
        "1,234 1,234,567 | 1234 1234567",
        "1.234 1.234,5 | 1234 1234.5",
        "1\u00a0234,5 1'234 1,5E+2 | 1234.5 1234 150"
      })
  void readsNumbers(String cells, String values) throws IOException {
    assertThat(parseCells(null, cells.split(" ")).values())
        .containsExactly(Arrays.stream(values.split(" ")).mapToDouble(Double::valueOf).toArray());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "1;soon | line 3: cannot read 'soon'",
        "1;Infinity | line 3: cannot read 'Infinity'",
        "1;1e999 | line 3: cannot read '1e999'",
        "1;12d | line 3: cannot read '12d'",
        "2020-01-01 25:00 | line 2: cannot read",
        "2020-01-01 10:00 CEST | line 2: cannot read",
        "2021-02-29 | the calendar has no date '2021-02-29'",
        "1;2020-01-01 | line 3: the time '2020-01-01' is a date, but line 2 has a number",
        "03/01/2005;04/01/2005 | give `dateOrder`",
        "13/01/2005;01/13/2005 | line 3: '01/13/2005' is in the order mdy, but line 2 says dmy",
        "1,234;2,345 | line 2: '1,234' can be a decimal or a number of thousands"
      })
  void rejectsInvalidAndAmbiguousTimes(String cells, String message) {
    assertThatThrownBy(() -> parseCells(null, cells.split(";")))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void randomTextIsParsedOrCausesInputException() throws IOException {
    var random = new Random(3);
    String[] fragments = "1|03|2020|31|-|/|.|,|:| |T|Z|+|e|Jan|pm|１".split("\\|", -1);
    int parsedCount = 0;
    try (TableReader table =
        TableReader.open(Files.writeString(directory.resolve("t"), "time\n"), List.of())) {
      for (int trial = 0; trial < 20_000; trial++) {
        var text = new StringBuilder();
        random
            .ints(1 + random.nextInt(9), 0, fragments.length)
            .forEach(i -> text.append(fragments[i]));
        var column = new TimeColumnParser(table, DateOrder.MDY);
        try {
          column.add(text.toString());
          assertThat(column.finish().values()[0]).isFinite();
          parsedCount++;
        } catch (InputException e) {
          assertThat(e).hasMessageContaining("line 1");
        }
      }
    }
    assertThat(parsedCount).isBetween(500, 10_000);
  }

  private static double toEpochSeconds(String date) {
    return (double) Instant.parse(date + "T00:00:00Z").getEpochSecond();
  }

  /** A tab in a cell separates a date column from a time-of-day column. */
  private TimestampColumn parseCells(DateOrder order, String... cells) throws IOException {
    Path file =
        Files.writeString(directory.resolve("t"), "time\tclock\n" + String.join("\n", cells));
    try (TableReader table = TableReader.open(file, List.of("time", "clock"))) {
      var column = new TimeColumnParser(table, order);
      while (table.next()) {
        if (table.cell(1).isEmpty()) {
          column.add(table.cell(0));
        } else {
          column.add(table.cell(0), table.cell(1));
        }
      }
      return column.finish();
    }
  }
}
