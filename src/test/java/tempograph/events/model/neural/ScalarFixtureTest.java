package tempograph.events.model.neural;

import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

final class ScalarFixtureTest extends FixtureContract {
  @Override
  protected Device open() {
    return CpuDevice.scalar();
  }
}
