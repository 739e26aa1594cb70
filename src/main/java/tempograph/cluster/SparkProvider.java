package tempograph.cluster;

import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import tempograph.compute.Precision;
import tempograph.events.Cluster;

/** Starts the session of a command that spark-submit runs. User settings override the defaults. */
public final class SparkProvider implements Cluster.Provider {
  private static final String JAVA_OPTIONS = "spark.executor.extraJavaOptions";

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "spark.log.level", "WARN",
          // Spark numbers GPUs as nvidia-smi does, and CUDA would put the fastest first.
          "spark.executorEnv.CUDA_DEVICE_ORDER", "PCI_BUS_ID",
          // A shard should go to an idle executor, not to the one that holds most of its pieces.
          "spark.shuffle.reduceLocality.enabled", "false");

  public SparkProvider() {}

  @Override
  public Cluster start(String device, Precision precision) {
    var devices = new TaskDeviceProvider(device, precision);
    var settings = new SparkConf();
    var _ = devices.usesGpus(settings);
    DEFAULTS.forEach(settings::setIfMissing);
    settings.set(JAVA_OPTIONS, SparkCluster.EXECUTOR_FLAGS + " " + settings.get(JAVA_OPTIONS, ""));
    return new SparkCluster(SparkSession.builder().config(settings).getOrCreate(), devices, true);
  }
}
