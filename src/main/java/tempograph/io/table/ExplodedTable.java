package tempograph.io.table;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;

/**
 * Gives one row for each element of a list column. Other list columns advance in parallel, and
 * scalar columns repeat. An empty list gives one row with blank elements.
 */
public final class ExplodedTable extends TableReader {
  private final TableReader source;
  private final int listColumn;
  private final List<String> columns;

  /** The index of the added column, which is past the end if there is none. */
  private final int rowNameColumn;

  private final boolean[] isList;
  private @Nullable String rowName;
  private int elementCount;
  private int elementIndex;

  /**
   * Closing this table closes {@code source}.
   *
   * @param rowNameColumnName names an added column that identifies the source's row, or is null
   * @param rowNamePrefix distinguishes these rows from those of other tables
   */
  public ExplodedTable(
      TableReader source,
      int listColumn,
      @Nullable String rowNameColumnName,
      String rowNamePrefix) {
    super(source.file);
    this.source = source;
    this.listColumn = listColumn;
    this.rowNamePrefix = rowNamePrefix;
    rowNameColumn = source.columns().size();
    columns =
        Stream.concat(source.columns().stream(), Stream.ofNullable(rowNameColumnName)).toList();
    isList = new boolean[rowNameColumn];
    IntStream.range(0, rowNameColumn)
        .forEach(column -> isList[column] = source.getShape(column) == ColumnShape.LIST);
  }

  /** The row name prefix of one of several inputs. Unlike a path, it is the same on a cluster. */
  public static String formatInputPrefix(int inputIndex, int inputCount) {
    return inputCount == 1 ? "" : inputIndex + ":";
  }

  @Override
  public List<String> columns() {
    return columns;
  }

  @Override
  public int findColumn(String name) {
    int column = source.findColumn(name);
    return column == ABSENT ? super.findColumn(name) : column;
  }

  @Override
  public boolean next() {
    if (++elementIndex < elementCount) {
      return true;
    }
    if (!source.next()) {
      return false;
    }
    rowName = null;
    elementIndex = 0;
    elementCount = source.selectElement(listColumn, 0);
    return true;
  }

  /** Positions a column of the source at the current element, and returns its index. */
  private int seekColumn(int column) {
    int count = isList[column] ? source.selectElement(column, elementIndex) : 0;
    if (count != 0 && count != elementCount) {
      throw error(
          "the list '%s' has %d elements, but '%s' has %d"
              .formatted(columns.get(column), count, columns.get(listColumn), elementCount));
    }
    return column;
  }

  @Override
  public String cell(int column) {
    if (column != rowNameColumn) {
      return source.cell(seekColumn(column));
    }
    if (rowName == null) {
      rowName = rowNamePrefix + source.getRowName();
    }
    return rowName;
  }

  @Override
  public CharSequence chars(int column) {
    return column == rowNameColumn ? cell(column) : source.chars(seekColumn(column));
  }

  @Override
  public CellType getCellType(int column) {
    return column == rowNameColumn ? CellType.TEXT : source.getCellType(seekColumn(column));
  }

  @Override
  public double getValue(int column) {
    return column == rowNameColumn ? Double.NaN : source.getValue(seekColumn(column));
  }

  @Override
  public List<Path> getFiles() {
    return source.getFiles();
  }

  @Override
  public double getFractionRead() {
    return source.getFractionRead();
  }

  @Override
  public long line() {
    return source.line();
  }

  @Override
  public ErrorFactory getErrorFactory() {
    return source.getErrorFactory();
  }

  @Override
  InputException error(long line, String message) {
    return source.error(line, message);
  }

  @Override
  public void close() {
    source.close();
  }
}
