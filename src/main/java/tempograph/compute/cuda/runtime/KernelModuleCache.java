package tempograph.compute.cuda.runtime;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
import static jcuda.driver.JCudaDriver.cuFuncSetAttribute;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static tempograph.compute.cuda.runtime.CudaDriver.check;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** The compiled kernels, loaded into the current context as they are needed. */
final class KernelModuleCache implements AutoCloseable {
  /** More shared memory than this requires an opt-in with cuFuncSetAttribute. */
  private static final int DEFAULT_SHARED_BYTES = 48 << 10;

  private static final String RESOURCE_DIRECTORY = "/tempograph/compute/cuda/";

  private final Map<String, CUmodule> modules = new HashMap<>();
  private final Map<String, CUfunction> functions = new HashMap<>();
  private final Map<String, Integer> sharedLimits = new HashMap<>();

  static boolean areBuilt() {
    return KernelModuleCache.class.getResource(RESOURCE_DIRECTORY + "dense.fatbin") != null;
  }

  /** The kernel {@code family/name}, from {@code kernels/family.cu}. */
  CUfunction getFunction(String kernel, int sharedBytes) {
    CUfunction function = functions.computeIfAbsent(kernel, this::loadFunction);
    if (sharedBytes > sharedLimits.getOrDefault(kernel, DEFAULT_SHARED_BYTES)) {
      check(
          cuFuncSetAttribute(
              function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, sharedBytes));
      sharedLimits.put(kernel, sharedBytes);
    }
    return function;
  }

  private CUfunction loadFunction(String kernel) {
    int slash = kernel.indexOf('/');
    CUmodule module = modules.computeIfAbsent(kernel.substring(0, slash), KernelModuleCache::load);
    CUfunction function = new CUfunction();
    check(cuModuleGetFunction(function, module, kernel.substring(slash + 1)));
    return function;
  }

  private static CUmodule load(String moduleName) {
    CUmodule module = new CUmodule();
    check(cuModuleLoadData(module, readResource(moduleName + ".fatbin")));
    return module;
  }

  /** The major version of the nvcc that compiled the kernels. */
  static int readToolkitMajorVersion() {
    return Integer.parseInt(new String(readResource("toolkit-version"), US_ASCII).strip());
  }

  private static byte[] readResource(String name) {
    try (InputStream resource =
        KernelModuleCache.class.getResourceAsStream(RESOURCE_DIRECTORY + name)) {
      return Objects.requireNonNull(resource, name).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    modules.values().forEach(JCudaDriver::cuModuleUnload);
  }
}
