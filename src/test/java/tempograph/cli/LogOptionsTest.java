package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import tempograph.events.Evaluation;
import tempograph.events.EventModel;
import tempograph.io.JsonReader;

/** End-to-end tests of the inputs and options of a log, and of what a model stores of them. */
@Isolated("Replaces standard input")
class LogOptionsTest {
  private static final String LOGS = "src/test/resources/logs/";
  private static final String TRAIN = "events train --model poisson --device cpu -o @model --json ";

  @TempDir Path directory;

  private JsonReader runJson(String line) {
    return Run.of(directory, line).json();
  }

  private List<String> runLines(String line) {
    Run run = Run.of(directory, line + " --device cpu");
    assertThat(run.code()).as(run.err()).isZero();
    return run.out().lines().toList();
  }

  private void writeFile(String name, String header, Stream<String> rows) throws IOException {
    Files.write(directory.resolve(name), Stream.concat(Stream.of(header), rows).toList());
  }

  private static List<String> readRows(String name) throws IOException {
    return Files.readAllLines(Path.of(LOGS + name)).stream().skip(1).toList();
  }

  @Test
  void severalFilesAndStandardInputAreOneLog() throws IOException {
    List<String> rows = readRows("office-hours.csv");
    writeFile("a.csv", "time,type,size", rows.stream().limit(300));
    writeFile(
        "b.csv",
        "Type;Time",
        rows.stream().skip(300).limit(300).map(row -> row.replaceAll("(.*),(.*),.*", "$2;$1")));
    writeFile(
        "c.jsonl",
        "",
        rows.stream()
            .skip(600)
            .map(row -> row.replaceAll("(.*),(.*),.*", "{\"type\": \"$2\", \"time\": \"$1\"}")));
    String whole = LOGS + "office-hours.csv";
    JsonReader expected = runJson(TRAIN + "--window day " + whole).getObject("test");

    InputStream original = System.in;
    try (InputStream in = Files.newInputStream(directory.resolve("b.csv"))) {
      System.setIn(in);
      assertThat(runJson(TRAIN + "--window day @c.jsonl - @a.csv").getObject("test"))
          .isEqualTo(expected);
    } finally {
      System.setIn(original);
    }
    for (String command :
        List.of("evaluate @model ", "predict @model ", "simulate @model --after ")) {
      assertThat(runLines("events " + command + "@a.csv @b.csv @c.jsonl --to 2024-03-29"))
          .isEqualTo(runLines("events " + command + whole + " --to 2024-03-29"));
    }
    assertThat(Run.of(directory, TRAIN + "@a.csv @b.csv @a.csv").err())
        .contains("a.csv is an input twice");
    assertThat(Run.of(directory, "events predict @model @a.csv @b.csv -o @b.csv").err())
        .contains("b.csv is an input");
  }

  @Test
  void windowsAndOutputsFollowTheOffsetsOfTheLog() throws IOException {
    String log = LOGS + "office-hours.csv";
    assertThat(runJson(TRAIN + "--window 09:00-17:00 " + log).getNumber("events")).isEqualTo(991);
    runLines("events evaluate @model --all -o @scores.csv " + log);
    assertThat(directory.resolve("scores.csv"))
        .content()
        .contains("2024-03-01 09:01:23-05:00", "2024-03-30 16:45:58-04:00");
    assertThat(runLines("events predict @model --at 2024-03-20T10:00 " + log).get(1))
        .containsPattern(",2024-03-20 10:[\\d:.]+-04:00,");

    long keptCount =
        readRows("office-hours.csv").stream()
            .filter(row -> row.compareTo("2024-03-29 12") > 0)
            .count();
    assertThat(
            runJson("events evaluate @model --json --from 2024-03-29T12:00 " + log)
                .getNumber("skipped_rows")
                .longValue())
        .isEqualTo(991 - keptCount);
  }

