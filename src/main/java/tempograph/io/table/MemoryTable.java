package tempograph.io.table;

import java.util.List;
import java.util.function.IntFunction;

/**
 * A table of whole columns, such as a data frame. See {@link tempograph.io.MemoryFiles}.
 *
 * @param columnLoader maps an index in {@code names} to its column. It is called only for the
 *     columns that are read
 */
public record MemoryTable(
    List<String> names, int rowCount, IntFunction<MemoryColumn> columnLoader) {}
