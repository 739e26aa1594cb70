package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import tempograph.io.JsonReader;

class EvaluateCommandTest extends EventCommandFixture {
  @Test
  void horizonScoresOfCompareEqualThoseOfEvaluate() {
    String options = " --next 4 --otd-cost 30m";
    runJson("train @dates --window day --split random --model poisson -o @scored");
    JsonReader scores = runJson("evaluate @scored @dates" + options).getObject("horizon");
    assertThat(getDouble(scores, "otd_cost")).isEqualTo(0.5);
    assertThat(getDouble(scores, "otd")).isStrictlyBetween(0.0, 2 * 4 * 0.5);
    assertThat(getDouble(scores, "tmap")).isStrictlyBetween(0.0, 1.0);
    JsonReader compared =
        runJson("compare @dates --window day --splits 1 --models poisson" + options)
            .getObjects("models")
            .getFirst();
    assertThat(getDouble(compared, "otd")).isCloseTo(getDouble(scores, "otd"), within(1e-6));
    assertThat(getDouble(compared, "tmap")).isCloseTo(getDouble(scores, "tmap"), within(1e-6));
  }

  @Test
  void theEventAfterAnOutageIsTheMostSurprising() throws IOException {
    List<String> lines = Files.readAllLines(directory.resolve("dates"));
    lines.removeIf(line -> line.matches("2024-01-1[2-4].*"));
    Files.write(directory.resolve("outage"), lines);
    JsonReader score = runJson("evaluate @hawkes @outage --all -o @scores.csv");
    List<String[]> rows =
        Files.readAllLines(directory.resolve("scores.csv")).stream()
            .skip(1)
            .map(line -> line.split(","))
            .sorted(Comparator.comparingDouble(row -> -Double.parseDouble(row[3])))
            .toList();
    String first = lines.stream().filter(l -> l.startsWith("2024-01-15")).findFirst().orElseThrow();
    assertThat(rows).hasSize(score.getNumber("events").intValue());
    assertThat(rows.getFirst()[1]).isEqualTo(first.substring(0, 16).replace('T', ' ') + ":00");
    assertThat(
            rows.stream()
                .skip(1)
                .mapToDouble(row -> Double.parseDouble(row[4]))
                .average()
                .orElseThrow())
        .isCloseTo(1, within(0.1));
  }

  @Test
  void metricSelectionDoesNotChangeScores() {
    JsonReader all = runJson("evaluate @network @relative --threads 1");
    JsonReader subset = runJson("evaluate @network @relative --metrics nll,KS --threads 3");
    assertThat(all.keys())
        .contains("time_rmse", "time_mae", "type_accuracy", "type_accuracy_given_time", "heads");
    assertThat(subset.keys()).doesNotContain("time_rmse", "baselines");
    assertThat(getDouble(subset, "nll")).isCloseTo(getDouble(all, "nll"), within(1e-5));
    assertThat(getDouble(subset, "ks")).isEqualTo(getDouble(all, "ks"));
    assertThat(getDouble(all.getObject("baselines"), "poisson"))
        .isCloseTo(getDouble(all, "poisson_nll"), within(1e-9));
    double byType =
        all.getObjects("types").stream()
            .mapToDouble(t -> getDouble(t, "nll") * getDouble(t, "events"))
            .sum();
    assertThat(byType / getDouble(all, "events")).isCloseTo(getDouble(all, "nll"), within(1e-4));
  }
}
