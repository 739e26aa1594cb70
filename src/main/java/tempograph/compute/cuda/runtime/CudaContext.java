package tempograph.compute.cuda.runtime;

import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemGetInfo;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static tempograph.compute.cuda.runtime.CudaDriver.check;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import tempograph.compute.OutOfDeviceMemoryException;

/**
 * A GPU's primary context, which cuBLAS shares, and the resources created in it.
 *
 * <p>Closing ignores errors: after a fault every call fails, and would hide the first message.
 */
public final class CudaContext implements AutoCloseable {
  private final GpuProperties properties;
  private final CUcontext handle = new CUcontext();
  private final List<CUstream> streams = new ArrayList<>();
  private final List<CUevent> events = new ArrayList<>();
  private final Set<DeviceMemoryRegion> allocations = new HashSet<>();
  private long allocatedBytes;
  private long peakBytes;

  /** JCuda exposes an address only to subclasses. */
  private static final class Address extends CUdeviceptr {
    long getValue() {
      return getNativePointer();
    }
  }

  CudaContext(GpuProperties properties) {
    this.properties = properties;
    check(cuDevicePrimaryCtxRetain(handle, properties.handle()));
  }

  /** The driver keeps a current context per thread, and a backend may change threads. */
  public void makeCurrent() {
    check(cuCtxSetCurrent(handle));
  }

  public CUcontext getHandle() {
    return handle;
  }

  CUstream createStream() {
    makeCurrent();
    CUstream stream = new CUstream();
    check(cuStreamCreate(stream, CU_STREAM_NON_BLOCKING));
    streams.add(stream);
    return stream;
  }

  /** An event for ordering, not for timing. */
  CUevent createEvent() {
    makeCurrent();
    CUevent event = new CUevent();
    check(cuEventCreate(event, CU_EVENT_DISABLE_TIMING));
    events.add(event);
    return event;
  }

  /** Aligned for any type. */
  public DeviceMemoryRegion allocate(long bytes) {
    makeCurrent();
    Address address = new Address();
    int result = cuMemAlloc(address, Math.max(bytes, 1));
    if (result == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
      throw new OutOfDeviceMemoryException(properties.getName(), bytes);
    }
    check(result);
    allocatedBytes += bytes;
    peakBytes = Math.max(peakBytes, allocatedBytes);
    DeviceMemoryRegion region = DeviceMemoryRegion.of(address.getValue(), bytes);
    allocations.add(region);
    return region;
  }

  /** Waits for all queued work, which may still use {@code regions}, and frees them. */
  public void free(List<DeviceMemoryRegion> regions) {
    cuCtxSetCurrent(handle);
    // This also finds a fault that cuBLAS reported under its own error code.
    streams.forEach(stream -> CudaFaults.recordResult(JCudaDriver.cuStreamSynchronize(stream)));
    for (DeviceMemoryRegion region : regions) {
      if (allocations.remove(region)) {
        allocatedBytes -= region.bytes();
        cuMemFree(region.toPointer());
      }
    }
  }

  public long getFreeBytes() {
    makeCurrent();
    long[] free = new long[1];
    check(cuMemGetInfo(free, new long[1]));
    return free[0];
  }

  public long getPeakBytes() {
    return peakBytes;
  }

  @Override
  public void close() {
    free(List.copyOf(allocations));
    events.forEach(JCudaDriver::cuEventDestroy);
    streams.forEach(JCudaDriver::cuStreamDestroy);
    events.clear();
    streams.clear();
    cuDevicePrimaryCtxRelease(properties.handle());
  }
}
