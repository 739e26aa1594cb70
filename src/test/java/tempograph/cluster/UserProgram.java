package tempograph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import jcuda.driver.CUresult;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import tempograph.compute.Device;
import tempograph.compute.Precision;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.cuda.runtime.CudaDriver;
import tempograph.compute.pool.Shards;
import tempograph.compute.pool.WorkerPool;
import tempograph.events.ClusterLog;
import tempograph.events.Evaluation;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Progress;
import tempograph.events.ReadOptions;
import tempograph.events.RunOptions;
import tempograph.events.TableCase;
import tempograph.events.TrainOptions;
import tempograph.events.Training;
import tempograph.events.Trials;
import tempograph.events.Variant;
import tempograph.events.WindowOptions;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogReader;
import tempograph.io.AtomicFileWriter;
import tempograph.io.InputException;
import tempograph.io.table.TablePart;
import tempograph.io.table.TableReader;
import tempograph.series.Backtest;
import tempograph.series.BacktestOptions;
import tempograph.series.FitOptions;
import tempograph.series.Panel;
import tempograph.series.Study;
import tempograph.series.Truth;

/** A Spark application that uses the Java API, and compares each result with a local one. */
public final class UserProgram {
  private static final Device CPU = new CpuDevice(1);
  private static final TrainOptions TINY =
      TrainOptions.DEFAULT
          .withWindows(WindowOptions.DEFAULT.withWindow("6h"))
          .withHidden(4)
          .withComponents(2)
          .withEpochs(1);

  private UserProgram() {}

  /** The argument says whether the executors have a GPU. */
  public static void main(String[] arguments) throws IOException {
    SparkSession spark = SparkSession.builder().getOrCreate();
    try {
      SparkCluster cpuCluster = SparkCluster.of(spark, "cpu", Precision.FP32);
      assertThat(cpuCluster.count()).isEqualTo(2);
      checkSeries(cpuCluster);
      checkTableCases(cpuCluster);
      checkDataFrameTypes(spark, cpuCluster);
      EventLog log = checkTables(spark, cpuCluster);
      Trials trials =
          Trials.toCompare(log, TINY, List.of(Variant.STATIC, Variant.HAWKES), 2, _ -> {});
      assertThat(trials.runAll(cpuCluster, Progress.SILENT).stream().map(Trials.Result::windows))
          .noneMatch(List::isEmpty)
          .isEqualTo(
              trials.runAll(CPU, Progress.SILENT).stream().map(Trials.Result::windows).toList());
      if (Boolean.parseBoolean(arguments[0])) {
        SparkCluster gpuCluster = SparkCluster.of(spark);
        String deviceName = gpuCluster.runOne(0, (_, device) -> device.name());
        assertThat(deviceName).isEqualTo("cuda:1");
        checkFaultEndsExecutor(gpuCluster);
      }
      System.out.println("checked");
    } finally {
      spark.stop();
    }
  }

  private static void checkFaultEndsExecutor(SparkCluster cluster) throws IOException {
    Path pidFile = Path.of("faulted.pid").toAbsolutePath();
    long pid =
        cluster.runOne(
            pidFile,
            (file, _) -> {
              long ownPid = ProcessHandle.current().pid();
              if (TaskContext.get().attemptNumber() == 0) {
                AtomicFileWriter.write(
                    file, out -> out.write(Long.toString(ownPid).getBytes(UTF_8)));
                CudaDriver.check(CUresult.CUDA_ERROR_ILLEGAL_ADDRESS);
              }
              return ownPid;
            });
    long faultedPid = Long.parseLong(Files.readString(pidFile));
    assertThat(pid).isNotEqualTo(faultedPid);
    ProcessHandle.of(faultedPid)
        .ifPresent(process -> assertThat(process.onExit()).succeedsWithin(Duration.ofMinutes(1)));
  }

