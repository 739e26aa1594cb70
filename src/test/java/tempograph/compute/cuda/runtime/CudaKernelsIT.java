package tempograph.compute.cuda.runtime;

import static tempograph.compute.Precision.FP32;
import static tempograph.compute.Precision.TF32;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import tempograph.compute.Device;
import tempograph.compute.check.DeviceCheck;
import tempograph.compute.check.KernelContract;

/** Every kernel case, in each way that a GPU can run it. */
final class CudaKernelsIT {
  abstract static class Variant extends KernelContract {
    final Emulator emulator = Emulator.ifPresent();

    @Override
    protected double getTolerance() {
      return DeviceCheck.FP32_TOLERANCE;
    }

    @AfterAll
    void restore() {
      emulator.close();
    }
  }

  @Nested
  final class Strict extends Variant {
    @Override
    protected Device openDevice() {
      return Gpus.open(FP32);
    }
  }

  @Nested
  final class TensorCores extends Variant {
    @Override
    protected Device openDevice() {
      emulator.set("multiprocessors", 132);
      return Gpus.open(TF32);
    }

    @Override
    protected double getTolerance() {
      return DeviceCheck.TF32_TOLERANCE;
    }
  }

  /**
   * Without TF32's rounding, no small fault is masked by the tolerance. The device is a small one,
   * so that weights are streamed, and its threads run last to first.
   */
  @Nested
  final class ExactTensorCoresReversed extends Variant {
    @Override
    protected Device openDevice() {
      Emulator.assumed().close();
      emulator.set("exactTf32", 1).set("reverse", 1);
      emulator.set("multiprocessors", 3).set("sharedLimit", 99 << 10);
      return Gpus.open(TF32);
    }
  }
}
