package tempograph.events.model.hawkes;

import java.util.LinkedHashMap;
import tempograph.events.model.hawkes.SourceEvents.Direction;

/** The lag tables of one target. Beyond a size limit, the latest one replaces the one before. */
final class LagCache {
  private static final long MAX_ENTRY_COUNT = 1 << 25;

  private final EventCorpus corpus;
  private final TargetRows targets;
  private final Direction direction;
  private final LinkedHashMap<SourceEvents, LagTable> tables = new LinkedHashMap<>();
  private long entryCount;

  LagCache(EventCorpus corpus, TargetRows targets, Direction direction) {
    this.corpus = corpus;
    this.targets = targets;
    this.direction = direction;
  }

  LagTable getLags(int source, int interval) {
    SourceEvents events = corpus.getSourceEvents(source, interval);
    LagTable table = tables.get(events);
    if (table == null) {
      if (entryCount > MAX_ENTRY_COUNT) {
        entryCount -= tables.pollLastEntry().getValue().getEntryCount();
      }
      table = events.countLags(targets, direction);
      tables.put(events, table);
      entryCount += table.getEntryCount();
    }
    return table;
  }

  DelayPairs listDelays(int source, int interval, ExactPeak peak) {
    return corpus.getSourceEvents(source, interval).listDelays(targets, direction, peak);
  }

  /** The column of {@code shape}, at exact delays if it has a peak. */
  RateColumn createColumn(int source, int interval, DelayShape shape) {
    LagTable table = getLags(source, interval);
    ExactPeak peak = shape.peak();
    return peak == null
        ? table.createColumn(shape)
        : RateColumn.of(
            listDelays(source, interval, peak).computeRates(peak),
            shape.computeExposure(table.exposures));
  }
}
