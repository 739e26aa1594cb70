package tempograph.events.model.hawkes;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.parallel.ParallelLoop;

/**
 * Backgrounds that follow the level of each block of each sequence: a profile, times the number of
 * other events in the block. They see the future, so they cannot predict. But while edges are
 * selected and tested, they absorb a busy device, day or hour.
 */
final class LocalLevels {
  /** The numbers of blocks per window for the events of all types, and for the target's own. */
  private static final int[] SHARED_BLOCK_COUNTS = {1, 7, 28};

  private static final int[] OWN_BLOCK_COUNTS = {1, 7};

  private final EventCorpus corpus;
  private final int scoredCount;

  /** By block count and event. */
  private final List<float[]> sharedLevels;

  LocalLevels(EventCorpus corpus, PhaseProfile sharedProfile) {
    this.corpus = corpus;
    int[] events = IntStream.range(0, corpus.times.length).filter(corpus::isScored).toArray();
    scoredCount = events.length;
    sharedLevels =
        ParallelLoop.mapTasks(
            ParallelLoop.getThreadLimit(),
            SHARED_BLOCK_COUNTS.length,
            index -> {
              var byEvent = new float[corpus.times.length];
              computeLevels(
                  events,
                  sharedProfile,
                  SHARED_BLOCK_COUNTS[index],
                  (row, level) -> byEvent[events[row]] = (float) level);
              return byEvent;
            });
  }

  /** The columns for a target with these scored {@code events} and this {@code profile}. */
  List<RateColumn> createColumns(int[] events, PhaseProfile profile) {
    var columns = new ArrayList<RateColumn>();
    for (float[] byEvent : sharedLevels) {
      var values = new double[events.length];
      for (int row = 0; row < events.length; row++) {
        values[row] = byEvent[events[row]];
      }
      columns.add(RateColumn.of(values, scoredCount));
    }
    for (int blockCount : OWN_BLOCK_COUNTS) {
      var values = new double[events.length];
      computeLevels(events, profile, blockCount, (row, level) -> values[row] = level);
      columns.add(RateColumn.of(values, events.length));
    }
    return columns;
  }

  private interface LevelSink {
    void acceptLevel(int row, double level);
  }

  /** Calls {@code sink} for the rows of {@code events} whose level is positive. */
  private void computeLevels(int[] events, PhaseProfile profile, int blockCount, LevelSink sink) {
    TimeBasis basis = corpus.basis;
    double width = basis.windowLength() / blockCount;
    for (int first = 0, end; first < events.length; first = end) {
      int sequenceIndex = corpus.sequenceIndices[events[first]];
      double blockStart = width * Math.floor(corpus.times[events[first]] / width);
      end = first + 1;
      while (end < events.length
          && events[end] < corpus.sequenceStarts[sequenceIndex + 1]
          && corpus.times[events[end]] < blockStart + width) {
        end++;
      }
      if (end - first > 1) {
        EventSequence sequence = corpus.sequences.get(sequenceIndex);
        double from = Math.max(blockStart, sequence.start(sequence.contextCount()));
        double duration = Math.min(blockStart + width, sequence.end()) - from;
        double level =
            (end - first - 1)
                / Math.max(profile.integrateRate(basis, from, duration), basis.minDelay());
        for (int row = first; row < end; row++) {
          sink.acceptLevel(row, level * profile.computeRate(basis, corpus.times[events[row]]));
        }
      }
    }
  }
}
