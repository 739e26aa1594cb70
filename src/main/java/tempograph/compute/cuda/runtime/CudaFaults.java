package tempograph.compute.cuda.runtime;

import jcuda.driver.CUresult;

/** Records sticky CUDA errors, after which only a new process can use the GPU. */
public final class CudaFaults {
  private static volatile boolean hasFaulted;

  private CudaFaults() {}

  /** Does not load the driver. */
  public static boolean hasFaulted() {
    return hasFaulted;
  }

  static void recordResult(int result) {
    switch (result) {
      case CUresult.CUDA_ERROR_ECC_UNCORRECTABLE,
          CUresult.CUDA_ERROR_NVLINK_UNCORRECTABLE,
          CUresult.CUDA_ERROR_ILLEGAL_ADDRESS,
          CUresult.CUDA_ERROR_LAUNCH_TIMEOUT,
          CUresult.CUDA_ERROR_ASSERT,
          CUresult.CUDA_ERROR_HARDWARE_STACK_ERROR,
          CUresult.CUDA_ERROR_ILLEGAL_INSTRUCTION,
          CUresult.CUDA_ERROR_MISALIGNED_ADDRESS,
          CUresult.CUDA_ERROR_INVALID_ADDRESS_SPACE,
          CUresult.CUDA_ERROR_INVALID_PC,
          CUresult.CUDA_ERROR_LAUNCH_FAILED,
          CUresult.CUDA_ERROR_EXTERNAL_DEVICE,
          CUresult.CUDA_ERROR_UNKNOWN ->
          hasFaulted = true;
      default -> {}
    }
  }
}
