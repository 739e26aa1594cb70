package tempograph.series.vbnar;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tempograph.io.InputException;
import tempograph.io.table.TableReader;
import tempograph.series.Grouping;
import tempograph.series.data.MessageFormatter;

/** Resolves a {@link Grouping} to series indices. */
public final class SegmentPartitioner {
  private SegmentPartitioner() {}

  /**
   * Returns the indices into {@code series} by segment name. Without segments, all are in the
   * segment "all".
   */
  public static Map<String, List<Integer>> groupBySegment(Grouping grouping, List<String> series) {
    if (grouping.kind() != Grouping.Kind.SEGMENTS) {
      return Map.of("all", IntStream.range(0, series.size()).boxed().toList());
    }
    Map<String, String> segments = grouping.segments();
    var segmentsByKey = new HashMap<String, String>();
    segments.forEach((name, segment) -> segmentsByKey.putIfAbsent(TableReader.key(name), segment));
    var indicesBySegment = new LinkedHashMap<String, List<Integer>>();
    var unassigned = new ArrayList<String>();
    for (int i = 0; i < series.size(); i++) {
      String name = series.get(i);
      String segment = segments.getOrDefault(name, segmentsByKey.get(TableReader.key(name)));
      if (segment == null) {
        unassigned.add(name);
      } else {
        indicesBySegment.computeIfAbsent(segment, _ -> new ArrayList<>()).add(i);
      }
    }
    if (!unassigned.isEmpty()) {
      throw new InputException(
          "`grouping` gives no segment for "
              + MessageFormatter.formatNames(unassigned)
              + "; add a row for each");
    }
    return Collections.unmodifiableMap(indicesBySegment);
  }

  /** The series indices of each group that is selected together. */
  public static List<List<Integer>> partition(Grouping grouping, List<String> series) {
    return grouping.kind() == Grouping.Kind.NONE
        ? FitProblem.createSingletonSegments(series.size())
        : List.copyOf(groupBySegment(grouping, series).values());
  }
}
