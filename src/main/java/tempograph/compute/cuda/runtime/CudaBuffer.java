package tempograph.compute.cuda.runtime;

import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.dense.Matrix;

/** An address in the memory of one GPU. */
public record CudaBuffer(CudaContext context, long address) implements DeviceBuffer {
  /** A contiguous matrix at the start of {@code region}. */
  public static Matrix createMatrix(
      CudaContext context, DeviceMemoryRegion region, int rowCount, int columnCount) {
    return new Matrix(
        new CudaBuffer(context, region.address()), 0, rowCount, columnCount, columnCount);
  }

  /** Whether every row consists of aligned runs of 4 floats, which move in one access each. */
  public static boolean hasVectorRows(Matrix matrix) {
    return DeviceMemoryRegion.of(matrix).address() % (4 * Float.BYTES) == 0
        && (matrix.stride() | matrix.columns()) % 4 == 0;
  }
}
