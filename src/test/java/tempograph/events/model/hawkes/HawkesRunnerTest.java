package tempograph.events.model.hawkes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.Continuity;
import tempograph.events.model.ParentAttributor;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.SparseSession.StepScores;
import tempograph.events.model.WindowPeriod;
import tempograph.math.ArrayMath;

/** Checks each way of evaluating a process against sums over all pairs of events. */
final class HawkesRunnerTest {
  private static final int TYPE_COUNT = 3;
  private static final double WINDOW = 10;
  private static final WindowPeriod LINKED = new WindowPeriod(WINDOW, false, new Continuity(1, 8));

  private final SplittableRandom random = new SplittableRandom(1);
  private final HawkesProcess process =
      HawkesFixture.createRandomProcess(random, TYPE_COUNT, WINDOW);
  private final TimeBasis basis = process.basis();
  private final HawkesRunner runner = new HawkesRunner(process, 2);

  /** It has an initial event, context in the window before, a burst, and a long final silence. */
  private static EventSequence createSequence(long seed) {
    var random = new SplittableRandom(seed);
    double[] times =
        DoubleStream.concat(random.doubles(40, -3, 12), random.doubles(30, 4, 4.05))
            .sorted()
            .toArray();
    int[] types = random.ints(times.length, 0, TYPE_COUNT).toArray();
    return new EventSequence(times, types, 37, 1, 1, new float[0], 6, -4);
  }

  /** What the event at the start of {@code step} adds to {@code target}, by delay. */
  private double sumKernels(
      EventSequence sequence, int step, int target, boolean integrates, double time) {
    double delay = time - sequence.start(step);
    return process.kernels().stream()
        .filter(kernel -> kernel.target() == target && delay > 0)
        .filter(kernel ->
            kernel.source() == ANY_SOURCE || kernel.source() == sequence.getFiredType(step))
        .filter(kernel -> kernel.appliesTo(basis.findInterval(sequence.start(step))))
        .mapToDouble(kernel ->
            integrates
                ? kernel.offspring().integrateRate(basis, delay)
                : kernel.offspring().computeRate(basis, delay))
        .sum();
  }

  private double computeRate(EventSequence sequence, int target, double time) {
    return process.backgrounds().get(target).computeRate(basis, time)
        + IntStream.range(0, sequence.getStepCount())
            .mapToDouble(step -> sumKernels(sequence, step, target, false, time))
            .sum();
  }

