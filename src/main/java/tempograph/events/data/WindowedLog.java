package tempograph.events.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.read.EventTable;

/**
 * A log partitioned into windows. Empty windows are run-length encoded.
 *
 * @param length of an empty window, in the time unit of the sequences
 */
public record WindowedLog(List<Occupied> occupied, List<EmptyRun> emptyRuns, double length) {
  /**
   * A window with events.
   *
   * @param group the code of its value in the sequence column
   * @param index the window index
   * @param groupHash a hash of the group's name
   * @param rows each scored event's row in its {@link EventTable}; empty unless row indices are
   *     retained
   * @param eventHashes the identity of each of the window's own events; see {@link EventHasher}
   */
  @SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
  public record Occupied(
      int group,
      long index,
      double start,
      long groupHash,
      EventSequence sequence,
      int[] rows,
      int[] eventHashes) {
    private static final int[] NO_ROWS = {};

    public Occupied withMarks(float[] features, boolean retainRowIndices) {
      return withEvents(sequence.withMarks(features), retainRowIndices ? rows : NO_ROWS);
    }

    Occupied withEvents(EventSequence newSequence, int[] newRows) {
      return new Occupied(group, index, start, groupHash, newSequence, newRows, eventHashes);
    }

    /** The time of the window's own event {@code index}, in the log's unit. */
    double getOwnEventTime(int index, PreprocessingConfig config) {
      return start
          + sequence.times()[Math.max(sequence.contextCount() - 1, 0) + index]
              * config.getUnitSize();
    }

    double toSequenceTime(double logTime, PreprocessingConfig config) {
      return (logTime - start) / config.getUnitSize();
    }

    /** False for a group's last linked window, if its only event is context. */
    public boolean hasScoredEvents() {
      return sequence.countScoredEvents() > 0;
    }
  }

  /** Consecutive empty windows, starting at index {@code first}. */
  record EmptyRun(long first, long count) {}

  long countEmptyWindows() {
    return emptyRuns.stream().mapToLong(EmptyRun::count).sum();
  }

  /** The windows of some of the sequences of {@link #all}. */
  public List<Occupied> selectWindows(List<EventSequence> selected) {
    Set<EventSequence> selectedSet = Collections.newSetFromMap(new IdentityHashMap<>());
    selectedSet.addAll(selected);
    return occupied.stream().filter(window -> selectedSet.contains(window.sequence)).toList();
  }

  /** The row indices of the {@code selected} sequences, by type. Row indices must be retained. */
  int[][] groupRowsByType(List<EventSequence> selected, int typeCount) {
    var counts = new int[typeCount];
    selected.forEach(sequence -> Arrays.stream(sequence.types()).forEach(type -> counts[type]++));
    int[][] rows = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
    for (Occupied window : selectWindows(selected)) {
      for (int event = 0; event < window.rows.length; event++) {
        int type = window.sequence.types()[event];
        rows[type][--counts[type]] = window.rows[event];
      }
    }
    return rows;
  }

  /** All the windows as sequences. */
  public List<EventSequence> all() {
    return createSequences(occupied, countEmptyWindows());
  }

  /**
   * The {@code selected} windows as sequences, plus one weighted sequence for the empty windows.
   */
  List<EventSequence> createSequences(List<Occupied> selected, long emptyWindowCount) {
    return appendEmptyWindows(selected.stream().map(Occupied::sequence).toList(), emptyWindowCount);
  }

  List<EventSequence> appendEmptyWindows(List<EventSequence> nonEmpty, long emptyWindowCount) {
    var sequences = new ArrayList<>(nonEmpty);
    if (emptyWindowCount > 0) {
      sequences.add(
          new EventSequence(new double[0], new int[0], length)
              .withWeight((double) emptyWindowCount));
    }
    return List.copyOf(sequences);
  }

  /** The number of windows that these weighted sequences represent. */
  public static long countSequences(List<EventSequence> sequences) {
    return sequences.stream().mapToLong(sequence -> Math.round(sequence.weight())).sum();
  }

  /** The number of scored events. */
  public static long countEvents(List<EventSequence> sequences) {
    return sequences.stream().mapToLong(EventSequence::countScoredEvents).sum();
  }
}
