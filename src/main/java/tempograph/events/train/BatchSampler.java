package tempograph.events.train;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.TrainOptions;
import tempograph.events.model.neural.BatchItem;
import tempograph.math.CounterRng;

/**
 * Samples the batches of each epoch. Batches are random: packing needs no padding for uneven
 * lengths, and batching by length gives a worse NLL.
 */
final class BatchSampler {
  private static final int MAX_BATCH_SIZE = 32;
  static final int STEPS_PER_EPOCH = 20;

  /** A batch grows past this size only once an epoch has {@link #LONG_EPOCH_STEPS} steps. */
  private static final int USUAL_BATCH_SIZE = 16;

  private static final int LONG_EPOCH_STEPS = 100;

  private final List<EventSequence> sequences;

  /** Sequences that represent many empty windows. Their weight is divided among the batches. */
  private final List<EventSequence> mergedEmptyWindows;

  private final HistoryDropout dropout;
  private final int batchSize;
  private final long seed;

  BatchSampler(List<EventSequence> training, double windowLength, int batchSize, long seed) {
    sequences = training.stream().filter(sequence -> !isMergedEmptyWindows(sequence)).toList();
    this.batchSize = batchSize != TrainOptions.AUTO ? batchSize : selectBatchSize(sequences.size());
    this.seed = seed;
    dropout = HistoryDropout.of(sequences, windowLength);
    mergedEmptyWindows =
        training.stream()
            .filter(BatchSampler::isMergedEmptyWindows)
            .map(windows -> windows.withWeight(windows.weight() / getBatchCount()))
            .toList();
  }

  static boolean isMergedEmptyWindows(EventSequence sequence) {
    return sequence.getEventCount() == 0 && sequence.weight() > 1;
  }

  /** An even size, so that two threads both have work. */
  private static int selectBatchSize(int sequences) {
    int limit =
        Math.clamp(2L * (sequences / (2 * LONG_EPOCH_STEPS)), USUAL_BATCH_SIZE, MAX_BATCH_SIZE);
    return Math.clamp(2L * Math.ceilDiv(sequences, 2 * STEPS_PER_EPOCH), 2, limit);
  }

  int getBatchCount() {
    return Math.ceilDiv(sequences.size(), batchSize);
  }

  /** The scored events of an epoch. */
  double countEvents() {
    return sequences.stream().mapToDouble(EventSequence::getScoredEventCount).sum();
  }

  /** An epoch's batches from index {@code first} on. They depend on the seed and epoch alone. */
  Iterator<List<BatchItem>> sampleEpoch(int epoch, int first) {
    SplittableRandom random = new SplittableRandom(CounterRng.bits(seed, epoch));
    List<EventSequence> order = new ArrayList<>(sequences);
    Collections.shuffle(order, random);
    for (long drawn = 0; drawn < (long) first * (batchSize + mergedEmptyWindows.size()); drawn++) {
      random.nextLong();
    }
    return IntStream.range(first, getBatchCount())
        .mapToObj(batch -> {
          int from = batch * batchSize;
          List<EventSequence> members =
              order.subList(from, from + Math.min(batchSize, order.size() - from));
          return Stream.concat(members.stream(), mergedEmptyWindows.stream())
              .map(sequence -> createItem(sequence, random.nextLong()))
              .toList();
        })
        .iterator();
  }

  private BatchItem createItem(EventSequence sequence, long key) {
    return new BatchItem(dropout.apply(sequence, key), key);
  }
}
