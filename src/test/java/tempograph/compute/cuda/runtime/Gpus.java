package tempograph.compute.cuda.runtime;

import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.Precision;
import tempograph.compute.cuda.CudaDevice;

/** The GPU of this fork: the emulator's, or a real one. Without either, the test is skipped. */
public final class Gpus {
  private Gpus() {}

  public static void assumeOne() {
    try {
      var _ = CudaDevice.countGpus();
    } catch (DeviceUnavailableException e) {
      if (Emulator.isLoaded() || Boolean.getBoolean("tempograph.needsGpu")) {
        throw e;
      }
      abort(e.getMessage());
    }
  }

  public static CudaDevice openTwo(Precision precision) {
    assumeOne();
    assumeTrue(CudaDevice.countGpus() > 1, "This needs two GPUs");
    return new CudaDevice(List.of(0, 1), CudaOptions.of(precision));
  }

  public static CudaDevice open(Precision precision) {
    return open(0, new CudaOptions(precision, false, true));
  }

  public static CudaDevice open(int ordinal, CudaOptions options) {
    assumeOne();
    return new CudaDevice(ordinal, options);
  }

  public static CudaDevice openWithCublas(Precision precision) {
    assumeOne();
    if (!NativeLibraryLoader.open("libcublas.so.12")
        && !NativeLibraryLoader.open("libcublas.so.13")
        && !Emulator.isLoaded()) {
      abort("There is no cuBLAS");
    }
    return open(0, new CudaOptions(precision, true, true));
  }
}
