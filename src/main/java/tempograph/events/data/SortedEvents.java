package tempograph.events.data;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Limits;
import tempograph.events.data.read.CategoricalColumn;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.MarkColumn;
import tempograph.math.CounterRng;
import tempograph.parallel.ParallelLoop;

/**
 * A log's events, grouped by the sequence column and sorted by time. Group {@code g} is the rows
 * from {@code groupStarts[g]} up to {@code groupStarts[g + 1]}. {@link Dequantizer} changes the
 * arrays in place.
 */
public final class SortedEvents {
  private static final int MIN_PARALLEL_ROWS = 1 << 18;

  public final double[] times;
  final int[] types;

  /** Each event's row in its {@link EventTable}; empty unless row indices are retained. */
  final int[] rows;

  public final int[] groupStarts;
  final @Nullable List<String> groupNames;
  public final long[] groupHashes;
  final long[] typeHashes;

  /** The range of the input times, before dequantization. */
  public double earliest;

  public double latest;

  /** The latest dequantized time in the log's other shards, if any. */
  double otherShardsEnd = Double.NEGATIVE_INFINITY;

  /** A hash of the events that is independent of row order and time format. */
  public final long fingerprint;

  /** Sorts a log's events, with times converted according to a model's configuration. */
  static SortedEvents of(
      EventTable eventTable,
      PreprocessingConfig config,
      boolean retainRowIndices,
      Consumer<String> notices) {
    IntToDoubleFunction times =
        config.clock().createTimeAccessor(eventTable, config.window().calendar(), notices);
    return new SortedEvents(
        eventTable, times, config.marks().selectColumns(eventTable), retainRowIndices);
  }

  /** Row indices are also retained if there are {@code marks}, which order simultaneous events. */
  public SortedEvents(
      EventTable eventTable,
      IntToDoubleFunction timeOfRow,
      List<MarkColumn> marks,
      boolean retainRowIndices) {
    int size = eventTable.size();
    Limits.checkMemory(eventTable.origin().name(), eventTable.estimateBytes());
    CategoricalColumn groups = eventTable.sequences();
    groupNames = groups == null ? null : groups.names();
    boolean exactNames = eventTable.origin().options().exactNames();
    groupHashes = eventTable.computeSequenceHashes();
    typeHashes = eventTable.types().computeHashes(exactNames);
    int[] counts = groups == null ? new int[] {size} : groups.countRowsByCode();
    groupStarts = new int[counts.length + 1];
    for (int group = 0; group < counts.length; group++) {
      groupStarts[group + 1] = groupStarts[group] + counts[group];
    }
    times = new double[size];
    types = new int[size];
    rows = new int[retainRowIndices || !marks.isEmpty() ? size : 0];
    int[] next = groupStarts.clone();
    for (int row = 0; row < size; row++) {
      int slot = next[groups == null ? 0 : groups.codes()[row]]++;
      times[slot] = timeOfRow.applyAsDouble(row) + 0.0; // Turns -0.0 into 0.0.
      types[slot] = eventTable.types().codes()[row];
      if (rows.length > 0) {
        rows[slot] = row;
      }
    }
    sort();
    if (!marks.isEmpty()) {
      orderTies(marks);
    }
    double minTime = Double.POSITIVE_INFINITY;
    double maxTime = Double.NEGATIVE_INFINITY;
    for (int group = 0; group < groups(); group++) {
      if (groupStarts[group] < groupStarts[group + 1]) {
        minTime = Math.min(minTime, times[groupStarts[group]]);
        maxTime = Math.max(maxTime, times[groupStarts[group + 1] - 1]);
      }
    }
    earliest = minTime;
    latest = maxTime;
    fingerprint = computeFingerprint();
  }

  /** Duplicate events get their noise by index, so their order must not depend on row order. */
  private void orderTies(List<MarkColumn> marks) {
    var sorter = new RowSorter(times, types, rows);
    for (int group = 0; group < groups(); group++) {
      for (int from = groupStarts[group], to = from; from < groupStarts[group + 1]; from = to) {
        double time = times[from];
        while (to < groupStarts[group + 1] && times[to] == time) {
          to++;
        }
        if (to > from + 1) {
          for (int row = from; row < to; row++) {
            times[row] = MarkColumn.computeSortKey(marks, rows[row]);
          }
          sorter.sort(from, to);
          Arrays.fill(times, from, to, time);
        }
      }
    }
  }

  /** The row indices of a range of events; empty unless row indices are retained. */
  int[] copyRowIndices(int from, int count) {
    return rows.length == 0 ? rows : Arrays.copyOfRange(rows, from, from + count);
  }

  /** Sets the time range of the whole log, so that this shard is partitioned consistently. */
  public void setGlobalRange(double logEarliest, double logLatest, double logEnd) {
    earliest = logEarliest;
    latest = logLatest;
    otherShardsEnd = logEnd;
  }

  public int groups() {
    return groupHashes.length;
  }

  @Nullable String getGroupName(int group) {
    return groupNames == null ? null : groupNames.get(group);
  }

  /** Applies {@code transform} to every time, and sorts again. */
  void transformTimes(DoubleUnaryOperator transform) {
    Arrays.setAll(times, row -> transform.applyAsDouble(times[row]));
    sort();
  }

  /** Creates a sequence from a range of rows, observed from {@code start} for {@code length}. */
  EventSequence createSequence(
      int from, int to, double start, double length, int firstType, PreprocessingConfig config) {
    double unit = config.getUnitSize();
    var offsets = new double[to - from];
    double previous = 0;
    for (int event = 0; event < offsets.length; event++) {
      double time = (times[from + event] - start) / unit;
      // A zero inter-event time has no density, including at the start of a window.
      if (time <= previous) {
        time = Math.max(previous + config.quantization().sliver() / unit, Math.nextUp(previous));
      }
      offsets[event] = time;
      previous = time;
    }
    double end = Math.max(length / unit, previous);
    return new EventSequence(offsets, Arrays.copyOfRange(types, from, to), end, firstType, 1);
  }

  private long computeFingerprint() {
    long sum = 0;
    for (int group = 0; group < groups(); group++) {
      for (int row = groupStarts[group]; row < groupStarts[group + 1]; row++) {
        long timeHash = CounterRng.bits(groupHashes[group], Double.doubleToLongBits(times[row]));
        sum += CounterRng.bits(timeHash, typeHashes[types[row]]);
      }
    }
    return sum;
  }

  /** The smallest gap within a group that is more than rounding error; infinite if none is. */
  double findSmallestGap() {
    double tolerance = getTolerance();
    double smallest = Double.POSITIVE_INFINITY;
    for (int group = 0; group < groups(); group++) {
      for (int row = groupStarts[group] + 1; row < groupStarts[group + 1]; row++) {
        double gap = times[row] - times[row - 1];
        smallest = gap > tolerance ? Math.min(smallest, gap) : smallest;
      }
    }
    return smallest;
  }

  /** The floating-point tolerance within which two times are equal. */
  double getTolerance() {
    return 2 * Math.ulp(Math.max(Math.abs(earliest), Math.abs(latest)));
  }

  /** Stably sorts each group by time. */
  void sort() {
    forEachGroup(group ->
        new RowSorter(times, types, rows).sort(groupStarts[group], groupStarts[group + 1]));
  }

  /** Runs {@code action} for each group index, in parallel if the log is large. */
  void forEachGroup(IntConsumer action) {
    int threadCount = times.length >= MIN_PARALLEL_ROWS ? ParallelLoop.getThreadLimit() : 1;
    ParallelLoop.runTasks(threadCount, groups(), action);
  }
}
