package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.tornado.TornadoTestDevices;
import tempograph.io.JsonReader;

/** Commands give the CPU's results. Each one opens the device anew, as a user's would. */
final class TornadoCommandsIT {
  private static final String SMALL = " --window 10 --hidden 12 --components 3 --epochs 2";

  @TempDir static Path directory;

  @BeforeAll
  static void writeInputs() throws IOException {
    TornadoTestDevices.openDefault();
    Random random = new Random(1);
    StringBuilder log = new StringBuilder("sequence,time,type,size\n");
    StringBuilder table = new StringBuilder("a,b,c\n");
    double last = 0;
    for (int row = 0; row < 400; row++) {
      double time = row % 20 / 2.0 + 0.01 + 0.4 * random.nextDouble();
      log.append(
          row / 20
              + ","
              + time
              + ","
              + "xyz".charAt(random.nextInt(3))
              + ","
              + random.nextGaussian()
              + "\n");
      double next = random.nextGaussian();
      table.append(
          next + "," + (last + random.nextGaussian()) + "," + random.nextGaussian() + "\n");
      last = next;
    }
    Files.writeString(directory.resolve("log.csv"), log);
    Files.writeString(directory.resolve("table.csv"), table);
  }

  private static Run run(String line, String device) {
    Run run = Run.of(directory, line + " --device " + device);
    assertThat(run.code()).as(run.err()).isZero();
    return run;
  }

  private static void assertSameScore(String line, double tolerance) {
    JsonReader actual = run(line + " --json", "tornado").json();
    double expected =
        run(line + " --json", "cpu").json().getObject("test").getNumber("nll").doubleValue();
    assertThat(actual.getString("device")).startsWith("tornado:");
    assertThat(actual.getObject("test").getNumber("nll").doubleValue())
        .isCloseTo(expected, within(tolerance));
  }

  private static void assertSameTable(String line) {
    assertSame(run(line, "tornado").out(), run(line, "cpu").out(), 1e-3);
  }

  /** Two tables have the same text, and nearly the same numbers. */
  private static void assertSame(String table, String expectedTable, double tolerance) {
    String[] expected = expectedTable.split("[,\n]", -1);
    String[] cells = table.split("[,\n]", -1);
    assertThat(cells).hasSameSizeAs(expected).hasSizeGreaterThan(10);
    for (int index = 0; index < cells.length; index++) {
      if (!cells[index].equals(expected[index])) {
        double expectedValue = Double.parseDouble(expected[index]);
        assertThat(Double.parseDouble(cells[index]))
            .isCloseTo(expectedValue, within(tolerance * (1 + Math.abs(expectedValue))));
      }
    }
  }

  @Test
  void devicesListsTornadoAndRejectsAMissingOrdinal() {
    assertThat(run("devices", "auto").out()).containsPattern("tornado:0 .* through TornadoVM");
    assertThat(Run.of(directory, "devices --device tornado:999").err())
        .contains("tornado:999 is not available: the last device is");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--marks size --heads", "--model rmtpp", "--model lognormmix"})
  void trainingMatchesTheCpu(String options) {
    assertSameScore("events train @log.csv -o @trained " + options + SMALL, 1e-3);
  }

  @Test
  void inferenceMatchesTheCpu() {
    run("events train @log.csv -o @model" + SMALL, "cpu");
    assertSameTable("events graph @model @log.csv");
    assertSameTable("events predict @model @log.csv");
    assertSameTable("events simulate @model --sequences 2");
  }

  @Test
  void aSeriesFitGivesTheCpusGraph() {
    run("series fit @table.csv -o @ours --lags 3", "tornado");
    run("series fit @table.csv -o @theirs --lags 3", "cpu");
    String graph = run("series graph @ours --all", "cpu").out();
    assertSame(graph, run("series graph @theirs --all", "cpu").out(), 1e-6);
  }

  @Test
  @EnabledIfSystemProperty(named = "tempograph.data", matches = ".+")
  void anEpochOnRegimesGivesTheCpusScore() throws IOException {
    Files.copy(
        Path.of(System.getProperty("tempograph.data"), "events", "regimes.csv.gz"),
        directory.resolve("regimes.csv.gz"));
    assertSameScore(
        "events train @regimes.csv.gz -o @regimes --window 30 --intervals 3 --epochs 1", 0.01);
  }
}
