package tempograph.events.model;

import java.io.Serializable;
import java.util.List;
import tempograph.compute.kernel.sequence.EventSequence;

/** Runs an estimator that partitions its parameters, and so needs all sequences on each worker. */
public interface TrainingWorkers {
  /** It may run in another process; see {@link tempograph.compute.pool.Shards}. */
  interface PartitionTask<R> extends Serializable {
    /** Every partition gets equal {@code sequences}: the whole training split. */
    R run(List<EventSequence> sequences, int partition, int partitionCount, int threadCount);
  }

  /** The result of each partition, in order. */
  <R> List<R> runPartitions(PartitionTask<R> task);

  /** One partition, in this process. */
  static TrainingWorkers ofLocal(List<EventSequence> sequences, int threadCount) {
    return new TrainingWorkers() {
      @Override
      public <R> List<R> runPartitions(PartitionTask<R> task) {
        return List.of(task.run(sequences, 0, 1, threadCount));
      }
    };
  }
}
