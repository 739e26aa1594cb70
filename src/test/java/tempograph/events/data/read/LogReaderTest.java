package tempograph.events.data.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.events.ReadOptions.DEFAULT;
import static tempograph.events.data.LogFixture.formatSequences;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Limits;
import tempograph.events.ReadOptions;
import tempograph.events.Split;
import tempograph.events.WindowOptions;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.LogFixture;
import tempograph.events.data.PreprocessedLog;

class LogReaderTest {
  @TempDir Path directory;
  private LogFixture fixture;

  @BeforeEach
  void setUp() {
    fixture = new LogFixture(directory);
  }

  private List<String> readTypeNames(ReadOptions options, String... names) {
    return fixture
        .readTable(options, "time,type", Stream.of(names).map("1,"::concat).toList())
        .types()
        .names();
  }

  @Test
  void sortsTypeNamesInNaturalOrder() {
    assertThat(readTypeNames(DEFAULT, "10", "2", "b", "A10", "a9", "007", "7", "NA"))
        .containsExactly("2", "7", "10", "007", "a9", "A10", "b", "NA");
  }

  @Test
  void sortsRandomNamesBySortKey() {
    var random = new Random(1);
    String[] names =
        Stream.generate(() ->
                random
                    .ints(1 + random.nextInt(11), 0, 5)
                    .mapToObj(letter -> "a7ÿж日".substring(letter, letter + 1))
                    .collect(Collectors.joining("", "id-", "")))
            .limit(250)
            .toArray(String[]::new);
    assertThat(readTypeNames(DEFAULT, names))
        .hasSameElementsAs(List.of(names))
        .doesNotHaveDuplicates()
        .isSortedAccordingTo(Comparator.comparing(NameNormalizer::createSortKey));
  }

  @Test
  void preservesRowsAndErrorLinesAcrossBatches() {
    var rows = new ArrayList<>(IntStream.range(0, 70_000).mapToObj(i -> i + ",a").toList());
    assertThat(fixture.readTable(DEFAULT, "time,type", rows).times().values())
        .isEqualTo(IntStream.range(0, 70_000).asDoubleStream().toArray());
    rows.set(50_010, "1,\"a\"b");
    assertThatThrownBy(() -> fixture.readTable(DEFAULT, "time,type", rows))
        .hasMessageContaining("line 50012: a quote");
    rows.set(50_000, "soon,a");
    assertThatThrownBy(() -> fixture.readTable(DEFAULT, "time,type", rows))
        .hasMessageContaining("line 50002: cannot read 'soon'");
  }

  @Test
  void mergesSpellingsUnlessExactNamesIsSet() {
    String[] names = {"BRONX", "Bronx", "Bronx", "12", "12", "12.0", "caf\u00e9", "cafe\u0301"};
    assertThat(readTypeNames(DEFAULT, names)).containsExactly("12", "Bronx", "caf\u00e9");
    assertThat(fixture.notices).singleElement().asString().contains("2 names", "`exactNames`");
    assertThat(readTypeNames(DEFAULT.withExactNames(true), names)).hasSize(5);
  }

  @Test
  void blankRowsAreSkippedAndCounted() {
    EventTable log =
        fixture.readTable(
            DEFAULT, "time,type", List.of("1,a", "2,", ",b", "NA,b", "Total,", "3,a"));
    assertThat(log.times().values()).containsExactly(1, 3);
    assertThat(log.skippedRows()).isEqualTo(4);
    assertThat(fixture.notices).containsExactly("Skipped 4 rows with a blank time or type");
    assertThatThrownBy(() -> fixture.readTable(DEFAULT, "time,type", List.of()))
        .hasMessageEndingWith("has no events");
  }

  @Test
  void combinesDateAndTimeColumns() {
    EventTable log = fixture.readTable(DEFAULT, "Date,Time,Type", List.of("1970-01-02,0:01,a"));
    assertThat(log.times().values()).containsExactly(86_460);
  }

  @Test
  void rejectsTooManyTypesBeforeReadingRemainingRows() {
    var rows =
        new ArrayList<>(
            IntStream.rangeClosed(0, Limits.TYPES).mapToObj(i -> i + ",u" + i).toList());
    rows.addAll(List.of("1,u7", "2,u7", "3,u500"));
    EventTable top = fixture.readTable(DEFAULT.withTopTypes(2), "time,type", rows);
    assertThat(top.types().names()).containsExactly("u7", "u500");
    assertThat(top.times().values()).containsExactly(7, 500, 1, 2, 3);
    rows.add("unreadable,u1");
    assertThatThrownBy(() -> fixture.readTable(DEFAULT, "time,type", rows))
        .hasMessageContaining("`topTypes`");
  }

