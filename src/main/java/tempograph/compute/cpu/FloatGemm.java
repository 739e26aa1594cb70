package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;
import static tempograph.compute.cpu.loops.TileLoops.ROWS;
import static tempograph.compute.cpu.loops.TileLoops.UNPACKED_ROWS;

import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MatrixCursor;
import tempograph.compute.cpu.loops.TileLoops;
import tempograph.compute.cpu.loops.TileRows;
import tempograph.compute.kernel.dense.Matrix;

/** Cuts matrix products into tiles, in an order that keeps their operands in cache. */
final class FloatGemm {
  /** Values of the right-hand side that one strip reads, so that the next finds them in cache. */
  private static final int PANEL_BLOCK = 1 << 16;

  /** Rows of a transposed product packed at a time. Odd, to spread panels over the cache's sets. */
  private static final int DEPTH_BLOCK = 65;

  /** With wider rows than this, an unpacked block crowds into too few of the cache's sets. */
  private static final int MAX_UNPACKED_STRIDE = 96;

  private static final int UNPACKED_DEPTH = 48;

  private final TileLoops tiles;
  private final int width;
  private final TileRows leftRows = new TileRows();
  private final TileRows addendRows = new TileRows();
  private final TileRows outRows = new TileRows();
  private final MatrixCursor leftBlock = new MatrixCursor();
  private final MatrixCursor rightBlock = new MatrixCursor();

  /** The buffer for a tile that is narrower than a panel. */
  private final TileRows edgeTile = new TileRows();

  private float[] panels = {};

  FloatGemm(LoopSet loops) {
    tiles = loops.tiles();
    width = tiles.width();
    edgeTile.setValues(new float[ROWS * width]);
  }

  /**
   * {@code out = addend + left * right} for {@code count} rows, few enough to stay in the
   * first-level cache. Each side is at its first row.
   */
  void multiply(
      int count, MatrixCursor left, PackedOperand right, MatrixCursor addend, MatrixCursor out) {
    leftRows.setValues(left.values);
    addendRows.setValues(addend.values);
    outRows.setValues(out.values);
    int block =
        right.columns * right.depth <= PANEL_BLOCK
            ? right.columns
            : countCachedColumns(right.depth);
    for (int first = 0; first < right.columns; first += block) {
      int row = 0;
      while (row < count) {
        int rest = count - row;
        // Seven or eight rows take two short strips, not a long and a short one.
        int rows = rest <= ROWS ? rest : rest <= ROWS + 2 ? 4 : ROWS;
        leftRows.setRows(left.at(row), left.stride, rows);
        addendRows.setRows(addend.at(row), addend.stride, rows);
        outRows.setRows(out.at(row), out.stride, rows);
        multiplyStrip(right, first, Math.min(first + block, right.columns));
        row += rows;
      }
    }
  }

  private void multiplyStrip(PackedOperand right, int first, int end) {
    int depth = right.depth;
    int column = first;
    for (; column + width <= end; column += width) {
      tiles.multiply(leftRows, depth, right.panels, column * depth, addendRows, outRows, column);
    }
    if (end - column == width / 2) {
      tiles.multiplyHalf(
          leftRows, depth, right.panels, column * depth, addendRows, outRows, column);
    } else if (column < end) {
      loadEdgeTile(addendRows, column, end);
      tiles.multiply(leftRows, depth, right.panels, column * depth, edgeTile, edgeTile, 0);
      storeEdgeTile(column, end);
    }
  }

  /** {@code out += transpose(left) * right}. */
  void addTransposed(Matrix left, Matrix right, Matrix out) {
    boolean readOnce = out.rows() <= UNPACKED_ROWS;
    if (readOnce || right.stride() <= MAX_UNPACKED_STRIDE) {
      addUnpacked(left, right, out);
    } else {
      addPacked(left, right, out);
    }
  }

  private void addUnpacked(Matrix left, Matrix right, Matrix out) {
    leftBlock.over(left);
    rightBlock.over(right);
    outRows.setValues(floats(out));
    for (int done = 0; done < left.rows(); done += UNPACKED_DEPTH) {
      int depth = Math.min(UNPACKED_DEPTH, left.rows() - done);
      for (int row = 0; row < out.rows(); row += UNPACKED_ROWS) {
        leftBlock.moveTo(at(left, done) + row);
        outRows.setRows(at(out, row), out.stride(), Math.min(UNPACKED_ROWS, out.rows() - row));
        addUnpackedStrip(depth, at(right, done), out.columns());
      }
    }
  }

