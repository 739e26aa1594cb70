package tempograph.compute.cuda.runtime;

import tempograph.compute.Precision;

/**
 * Options of the CUDA backend.
 *
 * @param cublas whether plain products go to cuBLAS in place of our own kernels
 * @param multiStream whether a replay may run independent kernels concurrently
 */
public record CudaOptions(Precision precision, boolean cublas, boolean multiStream) {
  /** The other options come from system properties, for benchmarks to compare. */
  public static CudaOptions of(Precision precision) {
    return new CudaOptions(
        precision,
        Boolean.getBoolean("tempograph.cuda.cublas"),
        !Boolean.getBoolean("tempograph.cuda.serial"));
  }

  /** The name of the kernel's variant for this precision. */
  public String getVariantName(String kernel) {
    return kernel
        + switch (precision) {
          case TF32 -> "Tf32";
          case FP32 -> "Fp32";
        };
  }
}
