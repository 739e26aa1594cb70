package tempograph.compute.cuda.runtime;

import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.dense.Matrix;

/**
 * Scratch memory for intermediate results. It is allocated from a ring, so that consecutive
 * operations of a graph have no false dependencies.
 */
public final class ScratchRingBuffer {
  private static final long MAX_SLACK_BYTES = 32 << 20;

  private final CudaContext context;
  private DeviceMemoryRegion ring = DeviceMemoryRegion.NONE;
  private long maxRequestBytes;
  private long nextOffset;

  ScratchRingBuffer(CudaContext context) {
    this.context = context;
  }

  /** Valid for the kernels queued before the next call. */
  public DeviceMemoryRegion allocate(long bytes) {
    if (bytes > maxRequestBytes) {
      grow(bytes);
      maxRequestBytes = bytes;
    }
    long start = nextOffset + bytes <= ring.bytes() ? nextOffset : 0;
    nextOffset = start + DeviceMemoryRegion.alignUp(bytes);
    return ring.slice(start, bytes);
  }

  private void grow(long bytes) {
    long requestedBytes = bytes + Math.min(3 * bytes, MAX_SLACK_BYTES);
    try {
      if (requestedBytes > ring.bytes()) {
        // Captured graphs still use the old ring. Doubling keeps all old ones smaller than the new.
        ring = context.allocate(Math.max(requestedBytes, 2 * ring.bytes()));
      }
    } catch (OutOfDeviceMemoryException _) {
      // The slack is only for speed.
      if (bytes > ring.bytes()) {
        ring = context.allocate(bytes);
      }
    }
  }

  public Matrix allocateMatrix(int rowCount, int columnCount) {
    return CudaBuffer.createMatrix(
        context, allocate((long) rowCount * columnCount * Float.BYTES), rowCount, columnCount);
  }
}
