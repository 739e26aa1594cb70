package tempograph.compute.cpu.loops;

import tempograph.compute.kernel.dense.Matrix;

/** A mutable offset into a matrix. It is reused, so hot loops allocate nothing. */
public final class MatrixCursor {
  public float[] values = {};
  public int offset;
  public int stride;

  public MatrixCursor over(float[] newValues, int newStride) {
    values = newValues;
    stride = newStride;
    offset = 0;
    return this;
  }

  public MatrixCursor over(Matrix matrix) {
    return over(HeapBuffer.floats(matrix), matrix.stride()).moveTo(HeapBuffer.at(matrix, 0));
  }

  public MatrixCursor moveTo(int newOffset) {
    offset = newOffset;
    return this;
  }

  public int at(int row) {
    return offset + row * stride;
  }
}
