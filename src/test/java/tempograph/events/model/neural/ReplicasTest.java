package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.events.model.neural.Samples.assertClose;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.nn.AdamStep;

final class ReplicasTest {
  private static final NetworkWeights START = Samples.createNetwork(3, 2, 16, Clocks.HEARD, 5);

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5, 16})
  void anyNumberOfThreadsTakesTheSameSteps(int threads) {
    assertSameChange(
        computeWeightChange(new CpuDevice(threads), createBatch()),
        computeWeightChange(new CpuDevice(1), createBatch()));
  }

  @Test
  void aBatchThatDoesNotFitIsSplitWithTheSameResult() {
    Backend unlimited = withLimits(new Backend.MicroBatchLimits(1000, Long.MAX_VALUE));
    Backend limited = withLimits(new Backend.MicroBatchLimits(1000, 1));
    List<BatchItem> partition =
        BatchPartitioner.partitionBatch(createBatch(), 1, START.architecture().constants())
            .getFirst();
    ActivationMemoryEstimate memoryEstimate = ActivationMemoryEstimate.of(START.architecture());
    assertThat(
            BatchPartitioner.packNextPass(partition, unlimited, 3, memoryEstimate, Long.MAX_VALUE)
                .getSequences())
        .hasSameSizeAs(partition);
    assertThat(
            BatchPartitioner.packNextPass(partition, limited, 3, memoryEstimate, 1).getSequences())
        .hasSize(1);

    assertSameChange(
        computeWeightChange(createDevice(limited), createBatch()),
        computeWeightChange(createDevice(unlimited), createBatch()));
  }

  @Test
  void threadsThatWouldNotFitInMemoryStayIdle() {
    long longest = ActivationMemoryEstimate.of(START.architecture()).estimateBytes(1, 26);
    Backend halfBudget = withLimits(new Backend.MicroBatchLimits(10, longest / 2));
    Backend unusable = overrideMethod(Backend.class, halfBudget, "memory", null);
    Device constrained = createDevice(halfBudget, unusable, unusable);

    assertSameChange(
        computeWeightChange(constrained, createBatch()),
        computeWeightChange(new CpuDevice(1), createBatch()));
  }

  @Test
  void aWeightCountsAsThatManyCopies() {
    BatchItem empty =
        new BatchItem(new EventSequence(new double[0], new int[0], Samples.WINDOW), 7);
    List<BatchItem> copies = new ArrayList<>(createBatch());
    copies.addAll(Collections.nCopies(6, empty));
    List<BatchItem> weighted = new ArrayList<>(createBatch());
    weighted.add(new BatchItem(empty.sequence().withWeight(6), 7));

    assertSameChange(
        computeWeightChange(new CpuDevice(1), weighted),
        computeWeightChange(new CpuDevice(1), copies));
  }

  @Test
  void aFailureOnAnotherThreadReachesTheCaller() {
    List<BatchItem> batch = new ArrayList<>(createBatch().subList(0, 1));
    batch.add(
        new BatchItem(new EventSequence(new double[] {1}, new int[] {99}, Samples.WINDOW), 0));

    assertThatThrownBy(() -> computeWeightChange(new CpuDevice(2), batch))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  static List<BatchItem> createBatch() {
    SplittableRandom random = new SplittableRandom(2);
    return IntStream.of(12, 0, 25, 7, 7, 1, 19)
        .mapToObj(
            events -> new BatchItem(Samples.createSequence(random, 3, events), random.nextLong()))
        .toList();
  }

  /**
   * How two steps move all weights. The gradient is scaled far below Adam's epsilon, where a step
   * is proportional to it rather than to its sign.
   */
  static float[] computeWeightChange(Device device, List<BatchItem> batch) {
    return computeWeightChange(device, batch, () -> {});
  }

  static float[] computeWeightChange(Device device, List<BatchItem> batch, Runnable beforeSteps) {
    try (DataParallelModel replicas = new DataParallelModel(device, START)) {
      beforeSteps.run();
      replicas.runTrainingStep(batch, new AdamStep(1, 1e-12, 5, 30, 30), 0.01);
      replicas.runTrainingStep(batch, new AdamStep(2, 1e-12, 5, 30, 30), 0.01);
      Map<String, float[]> end = replicas.readWeights().weights();
      float[] change = new float[end.values().stream().mapToInt(values -> values.length).sum()];
      int next = 0;
      for (var start : START.weights().entrySet()) {
        for (int i = 0; i < start.getValue().length; i++) {
          change[next++] = end.get(start.getKey())[i] - start.getValue()[i];
        }
      }
      return change;
    }
  }

  static void assertSameChange(float[] actual, float[] expected) {
    assertThat(
            IntStream.range(0, expected.length)
                .mapToDouble(i -> Math.abs(expected[i]))
                .max()
                .orElseThrow())
        .isGreaterThan(0.01);
    assertClose("change", actual, expected, 1e-5);
  }

  private static Backend withLimits(Backend.MicroBatchLimits limits) {
    return overrideMethod(
        Backend.class, new CpuDevice(1).replicas().getFirst(), "getMicroBatchLimits", limits);
  }

  private static Device createDevice(Backend... backends) {
    return overrideMethod(Device.class, new CpuDevice(1), "replicas", List.of(backends));
  }

  private static <T> T overrideMethod(Class<T> type, T real, String name, Object result) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) ->
                method.getName().equals(name) ? result : method.invoke(real, arguments)));
  }
}
