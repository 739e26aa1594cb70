package tempograph.compute.cuda.runtime;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuDeviceTotalMem;
import static tempograph.compute.cuda.runtime.CudaDriver.check;

import jcuda.driver.CUdevice;
import tempograph.compute.DeviceUnavailableException;

/**
 * The attributes of one GPU.
 *
 * @param sharedBytes the maximum shared memory per block, with opt-in
 */
public record GpuProperties(
    int ordinal,
    CUdevice handle,
    String model,
    int multiprocessorCount,
    int sharedBytes,
    long totalBytes) {
  /** TF32 and asynchronous copies require this compute capability. */
  private static final int MIN_CAPABILITY = 8;

  public static GpuProperties query(int ordinal) {
    int deviceCount = CudaDriver.countDevices();
    if (ordinal >= deviceCount) {
      throw new DeviceUnavailableException("the last GPU is cuda:" + (deviceCount - 1));
    }
    CUdevice handle = new CUdevice();
    check(cuDeviceGet(handle, ordinal));
    byte[] name = new byte[256];
    check(cuDeviceGetName(name, name.length, handle));
    String model = new String(name, US_ASCII).replaceFirst("(?s)\0.*", "");
    int major = readAttribute(handle, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    if (major < MIN_CAPABILITY) {
      int minor = readAttribute(handle, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
      throw new DeviceUnavailableException(
          "%s has compute capability %d.%d, and the kernels need %d.0 or later"
              .formatted(model, major, minor, MIN_CAPABILITY));
    }
    long[] totalBytes = new long[1];
    check(cuDeviceTotalMem(totalBytes, handle));
    return new GpuProperties(
        ordinal,
        handle,
        model,
        readAttribute(handle, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        readAttribute(handle, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        totalBytes[0]);
  }

  public String getName() {
    return "cuda:" + ordinal;
  }

  public String getDescription() {
    return "%s, %d multiprocessors, %d GB"
        .formatted(model, multiprocessorCount, Math.round(totalBytes / (double) (1 << 30)));
  }

  private static int readAttribute(CUdevice handle, int attribute) {
    int[] value = new int[1];
    check(cuDeviceGetAttribute(value, attribute, handle));
    return value[0];
  }
}
