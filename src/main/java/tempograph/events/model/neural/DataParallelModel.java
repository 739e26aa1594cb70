package tempograph.events.model.neural;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.ToDoubleBiFunction;
import tempograph.compute.Device;
import tempograph.compute.kernel.Backend;
import tempograph.math.ArrayMath;
import tempograph.nn.AdamStep;
import tempograph.nn.ParameterStore;
import tempograph.nn.RotatedAdam;
import tempograph.parallel.ParallelExecutor;

/**
 * A network on a device. Each replica processes a partition of a batch, and their gradients are
 * summed. The first replica is the leader: it holds the current weights and the optimiser's state.
 */
public final class DataParallelModel implements AutoCloseable {
  private final Architecture architecture;
  private final ActivationMemoryEstimate memoryEstimate;
  private final List<Backend> backends;
  private final List<Replica> replicas = new ArrayList<>();
  private final ParallelExecutor executor = new ParallelExecutor();

  public DataParallelModel(Device device, NetworkWeights network) {
    architecture = network.architecture();
    memoryEstimate = ActivationMemoryEstimate.of(architecture);
    backends = device.replicas();
    ensureReplicas(1);
    getLeader().getParameters().write(network.weights());
  }

  /** The current weights. */
  public NetworkWeights readWeights() {
    ParameterStore parameters = getLeader().getParameters();
    return new NetworkWeights(architecture, parameters.read(parameters.getAll().values()));
  }

  /** See {@link RotatedAdam#readState}. */
  public List<float[]> readState() {
    return getLeader().getOptimiser().readState();
  }

  public void writeState(List<float[]> state) {
    getLeader().getOptimiser().writeState(state);
  }

  /** One step of training. It may still be running on return. */
  public void runTrainingStep(List<BatchItem> batch, AdamStep adam, double sparsity) {
    List<List<BatchItem>> partitions = partitionBatch(batch);
    int count = partitions.size();
    if (count == 1) {
      getLeader().computeGradient(partitions.getFirst(), adam, sparsity, true);
      return;
    }
    runOnReplicas(
        count,
        index -> replicas.get(index).computeGradient(partitions.get(index), adam, sparsity, false));
    for (int distance = 1; distance < count; distance *= 2) {
      reduceGradients(count, distance);
    }
    getLeader().updateWeights();
  }

  /** One level of a tree reduction, which avoids contention on the leader. */
  private void reduceGradients(int count, int distance) {
    executor.run(
        Math.ceilDiv(count - distance, 2 * distance),
        pair -> {
          Replica target = replicas.get(2 * distance * pair);
          target.addGradient(replicas.get(2 * distance * pair + distance));
          target.synchronize();
        });
  }

  /**
   * Sums the results of {@code task} over the replicas' partitions of {@code items}, in replica
   * order.
   */
  public double sumPartitions(
      List<BatchItem> items, ToDoubleBiFunction<Replica, List<BatchItem>> task) {
    List<List<BatchItem>> partitions = partitionBatch(items);
    double[] results = new double[partitions.size()];
    runOnReplicas(
        partitions.size(),
        index -> results[index] = task.applyAsDouble(replicas.get(index), partitions.get(index)));
    return ArrayMath.sum(results);
  }

  /**
   * Partitions {@code items}, and runs {@code task} on each replica with its items, longest first.
   */
  public void runPartitions(List<BatchItem> items, BiConsumer<Replica, List<BatchItem>> task) {
    List<List<BatchItem>> partitions = partitionBatch(items);
    runOnReplicas(
        partitions.size(), index -> task.accept(replicas.get(index), partitions.get(index)));
  }

  /** Blocks until all submitted steps are complete. */
  public void synchronize() {
    getLeader().synchronize();
  }

  /** CPU replicas share one heap, so fewer are used if a sequence exceeds one replica's budget. */
  private List<List<BatchItem>> partitionBatch(List<BatchItem> batch) {
    int maxStepCount =
        batch.stream().mapToInt(item -> item.sequence().getStepCount()).max().orElse(1);
    double affordableReplicas =
        (double) backends.size()
            * backends.getFirst().getMicroBatchLimits().bytes()
            / memoryEstimate.estimateBytes(1, maxStepCount);
    int replicaCount = Math.clamp((long) affordableReplicas, 1, backends.size());
    while (replicas.size() > replicaCount) {
      replicas.removeLast().close();
    }
    return BatchPartitioner.partitionBatch(batch, replicaCount, architecture.constants());
  }

  /** Runs a task on each of the first {@code count} replicas, with the leader's weights. */
  private void runOnReplicas(int count, IntConsumer task) {
    ensureReplicas(count);
    synchronize();
    executor.run(
        count,
        index -> {
          Replica replica = replicas.get(index);
          if (index > 0) {
            replica.copyWeights(getLeader());
          }
          task.accept(index);
          replica.synchronize();
        });
  }

  /** Creates replicas lazily, because a small batch uses few of a large machine's threads. */
  private void ensureReplicas(int count) {
    while (replicas.size() < count) {
      replicas.add(new Replica(backends.get(replicas.size()), architecture));
    }
  }

  private Replica getLeader() {
    return replicas.getFirst();
  }

  @Override
  public void close() {
    executor.close();
    replicas.forEach(Replica::close);
  }
}
