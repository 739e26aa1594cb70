package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.inference.EventSampler;
import tempograph.compute.kernel.inference.NextEventSummary;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Variant;
import tempograph.events.model.HazardPlan;
import tempograph.events.model.Hazards;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.WindowPeriod;
import tempograph.events.model.vaetpp.Vaetpp;
import tempograph.events.model.vaetpp.VaetppRunner;
import tempograph.math.ArrayMath;

/**
 * A device's inference kernels, against the double-precision hazards of {@link
 * InferenceSession#traceHazards} and the likelihood of a network whose edges are removed. Each
 * device's test extends this.
 */
abstract class InferenceContract {
  private static final WindowPeriod CYCLE = new WindowPeriod(Samples.WINDOW, true);
  private static final double SHORT_WAIT = 1e-6;
  private static final InferenceSession.MarkSource MARKS =
      (type, time) -> new float[] {type, (float) time / 9};

  private final SplittableRandom random = new SplittableRandom(7);
  private final Device cpu = new CpuDevice(1);
  private Device device;

  abstract Device openDevice();

  @BeforeEach
  final void setUp() {
    device = openDevice();
  }

  @AfterEach
  final void tearDown() {
    if (device != null) {
      device.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"VAETPP, 1000", "VAETPP, 4", "LOGNORMMIX, 1000"})
  final void evaluatedHazardsMatchTheTrace(Variant variant, int chunkLength) {
    NetworkWeights network =
        Samples.createNetwork(variant, new ArchitectureOptions(2, false, 0.7, chunkLength), 3);
    List<EventSequence> sequences =
        List.of(Samples.createMarkedSequence(random, 9), Samples.createMarkedSequence(random, 0));
    Map<Integer, double[]> expected = new ConcurrentSkipListMap<>();
    Map<Integer, double[]> actual = new ConcurrentSkipListMap<>();
    try (InferenceSession reference = network.openSession(cpu);
        InferenceSession runner = network.openSession(device)) {
      reference.traceHazards(sequences, createRecorder(sequences, expected));
      runner.evaluateHazards(
          sequences,
          new HazardPlan(CYCLE, true, (_, _) -> new double[] {SHORT_WAIT}),
          createRecorder(sequences, actual));
    }

    assertThat(actual.keySet()).hasSize(11).isEqualTo(expected.keySet());
    expected.forEach(
        (key, values) -> assertThat(actual.get(key)).containsExactly(values, within(1e-4)));
  }

  private static InferenceSession.Observer createRecorder(
      List<EventSequence> sequences, Map<Integer, double[]> to) {
    return (index, step, hazards) -> {
      EventSequence sequence = sequences.get(index);
      double[] values = new double[12];
      double[] byType = new double[3];
      hazards.computeCumulativeHazards(sequence.gap(step), byType);
      System.arraycopy(byType, 0, values, 0, 3);
      hazards.computeLogRates(sequence.gap(step), byType);
      System.arraycopy(byType, 0, values, 3, 3);
      // In log space the tolerance is relative, so a tiny cumulative hazard must keep its digits.
      hazards.computeCumulativeHazards(SHORT_WAIT, byType);
      values[6] = Math.log(ArrayMath.sum(byType) + 1e-9);
      if (step < sequence.getEventCount()) {
        NextEventSummary next =
            hazards.summarizeNextEvent(3, CYCLE.getMaxWait(sequence.start(step)), CYCLE.length());
        System.arraycopy(next.typeProbabilities(), 0, values, 7, 3);
        values[10] = Math.log(next.meanWait());
        values[11] = Math.log(next.medianWait());
      }
      to.put(100 * index + step, values);
    };
  }

