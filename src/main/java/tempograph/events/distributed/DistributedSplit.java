package tempograph.events.distributed;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.pool.Shards;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.WindowedLog;
import tempograph.events.distributed.ShardedLog.Share;
import tempograph.events.model.SequenceSubsampler;
import tempograph.events.model.TrainingWorkers;
import tempograph.events.model.TrainingWorkers.PartitionTask;
import tempograph.events.model.poisson.PoissonProcess;
import tempograph.events.train.dataset.TrainingSet;

/**
 * The training, validation or test split of a log on a cluster, with the statistics of each shard.
 */
record DistributedSplit(
    Shards<Share> shards,
    Shards.Mapping<DatasetSplits, List<EventSequence>> selector,
    List<ShardStatistics> statistics) {
  /** The minimum sample size per shard, so that long sequences are not truncated. */
  private static final long MIN_SHARD_QUOTA = 100_000;

  /** The statistics of one shard. */
  record ShardStatistics(
      int shard,
      long eventCount,
      long sequenceCount,
      long nonEmptyCount,
      long markHash,
      List<EventSequence> countSummary) {}

  static DistributedSplit of(
      Shards<Share> shards,
      Shards.Mapping<DatasetSplits, List<EventSequence>> selector,
      int typeCount) {
    return new DistributedSplit(
        shards,
        selector,
        shards.collect(
            shard -> computeStatistics(shard.shard(), selector.apply(shard.parts()), typeCount)));
  }

  private static ShardStatistics computeStatistics(
      int shard, List<EventSequence> sequences, int typeCount) {
    double[] counts = PoissonProcess.countEventsByType(sequences, typeCount);
    var countSummary = new ArrayList<EventSequence>();
    for (int type = 0; type < typeCount; type++) {
      countSummary.add(
          new EventSequence(new double[1], new int[] {type}, 0).withWeight(counts[type]));
    }
    double observedTime = PoissonProcess.sumObservedTime(sequences);
    countSummary.add(new EventSequence(new double[0], new int[0], observedTime));
    return new ShardStatistics(
        shard,
        WindowedLog.countEvents(sequences),
        WindowedLog.countSequences(sequences),
        sequences.stream().filter(sequence -> sequence.getEventCount() > 0).count(),
        TrainingSet.DatasetSummary.hashMarks(sequences),
        countSummary);
  }

  Shards<List<EventSequence>> getSequences() {
    Shards.Mapping<DatasetSplits, List<EventSequence>> splitSelector = selector;
    return shards.map(shard -> splitSelector.apply(shard.parts()));
  }

  /** Sends every shard's sequences to each of {@code partitionCount} tasks. */
  TrainingWorkers createWorkers(int partitionCount) {
    Shards<List<EventSequence>> sequences = getSequences();
    return new TrainingWorkers() {
      @Override
      public <R> List<R> runPartitions(PartitionTask<R> task) {
        return broadcastSequences(sequences, partitionCount, task);
      }
    };
  }

  private record PartitionInput(int partition, List<EventSequence> sequences) {}

  private static <R> List<R> broadcastSequences(
      Shards<List<EventSequence>> sequences, int partitionCount, PartitionTask<R> task) {
    return sequences
        .exchange(
            partitionCount,
            shard ->
                IntStream.range(0, partitionCount)
                    .boxed()
                    .collect(
                        Collectors.toMap(
                            index -> index, index -> new PartitionInput(index, shard))))
        .run((inputs, device) ->
            task.run(
                inputs.stream().flatMap(input -> input.sequences.stream()).toList(),
                inputs.getFirst().partition,
                partitionCount,
                device.hostThreads()));
  }

  long sumStatistic(ToLongFunction<ShardStatistics> measure) {
    return statistics.stream().mapToLong(measure).sum();
  }

  /**
   * Weighted sequences with the split's per-type event counts and observed time, which are the
   * sufficient statistics of a Poisson process.
   */
  List<EventSequence> getCountSummary() {
    return statistics.stream()
        .flatMap(shardStatistics -> shardStatistics.countSummary.stream())
        .toList();
  }

  /**
   * Samples sequences with about {@code maxEventCount} events in total, or all of a smaller split.
   */
  List<EventSequence> sampleSequences(long maxEventCount, long seed) {
    double rate = (double) maxEventCount / (double) sumStatistic(ShardStatistics::eventCount);
    var quotas = new HashMap<Integer, Long>();
    long remainingEvents = maxEventCount;
    for (ShardStatistics shardStatistics : statistics) {
      long quota =
          Math.max(MIN_SHARD_QUOTA, (long) Math.ceil(rate * (double) shardStatistics.eventCount));
      if (remainingEvents > 0 || rate >= 1) {
        quotas.put(shardStatistics.shard, quota);
        remainingEvents -= Math.min(quota, shardStatistics.eventCount);
      }
    }
    Shards.Mapping<DatasetSplits, List<EventSequence>> splitSelector = selector;
    return shards
        .collect(shard -> {
          Long quota = quotas.get(shard.shard());
          return quota == null
              ? List.<EventSequence>of()
              : SequenceSubsampler.sampleSequences(splitSelector.apply(shard.parts()), quota, seed);
        })
        .stream()
        .flatMap(List::stream)
        .toList();
  }
}
