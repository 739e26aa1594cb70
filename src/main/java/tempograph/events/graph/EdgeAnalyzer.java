package tempograph.events.graph;

import static tempograph.events.data.WindowedLog.countEvents;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.SequenceSubsampler;
import tempograph.events.model.vaetpp.EdgeAblation;
import tempograph.events.model.vaetpp.VaetppRunner;
import tempograph.math.ArrayMath;
import tempograph.parallel.ParallelLoop;

/** Measures every edge of a VAETPP network on a log. */
public final class EdgeAnalyzer {
  private static final int SURROGATE_COUNT = 2;

  /** An edge with a lower probability is not tested, which leaves the others more power. */
  private static final double MIN_TESTED_PROBABILITY = 0.05;

  /** The most values that the sums of one batch take. */
  private static final long MAX_BATCH_VALUES = 1 << 22;

  private static final int MAX_BATCH_EVENTS = 1 << 17;

  /**
   * The sequences to measure.
   *
   * @param training those that the network was trained on. It may overfit them, so the significance
   *     test excludes them
   * @param dayCount in a window
   * @param linked whether the windows carry history
   */
  public record Log(
      List<EventSequence> training, List<EventSequence> heldOut, int dayCount, boolean linked) {
    public Log {
      training = selectObserved(training);
      heldOut = selectObserved(heldOut);
    }

    private static List<EventSequence> selectObserved(List<EventSequence> sequences) {
      return sequences.stream().filter(sequence -> sequence.getScoredDuration() > 0).toList();
    }

    /** A sample that prefers the unseen events, since the tests need them most. */
    public Log subsample(long maxEventCount, long seed) {
      List<EventSequence> tested = SequenceSubsampler.sampleSequences(heldOut, maxEventCount, seed);
      return new Log(
          SequenceSubsampler.sampleSequences(training, maxEventCount - countEvents(tested), seed),
          tested,
          dayCount,
          linked);
    }

    public long getEventCount() {
      return countEvents(training) + countEvents(heldOut);
    }

    /** Whether this sample has all events and all empty windows of {@code wholeLog}. */
    boolean covers(List<EventSequence> wholeLog) {
      return getEventCount() == countEvents(wholeLog)
          && sumWeights(training) + sumWeights(heldOut) == sumWeights(selectObserved(wholeLog));
    }

    private static double sumWeights(List<EventSequence> sequences) {
      return sequences.stream().mapToDouble(EventSequence::weight).sum();
    }
  }

  /** {@code probabilities} is as in {@link NetworkRunner#computeEdgeProbabilities}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Result(double[] probabilities, EdgeStatistics statistics) {}

  /** One sequence's sums, by block, receiver and sender. */
  private static final class BlockSums {
    final double[] evidence;

    /** As in {@link EdgeAblation.Sink#addEdges}. */
    final double[] edgeSums;

    double edgeWeight;

    BlockSums(int size, int edgeCount) {
      edgeSums = new double[edgeCount];
      evidence = new double[size];
    }
  }

  private final VaetppRunner tester;
  private final DatasetConstants scale;
  private final int pairCount;
  private final PermutationBlocks blocks;
  private final BlockSums total;
  private final double[] senderEventCounts;
  private final EdgeSignificanceTest significance;

  private EdgeAnalyzer(VaetppRunner tester, DatasetConstants scale, PermutationBlocks blocks) {
    this.tester = tester;
    this.scale = scale;
    this.blocks = blocks;
    pairCount = scale.typeCount() * scale.typeCount();
    total = new BlockSums(scale.intervalCount() * pairCount, scale.intervalCount() * pairCount);
    senderEventCounts = new double[scale.intervalCount() * scale.typeCount()];
    significance = new EdgeSignificanceTest(scale.intervalCount() * pairCount);
  }

  /**
   * Measures the edges on {@code log}, which is {@code wholeLog} or a sample of it.
   *
   * @param tester has the weights for the significance test, unless they are those of {@code
   *     runner}
   * @param progress receives the number of measured events
   */
  public static Result run(
      VaetppRunner runner,
      @Nullable VaetppRunner tester,
      EdgeEffects effects,
      DatasetConstants scale,
      Log log,
      List<EventSequence> wholeLog,
      long seed,
      LongConsumer progress) {
    List<EventSequence> all = Stream.concat(log.training.stream(), log.heldOut.stream()).toList();
    var analyzer =
        new EdgeAnalyzer(
            Objects.requireNonNullElse(tester, runner),
            scale,
            PermutationBlocks.of(scale, log.dayCount, log.linked, all));
    var surrogates = new SurrogateGenerator(all, scale.typeCount(), analyzer.blocks);
    var random = new SplittableRandom(seed);
    long measuredEventCount = 0;
    for (int first = 0, end; first < all.size(); first = end) {
      boolean seen = first < log.training.size();
      end = analyzer.findBatchEnd(all, first, seen ? log.training.size() : all.size());
      List<EventSequence> batch = all.subList(first, end);
      List<BlockSums> real = analyzer.ablateBatch(runner, batch);
      analyzer.addToTotal(batch, real);
      effects.addSequences(batch);
      if (!seen) {
        analyzer.addToSignificanceTest(
            batch, tester == null ? real : analyzer.ablateBatch(tester, batch), surrogates, random);
      }
      measuredEventCount += countEvents(batch);
      progress.accept(measuredEventCount);
    }
    // The ablation has run the encoder on each sequence, so only a sample needs another pass.
    double[] probabilities =
        log.covers(wholeLog)
            ? Arrays.stream(analyzer.total.edgeSums)
                .map(sum -> sum / analyzer.total.edgeWeight)
                .toArray()
            : runner.computeEdgeProbabilities(wholeLog);
    return new Result(probabilities, analyzer.computeStatistics(probabilities, effects, all));
  }

