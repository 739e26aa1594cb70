package tempograph.compute.cuda.variational;

import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static tempograph.compute.cuda.runtime.CudaDriver.check;

import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.List;
import jcuda.Pointer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.parallel.ParallelLoop;

/** Copies doubles from one GPU to the heap, through a pinned buffer that outlives the batches. */
final class BatchDownloader implements AutoCloseable {
  /** The capacity of the pinned buffer, in doubles. */
  static final int BUFFER_SIZE = 1 << 21;

  private final KernelLauncher gpu;
  private @Nullable Pointer pinnedBuffer;

  BatchDownloader(KernelLauncher gpu) {
    this.gpu = gpu;
  }

  /**
   * Waits for the queued kernels, and splits {@code source} into {@code arrayCount} arrays. If that
   * is more than one, they must fit into {@link #BUFFER_SIZE} together.
   */
  List<double[]> readArrays(DeviceMemoryRegion source, int arrayCount, int arraySize) {
    gpu.synchronize();
    if (arrayCount == 1) {
      double[] array = new double[arraySize];
      check(cuMemcpyDtoH(Pointer.to(array), source.toPointer(), source.bytes()));
      return List.of(array);
    }
    Pointer pinned = getPinnedBuffer();
    check(cuMemcpyDtoH(pinned, source.toPointer(), source.bytes()));
    DoubleBuffer values =
        pinned.getByteBuffer(0, source.bytes()).order(ByteOrder.nativeOrder()).asDoubleBuffer();
    return ParallelLoop.mapTasks(
        CudaBatchedMatrices.countCopyThreads(values),
        arrayCount,
        index -> {
          double[] array = new double[arraySize];
          values.get(index * arraySize, array);
          return array;
        });
  }

  private Pointer getPinnedBuffer() {
    if (pinnedBuffer == null) {
      Pointer allocated = new Pointer();
      check(cuMemAllocHost(allocated, (long) BUFFER_SIZE * Double.BYTES));
      pinnedBuffer = allocated;
    }
    return pinnedBuffer;
  }

  @Override
  public void close() {
    if (pinnedBuffer != null) {
      cuCtxSetCurrent(gpu.context.getHandle());
      cuMemFreeHost(pinnedBuffer);
      pinnedBuffer = null;
    }
  }
}
