package tempograph.compute.tornado;

import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;

/** On the device: a matrix of doubles for each fit, {@code pitch} apart. */
record DoubleMatrixView(DoubleArray heap, int offset, int stride, int pitch) {
  static DoubleMatrixView read(DoubleArray heap, InstructionDecoder decoder) {
    return new DoubleMatrixView(heap, decoder.readInt(), decoder.readInt(), decoder.readInt());
  }

  /** The view whose first matrix is that of {@code fit}. */
  DoubleMatrixView selectFit(int fit) {
    return new DoubleMatrixView(heap, offset + fit * pitch, stride, pitch);
  }

  /** The view whose first value is this one's at {@code row} and {@code column}. */
  DoubleMatrixView sliceFrom(int row, int column) {
    return new DoubleMatrixView(heap, getOffset(row, column), stride, pitch);
  }

  double get(int row, int column) {
    int index = getOffset(row, column);
    return heap.get(index);
  }

  void set(int row, int column, double value) {
    int index = getOffset(row, column);
    heap.set(index, value);
  }

  void add(int row, int column, double value) {
    set(row, column, get(row, column) + value);
  }

  private int getOffset(int row, int column) {
    return offset + row * stride + column;
  }
}
