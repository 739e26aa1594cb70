package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Variant;
import tempograph.events.model.ModelRegistry;
import tempograph.events.model.vaetpp.Vaetpp;
import tempograph.nn.AdamStep;

/** Random inputs, and the comparison that the model's tests share. */
public final class Samples {
  public static final double WINDOW = 10;

  private Samples() {}

  public static EventSequence createSequence(RandomGenerator random, int types, int events) {
    return new EventSequence(
        random.doubles(events, 1e-9, WINDOW).sorted().toArray(),
        random.ints(events, 0, types).toArray(),
        WINDOW);
  }

  static NetworkWeights createNetwork(
      int types, int intervalCount, int hiddenSize, Clocks clocks, long seed) {
    return NetworkWeights.initialize(
        Vaetpp.createArchitecture(
            new DatasetConstants(types, WINDOW, intervalCount, 0.2, 1.3), hiddenSize, 4, clocks),
        seed);
  }

  /** Three types, with two marks for each event. */
  static EventSequence createMarkedSequence(RandomGenerator random, int events) {
    float[] marks = new float[2 * events];
    for (int i = 0; i < marks.length; i++) {
      marks[i] = (float) random.nextGaussian();
    }
    return createSequence(random, 3, events).withMarks(marks);
  }

  /**
   * One variant for each network: {@code STATIC} differs from {@code VAETPP} only in its options.
   */
  static Stream<Variant> listNetworkVariants() {
    return Stream.of(Variant.values())
        .filter(variant ->
            variant != Variant.STATIC
                && ModelRegistry.getDefinition(variant) instanceof NetworkDefinition);
  }

  /** Three types and four intervals. */
  static NetworkWeights createNetwork(Variant variant, ArchitectureOptions options, long seed) {
    var definition = (NetworkDefinition) ModelRegistry.getDefinition(variant);
    var constants = new DatasetConstants(definition.getNodeCount(3), WINDOW, 4, 0.2, 1.3);
    return NetworkWeights.initialize(
        new Architecture(definition, 3, constants, 8, 4, Clocks.HEARD, options), seed);
  }

  /** Of the training loss, in the order of the parameters. */
  static float[] computeGradient(
      Device device, NetworkWeights network, List<EventSequence> sequences) {
    Backend backend = device.replicas().getFirst();
    try (var replica = new Replica(backend, network.architecture())) {
      replica.getParameters().write(network.weights());
      List<BatchItem> items =
          SequenceChunker.splitAll(sequences, network.architecture()).stream()
              .map(chunk -> new BatchItem(chunk, 1))
              .toList();
      replica.computeGradient(
          BatchPartitioner.partitionBatch(items, 1, network.architecture().constants()).getFirst(),
          new AdamStep(1, 1, 1, 0, 0),
          0,
          false);
      return backend.read(replica.getParameters().getAll().gradient());
    }
  }

  public static double computeLogLikelihood(
      Device device, NetworkWeights network, List<EventSequence> sequences) {
    try (NetworkRunner runner = network.openSession(device)) {
      return runner.computeLogLikelihood(sequences);
    }
  }

  /** Within {@code tolerance} of the largest expected magnitude. A NaN fails. */
  static void assertClose(String name, float[] actual, float[] expected, double tolerance) {
    assertThat(actual).as(name).hasSameSizeAs(expected);
    double largest = 0;
    double error = 0;
    for (int i = 0; i < expected.length; i++) {
      largest = Math.max(largest, Math.abs(expected[i]));
      error = Math.max(error, Math.abs(actual[i] - expected[i]));
    }
    assertThat(error).as("error of %s", name).isFinite().isLessThanOrEqualTo(tolerance * largest);
  }
}
