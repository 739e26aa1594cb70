package tempograph.compute.cpu.inference;

import static tempograph.compute.cpu.inference.AblationDecoder.NO_SENDER;
import static tempograph.compute.kernel.LikelihoodKernels.MIN_CLOCK_WEIGHT;

import java.util.Arrays;
import java.util.stream.IntStream;
import tempograph.compute.Clocks;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.InferenceLoops;
import tempograph.compute.cpu.loops.LaneClocks;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MixtureBlocks;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.Ablation;
import tempograph.compute.kernel.inference.Ablation.StepRange;
import tempograph.compute.kernel.inference.DecoderWeights;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.math.ArrayMath;

/**
 * Ablates the senders of one sequence, in groups of one sender per vector lane. The variants of a
 * group have the same clocks and waits, so their likelihoods are evaluated lane by lane. The first
 * lane of the first group keeps all edges.
 *
 * <p>The mixtures of clock {@code c} and receiver {@code r} are in block {@code c * types + r}.
 * Clock {@code types} is that of the window's start.
 */
final class SenderAblation {
  /** The arguments of an ablation with their matrices on the heap, and its results. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Job(
      Ablation ablation, DecoderWeights weights, Matrix features, Matrix edges, float[] evidence) {
    PackedSequenceLayout getPacking() {
      return ablation.scan().batch().getLayout();
    }
  }

  private final DatasetConstants scale;
  private final int typeCount;
  private final int hidden;
  private final int parameterCount;
  private final int laneCount;
  private final InferenceLoops loops;
  private final AblationDecoder decoder;
  private final MixtureBlocks blocks;
  private final LaneClocks clocks;
  private final ClockOrder order;

  /** By rank: the age of the clock at the end of the step. */
  private final double[] ages;

  /** By sender: its part of the rate that {@link #computeRateParts} last computed. */
  private final double[] rateParts;

  /** By receiver and lane: the sums over the current range. */
  private final double[] logLikelihoods;

  /** Under the full graph, by range of the sequence and receiver. */
  private double[] fullLogLikelihoods = {};

  SenderAblation(DatasetConstants scale, int hidden, int parameterCount, LoopSet loops) {
    this.scale = scale;
    this.hidden = hidden;
    this.parameterCount = parameterCount;
    this.loops = loops.inference();
    typeCount = scale.typeCount();
    laneCount = loops.inference().getLaneCount();
    decoder = new AblationDecoder(typeCount, hidden, parameterCount, loops);
    int blockCount = (typeCount + 1) * typeCount;
    blocks = new MixtureBlocks(blockCount, typeCount, parameterCount / 3, loops);
    clocks = new LaneClocks(blockCount, laneCount);
    order = new ClockOrder(typeCount);
    ages = new double[typeCount];
    rateParts = new double[typeCount];
    logLikelihoods = new double[typeCount * laneCount];
  }

  boolean matches(DatasetConstants otherScale, int otherHidden, int otherParameterCount) {
    return scale.equals(otherScale)
        && hidden == otherHidden
        && parameterCount == otherParameterCount;
  }

  /** Writes the sums of the ranges from {@code firstRange} to {@code endRange}, of one sequence. */
  void ablateSequence(Job job, int firstRange, int endRange) {
    int sequence = job.ablation.ranges().get(firstRange).sequence();
    int[] senders =
        IntStream.range(NO_SENDER, typeCount)
            .filter(sender ->
                sender == NO_SENDER || job.ablation.senders().get(sequence * typeCount + sender))
            .toArray();
    if (senders.length == 1 || typeCount == 1) {
      return;
    }
    fullLogLikelihoods = new double[(endRange - firstRange) * typeCount];
    for (int first = 0; first < senders.length; first += laneCount) {
      int[] group = Arrays.copyOfRange(senders, first, Math.min(first + laneCount, senders.length));
      runGroup(job, group, firstRange, endRange);
    }
  }

  private void runGroup(Job job, int[] senders, int firstRange, int endRange) {
    PackedSequenceLayout packing = job.getPacking();
    int sequenceIndex = job.ablation.ranges().get(firstRange).sequence();
    EventSequence sequence = packing.getSequences().get(sequenceIndex);
    decoder.startSequence(senders);
    order.reset(sequence.origin());
    int interval = -1;
    int step = 0;
    for (int rangeIndex = firstRange; rangeIndex < endRange; rangeIndex++) {
      StepRange range = job.ablation.ranges().get(rangeIndex);
      for (; step < range.endStep(); step++) {
        if (scale.findInterval(sequence.start(step)) != interval) {
          interval = scale.findInterval(sequence.start(step));
          setGraph(job, senders, interval * packing.getSequences().size() + sequenceIndex);
        }
        if (step == range.firstStep()) {
          Arrays.fill(logLikelihoods, 0);
        }
        int node = packing.slot(step, sequenceIndex) * typeCount;
        advance(job, sequence, step, job.features.rows(node, typeCount));
        scoreStep(job, senders, sequence, step);
      }
      writeSums(job.evidence, senders, rangeIndex, rangeIndex - firstRange, sequence.weight());
    }
  }

