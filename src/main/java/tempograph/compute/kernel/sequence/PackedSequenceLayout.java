package tempograph.compute.kernel.sequence;

import java.util.List;
import java.util.function.UnaryOperator;
import tempograph.math.CounterRng;

/**
 * The row layout of a batch. A <em>slot</em> is one step of one sequence. Slots are ordered by step
 * and then by sequence, longest sequence first, so a step's slots are contiguous and unequal
 * lengths need no padding. Slots from {@link #getUsedSlotCount} on are padding.
 *
 * <p>A <em>node</em> matrix has the row {@code slot * types + type}. A <em>pair</em> matrix has the
 * row {@code ((interval * sequences + sequence) * types + receiver) * types + sender}.
 */
public final class PackedSequenceLayout {
  private final List<EventSequence> sequences;
  private final long[] noiseKeys;
  private final int[] stepStarts;
  private final int slotCount;

  /**
   * Packs {@code sequences}, which must be sorted longest first, into {@code slotCount} slots.
   *
   * @param noiseKeys the key of each sequence's {@link CounterRng}
   */
  public PackedSequenceLayout(List<EventSequence> sequences, long[] noiseKeys, int slotCount) {
    this.sequences = List.copyOf(sequences);
    this.noiseKeys = noiseKeys.clone();
    this.slotCount = slotCount;
    for (int i = 1; i < sequences.size(); i++) {
      if (sequences.get(i).getStepCount() > sequences.get(i - 1).getStepCount()) {
        throw new IllegalArgumentException("sequences must be sorted by descending step count");
      }
    }
    stepStarts = new int[sequences.getFirst().getStepCount() + 1];
    int activeCount = sequences.size();
    for (int step = 0; step < getStepCount(); step++) {
      while (sequences.get(activeCount - 1).getStepCount() <= step) {
        activeCount--;
      }
      stepStarts[step + 1] = stepStarts[step] + activeCount;
    }
    if (slotCount < getUsedSlotCount()) {
      throw new IllegalArgumentException(
          getUsedSlotCount() + " steps do not fit " + slotCount + " slots");
    }
  }

  /** The same slots, with each sequence changed to one of equal length. */
  public PackedSequenceLayout map(UnaryOperator<EventSequence> mapper) {
    return new PackedSequenceLayout(sequences.stream().map(mapper).toList(), noiseKeys, slotCount);
  }

  public List<EventSequence> getSequences() {
    return sequences;
  }

  public long noiseKey(int sequence) {
    return noiseKeys[sequence];
  }

  /** The steps of the longest sequence. */
  public int getStepCount() {
    return stepStarts.length - 1;
  }

  public int slot(int step, int sequence) {
    return stepStarts[step] + sequence;
  }

  /** How many sequences reach {@code step}. They are the first ones. */
  public int countActiveSequences(int step) {
    return stepStarts[step + 1] - stepStarts[step];
  }

  public int getUsedSlotCount() {
    return stepStarts[getStepCount()];
  }

  /** All slots, padding included. */
  public int getSlotCount() {
    return slotCount;
  }
}
