package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.tornado.TornadoTestDevices;
import tempograph.nn.AdamStep;

/** Whole training steps, in which many instructions share a launch. */
final class TornadoTrainingIT {
  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({
    // types, hidden, sequences, most events
    "5, 64, 19, 60",
    "3, 21, 11, 90",
    "12, 8, 3, 20",
    "1, 1, 1, 1200"
  })
  void gradientsMatchTheCpuAndRepeat(int typeCount, int hiddenSize, int count, int eventCount) {
    NetworkWeights network = Samples.createNetwork(typeCount, 3, hiddenSize, Clocks.HEARD, 1);
    List<EventSequence> sequences =
        IntStream.range(0, count)
            .mapToObj(
                each -> Samples.createSequence(random, typeCount, eventCount * (each + 1) / count))
            .toList();
    try (Device cpu = new CpuDevice(1)) {
      float[] expected = Samples.computeGradient(cpu, network, sequences);
      for (Device device :
          List.of(TornadoTestDevices.openDefault(), TornadoTestDevices.openWithLanes())) {
        float[] gradient = Samples.computeGradient(device, network, sequences);
        Samples.assertClose("gradient", gradient, expected, 1e-4);
        assertThat(Samples.computeGradient(device, network, sequences)).isEqualTo(gradient);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 200})
  void aStepIsAFewTaskGraphsWhateverItsLength(int eventCount) {
    Device device = TornadoTestDevices.openDefault();
    List<BatchItem> batch =
        Stream.generate(() -> new BatchItem(Samples.createSequence(random, 5, eventCount), 1))
            .limit(8)
            .toList();
    try (var replicas =
        new DataParallelModel(device, Samples.createNetwork(5, 5, 64, Clocks.HEARD, 1))) {
      replicas.runTrainingStep(batch, new AdamStep(1, 1, 5, 0.01, 0.01), 0.01);
      long before = TornadoTestDevices.getExecutionCount(device);
      replicas.runTrainingStep(batch, new AdamStep(2, 1, 5, 0.01, 0.01), 0.01);
      replicas.synchronize();
      assertThat(TornadoTestDevices.getExecutionCount(device) - before).isBetween(1L, 10L);
    }
  }
}
