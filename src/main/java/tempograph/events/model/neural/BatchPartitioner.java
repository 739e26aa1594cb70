package tempograph.events.model.neural;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;

/** Partitions a batch among replicas, and splits each partition into passes. */
final class BatchPartitioner {
  private BatchPartitioner() {}

  /**
   * Assigns each sequence, longest first, to the replica with the lowest estimated cost. No timing
   * is involved, so gradients are always summed in the same order.
   *
   * @return at most {@code replicaCount} partitions, none empty, each longest first
   */
  static List<List<BatchItem>> partitionBatch(
      List<BatchItem> batch, int replicaCount, DatasetConstants constants) {
    List<BatchItem> sorted = new ArrayList<>(batch);
    sorted.sort(Comparator.comparingInt(item -> -item.sequence().getStepCount()));
    List<List<BatchItem>> partitions =
        Stream.<List<BatchItem>>generate(ArrayList::new)
            .limit(Math.min(replicaCount, batch.size()))
            .toList();
    long[] costs = new long[partitions.size()];
    for (BatchItem item : sorted) {
      int leastLoaded = 0;
      for (int replica = 1; replica < costs.length; replica++) {
        leastLoaded = costs[replica] < costs[leastLoaded] ? replica : leastLoaded;
      }
      partitions.get(leastLoaded).add(item);
      // The encoder's cost per pair and interval is about the model's cost per node and step.
      costs[leastLoaded] +=
          item.sequence().getStepCount() + (long) constants.intervalCount() * constants.typeCount();
    }
    return partitions;
  }

  /**
   * Packs the longest prefix of {@code remaining} that fits one pass, and at least one sequence.
   */
  static PackedSequenceLayout packNextPass(
      List<BatchItem> remaining,
      Backend backend,
      int nodeCount,
      ActivationMemoryEstimate memoryEstimate,
      long maxBytes) {
    int maxSequenceCount =
        Math.min(
            remaining.size(), Math.ceilDiv(backend.getMicroBatchLimits().rowsPerStep(), nodeCount));
    int sequenceCount = 1;
    int stepCount = remaining.getFirst().sequence().getStepCount();
    for (; sequenceCount < maxSequenceCount; sequenceCount++) {
      int nextStepCount = remaining.get(sequenceCount).sequence().getStepCount();
      if (memoryEstimate.estimateBytes(sequenceCount + 1, (long) stepCount + nextStepCount)
          > maxBytes) {
        break;
      }
      stepCount += nextStepCount;
    }
    return packItems(remaining.subList(0, sequenceCount), backend.countPaddedSlots(stepCount));
  }

  private static PackedSequenceLayout packItems(List<BatchItem> items, int slotCount) {
    return new PackedSequenceLayout(
        items.stream().map(BatchItem::sequence).toList(),
        items.stream().mapToLong(BatchItem::key).toArray(),
        slotCount);
  }
}
