package tempograph.compute.cuda.dense;

import tempograph.compute.kernel.dense.Matrix;

/** The factors of a product as they are stored, and which of them is used transposed. */
record GemmOperands(Matrix left, boolean leftTransposed, Matrix right, boolean rightTransposed) {
  int getDepth() {
    return leftTransposed ? left.rows() : left.columns();
  }
}
