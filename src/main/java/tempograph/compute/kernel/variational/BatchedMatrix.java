package tempograph.compute.kernel.variational;

import java.util.Objects;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.dense.DeviceBuffer;

/**
 * A row-major matrix of doubles for each fit of a batch, or a view of one. Rows may overlap in a
 * view that is only read.
 */
public record BatchedMatrix(DeviceBuffer buffer, int offset, int rows, int columns, int stride) {
  /** Returns {@code rows * columns}, or throws if that exceeds the maximum array length. */
  public static int checkedSize(String device, int rows, int columns) {
    long size = (long) rows * columns;
    if (size > Integer.MAX_VALUE - Long.BYTES) {
      throw new OutOfDeviceMemoryException(device, size * Double.BYTES);
    }
    return (int) size;
  }

  public BatchedMatrix block(int row, int column, int height, int width) {
    Objects.checkFromIndexSize(row, height, rows);
    Objects.checkFromIndexSize(column, width, columns);
    return new BatchedMatrix(buffer, at(row, column), height, width, stride);
  }

  public BatchedMatrix rows(int first, int count) {
    return block(first, 0, count, columns);
  }

  /** The diagonal, as one column. */
  public BatchedMatrix diagonal() {
    return new BatchedMatrix(buffer, offset, rows, 1, stride + 1);
  }

  /** Each run of {@code length} rows of a contiguous matrix, as one row. */
  public BatchedMatrix windows(int length) {
    return new BatchedMatrix(buffer, offset, rows - length + 1, length * columns, stride);
  }

  public int at(int row, int column) {
    return offset + row * stride + column;
  }

  public int size() {
    return rows * columns;
  }
}
