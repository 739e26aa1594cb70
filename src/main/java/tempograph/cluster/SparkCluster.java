package tempograph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.status.api.v1.ExecutorSummary;
import org.apache.spark.util.SerializableConfiguration;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;
import tempograph.compute.Precision;
import tempograph.compute.pool.Shards;
import tempograph.events.Cluster;
import tempograph.events.ClusterLog;
import tempograph.events.ReadOptions;
import tempograph.io.InputException;
import tempograph.io.table.TablePart;

/** A Spark application as workers: one for each task that its executors can run at once. */
public final class SparkCluster implements Cluster {
  /** The JVM flags that decide speed, for {@code spark.executor.extraJavaOptions}. */
  public static final String EXECUTOR_FLAGS = readJvmOptions();

  /** The size of the input of one parsing task. */
  static final int PART_BYTES = 16 << 20;

  /** The Spark setting that fixes the number of workers. */
  static final String WORKERS_KEY = "spark.tempograph.workers";

  private static final String ROUND_STEPS_KEY = "spark.tempograph.roundSteps";
  private static final int DEFAULT_ROUND_STEPS = 1000;

  private final SparkSession session;
  private final JavaSparkContext context;
  private final TaskDeviceProvider devices;
  private final boolean usesGpus;
  private final boolean ownsSession;
  private final int maxRoundSteps;

  /** Spark deletes a broadcast that the driver no longer references, and parts hold only copies. */
  private final List<Broadcast<SerializableConfiguration>> hadoopConfigurations = new ArrayList<>();

  private int workerCount;

  SparkCluster(SparkSession session, TaskDeviceProvider devices, boolean ownsSession) {
    this.session = session;
    this.devices = devices;
    this.ownsSession = ownsSession;
    context = JavaSparkContext.fromSparkContext(session.sparkContext());
    usesGpus = devices.usesGpus(context.getConf());
    maxRoundSteps = context.getConf().getInt(ROUND_STEPS_KEY, DEFAULT_ROUND_STEPS);
    InputException.checkRange(ROUND_STEPS_KEY, maxRoundSteps, 1, Integer.MAX_VALUE);
    workerCount = context.getConf().getInt(WORKERS_KEY, 0);
    if (context.getConf().contains(WORKERS_KEY)) {
      InputException.checkRange(WORKERS_KEY, workerCount, 1, Integer.MAX_VALUE);
    }
  }

  private static String readJvmOptions() {
    try (InputStream in = SparkCluster.class.getResourceAsStream("/tempograph/jvm.options")) {
      String text = new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
      return text.lines().filter(line -> !line.startsWith("#")).collect(Collectors.joining(" "));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tasks use the GPUs that Spark gives them, or else their cores. The session stays yours. */
  public static SparkCluster of(SparkSession session) {
    return of(session, "auto", Precision.TF32);
  }

  /**
   * As {@link #of(SparkSession)}.
   *
   * @param device {@code auto}, {@code cuda} or {@code cpu}
   */
  public static SparkCluster of(SparkSession session, String device, Precision precision) {
    return new SparkCluster(session, new TaskDeviceProvider(device, precision), false);
  }

  /** Reads a log from a DataFrame, as it would be read from a file with the same columns. */
  public ClusterLog read(Dataset<Row> frame, ReadOptions options, Consumer<String> notices) {
    return ClusterLog.read(
        this,
        "the DataFrame",
        columns -> new SparkShards<>(DataFrameParts.split(frame, columns), devices),
        options,
        notices);
  }

  @Override
  public int longestRound() {
    return maxRoundSteps;
  }

  @Override
  public String name() {
    return usesGpus ? "spark:cuda" : "spark:cpu";
  }

  /** The count is fixed at the first call, since results depend on it. */
  @Override
  public int count() {
    if (workerCount == 0) {
      awaitExecutors();
      // Under dynamic allocation, only a job requests the first executor.
      runOne(0, (value, _) -> value);
      SparkContext spark = context.sc();
      workerCount =
          Math.max(
              1,
              spark.maxNumConcurrentTasks(spark.resourceProfileManager().defaultResourceProfile()));
    }
    return workerCount;
  }

  private void awaitExecutors() {
    try {
      ExecutorRequest.of(context.getConf())
          .awaitExecutors(this::listCoreCounts, LoggerFactory.getLogger(SparkCluster.class)::warn);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for Spark's executors");
    }
  }

  private List<Integer> listCoreCounts() {
    context.sc().assertNotStopped();
    return CollectionConverters.asJava(context.sc().statusStore().executorList(true)).stream()
        .filter(executor -> !executor.id().equals("driver"))
        .map(ExecutorSummary::totalCores)
        .toList();
  }

  @Override
  public <T> Shards<T> spread(List<T> values) {
    return distribute(values, values.size());
  }

  private <T> Shards<T> distribute(List<T> values, int taskCount) {
    List<byte[]> serialized = values.stream().map(RecordSerializer::serialize).toList();
    return new SparkShards<>(
        context
            .parallelize(serialized, Math.max(1, taskCount))
            .map(RecordSerializer::<T>deserialize),
        devices);
  }

  @Override
  public Shards<TablePart> open(List<String> locations, List<String> columns) {
    var configuration =
        context.broadcast(new SerializableConfiguration(context.hadoopConfiguration()));
    hadoopConfigurations.add(configuration);
    var files =
        locations.stream()
            .flatMap(location -> HadoopFile.expandGlob(location, configuration).stream())
            .toList();
    List<TablePart> parts = TablePart.split(files, columns, PART_BYTES);
    // Small files share a task.
    long byteCount = parts.stream().mapToLong(TablePart::getSize).sum();
    return distribute(parts, (int) Math.min(parts.size(), count() + byteCount / PART_BYTES));
  }

  @Override
  public void close() {
    if (ownsSession) {
      hadoopConfigurations.clear();
      session.stop();
    }
  }
}
