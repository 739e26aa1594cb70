package tempograph.events.distributed;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import tempograph.compute.pool.Shards;
import tempograph.events.Split;
import tempograph.events.WindowOptions;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.EventFilter;
import tempograph.events.data.MarkEncoderSet;
import tempograph.events.data.OffsetRanges;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.SortedEvents;
import tempograph.events.data.WindowSpec;
import tempograph.events.data.WindowedLog.Occupied;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.EventTableConcatenator;
import tempograph.events.data.read.NumericDateDetector;
import tempograph.events.distributed.DistributedWindowPartitioner.RoutedEvents;
import tempograph.events.distributed.DistributedWindowPartitioner.Shard;
import tempograph.io.InputException;
import tempograph.io.NumericDateFormat;

/**
 * A log that is partitioned and split on the workers. With the same configuration, a single process
 * gives the same fingerprint, sequences and split.
 */
public final class ShardedLog implements AutoCloseable {
  /** A shard is partitioned in memory, at about 50 bytes per row. */
  private static final long ROWS_PER_SHARD = 2_000_000;

  private final PreprocessingConfig config;
  private final long fingerprint;
  private final Shards<Shard> shards;
  private final DistributedDatasetSplitter splitter;

  /** One shard's subset of the three splits, any of which may have no events. */
  public record Share(int shard, DatasetSplits parts) {}

  private record TimeSummary(double earliest, double latest, long fingerprint) {}

  private ShardedLog(
      PreprocessingConfig config,
      long fingerprint,
      Shards<Shard> shards,
      DistributedDatasetSplitter splitter) {
    this.config = config;
    this.fingerprint = fingerprint;
    this.shards = shards;
    this.splitter = splitter;
  }

  /**
   * Fits a {@link PreprocessingConfig}, and partitions and splits the log with it.
   *
   * @param maxSampleRows the approximate maximum number of rows collected in this process for
   *     fitting
   */
  public static ShardedLog fit(
      ShardedColumns log,
      WindowOptions options,
      long seed,
      int workerCount,
      long maxSampleRows,
      Consumer<String> notices) {
    String name = log.origin().name();
    if (log.rows() > maxSampleRows && options.window() == null) {
      throw new InputException(
          name + " is too large for a window to be chosen on a cluster; give `window`");
    }
    double fraction = (double) maxSampleRows / (double) log.rows();
    EventTable input = sampleRows(log, fraction);
    NumericDateFormat format =
        NumericDateDetector.detectFormat(input, WindowSpec.fromOptions(options), notices)
            .orElse(null);
    Shards.Mapping<EventTable, EventTable> convertDates =
        table -> format == null ? table : table.withDates(format);
    EventTable sample = convertDates.apply(input);
    // Counts of events excluded from the sample do not apply to the whole log.
    Consumer<String> filteredNotices =
        notice -> {
          if (!notice.startsWith("Left out")) {
            notices.accept(notice);
          }
        };
    PreprocessedLog sampleLog = PreprocessedLog.fitTimes(sample, options, seed, filteredNotices);
    PreprocessingConfig config = sampleLog.config();
    Split split = sampleLog.resolveSplit(options.split());
    EventTable extremes =
        EventTableConcatenator.concatenate(List.of(sample.selectRows(findExtremeRows(sample), 0)));
    Shards<Optional<EventTable>> parts =
        log.getParts()
            .map(part ->
                part.map(table ->
                    DistributedWindowPartitioner.rescaleTimes(
                        convertDates.apply(table), extremes, config)));
    List<TimeSummary> summaries =
        collectPresent(parts, part -> part.map(ShardedLog::summarizeTimes));
    var partitioner =
        new DistributedWindowPartitioner(
            config,
            summaries.stream().mapToDouble(TimeSummary::earliest).min().orElseThrow(),
            summaries.stream().mapToDouble(TimeSummary::latest).max().orElseThrow(),
            Math.toIntExact(workerCount * Math.ceilDiv(log.rows(), workerCount * ROWS_PER_SHARD)));
    Shards<List<RoutedEvents>> batches =
        parts.exchange(
            partitioner.shardCount(), part -> part.map(partitioner::routeEvents).orElse(Map.of()));
    double end = Collections.max(batches.collect(partitioner::findLogEnd));
    Shards<Shard> shards = batches.map(table -> partitioner.partitionShard(table, end)).persist();
    try {
      Function<Shards<Shard>, DistributedDatasetSplitter> createSplitter =
          windows ->
              DistributedDatasetSplitter.of(
                  windows, partitioner.shardCount(), log.origin(), config, split);
      PreprocessingConfig fitted = config;
      if (!sample.marks().isEmpty()) {
        MarkEncoderSet marks =
            fitMarks(shards, createSplitter.apply(shards), sample, fraction, notices);
        fitted = config.withMarks(marks);
        shards = replaceShards(shards, shards.map(shard -> shard.encodeMarks(marks)));
      }
      if (config.linksWindows()) {
        shards =
            replaceShards(shards, new DistributedWindowLinker(partitioner).linkWindows(shards));
      }
      long fingerprint = summaries.stream().mapToLong(TimeSummary::fingerprint).sum();
      return new ShardedLog(fitted, fingerprint, shards, createSplitter.apply(shards));
    } catch (RuntimeException e) {
      shards.close();
      throw e;
    }
  }

