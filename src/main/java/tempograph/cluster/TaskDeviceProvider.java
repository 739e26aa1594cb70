package tempograph.cluster;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tempograph.compute.Device;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.Devices;
import tempograph.compute.Precision;
import tempograph.compute.pool.Shards;

/**
 * Gives each task of an executor its device.
 *
 * @param deviceName {@code auto} for the GPUs that Spark gave the task, or else its cores; {@code
 *     cuda} to require those GPUs; or {@code cpu}
 */
record TaskDeviceProvider(String deviceName, Precision precision) implements Serializable {
  private static final String GPU = "gpu";
  private static final Logger LOG = LoggerFactory.getLogger(TaskDeviceProvider.class);

  /** {@code EX_SOFTWARE}, which is none of Spark's own exit codes. */
  private static final int FAULT_EXIT_CODE = 70;

  /** A GPU is slow to open and check, so it stays open for the executor's later tasks. */
  private static final Map<DeviceRequest, Queue<Device>> IDLE_DEVICES = new ConcurrentHashMap<>();

  private record DeviceRequest(String name, int threadCount, Precision precision) {}

  TaskDeviceProvider {
    if (!List.of("auto", "cuda", "cpu").contains(deviceName)) {
      throw new DeviceUnavailableException(
          "Spark chooses the GPUs, so `device` must be auto, cuda or cpu, not '"
              + deviceName
              + "'.");
    }
  }

  /** Whether tasks run on GPUs. Throws if {@code cuda} is required and Spark assigns no GPU. */
  boolean usesGpus(SparkConf settings) {
    String amountKey = "spark.task.resource." + GPU + ".amount";
    boolean hasGpus = settings.getDouble(amountKey, 0) > 0;
    if (deviceName.equals("cuda") && !hasGpus) {
      throw new DeviceUnavailableException(
          "Spark gives the tasks no GPU. Set " + amountKey + "=1, or use `device` cpu.");
    }
    return hasGpus && !deviceName.equals("cpu");
  }

  <T, R> R run(Shards.Task<T, R> task, T value) {
    try {
      return runOnPooledDevice(task, value);
    } catch (RuntimeException | Error e) {
      // In local mode the executor is the driver, which reports the error and saves a checkpoint.
      if (Devices.hasFaultedGpu() && !SparkEnv.get().executorId().equals("driver")) {
        LOG.error("The CUDA context has faulted; exiting, so that Spark replaces this executor", e);
        System.exit(FAULT_EXIT_CODE);
      }
      throw e;
    }
  }

  private <T, R> R runOnPooledDevice(Shards.Task<T, R> task, T value) {
    TaskContext context = TaskContext.get();
    ResourceInformation gpus = deviceName.equals("cpu") ? null : context.resourcesJMap().get(GPU);
    String name = gpus == null ? "cpu" : "cuda:" + String.join(",", gpus.addresses());
    int threadCount = Math.max(1, context.cpuAmount().intValue());
    Queue<Device> idle =
        IDLE_DEVICES.computeIfAbsent(
            new DeviceRequest(name, threadCount, precision), _ -> new ConcurrentLinkedQueue<>());
    Device device = idle.poll();
    if (device == null) {
      device = Devices.open(name, threadCount, precision, LOG::warn);
      LOG.warn("Device: {} ({})", device.name(), device.description());
    }
    try {
      R result = task.run(value, device);
      idle.add(device);
      return result;
    } catch (RuntimeException | Error e) {
      // The failed task may have left work queued and memory allocated.
      device.close();
      throw e;
    }
  }
}
