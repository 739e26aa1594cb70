package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;
import static tempograph.compute.Precision.TF32;

import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.cuda.runtime.Emulator;
import tempograph.compute.cuda.runtime.Gpus;

final class CudaSeriesKernelsIT {
  @Test
  void everyCaseMatchesTheCpu() {
    check(Gpus.open(TF32));
  }

  @Test
  void everyCaseMatchesTheCpuWithCublas() {
    check(Gpus.openWithCublas(TF32));
  }

  /** With this little shared memory, the sweep of 203 series reads its precision from global. */
  @Test
  void everyCaseMatchesTheCpuInReverseOrderWithLittleSharedMemory() {
    try (var _ = Emulator.assumed().set("reverse", 1).set("sharedLimit", 64 << 10)) {
      check(Gpus.open(TF32));
    }
  }

  private static void check(Device gpu) {
    try (gpu) {
      assertThat(DeviceCheck.runSeries(gpu, VariationalCases.listAll()))
          .hasSameSizeAs(VariationalCases.listAll())
          .filteredOn(result -> !result.passed())
          .isEmpty();
    }
  }
}