  private void setGraph(Job job, int[] senders, int graph) {
    float[] edges = HeapBuffer.floats(job.edges);
    int offset = HeapBuffer.at(job.edges, graph * typeCount * typeCount);
    decoder.setGraph(edges, offset);
    boolean usesOtherClocks = job.ablation.clocks() == Clocks.HEARD;
    for (int clock = 0; clock <= typeCount; clock++) {
      for (int receiver = 0; receiver < typeCount; receiver++) {
        boolean own = clock == receiver || clock == typeCount;
        float edge = own ? 1 : usesOtherClocks ? edges[offset + receiver * typeCount + clock] : 0;
        for (int lane = 0; lane < laneCount; lane++) {
          boolean ablated = !own && lane < senders.length && senders[lane] == clock;
          clocks.edges[(clock * typeCount + receiver) * laneCount + lane] = ablated ? 0 : edge;
        }
      }
    }
  }

  private void advance(Job job, EventSequence sequence, int step, Matrix features) {
    int firedType = step == 0 ? EventSequence.NO_EVENT : sequence.getFiredType(step);
    decoder.advance(job.weights, features, firedType);
    int firstBlock = (step == 0 ? typeCount : firedType) * typeCount;
    decoder.storeMixtures(blocks, firstBlock);
    Arrays.fill(
        clocks.logSurvivals, firstBlock * laneCount, (firstBlock + typeCount) * laneCount, 0);
    if (step > 0) {
      order.restartClock(firedType, sequence.start(step));
    }
  }

  private void scoreStep(Job job, int[] senders, EventSequence sequence, int step) {
    double end = step < sequence.getEventCount() ? sequence.times()[step] : sequence.end();
    int clockCount = Math.min(order.firedCount + 1, typeCount);
    for (int rank = 0; rank < clockCount; rank++) {
      ages[rank] = end - order.startTimes[order.senders[rank]];
      blocks.broadcastLogWait(rank * laneCount, (float) scale.standardise(ages[rank]));
    }
    for (int ownRank = 0; ownRank < typeCount; ownRank++) {
      int receiver = order.senders[ownRank];
      boolean fires = receiver == sequence.getNextType(step);
      // The type that fires next evaluates every clock, since each has at least MIN_CLOCK_WEIGHT.
      int endRank = fires ? clockCount : Math.min(ownRank + 1, clockCount);
      int firstRank = !fires && job.ablation.clocks() == Clocks.OWN ? endRank - 1 : 0;
      for (int rank = firstRank; rank < endRank; rank++) {
        int clock = rank < order.firedCount ? order.senders[rank] : typeCount;
        blocks.blockIndices[rank - firstRank] = clock * typeCount + receiver;
        blocks.waitOffsets[rank - firstRank] = rank * laneCount;
      }
      blocks.evaluate(endRank - firstRank, fires);
      loops.accumulateHazards(blocks, endRank - firstRank, clocks);
      for (int lane = 0; lane < senders.length; lane++) {
        logLikelihoods[receiver * laneCount + lane] -= clocks.cumulativeHazards[lane];
      }
      if (fires) {
        scoreEvent(senders, receiver, sequence.gap(step));
      }
    }
  }

  private void scoreEvent(int[] senders, int receiver, double wait) {
    for (int lane = 0; lane < senders.length; lane++) {
      if (senders[lane] != receiver) {
        logLikelihoods[receiver * laneCount + lane] += computeLogRate(receiver, lane, wait);
      }
    }
  }

  /** The receiver's clocks must be the latest evaluations. */
  private double computeLogRate(int receiver, int lane, double wait) {
    computeRateParts(receiver, lane, false);
    double sum = ArrayMath.sum(rateParts);
    if (sum * wait > MixtureHazards.MIN_LINEAR_RATE && Double.isFinite(sum)) {
      return Math.log(sum);
    }
    computeRateParts(receiver, lane, true);
    return ArrayMath.applySoftmax(rateParts);
  }

  private void computeRateParts(int receiver, int lane, boolean inLogSpace) {
    double remainingWeight = 1;
    for (int rank = 0; rank < typeCount; rank++) {
      int sender = order.senders[rank];
      int clockRank = Math.min(rank, order.firedCount);
      int result = clockRank * laneCount + lane;
      double edge = clocks.edges[(sender * typeCount + receiver) * laneCount + lane];
      double factor =
          (remainingWeight * edge + MIN_CLOCK_WEIGHT) / (ages[clockRank] * scale.logStd());
      rateParts[sender] =
          inLogSpace
              ? Math.log(factor) + blocks.getLogHazard(result)
              : factor * blocks.getHazard(result);
      remainingWeight *= 1 - edge;
    }
  }

  private void writeSums(
      float[] evidence, int[] senders, int range, int rangeInSequence, double weight) {
    for (int receiver = 0; receiver < typeCount; receiver++) {
      int fullIndex = rangeInSequence * typeCount + receiver;
      for (int lane = 0; lane < senders.length; lane++) {
        double logLikelihood = logLikelihoods[receiver * laneCount + lane];
        if (senders[lane] == NO_SENDER) {
          fullLogLikelihoods[fullIndex] = logLikelihood;
        } else if (senders[lane] != receiver) {
          int index = (range * typeCount + receiver) * typeCount + senders[lane];
          evidence[index] = (float) (weight * (fullLogLikelihoods[fullIndex] - logLikelihood));
        }
      }
    }
  }
}
