package tempograph.events.model.neural;

import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

final class ScalarInferenceTest extends InferenceContract {
  @Override
  Device openDevice() {
    return CpuDevice.scalar();
  }
}
