package tempograph.events.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Progress;
import tempograph.events.TrainOptions;
import tempograph.events.model.FitResult;
import tempograph.events.model.Likelihood;
import tempograph.events.model.neural.BatchItem;
import tempograph.events.model.neural.DatasetConstantsEstimator;
import tempograph.events.model.neural.Fixture;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.neural.Samples;
import tempograph.events.model.vaetpp.Vaetpp;

final class TrainerTest {
  private static final EventSequence EMPTY =
      new EventSequence(new double[0], new int[0], Samples.WINDOW);

  @Test
  void trainingWithTheSameSeedIsBitIdentical() {
    List<EventSequence> log = createUniformLog(12, 20, 1);

    NetworkWeights first = fit(log, log, 3, 1).model();
    NetworkWeights again = fit(log, log, 3, 1).model();
    NetworkWeights other = fit(log, log, 3, 2).model();

    first
        .weights()
        .forEach(
            (name, values) -> assertThat(again.weights().get(name)).as(name).isEqualTo(values));
    assertThat(other.weights().get("head.weight")).isNotEqualTo(first.weights().get("head.weight"));
  }

  @Test
  void overfittingStopsTheRunAndTheBestEpochIsKept() {
    List<EventSequence> training = createUniformLog(4, 6, 1);
    List<EventSequence> validation = createUniformLog(10, 30, 2);
    List<Double> scores = new ArrayList<>();
    Checkpointer listener =
        new Checkpointer() {
          @Override
          public void recordEpoch(EpochMetrics epoch) {
            scores.add(epoch.validationNll());
          }
        };

    FitResult<NetworkWeights> trained =
        fit(estimateConstants(training), createOptions(500, 0), training, validation, listener);

    double best = Collections.min(scores);
    assertThat(trained.getEpochCount())
        .isEqualTo(scores.size())
        .isEqualTo(scores.indexOf(best) + 1 + 8);
    assertThat(trained.validationNll()).isEqualTo(best);
    assertThat(Likelihood.computeNll(trained.model(), new CpuDevice(2), validation))
        .isEqualTo(best);
  }

  @Test
  void resumingFromAnyStepIsBitIdentical() {
    List<EventSequence> training = new ArrayList<>(createUniformLog(7, 6, 1));
    training.add(EMPTY.withWeight(3));
    List<EventSequence> validation = createUniformLog(3, 6, 2);
    List<TrainingState> states = new ArrayList<>();
    Checkpointer recorder =
        new Checkpointer() {
          @Override
          public boolean isStateDue() {
            return true;
          }

          @Override
          public void recordState(TrainingState state) {
            states.add(state);
          }
        };
    FitResult<NetworkWeights> uninterrupted =
        fit(estimateConstants(training), createOptions(4, 0), training, validation, recorder);

    assertThat(states).as("the start, 16 steps and 4 validations").hasSize(21);
    for (TrainingState state : states) {
      FitResult<NetworkWeights> resumed =
          fit(
              estimateConstants(training),
              createOptions(4, 0),
              training,
              validation,
              resumeFrom(state));
      assertThat(resumed.curve()).isEqualTo(uninterrupted.curve());
      assertThat(resumed.model().weights())
          .usingRecursiveComparison()
          .isEqualTo(uninterrupted.model().weights());
    }
  }

  @Test
  void weightsWhoseScoreIsNotFiniteAreNeverKept() {
    List<EventSequence> log = createUniformLog(4, 6, 1);
    List<TrainingState> states = new ArrayList<>();
    Checkpointer recorder =
        new Checkpointer() {
          @Override
          public void recordState(TrainingState state) {
            states.add(state);
          }
        };
    fit(estimateConstants(log), createOptions(3, 0), log, log, recorder);
    states.forEach(state -> Arrays.fill(state.optimiserState().getFirst(), Float.NaN));
    TrainingState afterOne = states.get(2);

    FitResult<NetworkWeights> broken =
        fit(estimateConstants(log), createOptions(3, 0), log, log, resumeFrom(afterOne));

    assertThat(broken.curve().getLast()).isNaN();
    assertThat(broken.validationNll()).isEqualTo(afterOne.epochs().getFirst().validationNll());
    assertThat(broken.model().weights()).isEqualTo(afterOne.bestWeights());
    assertThatThrownBy(() ->
            fit(
                estimateConstants(log),
                createOptions(3, 0),
                log,
                log,
                resumeFrom(states.getFirst())))
        .hasMessage("No epoch gave a finite validation score");
  }

  private static Checkpointer resumeFrom(TrainingState state) {
    return new Checkpointer() {
      @Override
      public Optional<TrainingState> getResumedState() {
        return Optional.of(state);
      }
    };
  }

