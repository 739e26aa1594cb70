package tempograph.events.data.read;

import java.util.Arrays;
import java.util.Objects;
import java.util.TreeMap;
import tempograph.io.InputException;
import tempograph.io.table.TableReader;

/** Maps row indices to files and lines, for errors that are detected after the last row. */
final class RowLocations {
  private final TreeMap<Integer, TableReader.ErrorFactory> filesByFirstRow = new TreeMap<>();

  // Rows whose lines advance by a constant stride form a run, of which only the start is stored.
  private int[] runRows = new int[16];
  private long[] runLines = new long[16];
  private long[] runStrides = new long[16];
  private int runCount;

  void startFile(int firstRow, TableReader table) {
    filesByFirstRow.put(firstRow, table.getErrorFactory());
  }

  void addRow(int row, long line) {
    int run = runCount - 1;
    if (run >= 0 && row == runRows[run] + 1) {
      runStrides[run] = line - runLines[run];
    } else if (run < 0 || line != getLine(run, row)) {
      if (runCount == runRows.length) {
        runRows = Arrays.copyOf(runRows, TableReader.growCapacity(runCount));
        runLines = Arrays.copyOf(runLines, runRows.length);
        runStrides = Arrays.copyOf(runStrides, runRows.length);
      }
      runRows[runCount] = row;
      runLines[runCount++] = line;
    }
  }

  private long getLine(int run, int row) {
    return runLines[run] + runStrides[run] * (row - runRows[run]);
  }

  InputException createError(int row, String message) {
    int index = Arrays.binarySearch(runRows, 0, runCount, row);
    int run = index >= 0 ? index : -index - 2;
    return Objects.requireNonNull(filesByFirstRow.floorEntry(row))
        .getValue()
        .createError(getLine(run, row), message);
  }
}
