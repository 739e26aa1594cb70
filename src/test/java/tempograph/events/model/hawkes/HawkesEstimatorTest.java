package tempograph.events.model.hawkes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.PriorData;
import tempograph.events.model.SparseGraphSource;
import tempograph.events.model.SparseGraphSource.Edge;
import tempograph.events.model.TrainingWorkers;
import tempograph.events.model.WindowPeriod;
import tempograph.events.model.hawkes.SourceEvents.Direction;
import tempograph.events.model.poisson.PoissonProcess;

final class HawkesEstimatorTest {
  private static final double WINDOW = 24;
  private static final int INTERVAL_COUNT = 3;

  /** Collects the events of one window. */
  private record WindowBuilder(SplittableRandom random, TreeMap<Double, Integer> events) {
    void addPoisson(int type, double rate, double from, double to, DoubleConsumer onEvent) {
      for (double time = from + random.nextExponential() / rate;
          time < to;
          time += random.nextExponential() / rate) {
        events.put(time, type);
        onEvent.accept(time);
      }
    }

    void addChild(int type, double parentTime, double probability, double medianDelay) {
      if (random.nextDouble() < probability) {
        events.put(parentTime + medianDelay * Math.exp(0.3 * random.nextGaussian()), type);
      }
    }
  }

  private static List<EventSequence> simulateWindows(
      int count, long seed, double unit, BiConsumer<WindowBuilder, SplittableRandom> fill) {
    var random = new SplittableRandom(seed);
    return Stream.generate(
            () -> {
              var builder = new WindowBuilder(random, new TreeMap<>());
              fill.accept(builder, random);
              var inside = builder.events.headMap(WINDOW);
              return new EventSequence(
                  inside.keySet().stream().mapToDouble(time -> time * unit).toArray(),
                  inside.values().stream().mapToInt(type -> type).toArray(),
                  WINDOW * unit);
            })
        .limit(count)
        .toList();
  }

  /** Type 0 triggers type 1 at all times, and type 2 in the second interval. */
  private static List<EventSequence> simulateFork(int count, long seed, double unit) {
    return simulateWindows(
        count,
        seed,
        unit,
        (window, _) -> {
          window.addPoisson(
              0,
              1,
              0,
              WINDOW,
              time -> {
                window.addChild(1, time, 0.6, 0.01);
                window.addChild(2, time, time >= 8 && time < 16 ? 0.5 : 0, 0.2);
              });
          window.addPoisson(2, 0.3, 0, WINDOW, _ -> {});
        });
  }

  private static HawkesEstimator createEstimator(int typeCount, double unit) {
    return new HawkesEstimator(typeCount, WINDOW * unit, INTERVAL_COUNT, true, null);
  }

  private static HawkesProcess fitProcess(int typeCount, List<EventSequence> sequences) {
    return createEstimator(typeCount, 1).fit(TrainingWorkers.ofLocal(sequences, 2));
  }

  private static List<Edge> listSignificantEdges(HawkesProcess process) {
    return process.listEdges().stream().filter(Edge::significant).toList();
  }

  @ParameterizedTest
  @CsvSource({"1, 1000000", "3600, 1000000", "1e-6, 4000"})
  void recoversStrengthsDelaysAndIntervalsInAnyUnit(double unit, long maxEventCount) {
    HawkesProcess process =
        createEstimator(4, unit).fitSample(simulateFork(150, 1, unit), maxEventCount, 0);

    List<Edge> edges = listSignificantEdges(process);
    assertThat(edges)
        .extracting(Edge::source, Edge::target, Edge::interval)
        .containsExactly(tuple(0, 1, SparseGraphSource.WHOLE_WINDOW), tuple(0, 2, 1));
    assertThat(edges.get(0).strength()).isCloseTo(0.6, within(0.04));
    assertThat(edges.get(1).strength()).isCloseTo(0.5, within(0.07));
    assertThat(edges.get(1).sourceFraction()).isCloseTo(1.0 / 3, within(0.03));
    assertThat(edges.get(0).delays().computeQuantile(0.5))
        .isCloseTo(0.01 * unit, withinPercentage(8));
    assertThat(edges.get(1).delays().computeQuantile(0.95))
        .isCloseTo(0.2 * Math.exp(0.3 * 1.645) * unit, withinPercentage(15));
    // The last type never occurs, and must still be possible.
    assertThat(process.backgrounds().get(3).constantRate() * unit).isBetween(1e-6, 1e-3);
  }

