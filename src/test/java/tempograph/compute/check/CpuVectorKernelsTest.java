package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;

class CpuVectorKernelsTest extends KernelContract {
  @Override
  protected Device openDevice() {
    return new CpuDevice(2);
  }

  @Override
  protected double getTolerance() {
    return DeviceCheck.FP32_TOLERANCE;
  }

  @Test
  void aMillionRowsSumWithoutDrift() {
    Backend backend = new CpuDevice(1).replicas().getFirst();
    try (DeviceArena arena = backend.memory()) {
      Matrix rows = arena.allocateMatrix(1_000_001, 2);
      Matrix sums = arena.allocateMatrix(2, 2);
      backend.write(new float[] {0.1f, 0.3f, 0.7f, 0.9f}, sums);
      backend.dense().copy(sums, rows);

      backend.dense().addRows(rows, sums);

      assertThat(backend.read(sums))
          .usingComparatorWithPrecision(10f)
          .containsExactly(50_000.2f, 150_000.6f, 350_000.7f, 450_000.9f);
    }
  }
}
