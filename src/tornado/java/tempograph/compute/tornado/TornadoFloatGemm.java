package tempograph.compute.tornado;

import static tempograph.compute.tornado.Float8Math.WIDTH;
import static tempograph.compute.tornado.Float8Math.broadcast;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.add;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.mult;

import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.dense.Matrix;
import uk.ac.manchester.tornado.api.types.vectors.Float8;

/** Matrix products. A lane keeps a tile of four rows and two vectors in its registers. */
final class TornadoFloatGemm {
  static final int TILE_ROWS = 4;
  private static final int TILE_COLUMNS = 2 * WIDTH;

  /** The rows of a transposed product that all tiles process as one cache block. */
  private static final int DEPTH_BLOCK = 128;

  /** The tiles in a column of a band. */
  private static final int BAND_HEIGHT = 4;

  private TornadoFloatGemm() {}

  /** {@code out = left * right + addend}. All but {@code left} are aligned. */
  static Instruction createProductInstruction(
      Matrix left, Matrix right, @Nullable Matrix addend, Matrix out, int rowsPerGroup) {
    Instruction instruction =
        Instruction.partitionByRows(EventProgram.PRODUCT, out.rows(), 1, rowsPerGroup);
    instruction.readsOwn(left).reads(right).writesOwn(out).put(left.columns()).put(out.columns());
    if (addend == null) {
      return instruction.readsOwn(out).put(0);
    }
    return (addend.rows() == out.rows() ? instruction.readsOwn(addend) : instruction.reads(addend))
        .put(addend.rows());
  }

  static void multiply(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView left = decoder.readView(heap);
    FloatMatrixView right = decoder.readView(heap);
    FloatMatrixView out = decoder.readView(heap);
    int depth = decoder.readInt();
    int columnCount = decoder.readInt();
    FloatMatrixView addend = decoder.readView(heap);
    int period = decoder.readInt();
    int tileCount = Tile.countTiles(decoder.end - decoder.start, columnCount);
    for (int item = decoder.lane; item < tileCount; item += decoder.laneCount) {
      Tile.of(item, decoder.start, decoder.end, columnCount)
          .multiply(left, 1, right, depth, addend, period, out);
    }
  }

  /**
   * Block {@code g} of {@code partials} gets {@code transpose(left) * right} over partition {@code
   * g}.
   */
  static Instruction createTransposedInstruction(
      Matrix left, Matrix right, Matrix partials, int rowsPerGroup) {
    return Instruction.partitionByRows(
            EventProgram.TRANSPOSED_PRODUCT, left.rows(), 1, rowsPerGroup)
        .readsOwn(left)
        .readsOwn(right)
        .writes(partials)
        .put(left.columns())
        .put(right.columns());
  }

  static void multiplyTransposed(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView left = decoder.readView(heap);
    FloatMatrixView right = decoder.readView(heap);
    FloatMatrixView partials = decoder.readView(heap);
    int rowCount = decoder.readInt();
    int columnCount = decoder.readInt();
    FloatMatrixView out = partials.sliceFrom(decoder.group * rowCount, 0);
    int tileCount = Tile.countTiles(rowCount, columnCount);
    for (int first = decoder.start; first < decoder.end; first += DEPTH_BLOCK) {
      FloatMatrixView transposed = new FloatMatrixView(heap, left.sliceFrom(first, 0).offset(), 1);
      int depth = Math.min(DEPTH_BLOCK, decoder.end - first);
      int period = first == decoder.start ? 0 : rowCount;
      for (int item = decoder.lane; item < tileCount; item += decoder.laneCount) {
        Tile.of(item, 0, rowCount, columnCount)
            .multiply(
                transposed, left.stride(), right.sliceFrom(first, 0), depth, out, period, out);
      }
    }
  }

  /** At an edge, a tile repeats its last row or vector, and so stores the same values twice. */
  private record Tile(int row0, int row1, int row2, int row3, int low, int high) {
    static int countTiles(int rowCount, int columnCount) {
      return countRowTiles(rowCount) * countColumnTiles(columnCount);
    }

    private static int countRowTiles(int rowCount) {
      return (rowCount + TILE_ROWS - 1) / TILE_ROWS;
    }

    private static int countColumnTiles(int columnCount) {
      return (columnCount + TILE_COLUMNS - 1) / TILE_COLUMNS;
    }

    /** Tiles come in bands of rows, and down a band first, so that its vectors stay cached. */
    static Tile of(int item, int firstRow, int endRow, int columnCount) {
      int firstRowTile = item / (BAND_HEIGHT * countColumnTiles(columnCount)) * BAND_HEIGHT;
      int height = Math.min(BAND_HEIGHT, countRowTiles(endRow - firstRow) - firstRowTile);
      int indexInBand = item - firstRowTile * countColumnTiles(columnCount);
      int row = firstRow + (firstRowTile + indexInBand % height) * TILE_ROWS;
      int column = indexInBand / height * TILE_COLUMNS;
      return new Tile(
          row,
          Math.min(row + 1, endRow - 1),
          Math.min(row + 2, endRow - 1),
          Math.min(row + 3, endRow - 1),
          column,
          Math.min(column + WIDTH, columnCount - WIDTH));
    }

    /**
     * Sets this tile of {@code out}.
     *
     * @param step the distance between the values of a row of {@code left}
     * @param period the rows of {@code addend}; zero for none
     */
    void multiply(
        FloatMatrixView left,
        int step,
        FloatMatrixView right,
        int depth,
        FloatMatrixView addend,
        int period,
        FloatMatrixView out) {
      Float8 low0 = broadcast(0), low1 = broadcast(0), low2 = broadcast(0), low3 = broadcast(0);
      Float8 high0 = broadcast(0), high1 = broadcast(0), high2 = broadcast(0), high3 = broadcast(0);
      for (int term = 0; term < depth; term++) {
        Float8 lows = right.loadStrided(term, low);
        Float8 highs = right.loadStrided(term, high);
        Float8 factor = broadcast(left.get(row0, term * step));
        low0 = add(low0, mult(factor, lows));
        high0 = add(high0, mult(factor, highs));
        factor = broadcast(left.get(row1, term * step));
        low1 = add(low1, mult(factor, lows));
        high1 = add(high1, mult(factor, highs));
        factor = broadcast(left.get(row2, term * step));
        low2 = add(low2, mult(factor, lows));
        high2 = add(high2, mult(factor, highs));
        factor = broadcast(left.get(row3, term * step));
        low3 = add(low3, mult(factor, lows));
        high3 = add(high3, mult(factor, highs));
      }
      if (period > 0) {
        low0 = add(low0, addend.load(row0 % period, low));
        low1 = add(low1, addend.load(row1 % period, low));
        low2 = add(low2, addend.load(row2 % period, low));
        low3 = add(low3, addend.load(row3 % period, low));
        high0 = add(high0, addend.load(row0 % period, high));
        high1 = add(high1, addend.load(row1 % period, high));
        high2 = add(high2, addend.load(row2 % period, high));
        high3 = add(high3, addend.load(row3 % period, high));
      }
      store(out, row0, low0, high0);
      store(out, row1, low1, high1);
      store(out, row2, low2, high2);
      store(out, row3, low3, high3);
    }

    private void store(FloatMatrixView out, int row, Float8 lows, Float8 highs) {
      out.store(row, low, lows);
      out.store(row, high, highs);
    }
  }
}
