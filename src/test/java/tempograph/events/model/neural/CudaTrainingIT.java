package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static tempograph.compute.Precision.FP32;
import static tempograph.compute.Precision.TF32;
import static tempograph.events.model.neural.Samples.assertClose;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.check.DeviceCheck;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.cuda.CudaDevice;
import tempograph.compute.cuda.runtime.CudaOptions;
import tempograph.compute.cuda.runtime.Emulator;
import tempograph.compute.cuda.runtime.Gpus;
import tempograph.compute.kernel.DeviceProfile.KernelTime;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.events.model.vaetpp.Vaetpp;
import tempograph.nn.AdamStep;

/** Whole training steps on a GPU, as they are recorded and replayed. */
final class CudaTrainingIT {
  private static final double SPARSITY = 0.01;

  /**
   * Batches of one padded shape: the first runs as it is and is recorded, and the second is only
   * replayed. The sizes reach each form of the scan.
   */
  @ParameterizedTest
  @CsvSource({
    // types, intervals, hidden, components, sequences, maximum events
    "5, 3, 16, 16, 3, 9",
    "5, 2, 8, 5, 11, 1",
    "16, 1, 10, 1, 2, 8",
    "17, 2, 9, 3, 2, 8",
    "2, 64, 4, 4, 1, 25"
  })
  void replayedGradientsMatchTheCpu(
      int types, int intervalCount, int hiddenSize, int componentCount, int sequences, int events) {
    NetworkWeights network = createNetwork(types, intervalCount, hiddenSize, componentCount);
    List<List<BatchItem>> batches =
        IntStream.range(0, 2)
            .mapToObj(seed -> createBatch(seed, types, sequences, events))
            .toList();
    try (Device gpu = Gpus.open(FP32);
        Device cpu = new CpuDevice(1)) {
      Map<String, float[]> actual = computeGradient(gpu, network, batches);
      computeGradient(cpu, network, batches)
          .forEach((name, expected) -> assertClose(name, actual.get(name), expected, 1e-4));
    }
  }

  @ParameterizedTest
  @CsvSource({"4, 16", "3, 7"})
  void branchesChangeNoBitAndRunsRepeat(int types, int hiddenSize) {
    NetworkWeights network = createNetwork(types, 3, hiddenSize, 4);
    Map<String, float[]> serial = train(new CudaOptions(TF32, false, false), network, types);
    assertThat(serial.get("head.weight")).isNotEqualTo(network.weights().get("head.weight"));
    try (Emulator _ = Emulator.ifPresent().set("reverse", 1)) {
      train(new CudaOptions(TF32, false, true), network, types)
          .forEach((name, values) -> assertClose(name, values, serial.get(name), 0));
    }
  }

  /** Sizes that keep a whole GPU busy, where a race that needs real concurrency would show. */
  @ParameterizedTest
  @CsvSource({
    // types, hidden, sequences, maximum events
    "5, 64, 32, 256",
    "5, 64, 500, 20",
    "15, 64, 24, 60",
    "64, 128, 4, 24"
  })
  void largeStepsMatchTheCpuAndRepeat(int types, int hiddenSize, int sequences, int events) {
    assumeFalse(
        Emulator.isLoaded() && System.getProperty("large") == null,
        "Slow in the emulator: add -Dlarge");
    NetworkWeights network = createNetwork(types, 2, hiddenSize, 16);
    List<List<BatchItem>> batches =
        Collections.nCopies(2, createBatch(0, types, sequences, events));
    try (Emulator _ = Emulator.ifPresent().set("multiprocessors", 132);
        Device gpu = Gpus.open(TF32);
        Device cpu = new CpuDevice(1)) {
      Map<String, float[]> actual = computeGradient(gpu, network, batches);
      computeGradient(cpu, network, batches)
          .forEach((name, expected) ->
              assertClose(name, actual.get(name), expected, DeviceCheck.TF32_TOLERANCE));
      for (int round = 0; round < (Emulator.isLoaded() ? 0 : 10); round++) {
        computeGradient(gpu, network, batches)
            .forEach((name, again) -> assertClose(name, again, actual.get(name), 0));
      }
    }
  }

  @Test
  void cublasIsRecordedToo() {
    NetworkWeights network = createNetwork(4, 2, 16, 4);
    List<List<BatchItem>> batches =
        IntStream.range(0, 2).mapToObj(seed -> createBatch(seed, 4, 3, 9)).toList();
    try (CudaDevice library = Gpus.openWithCublas(FP32);
        Device own = Gpus.open(FP32)) {
      Map<String, float[]> actual = computeGradient(library, network, batches);
      computeGradient(own, network, batches)
          .forEach((name, expected) -> assertClose(name, actual.get(name), expected, 1e-4));
      assertThat(
              library
                  .profile(() -> computeGradient(library, network, batches))
                  .orElseThrow()
                  .kernels())
          .filteredOn(time -> time.microseconds() > 0)
          .extracting(KernelTime::kernel)
          .contains("cublas/gemm", "scan_block/scan32x8Fp32");
    }
  }

