package tempograph.events.data;

/**
 * A stable merge sort of parallel arrays by time. The JDK cannot sort parallel arrays, and boxing
 * the rows would take many times the memory.
 */
final class RowSorter {
  private static final int INSERTION_SORT_THRESHOLD = 16;

  private final double[] times;
  private final int[] types;
  private final int[] rows;
  private final boolean hasRowIndices;
  private double[] timeBuffer = {};
  private int[] typeBuffer = {};
  private int[] rowBuffer = {};

  /** {@code rows} may be empty. */
  RowSorter(double[] times, int[] types, int[] rows) {
    this.times = times;
    this.types = types;
    this.rows = rows;
    hasRowIndices = rows.length > 0;
  }

  void sort(int from, int to) {
    if (to - from <= INSERTION_SORT_THRESHOLD) {
      insertionSort(from, to);
      return;
    }
    int middle = (from + to) >>> 1;
    sort(from, middle);
    sort(middle, to);
    // Rows that are already in order need no buffer space, and most logs are nearly sorted.
    int first = middle;
    while (first > from && times[first - 1] > times[middle]) {
      first--;
    }
    merge(first, middle, to);
  }

  private void insertionSort(int from, int to) {
    for (int next = from + 1; next < to; next++) {
      double time = times[next];
      int type = types[next];
      int row = hasRowIndices ? rows[next] : 0;
      int slot = next;
      for (; slot > from && times[slot - 1] > time; slot--) {
        copyRow(slot - 1, slot);
      }
      setRow(slot, time, type, row);
    }
  }

  private void merge(int from, int middle, int to) {
    int count = middle - from;
    if (count > timeBuffer.length) {
      int capacity = count + count / 16;
      timeBuffer = new double[capacity];
      typeBuffer = new int[capacity];
      rowBuffer = new int[hasRowIndices ? capacity : 0];
    }
    System.arraycopy(times, from, timeBuffer, 0, count);
    System.arraycopy(types, from, typeBuffer, 0, count);
    if (hasRowIndices) {
      System.arraycopy(rows, from, rowBuffer, 0, count);
    }
    for (int left = 0, right = middle, slot = from; left < count; slot++) {
      if (right < to && times[right] < timeBuffer[left]) {
        copyRow(right++, slot);
      } else {
        setRow(slot, timeBuffer[left], typeBuffer[left], hasRowIndices ? rowBuffer[left] : 0);
        left++;
      }
    }
  }

  private void copyRow(int from, int to) {
    setRow(to, times[from], types[from], hasRowIndices ? rows[from] : 0);
  }

  private void setRow(int slot, double time, int type, int row) {
    times[slot] = time;
    types[slot] = type;
    if (hasRowIndices) {
      rows[slot] = row;
    }
  }
}
