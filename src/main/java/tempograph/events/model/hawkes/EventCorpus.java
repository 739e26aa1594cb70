package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;
import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.hawkes.SourceEvents.Direction;
import tempograph.math.CounterRng;

/**
 * The events of many sequences in one array, context included, with an index by type. Only empty
 * sequences may have a weight. It is thread-safe.
 */
final class EventCorpus {
  /** Cross-validation assigns each sequence to one of this many folds. */
  static final int FOLD_COUNT = 2;

  final TimeBasis basis;
  final int typeCount;
  final List<EventSequence> sequences;

  // By event.
  final double[] times;
  final int[] types;
  final int[] sequenceIndices;

  /** The index of each sequence's first event, and then the number of events. */
  final int[] sequenceStarts;

  private final int[] firstScoredEvents;
  private final double[] scoredStarts;
  private final byte[] folds;
  private final int[][] eventsByType;
  private final Map<Long, SourceEvents> sources = new ConcurrentHashMap<>();

  EventCorpus(TimeBasis basis, int typeCount, List<EventSequence> sequences) {
    this.basis = basis;
    this.typeCount = typeCount;
    this.sequences = List.copyOf(sequences);
    sequenceStarts = new int[sequences.size() + 1];
    for (int index = 0; index < sequences.size(); index++) {
      EventSequence sequence = this.sequences.get(index);
      int initialCount = sequence.initialType() == EventSequence.NO_EVENT ? 0 : 1;
      sequenceStarts[index + 1] =
          Math.addExact(sequenceStarts[index], initialCount + sequence.getEventCount());
    }
    times = new double[sequenceStarts[sequences.size()]];
    types = new int[times.length];
    sequenceIndices = new int[times.length];
    firstScoredEvents = new int[sequences.size()];
    scoredStarts = new double[sequences.size()];
    folds = new byte[sequences.size()];
    for (int index = 0; index < sequences.size(); index++) {
      copySequence(index);
    }
    eventsByType = groupEventsByType();
  }

  private void copySequence(int index) {
    EventSequence sequence = sequences.get(index);
    int start = sequenceStarts[index];
    int first = sequenceStarts[index + 1] - sequence.getEventCount();
    if (first > start) {
      times[start] = sequence.origin();
      types[start] = sequence.initialType();
    }
    System.arraycopy(sequence.times(), 0, times, first, sequence.getEventCount());
    System.arraycopy(sequence.types(), 0, types, first, sequence.getEventCount());
    Arrays.fill(sequenceIndices, start, sequenceStarts[index + 1], index);
    firstScoredEvents[index] = first + sequence.contextCount();
    scoredStarts[index] = sequence.start(sequence.contextCount());
    // The fold depends on neither the order of the sequences nor their unit.
    long phase = (long) (0x1p20 * sequence.start(sequence.getEventCount()) / basis.windowLength());
    folds[index] = (byte) (CounterRng.bits(phase, sequence.countScoredEvents()) & (FOLD_COUNT - 1));
  }

  private int[][] groupEventsByType() {
    var counts = new int[typeCount];
    for (int type : types) {
      counts[type]++;
    }
    int[][] events = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
    for (int event = types.length - 1; event >= 0; event--) {
      events[types[event]][--counts[types[event]]] = event;
    }
    return events;
  }

  /** The number of events of {@code type}, context included. */
  int countEvents(int type) {
    return eventsByType[type].length;
  }

  boolean isScored(int event) {
    return event >= firstScoredEvents[sequenceIndices[event]];
  }

  int[] listScoredEvents(int type) {
    return Arrays.stream(eventsByType[type]).filter(this::isScored).toArray();
  }

  int getFold(int event) {
    return getSequenceFold(sequenceIndices[event]);
  }

  int getSequenceFold(int sequence) {
    return folds[sequence];
  }

  /** The events that a {@link TriggerKernel} with this source and interval applies to. */
  SourceEvents getSourceEvents(int source, int interval) {
    return sources.computeIfAbsent(
        (long) source * (basis.intervalCount() + 1) + interval,
        _ -> new SourceEvents(this, listEvents(source, interval)));
  }

  /** The result of {@link BinExposures} for {@code events}. */
  double[] computeExposures(IntStream events, Direction direction) {
    var exposures = new BinExposures(basis);
    events.forEach(event -> {
      EventSequence sequence = sequences.get(sequenceIndices[event]);
      double elapsed = times[event] - scoredStarts[sequenceIndices[event]];
      if (direction == Direction.FORWARD) {
        exposures.addDelays(Math.max(-elapsed, 0), sequence.end() - times[event]);
      } else {
        exposures.addDelays(0, elapsed);
      }
    });
    return exposures.computeExposures();
  }

  /** The fraction of the scored events of {@code source} that are in {@code interval}. */
  double computeSourceFraction(int source, int interval) {
    return interval == WHOLE_WINDOW
        ? 1
        : getSourceEvents(source, WHOLE_WINDOW).getIntervalFraction(interval);
  }

  int[] listEvents(int source, int interval) {
    int[] events =
        source == ANY_SOURCE ? IntStream.range(0, times.length).toArray() : eventsByType[source];
    return interval == WHOLE_WINDOW
        ? events
        : Arrays.stream(events)
            .filter(event -> basis.findInterval(times[event]) == interval)
            .toArray();
  }
}
