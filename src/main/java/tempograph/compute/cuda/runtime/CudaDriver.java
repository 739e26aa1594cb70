package tempograph.compute.cuda.runtime;

import static jcuda.driver.JCudaDriver.cuDeviceGetCount;
import static jcuda.driver.JCudaDriver.cuDriverGetVersion;
import static jcuda.driver.JCudaDriver.cuGetErrorString;
import static jcuda.driver.JCudaDriver.cuInit;

import java.io.UncheckedIOException;
import jcuda.CudaException;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;
import tempograph.compute.DeviceUnavailableException;

/** The NVIDIA driver, initialized once. */
public final class CudaDriver {
  static final String LIBRARY = "libcuda.so.1";

  private static final Startup STARTUP = initialize();

  private record Startup(int deviceCount, String failureReason) {}

  private CudaDriver() {}

  /**
   * How many GPUs there are.
   *
   * @throws DeviceUnavailableException with the reason, if there is none to use
   */
  public static int countDevices() {
    if (STARTUP.deviceCount == 0) {
      throw new DeviceUnavailableException(STARTUP.failureReason);
    }
    checkVersion();
    return STARTUP.deviceCount;
  }

  /** A driver loads the kernels of every toolkit up to its own major version. */
  private static void checkVersion() {
    int[] version = new int[1];
    check(cuDriverGetVersion(version));
    int major = version[0] / 1000;
    int required = KernelModuleCache.readToolkitMajorVersion();
    if (major < required) {
      throw new DeviceUnavailableException(
          "the NVIDIA driver supports CUDA %d.%d, and the kernels were built with CUDA %d; update the driver"
              .formatted(major, version[0] % 1000 / 10, required));
    }
  }

  public static void check(int result) {
    if (result != CUresult.CUDA_SUCCESS) {
      CudaFaults.recordResult(result);
      throw new CudaException(describeError(result));
    }
  }

  private static String describeError(int result) {
    String[] text = new String[1];
    cuGetErrorString(result, text);
    return CUresult.stringFor(result) + (text[0] == null ? "" : ": " + text[0]);
  }

  private static Startup initialize() {
    if (!NativeLibraryLoader.open(LIBRARY)) {
      return new Startup(0, "no NVIDIA driver is installed (libcuda.so.1 was not found)");
    }
    if (!KernelModuleCache.areBuilt()) {
      return new Startup(
          0,
          "this build has no CUDA kernels; put a working nvcc on the PATH, delete target/ and build"
              + " again");
    }
    try {
      NativeLibraryLoader.runInPrivateDirectory(_ -> JCudaDriver.setExceptionsEnabled(false));
    } catch (LinkageError | UncheckedIOException e) {
      return new Startup(
          0,
          "JCuda did not load; it needs x86-64 Linux and a temporary folder that allows programs");
    }
    int[] count = new int[1];
    int result = cuInit(0);
    if (result == CUresult.CUDA_SUCCESS) {
      result = cuDeviceGetCount(count);
    }
    return result == CUresult.CUDA_SUCCESS
        ? new Startup(count[0], "the NVIDIA driver finds no GPU")
        : new Startup(0, "the NVIDIA driver did not start (" + describeError(result) + ")");
  }
}
