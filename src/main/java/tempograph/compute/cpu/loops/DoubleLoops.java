package tempograph.compute.cpu.loops;

/** The innermost loops in double precision. See {@link LoopSet} for the rules. */
public class DoubleLoops {
  public static final int TILE_ROWS = 6;

  /** The columns of a tile. */
  public int width() {
    return 8;
  }

  /**
   * Sets {@code tile} to six rows of {@code left}, {@code stride} apart, times a packed panel of
   * {@code depth} rows.
   */
  public void multiply(
      double[] left, int index, int stride, int depth, double[] panels, int panel, double[] tile) {
    for (int row = 0; row < TILE_ROWS; row++) {
      multiplyFour(left, index + row * stride, depth, panels, panel, tile, row * 8);
      multiplyFour(left, index + row * stride, depth, panels, panel + 4, tile, row * 8 + 4);
    }
  }

  private static void multiplyFour(
      double[] left, int index, int depth, double[] panels, int panel, double[] tile, int to) {
    double sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
    for (int k = 0; k < depth; k++) {
      double factor = left[index + k];
      sum0 += factor * panels[panel + 8 * k];
      sum1 += factor * panels[panel + 8 * k + 1];
      sum2 += factor * panels[panel + 8 * k + 2];
      sum3 += factor * panels[panel + 8 * k + 3];
    }
    tile[to] = sum0;
    tile[to + 1] = sum1;
    tile[to + 2] = sum2;
    tile[to + 3] = sum3;
  }

  public void addScaled(double factor, double[] values, int from, double[] sum, int to, int count) {
    for (int index = 0; index < count; index++) {
      sum[to + index] += factor * values[from + index];
    }
  }

  /** Adds {@code count} rows of a matrix, {@code stride} apart, each times its factor. */
  public void addRows(
      double[] factors,
      int first,
      int count,
      double[] matrix,
      int corner,
      int stride,
      double[] sum,
      int to,
      int width) {
    for (int column = 0; column < width; column++) {
      double total = sum[to + column];
      for (int row = 0; row < count; row++) {
        total += factors[first + row] * matrix[corner + row * stride + column];
      }
      sum[to + column] = total;
    }
  }

  /** Adds the first {@code rows} rows of a tile, whole, to rows that are {@code stride} apart. */
  public void addTile(double scale, double[] tile, int rows, double[] sum, int to, int stride) {
    for (int row = 0; row < rows; row++) {
      addScaled(scale, tile, row * 8, sum, to + row * stride, 8);
    }
  }

  /** Copies {@code depth} rows, {@code stride} apart and a tile wide, into a panel. */
  public void pack(double[] right, int from, int stride, int depth, double[] panels, int panel) {
    for (int k = 0; k < depth; k++) {
      System.arraycopy(right, from + k * stride, panels, panel + 8 * k, 8);
    }
  }
}
