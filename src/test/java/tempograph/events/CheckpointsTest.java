package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tempograph.compute.cpu.CpuDevice;
import tempograph.io.InputException;
import tempograph.io.JsonReader;

class CheckpointsTest {
  private static final EventLog LOG = KnownProcess.log(KnownProcess.simulate(12, 1));
  private static final TrainOptions OPTIONS =
      TrainOptions.DEFAULT
          .withWindows(WindowOptions.DEFAULT.withWindow("24"))
          .withHidden(4)
          .withComponents(2)
          .withEpochs(3);

  @TempDir Path directory;
  private RunOptions run;

  @BeforeEach
  void createRunOptions() {
    run = RunOptions.to(directory.resolve("model")).withMetrics(directory.resolve("metrics.jsonl"));
  }

  private static Training train(EventLog log, TrainOptions options, RunOptions run) {
    return Training.run(log, options, run, new CpuDevice(2), Progress.SILENT);
  }

  @Test
  void resumingAFinishedRunLeavesItsModel() throws IOException {
    Provenance provenance = train(LOG, OPTIONS, run).model().provenance();
    FileTime written = FileTime.fromMillis(1_000_000);
    Files.setLastModifiedTime(run.model(), written);

    assertThat(train(LOG, OPTIONS, run.withResume(true)).model().provenance())
        .isEqualTo(provenance);
    assertThatThrownBy(() -> train(LOG, OPTIONS.withSeed(1), run.withResume(true)))
        .hasMessageContaining("leave out `resume`");
    assertThat(Files.getLastModifiedTime(run.model())).isEqualTo(written);
  }

  /** Interrupts a run in its second epoch. */
  private void interrupt(TrainOptions options) {
    Progress interrupter =
        new Progress() {
          @Override
          public void epoch(int done, int planned, double validationNll) {
            Thread.currentThread().interrupt();
          }
        };
    assertThatThrownBy(() -> Training.run(LOG, options, run, new CpuDevice(2), interrupter))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @ParameterizedTest
  @EnumSource(names = {"VAETPP", "LOGNORMMIX"})
  void anInterruptedRunResumesToTheSameFile(Variant variant) throws IOException {
    TrainOptions options = OPTIONS.withVariant(variant);
    Path uninterrupted = directory.resolve("unbroken");
    EventModel.train(LOG, options, new CpuDevice(2), Progress.SILENT).model().save(uninterrupted);
    interrupt(options);
    assertThat(run.model()).doesNotExist();
    Files.writeString(run.metrics(), "{\"epoch\":2,\"pla", StandardOpenOption.APPEND);
    var steps = new ArrayList<Long>();
    Progress counter =
        new Progress() {
          @Override
          public void step(long done, long planned) {
            steps.add(done);
          }
        };

    Training resumed = Training.run(LOG, options, run.withResume(true), new CpuDevice(2), counter);

    assertThat(run.model()).hasSameBinaryContentAs(uninterrupted);
    assertThat(run.checkpoint()).doesNotExist();
    List<JsonReader> lines =
        Files.readAllLines(run.metrics()).stream().map(JsonReader::parse).toList();
    assertThat(lines).extracting(line -> line.getNumber("epoch")).containsExactly(1, 2, 3);
    assertThat(lines.stream().map(line -> line.getNumber("validation_nll").doubleValue()))
        .containsExactlyElementsOf(resumed.model().provenance().curve());
    assertThat(steps.getFirst()).isEqualTo(lines.getFirst().getNumber("steps").longValue() + 2);
  }

  @Test
  void checkpointOfAnotherRunIsRejectedAndKept() throws IOException {
    interrupt(OPTIONS);
    byte[] checkpoint = Files.readAllBytes(run.checkpoint());
    String metrics = Files.readString(run.metrics());
    RunOptions resume = run.withResume(true);
    EventLog other = KnownProcess.log(KnownProcess.simulate(12, 2));

    assertThatThrownBy(() -> train(other, OPTIONS, resume)).hasMessageContaining("another log");
    assertThatThrownBy(() -> train(LOG, OPTIONS.withSeed(1), resume))
        .hasMessageContaining("with `seed` 0, not 1");
    assertThatThrownBy(() -> train(LOG, OPTIONS.withVariant(Variant.HAWKES), resume))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("with `variant` vaetpp, not hawkes");

    assertThat(run.checkpoint()).hasBinaryContent(checkpoint);
    assertThat(run.metrics()).hasContent(metrics);
  }

  @Test
  void newRunBacksUpAnExistingCheckpoint() throws IOException {
    interrupt(OPTIONS);
    byte[] checkpoint = Files.readAllBytes(run.checkpoint());

    train(LOG, OPTIONS.withSeed(1), run);

    assertThat(EventModel.load(run.model()).provenance().options().seed()).isEqualTo(1);
    assertThat(run.checkpoint().resolveSibling(run.model().getFileName() + ".checkpoint.old"))
        .hasBinaryContent(checkpoint);
  }

  @Test
  void aDamagedCheckpointIsAnError() throws IOException {
    interrupt(OPTIONS);
    byte[] whole = Files.readAllBytes(run.checkpoint());
    Files.write(run.checkpoint(), Arrays.copyOf(whole, whole.length - 9));
    assertThatThrownBy(() -> train(LOG, OPTIONS, run.withResume(true)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("model.checkpoint");
  }

  @Test
  void metricsFileCannotOverwriteTheModel() {
    assertThatThrownBy(() -> train(LOG, OPTIONS, run.withMetrics(directory.resolve("./model"))))
        .hasMessageContaining("is the model or its checkpoint");
  }
}
