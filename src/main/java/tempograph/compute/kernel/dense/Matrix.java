package tempograph.compute.kernel.dense;

import java.util.Objects;

/** A row-major view of a buffer. The offset and the stride between rows count floats. */
public record Matrix(DeviceBuffer buffer, long offset, int rows, int columns, int stride) {
  public Matrix rows(int first, int count) {
    Objects.checkFromIndexSize(first, count, rows);
    return new Matrix(buffer, offset + (long) first * stride, count, columns, stride);
  }

  public Matrix firstRows(int count) {
    return rows(0, count);
  }

  public Matrix columns(int first, int count) {
    Objects.checkFromIndexSize(first, count, columns);
    return new Matrix(buffer, offset + first, rows, count, stride);
  }

  /** The same values in another shape. */
  public Matrix reshape(int newRows, int newColumns) {
    if (!contiguous() || (long) newRows * newColumns != size()) {
      throw new IllegalArgumentException(this + " is not " + newRows + " x " + newColumns);
    }
    return new Matrix(buffer, offset, newRows, newColumns, newColumns);
  }

  public boolean contiguous() {
    return stride == columns || rows <= 1;
  }

  public long size() {
    return (long) rows * columns;
  }
}
