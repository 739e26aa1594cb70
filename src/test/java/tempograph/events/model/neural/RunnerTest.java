package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Variant;
import tempograph.events.model.Hazards;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.Likelihood;
import tempograph.events.model.PointProcess;
import tempograph.events.model.hawkes.HawkesFixture;
import tempograph.events.model.neural.NetworkModule.Stage;
import tempograph.events.model.poisson.PoissonProcess;
import tempograph.events.model.vaetpp.Vaetpp;
import tempograph.math.LogSpaceMath;
import tempograph.nn.ParameterSpec;

/** What every kind of model must give, checked against its other ways of giving it. */
final class RunnerTest {
  private static final int WHOLE = Integer.MAX_VALUE;

  private final SplittableRandom random = new SplittableRandom(5);
  private final List<EventSequence> sequences =
      IntStream.of(30, 0, 7, 16, 1)
          .mapToObj(events -> Samples.createMarkedSequence(random, events))
          .toList();
  private final Device device = new CpuDevice(2);

  static Stream<PointProcess> models() {
    var random = new SplittableRandom(1);
    return Stream.concat(
        Samples.listNetworkVariants().map(variant -> createNetwork(variant, WHOLE)),
        Stream.of(
            new PoissonProcess(List.of(1.0, 0.2, 3.0)),
            HawkesFixture.createRandomProcess(random, 3, 10)));
  }

  private static NetworkWeights createNetwork(Variant variant, int chunkLength) {
    return Samples.createNetwork(
        variant, new ArchitectureOptions(2, variant == Variant.VAETPP, 0.7, chunkLength), 3);
  }

  @ParameterizedTest
  @MethodSource("models")
  void cumulativeHazardsAreTheIntegralsOfTheRates(PointProcess model) {
    List<double[]> slopes =
        traceSequence(
            model,
            sequences.getFirst(),
            hazards -> {
              double[] before = new double[3];
              double[] after = new double[3];
              // A Hawkes rate has jumps, which a wider difference would span.
              hazards.computeCumulativeHazards(0.3 - 1e-6, before);
              hazards.computeCumulativeHazards(0.3 + 1e-6, after);
              return IntStream.range(0, 3)
                  .mapToDouble(type -> Math.log((after[type] - before[type]) / 2e-6))
                  .toArray();
            });
    List<double[]> rates = traceSequence(model, sequences.getFirst(), RunnerTest::readLogRates);

    assertThat(slopes).hasSize(31);
    for (int step = 0; step < slopes.size(); step++) {
      assertThat(slopes.get(step)).containsExactly(rates.get(step), within(1e-4));
    }
  }

