package tempograph.events.anomaly;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import tempograph.events.Anomaly.Kind;

/** Reports an incident once: under its types, or else under the timeline as a whole. */
final class SpanMerger {
  private record Group(int timeline, Kind kind) {}

  private SpanMerger() {}

  /** {@code totalChannel} is the channel that counts all types. */
  static List<Span> mergeChannels(List<Span> spans, int totalChannel) {
    var merged = new ArrayList<Span>();
    spans.stream()
        .collect(
            groupingBy(
                span -> new Group(span.timeline(), span.kind()), LinkedHashMap::new, toList()))
        .values()
        .forEach(group -> merged.addAll(mergeGroup(group, totalChannel)));
    return merged;
  }

  /**
   * A span of all types is dropped if its types' spans account for half of its deviation, unless it
   * has no event at all. Otherwise it replaces the spans that lie mostly within it.
   */
  private static Set<Span> mergeGroup(List<Span> group, int totalChannel) {
    NavigableMap<Double, Span> totals = new TreeMap<>();
    List<Span> typeSpans = new ArrayList<>();
    for (Span span : group) {
      if (span.channel() == totalChannel) {
        totals.put(span.from(), span);
      } else {
        typeSpans.add(span);
      }
    }
    Map<Span, List<Span>> overlaps = new HashMap<>();
    for (Span span : typeSpans) {
      double from = Objects.requireNonNullElse(totals.floorKey(span.from()), span.from());
      for (Span total : totals.subMap(from, true, span.to(), true).values()) {
        overlaps.computeIfAbsent(total, _ -> new ArrayList<>()).add(span);
      }
    }
    Set<Span> merged = new LinkedHashSet<>(typeSpans);
    for (Span total : totals.values()) {
      List<Span> overlapping = overlaps.getOrDefault(total, List.of());
      double explained =
          overlapping.stream()
              .mapToDouble(span -> span.getDeviation() * span.computeFractionWithin(total))
              .sum();
      if (total.observed() == 0 || 2 * explained < total.getDeviation()) {
        double score = total.score();
        for (Span span : overlapping) {
          if (span.computeFractionWithin(total) > 0.5) {
            merged.remove(span);
            score = Math.max(score, span.score());
          }
        }
        merged.add(total.withScore(score));
      }
    }
    return merged;
  }
}
