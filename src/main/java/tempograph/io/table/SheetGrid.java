package tempograph.io.table;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The text of a worksheet's cells, and the table among them. */
final class SheetGrid {
  /** Each row ends at its last filled cell. Empty rows keep line numbers equal to row numbers. */
  private final List<List<String>> rows = new ArrayList<>();

  /** The indices of the rows that have a number or a date. */
  private final BitSet numericRows = new BitSet();

  /** {@code rowNumber} counts from 1, and ascends. */
  void addRow(int rowNumber, List<String> cells, boolean isNumeric) {
    rows.addAll(Collections.nCopies(Math.max(0, rowNumber - 1 - rows.size()), List.of()));
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isEmpty()) {
      width--;
    }
    numericRows.set(rows.size(), isNumeric);
    rows.add(cells.subList(0, width));
  }

  int countNumericRows() {
    return numericRows.cardinality();
  }

  long countFilledRows() {
    return rows.stream().filter(row -> !row.isEmpty()).count();
  }

  /** Passes on each row, as wide as the table. */
  void forEachRecord(Consumer<List<String>> consumer) {
    int headerRow = findHeaderRow();
    if (headerRow > 0) {
      joinHeaderRows(headerRow);
    }
    int width = measureTableWidth(headerRow < 0 ? numericRows.nextSetBit(0) : headerRow);
    for (int row = 0; row < rows.size(); row++) {
      int rowIndex = row;
      consumer.accept(
          IntStream.range(0, width).mapToObj(column -> getCell(rowIndex, column)).toList());
    }
  }

  private String getCell(int row, int column) {
    return column < rows.get(row).size() ? rows.get(row).get(column) : "";
  }

  /**
   * A cell to the right of the header, of every text row and of most rows is a note, and not in the
   * table.
   */
  private int measureTableWidth(int headerRow) {
    int[] widths = rows.stream().mapToInt(List::size).filter(width -> width > 0).sorted().toArray();
    return IntStream.range(0, rows.size())
        .filter(row -> !numericRows.get(row) || row == headerRow)
        .map(row -> rows.get(row).size())
        .reduce(widths.length == 0 ? 1 : widths[widths.length / 2], Math::max);
  }

  /**
   * Returns the last row of several labels above the first two numeric rows in succession, or -1.
   */
  private int findHeaderRow() {
    int row =
        numericRows.stream().filter(index -> numericRows.get(index + 1)).findFirst().orElse(0) - 1;
    while (row >= 0 && !hasSeveralLabels(row)) {
      row--;
    }
    return row;
  }

  private boolean hasSeveralLabels(int row) {
    return !numericRows.get(row)
        && rows.get(row).stream().filter(cell -> !cell.isEmpty()).count() > 1;
  }

  /**
   * Joins a header of two rows, if neither names every column on its own. A merged cell has its
   * text in its first column, so a label in the upper row extends to the right.
   */
  private void joinHeaderRows(int lowerRow) {
    int upperRow = lowerRow - 1;
    int width = Math.max(rows.get(upperRow).size(), rows.get(lowerRow).size());
    if (!hasSeveralLabels(upperRow)
        || hasDistinctNames(upperRow, width)
        || hasDistinctNames(lowerRow, width)) {
      return;
    }
    var names = new ArrayList<String>();
    String group = "";
    for (int column = 0; column < width; column++) {
      String upper = getCell(upperRow, column), lower = getCell(lowerRow, column);
      group = upper.isEmpty() && !lower.isEmpty() ? group : upper;
      names.add((group + " " + lower).strip());
    }
    rows.set(upperRow, List.of());
    rows.set(lowerRow, names);
  }

  /** The first column may be an index without a name. */
  private boolean hasDistinctNames(int row, int width) {
    return IntStream.range(1, width)
            .mapToObj(column -> getCell(row, column))
            .filter(name -> !name.isEmpty())
            .distinct()
            .count()
        == width - 1;
  }
}