  @ParameterizedTest
  @CsvSource({"3, 8, HEARD, 1000", "3, 8, OWN, 1000", "3, 8, HEARD, 4", "9, 32, HEARD, 1000"})
  final void evidenceIsTheLikelihoodLostWithoutTheSender(
      int typeCount, int hiddenSize, Clocks clocks, int chunkLength) {
    var constants = new DatasetConstants(typeCount, Samples.WINDOW, 2, 0.2, 1.3);
    var options = new ArchitectureOptions(0, false, 1, chunkLength);
    NetworkWeights network =
        NetworkWeights.initialize(
            new Architecture(Vaetpp.DYNAMIC, typeCount, constants, hiddenSize, 4, clocks, options),
            1);
    List<EventSequence> sequences =
        List.of(
            Samples.createSequence(random, typeCount, 10),
            Samples.createSequence(random, typeCount, 0).withWeight(3));
    removeSender(network, 1);
    double[] evidence = new double[typeCount * typeCount];
    try (var runner = new VaetppRunner(device, network)) {
      runner.measureEdgeAblation(
          sequences,
          time -> (int) (time / 3),
          (_, _, sums, offset) -> {
            synchronized (evidence) {
              Arrays.setAll(evidence, pair -> evidence[pair] + sums[offset + pair]);
            }
          });
    }

    double[] full = computeLogLikelihoods(network, sequences);
    float[] bias = network.weights().get(Vaetpp.EDGE_BIAS);
    float[] original = bias.clone();
    for (int sender = 0; sender < typeCount; sender++) {
      removeSender(network, sender);
      double[] ablated = computeLogLikelihoods(network, sequences);
      System.arraycopy(original, 0, bias, 0, bias.length);
      for (int receiver = 0; receiver < typeCount; receiver++) {
        double expected = receiver == sender ? 0 : full[receiver] - ablated[receiver];
        assertThat(evidence[receiver * typeCount + sender]).isCloseTo(expected, within(1e-4));
      }
    }
    assertThat(Arrays.stream(evidence).map(Math::abs).max().orElseThrow()).isGreaterThan(1e-2);
  }

  private static void removeSender(NetworkWeights network, int sender) {
    float[] bias = network.weights().get(Vaetpp.EDGE_BIAS);
    for (int pair = sender; pair < bias.length; pair += network.getTypeCount()) {
      bias[pair] = -80;
    }
  }

  /** By receiver, from the trace. */
  private double[] computeLogLikelihoods(NetworkWeights network, List<EventSequence> sequences) {
    double[] sums = new double[network.getTypeCount()];
    double[] byType = new double[sums.length];
    try (InferenceSession runner = network.openSession(cpu)) {
      runner.traceHazards(
          sequences,
          (index, step, hazards) -> {
            EventSequence sequence = sequences.get(index);
            hazards.computeCumulativeHazards(sequence.gap(step), byType);
            Arrays.setAll(sums, type -> sums[type] - sequence.weight() * byType[type]);
            if (step < sequence.getEventCount()) {
              int type = sequence.getNextType(step);
              sums[type] += hazards.computeLogRate(type, sequence.gap(step), byType);
            }
          });
    }
    return sums;
  }

  /** Running the whole sequence, with the same random numbers, must give each event again. */
  @ParameterizedTest
  @MethodSource("tempograph.events.model.neural.Samples#listNetworkVariants")
  final void sampledEventsInvertTheHazardsOfTheWholeSequence(Variant variant) {
    NetworkWeights network =
        Samples.createNetwork(variant, new ArchitectureOptions(2, false, 2, Integer.MAX_VALUE), 3);
    // THP's history outgrows its attention span while it is sampled.
    int length = variant == Variant.THP ? 126 : 5;
    EventSequence shared =
        Samples.createMarkedSequence(random, 4 * length)
            .select(IntStream.range(0, length).toArray(), 0, 0);
    List<EventSequence> histories =
        List.of(Samples.createMarkedSequence(random, 0), shared, shared);
    double until = variant == Variant.LOGNORMMIX || variant == Variant.FULLYNN ? 40 : 9;
    List<SamplingRule> rules =
        IntStream.range(0, 3)
            .mapToObj(index -> {
              EventSequence history = histories.get(index);
              return new SamplingRule(
                  history.start(history.getEventCount()), until, 0, index == 2, index);
            })
            .toList();
    List<SampledEvents> results;
    try (InferenceSession runner = network.openSession(device)) {
      results = runner.sampleEvents(histories, rules, MARKS, 1000);
    }

    assertThat(results.stream().mapToInt(SampledEvents::getCount).sum()).isGreaterThan(6);
    for (int index = 0; index < histories.size(); index++) {
      int firstStep = histories.get(index).getEventCount();
      EventSequence whole = appendEvents(histories.get(index), results.get(index));
      var sampler = new EventSampler(rules.get(index), 3);
      try (InferenceSession runner = network.openSession(cpu)) {
        runner.traceHazards(
            List.of(whole),
            (_, step, hazards) -> {
              if (step >= firstStep) {
                assertSameEvent(sampler, hazards, whole, step);
              }
            });
      }
      assertThat(results.get(index).getProbability())
          .isCloseTo(sampler.getProbability(), within(1e-5));
    }
  }

