package tempograph.compute.cuda.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.compute.Precision.TF32;

import org.junit.jupiter.api.Test;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.cuda.CudaDevice;
import tempograph.compute.cuda.dense.Cublas;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.compute.kernel.variational.VariationalKernels;

/** The setting failAllocation at 2 passes the workspace, and fails inside {@code cublasCreate}. */
final class CudaCublasIT {
  @Test
  void aFailedCreateMakesCublasUnavailableAndFreesItsWorkspace() {
    try (Emulator emulator = Emulator.assumed();
        KernelLauncher gpu = new KernelLauncher(GpuProperties.query(0), CudaOptions.of(TF32))) {
      long freeBytes = gpu.context.getFreeBytes();
      emulator.set("failAllocation", 2);
      assertThatThrownBy(() -> new Cublas(gpu))
          .isInstanceOf(DeviceUnavailableException.class)
          .hasMessage("cublasCreate failed with CUBLAS_STATUS_ALLOC_FAILED");
      assertThat(gpu.context.getFreeBytes()).isEqualTo(freeBytes);
    }
  }

  @Test
  void aLargeProductOfALoneFitDoesNotDependOnCublas() {
    try (Emulator emulator = Emulator.assumed().set("dryRun", 1);
        CudaDevice device = Gpus.open(TF32)) {
      VariationalBackend variational = device.variational().orElseThrow();
      try (VariationalKernels kernels = variational.open(1, variational.plan(1, 1))) {
        BatchedMatrix factor = kernels.allocateMatrix(512, 512);
        BatchedMatrix product = kernels.allocateMatrix(512, 512);
        emulator.set("failAllocation", 2);
        kernels.multiply(1, factor, false, factor, false, product);
        assertThat(emulator.take("failAllocation"))
            .as("allocations until the failure")
            .isEqualTo(2);
      }
    }
  }
}