  private static List<EventSequence> simulateSharedBursts(long seed) {
    return simulateWindows(
        60,
        seed,
        1,
        (window, random) -> {
          double level = Math.exp(0.7 * random.nextGaussian());
          double start = random.nextDouble(WINDOW - 1);
          for (int type = 0; type < 5; type++) {
            window.addPoisson(type, 0.2 * level, 0, WINDOW, _ -> {});
            window.addPoisson(type, level, 8, 17, _ -> {});
            window.addPoisson(type, 20, start, start + 0.4, _ -> {});
          }
        });
  }

  /** At a false discovery rate of 5 %, one log in 20 without any edge has a significant one. */
  @Test
  void sharedBurstsAndLevelsMakeEdgesAtMostAtTheFalseDiscoveryRate() {
    assertThat(LongStream.rangeClosed(1, 10))
        .filteredOn(
            seed -> !listSignificantEdges(fitProcess(5, simulateSharedBursts(seed))).isEmpty())
        .hasSizeLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"500, 0.001", "20000, 0.02", "5000, 20"})
  void aStormChangesNoEdge(int eventCount, double duration) {
    List<EventSequence> sequences = simulateFork(40, 7, 1);
    var random = new SplittableRandom(eventCount);
    var storm =
        new EventSequence(
            random.doubles(eventCount, 2, 2 + duration).sorted().toArray(),
            random.ints(eventCount, 0, 3).toArray(),
            WINDOW);
    var notices = new ArrayList<String>();

    HawkesProcess process =
        createEstimator(3, 1)
            .fit(
                TrainingWorkers.ofLocal(
                    Stream.concat(sequences.stream(), Stream.of(storm)).toList(), 2),
                notices::add);

    assertThat(process).usingRecursiveComparison().isEqualTo(fitProcess(3, sequences));
    assertThat(notices).containsExactly("The fit excludes 1 window with an event storm");
  }

  @Test
  void recurringBurstsAreNoStorms() {
    var sequences = new ArrayList<>(simulateFork(1000, 8, 1));
    sequences.addAll(
        simulateWindows(20, 9, 1, (window, _) -> window.addPoisson(0, 1e5, 2, 2.01, _ -> {})));

    assertThat(StormFilter.excludeStorms(sequences, WINDOW)).hasSameSizeAs(sequences);
  }

  /**
   * Type 0 triggers type 1. Type 2 is triggered by {@code parent}, which makes a fork or a chain.
   */
  @ParameterizedTest
  @CsvSource({"0, 0.002", "0, 0.02", "0, 0.08", "1, 0.002", "1, 0.02", "1, 0.08"})
  void narrowDelaysGiveNoEdgeFromAnAncestorOrSibling(int parent, double logDeviation) {
    for (int seed = 0; seed < 6; seed++) {
      double[] delays = new SplittableRandom(~seed).doubles(2, -5.8, -2.8).map(Math::exp).toArray();
      List<EventSequence> sequences =
          simulateWindows(
              100,
              seed,
              1,
              (window, random) ->
                  window.addPoisson(
                      0,
                      0.3,
                      0,
                      WINDOW,
                      time -> {
                        double second =
                            time + delays[0] * Math.exp(logDeviation * random.nextGaussian());
                        double delay = delays[1] * Math.exp(logDeviation * random.nextGaussian());
                        boolean hasSecond = random.nextDouble() < 0.9;
                        if (hasSecond) {
                          window.events.put(second, 1);
                        }
                        if ((parent == 0 || hasSecond) && random.nextDouble() < 0.8) {
                          window.events.put((parent == 0 ? time : second) + delay, 2);
                        }
                      }));

      List<Edge> edges = listSignificantEdges(fitProcess(3, sequences));
      assertThat(edges)
          .as("seed %d", seed)
          .extracting(Edge::source, Edge::target)
          .containsExactly(tuple(0, 1), tuple(parent, 2));
      assertThat(edges.get(1).strength()).isCloseTo(0.8, within(0.06));
    }
  }

  @Test
  void aPairWithoutEvidenceIsStrongerThanARefutedPair() {
    // No type triggers another. Type 1 is frequent, and type 2 is too rare to refute an edge.
    List<EventSequence> sequences =
        simulateWindows(
            60,
            1,
            1,
            (window, _) -> {
              window.addPoisson(0, 0.1, 0, WINDOW, _ -> {});
              window.addPoisson(1, 4, 0, WINDOW, _ -> {});
              window.addPoisson(2, 0.005, 0, WINDOW, _ -> {});
            });

    List<Edge> edges =
        fitProcess(3, sequences).listEdges().stream()
            .filter(edge -> edge.target() == 0 && edge.source() != 0)
            .toList();
    assertThat(edges).extracting(Edge::source).containsExactlyInAnyOrder(1, 2);
    assertThat(edges).noneMatch(Edge::significant);
    double[] strengths = new double[3];
    edges.forEach(edge -> strengths[edge.source()] = edge.strength());
    assertThat(strengths[1]).isStrictlyBetween(0.0, 0.003);
    assertThat(strengths[2]).isStrictlyBetween(3 * strengths[1], 0.1);
  }

  @Test
  void mutualEdgesWithDifferentDelaysAreBothFound() {
    List<EventSequence> sequences =
        simulateWindows(
            60,
            1,
            1,
            (window, _) -> {
              window.addPoisson(0, 1, 0, WINDOW, time -> window.addChild(1, time, 0.4, 0.01));
              window.addPoisson(1, 1, 0, WINDOW, time -> window.addChild(0, time, 0.4, 0.1));
            });

    assertThat(listSignificantEdges(fitProcess(2, sequences)))
        .extracting(Edge::source, Edge::target)
        .containsExactly(tuple(1, 0), tuple(0, 1));
  }

  @Test
  void expectedCountsEqualTheTrainingCounts() {
    var sequences = new ArrayList<>(simulateFork(60, 2, 1));
    sequences.add(new EventSequence(new double[0], new int[0], WINDOW).withWeight(40));

    double[] expected =
        new HawkesRunner(fitProcess(3, sequences), 1)
            .computeExpectedCounts(sequences, new WindowPeriod(WINDOW, true), 1)[0];
    double[] counts = PoissonProcess.countEventsByType(sequences, 3);
    for (int type = 0; type < counts.length; type++) {
      assertThat(expected[type]).isCloseTo(counts[type], withinPercentage(1));
    }
  }

  @Test
  void theResultDoesNotDependOnPartitionsOrThreads() {
    List<EventSequence> sequences = simulateFork(40, 3, 1);
    var partitioned =
        new TrainingWorkers() {
          @Override
          public <R> List<R> runPartitions(PartitionTask<R> task) {
            return IntStream.range(0, 5)
                .mapToObj(index -> task.run(sequences, index, 5, 1))
                .toList();
          }
        };

    assertThat(createEstimator(3, 1).fit(partitioned))
        .usingRecursiveComparison()
        .isEqualTo(fitProcess(3, sequences));
  }

  @Test
  void anUpdateWeightsOldAndNewEventsByTheirCounts() {
    List<EventSequence> old = simulateFork(90, 4, 1);
    HawkesProcess before = fitProcess(4, old);
    // The edge into type 1 has vanished, and the new type 3 follows type 0.
    List<EventSequence> recent =
        simulateWindows(
            30,
            5,
            1,
            (window, _) ->
                window.addPoisson(0, 1, 0, WINDOW, time -> window.addChild(3, time, 0.7, 0.05)));

    HawkesProcess after =
        createEstimator(4, 1)
            .withPrior(before, new PriorData(3, 90 * WINDOW), PoissonProcess.fit(old, 4).rates())
            .fit(TrainingWorkers.ofLocal(recent, 2));

    List<Edge> edges = listSignificantEdges(after);
    assertThat(edges).extracting(Edge::target).containsExactly(1, 2, 3);
    assertThat(edges.get(0).strength()).isCloseTo(0.6 * 0.75, within(0.04));
    assertThat(edges.get(2).strength()).isCloseTo(0.7, within(0.06));
  }

  @Test
  void aStormHasAtMostOneEntryPerEventAndBin() {
    int eventCount = 20_000;
    double[] times = new SplittableRandom(6).doubles(eventCount, 5, 5.02).sorted().toArray();
    TimeBasis basis = TimeBasis.ofDecays(WINDOW, 1, new double[0]);
    var corpus =
        new EventCorpus(basis, 1, List.of(new EventSequence(times, new int[eventCount], WINDOW)));

    for (Direction direction : Direction.values()) {
      LagTable lags =
          corpus
              .getSourceEvents(0, SparseGraphSource.WHOLE_WINDOW)
              .countLags(TargetRows.of(corpus, 0), direction);
      assertThat(lags.getEntryCount()).isLessThan(eventCount * basis.getBinCount());
      assertThat(IntStream.range(0, lags.getEntryCount()).mapToLong(lags::getCount).sum())
          .isEqualTo(eventCount * (eventCount - 1L) / 2);
    }
  }
}
