package tempograph.events.model.neural;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;

/**
 * Splits a long sequence into independent chunks, so that memory does not grow with its length.
 * Chunk {@code c} scores the steps from {@code c * chunkLength} on, counted from the sequence's
 * first scored step. Its context is the events just before them and the latest event of each type,
 * so that its clocks are exact and its state is warmed up.
 *
 * <p>Training and scoring use the same chunks, and the model file stores the chunk length, so the
 * boundaries must never change.
 */
public final class SequenceChunker {
  private static final int CONTEXT_DIVISOR = 16;

  private SequenceChunker() {}

  /** Leaves out sequences with no time to score. */
  public static List<EventSequence> splitAll(
      List<EventSequence> sequences, Architecture architecture) {
    return sequences.stream()
        .filter(sequence -> sequence.getScoredDuration() > 0)
        .flatMap(sequence -> splitSequence(sequence, architecture).stream())
        .toList();
  }

  static List<EventSequence> splitSequence(EventSequence sequence, Architecture architecture) {
    int chunkLength = architecture.options().chunkLength();
    boolean keepsContext = sequence.contextCount() <= chunkLength;
    if (keepsContext && sequence.countScoredEvents() < chunkLength) {
      return List.of(sequence);
    }
    List<EventSequence> chunks = new ArrayList<>();
    // Each chunk holds all the context of the next, so no chunk rereads the whole sequence.
    EventSequence context = sequence.select(new int[0], 0, 0);
    int copiedCount = 0;
    for (int from = sequence.contextCount();
        from <= sequence.getEventCount();
        from += chunkLength) {
      int to = Math.min(from + chunkLength, sequence.getEventCount());
      double end = to == from + chunkLength ? sequence.times()[to - 1] : sequence.end();
      EventSequence events =
          context.append(sequence.select(IntStream.range(copiedCount, to).toArray(), end, 0), 0);
      int firstScored = events.getEventCount() - (to - from);
      int contextStart =
          keepsContext && chunks.isEmpty()
              ? 0
              : firstScored - Math.ceilDiv(chunkLength, CONTEXT_DIVISOR);
      context = events.selectWithClocks(contextStart, firstScored);
      chunks.add(context);
      copiedCount = to;
    }
    return List.copyOf(chunks);
  }

  /**
   * The exclusive end of a chunk's scored steps. The step after a boundary belongs to the next
   * chunk.
   */
  static int getEndStep(EventSequence chunk, Architecture architecture) {
    return chunk.contextCount()
        + Math.min(
            chunk.getStepCount() - chunk.contextCount(), architecture.options().chunkLength());
  }
}