  @Test
  void modelInFormatVersion2KeepsItsWindowsInUtc() {
    Path model = Path.of(LOGS + "office-hours-v2.safetensors");
    Evaluation stored = EventModel.load(model).provenance().test();
    JsonReader score =
        runJson("events evaluate --json %s %soffice-hours.csv".formatted(model, LOGS));
    assertThat(score.getString("part")).isEqualTo("test");
    assertThat(score.getNumber("events").longValue()).isEqualTo(stored.events());
    assertThat(score.getNumber("nll").doubleValue()).isCloseTo(stored.nll(), within(1e-9));
    assertThat(runLines("events predict %s %soffice-hours.csv".formatted(model, LOGS)).get(1))
        .endsWith("Z");
  }

  @Test
  void refusesTimeRangeWithoutLog() {
    for (String command : List.of("graph", "simulate")) {
      assertThat(Run.of(directory, "events " + command + " @model --from 2024").err())
          .contains("--from and --to select rows of a log");
    }
  }

  @Test
  void modelReadsLaterLogsWithItsPatternButNotItsYearOrRange() throws IOException {
    writeFile(
        "december.csv",
        "time,type",
        IntStream.range(0, 200)
            .mapToObj(row -> "12.%02d-%02d.00,a".formatted(10 + row / 10, row % 10)));
    writeFile("january.csv", "time,type", Stream.of("01.09-05.00,a", "01.09-06.00,a"));
    JsonReader training =
        runJson(
            TRAIN
                + "@december.csv --window day --time-format MM.dd-HH.mm --year 2023 --to"
                + " 2023-12-27");
    assertThat(training.getNumber("skipped_rows")).isEqualTo(20);

    assertThat(runLines("events predict @model @december.csv").get(1)).contains(",2023-12-29 ");
    assertThat(runLines("events predict @model @january.csv").get(1)).contains(",2024-01-09 ");
    assertThat(runLines("events predict @model @january.csv --year 2031").get(1))
        .contains(",2031-01-09 ");
    JsonReader simulation =
        runJson("events simulate @model --sequences 30 -o @simulated.csv --json");
    assertThat(runJson("events evaluate @model @simulated.csv --json").getNumber("events"))
        .isEqualTo(simulation.getNumber("events"));
  }

  @Test
  void modelReadsLaterLogsWithItsColumns() throws IOException {
    writeFile("log.csv", "time,type,n", readRows("counts.csv").stream());
    Number eventCount = runJson(TRAIN + "@log.csv --window day --count n").getNumber("events");
    for (String log : List.of("@log.csv", LOGS + "counts.csv")) {
      assertThat(runJson("events evaluate @model --all --json " + log).getNumber("events"))
          .isEqualTo(eventCount);
    }
    writeFile("renamed.csv", "time,type,total", readRows("counts.csv").stream());
    assertThat(Run.of(directory, "events evaluate @model @renamed.csv").err())
        .contains("no column 'n'", "--count");

    runJson(TRAIN + "--window day --sequence none " + LOGS + "row-counter.csv");
    assertThat(runLines("events predict @model " + LOGS + "row-counter.csv")).hasSize(4);
    runJson(TRAIN + "--window day " + LOGS + "times-only.csv");
    assertThat(runLines("events predict @model " + LOGS + "times-only.csv").get(1))
        .startsWith(",event,1,");
  }

  @Test
  void scoresOfEasyTppDirectoryJoinOnSequenceIndex() throws IOException {
    Files.createDirectory(directory.resolve("data"));
    for (String split : List.of("train", "dev", "test")) {
      writeFile(
          "data/" + split + ".json",
          "",
          IntStream.of(7, 3)
              .mapToObj(index ->
                  "{\"seq_idx\": %d, \"time_since_start\": [0, %d], \"type_event\": [0, 0]}"
                      .formatted(index, index + split.length())));
    }
    runJson(TRAIN + "@data");
    runLines("events evaluate @model @data -o @scores.csv");
    assertThat(
            Files.readAllLines(directory.resolve("scores.csv")).stream()
                .skip(1)
                .map(row -> row.split(",0,", 2)[0]))
        .containsExactly("7,11", "3,7");
    runLines("events evaluate @model @data --all -o @scores.csv");
    assertThat(directory.resolve("scores.csv"))
        .content()
        .contains("\ntrain/7,12,", "\ndev/3,6,", "\n3,7,");
  }
}
