package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.JsonReader;

class AnomaliesCommandTest {
  private static final String ROUTERS = "src/test/resources/routers/";
  private static final String STORED =
      "events anomalies src/test/resources/models/events-v1.safetensors"
          + " src/test/resources/models/events-v1.csv";
  private static final String HEADER = "sequence,type,from,to,kind,observed,expected,p_value";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"poisson", "hawkes"})
  void findsTheThreeIncidentsOfTheRouters(String model) throws IOException {
    Run.of(
            directory,
            "events train "
                + ROUTERS
                + "train.csv.gz --window day --device cpu -o @model --json --model "
                + model)
        .json();
    Run.of(directory, "events anomalies @model " + ROUTERS + "incidents.csv.gz -o @out.csv --json")
        .json();
    List<String> lines = Files.readAllLines(directory.resolve("out.csv"));
    assertThat(lines).hasSize(4).startsWith(HEADER);
    assertHasRow(lines, "r1,,2026-04-04 22:51:40,2026-04-09 23:47:58,silence,0,", 235);
    assertHasRow(lines, "r2,login,2026-04-03 10:00:09,2026-04-03 10:59:49,burst,60,", 0.42);
    assertHasRow(lines, "r0,heartbeat,2026-04-02 04:09:43,2026-04-02 18:09:44,silence,0,", 7);
  }

  private static void assertHasRow(List<String> lines, String prefix, double expectedCount) {
    assertThat(lines)
        .filteredOn(line -> line.startsWith(prefix))
        .singleElement()
        .satisfies(line ->
            assertThat(Double.parseDouble(line.split(",", -1)[6]))
                .isCloseTo(expectedCount, withinPercentage(10)));
  }

  @Test
  void aCleanLogGivesOnlyTheHeader() {
    assertThat(Run.of(directory, STORED).out().lines()).containsExactly(HEADER);
  }

  @Test
  void newTypesAreRowsUnlessSkipped() throws IOException {
    Files.writeString(
        directory.resolve("train.csv"),
        IntStream.range(0, 200)
            .mapToObj(time -> time + ".5,tick\n")
            .collect(Collectors.joining("", "time,type\n", "")));
    Files.writeString(directory.resolve("log.csv"), "time,type\n300.5,tick\n301.5,=1+1\n");
    Run.of(directory, "events train @train.csv --window 10 --model poisson -o @model --json")
        .json();
    String line = "events anomalies @model @log.csv";
    assertThat(Run.of(directory, line).out().lines())
        .containsExactly(HEADER, ",'=1+1,301.5,301.5,new_type,1,0,0");
    assertThat(Run.of(directory, line + " --skip-unknown-types").out().lines())
        .containsExactly(HEADER);
    JsonReader result = Run.of(directory, line + " --json --threshold 0.001").json();
    assertThat(result.getNumber("threshold")).isEqualTo(0.001);
    assertThat(result.getList("anomalies", Object.class)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"0", "1.5", "NaN"})
  void aThresholdOutOfRangeIsAUsageError(String threshold) {
    Run run = Run.of(directory, STORED + " --threshold " + threshold);
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains("--threshold must be");
  }
}
