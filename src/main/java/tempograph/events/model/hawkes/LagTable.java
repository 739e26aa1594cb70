package tempograph.events.model.hawkes;

import java.util.Arrays;

/**
 * A sparse matrix with a row for each event of a target, a column for each delay bin, and the
 * number of one source's events at that delay. Only non-empty rows are stored, as lines.
 */
final class LagTable {
  private static final int BIN_BITS = 8;
  private static final int MAX_COUNT = -1 >>> BIN_BITS;

  /** The result of {@link BinExposures} for the source. */
  final double[] exposures;

  private int[] rows = new int[16];

  /** The index of each line's first entry, and then the number of entries. */
  private int[] lineStarts = new int[17];

  private int[] entries = new int[16];
  private int entryCount;
  private int lineCount;

  LagTable(double[] exposures) {
    this.exposures = exposures;
  }

  /** Within a row, bins must ascend. */
  void addCount(int bin, int count) {
    if (entryCount == entries.length) {
      entries = Arrays.copyOf(entries, Math.addExact(entryCount, entryCount));
    }
    entries[entryCount++] = Math.min(count, MAX_COUNT) << BIN_BITS | bin;
  }

  /** Assigns the counts since the last call to {@code row}. */
  void finishRow(int row) {
    if (entryCount > lineStarts[lineCount]) {
      if (lineCount == rows.length) {
        rows = Arrays.copyOf(rows, 2 * lineCount);
        lineStarts = Arrays.copyOf(lineStarts, 2 * lineCount + 1);
      }
      rows[lineCount++] = row;
      lineStarts[lineCount] = entryCount;
    }
  }

  int getLineCount() {
    return lineCount;
  }

  int getRow(int line) {
    return rows[line];
  }

  int getLineStart(int line) {
    return lineStarts[line];
  }

  /** The end of the entries of {@code line} that are before {@code endBin}. */
  int findLineEnd(int line, int endBin) {
    int end = lineStarts[line];
    while (end < lineStarts[line + 1] && getBin(end) < endBin) {
      end++;
    }
    return end;
  }

  /** The number of pairs of events in the bins of {@code shape}. */
  long countPairs(DelayShape shape) {
    long count = 0;
    for (int entry = 0; entry < entryCount; entry++) {
      count +=
          getBin(entry) >= shape.firstBin() && getBin(entry) < shape.endBin() ? getCount(entry) : 0;
    }
    return count;
  }

  int getEntryCount() {
    return entryCount;
  }

  int getBin(int entry) {
    return entries[entry] & ((1 << BIN_BITS) - 1);
  }

  int getCount(int entry) {
    return entries[entry] >>> BIN_BITS;
  }

  /** The rate at the event of {@code line} if each source event has one offspring. */
  double computeRate(int line, DelayShape shape) {
    float rate = 0;
    for (int entry = lineStarts[line];
        entry < lineStarts[line + 1] && getBin(entry) < shape.endBin();
        entry++) {
      rate += (float) getCount(entry) * shape.densities()[getBin(entry)];
    }
    return rate;
  }

  RateColumn createColumn(DelayShape shape) {
    var columnRows = new int[lineCount];
    var values = new double[lineCount];
    int size = 0;
    for (int line = 0; line < lineCount; line++) {
      columnRows[size] = rows[line];
      values[size] = computeRate(line, shape);
      size += values[size] > 0 ? 1 : 0;
    }
    return new RateColumn(
        Arrays.copyOf(columnRows, size),
        Arrays.copyOf(values, size),
        shape.computeExposure(exposures),
        0);
  }
}
