package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.io.JsonReader;

class PredictCommandTest extends EventCommandFixture {
  private static double computeHoursBetween(String from, String time) {
    var to = LocalDateTime.parse(time.replace(' ', 'T'));
    return (double) Duration.between(LocalDateTime.parse(from), to).toSeconds() / 3600;
  }

  @ParameterizedTest
  @CsvSource({"constant, dates", "hawkes, dates", "network, relative"})
  void nextEventsAreInOrderAndStartWithTheNextEvent(String model, String log) {
    String command = "predict @%s @%s".formatted(model, log);
    List<JsonReader> steps =
        runJson(command + " --next 3 --samples 400").getObjects("predictions").subList(0, 3);
    String sequence = steps.getFirst().getString("sequence");
    assertThat(steps).extracting(row -> row.getNumber("step").intValue()).containsExactly(1, 2, 3);
    if (log.equals("dates")) {
      assertThat(steps)
          .extracting(row -> row.getString("median_time"))
          .isSorted()
          .doesNotContain("");
    }
    assertThat(runJson(command).getObjects("predictions"))
        .filteredOn(row ->
            row.getString("sequence").equals(sequence)
                && row.getString("type").equals(steps.getFirst().getString("type")))
        .singleElement()
        .satisfies(row ->
            assertThat(getDouble(row, "probability"))
                .isCloseTo(getDouble(steps.getFirst(), "probability"), within(0.08)));
  }

  @Test
  void predictionsAgreeWithSimulatedFutures() {
    String from = " @dates --at 2024-01-10T23:40";
    List<JsonReader> predictions =
        runJson("predict @hawkes" + from + " --horizon 3h --samples 3000")
            .getObjects("predictions");
    List<JsonReader> events =
        runJson("simulate @hawkes --sequences 4000 --horizon 3h --after" + from).getObjects("log");
    var firstEvents = new ArrayList<JsonReader>();
    for (JsonReader event : events) {
      if (firstEvents.isEmpty()
          || !firstEvents.getLast().getString("sequence").equals(event.getString("sequence"))) {
        firstEvents.add(event);
      }
    }
    assertThat(predictions.stream().mapToDouble(row -> getDouble(row, "probability")).sum())
        .isCloseTo(1, within(1e-12));
    for (JsonReader row : predictions) {
      List<JsonReader> firstEventsOfType =
          firstEvents.stream()
              .filter(e -> e.getString("type").equals(row.getString("type")))
              .toList();
      long beforeMedianCount =
          firstEventsOfType.stream()
              .filter(e -> e.getString("time").compareTo(row.getString("median_time")) < 0)
              .count();
      long count =
          events.stream().filter(e -> e.getString("type").equals(row.getString("type"))).count();
      assertThat(firstEventsOfType.size() / 4000.0)
          .isCloseTo(getDouble(row, "probability"), within(0.025));
      assertThat(beforeMedianCount / 4000.0)
          .isCloseTo(getDouble(row, "probability") / 2, within(0.02));
      assertThat(count / 4000.0).isCloseTo(getDouble(row, "expected_count"), withinPercentage(10));
    }
  }

  @Test
  void closedHoursPassWithNoEventAndCountTowardsTheHorizon() {
    JsonReader score = runJson("evaluate @constant @dates --all --metrics rates");
    double observedTime =
        score.getObjects("rates").stream().mapToDouble(p -> getDouble(p, "watched")).sum();
    double rate =
        score.getObjects("types").stream().mapToDouble(t -> getDouble(t, "expected")).sum()
            / observedTime;
    List<JsonReader> rows =
        runJson("predict @constant @dates --at 2024-01-10T21:00 --horizon 13h")
            .getObjects("predictions");
    assertThat(computeHoursBetween("2024-01-11T08:00", rows.getFirst().getString("median_time")))
        .isCloseTo(Math.log(2) / rate, withinPercentage(0.5));
    assertThat(rows.stream().mapToDouble(row -> getDouble(row, "expected_count")).sum())
        .isCloseTo(2 * rate, withinPercentage(5));
    assertThat(run("predict @constant @dates --at 2024-01-10T21:00 --horizon 2h").out())
        .startsWith("sequence,type,probability,median_time,q05_time,q95_time,expected_count,")
        .contains(",'=api,")
        .endsWith(",0,0,,,\n");
  }

  @Test
  void laterEventsChangeNoPredictionOrScore() throws IOException {
    List<String> lines = Files.readAllLines(directory.resolve("dates"));
    Files.write(
        directory.resolve("past"),
        lines.stream()
            .filter(l -> l.startsWith("time") || l.compareTo("2024-01-20T12") < 0)
            .toList());
    String options = " --at 2024-01-20T11:59 --horizon 1d";
    assertThat(run("predict @hawkes @past" + options).out())
        .hasLineCount(5)
        .isEqualTo(run("predict @hawkes @dates" + options).out());
    runJson("evaluate @hawkes @past -o @past.csv");
    runJson("evaluate @hawkes @dates --all -o @all.csv");
    assertThat(Files.readString(directory.resolve("all.csv")))
        .startsWith(Files.readString(directory.resolve("past.csv")));
  }
}
