package tempograph.events.data.read;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.ReadOptions;
import tempograph.io.table.ColumnShape;
import tempograph.io.table.ExplodedTable;
import tempograph.io.table.TableReader;

/** Reads a table in which one row is one sequence, with its events in parallel lists. */
final class ListColumns {
  private static final String TIME = "time";
  private static final String SEQUENCE = "sequence";

  private ListColumns() {}

  /**
   * Returns a table with one row per event if the time column holds lists, and else {@code table}.
   * Without a sequence column, sequences are named by {@code rowNamePrefix} and the row's index.
   */
  static TableReader explode(
      TableReader table, ReadOptions given, @Nullable ReadOptions stored, String rowNamePrefix) {
    List<String> storedNames = stored == null ? List.of() : stored.time();
    int timeColumn =
        Stream.of(given.time().reversed(), storedNames.reversed(), List.of(TIME))
            .flatMap(List::stream)
            .mapToInt(table::findColumn)
            .filter(column -> column != TableReader.ABSENT)
            .findFirst()
            .orElse(TableReader.ABSENT);
    if (timeColumn == TableReader.ABSENT || table.getShape(timeColumn) != ColumnShape.LIST) {
      return table;
    }
    boolean hasSequenceColumn = table.findColumn(SEQUENCE) != TableReader.ABSENT;
    return new ExplodedTable(table, timeColumn, hasSequenceColumn ? null : SEQUENCE, rowNamePrefix);
  }
}
