package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.JsonReader;

class CommandLineTest {
  private static final String TRAIN =
      "events train @log.csv -o @model --time Day,Clock --type Kind --hidden 4 --epochs 1";

  @TempDir Path directory;

  @BeforeEach
  void writeLog() throws IOException {
    List<String> kinds = List.of("=SUM(A1)", "\"a\"\"b\"", "");
    var text = new StringBuilder("Day;Clock;Kind\n");
    IntStream.range(0, 240)
        .forEach(i ->
            text.append(
                "%d/3/2024;%d:%02d;%s\n"
                    .formatted(1 + i / 12, i % 12 * 2, i * 7 % 60, kinds.get(i % 3))));
    Files.writeString(directory.resolve("log.csv"), text);
    Files.writeString(directory.resolve("bad.csv"), "time,type\n1,a\nsoon,b\n");
  }

  private Run run(String line) {
    return Run.of(directory, line);
  }

  @Test
  void trainsEvaluatesAndWritesTheGraph() throws IOException {
    Run training = run(TRAIN + " --window day --intervals 2 --device cpu --json");
    JsonReader trained = training.json();
    assertThat(trained.getString("device")).isEqualTo("cpu");
    assertThat(trained.getString("unit")).isEqualTo("hours");
    assertThat(trained.getList("types", String.class)).containsExactly("=SUM(A1)", "a\"b");
    assertThat(
            List.of("sequences", "events", "skipped_rows", "epochs").stream()
                .map(trained::getNumber))
        .containsExactly(20, 160, 80, 1);
    assertThat(trained.getNumber("events_per_second").doubleValue()).isPositive();
    assertThat(trained.getObject("validation").getNumber("nll").doubleValue()).isFinite();
    assertThat(training.err()).contains("Skipped 80 rows", "Device: cpu", "Epoch 1/1");

    Run evaluation = run("--json events evaluate @model @log.csv --device cpu");
    assertThat(evaluation.err()).contains("only its test part");
    for (String key : List.of("events", "nll", "poisson_nll")) {
      assertThat(evaluation.json().getNumber(key))
          .isEqualTo(trained.getObject("test").getNumber(key));
    }

    assertThat(run("events graph @model -o @graph.csv").out()).contains("4 rows");
    String graph = Files.readString(directory.resolve("graph.csv"));
    assertThat(graph.replaceAll("(,-?[0-9.]+){3},(true|false)(,[0-9.]*){3}\n", "\n"))
        .isEqualTo(
            """
            interval,from,to,source,target,probability,strength,evidence,significant,delay,delay_q05,delay_q95
            1,00:00,12:00,'=SUM(A1),"a""b"
            1,00:00,12:00,"a""b",'=SUM(A1)
            2,12:00,24:00,'=SUM(A1),"a""b"
            2,12:00,24:00,"a""b",'=SUM(A1)
            """);
    assertThat(run("events graph @model @log.csv --device cpu").out()).isEqualTo(graph);
    assertThat(run("events graph @model --json").json().getObjects("edges")).hasSize(4);
    assertThat(run("events graph @model @log.csv -o @log.csv").err()).contains("is an input");
  }

  @Test
  void aModelOfTheTopTypesSkipsTheOthersInLaterLogs() {
    assertThat(run(TRAIN + " --top-types 1 --json").json().getList("types", String.class))
        .hasSize(1);
    assertThat(run("events evaluate @model @log.csv --json").json().getString("part"))
        .isEqualTo("test");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "events train @absent.csv -o @model | absent.csv: no such file",
        "events train @log.csv -o @model | Its columns are: Day, Clock, Kind",
        "events train @bad.csv -o @model | bad.csv, line 3: cannot read 'soon'",
        "events train @log.csv -o @log.csv | is an input",
        "events train @log.csv -o @nowhere/model | there is no folder",
        "events train @log.csv | --output",
        "events trian | Did you mean",
        "events evaluate @log.csv @log.csv | not a model file",
        "events graph @model -o @graph.png | end the name in .csv",
        "bench events --types 257 | --types must be from 1 to 256",
        "TRAIN --window 52w | shorter --window",
        "TRAIN --window often | cannot read --window",
        "TRAIN --intervals 65 | --intervals must be from 1 to 64",
        "TRAIN --batch 0 | --batch must be at least 1",
        "TRAIN --threads 0 | --threads must be",
        "TRAIN --sparsity NaN | --sparsity must be",
        "TRAIN --zone Mars | not a zone",
        "TRAIN --model static --intervals 3 | leave out --intervals",
        "TRAIN --device cuda:99 | cuda:99",
        "events train @log.csv -o @model --hidden 513 | --hidden must be from 1 to 512"
      })
  void badInputExitsWith2AndLeavesThePreviousModel(String line, String message) throws IOException {
    Path model = Files.writeString(directory.resolve("model"), "previous");
    Run run = run(line.replace("TRAIN", TRAIN) + " --json");
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err().substring(run.err().indexOf("error: ")))
        .contains(message)
        .matches("(.+\n){1,2}");
    assertThat(model).hasContent("previous");
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("log.csv", "bad.csv", "model");
  }

  @Test
  void aStackTraceNeedsDebug() {
    assertThat(run("events train @bad.csv -o @model --debug").err()).contains("\tat tempograph.");
  }

  @Test
  void aGroupOfCommandsListsThem() {
    Run run = run("events");
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains("train", "evaluate", "graph");
  }

  @Test
  void checksADevice() {
    JsonReader cpu =
        run("devices --check --device cpu --threads 1 --json")
            .json()
            .getObjects("devices")
            .getFirst();
    assertThat(cpu.getObject("check").getBoolean("passed")).isTrue();
    assertThat(cpu.getObject("check").getNumber("cases").intValue()).isPositive();
    assertThat(run("devices").out()).startsWith("cpu ");
  }

  @Test
  void benchReportsThroughput() {
    JsonReader result =
        run("bench events --length 8 --batch 2 --hidden 4 --seconds 0.01 --json").json();
    assertThat(result.getNumber("events_per_second").doubleValue()).isPositive();
  }

  @Test
  void theDemoRecoversItsGraphAndWritesFilesThatCommandsRead() throws IOException {
    JsonReader demo = run("demo -o @demo --json").json();
    JsonReader series = demo.getObject("series");
    assertThat(series.getNumber("found_edges")).isEqualTo(series.getNumber("true_edges"));
    assertThat(
            run("series forecast @demo/demo-series.safetensors @demo/demo-series.csv --horizon 10")
                .out())
        .isEqualTo(Files.readString(directory.resolve("demo/demo-series-forecast.csv")));
    assertThat(directory.resolve("demo/demo-series.html")).content().contains("finds 12 edges");
    assertThat(directory.resolve("demo/demo-events.html"))
        .content()
        .contains("6 pairs of types with a significant edge");
    JsonReader events = demo.getObject("events");
    assertThat(events.getNumber("found_edges")).isEqualTo(events.getNumber("true_edges"));
    assertThat(events.getObject("largest_incident").getNumber("size").intValue()).isGreaterThan(4);
    assertThat(events.getNumber("auc").doubleValue()).isGreaterThan(0.99);
    JsonReader reevaluated =
        run("events evaluate @demo/demo-events.safetensors @demo/demo-events.csv --json").json();
    assertThat(reevaluated.getNumber("nll")).isEqualTo(events.getObject("test").getNumber("nll"));
  }
}
