package tempograph.compute.kernel.variational;

/** Plans and opens the variational kernels of a device. */
public interface VariationalBackend {
  /** The number of concurrent queues, each working on batches of up to {@code batchSize} fits. */
  record Plan(int queueCount, int batchSize) {}

  /**
   * Plans how to distribute {@code fitCount} fits whose matrices take {@code bytes} each.
   *
   * @throws OutOfDeviceMemoryException if a single fit exceeds the memory
   */
  Plan plan(int fitCount, long bytes);

  /** Kernels for a batch of {@code fitCount}, on one queue of {@code plan}. */
  VariationalKernels open(int fitCount, Plan plan);
}
