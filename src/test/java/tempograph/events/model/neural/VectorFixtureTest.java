package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;

import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

final class VectorFixtureTest extends FixtureContract {
  @Override
  protected Device open() {
    CpuDevice device = new CpuDevice(1);
    assertThat(device.usesVectors()).isTrue();
    return device;
  }
}
