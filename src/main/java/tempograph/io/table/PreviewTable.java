package tempograph.io.table;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;

/**
 * A table that buffers its first rows for inspection before reading, even from a pipe. Its lists
 * and objects are blank.
 */
public final class PreviewTable extends TableReader {
  @SuppressWarnings("ArrayRecordComponent") // A table may have thousands of columns.
  private record Row(long line, String[] cells, CellType[] types, double[] values) {
    static Row of(TableReader table, int columnCount) {
      var row =
          new Row(
              table.line(),
              new String[columnCount],
              new CellType[columnCount],
              new double[columnCount]);
      for (int column = 0; column < columnCount; column++) {
        row.cells[column] = table.cell(column);
        row.types[column] = table.getCellType(column);
        row.values[column] = table.getValue(column);
      }
      return row;
    }
  }

  private final TableReader source;
  private final boolean[] isScalar;
  private final List<Row> previewRows = new ArrayList<>();
  private int nextPreviewIndex;

  /** The current buffered row; null once rows come directly from the source. */
  private @Nullable Row row;

  /** Reads ahead in {@code source}, which the caller closes if this fails. */
  public PreviewTable(TableReader source) {
    super(source.file);
    this.source = source;
    isScalar = new boolean[source.columns().size()];
    for (int column = 0; column < isScalar.length; column++) {
      isScalar[column] = source.getShape(column) == ColumnShape.SCALAR;
      source.requestColumn(source.columns().get(column));
    }
    while (previewRows.size() < SAMPLE_ROW_COUNT && source.next()) {
      previewRows.add(Row.of(this, isScalar.length));
    }
  }

  /** A column's cells in the first rows. */
  public Stream<String> preview(int column) {
    return previewRows.stream().map(previewRow -> previewRow.cells[column]);
  }

  @Override
  public List<String> columns() {
    return source.columns();
  }

  @Override
  public @Nullable ZoneId getZone(int column) {
    return source.getZone(column);
  }

  @Override
  public boolean next() {
    row = nextPreviewIndex < previewRows.size() ? previewRows.get(nextPreviewIndex++) : null;
    return row != null || (previewRows.size() == SAMPLE_ROW_COUNT && source.next());
  }

  @Override
  public String cell(int column) {
    return row != null ? row.cells[column] : isScalar[column] ? source.cell(column) : "";
  }

  @Override
  public CharSequence chars(int column) {
    return row == null && isScalar[column] ? source.chars(column) : cell(column);
  }

  @Override
  public CellType getCellType(int column) {
    return row != null
        ? row.types[column]
        : isScalar[column] ? source.getCellType(column) : CellType.TEXT;
  }

  @Override
  public double getValue(int column) {
    return row != null
        ? row.values[column]
        : isScalar[column] ? source.getValue(column) : Double.NaN;
  }

  @Override
  InputException error(long line, String message) {
    return source.error(line, message);
  }

  @Override
  public long line() {
    return row != null ? row.line : source.line();
  }

  @Override
  public void close() {
    source.close();
  }
}