  private static void checkTableCases(SparkCluster cluster) {
    // A part must stay readable after Spark has cleaned up the driver's unreferenced broadcasts.
    Shards<TablePart> parts = cluster.open(List.of("viewfs:/tables/ns.parquet"), List.of());
    System.gc();
    var cases = new ArrayList<>(TableCase.ALL);
    cases.add(new TableCase("two/a*", ReadOptions.DEFAULT, "1500 events of [a, b, c], 0 skipped"));
    for (TableCase each : cases) {
      each.verify(() ->
          summarize(
              ClusterLog.read(cluster, "viewfs:/tables/" + each.name(), each.options(), _ -> {})));
    }
    List<List<String>> columns =
        parts.collect(part -> {
          try (TableReader table = part.open(List.of()).orElseThrow()) {
            return List.copyOf(table.columns());
          }
        });
    assertThat(columns).containsExactly(List.of("time", "type"));
  }

  private static String summarize(ClusterLog log) {
    try (log) {
      return TableCase.summarize(log.events(), log.types(), log.skippedRows());
    }
  }

  /** Durations, bytes and NaN within lists and structs, in a DataFrame and in its Parquet file. */
  private static void checkDataFrameTypes(SparkSession spark, SparkCluster cluster) {
    Dataset<Row> frame =
        spark
            .range(0, 1, 1, 1)
            .selectExpr(
                "array(interval '40 00:00:01.5' day to second, interval 2 seconds) as time",
                "named_struct('name', binary('fire')) as event",
                "array(1d, double('NaN')) as sequence");
    ReadOptions options = ReadOptions.DEFAULT.withType("event.name");
    frame.write().parquet(Path.of("typed").toUri().toString());
    EventTable local = LogReader.read(Path.of("typed"), options, null, _ -> {});
    assertThat(local.times().values()).containsExactly(40 * 86_400 + 1.5);
    assertThat(summarize(cluster.read(frame, options, _ -> {})))
        .isEqualTo(TableCase.summarize(local.size(), local.types().names(), local.skippedRows()))
        .isEqualTo("1 events of [fire], 1 skipped");
  }

  private static void checkSeries(WorkerPool cluster) {
    Truth truth = Truth.ring(4, 2);
    FitOptions fit = FitOptions.DEFAULT.withLags(2);
    var studyOptions = new Study.Options(80, 5, 0.4, 1);
    assertThat(Study.run(truth, fit, studyOptions, cluster, Progress.SILENT))
        .usingRecursiveComparison()
        .ignoringFields("secondsPerFit")
        .isEqualTo(Study.run(truth, fit, studyOptions, CPU, Progress.SILENT));
    Panel panel = truth.simulate(80, 0, 1);
    BacktestOptions rolling = BacktestOptions.DEFAULT.withRefit(2);
    assertThat(Backtest.run(panel, fit, rolling, cluster, Progress.SILENT))
        .isEqualTo(Backtest.run(panel, fit, rolling, CPU, Progress.SILENT));
    assertThatThrownBy(
            () -> Backtest.run(panel, fit.withLags(50), rolling, cluster, Progress.SILENT))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("or fewer");
  }

  /** A DataFrame, and its Parquet directory, give the same log as a local read. */
  private static EventLog checkTables(SparkSession spark, SparkCluster cluster) {
    Dataset<Row> frame =
        spark
            .range(0, 300, 1, 2)
            .selectExpr(
                "timestamp_millis(1700000000000 + id * 997001 + pmod(hash(id), 900000)) as `Time`",
                "nullif(pmod(hash(id, 1), 4), 3) as type",
                "id * 0.5d as size",
                "'a, \"b\"' as unused");
    String parts = Path.of("parts").toUri().toString();
    frame.write().parquet(parts);
    ReadOptions readOptions = ReadOptions.DEFAULT.withMarks("size");
    EventLog log = EventLog.read(Path.of("parts"), readOptions, _ -> {});
    try (ClusterLog fromParquet = ClusterLog.read(cluster, parts, readOptions, _ -> {});
        ClusterLog fromDataFrame = cluster.read(frame, readOptions, _ -> {})) {
      assertThat(fromParquet.events()).isEqualTo(log.events());
      assertThat(fromParquet.types()).containsExactly("0", "1", "2");
      EventModel model =
          Training.run(fromDataFrame, TINY, RunOptions.to(Path.of("model")), Progress.SILENT)
              .model();
      Evaluation local = model.evaluate(log, CPU, _ -> {});
      assertThat(local.testPart()).isTrue();
      assertThat(local.nll()).isCloseTo(model.provenance().test().nll(), within(1e-6));
    }
    return log;
  }
}