  @Test
  void waitsFromMillisecondsToMonthsTrainToAFiniteScore() {
    SplittableRandom random = new SplittableRandom(3);
    double year = 3.2e7;
    List<EventSequence> log = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      double[] times = random.doubles(20, Math.log(1e-3), Math.log(1e7)).map(Math::exp).toArray();
      Arrays.parallelPrefix(times, Double::sum);
      log.add(new EventSequence(times, random.ints(20, 0, 2).toArray(), Math.max(year, times[19])));
    }
    // The third type never occurs in training.
    List<EventSequence> validation =
        List.of(
            new EventSequence(new double[] {1e-9, 2e-9, 3e7}, new int[] {2, 2, 0}, year), EMPTY);

    FitResult<NetworkWeights> trained =
        fit(
            DatasetConstantsEstimator.estimateConstants(log, 3, year, 4),
            createOptions(10, 0),
            log,
            validation,
            Checkpointer.NONE);

    assertThat(trained.validationNll()).isFinite();
    trained
        .model()
        .weights()
        .forEach((name, values) ->
            assertThat(IntStream.range(0, values.length))
                .as(name)
                .allMatch(i -> Float.isFinite(values[i])));
  }

  @Test
  void learnsTheFractionOfEmptyWindows() {
    List<EventSequence> log = new ArrayList<>(createUniformLog(20, 40, 1));
    log.addAll(Collections.nCopies(10, EMPTY));
    log.add(EMPTY.withWeight(10));

    NetworkWeights network = fit(log, log, 30, 0).model();

    double emptyProbability =
        Math.exp(Samples.computeLogLikelihood(new CpuDevice(1), network, List.of(EMPTY)));
    assertThat(emptyProbability).isCloseTo(0.5, within(0.07));
  }

  @Test
  void everySequenceCountsOncePerEpoch() {
    List<EventSequence> log = new ArrayList<>(createUniformLog(45, 5, 1));
    log.add(EMPTY);
    log.add(EMPTY.withWeight(1000));
    BatchSampler batches = new BatchSampler(log, Samples.WINDOW, TrainOptions.AUTO, 0);

    List<List<BatchItem>> epoch = new ArrayList<>();
    batches.sampleEpoch(3, 0).forEachRemaining(epoch::add);
    List<EventSequence> drawn =
        epoch.stream().flatMap(List::stream).map(BatchItem::sequence).toList();

    assertThat(epoch).hasSize(batches.getBatchCount());
    assertThat(drawn.stream().filter(sequence -> sequence.getEventCount() > 0))
        .containsExactlyInAnyOrderElementsOf(log.subList(0, 45));
    assertThat(drawn.stream().mapToDouble(EventSequence::weight).sum())
        .isCloseTo(1046, within(1e-9));
  }

  @Test
  void datasetConstantsMatchTheOracle() throws IOException {
    Fixture fixture = Fixture.load("events-default");
    DatasetConstants expected = fixture.network().architecture().constants();

    DatasetConstants constants =
        DatasetConstantsEstimator.estimateConstants(
            fixture.sequences(), expected.typeCount(), expected.window(), expected.intervalCount());

    assertThat(constants.logMean()).isCloseTo(expected.logMean(), within(1e-12));
    assertThat(constants.logStd()).isCloseTo(expected.logStd(), within(1e-12));
  }

  private static List<EventSequence> createUniformLog(int sequences, int events, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    return Stream.generate(() -> Samples.createSequence(random, 2, events))
        .limit(sequences)
        .toList();
  }

  private static FitResult<NetworkWeights> fit(
      List<EventSequence> training, List<EventSequence> validation, int epochs, long seed) {
    return fit(
        estimateConstants(training),
        createOptions(epochs, seed),
        training,
        validation,
        Checkpointer.NONE);
  }

  private static DatasetConstants estimateConstants(List<EventSequence> training) {
    return DatasetConstantsEstimator.estimateConstants(training, 2, Samples.WINDOW, 2);
  }

  private static FitResult<NetworkWeights> fit(
      DatasetConstants constants,
      TrainOptions options,
      List<EventSequence> training,
      List<EventSequence> validation,
      Checkpointer checkpointer) {
    var architecture =
        Vaetpp.createArchitecture(
            constants, options.hidden(), options.components(), options.clocks());
    return Trainer.fit(
        new CpuDevice(2),
        NetworkWeights.initialize(architecture, options.seed()),
        options,
        TrainingPhase.INITIAL,
        training,
        validation,
        Progress.SILENT,
        checkpointer);
  }

  private static TrainOptions createOptions(int epochs, long seed) {
    return TrainOptions.DEFAULT
        .withHidden(16)
        .withComponents(8)
        .withEpochs(epochs)
        .withSparsity(0.01)
        .withSeed(seed);
  }
}
