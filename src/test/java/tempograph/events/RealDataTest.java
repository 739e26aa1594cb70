package tempograph.events;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.KnownProcess.Link;

/** What the default settings reach on the data sets in the directory {@code -Dtempograph.data}. */
@EnabledIfSystemProperty(named = "tempograph.data", matches = ".+")
class RealDataTest {
  private final Path data = Path.of(System.getProperty("tempograph.data"), "events");

  @Test
  void recoversAGraphThatChangesWithTheInterval() throws IOException {
    EventModel model =
        train(
            "regimes.csv.gz",
            ReadOptions.DEFAULT,
            WindowOptions.DEFAULT.withWindow("30").withIntervals(3));
    Set<Link> truth =
        Files.readAllLines(data.resolve("regimes_truth.csv")).stream()
            .skip(1)
            .map(line -> line.split(",", -1))
            .map(cells -> new Link(Integer.parseInt(cells[0]), cells[1], cells[2]))
            .collect(toSet());
    assertThat(KnownProcess.auc(model.graph(), truth)).isGreaterThanOrEqualTo(0.99);
    assertThat(model.provenance().test().gain()).isGreaterThanOrEqualTo(0.49);
    assertThat(
            model.graph().edges().stream()
                .filter(Graph.Edge::significant)
                .map(KnownProcess::linkOf))
        .containsAll(truth)
        .hasSizeLessThanOrEqualTo(truth.size() + 2);
  }

  @Test
  void learnsTheDailyCycleOfCrashesButNotTheRoundingOfTheirTimes() {
    EventModel model =
        train(
            "nyc_crashes.csv.gz",
            ReadOptions.DEFAULT.withTime("CRASH_DATE", "CRASH_TIME").withType("BOROUGH"),
            WindowOptions.DEFAULT.withWindow("08:00-23:00").withSplit(Split.RANDOM));
    assertThat(model.provenance().test().gain()).isBetween(0.0, 0.2);
    assertThat(model.graph().edges())
        .filteredOn(Graph.Edge::significant)
        .hasSizeLessThanOrEqualTo(5);
  }

  @Test
  @EnabledIfSystemProperty(named = "large", matches = ".*", disabledReason = "It takes minutes")
  void scoresTaxiTripsUnderEasyTppsRule() {
    EventModel model = train("taxi", ReadOptions.DEFAULT, WindowOptions.DEFAULT);
    assertThat(model.provenance().test().sequences()).isEqualTo(400);
    assertThat(model.provenance().test().nll()).isLessThanOrEqualTo(-0.5);
    try (Device cpu = Devices.open("cpu", 2, _ -> {})) {
      EventLog log = model.read(data.resolve("taxi"), ReadOptions.DEFAULT, _ -> {});
      Assessment.Predictions next = model.assess(log, cpu, _ -> {}).predictions();
      assertThat(next.typeAccuracy()).isGreaterThanOrEqualTo(0.91);
      assertThat(next.typeAccuracyGivenTime()).isGreaterThanOrEqualTo(0.925);
      assertThat(next.timeRmse()).isLessThanOrEqualTo(0.29);
    }
  }

  private EventModel train(String name, ReadOptions reading, WindowOptions windows) {
    EventLog log = EventLog.read(data.resolve(name), reading, _ -> {});
    try (Device cpu = Devices.open("cpu", 2, _ -> {})) {
      return EventModel.train(log, TrainOptions.DEFAULT.withWindows(windows), cpu, Progress.SILENT)
          .model();
    }
  }
}
