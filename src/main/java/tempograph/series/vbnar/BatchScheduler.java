package tempograph.series.vbnar;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntUnaryOperator;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.compute.kernel.variational.VariationalKernels;
import tempograph.parallel.ParallelLoop;

/** Groups fits of one shape into batches, and distributes the batches over a device's queues. */
final class BatchScheduler {
  /** Fits the problems with the given indices, and returns their results in the same order. */
  interface BatchTask<R> {
    List<R> run(VariationalKernels kernels, List<Integer> indices, int threadsPerFit);
  }

  private final Device device;
  private final VariationalBackend variational;
  private final int fitCount;
  private final Map<ProblemShape, List<Integer>> indicesByShape = new LinkedHashMap<>();
  private long maxBytes;

  /** {@code targetCounts} maps a problem's index to its number of predicted rows. */
  BatchScheduler(Device device, List<ProblemShape> shapes, IntUnaryOperator targetCounts) {
    this.device = device;
    variational = requireBackend(device);
    fitCount = shapes.size();
    for (int index = 0; index < fitCount; index++) {
      indicesByShape.computeIfAbsent(shapes.get(index), _ -> new ArrayList<>()).add(index);
      maxBytes =
          Math.max(maxBytes, shapes.get(index).estimateBytes(targetCounts.applyAsInt(index)));
    }
  }

  static VariationalBackend requireBackend(Device device) {
    return device
        .variational()
        .orElseThrow(() ->
            new DeviceUnavailableException(
                device.name()
                    + " has no double precision, which the series model needs. Try `device` cpu."));
  }

  /** Returns the result of each problem. */
  <R> List<R> run(BatchTask<R> task) {
    if (fitCount == 0) {
      return List.of();
    }
    VariationalBackend.Plan plan = variational.plan(fitCount, maxBytes);
    List<List<Integer>> batches =
        indicesByShape.values().stream()
            .flatMap(indices -> indices.stream().gather(Gatherers.windowFixed(plan.batchSize())))
            .toList();
    int threadsPerFit = Math.max(1, device.hostThreads() / plan.queueCount() / plan.batchSize());
    var results = new AtomicReferenceArray<R>(fitCount);
    var nextBatch = new AtomicInteger();
    // Each queue needs a thread, even if there are more GPUs than host threads.
    ParallelLoop.runTasks(
        Math.max(device.hostThreads(), plan.queueCount()),
        plan.queueCount(),
        _ -> {
          try {
            for (int batch; (batch = nextBatch.getAndIncrement()) < batches.size(); ) {
              List<Integer> indices = batches.get(batch);
              try (VariationalKernels kernels = variational.open(indices.size(), plan)) {
                Iterator<R> values = task.run(kernels, indices, threadsPerFit).iterator();
                indices.forEach(index -> results.set(index, values.next()));
              }
            }
          } finally {
            // After a failure the other queues stop too.
            nextBatch.set(batches.size());
          }
        });
    return IntStream.range(0, fitCount).mapToObj(results::get).toList();
  }
}
