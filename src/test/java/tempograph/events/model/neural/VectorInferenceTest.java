package tempograph.events.model.neural;

import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

final class VectorInferenceTest extends InferenceContract {
  @Override
  Device openDevice() {
    return new CpuDevice(2);
  }
}
