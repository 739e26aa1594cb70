package tempograph.compute.cpu.variational;

import static tempograph.compute.cpu.loops.DoubleLoops.TILE_ROWS;
import static tempograph.compute.cpu.variational.CpuVariationalKernels.getArray;

import java.util.Arrays;
import tempograph.compute.cpu.loops.DoubleLoops;
import tempograph.compute.kernel.variational.BatchedMatrix;

/** One thread's matrix products in double precision. */
final class DoubleGemm {
  /**
   * A packed block of the right-hand side, of this many rows and columns, stays in the L2 cache.
   */
  private static final int DEPTH = 256;

  private static final int COLUMNS = 128;

  private final DoubleLoops loops;
  private final int width;
  private final double[] tile;
  private final double[] strip = new double[TILE_ROWS * DEPTH];
  private double[] panels = new double[0];

  DoubleGemm(DoubleLoops loops) {
    this.loops = loops;
    width = loops.width();
    tile = new double[TILE_ROWS * width];
  }

  static void clear(BatchedMatrix out, int fit) {
    for (int row = 0; row < out.rows(); row++) {
      Arrays.fill(getArray(out, fit), out.at(row, 0), out.at(row, out.columns()), 0);
    }
  }

  void add(
      double scale,
      BatchedMatrix left,
      boolean transposed,
      BatchedMatrix right,
      BatchedMatrix out,
      int fit) {
    for (int first = 0; first < right.rows(); first += DEPTH) {
      int depth = Math.min(DEPTH, right.rows() - first);
      for (int column = 0; column < out.columns(); column += COLUMNS) {
        int columns = Math.min(COLUMNS, out.columns() - column);
        pack(getArray(right, fit), right.at(first, column), right.stride(), depth, columns);
        for (int row = 0; row < out.rows(); row += TILE_ROWS) {
          BatchedMatrix outTile =
              out.block(row, column, Math.min(TILE_ROWS, out.rows() - row), columns);
          double[] factors = getArray(left, fit);
          if (!transposed && outTile.rows() == TILE_ROWS) {
            addStrip(scale, factors, left.at(row, first), left.stride(), depth, outTile, fit);
            continue;
          }
          for (int tileRow = 0; tileRow < outTile.rows(); tileRow++) {
            int from = transposed ? left.at(first, row + tileRow) : left.at(row + tileRow, first);
            gather(factors, from, transposed ? left.stride() : 1, depth, tileRow * DEPTH);
          }
          addStrip(scale, strip, 0, DEPTH, depth, outTile, fit);
        }
      }
    }
  }

  private void gather(double[] factors, int from, int step, int depth, int to) {
    for (int k = 0; k < depth; k++) {
      strip[to + k] = factors[from + k * step];
    }
  }

  /** What lies beyond the last column is left over, and its products are not used. */
  private void pack(double[] right, int from, int stride, int depth, int columns) {
    int size = Math.ceilDiv(columns, width) * width * depth;
    if (panels.length < size) {
      panels = new double[Math.min(2 * size, DEPTH * COLUMNS)];
    }
    int fullPanelColumns = columns - columns % width;
    for (int column = 0; column < fullPanelColumns; column += width) {
      loops.pack(right, from + column, stride, depth, panels, column * depth);
    }
    if (fullPanelColumns < columns) {
      packLast(
          right,
          from + fullPanelColumns,
          stride,
          depth,
          fullPanelColumns * depth,
          columns - fullPanelColumns);
    }
  }

  private void packLast(double[] right, int from, int stride, int depth, int to, int columns) {
    for (int k = 0; k < depth; k++) {
      System.arraycopy(right, from + k * stride, panels, to + k * width, columns);
    }
  }

  private void addStrip(
      double scale, double[] left, int offset, int stride, int depth, BatchedMatrix out, int fit) {
    double[] sums = getArray(out, fit);
    for (int column = 0; column < out.columns(); column += width) {
      loops.multiply(left, offset, stride, depth, panels, column * depth, tile);
      int count = Math.min(width, out.columns() - column);
      if (count == width) {
        loops.addTile(scale, tile, out.rows(), sums, out.at(0, column), out.stride());
        continue;
      }
      for (int row = 0; row < out.rows(); row++) {
        loops.addScaled(scale, tile, row * width, sums, out.at(row, column), count);
      }
    }
  }
}
