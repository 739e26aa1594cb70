package tempograph.compute.check;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** The batches that cases run on. */
enum BatchFixture {
  TINY(5, 2, 1, 3, 1),
  NO_EVENTS(2, 3, 0, 0),
  ONE_TYPE(1, 1, 2, 7, 1, 0),
  TWO_TYPES(2, 7, 0, 9, 4, 4, 2, 1),
  FIVE_TYPES(5, 3, 5, 12, 7, 7, 5, 3, 1, 0, 0),
  SEVEN_TYPES(7, 5, 1, 6, 5, 1, 1),
  TWENTY_TYPES(20, 2, 0, 4, 2),
  THIRTY_THREE_TYPES(33, 2, 1, 5, 1),
  SIXTY_FIVE_TYPES(65, 1, 0, 3),
  MOST_TYPES(256, 1, 0, 2),
  FULL_TILE(16, 2, 1, 5, 2),
  LONG_SEQUENCES(3, 2, 3, 64, 33),
  LONG_SINGLE_TYPE(1, 1, 3, 130, 48, 2, 0),
  MANY_SEQUENCES(5, 2, 7, IntStream.range(0, 35).map(i -> (37 - i) / 12).toArray()),
  /** Waits from 1e-9 to 1e7. */
  WIDE_WAITS(3, 4, 0, 17, 9, 2),
  /** Loaded into a batch that has just held more and longer sequences. */
  RELOADED(5, 3, 2, 5, 2, 0);

  private final int typeCount;
  private final int intervalCount;
  private final int paddingCount;

  @SuppressWarnings("ImmutableEnumChecker") // Never changed.
  private final int[] eventCounts;

  BatchFixture(int typeCount, int intervalCount, int paddingCount, int... eventCounts) {
    this.typeCount = typeCount;
    this.intervalCount = intervalCount;
    this.paddingCount = paddingCount;
    this.eventCounts = eventCounts;
  }

  /** A loaded and indexed batch. */
  SequenceBatch createIndexedBatch(KernelCaseRun run) {
    SequenceBatch batch = createLoadedBatch(run);
    batch.index(run.createOutput(MatrixShape.ofNodes(batch, SequenceBatch.FEATURE_COUNT)));
    return batch;
  }

  SequenceBatch createLoadedBatch(KernelCaseRun run) {
    PackedSequenceLayout packing = createPacking(run.generator.random);
    PackedSequenceLayout first =
        this == RELOADED ? FIVE_TYPES.createPacking(run.generator.random) : packing;
    SequenceBatch batch =
        run.arena.allocateBatch(
            createConstants(), first.getSequences().size(), first.getSlotCount());
    if (this == RELOADED) {
      batch.load(first);
      batch.index(run.createOutput(MatrixShape.ofNodes(batch, SequenceBatch.FEATURE_COUNT)));
    }
    batch.load(packing);
    return batch;
  }

  PackedSequenceLayout createPacking(Random random) {
    return createPacking(
        random, eventCounts, Arrays.stream(eventCounts).sum() + eventCounts.length + paddingCount);
  }

  /** Sequences of other lengths, in {@code slotCount} slots. */
  PackedSequenceLayout createPacking(Random random, int[] lengths, int slotCount) {
    List<EventSequence> sequences = new ArrayList<>();
    for (int length : lengths) {
      sequences.add(createSequence(random, sequences.size(), length));
    }
    return new PackedSequenceLayout(sequences, random.longs(lengths.length).toArray(), slotCount);
  }

  private DatasetConstants createConstants() {
    return this == WIDE_WAITS
        ? new DatasetConstants(typeCount, 2e7, intervalCount, -1.5, 9)
        : new DatasetConstants(typeCount, 30, intervalCount, 0.7, 1.3);
  }

  /** Each sequence covers one edge case, selected by {@code index}. */
  private EventSequence createSequence(Random random, int index, int length) {
    double window = createConstants().window();
    int[] eventTypes = random.ints(length, 0, typeCount).toArray();
    if (this == WIDE_WAITS) {
      double[] times = generateWideTimes(length);
      return new EventSequence(times, eventTypes, times[length - 1] + Math.pow(1e7, 1 - index));
    }
    return switch (index % 5) {
      case 0 -> { // The first events are only context, and some lie in earlier windows.
        boolean hasContext =
            this == TINY || this == SEVEN_TYPES || this == LONG_SEQUENCES || index > 0;
        double origin = hasContext ? -1.3 * window : 0;
        yield new EventSequence(generateTimes(random, length, origin, window), eventTypes, window)
            .withOrigin(origin)
            .withScoredRange(hasContext ? length / 2 : 0, window);
      }
      case 1 -> { // A given first event, and nothing scored after the last.
        double[] times = generateTimes(random, length, 0, window);
        double end = length == 0 ? 0 : times[length - 1];
        yield new EventSequence(times, eventTypes, end, random.nextInt(typeCount), 1);
      }
      case 2 -> // Past the window.
          new EventSequence(generateTimes(random, length, 0, 2 * window), eventTypes, 2 * window)
              .withWeight(3);
      case 3 -> // The middle intervals have no steps.
          new EventSequence(generateTimes(random, length, 0.9 * window, window), eventTypes, window)
              .withOrigin(0.1 * window)
              .withWeight(0.4);
      default -> { // On boundaries, the window's end among them.
        double[] times = new double[length];
        Arrays.setAll(times, event -> window * (event + 1) / length);
        yield new EventSequence(times, eventTypes, window).withWeight(2);
      }
    };
  }

  private static double[] generateTimes(Random random, int length, double from, double to) {
    return random.doubles(length, from, to).sorted().toArray();
  }

  /** Tiny waits also follow huge ones, where a time in single precision cannot resolve them. */
  private static double[] generateWideTimes(int length) {
    double[] waits = {1e-9, 1e7, 1e-8, 1, 1e-5, 1e4, 1e-2, 1e6, 1e2};
    double[] times = new double[length];
    Arrays.setAll(times, event -> waits[event % waits.length]);
    Arrays.parallelPrefix(times, Double::sum);
    return times;
  }

  @Override
  public String toString() {
    return name().replace('_', ' ');
  }
}