  @Test
  void rejectsNamesThatAreNotUtf8() throws IOException {
    Path file = Files.writeString(directory.resolve("x.csv"), "time,type\n1,é\n2,è\n", ISO_8859_1);
    assertThatThrownBy(() -> LogReader.read(file, DEFAULT, null, _ -> {}))
        .hasMessageContaining("line 2")
        .hasMessageContaining("save the file as UTF-8");
  }

  @Test
  void fallsBackFromStoredToDefaultColumns() throws IOException {
    ReadOptions stored = DEFAULT.withTime("day", "clock").withType("kind").withSequence("unit");
    Path file = Files.writeString(directory.resolve("x.csv"), "sequence,time,type\ns,1,a\n");
    assertThat(LogReader.read(file, DEFAULT, stored, _ -> {}).types().names()).containsExactly("a");
    Files.writeString(file, "time,kind,type\n1,a,b\n");
    assertThatThrownBy(() -> LogReader.read(file, DEFAULT, stored, _ -> {}))
        .hasMessageContaining("no column 'unit'");
  }

  @Test
  void preservesSplitAndScoringRuleOfEasyTppDirectory() throws IOException {
    Files.writeString(
        directory.resolve("train.json"),
        """
        [{"dim_process": 4, "time_since_start": [5, 6, 6, 8], "type_event": [1, 2, 0, 1]},
         {"time_since_start": [], "type_event": []}, {"time_since_start": [0], "type_event": [0]}]
        """);
    Files.writeString(
        directory.resolve("dev.jsonl"),
        "{\"time_since_last_event\": [0, 1, 2], \"type_event\": [0, 0, 0]}");
    assertThatThrownBy(() -> LogReader.read(directory, DEFAULT, null, _ -> {}))
        .hasMessageContaining("has no test.json");
    Files.writeString(
        directory.resolve("test.json"), "[{\"time_since_start\": [0, 9], \"type_event\": [2, 2]}]");

    EventTable eventTable = LogReader.read(directory, DEFAULT, null, _ -> {});
    PreprocessedLog log = PreprocessedLog.fit(eventTable, WindowOptions.DEFAULT, 0, _ -> {});
    DatasetSplits splits = log.split(Split.RANDOM);
    assertThat(eventTable.types().names()).containsExactly("0", "1", "2", "3");
    assertThat(log.config().length()).as("the longest training sequence").isEqualTo(3);
    assertThat(formatSequences(splits.training())).containsExactly("[1.0, 1.1, 3.0] until 3.0");
    assertThat(formatSequences(splits.validation())).containsExactly("[1.0, 3.0] until 3.0");
    assertThat(formatSequences(splits.test())).containsExactly("[9.0] until 9.0");
    EventSequence first = splits.training().getFirst();
    assertThat(first.initialType()).isEqualTo(1);
    assertThat(first.types()).containsExactly(2, 0, 1);
  }

