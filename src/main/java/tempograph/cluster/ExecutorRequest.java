package tempograph.cluster;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import tempograph.compute.DeviceUnavailableException;

/**
 * The resources that an application's settings request at its start.
 *
 * @param countsCores whether {@code amount} is a number of cores, and not of executors
 */
record ExecutorRequest(int amount, boolean countsCores, Duration timeout) {
  private static final String TIMEOUT_KEY = "spark.tempograph.executorTimeout";
  private static final Pattern LOCAL_CLUSTER = Pattern.compile("local-cluster\\[\\s*(\\d+).*");
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration NOTICE_INTERVAL = Duration.ofSeconds(15);

  /** Spark's default on YARN and Kubernetes. */
  private static final int DEFAULT_EXECUTOR_COUNT = 2;

  static ExecutorRequest of(SparkConf settings) {
    var timeout = Duration.ofSeconds(settings.getTimeAsSeconds(TIMEOUT_KEY, "30min"));
    String master = settings.get("spark.master");
    Matcher localCluster = LOCAL_CLUSTER.matcher(master);
    boolean isStandalone = localCluster.matches() || master.startsWith("spark://");
    int instanceCount = settings.getInt("spark.executor.instances", 0);
    int executorCount;
    if (!isStandalone && master.startsWith("local")) {
      executorCount = 0;
    } else if (settings.getBoolean("spark.dynamicAllocation.enabled", false)) {
      executorCount =
          Math.max(
              instanceCount,
              Math.max(
                  settings.getInt("spark.dynamicAllocation.minExecutors", 0),
                  settings.getInt("spark.dynamicAllocation.initialExecutors", 0)));
    } else if (isStandalone && settings.contains("spark.cores.max")) {
      int coreCount = settings.getInt("spark.cores.max", 0);
      int unusableCount = coreCount % settings.getInt("spark.executor.cores", 1);
      return new ExecutorRequest(coreCount - unusableCount, true, timeout);
    } else if (instanceCount > 0) {
      executorCount = instanceCount;
    } else if (localCluster.matches()) {
      executorCount = Integer.parseInt(localCluster.group(1));
    } else {
      executorCount = isStandalone ? 1 : DEFAULT_EXECUTOR_COUNT;
    }
    return new ExecutorRequest(executorCount, false, timeout);
  }

  /**
   * Blocks until the request is met, with a periodic notice.
   *
   * @param coreCounts gives the number of cores of each registered executor
   * @throws DeviceUnavailableException after the timeout
   */
  void awaitExecutors(Supplier<List<Integer>> coreCounts, Consumer<String> notices)
      throws InterruptedException {
    long startNanos = System.nanoTime();
    Duration nextNotice = NOTICE_INTERVAL;
    while (true) {
      int registered = coreCounts.get().stream().mapToInt(cores -> countsCores ? cores : 1).sum();
      if (registered >= amount) {
        return;
      }
      Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
      String status =
          "%d of the %d requested %s have registered after %d s"
              .formatted(
                  registered, amount, countsCores ? "cores" : "executors", elapsed.toSeconds());
      if (elapsed.compareTo(timeout) >= 0) {
        throw new DeviceUnavailableException(
            "%s; request fewer, raise %s, or set %s to start without waiting"
                .formatted(status, TIMEOUT_KEY, SparkCluster.WORKERS_KEY));
      }
      if (elapsed.compareTo(nextNotice) >= 0) {
        notices.accept("%s; waiting for up to %d s".formatted(status, timeout.toSeconds()));
        nextNotice = elapsed.plus(NOTICE_INTERVAL);
      }
      Thread.sleep(POLL_INTERVAL);
    }
  }
}
