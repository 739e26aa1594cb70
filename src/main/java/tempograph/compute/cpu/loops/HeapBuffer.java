package tempograph.compute.cpu.loops;

import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.dense.Matrix;

/** A buffer on the Java heap, with accessors for its array. */
public final class HeapBuffer implements DeviceBuffer {
  /**
   * The G1 collector puts a large array at the start of a region, with 16 bytes of header. Skipping
   * this many floats then starts a matrix on a cache line, so that no vector straddles two.
   */
  private static final int LEADING_PADDING = 12;

  /** Spare floats after a matrix, for a tile that reads past its last column. */
  private static final int TRAILING_PADDING = TileLoops.MAX_WIDTH;

  private final float[] values;

  private HeapBuffer(float[] values) {
    this.values = values;
  }

  public static Matrix matrix(int rows, int columns) {
    return new Matrix(
        new HeapBuffer(allocate(LEADING_PADDING + (long) rows * columns + TRAILING_PADDING)),
        LEADING_PADDING,
        rows,
        columns,
        columns);
  }

  public static Matrix wrap(float[] values, int rows, int columns) {
    return new Matrix(new HeapBuffer(values), 0, rows, columns, columns);
  }

  public static float[] floats(Matrix matrix) {
    return ((HeapBuffer) matrix.buffer()).values;
  }

  /** The index in {@link #floats} at which {@code row} starts. */
  public static int at(Matrix matrix, int row) {
    return (int) matrix.offset() + row * matrix.stride();
  }

  public static float[] allocate(long size) {
    try {
      // The JVM refuses Integer.MAX_VALUE, so a size past the int range fails like any other.
      return new float[(int) Math.min(size, Integer.MAX_VALUE)];
    } catch (OutOfMemoryError e) {
      throw new OutOfDeviceMemoryException(CpuDevice.NAME, size * Float.BYTES);
    }
  }

  /** {@code scratch} if it holds {@code size} values, or else a new array that does. */
  public static float[] ensureCapacity(float[] scratch, long size) {
    return scratch.length >= size ? scratch : allocate(size);
  }
}
