package tempograph.compute.cuda.runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import tempograph.compute.kernel.dense.Matrix;

/**
 * A kernel argument in C layout, with the memory that the kernel accesses through it. Graph capture
 * orders two kernels only if one writes what the other accesses, so {@code region} must be
 * complete.
 */
public record KernelArgument(ByteBuffer bytes, DeviceMemoryRegion region, boolean writes) {
  private static final int MATRIX_BYTES = 24;

  /** A matrix without rows. */
  public static final KernelArgument NO_MATRIX =
      new KernelArgument(allocateStruct(MATRIX_BYTES), DeviceMemoryRegion.NONE, false);

  public static final KernelArgument NULL = reads(DeviceMemoryRegion.NONE);

  /** A zeroed buffer for a struct. */
  public static ByteBuffer allocateStruct(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
  }

  /** A {@code Matrix} of common.cuh. */
  public static KernelArgument reads(Matrix matrix) {
    DeviceMemoryRegion region = DeviceMemoryRegion.of(matrix);
    ByteBuffer bytes = allocateStruct(MATRIX_BYTES).putLong(region.address());
    return new KernelArgument(
        bytes.putInt(matrix.rows()).putInt(matrix.columns()).putInt(matrix.stride()),
        region,
        false);
  }

  /** A pointer. */
  public static KernelArgument reads(DeviceMemoryRegion region) {
    return new KernelArgument(allocateStruct(Long.BYTES).putLong(region.address()), region, false);
  }

  /** A pointer to the values of a contiguous matrix. */
  public static KernelArgument readsValues(Matrix matrix) {
    if (!matrix.contiguous()) {
      throw new IllegalArgumentException(matrix + " is not contiguous");
    }
    return reads(DeviceMemoryRegion.of(matrix));
  }

  public static KernelArgument writes(Matrix matrix) {
    return reads(matrix).markWritten();
  }

  public static KernelArgument writes(DeviceMemoryRegion region) {
    return reads(region).markWritten();
  }

  public static KernelArgument writesValues(Matrix matrix) {
    return readsValues(matrix).markWritten();
  }

  /** Takes numbers too, and a boolean as an {@code int}. */
  static KernelArgument of(Object value) {
    return switch (value) {
      case KernelArgument argument -> argument;
      case Boolean flag -> of(flag ? 1 : 0);
      case Integer number -> wrapScalar(allocateStruct(Integer.BYTES).putInt(number));
      case Long number -> wrapScalar(allocateStruct(Long.BYTES).putLong(number));
      case Float number -> wrapScalar(allocateStruct(Float.BYTES).putFloat(number));
      case Double number -> wrapScalar(allocateStruct(Double.BYTES).putDouble(number));
      default ->
          throw new IllegalArgumentException(
              "Unsupported kernel argument type: " + value.getClass());
    };
  }

  private static KernelArgument wrapScalar(ByteBuffer bytes) {
    return new KernelArgument(bytes, DeviceMemoryRegion.NONE, false);
  }

  public KernelArgument markWritten() {
    return new KernelArgument(bytes, region, true);
  }

  boolean conflictsWith(KernelArgument other) {
    return (writes || other.writes) && region.overlaps(other.region);
  }
}
