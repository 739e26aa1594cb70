package tempograph.events.model.hawkes;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;

/**
 * Excludes the few windows that hold an event storm. Each storm event would count as a source
 * without offspring, and the misfit of the storm's envelope would outweigh all true edges.
 */
final class StormFilter {
  /** A storm has more than this multiple of the reference peak's events. */
  private static final int MIN_PEAK_RATIO = 8;

  private static final int MIN_STORM_EVENT_COUNT = 100;

  /**
   * The reference is the largest peak outside this many windows, or this fraction of the non-empty
   * ones if that is fewer. More frequent bursts, as of a nightly job, belong to the process.
   */
  private static final int MAX_STORM_COUNT = 12;

  private static final double MAX_STORM_FRACTION = 0.2;

  /** The durations in which events are counted, as fractions of the window. */
  private static final double[] SPAN_FRACTIONS = {1, 0x1p-3, 0x1p-6, 0x1p-9, 0x1p-12};

  private StormFilter() {}

  /** The {@code sequences} without a storm, in order. */
  static List<EventSequence> excludeStorms(List<EventSequence> sequences, double windowLength) {
    long nonEmptyCount = sequences.stream().filter(each -> each.countScoredEvents() > 0).count();
    int maxStormCount = (int) Math.min(MAX_STORM_FRACTION * nonEmptyCount, MAX_STORM_COUNT);
    if (maxStormCount == 0) {
      return sequences;
    }
    var hasStorm = new boolean[sequences.size()];
    for (double fraction : SPAN_FRACTIONS) {
      int[] peaks =
          sequences.stream().mapToInt(each -> countPeak(each, fraction * windowLength)).toArray();
      long reference = Arrays.stream(peaks).sorted().toArray()[peaks.length - 1 - maxStormCount];
      for (int index = 0; index < peaks.length; index++) {
        hasStorm[index] |=
            peaks[index] > Math.max(MIN_PEAK_RATIO * reference, MIN_STORM_EVENT_COUNT);
      }
    }
    return IntStream.range(0, sequences.size())
        .filter(index -> !hasStorm[index])
        .mapToObj(sequences::get)
        .toList();
  }

  /** The largest number of scored events within any {@code duration}. */
  private static int countPeak(EventSequence sequence, double duration) {
    double[] times = sequence.times();
    // The span grows only when it can, so its length is the largest so far.
    int first = sequence.contextCount();
    for (int last = first; last < times.length; last++) {
      first += times[last] - times[first] > duration ? 1 : 0;
    }
    return times.length - first;
  }
}
