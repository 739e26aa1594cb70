package tempograph.events.distributed;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import tempograph.compute.pool.Shards;
import tempograph.events.Split;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.DatasetSplitter;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.WindowedLog;
import tempograph.events.data.WindowedLog.Occupied;
import tempograph.events.data.read.EventTable;
import tempograph.events.distributed.DistributedWindowPartitioner.Shard;
import tempograph.events.distributed.DistributedWindowPartitioner.WindowRange;
import tempograph.io.InputException;

/**
 * Splits sharded windows exactly as {@link DatasetSplitter} does, without collecting them.
 *
 * @param nonEmptyShards the indices of the non-empty shards, among which empty windows are divided
 */
record DistributedDatasetSplitter(
    Order order,
    DatasetSplitter.SplitBoundaries boundaries,
    List<Integer> nonEmptyShards,
    double length) {
  /** Each search iteration narrows the range by this factor. */
  private static final int PROBE_COUNT = 1 << 13;

  record Order(boolean byDate, long seed) {
    long getPosition(Occupied window) {
      return byDate ? window.index() : DatasetSplitter.computeRandomPosition(window, seed);
    }
  }

  static DistributedDatasetSplitter of(
      Shards<Shard> shards,
      int shardCount,
      EventTable.Origin origin,
      PreprocessingConfig config,
      Split rule) {
    var order = new Order(rule == Split.TIME, config.seed());
    try (Shards<long[]> sorted =
            shards
                .map(shard ->
                    shard.occupied().stream()
                        .filter(Occupied::hasScoredEvents)
                        .mapToLong(order::getPosition)
                        .sorted()
                        .toArray())
                .persist();
        Shards<Collection<WindowRange>> ranges =
            shards
                .exchange(shardCount, shard -> routeRangesByGroup(shard, shardCount))
                .map(DistributedDatasetSplitter::mergeRanges)
                .persist()) {
      var positions =
          new Positions(sorted, shards, ranges, sum(sorted.collect(local -> (long) local.length)));
      PreprocessedLog.checkWindowCount(origin, config, positions.count);
      if (order.byDate
          && positions.findCeiling(positions.findCeiling(Long.MIN_VALUE) + 1)
              >= positions.findFloor(Long.MAX_VALUE)) {
        throw new InputException(
            "on a cluster, `split` time needs windows at three dates or more; use `split` random");
      }
      List<Integer> nonEmptyShards =
          shards.collect(Shard::index).stream().filter(shardIndex -> shardIndex >= 0).toList();
      return new DistributedDatasetSplitter(
          order,
          DatasetSplitter.computeBoundaries(positions, order.byDate),
          nonEmptyShards,
          config.linksWindows() ? 0 : config.length());
    }
  }

  boolean isTraining(Occupied window) {
    return order.getPosition(window) < boundaries.validationFrom();
  }

  boolean isTest(Occupied window) {
    return order.getPosition(window) >= boundaries.testFrom();
  }

  DatasetSplits split(Shard shard) {
    int rank = nonEmptyShards.indexOf(shard.index());
    LongUnaryOperator divideCount =
        emptyCount -> rank < 0 ? 0 : (emptyCount + rank) / nonEmptyShards.size();
    var shardBoundaries =
        new DatasetSplitter.SplitBoundaries(
            boundaries.validationFrom(),
            boundaries.testFrom(),
            divideCount.applyAsLong(boundaries.emptyTrainingCount()),
            divideCount.applyAsLong(boundaries.emptyValidationCount()),
            divideCount.applyAsLong(boundaries.emptyTestCount()));
    return DatasetSplitter.split(
        new WindowedLog(shard.occupied(), List.of(), length), order::getPosition, shardBoundaries);
  }

  private static Map<Integer, List<WindowRange>> routeRangesByGroup(Shard shard, int shardCount) {
    return shard.ranges().stream()
        .collect(Collectors.groupingBy(range -> Math.floorMod(range.group(), shardCount)));
  }

  private static Collection<WindowRange> mergeRanges(List<List<WindowRange>> partialRanges) {
    var merged = new HashMap<Long, WindowRange>();
    partialRanges.stream()
        .flatMap(List::stream)
        .forEach(range -> merged.merge(range.group(), range, WindowRange::merge));
    return List.copyOf(merged.values());
  }

  private static long sum(List<Long> values) {
    return values.stream().mapToLong(Long::longValue).sum();
  }

  private record Positions(
      Shards<long[]> sorted,
      Shards<Shard> shards,
      Shards<Collection<WindowRange>> ranges,
      long count)
      implements DatasetSplitter.Positions {
    @Override
    public long getPosition(long rank) {
      long low = findCeiling(Long.MIN_VALUE);
      long high = findFloor(Long.MAX_VALUE);
      while (low < high) {
        long from = low;
        long width = Long.divideUnsigned(high - low, PROBE_COUNT) + 1;
        long[] probes =
            LongStream.rangeClosed(0, Long.divideUnsigned(high - low, width))
                .map(i -> from + i * width)
                .toArray();
        long[] countsBelow = countBelow(probes);
        int last =
            (int) Arrays.stream(countsBelow).filter(countBelow -> countBelow <= rank).count() - 1;
        low = probes[last];
        high = last + 1 < probes.length ? probes[last + 1] - 1 : high;
      }
      return low;
    }

    /** Counts the positions below each probe. */
    private long[] countBelow(long[] probes) {
      var total = new long[probes.length];
      for (long[] counts :
          sorted.collect(local ->
              Arrays.stream(probes)
                  .map(probe -> DatasetSplitter.countBelow(local, probe))
                  .toArray())) {
        Arrays.setAll(total, i -> total[i] + counts[i]);
      }
      return total;
    }

    @Override
    public long findCeiling(long position) {
      return Collections.min(sorted.collect(local -> DatasetSplitter.findCeiling(local, position)));
    }

    @Override
    public long findFloor(long position) {
      return Collections.max(sorted.collect(local -> DatasetSplitter.findFloor(local, position)));
    }

    @Override
    public long countEmptyWindows() {
      return countEmptyWindowsBefore(Long.MAX_VALUE);
    }

    @Override
    public long countEmptyWindowsBefore(long index) {
      return countObservedBefore(index)
          - sum(
              shards.collect(shard ->
                  shard.occupied().stream().filter(window -> window.index() < index).count()));
    }

    private long countObservedBefore(long index) {
      return sum(
          ranges.collect(
              local -> local.stream().mapToLong(range -> range.countWindowsBefore(index)).sum()));
    }
  }
}
