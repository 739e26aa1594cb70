package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.OptimiserKernels;

class DeviceCheckTest {
  @Test
  void theCpuPassesEveryCase() {
    try (Device cpu = new CpuDevice(1)) {
      assertThat(DeviceCheck.run(cpu))
          .hasSize(
              KernelCases.listAll(new ReferenceBackend()).size()
                  + VariationalCases.listAll().size())
          .filteredOn(result -> !result.passed())
          .isEmpty();
    }
  }

  @Test
  void theTinyCheckNamesABrokenKernelOnAnyReplica() {
    Backend idleOptimiser =
        new ReferenceBackend() {
          @Override
          public OptimiserKernels optimiser() {
            return (_, _, _) -> {};
          }
        };
    Device device = new Replicas("two", "", List.of(new ReferenceBackend(), idleOptimiser));
    assertThat(DeviceCheck.runTiny(device, DeviceCheck.TF32_TOLERANCE))
        .filteredOn(result -> !result.passed())
        .singleElement()
        .matches(result -> result.name().startsWith("optimiser"));
  }

  private record Replicas(String name, String description, List<Backend> replicas)
      implements Device {
    @Override
    public void close() {}
  }
}
