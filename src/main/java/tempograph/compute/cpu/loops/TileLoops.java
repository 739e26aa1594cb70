package tempograph.compute.cpu.loops;

/**
 * A tile of a product: up to {@link #ROWS} rows by {@link #width} columns, from {@code column} on.
 * The right-hand side is a <em>panel</em>, {@code width} columns with their {@code depth} rows
 * packed one after another.
 */
public class TileLoops {
  public static final int ROWS = 6;
  public static final int UNPACKED_ROWS = 5;

  /** No {@link #width} is more than two vectors of 2,048 bits. */
  static final int MAX_WIDTH = 128;

  public int width() {
    return 16;
  }

  /** {@code out = addend + left * panel}. The addend may be the output. */
  public void multiply(
      TileRows left,
      int depth,
      float[] panels,
      int panel,
      TileRows addend,
      TileRows out,
      int column) {
    multiplyHalf(left, depth, panels, panel, addend, out, column);
    multiplyHalf(left, depth, panels, panel + width() / 2, addend, out, column + width() / 2);
  }

  /** As {@link #multiply}, for the first half of the panel's columns. */
  public void multiplyHalf(
      TileRows left,
      int depth,
      float[] panels,
      int panel,
      TileRows addend,
      TileRows out,
      int column) {
    for (int row = 0; row < out.rowCount; row++) {
      int to = out.at(row) + column;
      System.arraycopy(addend.values, addend.at(row) + column, out.values, to, width() / 2);
      addRow(
          left.values, left.at(row), 1, depth, panels, panel, width(), out.values, to, width() / 2);
    }
  }

  /**
   * {@code out += transpose(left) * panel}. The left side is columns of a panel in the same array.
   */
  public void addTransposed(TileRows left, int depth, int panel, TileRows out, int column) {
    for (int row = 0; row < out.rowCount; row++) {
      addRow(
          left.values,
          left.at(row),
          width(),
          depth,
          left.values,
          panel,
          width(),
          out.values,
          out.at(row) + column,
          width());
    }
  }

  /**
   * The same with both sides where they lie, for up to {@link #UNPACKED_ROWS} columns of the left
   * one. It may read that many, and a whole width of the right one, even past the end of a row.
   */
  public void addTransposedUnpacked(
      MatrixCursor left, MatrixCursor right, int depth, TileRows out, int column) {
    addTransposedUnpackedHalf(left, right, depth, out, column);
    addTransposedUnpackedHalf(left, right, depth, out, column + width() / 2);
  }

  /** As {@link #addTransposedUnpacked}, for half a width of columns. */
  public void addTransposedUnpackedHalf(
      MatrixCursor left, MatrixCursor right, int depth, TileRows out, int column) {
    for (int row = 0; row < out.rowCount; row++) {
      addRow(
          left.values,
          left.offset + row,
          left.stride,
          depth,
          right.values,
          right.offset + column,
          right.stride,
          out.values,
          out.at(row) + column,
          width() / 2);
    }
  }

  /** Copies one row into {@code count} panels, which start {@code step} columns apart. */
  public void pack(
      float[] source, int from, int step, int count, float[] panels, int to, int panelSize) {
    for (int panel = 0; panel < count; panel++) {
      System.arraycopy(source, from + panel * step, panels, to + panel * panelSize, width());
    }
  }

  private static void addRow(
      float[] left,
      int leftOffset,
      int leftStep,
      int depth,
      float[] right,
      int rightOffset,
      int rightStep,
      float[] out,
      int outOffset,
      int columnCount) {
    // Four sums at a time hide the latency of an addition.
    for (int column = 0; column < columnCount; column += 4) {
      float sum0 = 0;
      float sum1 = 0;
      float sum2 = 0;
      float sum3 = 0;
      for (int k = 0; k < depth; k++) {
        float factor = left[leftOffset + k * leftStep];
        int index = rightOffset + k * rightStep + column;
        sum0 += factor * right[index];
        sum1 += factor * right[index + 1];
        sum2 += factor * right[index + 2];
        sum3 += factor * right[index + 3];
      }
      out[outOffset + column] += sum0;
      out[outOffset + column + 1] += sum1;
      out[outOffset + column + 2] += sum2;
      out[outOffset + column + 3] += sum3;
    }
  }
}
