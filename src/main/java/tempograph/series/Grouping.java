package tempograph.series;

import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tempograph.io.TextUtils;
import tempograph.io.table.TableReader;

/**
 * Which of a source's targets are selected together.
 *
 * @param segments each series' segment, for {@link Kind#SEGMENTS}
 */
public record Grouping(Kind kind, Map<String, String> segments) {
  /** Each target alone, all targets together, or the targets in each segment together. */
  public enum Kind {
    NONE,
    UNIVERSAL,
    SEGMENTS
  }

  public static final Grouping NONE = new Grouping(Kind.NONE, Map.of());
  public static final Grouping UNIVERSAL = new Grouping(Kind.UNIVERSAL, Map.of());

  public Grouping {
    segments = Collections.unmodifiableMap(new LinkedHashMap<>(segments));
  }

  /** Segments by the name of each series. */
  public static Grouping of(Map<String, String> segments) {
    return new Grouping(Kind.SEGMENTS, segments);
  }

  /** Reads a table with the columns {@code series} and {@code segment}. */
  public static Grouping read(Path file) {
    var segments = new LinkedHashMap<String, String>();
    var segmentNamesByKey = new HashMap<String, String>();
    try (TableReader table = TableReader.open(file, List.of("series", "segment"))) {
      int[] columns = table.requireAll("series", "segment");
      while (table.next()) {
        String series = table.cell(columns[0]);
        String segmentName = table.cell(columns[1]);
        if (series.isEmpty() || segmentName.isEmpty()) {
          throw table.error("a row needs both a series and its segment");
        }
        String segment =
            segmentNamesByKey.computeIfAbsent(TableReader.key(segmentName), _ -> segmentName);
        if (!segments.computeIfAbsent(series, _ -> segment).equals(segment)) {
          throw table.error(
              "'%s' is in two segments; keep one".formatted(TextUtils.excerpt(series)));
        }
      }
    }
    return of(segments);
  }
}
