package tempograph.events.model.hawkes;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Some events of an {@link EventCorpus}, as the possible parents of other events. */
final class SourceEvents {
  /** The direction of time. In reverse, an event's possible parents come after it. */
  enum Direction {
    FORWARD,
    REVERSE
  }

  private static final int MAX_SCAN_LENGTH = 32;

  private final EventCorpus corpus;
  private final int[] events;
  private final double[] times;
  private final int[] scoredCountsByFold = new int[EventCorpus.FOLD_COUNT];
  private final int[] scoredCountsByInterval;
  private final Map<Direction, double[]> exposures = new ConcurrentHashMap<>();

  SourceEvents(EventCorpus corpus, int[] events) {
    this.corpus = corpus;
    this.events = events;
    scoredCountsByInterval = new int[corpus.basis.intervalCount()];
    times = new double[events.length];
    for (int index = 0; index < events.length; index++) {
      times[index] = corpus.times[events[index]];
      if (corpus.isScored(events[index])) {
        scoredCountsByFold[corpus.getFold(events[index])]++;
        scoredCountsByInterval[corpus.basis.findInterval(times[index])]++;
      }
    }
  }

  int countScoredEvents() {
    return Arrays.stream(scoredCountsByFold).sum();
  }

  double getIntervalFraction(int interval) {
    return scoredCountsByInterval[interval] / Math.max(countScoredEvents(), 1.0);
  }

  double getFoldFraction(int fold) {
    return scoredCountsByFold[fold] / Math.max(countScoredEvents(), 1.0);
  }

  /** Counts these events by delay from each of {@code targets}. */
  LagTable countLags(TargetRows targets, Direction direction) {
    TimeBasis basis = corpus.basis;
    int binCount = basis.getBinCount();
    var table =
        new LagTable(
            exposures.computeIfAbsent(
                direction, _ -> corpus.computeExposures(Arrays.stream(events), direction)));
    visitRows(
        targets,
        direction,
        (row, nearest, limit) -> {
          double time = targets.times()[row];
          for (int index = nearest; index != limit; ) {
            int bin = basis.findBin(Math.abs(time - times[index]));
            if (bin >= binCount) {
              break;
            }
            int end = findRunEnd(times, index, limit, time, basis.getBinStart(bin + 1));
            table.addCount(bin, Math.abs(end - index));
            index = end;
          }
          table.finishRow(row);
        });
    return table;
  }

  /** The pairs with {@code targets} whose delays are within the range of {@code peak}. */
  DelayPairs listDelays(TargetRows targets, Direction direction, ExactPeak peak) {
    double minDelay = peak.getMinDelay();
    double maxDelay = peak.getMaxDelay();
    int step = direction == Direction.FORWARD ? -1 : 1;
    IntStream.Builder rows = IntStream.builder();
    DoubleStream.Builder logDelays = DoubleStream.builder();
    visitRows(
        targets,
        direction,
        (row, nearest, limit) -> {
          double time = targets.times()[row];
          int index =
              Math.abs(time - times[nearest]) < minDelay
                  ? findRunEnd(times, nearest, limit, time, minDelay)
                  : nearest;
          for (; index != limit && Math.abs(time - times[index]) < maxDelay; index += step) {
            rows.add(row);
            logDelays.add(Math.log(Math.abs(time - times[index])));
          }
        });
    return new DelayPairs(
        rows.build().toArray(), logDelays.build().toArray(), targets.events().length);
  }

  private interface RowVisitor {
    /** The row's possible parents are the events from {@code nearest} to before {@code limit}. */
    void visitRow(int row, int nearest, int limit);
  }

  /** Visits the rows of {@code targets} that have a possible parent in their sequence. */
  private void visitRows(TargetRows targets, Direction direction, RowVisitor visitor) {
    int offset = direction == Direction.FORWARD ? -1 : 0;
    int position = 0;
    int sequence = -1;
    int limit = 0;
    for (int row = 0; row < targets.events().length; row++) {
      if (targets.sequences()[row] != sequence) {
        sequence = targets.sequences()[row];
        int first = findFirstFrom(position, corpus.sequenceStarts[sequence + offset + 1]);
        position = direction == Direction.FORWARD ? first : position;
        limit = first + offset;
      }
      position = findFirstFrom(position, targets.events()[row] + offset + 1);
      if (position + offset != limit) {
        visitor.visitRow(row, position + offset, limit);
      }
    }
  }

  /** The index of the first event from {@code event} on, which is at least {@code from}. */
  private int findFirstFrom(int from, int event) {
    // Most distances are short, and a linear scan mispredicts fewer branches.
    int scanEnd = Math.min(from + MAX_SCAN_LENGTH, events.length);
    int index = from;
    while (index < scanEnd && events[index] < event) {
      index++;
    }
    if (index < scanEnd) {
      return index;
    }
    int found = Arrays.binarySearch(events, index, events.length, event);
    return found >= 0 ? found : -found - 1;
  }

  /**
   * The first index after {@code first}, towards {@code limit}, whose time is at least {@code
   * maxDelay} from {@code time}; or {@code limit}. The cost is logarithmic in the run's length.
   */
  static int findRunEnd(double[] times, int first, int limit, double time, double maxDelay) {
    int step = limit < first ? -1 : 1;
    if (first + step == limit || Math.abs(time - times[first + step]) >= maxDelay) {
      return first + step;
    }
    int inside = 1;
    int outside = Math.abs(limit - first);
    for (int stride = 1; inside + 1 < outside; ) {
      int probe = Math.min(inside + stride, (inside + outside) >>> 1);
      if (Math.abs(time - times[first + step * probe]) < maxDelay) {
        inside = probe;
        stride *= 2;
      } else {
        outside = probe;
      }
    }
    return first + step * outside;
  }
}