  private void addUnpackedStrip(int depth, int rightOffset, int end) {
    rightBlock.moveTo(rightOffset);
    int column = 0;
    for (; column + width <= end; column += width) {
      tiles.addTransposedUnpacked(leftBlock, rightBlock, depth, outRows, column);
    }
    if (end - column == width / 2) {
      tiles.addTransposedUnpackedHalf(leftBlock, rightBlock, depth, outRows, column);
    } else if (column < end) {
      loadEdgeTile(outRows, column, end);
      tiles.addTransposedUnpacked(
          leftBlock, rightBlock.moveTo(rightOffset + column), depth, edgeTile, 0);
      storeEdgeTile(column, end);
    }
  }

  private void addPacked(Matrix left, Matrix right, Matrix out) {
    // A left panel serves whole strips, so its last few columns come again in the next one.
    int served = width / ROWS * ROWS;
    int rightPanels = Math.ceilDiv(right.columns(), width);
    int leftPanels = Math.ceilDiv(left.columns(), served);
    panels =
        HeapBuffer.ensureCapacity(panels, (long) (rightPanels + leftPanels) * width * DEPTH_BLOCK);
    leftRows.setValues(panels);
    outRows.setValues(floats(out));
    int block = countCachedColumns(DEPTH_BLOCK);
    for (int done = 0; done < left.rows(); done += DEPTH_BLOCK) {
      int depth = Math.min(DEPTH_BLOCK, left.rows() - done);
      int panelSize = width * depth;
      pack(right.rows(done, depth), width, rightPanels, 0);
      pack(left.rows(done, depth), served, leftPanels, rightPanels * panelSize);
      for (int first = 0; first < out.columns(); first += block) {
        for (int row = 0; row < out.rows(); row += ROWS) {
          int rows = Math.min(ROWS, out.rows() - row);
          leftRows.setRows((rightPanels + row / served) * panelSize + row % served, 1, rows);
          outRows.setRows(at(out, row), out.stride(), rows);
          addStrip(depth, first, Math.min(first + block, out.columns()));
        }
      }
    }
  }

  private void addStrip(int depth, int first, int end) {
    int column = first;
    for (; column + width <= end; column += width) {
      tiles.addTransposed(leftRows, depth, column * depth, outRows, column);
    }
    if (column < end) {
      loadEdgeTile(outRows, column, end);
      tiles.addTransposed(leftRows, depth, column * depth, edgeTile, 0);
      storeEdgeTile(column, end);
    }
  }

  private int countCachedColumns(int depth) {
    return Math.max(1, PANEL_BLOCK / Math.max(depth, 1) / width) * width;
  }

  /** Reads row by row, which the prefetcher follows. Columns past a row's end reach no output. */
  private void pack(Matrix source, int step, int count, int firstPanel) {
    float[] values = floats(source);
    int panelSize = width * source.rows();
    for (int row = 0; row < source.rows(); row++) {
      int from = at(source, row);
      int to = firstPanel + row * width;
      if (from + (count - 1) * step + width <= values.length) {
        tiles.pack(values, from, step, count, panels, to, panelSize);
      } else {
        for (int panel = 0; panel < count; panel++) {
          int columns = Math.min(step, source.columns() - panel * step);
          System.arraycopy(values, from + panel * step, panels, to + panel * panelSize, columns);
        }
      }
    }
  }

  private void loadEdgeTile(TileRows from, int column, int end) {
    edgeTile.setRows(0, width, from.rowCount);
    for (int row = 0; row < from.rowCount; row++) {
      System.arraycopy(
          from.values, from.at(row) + column, edgeTile.values, row * width, end - column);
    }
  }

  private void storeEdgeTile(int column, int end) {
    for (int row = 0; row < edgeTile.rowCount; row++) {
      System.arraycopy(
          edgeTile.values, row * width, outRows.values, outRows.at(row) + column, end - column);
    }
  }
}
