package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.io.JsonReader;

/** Four routers, on which a fan_fail triggers an overheat after 30 minutes with probability 0.9. */
class RouterCasesTest {
  private static final String CASES = " src/test/resources/routers/";

  @TempDir static Path directory;

  @BeforeAll
  static void trainModel() {
    assertThat(run("train" + CASES + "train.csv.gz --window day -o @model").getString("split"))
        .isEqualTo("time");
  }

  private static JsonReader run(String line) {
    return Run.of(directory, "events " + line + " --device cpu --json").json();
  }

  private static JsonReader findType(List<JsonReader> rows, String type) {
    return rows.stream()
        .filter(row -> row.getString("type").equals(type))
        .findFirst()
        .orElseThrow();
  }

  private static double predictOverheat(String file) {
    List<JsonReader> rows =
        run("predict @model" + CASES + file + " --horizon 1h").getObjects("predictions");
    return findType(rows, "overheat").getNumber("horizon_probability").doubleValue();
  }

  @Test
  void aTriggerActsAcrossMidnight() {
    double atNoon = predictOverheat("fan-at-noon.csv.gz");
    assertThat(atNoon).isCloseTo(0.9, within(0.1));
    assertThat(predictOverheat("fan-before-midnight.csv.gz")).isCloseTo(atNoon, within(0.1));
  }

  @Test
  void onlyDirectEdgesAreSignificantWithTheirDelaysAndStrengths() {
    List<JsonReader> edges =
        run("graph @model --by-pair").getObjects("edges").stream()
            .filter(edge -> edge.values().get("significant").equals(true))
            .toList();

    assertThat(edges)
        .extracting(edge -> edge.getString("source") + " " + edge.getString("target"))
        .containsExactly("bgp_down svc_alarm", "fan_fail overheat", "link_down bgp_down");
    double[] seconds = {120, 1800, 30};
    double[] strengths = {0.8, 0.9, 0.9};
    for (int index = 0; index < edges.size(); index++) {
      JsonReader edge = edges.get(index);
      assertThat(edge.getNumber("strength").doubleValue()).isCloseTo(strengths[index], within(0.1));
      assertThat(List.of("delay_q05", "delay", "delay_q95"))
          .map(key -> 3600 * edge.getNumber(key).doubleValue() / seconds[edges.indexOf(edge)])
          .isSorted()
          .allMatch(ratio -> Math.abs(ratio - 1) < 0.2);
    }
  }

  @Test
  void alarmsHaveTheirRootCauses() {
    List<JsonReader> events = run("explain @model" + CASES + "later.csv.gz").getObjects("events");

    Map.of("svc_alarm", "link_down", "overheat", "fan_fail", "login", "login")
        .forEach((type, rootType) -> {
          List<String> rootTypes =
              events.stream()
                  .filter(event -> event.getString("type").equals(type))
                  .map(event ->
                      events.get(event.getNumber("root_row").intValue() - 1).getString("type"))
                  .toList();
          assertThat(rootTypes)
              .filteredOn(rootType::equals)
              .hasSizeGreaterThan(rootTypes.size() * 95 / 100);
        });
  }

  @Test
  void allEventsOfOneDayAreScored() {
    JsonReader score = run("evaluate @model" + CASES + "one-day.csv");
    assertThat(score.getNumber("events")).isEqualTo(42);
    assertThat(score.getNumber("unused_events")).isEqualTo(0);
  }

  @Test
  void surprisesAndExpectedCountsAreCalibrated() throws IOException {
    JsonReader score = run("evaluate @model" + CASES + "later.csv.gz -o @surprises.csv");
    List<Double> surprises =
        Files.readAllLines(directory.resolve("surprises.csv")).stream()
            .skip(1)
            .map(line -> Double.parseDouble(line.split(",", -1)[3]))
            .toList();

    assertThat(surprises).hasSize(1887);
    assertThat(surprises).filteredOn(surprise -> surprise > 7).hasSizeLessThanOrEqualTo(6);
    assertThat(surprises).filteredOn(surprise -> surprise > 3).hasSizeBetween(60, 130);
    assertThat(findType(score.getObjects("types"), "heartbeat").getNumber("expected").doubleValue())
        .isCloseTo(480, withinPercentage(8));
  }

  @Test
  void anUpdateLearnsOnlyTheNewEvents() {
    JsonReader update =
        run("update @model" + CASES + "train.csv.gz" + CASES + "later.csv.gz -o @updated");
    assertThat(update.getNumber("events")).isEqualTo(1887);
    assertThat(update.getNumber("unused_events")).isEqualTo(5330);
    assertThat(run("evaluate @updated" + CASES + "later.csv.gz --metrics nll").getString("part"))
        .isEqualTo("test");
  }
}
