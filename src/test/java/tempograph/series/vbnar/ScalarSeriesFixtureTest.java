package tempograph.series.vbnar;

import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

class ScalarSeriesFixtureTest extends SeriesFixtureContract {
  @Override
  Device open() {
    return CpuDevice.scalar();
  }
}
