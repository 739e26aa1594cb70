package tempograph.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.KnownProcess;
import tempograph.events.Progress;
import tempograph.events.ReadOptions;
import tempograph.events.TableCase;
import tempograph.io.JsonReader;

/** The packaged jar under Spark, with a driver and two executors as processes of their own. */
@Timeout(value = 15, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ClusterIT {
  @TempDir Path directory;
  private Process driver;

  @AfterEach
  void cleanUp() throws IOException {
    if (driver != null) {
      driver.descendants().forEach(ProcessHandle::destroyForcibly);
      driver.destroyForcibly();
      // JUnit would warn of each link that points outside the directory.
      for (File link : directory.resolve("jars").toFile().listFiles()) {
        Files.delete(link.toPath());
      }
    }
  }

  @Test
  void trainingMatchesOneProcessThoughAnExecutorIsKilled() throws Exception {
    String data = System.getProperty("tempograph.data", "");
    assumeFalse(data.isEmpty(), "This needs -Dtempograph.data");
    Path input = Path.of(data, "events", "regimes.csv.gz").toAbsolutePath();
    SparkHome spark = SparkHome.create(directory);
    var arguments =
        new ArrayList<>(List.of("--jars", SparkHome.LIBRARIES + "/*", SparkHome.JAR.toString()));
    arguments.addAll(List.of("events", "train", input.toString(), "-o", "model", "--json"));
    arguments.addAll(List.of("--window 30 --intervals 3 --hidden 16 --epochs 12".split(" ")));

    driver = spark.submit(arguments);
    var stderrText = new StringBuilder();
    for (String line; (line = driver.errorReader().readLine()) != null; ) {
      stderrText.append(line).append('\n');
      if (line.startsWith("Epoch 2/")) {
        driver.children().findFirst().orElseThrow().destroyForcibly();
      }
    }

    assertThat(driver.waitFor()).as(stderrText.toString()).isZero();
    assertThat(stderrText).contains("spark:cpu (2 workers)", "Lost executor");
    assertThat(spark.readExecutorLogs()).contains("-bit vectors").doesNotContain("no vectors");
    double nll =
        JsonReader.parse(Files.readString(directory.resolve("out")))
            .getObject("test")
            .getNumber("nll")
            .doubleValue();
    EventModel model = EventModel.load(directory.resolve("model"));
    EventLog log = EventLog.read(input, ReadOptions.DEFAULT, _ -> {});
    Device cpu = new CpuDevice(2);
    EventModel local =
        EventModel.train(log, model.provenance().options(), cpu, Progress.SILENT).model();
    assertThat(nll).isCloseTo(local.provenance().test().nll(), within(0.03));
    assertThat(model.evaluate(log, cpu, _ -> {}).nll()).isCloseTo(nll, within(1e-6));
    Set<KnownProcess.Link> truth =
        Files.readAllLines(input.resolveSibling("regimes_truth.csv")).stream()
            .skip(1)
            .map(line -> line.split(",", -1))
            .map(cells -> new KnownProcess.Link(Integer.parseInt(cells[0]), cells[1], cells[2]))
            .collect(Collectors.toSet());
    assertThat(KnownProcess.auc(model.graph(), truth)).isGreaterThanOrEqualTo(0.99);
  }

  /** The checks themselves are in {@link UserProgram}. */
  @Test
  void aProgramGetsTheLocalResults() throws Exception {
    SparkHome spark = SparkHome.create(directory);
    Path emulator = SparkHome.JAR.resolveSibling("emulator");
    boolean emulated = Files.exists(emulator.resolve("libcuda.so.1"));
    String classes = SparkHome.JAR.resolveSibling("test-classes").toString();
    var jarArguments =
        new ArrayList<>(
            List.of("-cf", directory + "/program.jar", "-C", classes, "tempograph/cluster"));
    jarArguments.addAll(List.of("-C", classes, "tempograph/events/TableCase.class"));
    var arguments = new ArrayList<>(List.of("--jars", SparkHome.LIBRARIES + "/*," + SparkHome.JAR));
    if (emulated) {
      jarArguments.addAll(List.of("-C", emulator + "/classes", "tempograph/compute/cuda"));
      Path script =
          Files.writeString(
              directory.resolve("gpus"),
              "#!/bin/sh\necho '{\"name\":\"gpu\",\"addresses\":[\"1\"]}'\n");
      assertThat(script.toFile().setExecutable(true)).isTrue();
      for (String setting :
          List.of(
              "worker.resource.gpu.discoveryScript=" + script,
              "worker.resource.gpu.amount=1",
              "executor.resource.gpu.amount=1",
              "task.resource.gpu.amount=1",
              "executorEnv.LD_LIBRARY_PATH=" + emulator)) {
        arguments.addAll(List.of("--conf", "spark." + setting));
      }
    }
    assertThat(
            ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, jarArguments.toArray(String[]::new)))
        .isZero();
    arguments.addAll(
        List.of("--conf", "spark.log.level=WARN", "--class", UserProgram.class.getName()));
    // A mount point on a local directory is read through Hadoop's API, as HDFS is.
    arguments.addAll(
        List.of(
            "--conf",
            "spark.hadoop.fs.viewfs.mounttable.default.link./tables="
                + TableCase.DIRECTORY.toAbsolutePath().toUri()));
    arguments.addAll(List.of("program.jar", Boolean.toString(emulated)));

    driver = spark.submit(arguments);
    String stderrText = driver.errorReader().lines().collect(Collectors.joining("\n"));

    assertThat(driver.waitFor()).as(stderrText).isZero();
    assertThat(directory.resolve("out")).hasContent("checked");
  }
}
