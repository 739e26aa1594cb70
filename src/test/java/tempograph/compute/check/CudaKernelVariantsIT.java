package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static tempograph.compute.check.BufferLayout.PACKED;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.Precision;
import tempograph.compute.cuda.runtime.Emulator;
import tempograph.compute.cuda.runtime.Gpus;
import tempograph.compute.kernel.dense.Activation;

/** The sizes at which a GPU kernel switches to another variant, and the product's limits. */
final class CudaKernelVariantsIT {
  @TestFactory
  Stream<DynamicTest> matchesTheReference() {
    return Stream.of(
            RecurrenceCases.createScanCase(
                BatchFixture.FULL_TILE, 64, InputDistribution.PLAIN, PACKED),
            RecurrenceCases.createScanCase(
                BatchFixture.FULL_TILE, 66, InputDistribution.PLAIN, PACKED),
            RecurrenceCases.createScanCase(
                BatchFixture.MOST_TYPES, 8, InputDistribution.PLAIN, PACKED),
            RecurrenceCases.createScanCase(BatchFixture.TINY, 200, InputDistribution.PLAIN, PACKED),
            RecurrenceCases.createScanCase(BatchFixture.TINY, 512, InputDistribution.PLAIN, PACKED),
            MessageCases.createMeanCase(
                BatchFixture.MOST_TYPES, 6, InputDistribution.PLAIN, PACKED),
            MessageCases.createMeanCase(BatchFixture.TINY, 512, InputDistribution.PLAIN, PACKED),
            EdgeCases.createEdgeCase(BatchFixture.MOST_TYPES, false, PACKED),
            LikelihoodCases.createLikelihoodCase(BatchFixture.MOST_TYPES, 2, Clocks.HEARD, PACKED),
            LikelihoodCases.createLikelihoodCase(BatchFixture.TINY, 129, Clocks.HEARD, PACKED),
            LikelihoodCases.createLikelihoodCase(BatchFixture.TINY, 256, Clocks.OWN, PACKED))
        .map(each -> dynamicTest(each.getName(), () -> check(each, 132)));
  }

  /** Products take wide blocks only when those fill the GPU. */
  @TestFactory
  Stream<DynamicTest> wideProductsMatchTheReference() {
    int rowCount = Emulator.isLoaded() ? 260 : 34_001;
    return Stream.of(
            DenseCases.createLayerCase(rowCount, 128, 128, Activation.ELU, PACKED),
            DenseCases.createLayerCase(rowCount, 67, 101, Activation.RELU, BufferLayout.SKEWED))
        .map(each -> dynamicTest(each.getName(), () -> check(each, 1)));
  }

  @TestFactory
  Stream<DynamicTest> cublasMatchesTheReference() {
    return DenseCases.listAll().stream()
        .map(each ->
            dynamicTest(each.getName(), () -> check(each, Gpus.openWithCublas(Precision.FP32))));
  }

  /** The emulator's tensor cores can be exact, and are quicker than its plain arithmetic. */
  private static void check(KernelCase kernelCase, int multiprocessorCount) {
    try (Emulator _ =
        Emulator.ifPresent().set("exactTf32", 1).set("multiprocessors", multiprocessorCount)) {
      for (Precision precision :
          Emulator.isLoaded() ? List.of(Precision.TF32) : List.of(Precision.values())) {
        check(kernelCase, Gpus.open(precision));
      }
    }
  }

  private static void check(KernelCase kernelCase, Device opened) {
    try (Device device = opened) {
      double tolerance =
          Emulator.isLoaded() ? DeviceCheck.FP32_TOLERANCE : DeviceCheck.getTolerance(device);
      CaseResult result =
          kernelCase.check(device.replicas().getFirst(), new ReferenceBackend(), tolerance);
      assertThat(result.error()).as(result.detail()).isLessThanOrEqualTo(tolerance);
    }
  }
}
