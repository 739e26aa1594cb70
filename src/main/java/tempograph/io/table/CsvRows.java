package tempograph.io.table;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.io.TextUtils;

/** A reusable batch of non-empty parsed rows. Cells are converted to strings only on request. */
final class CsvRows {
  private static final int MAX_ROW_COUNT = 1 << 14;
  private static final int CELL_COUNT_THRESHOLD = 1 << 17;
  private static final int TEXT_LENGTH_THRESHOLD = 1 << 19;

  /** Appends the parser's fields to the current batch. */
  static final class Collector extends AbstractBaseCsvCallbackHandler<CsvRows> {
    CsvRows batch = new CsvRows();

    @Override
    protected void handleField(int column, char[] buffer, int offset, int size, boolean quoted) {
      batch.addCell(buffer, offset, offset + size);
    }

    @Override
    protected CsvRows buildRecord() {
      batch.endRow(getStartingLineNumber());
      return batch;
    }

    /** The line on which the row that is being parsed starts. */
    long getLineNumber() {
      return getStartingLineNumber();
    }
  }

  private char[] text = new char[1024];

  /** Cell {@code c} is the text from {@code bounds[c]} up to {@code bounds[c + 1]}. */
  private int[] bounds = new int[256];

  private int[] firstCells = new int[64];
  private long[] lines = new long[64];
  private int cellCount;
  private int rowCount;

  void clear() {
    cellCount = 0;
    rowCount = 0;
  }

  boolean isFull() {
    return rowCount == MAX_ROW_COUNT
        || cellCount >= CELL_COUNT_THRESHOLD
        || bounds[cellCount] >= TEXT_LENGTH_THRESHOLD;
  }

  private void addCell(char[] buffer, int start, int end) {
    int from = start;
    int to = end;
    while (from < to && TextUtils.isSpace(buffer[from])) {
      from++;
    }
    while (from < to && TextUtils.isSpace(buffer[to - 1])) {
      to--;
    }
    int length = bounds[cellCount];
    if (length + to - from > text.length) {
      text = Arrays.copyOf(text, 2 * (length + to - from));
    }
    if (cellCount + 1 == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    System.arraycopy(buffer, from, text, length, to - from);
    bounds[++cellCount] = length + to - from;
  }

  private void endRow(long line) {
    while (cellCount > firstCells[rowCount] && bounds[cellCount] == bounds[cellCount - 1]) {
      cellCount--;
    }
    if (cellCount > firstCells[rowCount]) {
      if (rowCount + 1 == lines.length) {
        lines = Arrays.copyOf(lines, 2 * lines.length);
        firstCells = Arrays.copyOf(firstCells, lines.length);
      }
      lines[rowCount++] = line;
      firstCells[rowCount] = cellCount;
    }
  }

  int size() {
    return rowCount;
  }

  /** The number of cells up to the last one that is not blank. */
  int getWidth(int row) {
    return firstCells[row + 1] - firstCells[row];
  }

  long getLineNumber(int row) {
    return lines[row];
  }

  String getCell(int row, int column) {
    return viewCell(row, column, new CellView()).toString();
  }

  /** Points a view at a cell. */
  CellView viewCell(int row, int column, CellView view) {
    int cell = firstCells[row] + column;
    return cell < firstCells[row + 1]
        ? view.setRange(text, bounds[cell], bounds[cell + 1] - bounds[cell])
        : view.setRange(text, 0, 0);
  }

  /**
   * An allocation-free prefilter: false only if the row's first cell differs from {@code first}.
   */
  boolean mayStartWith(int row, String first) {
    int start = bounds[firstCells[row]];
    return bounds[firstCells[row] + 1] - start == first.length()
        && (first.isEmpty() || text[start] == first.charAt(0));
  }

  List<String> getCells(int row) {
    return IntStream.range(0, getWidth(row)).mapToObj(column -> getCell(row, column)).toList();
  }
}
