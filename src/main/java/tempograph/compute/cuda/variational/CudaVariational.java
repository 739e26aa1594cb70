package tempograph.compute.cuda.variational;

import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import tempograph.compute.cuda.CudaBackend;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.compute.kernel.variational.VariationalKernels;

/** Each GPU is a queue, and takes as many fits at once as its memory holds. */
public final class CudaVariational implements VariationalBackend, AutoCloseable {
  /** Enough to saturate any GPU. The host holds a copy of each fit's data. */
  private static final int MAX_BATCH_SIZE = 1024;

  private final List<CudaBackend> backends;
  private final List<BatchDownloader> downloaders;
  private final Queue<CudaBackend> idle;

  public CudaVariational(List<CudaBackend> backends) {
    this.backends = List.copyOf(backends);
    downloaders = backends.stream().map(backend -> new BatchDownloader(backend.gpu)).toList();
    idle = new ConcurrentLinkedQueue<>(backends);
  }

  @Override
  public Plan plan(int fitCount, long bytes) {
    long heap = Runtime.getRuntime().maxMemory() / 2;
    int queueCount = Math.clamp(Math.min(fitCount, heap / bytes), 1, backends.size());
    long availableBytes = heap / queueCount;
    for (CudaBackend backend : backends) {
      availableBytes = Math.min(availableBytes, backend.getMicroBatchLimits().bytes());
    }
    int maxBatchSize = Math.clamp(Math.ceilDiv(fitCount, queueCount), 1, MAX_BATCH_SIZE);
    return new Plan(queueCount, Math.clamp(availableBytes / bytes, 1, maxBatchSize));
  }

  @Override
  public VariationalKernels open(int fitCount, Plan plan) {
    CudaBackend backend = Objects.requireNonNull(idle.poll(), "Every GPU is busy with other fits");
    try {
      return new CudaVariationalKernels(
          backend, downloaders.get(backends.indexOf(backend)), fitCount, () -> idle.add(backend));
    } catch (RuntimeException e) {
      idle.add(backend);
      throw e;
    }
  }

  @Override
  public void close() {
    downloaders.forEach(BatchDownloader::close);
  }
}