  @ParameterizedTest
  @CsvSource({"3, 4", "3, 5"})
  void aStepIsOneGraphWhoseLaunchesDoNotDependOnTheLength(int types, int hiddenSize) {
    try (Emulator emulator = Emulator.assumed();
        Device device = Gpus.open(TF32);
        DataParallelModel replicas =
            new DataParallelModel(device, createNetwork(types, 2, hiddenSize, 2))) {
      long[] launches = new long[3];
      int[] lengths = {1, 30, 400};
      for (int i = 0; i < lengths.length; i++) {
        List<BatchItem> batch =
            List.of(
                new BatchItem(
                    Samples.createSequence(new SplittableRandom(i), types, lengths[i]), 0));
        for (int step = 1; step <= 2; step++) {
          emulator.take("launches");
          emulator.take("graphLaunches");
          replicas.runTrainingStep(batch, createAdamStep(step), SPARSITY);
          replicas.synchronize();
        }
        launches[i] = emulator.take("launches");
        assertThat(emulator.take("graphLaunches")).isEqualTo(1);
        assertThat(emulator.take("graphDepth")).as("longest chain").isLessThan(launches[i] * 3 / 5);
      }
      assertThat(launches).containsOnly(launches[0]);
    }
  }

  @ParameterizedTest
  @CsvSource({
    // types, intervals, hidden, sequences, events
    "5, 5, 64, 32, 256",
    "5, 5, 64, 1024, 256",
    "15, 5, 64, 64, 400",
    "64, 5, 128, 32, 128",
    "20, 24, 32, 32, 100"
  })
  void launchesAtMost100KernelsPerStep(
      int types, int intervalCount, int hiddenSize, int sequences, int events) {
    try (Emulator emulator = Emulator.assumed().set("dryRun", 1)) {
      emulator.set("multiprocessors", 132).set("memoryLimit", 60L << 30);
      try (CudaDevice device = Gpus.open(TF32);
          DataParallelModel replicas =
              new DataParallelModel(device, createNetwork(types, intervalCount, hiddenSize, 16))) {
        BatchItem item =
            new BatchItem(Samples.createSequence(new SplittableRandom(0), types, events), 0);
        for (int step = 1; step <= 2; step++) {
          emulator.take("launches");
          replicas.runTrainingStep(
              Collections.nCopies(sequences, item), createAdamStep(step), SPARSITY);
          replicas.synchronize();
        }
        assertThat(emulator.take("launches")).isBetween(1L, 100L);
      }
    }
  }

  /** The driver's limits and the memory of an H100, at sizes whose threads are too many to run. */
  @ParameterizedTest
  @CsvSource({
    // types, intervals, hidden, sequences, events
    "5, 5, 64, 1024, 256",
    "15, 5, 64, 64, 400",
    "64, 5, 128, 32, 128",
    "256, 8, 512, 3, 300",
    "5, 64, 64, 1, 1000000",
    "1, 1, 4, 100000, 1"
  })
  void largeStepsLaunchWithinTheLimits(
      int types, int intervalCount, int hiddenSize, int sequences, int events) {
    try (Emulator emulator = Emulator.assumed().set("dryRun", 1)) {
      emulator.set("multiprocessors", 132).set("memoryLimit", 60L << 30);
      try (CudaDevice device = Gpus.open(TF32);
          DataParallelModel replicas =
              new DataParallelModel(device, createNetwork(types, intervalCount, hiddenSize, 16))) {
        BatchItem item =
            new BatchItem(Samples.createSequence(new SplittableRandom(0), types, events), 0);
        for (int step = 1; step <= 2; step++) {
          emulator.take("graphLaunches");
          replicas.runTrainingStep(
              Collections.nCopies(sequences, item), createAdamStep(step), SPARSITY);
          replicas.synchronize();
        }
        assertThat(emulator.take("graphLaunches")).isPositive();
      }
    }
  }

  private static Map<String, float[]> computeGradient(
      Device device, NetworkWeights network, List<List<BatchItem>> batches) {
    try (Replica replica = new Replica(device.replicas().getFirst(), network.architecture())) {
      replica.getParameters().write(network.weights());
      batches.forEach(batch -> replica.computeGradient(batch, createAdamStep(1), SPARSITY, false));
      return replica.getParameters().read(replica.getParameters().getAll().gradient());
    }
  }

  private static Map<String, float[]> train(
      CudaOptions options, NetworkWeights network, int types) {
    try (Device device = Gpus.open(0, options);
        DataParallelModel replicas = new DataParallelModel(device, network)) {
      for (int step = 1; step <= 3; step++) {
        replicas.runTrainingStep(createBatch(step, types, 2, 14), createAdamStep(step), SPARSITY);
      }
      return replicas.readWeights().weights();
    }
  }

  private static AdamStep createAdamStep(int step) {
    return new AdamStep(step, 0.05, 5, 3e-3, 0.05);
  }

  private static NetworkWeights createNetwork(
      int types, int intervalCount, int hiddenSize, int componentCount) {
    DatasetConstants constants =
        new DatasetConstants(types, Samples.WINDOW, intervalCount, 0.2, 1.3);
    return NetworkWeights.initialize(
        Vaetpp.createArchitecture(constants, hiddenSize, componentCount, Clocks.HEARD), 7);
  }

  /** Uneven lengths, longest first. */
  private static List<BatchItem> createBatch(
      int seed, int types, int sequences, int maxEventCount) {
    SplittableRandom random = new SplittableRandom(seed);
    return random
        .ints(sequences, -maxEventCount, -maxEventCount / 2 + 1)
        .sorted()
        .boxed()
        .toList()
        .stream()
        .map(events ->
            new BatchItem(Samples.createSequence(random, types, -events), random.nextLong()))
        .toList();
  }
}
