package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.JsonReader;

class BenchCommandsTest {
  private static final String EVENTS = "events --length 6 --batch 2 ";

  private static Run runBench(String line) {
    return Run.of(Path.of(""), "bench " + line + " --seconds 0.001");
  }

  private static List<String> formatShapes(List<JsonReader> results, String first, String second) {
    return results.stream()
        .map(each -> each.getNumber(first) + "x" + each.getNumber(second))
        .toList();
  }

  @Test
  void oneShapeGivesOneFlatObject() {
    assertThat(runBench(EVENTS + "--hidden 4 --devices cpu --json").json().keys())
        .containsExactlyInAnyOrder(
            "device hardware types length batch intervals hidden components events_per_second"
                .split(" "));
    assertThat(runBench("series --series 3 --lags 2 --rows 50 --json").json().keys())
        .containsExactlyInAnyOrder(
            "device hardware series lags rows grouping problems seconds_per_fit sweeps".split(" "));
  }

  @Test
  void listsAreTimedInEveryCombinationOnEachDevice() {
    List<JsonReader> results =
        runBench(EVENTS + "--types 2,3 --hidden 4,5 --devices cpu,CPU --json")
            .json()
            .getObjects("results");
    assertThat(formatShapes(results, "types", "hidden"))
        .containsExactly("2x4", "2x4", "2x5", "2x5", "3x4", "3x4", "3x5", "3x5");
    assertThat(results).allMatch(each -> each.getNumber("events_per_second").doubleValue() > 0);
  }

  @Test
  void aShapeThatDoesNotFitIsReportedAndTheOthersAreTimed() {
    List<JsonReader> results =
        runBench("series --series 3 --lags 2,30,1 --rows 50 --json").json().getObjects("results");
    assertThat(formatShapes(results, "series", "lags")).containsExactly("3x2", "3x30", "3x1");
    assertThat(results.get(1).keys()).contains("error").doesNotContain("seconds_per_fit");
    assertThat(results.get(2).getNumber("seconds_per_fit").doubleValue()).isPositive();
  }

  @Test
  void aSweepPrintsATable() {
    Run run = runBench(EVENTS + "--types 257,2 --hidden 4 --device CPU");
    assertThat(run.code()).isZero();
    assertThat(run.err()).contains("--types must be from 1 to 256");
    assertThat(run.out().lines().map(line -> line.replaceAll(" +", " ")).toList())
        .satisfiesExactly(
            header -> assertThat(header).startsWith("device types length").endsWith("a second"),
            rejected -> assertThat(rejected).isEqualTo("CPU 257 6 2 5 4 16 -"),
            timed -> assertThat(timed).matches("cpu 2 6 2 5 4 16 [\\d,]+"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "events --types 257,300 | none of the shapes",
        "events --devices cpu,cuda:98,99 | cuda:98,99 is not available",
        "events --devices cpu,abacus | no device 'abacus'",
        "events --devices cpu --device cpu | leave out --device",
        "events --devices , | --devices",
        "events --types , | combinations",
        "series --lags 2,auto | needs a number of --lags",
        "series --lags 2,x | --lags must be"
      })
  void rejectsInvalidOptionsBeforeTiming(String line, String message) {
    Run run = runBench(line);
    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains(message).doesNotContain("Device:");
    assertThat(run.out()).isEmpty();
  }
}
