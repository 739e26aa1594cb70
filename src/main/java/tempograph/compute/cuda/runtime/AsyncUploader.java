package tempograph.compute.cuda.runtime;

import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuStreamWaitEvent;
import static tempograph.compute.cuda.runtime.CudaDriver.check;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/**
 * Asynchronous uploads. A separate stream copies from pinned memory to a staging buffer on the
 * device, concurrently with the kernels. A kernel on the main stream then reads that buffer.
 */
public final class AsyncUploader implements AutoCloseable {
  /** The maximum number of uploads in flight. */
  private static final int BUFFER_COUNT = 8;

  private static final int MIN_BYTES = 4096;

  private final KernelLauncher gpu;
  private final CUstream stream;
  private final List<StagingBuffer> buffers;
  private int next;

  private final class StagingBuffer {
    final CUevent copied = gpu.context.createEvent();
    final CUevent consumed = gpu.context.createEvent();
    @Nullable Pointer pinned;
    DeviceMemoryRegion staging = DeviceMemoryRegion.NONE;

    Pointer reserve(int bytes) {
      if (pinned == null || bytes > staging.bytes()) {
        release();
        int capacity = Math.clamp(2L * bytes, MIN_BYTES, Integer.MAX_VALUE);
        staging = gpu.context.allocate(capacity);
        Pointer host = new Pointer();
        check(cuMemAllocHost(host, capacity));
        pinned = host;
      }
      return pinned;
    }

    void release() {
      if (staging.bytes() > 0) {
        gpu.context.free(List.of(staging));
        staging = DeviceMemoryRegion.NONE;
      }
      if (pinned != null) {
        cuMemFreeHost(pinned);
        pinned = null;
      }
    }
  }

  public AsyncUploader(KernelLauncher gpu) {
    this.gpu = gpu;
    stream = gpu.context.createStream();
    buffers = Stream.generate(StagingBuffer::new).limit(BUFFER_COUNT).toList();
  }

  /** {@code fill} writes the bytes, and {@code consumer} enqueues the kernels that read them. */
  public void upload(int bytes, Consumer<ByteBuffer> fill, Consumer<DeviceMemoryRegion> consumer) {
    StagingBuffer buffer = buffers.get(next);
    next = (next + 1) % BUFFER_COUNT;
    gpu.context.makeCurrent();
    check(cuEventSynchronize(buffer.consumed));
    Pointer pinned = buffer.reserve(bytes);
    fill.accept(pinned.getByteBuffer(0, bytes).order(ByteOrder.nativeOrder()));
    check(cuMemcpyHtoDAsync(buffer.staging.toPointer(), pinned, bytes, stream));
    check(cuEventRecord(buffer.copied, stream));
    check(cuStreamWaitEvent(gpu.stream, buffer.copied, 0));
    consumer.accept(buffer.staging.slice(0, bytes));
    check(cuEventRecord(buffer.consumed, gpu.stream));
  }

  @Override
  public void close() {
    buffers.forEach(StagingBuffer::release);
  }
}
