package tempograph.compute.tornado;

import org.junit.jupiter.api.Nested;
import tempograph.compute.Device;
import tempograph.compute.check.DeviceCheck;
import tempograph.compute.check.KernelContract;
import tempograph.events.model.neural.FixtureContract;

final class TornadoKernelsIT {
  abstract static class Cases extends KernelContract {
    @Override
    protected double getTolerance() {
      return DeviceCheck.FP32_TOLERANCE;
    }
  }

  @Nested
  final class DefaultConfig extends Cases {
    @Override
    protected Device openDevice() {
      return TornadoTestDevices.openDefault();
    }
  }

  @Nested
  final class WithLanes extends Cases {
    @Override
    protected Device openDevice() {
      return TornadoTestDevices.openWithLanes();
    }
  }

  @Nested
  final class Fixtures extends FixtureContract {
    @Override
    protected Device open() {
      return TornadoTestDevices.openDefault();
    }
  }

  @Nested
  final class FixturesWithLanes extends FixtureContract {
    @Override
    protected Device open() {
      return TornadoTestDevices.openWithLanes();
    }
  }
}
