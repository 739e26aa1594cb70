package tempograph.compute.tornado;

import tempograph.compute.kernel.dense.Matrix;

/**
 * An instruction's use of a matrix.
 *
 * @param rowsPerGroup the rows per work group, if each group accesses only its own; otherwise
 *     {@link #UNPARTITIONED}
 */
record MatrixAccess(Matrix matrix, boolean writes, int rowsPerGroup) {
  static final int UNPARTITIONED = 0;

  /** Whether the two must happen in the order of their calls. Both are in one block. */
  boolean conflictsWith(MatrixAccess other) {
    return (writes || other.writes) && overlaps(other.matrix);
  }

  /** Whether each value that both use is used by one work group alone. */
  boolean hasSamePartitionAs(MatrixAccess other) {
    long shift = other.matrix.offset() - matrix.offset();
    return rowsPerGroup != UNPARTITIONED
        && rowsPerGroup == other.rowsPerGroup
        && matrix.stride() == other.matrix.stride()
        && shift + other.matrix.columns() <= matrix.stride()
        && matrix.columns() - shift <= matrix.stride();
  }

  /** Blocks of columns interleave, so address ranges alone are not enough. */
  private boolean overlaps(Matrix other) {
    if (Math.max(matrix.offset(), other.offset())
        >= Math.min(getEndOffset(matrix), getEndOffset(other))) {
      return false;
    }
    if (matrix.stride() != other.stride()) {
      return true;
    }
    long column = Math.floorMod(other.offset() - matrix.offset(), matrix.stride());
    return column < matrix.columns() || column + other.columns() > matrix.stride();
  }

  private static long getEndOffset(Matrix matrix) {
    long span = (matrix.rows() - 1L) * matrix.stride() + matrix.columns();
    return matrix.offset() + (matrix.size() == 0 ? 0 : span);
  }
}