  private static void assertSameEvent(
      EventSampler sampler, Hazards hazards, EventSequence whole, int step) {
    assertThat(sampler.sampleEvent(hazards, whole.start(step))).isEqualTo(whole.getNextType(step));
    if (step < whole.getEventCount()) {
      assertThat(sampler.getTime()).isCloseTo(whole.times()[step], within(1e-4));
    }
  }

  private static EventSequence appendEvents(EventSequence history, SampledEvents sampled) {
    int count = history.getEventCount() + sampled.getCount();
    double[] times = Arrays.copyOf(history.times(), count);
    int[] types = Arrays.copyOf(history.types(), count);
    float[] marks = Arrays.copyOf(history.marks(), 2 * count);
    for (int event = history.getEventCount(); event < count; event++) {
      times[event] = sampled.getTime(event - history.getEventCount());
      types[event] = sampled.getType(event - history.getEventCount());
      System.arraycopy(MARKS.sampleMarks(types[event], times[event]), 0, marks, 2 * event, 2);
    }
    return new EventSequence(times, types, 40).withMarks(marks);
  }

  @Test
  final void samplingStopsAfterTheEventLimit() {
    try (InferenceSession runner =
        Samples.createNetwork(3, 1, 8, Clocks.HEARD, 1).openSession(device)) {
      assertThat(sampleOneHistory(runner, 4).getCount()).isEqualTo(5);
    }
  }

  @Test
  final void samplingStopsAtTheRequiredCountWithTheSameEvents() {
    EventSequence history = Samples.createSequence(random, 3, 0);
    List<SamplingRule> rules =
        IntStream.of(3, 6).mapToObj(count -> new SamplingRule(0, 1e3, 0, false, 1, count)).toList();
    try (InferenceSession runner =
        Samples.createNetwork(3, 1, 8, Clocks.HEARD, 1).openSession(device)) {
      List<SampledEvents> results =
          runner.sampleEvents(List.of(history, history), rules, MARKS, 1000);
      assertThat(results).extracting(SampledEvents::getCount).containsExactly(3, 6);
      assertThat(results.getFirst().getTime(2))
          .isCloseTo(results.getLast().getTime(2), within(1e-4));
    }
  }

  @Test
  final void aRateThatIsNanIsAnError() {
    NetworkWeights network = Samples.createNetwork(3, 1, 8, Clocks.HEARD, 1);
    // The mean of the second of four components.
    network.weights().get("head.bias")[5] = Float.NaN;
    try (InferenceSession runner = network.openSession(device)) {
      assertThatThrownBy(() -> sampleOneHistory(runner, 4)).hasMessageContaining("NaN");
    }
  }

  private SampledEvents sampleOneHistory(InferenceSession runner, long eventLimit) {
    var rule = new SamplingRule(0, 1e3, 0, false, 1);
    return runner
        .sampleEvents(
            List.of(Samples.createSequence(random, 3, 0)), List.of(rule), MARKS, eventLimit)
        .getFirst();
  }
}
