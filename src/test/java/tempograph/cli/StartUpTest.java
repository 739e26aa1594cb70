package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.LookAhead;
import tempograph.events.Prediction;
import tempograph.events.Progress;
import tempograph.events.TrainOptions;
import tempograph.events.Workload;

/** Checks that the start-up optimizations do not change any output. */
class StartUpTest {
  @TempDir Path directory;

  @Test
  void partialCommandTreeGivesSameHelpAsFullTree() {
    checkHelp(CommandRegistry.buildFullTree(), "");
  }

  private void checkHelp(CommandLine command, String path) {
    String expected = command.getUsageMessage(CommandLine.Help.Ansi.OFF);
    assertThat(Run.of(directory, path + "--help").out()).isEqualTo(expected);
    assertThat(Run.of(directory, "--seed 1 " + path + "--help").out()).isEqualTo(expected);
    command.getSubcommands().forEach((name, child) -> checkHelp(child, path + name + " "));
  }

  @Test
  void aMisspeltCommandStillGetsASuggestion() {
    assertThat(Run.of(directory, "series forcast").err()).contains("Did you mean forecast?");
    assertThat(Run.of(directory, "evnts train").err()).contains("Did you mean events?");
    assertThat(Run.of(directory, "graph x").err()).contains("mean events graph or series graph?");
    assertThat(Run.of(directory, "events fit x").err()).contains("Did you mean series fit?");
  }

  @Test
  void tinyPredictionUsesScalarLoopsAndMatchesVectorLoops() throws IOException {
    try (Device vector = Devices.open("cpu", 1, _ -> {});
        Device scalar = Devices.openScalarCpu(1)) {
      EventLog smallLog = createLog(10);
      EventModel model =
          EventModel.train(smallLog, TrainOptions.DEFAULT.withEpochs(1), vector, Progress.SILENT)
              .model();
      assertThat(Workload.isTiny(model, smallLog, LookAhead.DEFAULT)).isTrue();
      assertThat(Workload.isTiny(model, createLog(5000), LookAhead.DEFAULT)).isFalse();

      List<Prediction> expected = model.predict(smallLog, LookAhead.DEFAULT, vector, _ -> {});
      assertThat(model.predict(smallLog, LookAhead.DEFAULT, scalar, _ -> {}))
          .zipSatisfy(
              expected,
              (a, b) -> assertThat(a.probability()).isCloseTo(b.probability(), within(1e-5)));
      model.save(directory.resolve("model"));
    }
    Files.write(directory.resolve("log"), List.of("sequence,time,type", "s,1,t0", "s,2,t1"));
    assertThat(Run.of(directory, "events predict @model @log").err()).contains("no vectors");
    assertThat(Run.of(directory, "events predict @model @log --horizon 1 --device cpu").err())
        .contains("-bit vectors");
  }

  private static EventLog createLog(int sequenceCount) {
    int eventCount = 8 * sequenceCount;
    return EventLog.of(
        IntStream.range(0, eventCount).mapToDouble(event -> event % 8 + event % 7 / 7.0).toArray(),
        IntStream.range(0, eventCount).mapToObj(event -> "t" + event % 3).toArray(String[]::new),
        IntStream.range(0, eventCount).mapToObj(event -> "s" + event / 8).toArray(String[]::new));
  }
}
