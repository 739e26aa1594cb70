package tempograph.compute.cuda.runtime;

import jcuda.driver.CUdeviceptr;
import tempograph.compute.kernel.dense.Matrix;

/**
 * Device memory: of the {@code bytes} from {@code address}, the first {@code width} of each stride.
 */
public record DeviceMemoryRegion(long address, long bytes, long stride, long width) {
  /** Parts of an allocation start on a cache line. */
  static final int ALIGNMENT = 128;

  public static final DeviceMemoryRegion NONE = of(0, 0);

  static DeviceMemoryRegion of(long address, long bytes) {
    return new DeviceMemoryRegion(address, bytes, bytes, bytes);
  }

  public static DeviceMemoryRegion of(Matrix matrix) {
    long address = ((CudaBuffer) matrix.buffer()).address() + matrix.offset() * Float.BYTES;
    long stride = (long) matrix.stride() * Float.BYTES;
    long width = (long) matrix.columns() * Float.BYTES;
    long bytes = matrix.size() == 0 ? 0 : (matrix.rows() - 1) * stride + width;
    return new DeviceMemoryRegion(address, bytes, stride, width);
  }

  public static long alignUp(long bytes) {
    return Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
  }

  public DeviceMemoryRegion slice(long offset, long length) {
    return of(address + offset, length);
  }

  /** Whether the two may share a byte. Other columns of the same rows do not. */
  public boolean overlaps(DeviceMemoryRegion other) {
    if (Math.max(address, other.address)
        >= Math.min(address + bytes, other.address + other.bytes)) {
      return false;
    }
    long column = Math.floorMod(other.address - address, stride);
    return stride != other.stride || column < width || column + other.width > stride;
  }

  public CUdeviceptr toPointer() {
    return new CUdeviceptr().withByteOffset(address);
  }
}
