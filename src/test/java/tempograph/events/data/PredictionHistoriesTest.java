package tempograph.events.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static tempograph.events.data.LogFixture.EXACT;
import static tempograph.events.data.LogFixture.formatSequences;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.ReadOptions;
import tempograph.events.WindowOptions;
import tempograph.events.data.PredictionHistories.History;
import tempograph.events.data.PreprocessingConfig.Layout;
import tempograph.events.data.read.EventTable;

class PredictionHistoriesTest {
  private static final String HEADER = "sequence,time,type";

  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  private PredictionHistories createHistories(
      PreprocessingConfig config, String originText, List<String> rows) {
    return PredictionHistories.of(
        fixture.readTable(ReadOptions.DEFAULT, HEADER, rows),
        config,
        originText,
        past -> past.withTypes(List.of("a", "b"), false, false, _ -> {}),
        _ -> {});
  }

  private PreprocessingConfig fitConfig(WindowOptions options) {
    return fixture.preprocess(options, 1_700_000_000, 1_700_000_001).config();
  }

  private static List<String> formatHistories(PredictionHistories histories) {
    return formatSequences(histories.all().stream().map(History::sequence).toList());
  }

  @ParameterizedTest
  @CsvSource({
    "30,,65.25,5.25,40,100",
    "day,,2024-01-31 17:05:00.25,17.083402777777778,25.5,2024-02-01 01:30:00",
    "day,,2024-01-31 17:00:00Z,17,18,2024-01-31 18:00:00Z",
    "08:00-23:00,,2024-01-31 09:00:00,1,16,2024-02-01 09:00:00",
    "22:00-06:00,,02:00:00,4,9,1 day 23:00:00",
    "week,,1704157200000,25,169,1704675600000",
    "week,,3600,1,169,608400",
    "day,America/New_York,1636263900,1.375,1.625,1636265700"
  })
  void formatsTimesInInputRepresentation(
      String window, ZoneId zone, String inputTime, double time, double later, String laterText) {
    PreprocessingConfig config = fitConfig(EXACT.withWindow(window).withZone(zone));
    PredictionHistories histories = createHistories(config, null, List.of("x," + inputTime + ",a"));
    History history = histories.all().getFirst();
    TimestampConverter converter = histories.timestampConverter();
    assertThat(history.sequence().times()).containsExactly(new double[] {time}, within(1e-9));
    assertThat(converter.formatTime(history.location(), time)).isEqualTo(inputTime);
    assertThat(converter.formatTime(history.location(), later)).isEqualTo(laterText);
    assertThat(converter.parseSequenceTime(history.location(), "`at`", laterText))
        .isCloseTo(later, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({"30", "day", "week", "08:00-23:00", "22:00-06:00", "90m"})
  void simulatedTimesRoundTrip(String window) {
    WindowOptions options = EXACT.withWindow(window);
    PreprocessingConfig config =
        fitConfig(window.equals("30") ? options : options.withZone(ZoneId.of("CET")));
    TimestampConverter converter = TimestampConverter.of(config);
    double[] times = {0.3 * config.length(), 0.3 * config.length() + 1e-9, 0.9 * config.length()};
    List<String> rows =
        IntStream.range(0, 3)
            .mapToObj(event ->
                "x," + converter.formatTime(converter.locateWindow("x", 0), times[event]) + ",a")
            .toList();
    EventTable eventTable = fixture.readTable(ReadOptions.DEFAULT, HEADER, rows);
    EventSequence parsed =
        PreprocessedLog.apply(eventTable, config, _ -> {}).windows().all().getFirst();
    assertThat(parsed.times()).containsExactly(times, within(1e-11));
    assertThat(parsed.end()).isEqualTo(config.length());
  }

  @Test
  void durationsIncludeInactiveHours() {
    TimestampConverter converter =
        TimestampConverter.of(fitConfig(EXACT.withWindow("08:00-23:00")));
    assertThat(converter.parseDuration("`horizon`", "90m")).isEqualTo(1.5);
    assertThat(converter.addDuration(14, 3)).isEqualTo(15);
    assertThat(converter.addDuration(14, converter.parseDuration("`horizon`", "1d"))).isEqualTo(29);
    TimestampConverter numericConverter = TimestampConverter.of(fitConfig(EXACT.withWindow("30")));
    assertThatThrownBy(() -> numericConverter.parseDuration("`horizon`", "1h"))
        .hasMessageContaining("a number");
  }

  @Test
  void returnsLatestWindowOfEachSequence() {
    PreprocessingConfig config = fitConfig(EXACT.withWindow("10")).withContinuity(Continuity.NONE);
    List<String> rows = List.of("x,7,a", "y,8,a", "y,32,b", "y,35,a", "z,50,a");
    assertThat(formatHistories(createHistories(config, null, rows.subList(0, 4))))
        .containsExactly("[7.0] until 7.0", "[2.0, 5.0] until 5.0");
    assertThat(formatHistories(createHistories(config, "33", rows)))
        .containsExactly("[] until 3.0", "[2.0] until 3.0");
    assertThatThrownBy(() -> createHistories(config, "6", rows))
        .hasMessageContaining("no event up to");
    PreprocessingConfig easyTpp =
        new PreprocessingConfig(
            Layout.EASYTPP, config.window(), null, LogClock.UTC, config.quantization(), 0);
    assertThat(formatHistories(createHistories(easyTpp, null, rows)))
        .containsExactly("[] until 0.0", "[24.0, 27.0] until 27.0", "[] until 0.0");
  }

  @Test
  void historyIgnoresLaterEventsAndEndsAtOrigin() {
    var quantization = new TimeQuantization(60, 6, List.of(0.4, 0.2, 0.0, 0.0, 0.1, 0.3));
    PreprocessingConfig daily = fitConfig(EXACT.withWindow("day"));
    var config =
        new PreprocessingConfig(
            Layout.WINDOWS, daily.window(), daily.unit(), LogClock.UTC, quantization, 3);
    for (int seed = 0; seed < 40; seed++) {
      var random = new Random(seed);
      int minute = 5 * (1 + random.nextInt(30));
      var rows = new ArrayList<String>();
      random
          .ints(60, 0, minute / 5 + 1)
          .forEach(step -> rows.add("x," + formatMinute(5 * step) + ",a"));
      PredictionHistories before = createHistories(config, formatMinute(minute), rows);
      rows.addAll(
          List.of(
              "x," + formatMinute(minute + 5) + ",unknown",
              "y," + formatMinute(minute + 1) + ",a"));
      assertThat(createHistories(config, formatMinute(minute), rows).all())
          .usingRecursiveComparison()
          .isEqualTo(before.all());
      EventSequence history = before.all().getFirst().sequence();
      assertThat(history.times()).hasSize(60).isSorted().doesNotHaveDuplicates();
      assertThat(history.end()).isEqualTo(minute / 60.0);
    }
  }

  private static String formatMinute(int minute) {
    return Instant.parse("2024-01-31T00:00:00Z").plusSeconds(60L * minute).toString();
  }

  @Test
  void mapsEachEventToItsInputRow() {
    var rows = new ArrayList<String>(List.of("s0,0,t0"));
    new Random(1)
        .ints(500, 0, 900)
        .forEach(i -> rows.add("s" + i % 3 + "," + i / 9 + ",t" + i % 2));
    EventTable eventTable = fixture.readTable(ReadOptions.DEFAULT, HEADER, rows);
    PreprocessingConfig config = fitConfig(WindowOptions.DEFAULT.withWindow("10"));
    var indexed = new RowIndexedLog(eventTable, config, _ -> {});
    var locations = indexed.log().locations();
    var actualRows = new ArrayList<String>();
    for (EventSequence sequence : indexed.log().windows().all()) {
      WindowLocation location = locations.apply(sequence).orElseThrow();
      for (int event = sequence.contextCount(); event < sequence.getEventCount(); event++) {
        String inputTime = indexed.getInputTime(sequence, event);
        assertThat(indexed.log().converter().formatTime(location, sequence.times()[event]))
            .startsWith(inputTime + ".");
        actualRows.add(location.name() + "," + inputTime + ",t" + sequence.types()[event]);
      }
    }
    assertThat(actualRows).containsExactlyInAnyOrderElementsOf(rows);
  }
}
