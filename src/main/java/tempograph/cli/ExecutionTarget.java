package tempograph.cli;

import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.compute.pool.WorkerPool;
import tempograph.events.Cluster;
import tempograph.io.InputException;
import tempograph.io.TextUtils;

/** Where a command's jobs run: on the cluster that it was submitted to, or else on a device. */
public record ExecutionTarget(WorkerPool workers, @Nullable Device device, Runnable closer)
    implements AutoCloseable {
  public static ExecutionTarget open(Subcommand command, Supplier<Device> deviceSupplier) {
    if (isCluster()) {
      Cluster cluster = startCluster(command);
      return new ExecutionTarget(cluster, null, cluster::close);
    }
    Device device = deviceSupplier.get();
    return new ExecutionTarget(WorkerPool.on(device), device, device::close);
  }

  /** Whether spark-submit started this process. */
  public static boolean isCluster() {
    return System.getProperty("spark.master") != null;
  }

  public static Cluster startCluster(Subcommand command) {
    Cluster.Provider provider;
    try {
      provider = ServiceLoader.load(Cluster.Provider.class).iterator().next();
    } catch (ServiceConfigurationError e) {
      throw new InputException(
          "this jar was built without Spark; build it with ./mvnw -Dquick -DskipTests package", e);
    }
    Main commonOptions = command.getMain();
    Cluster cluster =
        provider.start(commonOptions.device.toLowerCase(Locale.ROOT), commonOptions.precision);
    try {
      command.printNotice(
          "Device: "
              + cluster.name()
              + " ("
              + TextUtils.formatCount(cluster.count(), "worker")
              + ")");
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  @Override
  public void close() {
    closer.run();
  }
}
