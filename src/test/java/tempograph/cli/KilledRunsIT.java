package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tempograph.events.KnownProcess;
import tempograph.io.AtomicFileWriter;
import tempograph.io.JsonReader;

/** Real processes that are killed, signalled, or short of disk space. */
@Timeout(300)
class KilledRunsIT {
  private static final String TRAIN =
      "events train ../log.csv -o model --window 24 --hidden 8 --components 2 --epochs 12"
          + " --device cpu --threads 1 --metrics metrics.jsonl --resume";

  @TempDir static Path root;
  private static byte[] expectedModelBytes;
  private Path directory;
  private Process process;

  @BeforeAll
  static void trainUninterrupted() throws Exception {
    var log = new StringBuilder("sequence,time,type\n");
    KnownProcess.simulate(150, 1)
        .forEach(
            event -> log.append(event.sequence() + "," + event.time() + "," + event.type() + "\n"));
    Files.writeString(root.resolve("log.csv"), log);
    Path directory = Files.createDirectory(root.resolve("unbroken"));
    assertThat(startTraining(directory, "").waitFor()).isZero();
    expectedModelBytes = Files.readAllBytes(directory.resolve("model"));
  }

  @BeforeEach
  void createRunDirectory() throws IOException {
    directory = Files.createTempDirectory(root, "run");
  }

  @AfterEach
  void destroyProcess() {
    process.destroyForcibly();
  }

  private static Process startTraining(Path directory, String setUp) throws IOException {
    return startCommand(directory, setUp, TRAIN);
  }

  /** A background process would ignore SIGINT, so the default handler is restored. */
  private static Process startCommand(Path directory, String setUp, String line)
      throws IOException {
    var command =
        new ArrayList<>(List.of("bash", "-c", setUp + "exec env --default-signal \"$@\"", "-"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "-XX:-UsePerfData"));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", Main.class.getName()));
    command.addAll(List.of(line.split(" ")));
    return new ProcessBuilder(command)
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .start();
  }

  private String awaitLine(String prefix) throws IOException {
    for (String line; (line = process.inputReader().readLine()) != null; ) {
      if (line.startsWith(prefix)) {
        return line;
      }
    }
    throw new AssertionError("No line starts with " + prefix);
  }

  private void resumeAndVerify() throws Exception {
    process = startTraining(directory, "");
    awaitLine("Resuming after step");
    assertThat(process.waitFor()).isZero();
    assertThat(directory.resolve("model")).hasBinaryContent(expectedModelBytes);
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("model", "metrics.jsonl");
    assertThat(Files.readAllLines(directory.resolve("metrics.jsonl")))
        .extracting(line -> JsonReader.parse(line).getNumber("epoch").intValue())
        .isEqualTo(IntStream.rangeClosed(1, 12).boxed().toList());
  }

  @Test
  void resumeAfterRandomKillsIsBitIdentical() throws Exception {
    var random = new SplittableRandom(1);
    File checkpoint = directory.resolve("model.checkpoint").toFile();
    for (int kill = 0; kill < 3; kill++) {
      long lastModified = checkpoint.lastModified();
      process = startTraining(directory, "");
      awaitLine("Epoch");
      while (kill == 1 && process.isAlive() && checkpoint.lastModified() == lastModified) {
        Thread.sleep(5);
      }
      Thread.sleep(random.nextInt(200));
      assertThat(process.destroyForcibly().waitFor()).isEqualTo(128 + 9);
    }
    // A kill during a write is too rare to wait for, so this creates the temporary file that it
    // would leave.
    var temporaryFile = new Path[1];
    AtomicFileWriter.write(
        directory.resolve("model"),
        _ ->
            temporaryFile[0] =
                directory.resolve(directory.toFile().list((_, name) -> name.endsWith(".tmp"))[0]));
    Files.write(temporaryFile[0], new byte[] {1});
    resumeAndVerify();
  }

  @Test
  void sigintAndSigtermWriteCheckpoint() throws Exception {
    for (int signal : new int[] {2, 15}) {
      process = startTraining(directory, "");
      awaitLine("Epoch");
      new ProcessBuilder("bash", "-c", "kill -" + signal + " " + process.pid()).start().waitFor();
      assertThat(awaitLine("Saved step")).doesNotStartWith("Saved step 0").contains("--resume");
      assertThat(process.waitFor()).isEqualTo(128 + signal);
    }
    resumeAndVerify();
  }

  @Test
  void sigtermDuringWriteDeletesTemporaryFile() throws Exception {
    process =
        startCommand(
            directory, "", "events simulate ../unbroken/model -o log.csv --sequences 1000000");
    while (directory.toFile().list().length == 0) {
      assertThat(process.isAlive()).isTrue();
      Thread.sleep(5);
    }
    process.toHandle().destroy();
    assertThat(process.waitFor()).isEqualTo(128 + 15);
    assertThat(directory).isEmptyDirectory();
  }

  /** A limit on the size of files fails a write part of the way through, as a full disk does. */
  @Test
  void failedWritePreservesPreviousModel() throws Exception {
    Files.write(directory.resolve("model"), expectedModelBytes);
    process = startCommand(directory, "ulimit -f 4; ", TRAIN.replace(" --resume", ""));
    assertThat(awaitLine("error: ")).matches("error: model\\S* could not be written: .+");
    assertThat(process.waitFor()).isEqualTo(1);
    assertThat(directory.resolve("model")).hasBinaryContent(expectedModelBytes);
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("model", "metrics.jsonl");
  }
}
