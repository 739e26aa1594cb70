package tempograph.compute.check;

import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

class CpuScalarKernelsTest extends KernelContract {
  @Override
  protected Device openDevice() {
    return CpuDevice.scalar();
  }

  @Override
  protected double getTolerance() {
    return DeviceCheck.FP32_TOLERANCE;
  }
}
