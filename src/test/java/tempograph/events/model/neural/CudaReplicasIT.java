package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.compute.Precision.FP32;
import static tempograph.events.model.neural.ReplicasTest.assertSameChange;
import static tempograph.events.model.neural.ReplicasTest.computeWeightChange;
import static tempograph.events.model.neural.ReplicasTest.createBatch;
import static tempograph.events.model.neural.Samples.assertClose;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import tempograph.compute.Device;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.cuda.CudaDevice;
import tempograph.compute.cuda.runtime.CudaOptions;
import tempograph.compute.cuda.runtime.Emulator;
import tempograph.compute.cuda.runtime.Gpus;

/** Several GPUs, and a GPU that runs out of memory. */
final class CudaReplicasIT {
  @Test
  void twoGpusGiveTheGradientsOfOne() {
    try (Device one = Gpus.open(FP32);
        Device two = Gpus.openTwo(FP32)) {
      float[] actual = computeWeightChange(two, createBatch());
      assertSameChange(actual, computeWeightChange(one, createBatch()));
      assertClose("a second run", computeWeightChange(two, createBatch()), actual, 0);
    }
  }

  @Test
  void splitsTheBatchWhenDeviceMemoryRunsOut() {
    List<BatchItem> large =
        Collections.nCopies(6, createBatch()).stream().flatMap(List::stream).toList();
    float[] expected = computeWeightChange(new CpuDevice(1), large);
    try (Emulator emulator = Emulator.assumed();
        Device gpu = Gpus.open(FP32)) {
      // Another program takes most of the memory, after the size of a pass was chosen.
      emulator.set("memoryLimit", 2 << 20).take("refusals");
      assertSameChange(computeWeightChange(gpu, large), expected);
      assertThat(emulator.take("refusals")).isPositive();

      emulator.set("memoryLimit", 200 << 10);
      assertThatThrownBy(() -> computeWeightChange(gpu, large))
          .isInstanceOf(OutOfDeviceMemoryException.class);
    }
  }

  @Test
  void noAllocationOfAStepChangesTheResultByFailing() {
    List<BatchItem> small = createBatch().subList(3, 6);
    float[] expected = computeWeightChange(new CpuDevice(1), small);
    try (Emulator emulator = Emulator.assumed()) {
      int failures = 0;
      for (long unspent = 0; unspent == 0; failures++) {
        long failing = 1 + 7L * failures;
        try (Device gpu = Gpus.open(FP32)) {
          assertSameChange(
              computeWeightChange(gpu, small, () -> emulator.set("failAllocation", failing)),
              expected);
          unspent = emulator.take("failAllocation");
        }
      }
      assertThat(failures).isGreaterThan(4);
    }
  }

  /** Closing ignores errors, so only a count shows a call in the wrong context. */
  @Test
  void driverRejectsNoCallWithTwoGpus() {
    try (Emulator emulator = Emulator.assumed()) {
      emulator.take("refusals");
      try (Device two = new CudaDevice(List.of(1, 0), new CudaOptions(FP32, true, true))) {
        computeWeightChange(two, createBatch());
      }
      assertThat(emulator.take("refusals")).isZero();
    }
  }
}
