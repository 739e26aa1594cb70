package tempograph.events.distributed;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tempograph.compute.pool.Shards;
import tempograph.events.Limits;
import tempograph.events.data.read.CategoricalColumn;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.NameNormalizer;
import tempograph.io.TextUtils;

/** Selects the most frequent types of a sharded log, which may have too many for one process. */
final class TopTypeSelector {
  /** The selected types in sort order, and their total row count. */
  record SelectedTypes(List<String> names, long rowCount) {}

  private record TypeCount(String name, String sortKey, long rowCount) {}

  /** One worker's most frequent types, and its number of distinct types. */
  private record TopCounts(List<TypeCount> counts, int typeCount) {}

  private static final Comparator<TypeCount> MOST_FREQUENT_FIRST =
      Comparator.<TypeCount>comparingLong(count -> -count.rowCount)
          .thenComparing(TypeCount::sortKey)
          .thenComparing(TypeCount::name);

  private TopTypeSelector() {}

  static SelectedTypes selectTypes(
      Shards<Optional<EventTable>> parts,
      EventTable.Origin origin,
      int workerCount,
      Consumer<String> notices) {
    boolean exactNames = origin.options().exactNames();
    Integer topTypeCount = origin.options().topTypes();
    int maxTypeCount = Objects.requireNonNullElse(topTypeCount, Limits.TYPES);
    List<TopCounts> workerCounts =
        parts
            .exchange(
                workerCount,
                part ->
                    part.map(table -> countTypesByWorker(table.types(), exactNames, workerCount))
                        .orElse(Map.of()))
            .collect(counts -> findTopCounts(counts, maxTypeCount));
    long typeCount = workerCounts.stream().mapToLong(TopCounts::typeCount).sum();
    if (topTypeCount == null) {
      Limits.checkTypes(origin.name(), Math.clamp(typeCount, 0, Integer.MAX_VALUE));
    }
    List<TypeCount> kept =
        workerCounts.stream()
            .flatMap(topCounts -> topCounts.counts.stream())
            .sorted(MOST_FREQUENT_FIRST)
            .limit(maxTypeCount)
            .sorted(Comparator.comparing(TypeCount::sortKey))
            .toList();
    if (typeCount > maxTypeCount) {
      notices.accept(
          "Kept the %d most frequent of %s"
              .formatted(maxTypeCount, TextUtils.formatCount(typeCount, "type")));
    }
    return new SelectedTypes(
        kept.stream().map(TypeCount::name).toList(),
        kept.stream().mapToLong(TypeCount::rowCount).sum());
  }

  /** All spellings of a name go to one worker. */
  private static Map<Integer, List<TypeCount>> countTypesByWorker(
      CategoricalColumn types, boolean exactNames, int workerCount) {
    int[] rowCounts = types.countRowsByCode();
    return IntStream.range(0, rowCounts.length)
        .mapToObj(type -> {
          String name = types.names().get(type);
          return new TypeCount(
              name,
              NameNormalizer.createSortKey(NameNormalizer.normalizeName(name, exactNames)),
              rowCounts[type]);
        })
        .collect(
            Collectors.groupingBy(count -> Math.floorMod(count.sortKey.hashCode(), workerCount)));
  }

  private static TopCounts findTopCounts(List<List<TypeCount>> counts, int maxTypeCount) {
    var bySpelling = new HashMap<String, TypeCount>();
    counts.stream()
        .flatMap(List::stream)
        .forEach(count -> bySpelling.merge(count.name, count, TopTypeSelector::addCounts));
    var byName = new HashMap<String, TypeCount>();
    bySpelling.values().stream()
        .sorted(MOST_FREQUENT_FIRST)
        .forEach(count -> byName.merge(count.sortKey, count, TopTypeSelector::addCounts));
    return new TopCounts(
        byName.values().stream().sorted(MOST_FREQUENT_FIRST).limit(maxTypeCount).toList(),
        byName.size());
  }

  private static TypeCount addCounts(TypeCount first, TypeCount other) {
    return new TypeCount(first.name, first.sortKey, first.rowCount + other.rowCount);
  }
}