  @Test
  void interEventTimesTakePrecedenceInEasyTppFile() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("x.json"),
            """
            {"time_since_start": [0.1, 0.3], "time_since_last_event": [0, 0.2], "type_event": [0, 0]}
            {"time_since_start": [5, 6, 7], "time_since_last_event": [0, 2, 4], "type_event": [0, 0, 0]}
            """);
    assertThat(LogReader.read(file, DEFAULT, null, fixture.notices::add).times().values())
        .containsExactly(0.1, 0.3, 5, 7, 11);
    assertThat(fixture.notices).singleElement().asString().contains("disagree in 1 sequence;");
  }

  @Test
  void repeatsRowsByTheirCounts() {
    String header = "time;type;count;size";
    List<String> rows = List.of("1;a;2;7", "2;b;0;8", "3;a;;9", "4;c;1,002;5", "5;a;1.0;6");
    EventTable log = fixture.readTable(DEFAULT.withMarks("size"), header, rows);
    assertThat(log.types().names()).containsExactly("a", "c");
    assertThat(log.types().countRowsByCode()).containsExactly(3, 1002);
    assertThat(log.marks().getFirst().numbers()).startsWith(7, 7, 5).endsWith(5, 6);
    assertThat(log.skippedRows()).isEqualTo(1);
    assertThat(fixture.readTable(DEFAULT.withMarks("count"), header, rows).size()).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({
    "-1, line 3: the count -1 is not a whole number",
    "2.5, line 3: the count 2.5 is not a whole number",
    "many, line 3: the count 'many' is not a whole number",
    "2000000000, is too large for the",
    "1e300, has more than two billion"
  })
  void rejectsInvalidCounts(String count, String message) {
    assertThatThrownBy(() -> fixture.readTable(DEFAULT, "time,count", List.of("1,1", "2," + count)))
        .hasMessageContaining(message);
  }

  @Test
  void modelWithoutStoredCountColumnReadsOneEventPerRow() throws IOException {
    Path file = Files.writeString(directory.resolve("x.csv"), "time,type,count\n1,a,5\n");
    assertThat(LogReader.read(file, DEFAULT, DEFAULT, _ -> {}).size()).isEqualTo(1);
    assertThat(LogReader.read(file, DEFAULT.withCount("count"), DEFAULT, _ -> {}).size())
        .isEqualTo(5);
  }

  @Test
  void requiresTypeOptionIfAnotherColumnMayHoldTypes() {
    assertThatThrownBy(() -> fixture.readTable(DEFAULT, "time,kind", List.of("1,a")))
        .hasMessageContainingAll("no column 'type'", "`type` none");
    assertThat(fixture.readTable(DEFAULT, ",time", List.of("0,1")).types().names())
        .containsExactly("event");
  }

  @Test
  void modelTrainedOnSequencesTakesOneEventPerSequence() {
    Path counter = Path.of("src/test/resources/logs/row-counter.csv");
    ReadOptions withSequences =
        fixture.readTable(DEFAULT, "time,type,sequence", List.of("1,a,s")).origin().options();
    assertThat(LogReader.read(counter, DEFAULT, withSequences, _ -> {}).sequences().names())
        .hasSize(991);
    ReadOptions withoutSequences =
        fixture.readTable(DEFAULT, "time,type", List.of("1,a")).origin().options();
    assertThatThrownBy(() -> LogReader.read(counter, DEFAULT, withoutSequences, _ -> {}))
        .hasMessageContaining("row counter");
  }

  @Test
  void filesShareDateOrderAndDecimalMark() throws IOException {
    EventTable log =
        readFiles(
            DEFAULT.withMarks("size"),
            "time;type;size\n01/02/1970;a;1.234",
            "size;time;type\n2,5;13/02/1970;b");
    assertThat(log.times().values()).containsExactly(31 * 86_400, 43 * 86_400);
    assertThat(log.marks().getFirst().numbers()).containsExactly(1234, 2.5);
    assertThat(log.origin().files()).hasSize(2);
  }

  @Test
  void errorsNameTheFilesThatDisagree() {
    assertThatThrownBy(() -> readFiles(DEFAULT, "time,type\n1,a", "time,type,sequence\n2,a,s"))
        .hasMessageMatching(".*1.csv has a sequence column and .*0.csv has none.*");
    assertThatThrownBy(() -> readFiles(DEFAULT, "time,type\n1,a", "time,type\n2024-01-01,a"))
        .hasMessageMatching(".*1.csv, line 2: .* is a date, but .*0.csv, line 2 has a number.*");
    assertThatThrownBy(
            () -> readFiles(DEFAULT, "time,count\n1,1\n2,1", "time,count\n3,1\n\n4,-1", "time\n5"))
        .hasMessageContaining("1.csv, line 4: the count -1");
  }

  private EventTable readFiles(ReadOptions options, String... texts) throws IOException {
    var paths = new ArrayList<Path>();
    for (String text : texts) {
      paths.add(Files.writeString(directory.resolve(paths.size() + ".csv"), text));
    }
    return LogReader.read(paths, ReadSettings.forTraining(options), _ -> {});
  }

  @Test
  void errorsIdentifyInvalidEasyTppSequences() throws IOException {
    Path file = directory.resolve("x.json");
    Files.writeString(file, "[{\"time_since_start\": [0, 1], \"type_event\": [0]}]");
    assertThatThrownBy(() -> LogReader.read(file, DEFAULT, null, _ -> {}))
        .hasMessageContaining("sequence 1 has 2 times but 1 types");
    Files.writeString(file, "[{\"time_since_start\": [0, null], \"type_event\": [0, 1]}]");
    assertThatThrownBy(() -> LogReader.read(file, DEFAULT, null, _ -> {}))
        .hasMessageContaining("'time_since_start' of sequence 1 should be a list of numbers");
  }
}
