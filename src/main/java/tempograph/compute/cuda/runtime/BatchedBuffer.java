package tempograph.compute.cuda.runtime;

import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.variational.BatchedMatrix;

/** The matrices of all fits of a batch, one after another, each of {@code perFit} doubles. */
public record BatchedBuffer(DeviceMemoryRegion region, int perFit) implements DeviceBuffer {
  /** The memory from the start of the first fit's view to the end of the buffer. */
  public static DeviceMemoryRegion getRegion(BatchedMatrix matrix) {
    DeviceMemoryRegion whole = ((BatchedBuffer) matrix.buffer()).region;
    long skipped = (long) matrix.offset() * Double.BYTES;
    return whole.slice(skipped, whole.bytes() - skipped);
  }
}
