package tempograph.events.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.WindowedLog.Occupied;

/** Converts the scored events of a training log's windows to timelines. */
public final class TimelineSampler {
  private TimelineSampler() {}

  /**
   * One timeline per group, from the latest windows that together have {@code eventCount} events.
   */
  public static List<Timeline> sampleLatest(PreprocessedLog log, long eventCount) {
    var windows = new ArrayList<>(log.windows().occupied());
    windows.sort(Comparator.comparingLong(Occupied::index).thenComparingLong(Occupied::groupHash));
    int first = windows.size();
    for (long count = 0; first > 0 && count < eventCount; ) {
      count += windows.get(--first).sequence().countScoredEvents();
    }
    List<Occupied> selected = windows.subList(first, windows.size());
    // The sort is stable, and the hash does not depend on the order of the input's rows.
    selected.sort(Comparator.comparingLong(Occupied::groupHash).thenComparingInt(Occupied::group));
    return WindowLinker.splitRuns(selected, _ -> 0).stream()
        .map(run -> joinWindows(run, log.config().length()))
        .toList();
  }

  private static Timeline joinWindows(List<Occupied> run, double windowLength) {
    DoubleStream.Builder times = DoubleStream.builder();
    IntStream.Builder types = IntStream.builder();
    double start = Double.POSITIVE_INFINITY;
    double end = 0;
    for (Occupied window : run) {
      Timeline part = convertSequence(window.sequence());
      double offset = (double) (window.index() - run.getFirst().index()) * windowLength;
      Arrays.stream(part.times()).forEach(time -> times.add(offset + time));
      Arrays.stream(part.types()).forEach(types);
      start = Math.min(start, offset + part.start());
      end = offset + part.end();
    }
    return new Timeline(times.build().toArray(), types.build().toArray(), start, end);
  }

  /** The timeline of one window. */
  public static Timeline convertSequence(EventSequence sequence) {
    int first = sequence.contextCount();
    return new Timeline(
        Arrays.copyOfRange(sequence.times(), first, sequence.getEventCount()),
        Arrays.copyOfRange(sequence.types(), first, sequence.getEventCount()),
        Math.max(0, sequence.start(first)),
        sequence.end());
  }
}
