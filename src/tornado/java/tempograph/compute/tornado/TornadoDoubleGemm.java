package tempograph.compute.tornado;

import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.vectors.Double4;

/** On the device: products in double precision. A lane takes a square tile of one fit. */
final class TornadoDoubleGemm {
  static final int TILE_SIZE = 4;

  private TornadoDoubleGemm() {}

  /** At an edge, a tile repeats its last row or column, and so stores the same values twice. */
  private record TileIndices(int first, int second, int third, int fourth) {
    static TileIndices of(int tile, int size) {
      int first = tile * TILE_SIZE;
      return new TileIndices(
          first,
          Math.min(first + 1, size - 1),
          Math.min(first + 2, size - 1),
          Math.min(first + 3, size - 1));
    }

    Double4 load(DoubleMatrixView matrix, int row) {
      return new Double4(
          matrix.get(row, first),
          matrix.get(row, second),
          matrix.get(row, third),
          matrix.get(row, fourth));
    }

    void store(DoubleMatrixView matrix, int row, Double4 values) {
      matrix.set(row, first, values.getX());
      matrix.set(row, second, values.getY());
      matrix.set(row, third, values.getZ());
      matrix.set(row, fourth, values.getW());
    }
  }

  static void multiply(DoubleArray heap, InstructionDecoder decoder) {
    ActiveFitIndex selection = ActiveFitIndex.read(heap, decoder);
    DoubleMatrixView lefts = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView rights = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView outs = DoubleMatrixView.read(heap, decoder);
    double scale = DoubleMatrixView.read(heap, decoder).get(0, 0);
    boolean transposed = decoder.readBoolean();
    boolean accumulates = decoder.readBoolean();
    int height = decoder.readInt();
    int depth = decoder.readInt();
    int width = decoder.readInt();
    int rowTileCount = (height + TILE_SIZE - 1) / TILE_SIZE;
    int step = transposed ? lefts.stride() : 1;
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int fit = selection.getFit(item);
      DoubleMatrixView left =
          new DoubleMatrixView(
              heap, lefts.selectFit(fit).offset(), transposed ? 1 : lefts.stride(), 0);
      DoubleMatrixView right = rights.selectFit(fit);
      DoubleMatrixView out = outs.selectFit(fit);
      TileIndices rows = TileIndices.of(selection.getLocalIndex(item) % rowTileCount, height);
      TileIndices columns = TileIndices.of(selection.getLocalIndex(item) / rowTileCount, width);
      Double4 first = broadcast(0),
          second = broadcast(0),
          third = broadcast(0),
          fourth = broadcast(0);
      for (int term = 0; term < depth; term++) {
        Double4 factors = columns.load(right, term);
        first = multiplyAdd(first, left.get(rows.first, term * step), factors);
        second = multiplyAdd(second, left.get(rows.second, term * step), factors);
        third = multiplyAdd(third, left.get(rows.third, term * step), factors);
        fourth = multiplyAdd(fourth, left.get(rows.fourth, term * step), factors);
      }
      first = multiplyAdd(accumulates ? columns.load(out, rows.first) : broadcast(0), scale, first);
      second =
          multiplyAdd(accumulates ? columns.load(out, rows.second) : broadcast(0), scale, second);
      third = multiplyAdd(accumulates ? columns.load(out, rows.third) : broadcast(0), scale, third);
      fourth =
          multiplyAdd(accumulates ? columns.load(out, rows.fourth) : broadcast(0), scale, fourth);
      columns.store(out, rows.first, first);
      columns.store(out, rows.second, second);
      columns.store(out, rows.third, third);
      columns.store(out, rows.fourth, fourth);
    }
  }

  private static Double4 broadcast(double value) {
    return new Double4(value, value, value, value);
  }

  private static Double4 multiplyAdd(Double4 sum, double factor, Double4 values) {
    return Double4.add(sum, Double4.mult(broadcast(factor), values));
  }
}
