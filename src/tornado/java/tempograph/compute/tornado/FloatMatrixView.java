package tempograph.compute.tornado;

import uk.ac.manchester.tornado.api.types.vectors.Float8;

/** On the device: a matrix of floats. */
record FloatMatrixView(FloatHeapView heap, int offset, int stride) {
  float get(int row, int column) {
    int index = getOffset(row, column);
    return heap.values().get(index);
  }

  /** An integer that is stored as a float. */
  int getInt(int row, int column) {
    return (int) get(row, column);
  }

  void set(int row, int column, float value) {
    int index = getOffset(row, column);
    heap.values().set(index, value);
  }

  /** {@link Float8Math#WIDTH} values, from an offset that is a multiple of that. */
  Float8 load(int row, int column) {
    return heap.vectors().get(getOffset(row, column) >> Float8Math.WIDTH_BITS);
  }

  /** The same, in a form that a compiler turns into a running address in a loop over rows. */
  Float8 loadStrided(int row, int column) {
    int first = (offset + column) >> Float8Math.WIDTH_BITS;
    return heap.vectors().get(first + row * (stride >> Float8Math.WIDTH_BITS));
  }

  void store(int row, int column, Float8 values) {
    heap.vectors().set(getOffset(row, column) >> Float8Math.WIDTH_BITS, values);
  }

  /** The view whose first value is this one's at {@code row} and {@code column}. */
  FloatMatrixView sliceFrom(int row, int column) {
    return new FloatMatrixView(heap, getOffset(row, column), stride);
  }

  /** The view from vector {@code item}, counting along rows of {@code itemsPerRow} vectors. */
  FloatMatrixView sliceVector(int item, int itemsPerRow) {
    int row = item / itemsPerRow;
    return sliceFrom(row, (item - row * itemsPerRow) * Float8Math.WIDTH);
  }

  private int getOffset(int row, int column) {
    return offset + row * stride + column;
  }
}