  /** Fits mark encoders to a sample of training events. */
  private static MarkEncoderSet fitMarks(
      Shards<Shard> shards,
      DistributedDatasetSplitter splitter,
      EventTable sample,
      double fraction,
      Consumer<String> notices) {
    EventTable training =
        EventTableConcatenator.concatenate(
            collectPresent(shards, shard -> shard.sampleEvents(splitter::isTraining, fraction)));
    return MarkEncoderSet.fit(training, training.types().groupRowsByCode(), sample, notices);
  }

  /** Materializes {@code derived}, and only then releases its {@code source}. */
  private static Shards<Shard> replaceShards(Shards<Shard> source, Shards<Shard> derived) {
    Shards<Shard> persisted = derived.persist();
    try {
      var _ = persisted.collect(Shard::index);
    } catch (RuntimeException e) {
      persisted.close();
      throw e;
    }
    source.close();
    return persisted;
  }

  private static <T, R> List<R> collectPresent(
      Shards<T> shards, Shards.Mapping<T, Optional<R>> mapping) {
    // Optional is not serializable.
    return shards.collect(shard -> mapping.apply(shard).stream().toList()).stream()
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Samples consecutive rows, which best reveal the resolution, and the extremes, which determine
   * the layout and the zone.
   */
  private static EventTable sampleRows(ShardedColumns log, double fraction) {
    Shards.Mapping<EventTable, EventTable> takeFirstRows =
        part -> {
          int count = Math.clamp((long) Math.ceil(fraction * part.size()), 1, part.size());
          IntStream extremes =
              IntStream.concat(Arrays.stream(findExtremeRows(part)), findOffsetChanges(part))
                  .filter(row -> row >= count)
                  .distinct();
          int[] rows = IntStream.concat(IntStream.range(0, count), extremes).toArray();
          return EventTableConcatenator.concatenate(List.of(part.selectRows(rows, 0)));
        };
    return EventTableConcatenator.concatenate(
        collectPresent(log.getParts(), part -> part.map(takeFirstRows::apply)));
  }

  private static IntStream findOffsetChanges(EventTable part) {
    return part.times().instants().isEmpty()
        ? IntStream.empty()
        : new OffsetRanges(part.times(), IntStream.range(0, part.size())).streamBoundaryRows();
  }

  private static int[] findExtremeRows(EventTable part) {
    double[] times = part.times().values();
    int[] rows = {0, 0};
    for (int row = 1; row < times.length; row++) {
      rows[0] = times[row] < times[rows[0]] ? row : rows[0];
      rows[1] = times[row] > times[rows[1]] ? row : rows[1];
    }
    return rows;
  }

  private static TimeSummary summarizeTimes(EventTable part) {
    SortedEvents sortedEvents = DistributedWindowPartitioner.sortEvents(part, List.of());
    return new TimeSummary(sortedEvents.earliest, sortedEvents.latest, sortedEvents.fingerprint);
  }

  public PreprocessingConfig config() {
    return config;
  }

  /** The rule by which the log was split. */
  public Split getSplit() {
    return splitter.order().byDate() ? Split.TIME : Split.RANDOM;
  }

  /** When the test split begins, if the log is split by date. */
  OptionalDouble findTestStart() {
    DistributedDatasetSplitter localSplitter = splitter;
    if (!splitter.order().byDate()) {
      return OptionalDouble.empty();
    }
    return collectPresent(
            shards,
            shard ->
                shard.occupied().stream()
                    .filter(localSplitter::isTest)
                    .map(Occupied::start)
                    .min(Double::compare))
        .stream()
        .mapToDouble(Double::doubleValue)
        .min();
  }

  EventFilter buildFilter(boolean includesTest, long eventCount) {
    DistributedDatasetSplitter localSplitter = splitter;
    PreprocessingConfig localConfig = config;
    return shards.reduce(
        (shard, _) ->
            EventFilter.of(
                shard.occupied().stream()
                    .filter(window -> includesTest || !localSplitter.isTest(window))
                    .toList(),
                eventCount,
                localConfig),
        EventFilter::merge);
  }

  public long fingerprint() {
    return fingerprint;
  }

  public Shards<Share> partitions() {
    DistributedDatasetSplitter localSplitter = splitter;
    return shards.map(shard -> new Share(shard.index(), localSplitter.split(shard)));
  }

  @Override
  public void close() {
    shards.close();
  }
}