  @ParameterizedTest
  @CsvSource({"HEARD, 1", "OWN, 1", "HEARD, 1e-9", "HEARD, 1e7"})
  void theHostAndTheKernelsAgreeOnTheLikelihood(Clocks clocks, double stretch) {
    List<EventSequence> stretched =
        sequences.stream()
            .map(one ->
                new EventSequence(
                    Arrays.stream(one.times()).map(time -> time * stretch).toArray(),
                    one.types(),
                    one.end() * stretch,
                    1,
                    2))
            .toList();
    try (InferenceSession runner = Samples.createNetwork(3, 4, 8, clocks, 1).openSession(device)) {
      double expected = runner.computeLogLikelihood(stretched);
      assertThat(Likelihood.computeFromTrace(runner, 3, stretched))
          .isCloseTo(expected, within(1e-5 * Math.abs(expected)));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LOGNORMMIX", "FULLYNN", "RMTPP", "EXPONENTIAL", "THP"})
  void baselineGradientMatchesFiniteDifferences(Variant variant) {
    NetworkWeights network = createNetwork(variant, 8);
    float[] gradient = Samples.computeGradient(device, network, sequences);
    int offset = 0;
    for (ParameterSpec parameter : network.architecture().listParameters()) {
      float[] weights = network.weights().get(parameter.name());
      int index = weights.length - 1;
      assertThat((double) gradient[offset + index])
          .as(parameter.name())
          .isCloseTo(
              computeFiniteDifference(weights, index, () -> -computeLogLikelihood(network)),
              within(5e-3 + 1e-3 * Math.abs(gradient[offset + index])));
      offset += weights.length;
    }
  }

  @Test
  void theHeadsAddTheirLossesToTheGradient() {
    NetworkWeights network = createNetwork(Variant.VAETPP, WHOLE);
    // With every edge certain, a sampled graph is the expected one.
    Arrays.fill(network.weights().get(Vaetpp.EDGE_BIAS), 40);
    float[] gradient = Samples.computeGradient(device, network, sequences);
    int offset = 0;
    for (ParameterSpec parameter : network.architecture().listParameters()) {
      float[] weights = network.weights().get(parameter.name());
      if (List.of("embed.weight", "guess.weight", "guess.bias", "cell.weight_hh")
          .contains(parameter.name())) {
        for (int index : new int[] {0, weights.length - 1}) {
          assertThat((double) gradient[offset + index])
              .as(parameter.name())
              .isCloseTo(
                  computeFiniteDifference(
                      weights,
                      index,
                      () -> computeHeadLosses(network) - computeLogLikelihood(network)),
                  within(1e-2));
        }
      }
      offset += weights.length;
    }
  }

  private double computeHeadLosses(NetworkWeights network) {
    double[] total = {0};
    try (var replicas = new DataParallelModel(new CpuDevice(1), network)) {
      replicas.runPartitions(
          sequences.stream().map(one -> new BatchItem(one, 0)).toList(),
          (replica, partition) ->
              replica.runForward(
                  partition,
                  Stage.LIKELIHOOD,
                  pass -> {
                    for (int index = 0; index < pass.sequences().size(); index++) {
                      EventSequence sequence = pass.sequences().get(index);
                      for (int step = 0; step < sequence.getEventCount(); step++) {
                        float[] headOutputs =
                            pass.readOutputs().getHeadOutputs(pass.packing().slot(step, index));
                        total[0] +=
                            Math.pow(headOutputs[3] - sequence.gap(step) / 0.7, 2)
                                - Math.log(
                                    LogSpaceMath.softmax(headOutputs, 0, 3)[
                                        sequence.getNextType(step)]);
                      }
                    }
                  }));
    }
    return total[0];
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 8, 15, 30, 31})
  void chunksScoreEachStepOnceWithExactClocks(int chunkLength) {
    // With no weights on the states, only the clocks carry the past.
    NetworkWeights whole = createNetwork(Variant.VAETPP, WHOLE);
    Arrays.fill(whole.weights().get("head.weight"), 0);
    Arrays.fill(whole.weights().get("prior.2.weight"), 0);
    var chunked =
        new NetworkWeights(
            createNetwork(Variant.VAETPP, chunkLength).architecture(), whole.weights());

    assertThat(SequenceChunker.splitSequence(sequences.getFirst(), chunked.architecture()))
        .hasSize(30 / chunkLength + 1);
    assertThat(computeLogLikelihood(chunked)).isCloseTo(computeLogLikelihood(whole), within(1e-4));
    List<double[]> expected = traceSequence(whole, sequences.getFirst(), RunnerTest::readLogRates);
    assertThat(traceSequence(chunked, sequences.getFirst(), RunnerTest::readLogRates))
        .zipSatisfy(
            expected,
            (rates, expectedRates) ->
                assertThat(rates).containsExactly(expectedRates, within(1e-9)));
  }

  @ParameterizedTest
  @MethodSource("tempograph.events.model.neural.Samples#listNetworkVariants")
  void aMarkChangesWhatFollowsItAndNothingBefore(Variant variant) {
    EventSequence original = sequences.getFirst();
    float[] marks = original.marks().clone();
    marks[2 * 10 + 1] += 3;

    List<double[]> before =
        traceSequence(createNetwork(variant, WHOLE), original, RunnerTest::readLogRates);
    List<double[]> after =
        traceSequence(
            createNetwork(variant, WHOLE), original.withMarks(marks), RunnerTest::readLogRates);

    assertThat(after.subList(0, 11)).containsExactlyElementsOf(before.subList(0, 11));
    assertThat(after.get(11)).isNotEqualTo(before.get(11));
  }

  private static double computeFiniteDifference(float[] weights, int index, DoubleSupplier loss) {
    float value = weights[index];
    float epsilon = 1f / 256;
    weights[index] = value + epsilon;
    double above = loss.getAsDouble();
    weights[index] = value - epsilon;
    double below = loss.getAsDouble();
    weights[index] = value;
    return (above - below) / (2 * epsilon);
  }

  private double computeLogLikelihood(PointProcess model) {
    try (InferenceSession runner = model.openSession(device)) {
      return runner.computeLogLikelihood(sequences);
    }
  }

  private List<double[]> traceSequence(
      PointProcess model, EventSequence sequence, Function<Hazards, double[]> reading) {
    List<double[]> readings = new ArrayList<>();
    try (InferenceSession runner = model.openSession(device)) {
      runner.traceHazards(
          List.of(sequence),
          (_, step, hazards) -> {
            assertThat(step).isEqualTo(readings.size());
            readings.add(reading.apply(hazards));
          });
    }
    return readings;
  }

  private static double[] readLogRates(Hazards hazards) {
    double[] logRates = new double[3];
    hazards.computeLogRates(0.3, logRates);
    return logRates;
  }
}
