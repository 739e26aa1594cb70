package tempograph.compute.cuda.runtime;

import static tempograph.compute.Precision.FP32;
import static tempograph.compute.Precision.TF32;

import org.junit.jupiter.api.Nested;
import tempograph.compute.Device;
import tempograph.compute.check.DeviceCheck;
import tempograph.events.model.neural.FixtureContract;

final class CudaFixturesIT {
  @Nested
  final class Strict extends FixtureContract {
    @Override
    protected Device open() {
      return Gpus.open(FP32);
    }
  }

  @Nested
  final class TensorCores extends FixtureContract {
    @Override
    protected Device open() {
      return Gpus.open(TF32);
    }

    @Override
    protected double tolerance() {
      return DeviceCheck.TF32_TOLERANCE;
    }
  }

  @Nested
  final class StrictCublas extends FixtureContract {
    @Override
    protected Device open() {
      return Gpus.openWithCublas(FP32);
    }
  }
}
