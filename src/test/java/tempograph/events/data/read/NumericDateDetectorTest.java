package tempograph.events.data.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.events.data.LogFixture.formatSequences;

import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.events.ReadOptions;
import tempograph.events.WindowOptions;
import tempograph.events.data.LogFixture;
import tempograph.events.data.PredictionHistories;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.WindowSpec;
import tempograph.io.InputException;

class NumericDateDetectorTest {
  private static final long JULY_2023 = 1_689_465_600;

  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  private static LocalDateTime toDateTime(long second) {
    return LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC);
  }

  @ParameterizedTest
  @CsvSource({"yyyyMMddHH", "yyMMddHHmmss", "yyMMddHHmm", "yyMMdd"})
  void refusesAmbiguousDigitsAndNamesTheirPattern(String pattern) {
    long[] seconds = new Random(1).longs(200, JULY_2023, JULY_2023 + 60 * 86_400).toArray();
    DateTimeFormatter formatter = DateTimeFormatter.ofPattern(pattern);
    EventTable digits = readTable(seconds, false, second -> formatter.format(toDateTime(second)));
    assertThatThrownBy(() -> NumericDateDetector.convertDates(digits, null, _ -> {}))
        .hasMessageContaining("`timeFormat` " + pattern + ",");
    assertThat(NumericDateDetector.detectFormat(digits, WindowSpec.parse("100"), _ -> {}))
        .isEmpty();
  }

  private EventTable readTable(
      long[] seconds, boolean hasSequences, LongFunction<String> formatter) {
    List<String> rows =
        IntStream.range(0, seconds.length)
            .mapToObj(
                row -> formatter.apply(seconds[row]) + ",a" + (hasSequences ? ",s" + row % 3 : ""))
            .toList();
    return fixture.readTable(
        ReadOptions.DEFAULT, hasSequences ? "time,type,sequence" : "time,type", rows);
  }

  @ParameterizedTest
  @CsvSource({
    "day, 1, %.10f",
    "day, 1, %.5f",
    "week, 60, %.5f",
    "08:00-23:00, 60, %.4f",
    "6h, 1, %.5f",
    "1m, 1, %.10f",
    "1m, 60, %.5f",
    "12h, 10800, %.3f",
    "week, 86400, %.0f",
    "week, 86400, yyyyMMdd",
    "day, 60, yyyyMMddHHmm",
    "1h, 1, yyyyMMddHHmmss"
  })
  void numericDatesMatchIsoDates(String window, int step, String format) {
    long[] seconds =
        new Random(step).longs(300, 0, 30_000_000 / step).map(n -> JULY_2023 + n * step).toArray();
    LongFunction<String> asNumber =
        format.startsWith("%")
            ? second -> String.format(Locale.ROOT, format, 25_569 + second / 86_400.0)
            : second -> DateTimeFormatter.ofPattern(format).format(toDateTime(second));
    var options = WindowOptions.DEFAULT.withWindow(window).withZone(ZoneId.of("Asia/Tokyo"));
    for (boolean hasSequences : List.of(false, true)) {
      EventTable dates = readTable(seconds, hasSequences, second -> toDateTime(second).toString());
      EventTable numbers = readTable(seconds, hasSequences, asNumber);
      PreprocessedLog expected = PreprocessedLog.fit(dates, options, 0, _ -> {});

      PreprocessedLog fitted = PreprocessedLog.fit(numbers, options, 0, _ -> {});

      assertThat(fitted.config()).isEqualTo(expected.config());
      assertThat(fitted.fingerprint()).isEqualTo(expected.fingerprint());
      assertThat(formatSequences(PreprocessedLog.apply(numbers, expected.config(), _ -> {})))
          .isEqualTo(formatSequences(expected));
      assertThat(
              PredictionHistories.of(numbers, expected.config(), "45200.5", table -> table, _ -> {})
                  .all())
          .usingRecursiveComparison()
          .isEqualTo(
              PredictionHistories.of(
                      dates, expected.config(), "2023-10-01 12:00", table -> table, _ -> {})
                  .all());
    }
  }

  @ParameterizedTest
  @CsvSource({"day, true, %.0f", "08:00-23:00, true, %.3f", "10m, false, %.9f", "1m, false, %.6f"})
  void doesNotDetectSecondsSinceMidnightAsDates(
      String window, boolean hasSequences, String format) {
    long[] nanos = new Random(1).longs(300, 34_200_000_000_000L, 57_600_000_000_000L).toArray();
    EventTable log =
        readTable(nanos, hasSequences, nano -> String.format(Locale.ROOT, format, nano / 1e9));

    assertThat(NumericDateDetector.detectFormat(log, WindowSpec.parse(window), _ -> {})).isEmpty();
  }

  @Test
  void rejectsAmbiguousNumbersUnlessWindowIsNumeric() {
    Object[] times = {"45123.37512", "45200.10003", "45400.88271"};

    assertThatThrownBy(() -> fixture.preprocess(WindowOptions.DEFAULT.withWindow("1m"), times))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("45123.37512", "serial dates", "`window` 60 `unit` seconds");
    assertThat(formatSequences(fixture.preprocess(LogFixture.EXACT.withWindow("60"), times)))
        .contains("[20.10003] until 60.0");
  }
}
