package tempograph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.io.JsonReader;
import tempograph.io.table.TableReader;

/** End-to-end tests of edge-case logs. */
class EventInputsTest {
  private static final String TRAIN =
      "events train @log.csv -o @model --hidden 4 --components 2 --epochs 1 --json ";

  @TempDir Path directory;

  private void writeTable(String name, String header, int rowCount, IntFunction<String> row)
      throws IOException {
    Files.writeString(
        directory.resolve(name),
        IntStream.range(0, rowCount)
            .mapToObj(row)
            .collect(Collectors.joining("\n", header + "\n", "")));
  }

  private JsonReader runJson(String line) {
    return Run.of(directory, line).json();
  }

  private List<String> readColumn(String file, String name) {
    var cells = new ArrayList<String>();
    try (TableReader table = TableReader.open(directory.resolve(file), List.of())) {
      while (table.next()) {
        cells.add(table.cell(table.require(name, "")));
      }
    }
    return cells;
  }

  @Test
  void namesAreEscapedInEveryOutputAndRoundTrip() throws Exception {
    List<String> names = List.of("=SUM(A1)", "<script>", "\"a\"\"b\"", "17");
    writeTable(
        "log.csv",
        "sequence,time,type",
        120,
        i -> "@" + i / 20 + "," + i % 20 + "," + names.get(i % 4));
    runJson(TRAIN + "--window 20 --intervals 1");
    runJson("events predict @model @log.csv -o @next.csv --json");
    runJson("events simulate @model --sequences 9 -o @made.csv --json");
    runJson("events evaluate @model @log.csv -o @scores.csv --json");
    for (String file : List.of("next.csv", "made.csv", "scores.csv")) {
      assertThat(readColumn(file, "type")).containsOnly("'=SUM(A1)", "<script>", "a\"b", "17");
    }
    assertThat(readColumn("next.csv", "sequence")).allMatch(name -> name.startsWith("'@"));
    assertThat(runJson("events evaluate @model @made.csv --json").getNumber("events"))
        .isEqualTo(readColumn("made.csv", "type").size());

    runJson("events graph @model -o @graph.graphml --json");
    var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
    var graph = parser.parse(directory.resolve("graph.graphml").toFile());
    assertThat(graph.getElementsByTagName("node").getLength()).isEqualTo(4);
    assertThat(graph.getElementsByTagName("script").getLength()).isZero();
    runJson("events graph @model -o @graph.dot --json");
    assertThat(directory.resolve("graph.dot")).content().contains("\"a\\\"b\"");
  }

  @Test
  void quantilesAreOrderedForExtremeInterEventTimes() throws IOException {
    var random = new Random(1);
    double[] time = {1.6e9};
    writeTable(
        "log.csv",
        "time,type",
        300,
        i -> (time[0] += Math.pow(10, random.nextDouble(-3, 7))) + ",t" + i % 2);
    runJson(TRAIN + "--window week");
    runJson("events predict @model @log.csv -o @next.csv --json");
    List<Double> times = new ArrayList<>(List.of(time[0] - 1e-3));
    for (String quantile : List.of("q05_time", "median_time", "q95_time")) {
      times.add(Double.parseDouble(readColumn("next.csv", quantile).getFirst()));
    }
    assertThat(times).allMatch(Double::isFinite).isSortedAccordingTo(Comparator.naturalOrder());
  }

  @Test
  void parquetPartitionsMatchCsvIncludingMarks() throws IOException {
    Path parts = Path.of("src/test/resources/parquet/parts");
    var rows = new ArrayList<String>();
    try (TableReader table = TableReader.open(parts, List.of())) {
      while (table.next()) {
        rows.add(String.join(",", IntStream.range(0, 4).mapToObj(table::cell).toList()));
      }
    }
    writeTable("log.csv", "time,type,size,sequence", rows.size(), rows::get);
    Number nll = runJson(TRAIN + "--window day --marks size").getObject("test").getNumber("nll");
    JsonReader score = runJson("events evaluate @model " + parts + " --json");
    assertThat(score.getString("part")).isEqualTo("test");
    assertThat(score.getNumber("nll")).isEqualTo(nll);

    writeTable(
        "other.csv",
        "time,type,size,sequence",
        12,
        i -> rows.get(i).replaceFirst("([abc]),", "$1,9"));
    assertThat(runJson("events evaluate @model @other.csv --all --json").getNumber("nll"))
        .isNotEqualTo(runJson("events evaluate @model @log.csv --all --json").getNumber("nll"));
    writeTable("bare.csv", "time,type", 1, _ -> "2024-01-01,a");
    assertThat(Run.of(directory, "events evaluate @model @bare.csv").err())
        .contains("lacks the mark 'size'");
  }

  @Test
  void rejectsLogLargerThanHeapBeforeReading() throws Exception {
    Path log = directory.resolve("log.csv");
    // The invalid row shows whether the reader got that far.
    Files.writeString(
        log, "time,type\n" + "1,a\n".repeat(300_000) + "soon,a\n" + "1,a\n".repeat(4_000_000));
    Process run =
        new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-Xmx48m",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "events",
                "train",
                log.toString(),
                "--device=cpu",
                "--output=" + directory.resolve("model"))
            .redirectErrorStream(true)
            .start();
    assertThat(new String(run.getInputStream().readAllBytes(), UTF_8))
        .contains("log.csv is too large", "TEMPOGRAPH_JAVA_OPTS=-Xmx");
    assertThat(run.waitFor()).isEqualTo(2);
  }
}
