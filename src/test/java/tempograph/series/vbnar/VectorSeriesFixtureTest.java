package tempograph.series.vbnar;

import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;

class VectorSeriesFixtureTest extends SeriesFixtureContract {
  @Override
  Device open() {
    return new CpuDevice(2);
  }
}
