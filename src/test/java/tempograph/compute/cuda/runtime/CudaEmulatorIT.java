package tempograph.compute.cuda.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.Precision;
import tempograph.compute.kernel.dense.Matrix;

/** The emulator rejects what a real device would, so a pass in the other tests is meaningful. */
final class CudaEmulatorIT {
  private static final LaunchConfig GRID = LaunchConfig.of(2, 64).withSharedBytes(64 * Float.BYTES);

  private Emulator emulator;
  private KernelLauncher gpu;
  private Matrix values;

  @BeforeEach
  void open() {
    emulator = Emulator.assumed();
    gpu = new KernelLauncher(GpuProperties.query(0), CudaOptions.of(Precision.FP32));
    values =
        CudaBuffer.createMatrix(gpu.context, gpu.context.allocate(2 * 64 * Float.BYTES), 2, 64);
  }

  @AfterEach
  void close() {
    if (emulator != null) {
      gpu.close();
      emulator.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "readsPastTheEnd, out-of-bounds read of global memory",
    "readsMisaligned, misaligned access",
    "lacksABarrier, racing",
    "racesBetweenBlocks, racing read of global memory",
    "overrunsSharedMemory, out-of-bounds write of shared memory",
    "shufflesInABranch, threads diverged",
    "cachesWhatItWrote, stale read"
  })
  void findsAFaultInEitherOrder(String kernel, String message) {
    for (int reverse = 0; reverse < 2; reverse++) {
      emulator.set("reverse", reverse);
      gpu.launch("faulty/" + kernel, GRID, writes(values));
      assertThatThrownBy(gpu::synchronize)
          .hasMessageContaining(kernel)
          .hasMessageContaining(message);
    }
  }

  @Test
  void rejectsLaunchesPastTheLimits() {
    assertRejected(LaunchConfig.of(1, 512), "block is out of range");
    assertRejected(GRID.withLayers(1 << 16), "grid is out of range");
    assertRejected(GRID.withSharedBytes(228 << 10), "too much shared memory");
    assertRejected(LaunchConfig.of(5, 64).asCooperative(), "cannot all be resident");
  }

  private void assertRejected(LaunchConfig grid, String message) {
    assertThatThrownBy(() -> gpu.launch("faulty/racesBetweenBlocks", grid, writes(values)))
        .hasMessageContaining(message);
  }

  @Test
  void rejectsWaitsAndAllocationsDuringCapture() {
    assertThatThrownBy(() -> gpu.captureGraph(gpu::synchronize)).hasMessageContaining("capturing");
    assertThatThrownBy(() -> gpu.captureGraph(() -> gpu.context.allocate(4)))
        .hasMessageContaining("capturing");
    gpu.synchronize();
  }
}
