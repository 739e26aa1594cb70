package tempograph.events.train;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.pool.Shards;
import tempograph.events.TrainOptions;
import tempograph.events.model.neural.Architecture;
import tempograph.math.CounterRng;

/** One worker's partition of the training split. */
record WorkerPartition(int workerIndex, List<EventSequence> sequences) {
  /**
   * Assigns sequences to workers round-robin. The weight of the empty windows is divided among all
   * workers.
   */
  static Shards<WorkerPartition> distributeSequences(
      Shards<List<EventSequence>> shards, int workerCount) {
    return shards
        .exchange(workerCount, shard -> partitionShard(shard, workerCount))
        .map(WorkerPartition::mergePartitions);
  }

  private static Map<Integer, WorkerPartition> partitionShard(
      List<EventSequence> shard, int workerCount) {
    var partitions = new HashMap<Integer, WorkerPartition>();
    for (int worker = 0; worker < workerCount; worker++) {
      partitions.put(worker, new WorkerPartition(worker, new ArrayList<>()));
    }
    // Each shard starts at a different worker, so that the remainders are spread evenly.
    long next =
        CounterRng.bits(shard.size(), shard.stream().mapToLong(EventSequence::getEventCount).sum());
    for (EventSequence sequence : shard) {
      if (BatchSampler.isMergedEmptyWindows(sequence)) {
        EventSequence part = sequence.withWeight(sequence.weight() / workerCount);
        partitions.values().forEach(partition -> partition.sequences.add(part));
      } else {
        Objects.requireNonNull(partitions.get(Math.floorMod(next++, workerCount)))
            .sequences
            .add(sequence);
      }
    }
    return partitions;
  }

  private static WorkerPartition mergePartitions(List<WorkerPartition> partitions) {
    return new WorkerPartition(
        partitions.getFirst().workerIndex,
        partitions.stream().flatMap(partition -> partition.sequences.stream()).toList());
  }

  /** Each worker draws its own order and noise. */
  BatchSampler createBatchSampler(Architecture architecture, TrainOptions options) {
    return new BatchSampler(
        sequences,
        architecture.constants().window(),
        options.batch(),
        CounterRng.bits(options.seed(), workerIndex));
  }
}
