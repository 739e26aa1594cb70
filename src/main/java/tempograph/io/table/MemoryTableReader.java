package tempograph.io.table;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.io.LocalTimeConverter;
import tempograph.io.TextUtils;

/** A cursor over a {@link MemoryTable}. Instants have the UTC offsets of their column's zone. */
final class MemoryTableReader extends TableReader {
  private final MemoryTable table;
  private final List<String> names;
  private final @Nullable MemoryColumn[] loadedColumns;
  private final @Nullable LocalTimeConverter[] converters;
  private int row = -1;

  MemoryTableReader(Path name, MemoryTable table) {
    super(name);
    this.table = table;
    names = table.names().stream().map(TextUtils::strip).toList();
    loadedColumns = new MemoryColumn[names.size()];
    converters = new LocalTimeConverter[names.size()];
  }

  private MemoryColumn getColumn(int column) {
    MemoryColumn loaded = loadedColumns[column];
    if (loaded == null) {
      loaded = table.columnLoader().apply(column);
      loadedColumns[column] = loaded;
      ZoneId zone = getZone(column);
      converters[column] = zone == null ? null : new LocalTimeConverter(zone);
    }
    return loaded;
  }

  @Override
  public List<Path> getFiles() {
    return List.of();
  }

  @Override
  public double getFractionRead() {
    return (row + 1.0) / table.rowCount();
  }

  @Override
  public List<String> columns() {
    return names;
  }

  @Override
  public boolean next() {
    if (row + 1 == table.rowCount()) {
      return false;
    }
    row++;
    return true;
  }

  @Override
  public String cell(int column) {
    return getColumn(column).getText(row);
  }

  @Override
  public CellType getCellType(int column) {
    return getColumn(column).getCellType();
  }

  @Override
  public double getValue(int column) {
    return getColumn(column).getValue(row);
  }

  @Override
  public @Nullable ZoneId getZone(int column) {
    return getColumn(column) instanceof MemoryColumn.Times times ? times.zone() : null;
  }

  @Override
  public int getOffsetSeconds(int column, double instant) {
    LocalTimeConverter converter = converters[column];
    return converter == null ? 0 : converter.getOffsetSecondsAt(instant);
  }

  @Override
  public long line() {
    return row + 1L;
  }

  @Override
  String getLineUnit() {
    return "row";
  }

  @Override
  public void close() {
    // No resource is open.
  }
}
