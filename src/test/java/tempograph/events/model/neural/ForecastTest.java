package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Clocks;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.Likelihood;
import tempograph.events.model.neural.NetworkModule.Stage;
import tempograph.events.model.vaetpp.PassLikelihood;

final class ForecastTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void laterEventsChangeNoEarlierTerm(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int types = random.nextInt(2, 7);
    NetworkWeights network =
        Samples.createNetwork(
            types, random.nextInt(1, 6), 16, seed % 3 == 0 ? Clocks.OWN : Clocks.HEARD, seed);
    EventSequence original = Samples.createSequence(random, types, 40);
    int kept = random.nextInt(1, 35);
    EventSequence changed = withOtherFuture(original, kept, types, random);

    PassLikelihood before = computeLikelihood(network, original);
    PassLikelihood after = computeLikelihood(network, changed);

    for (int step = 0; step < kept; step++) {
      assertThat(after.getStepTerm(0, step))
          .as("term of event %d", step + 1)
          .isEqualTo(before.getStepTerm(0, step));
    }
    assertThat(after.getStepTerm(0, kept)).isNotEqualTo(before.getStepTerm(0, kept));
  }

  @Test
  void aScoreDoesNotDependOnTheOtherSequencesOrOnThreads() {
    SplittableRandom random = new SplittableRandom(1);
    NetworkWeights network = Samples.createNetwork(3, 4, 16, Clocks.HEARD, 1);
    List<EventSequence> sequences =
        IntStream.of(0, 17, 1, 30, 9, 9, 0, 22)
            .mapToObj(events -> Samples.createSequence(random, 3, events))
            .toList();

    double alone =
        sequences.stream()
            .mapToDouble(sequence -> computeLikelihood(network, sequence).sumTerms(0))
            .sum();

    for (int threads : new int[] {1, 2, 3, 16}) {
      var device = new CpuDevice(threads);
      assertThat(Samples.computeLogLikelihood(device, network, sequences))
          .isCloseTo(alone, within(1e-9));
      assertThat(Likelihood.computeNll(network, device, sequences))
          .isCloseTo(-alone / 88, within(1e-9 / 88));
    }
  }

  /** With one type, a log-likelihood is a density, whose integral is known. */
  @Test
  void probabilitiesOfAnEventAndOfNoEventSumToOne() {
    NetworkWeights network = Samples.createNetwork(1, 1, 16, Clocks.HEARD, 3);
    int points = 2000;
    double lowest = -25;
    double width = (Math.log(Samples.WINDOW) - lowest) / points;
    double sum =
        Math.exp(
            computeLikelihood(network, new EventSequence(new double[0], new int[0], Samples.WINDOW))
                .sumTerms(0));
    try (Replica replica = createReplica(network)) {
      List<BatchItem> firstEvents =
          IntStream.range(0, points)
              .mapToDouble(point -> Math.exp(lowest + (point + 0.5) * width))
              .mapToObj(time ->
                  new BatchItem(new EventSequence(new double[] {time}, new int[1], time), 0))
              .toList();
      List<PassLikelihood> forecasts = new ArrayList<>();
      replica.runForward(
          firstEvents, Stage.LIKELIHOOD, pass -> forecasts.add(PassLikelihood.read(pass)));
      for (PassLikelihood forecast : forecasts) {
        for (int i = 0; i < forecast.getSequences().size(); i++) {
          sum += Math.exp(forecast.sumTerms(i)) * forecast.getSequences().get(i).end() * width;
        }
      }
    }
    assertThat(sum).isCloseTo(1, within(1e-4));
  }

  private static EventSequence withOtherFuture(
      EventSequence original, int kept, int types, SplittableRandom random) {
    int events = kept + random.nextInt(1, 30);
    double[] times = Arrays.copyOf(original.times(), events);
    int[] eventTypes = Arrays.copyOf(original.types(), events);
    for (int event = kept; event < events; event++) {
      times[event] = random.nextDouble(times[kept - 1], original.end());
      eventTypes[event] = random.nextInt(types);
    }
    Arrays.sort(times);
    return new EventSequence(times, eventTypes, original.end());
  }

  private static PassLikelihood computeLikelihood(NetworkWeights network, EventSequence sequence) {
    try (Replica replica = createReplica(network)) {
      List<PassLikelihood> forecasts = new ArrayList<>();
      replica.runForward(
          List.of(new BatchItem(sequence, 0)),
          Stage.LIKELIHOOD,
          pass -> forecasts.add(PassLikelihood.read(pass)));
      return forecasts.getFirst();
    }
  }

  private static Replica createReplica(NetworkWeights network) {
    Replica replica = new Replica(new CpuDevice(1).replicas().getFirst(), network.architecture());
    replica.getParameters().write(network.weights());
    return replica;
  }
}