  private int findBatchEnd(List<EventSequence> all, int first, int limit) {
    long values = 0;
    long events = 0;
    int end = first;
    // Two at least, so that two threads have work.
    for (;
        end < limit
            && (end < first + 2 || (values < MAX_BATCH_VALUES && events < MAX_BATCH_EVENTS));
        end++) {
      values += countValues(all.get(end));
      events += all.get(end).getEventCount();
    }
    return end;
  }

  private int countValues(EventSequence sequence) {
    return Math.multiplyExact(blocks.getBlockIndex(sequence.end()) + 1, pairCount);
  }

  private List<BlockSums> ablateBatch(VaetppRunner runner, List<EventSequence> batch) {
    List<BlockSums> sumsBySequence =
        batch.stream()
            .map(sequence -> new BlockSums(countValues(sequence), total.edgeSums.length))
            .toList();
    runner.measureEdgeAblation(
        batch,
        blocks::getBlockIndex,
        new EdgeAblation.Sink() {
          @Override
          public void addBlock(int sequence, int block, float[] evidence, int offset) {
            BlockSums blockSums = sumsBySequence.get(sequence);
            for (int pair = 0; pair < pairCount; pair++) {
              blockSums.evidence[block * pairCount + pair] += evidence[offset + pair];
            }
          }

          @Override
          public void addEdges(int sequence, double[] edgeSums, double weight) {
            ArrayMath.addTo(sumsBySequence.get(sequence).edgeSums, edgeSums);
            sumsBySequence.get(sequence).edgeWeight += weight;
          }
        });
    return sumsBySequence;
  }

  private void addToTotal(List<EventSequence> batch, List<BlockSums> sumsBySequence) {
    for (BlockSums blockSums : sumsBySequence) {
      ArrayMath.addTo(total.edgeSums, blockSums.edgeSums);
      total.edgeWeight += blockSums.edgeWeight;
      for (int offset = 0; offset < blockSums.evidence.length; offset++) {
        total.evidence[getEdgeIndex(offset)] += blockSums.evidence[offset];
      }
    }
    for (EventSequence sequence : batch) {
      int lastStep = blocks.countEventsToOwnEnd(sequence);
      for (int step = sequence.contextCount(); step <= lastStep; step++) {
        if (sequence.getFiredType(step) != EventSequence.NO_EVENT) {
          senderEventCounts[
                  scale.findInterval(sequence.start(step)) * scale.typeCount()
                      + sequence.getFiredType(step)] +=
              sequence.weight();
        }
      }
    }
  }

  private void addToSignificanceTest(
      List<EventSequence> batch,
      List<BlockSums> real,
      SurrogateGenerator surrogates,
      SplittableRandom random) {
    // Empty windows are the same when shuffled, and one of them stands for many.
    int[] occupied =
        IntStream.range(0, batch.size())
            .filter(index -> batch.get(index).getEventCount() > 0)
            .toArray();
    long[] keys = random.longs((long) occupied.length * SURROGATE_COUNT).toArray();
    List<BlockSums> shuffled =
        ablateBatch(
            tester,
            ParallelLoop.mapTasks(
                tester.getHostThreadCount(),
                keys.length,
                copy ->
                    surrogates.shuffle(batch.get(occupied[copy / SURROGATE_COUNT]), keys[copy])));
    for (int index = 0; index < occupied.length; index++) {
      double[] evidence = real.get(occupied[index]).evidence;
      for (int offset = 0; offset < evidence.length; offset++) {
        double surrogateEvidence = 0;
        for (int copy = 0; copy < SURROGATE_COUNT; copy++) {
          surrogateEvidence +=
              shuffled.get(index * SURROGATE_COUNT + copy).evidence[offset] / SURROGATE_COUNT;
        }
        significance.add(getEdgeIndex(offset), evidence[offset], surrogateEvidence);
      }
    }
  }

  /** Maps an offset in {@link BlockSums} to the index of its interval's edge. */
  private int getEdgeIndex(int offset) {
    return offset / pairCount / (blocks.count() / scale.intervalCount()) * pairCount
        + offset % pairCount;
  }

  private EdgeStatistics computeStatistics(
      double[] probabilities, EdgeEffects effects, List<EventSequence> sequences) {
    int typeCount = scale.typeCount();
    var strength = new double[total.evidence.length];
    var candidates = new BitSet();
    for (int edge = 0; edge < total.evidence.length; edge++) {
      double events =
          Math.max(1, senderEventCounts[edge / pairCount * typeCount + edge % typeCount]);
      strength[edge] = effects.getOffspringCount(edge) / events;
      total.evidence[edge] /= events;
      boolean isDiagonal = edge / typeCount % typeCount == edge % typeCount;
      candidates.set(edge, !isDiagonal && probabilities[edge] >= MIN_TESTED_PROBABILITY);
    }
    BitSet significant = significance.selectSignificant(candidates);
    significant.andNot(
        effects.selectNegligible(significant, total.evidence, senderEventCounts, sequences));
    return new EdgeStatistics(
        strength, total.evidence, significant, effects.computeDelays(), computeSenderFractions());
  }

  private double[] computeSenderFractions() {
    var totals = new double[scale.typeCount()];
    for (int index = 0; index < senderEventCounts.length; index++) {
      totals[index % totals.length] += senderEventCounts[index];
    }
    var fractions = new double[senderEventCounts.length];
    Arrays.setAll(
        fractions, index -> senderEventCounts[index] / Math.max(1, totals[index % totals.length]));
    return fractions;
  }
}