  private double integrateRate(EventSequence sequence, int target, double from, double to) {
    DoubleUnaryOperator excited =
        time ->
            IntStream.range(0, sequence.getStepCount())
                .mapToDouble(step -> sumKernels(sequence, step, target, true, time))
                .sum();
    return process.backgrounds().get(target).integrateRate(basis, from, to - from)
        + excited.applyAsDouble(to)
        - excited.applyAsDouble(from);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void denseAndSparseScoresEqualThePairwiseSums(long seed) {
    EventSequence sequence = createSequence(seed);
    StepScores sparse = runner.scoreSteps(List.of(sequence)).getFirst();
    int[] stepCount = {0};
    runner.traceHazards(
        List.of(sequence),
        (_, step, hazards) -> {
          int index = stepCount[0]++;
          // Unread steps must not change later ones.
          if (step % 3 == 0 && step < sequence.getEventCount()) {
            return;
          }
          double start = sequence.start(step);
          double end = step < sequence.getEventCount() ? sequence.times()[step] : sequence.end();
          var expected = new double[TYPE_COUNT];
          var actual = new double[TYPE_COUNT];
          Arrays.setAll(expected, type -> integrateRate(sequence, type, start, end));
          hazards.computeCumulativeHazards(end - start, actual);
          assertThat(actual).containsExactly(expected, within(1e-9));
          assertThat(sparse.cumulativeHazards()[index])
              .isCloseTo(ArrayMath.sum(expected), within(1e-9));
          if (step < sequence.getEventCount()) {
            Arrays.setAll(expected, type -> Math.log(computeRate(sequence, type, end)));
            hazards.computeLogRates(end - start, actual);
            assertThat(actual).containsExactly(expected, within(1e-9));
            assertThat(sparse.logRates()[index])
                .isCloseTo(expected[sequence.types()[step]], within(1e-9));
          }
        });
    assertThat(stepCount[0]).isEqualTo(sparse.cumulativeHazards().length).isEqualTo(65);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void expectedCountsAreTheIntegralsOverEachPart(int partCount) {
    EventSequence sequence = createSequence(4);
    double width = WINDOW / partCount;
    var expected = new double[partCount][TYPE_COUNT];
    for (int index = -partCount; index * width < sequence.end(); index++) {
      double from = Math.max(index * width, sequence.start(sequence.contextCount()));
      double to = Math.clamp((index + 1) * width, from, sequence.end());
      for (int type = 0; type < TYPE_COUNT; type++) {
        expected[Math.floorMod(index, partCount)][type] += integrateRate(sequence, type, from, to);
      }
    }
    double[][] actual = runner.computeExpectedCounts(List.of(sequence), LINKED, partCount);
    for (int part = 0; part < partCount; part++) {
      assertThat(actual[part]).containsExactly(expected[part], within(1e-8));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {5, 6})
  void theParentHasTheLargestShare(long seed) {
    EventSequence sequence = createSequence(seed);
    int[] parentCount = {0};
    runner.attributeEvents(
        List.of(sequence),
        (_, event, parent, share) -> {
          int type = sequence.types()[event];
          double time = sequence.times()[event];
          var edgeRates = new double[event + 1];
          for (TriggerKernel kernel : process.kernels()) {
            for (int step = 0; step <= event && kernel.target() == type; step++) {
              if (kernel.source() == sequence.getFiredType(step)
                  && kernel.appliesTo(basis.findInterval(sequence.start(step)))) {
                edgeRates[step] +=
                    kernel
                        .offspring()
                        .removeSlowDecays(basis)
                        .computeRate(basis, time - sequence.start(step));
              }
            }
          }
          double rate = computeRate(sequence, type, time);
          double background = rate - ArrayMath.sum(edgeRates);
          int best = ArrayMath.findMaxIndex(edgeRates);
          assertThat(share).isCloseTo(Math.max(edgeRates[best], background) / rate, within(1e-9));
          assertThat(parent)
              .isEqualTo(background > edgeRates[best] ? ParentAttributor.NO_PARENT : best - 1);
          parentCount[0] += parent >= 0 ? 1 : 0;
        });
    assertThat(parentCount[0]).isPositive();
  }

  /** Counts minus cumulative hazards are a martingale, with the counts as its variance. */
  @ParameterizedTest
  @ValueSource(longs = {7, 8})
  void sampledCountsMatchTheirCumulativeHazards(long seed) {
    EventSequence whole = createSequence(seed);
    int length = whole.countEventsBefore(4.06);
    EventSequence history = whole.select(IntStream.range(0, length).toArray(), 4.06, length);
    List<EventSequence> sequences =
        sampleEvents(history, whole.start(length), 12, false).stream()
            .map(events ->
                history.append(events.toSequence(events.getCount(), (_, _) -> new float[0]), 0))
            .map(sequence -> sequence.withScoredRange(length, 12))
            .toList();
    double[][] residuals = runner.computeExpectedCounts(sequences, LINKED, 10);
    double chiSquare = 0;
    var counts = new double[10][TYPE_COUNT];
    for (EventSequence sequence : sequences) {
      for (int event = length; event < sequence.getEventCount(); event++) {
        counts[basis.findPart(sequence.times()[event], 10)][sequence.types()[event]]++;
      }
    }
    for (int part = 0; part < 10; part++) {
      for (int type = 0; type < TYPE_COUNT; type++) {
        chiSquare +=
            Math.pow(counts[part][type] - residuals[part][type], 2)
                / (residuals[part][type] + 1e-9);
      }
    }
    // There are 24 degrees of freedom.
    assertThat(chiSquare).isBetween(7.0, 55.0);
  }

  /** The short horizon is sampled by inversion, and the long one by rejection. */
  @ParameterizedTest
  @CsvSource({"0.004", "0.2"})
  void aNonEmptySampleHasTheConditionalDistribution(double horizon) {
    EventSequence history = createSequence(9).select(IntStream.range(0, 20).toArray(), 10, 0);
    double from = history.start(20) + 0.1;
    DoubleUnaryOperator toProbability =
        wait ->
            -Math.expm1(
                -IntStream.range(0, TYPE_COUNT)
                    .mapToDouble(type -> integrateRate(history, type, from, from + wait))
                    .sum());
    List<SampledEvents> samples = sampleEvents(history, from, from + horizon, true);

    assertThat(samples)
        .allSatisfy(events -> {
          assertThat(events.getProbability())
              .isCloseTo(samples.getFirst().getProbability(), within(0.0));
          assertThat(events.getTime(events.getCount() - 1)).isBetween(from, from + horizon);
        });
    assertThat(samples.getFirst().getProbability())
        .isCloseTo(toProbability.applyAsDouble(horizon), within(1e-9));
    assertThat(
            samples.stream().filter(events -> events.getTime(0) < from + horizon / 3).count()
                / (double) samples.size())
        .isCloseTo(
            toProbability.applyAsDouble(horizon / 3) / toProbability.applyAsDouble(horizon),
            within(0.04));
  }

  private List<SampledEvents> sampleEvents(
      EventSequence history, double from, double until, boolean nonEmpty) {
    List<SamplingRule> rules =
        random
            .longs(2000)
            .mapToObj(key -> new SamplingRule(from, until, 0, nonEmpty, key))
            .toList();
    return runner.sampleEvents(
        Collections.nCopies(rules.size(), history), rules, (_, _) -> new float[0], 10_000);
  }
}
