package tempograph.events.model.hawkes;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.events.model.hawkes.SourceEvents.Direction;
import tempograph.parallel.ParallelLoop;

/**
 * The sum of each decay over all other events of the sequence, at every event. All targets share
 * it. A value keeps the upper 16 bits of a float, which halves the memory.
 */
final class SharedExcitations {
  /** Smaller sums are stored as 0, which keeps the columns of fast decays sparse. */
  private static final double MIN_EXCITATION = 1e-4;

  private final EventCorpus corpus;
  private final double[] decays;

  /** By sequence, and then by event and decay. */
  private final List<char[]> values;

  private final double[] binExposures;

  SharedExcitations(EventCorpus corpus, Direction direction) {
    this.corpus = corpus;
    decays = corpus.basis.decays();
    values =
        ParallelLoop.mapTasks(
            ParallelLoop.getThreadLimit(),
            corpus.sequences.size(),
            sequence -> computeValues(sequence, direction));
    binExposures = corpus.computeExposures(IntStream.range(0, corpus.times.length), direction);
  }

  private char[] computeValues(int sequence, Direction direction) {
    int start = corpus.sequenceStarts[sequence];
    int count = corpus.sequenceStarts[sequence + 1] - start;
    var result = new char[Math.multiplyExact(count, decays.length)];
    var sums = new double[decays.length];
    var factors = new double[decays.length];
    int step = direction == Direction.FORWARD ? 1 : -1;
    for (int event = step > 0 ? 1 : count - 2; event >= 0 && event < count; event += step) {
      double gap = Math.abs(corpus.times[start + event] - corpus.times[start + event - step]);
      corpus.basis.computeDecayFactors(gap, factors);
      for (int decay = 0; decay < decays.length; decay++) {
        sums[decay] = (sums[decay] + 1) * factors[decay];
        if (sums[decay] > MIN_EXCITATION) {
          result[event * decays.length + decay] =
              (char) ((Float.floatToRawIntBits((float) sums[decay]) + 0x8000) >>> 16);
        }
      }
    }
    return result;
  }

  /** A column for each decay, with a row for each of {@code events}. */
  List<RateColumn> createColumns(int[] events, ShapeDictionary dictionary) {
    var rates = new double[decays.length][events.length];
    for (int row = 0; row < events.length; row++) {
      int sequence = corpus.sequenceIndices[events[row]];
      char[] stored = values.get(sequence);
      int offset = (events[row] - corpus.sequenceStarts[sequence]) * decays.length;
      for (int decay = 0; decay < decays.length; decay++) {
        rates[decay][row] = decays[decay] * Float.intBitsToFloat(stored[offset + decay] << 16);
      }
    }
    return IntStream.range(0, decays.length)
        .mapToObj(decay ->
            RateColumn.of(
                rates[decay], dictionary.getDecayShape(decay).computeExposure(binExposures)))
        .toList();
  }
}
