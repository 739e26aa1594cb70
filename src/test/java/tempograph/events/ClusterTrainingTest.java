package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

/** Training in rounds, with workers that run sequentially in this process. */
class ClusterTrainingTest {
  private static final TrainOptions OPTIONS =
      TrainOptions.DEFAULT
          .withWindows(WindowOptions.DEFAULT.withWindow("24"))
          .withHidden(4)
          .withComponents(2)
          .withEpochs(2);
  private static final List<KnownProcess.Event> EVENTS = KnownProcess.simulate(15, 1);

  @TempDir Path directory;

  private EventModel train(int workers, TrainOptions options, Progress progress) {
    String text =
        EVENTS.stream()
            .map(event -> event.sequence() + "," + event.time() + "," + event.type())
            .collect(Collectors.joining("\n", "sequence,time,type\n", ""));
    var cluster = new FakeCluster(workers, 500);
    ReadOptions reading = ReadOptions.DEFAULT.withExactNames(true);
    ClusterLog log =
        ClusterLog.read(
            cluster, "log", columns -> cluster.open(List.of(text), columns), reading, _ -> {});
    return Training.run(
            log, options, RunOptions.to(directory.resolve("model")).withResume(true), progress)
        .model();
  }

  /** With twelve workers, some have no sequence. */
  @ParameterizedTest
  @CsvSource({"VAETPP, 3", "STATIC, 12", "RMTPP, 2", "HAWKES, 2", "POISSON, 2"})
  void localEvaluationMatchesTheClusterScores(Variant variant, int workers) {
    Provenance provenance =
        train(workers, OPTIONS.withVariant(variant), Progress.SILENT).provenance();
    Device cpu = new CpuDevice(1);
    EventLog log = KnownProcess.log(EVENTS);

    Evaluation local = EventModel.load(directory.resolve("model")).evaluate(log, cpu, _ -> {});

    assertThat(local.testPart()).isTrue();
    assertThat(local.events()).isEqualTo(provenance.test().events());
    assertThat(local.nll()).isCloseTo(provenance.test().nll(), within(1e-6));
    TrainOptions constant = OPTIONS.withVariant(Variant.POISSON);
    assertThat(
            EventModel.train(log, constant, cpu, Progress.SILENT).model().provenance().test().nll())
        .isCloseTo(provenance.test().poissonNll(), within(1e-9));
  }

  @Test
  void driverReportsUnmeasuredEdges() {
    String text =
        IntStream.range(0, 500)
            .mapToObj(event -> event + ",t" + event % 64)
            .collect(Collectors.joining("\n", "time,type\n", ""));
    var cluster = new FakeCluster(2, 500);
    var notices = new ArrayList<String>();
    Progress listener =
        new Progress() {
          @Override
          public void notice(String message) {
            notices.add(message);
          }
        };
    ClusterLog log =
        ClusterLog.read(
            cluster,
            "log",
            columns -> cluster.open(List.of(text), columns),
            ReadOptions.DEFAULT,
            _ -> {});

    Training.run(log, OPTIONS.withEpochs(1), RunOptions.to(directory.resolve("model")), listener);

    assertThat(notices)
        .filteredOn(notice -> notice.contains("Measuring"))
        .singleElement()
        .asString()
        .contains("events graph MODEL INPUT");
  }

  @Test
  void resumingWithTheSameWorkerCountIsBitIdentical() throws IOException {
    train(2, OPTIONS, Progress.SILENT);
    byte[] unbroken = Files.readAllBytes(directory.resolve("model"));
    Files.delete(directory.resolve("model"));
    Progress failing =
        new Progress() {
          @Override
          public void epoch(int done, int planned, double validationNll) {
            throw new IllegalStateException("The driver fails");
          }
        };
    assertThatThrownBy(() -> train(2, OPTIONS, failing)).hasMessage("The driver fails");

    assertThatThrownBy(() -> train(3, OPTIONS, Progress.SILENT))
        .hasMessageContaining("with cluster workers 2, not 3");
    train(2, OPTIONS, Progress.SILENT);

    assertThat(directory.resolve("model")).hasBinaryContent(unbroken);
  }
}
