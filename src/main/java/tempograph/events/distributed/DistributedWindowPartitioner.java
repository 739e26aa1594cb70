package tempograph.events.distributed;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.MarkEncoderSet;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.SortedEvents;
import tempograph.events.data.TimeQuantization;
import tempograph.events.data.WindowPartitioner;
import tempograph.events.data.WindowSpec;
import tempograph.events.data.WindowedLog;
import tempograph.events.data.WindowedLog.Occupied;
import tempograph.events.data.read.CategoricalColumn;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.EventTableConcatenator;
import tempograph.events.data.read.MarkColumn;
import tempograph.io.TimestampColumn;
import tempograph.math.CounterRng;

/**
 * Partitions a log into windows per shard, bit-identically to {@link WindowPartitioner}. Each
 * window belongs to one shard, which receives its events and all others that dequantization could
 * move into it.
 *
 * @param earliest of the whole log, after {@link #rescaleTimes}
 */
record DistributedWindowPartitioner(
    PreprocessingConfig config, double earliest, double latest, int shardCount) {
  /** The blocks into which a long group is cut, for each shard. */
  private static final long BLOCKS_PER_SHARD = 16;

  /** Rescaled events that are routed to one shard. */
  record RoutedEvents(int shard, EventTable events) {}

  /** The observed windows, empty or not, of one value of the sequence column. */
  record WindowRange(long group, long first, long last) {
    WindowRange merge(WindowRange other) {
      return new WindowRange(group, Math.min(first, other.first), Math.max(last, other.last));
    }

    long countWindowsBefore(long index) {
      return index > last ? last - first + 1 : Math.max(index, first) - first;
    }
  }

  /**
   * A shard's non-empty windows, and the window range that it observed for each group.
   *
   * @param unencoded the table that the windows' row indices refer to, until marks are encoded
   */
  record Shard(
      int index,
      List<Occupied> occupied,
      List<WindowRange> ranges,
      @Nullable EventTable unencoded) {
    static final Shard EMPTY = new Shard(-1, List.of(), List.of(), null);

    /** Samples about {@code fraction} of the events in the matching windows, at an even stride. */
    Optional<EventTable> sampleEvents(Predicate<Occupied> filter, double fraction) {
      int[] rows =
          occupied.stream()
              .filter(filter)
              .flatMapToInt(window -> Arrays.stream(window.rows()))
              .toArray();
      int count = (int) Math.min(Math.ceil(fraction * rows.length), rows.length);
      int[] selected =
          IntStream.range(0, count)
              .map(i -> rows[(int) ((long) i * rows.length / count)])
              .toArray();
      return unencoded == null || count == 0
          ? Optional.empty()
          : Optional.of(
              EventTableConcatenator.concatenate(List.of(unencoded.selectRows(selected, 0))));
    }

    Shard encodeMarks(MarkEncoderSet marks) {
      if (unencoded == null) {
        return this;
      }
      Function<int[], float[]> features = marks.createEncoder(unencoded);
      List<Occupied> marked =
          occupied.stream()
              .map(window -> window.withMarks(features.apply(window.rows()), false))
              .toList();
      return new Shard(index, marked, ranges, null);
    }
  }

  /**
   * Converts a part's times according to a configuration. The log's earliest and latest rows,
   * {@code extremes}, make all parts infer the same time unit.
   */
  static EventTable rescaleTimes(EventTable part, EventTable extremes, PreprocessingConfig config) {
    boolean calendar = config.window().calendar();
    IntToDoubleFunction timeOfRow =
        config
            .clock()
            .createTimeAccessor(
                EventTableConcatenator.concatenate(List.of(part, extremes)), calendar, _ -> {});
    double[] values = IntStream.range(0, part.size()).mapToDouble(timeOfRow).toArray();
    return new EventTable(
        part.origin(),
        TimestampColumn.ofNumbers(values),
        part.types(),
        part.sequences(),
        part.marks(),
        0);
  }

  static SortedEvents sortEvents(EventTable rescaled, List<MarkColumn> marks) {
    double[] times = rescaled.times().values();
    return new SortedEvents(rescaled, row -> times[row], marks, false);
  }

  Map<Integer, RoutedEvents> routeEvents(EventTable part) {
    WindowSpec window = config.window();
    CategoricalColumn groups = part.sequences();
    long[] hashes = part.computeSequenceHashes();
    double maxShift = computeMaxShift();
    var rows = new TreeMap<Integer, IntStream.Builder>();
    var lastRow = new int[shardCount];
    Arrays.fill(lastRow, -1);
    for (int row = 0; row < part.size(); row++) {
      double time = part.times().values()[row];
      long group = hashes[groups == null ? 0 : groups.codes()[row]];
      long first = isRelative() ? 0 : window.getIndex(time - maxShift);
      long last = isRelative() ? 0 : window.getIndex(time + maxShift);
      int shardsReached = 0;
      for (long index = first; index <= last && shardsReached < shardCount; index++) {
        int shard = getOwnerShard(group, index);
        if (lastRow[shard] != row) {
          lastRow[shard] = row;
          shardsReached++;
          rows.computeIfAbsent(shard, _ -> IntStream.builder()).add(row);
        }
      }
    }
    var batches = new HashMap<Integer, RoutedEvents>();
    rows.forEach((shard, shardRows) ->
        batches.put(
            shard,
            new RoutedEvents(
                shard,
                EventTableConcatenator.concatenate(
                    List.of(part.selectRows(shardRows.build().toArray(), 0))))));
    return batches;
  }

  /** The latest dequantized time of these events, if it can be the log's end; else -Infinity. */
  double findLogEnd(List<RoutedEvents> batches) {
    var lateEvents = new ArrayList<EventTable>();
    for (RoutedEvents batch : batches) {
      double[] times = batch.events.times().values();
      double from = latest - 2 * computeMaxShift();
      int[] rows = batch.events.filterRows(row -> times[row] >= from);
      if (rows.length > 0) {
        lateEvents.add(batch.events.selectRows(rows, 0));
      }
    }
    double end = Double.NEGATIVE_INFINITY;
    if (!lateEvents.isEmpty()) {
      SortedEvents sortedEvents =
          partitionShard(EventTableConcatenator.concatenate(lateEvents), end).sortedEvents;
      for (int group = 0; group < sortedEvents.groups(); group++) {
        for (int row = sortedEvents.groupStarts[group];
            row < sortedEvents.groupStarts[group + 1];
            row++) {
          if (getOwnerShard(
                  sortedEvents.groupHashes[group], getWindowIndex(sortedEvents.times[row]))
              == batches.getFirst().shard) {
            end = Math.max(end, sortedEvents.times[row]);
          }
        }
      }
    }
    return end;
  }

  Shard partitionShard(List<RoutedEvents> batches, double logEnd) {
    if (batches.isEmpty()) {
      return Shard.EMPTY;
    }
    int shard = batches.getFirst().shard;
    EventTable events =
        EventTableConcatenator.concatenate(batches.stream().map(RoutedEvents::events).toList());
    PartitionResult result = partitionShard(events, logEnd);
    SortedEvents sortedEvents = result.sortedEvents;
    var occupied = new ArrayList<Occupied>();
    var ranges = new HashMap<Long, WindowRange>();
    for (Occupied window : result.windows.occupied()) {
      long group = sortedEvents.groupHashes[window.group()];
      if (getOwnerShard(group, window.index()) == shard) {
        occupied.add(window);
        ranges.merge(
            group, new WindowRange(group, window.index(), window.index()), WindowRange::merge);
      }
    }
    boolean hasEmptyWindows = config.layout() != PreprocessingConfig.Layout.EASYTPP;
    for (int group = 0; hasEmptyWindows && group < sortedEvents.groups(); group++) {
      long hash = sortedEvents.groupHashes[group];
      long previous = Long.MIN_VALUE;
      for (int row = sortedEvents.groupStarts[group];
          row < sortedEvents.groupStarts[group + 1];
          row++) {
        long index = getWindowIndex(sortedEvents.times[row]);
        if (index != previous && getOwnerShard(hash, index) == shard) {
          // Excluded events still show that the following windows were observed.
          ranges.merge(
              hash, new WindowRange(hash, isRelative() ? 0 : index + 1, index), WindowRange::merge);
        }
        previous = index;
      }
    }
    return new Shard(
        shard, occupied, List.copyOf(ranges.values()), events.marks().isEmpty() ? null : events);
  }

  private record PartitionResult(SortedEvents sortedEvents, WindowedLog windows) {}

  private PartitionResult partitionShard(EventTable events, double logEnd) {
    SortedEvents sortedEvents = sortEvents(events, events.marks());
    sortedEvents.setGlobalRange(earliest, latest, logEnd);
    return new PartitionResult(
        sortedEvents, WindowPartitioner.partitionEvents(events, sortedEvents, config, _ -> {}));
  }

  /** The window index of a dequantized time, which is relative to the log's first window. */
  private long getWindowIndex(double time) {
    WindowSpec window = config.window();
    return isRelative() ? 0 : window.getIndex(earliest) + (long) Math.floor(time / window.period());
  }

  /** The maximum dequantization shift, plus one step for ties that share its RNG keys. */
  private double computeMaxShift() {
    TimeQuantization quantization = config.quantization();
    double steps =
        quantization.roundingShares().isEmpty()
            ? 2
            : 2 + TimeQuantization.ROUNDINGS.getLast() / 2.0;
    double tolerance = 8 * Math.ulp(Math.max(Math.abs(earliest), Math.abs(latest)));
    return Math.max(steps * quantization.resolution(), quantization.sliver()) + tolerance;
  }

  /** Whether each group is one window. */
  private boolean isRelative() {
    return config.layout() != PreprocessingConfig.Layout.WINDOWS;
  }

  /**
   * The index of the block of consecutive windows that holds window {@code index}. A group's block
   * lies in one shard, so that only the ends of blocks are linked between shards.
   */
  long getBlockIndex(long index) {
    long first = config.window().getIndex(earliest);
    long blockLength =
        config.linksWindows()
            ? Math.max(
                1, (config.window().getIndex(latest) - first) / (BLOCKS_PER_SHARD * shardCount))
            : 1;
    return isRelative() ? 0 : Math.floorDiv(index, blockLength);
  }

  private int getOwnerShard(long group, long index) {
    return Math.floorMod(CounterRng.bits(group, getBlockIndex(index)), shardCount);
  }
}
