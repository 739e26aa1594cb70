package tempograph.compute.cpu;

import static tempograph.compute.kernel.LikelihoodKernels.MIN_CLOCK_WEIGHT;
import static tempograph.compute.kernel.sequence.EventSequence.NO_EVENT;

import org.jspecify.annotations.Nullable;
import tempograph.compute.Clocks;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;

/**
 * Scores one sequence step by step, with its gradient if asked. A clock's survival at the end of a
 * step is that at the start of the next, so each mixture is evaluated once per step, and that
 * evaluation takes the gradient of both.
 */
final class SequenceLikelihood {
  /** The arguments of a likelihood kernel. Without {@code edgeGradient} it only scores. */
  record Job(
      CpuBatch batch,
      Clocks clocks,
      Matrix mixtures,
      Matrix edges,
      Matrix terms,
      @Nullable Matrix edgeGradient) {}

  /** Receivers are batched up to this many evaluations, which the first-level cache holds. */
  private static final int MAX_EVALUATION_COUNT = 48;

  private final int typeCount;
  private final DenseKernels dense;
  private final MixtureState mixtures;
  private final MixtureEvaluations evaluations;

  /** For each clock, the first row of the slot at which it started. */
  private final int[] startNodes;

  /** For each receiver, its first evaluation in this step. The others follow by rank. */
  private final int[] firstEvaluations;

  /** For each receiver and clock, the log survival so far. */
  private final double[] logSurvivals;

  /** For each clock, of the current receiver. */
  private final double[] shareGradient;

  private final double[] hazardFractions;
  private StickBreakingWeights shares;
  private StickBreakingWeights nextShares;

  SequenceLikelihood(int typeCount, int components, LoopSet loops, DenseKernels dense) {
    this.typeCount = typeCount;
    this.dense = dense;
    mixtures = new MixtureState(typeCount, components, loops);
    evaluations = new MixtureEvaluations(mixtures, MAX_EVALUATION_COUNT + typeCount, loops);
    startNodes = new int[typeCount];
    firstEvaluations = new int[typeCount];
    logSurvivals = new double[typeCount * typeCount];
    shareGradient = new double[typeCount];
    hazardFractions = new double[typeCount];
    shares = new StickBreakingWeights(typeCount);
    nextShares = new StickBreakingWeights(typeCount);
  }

  boolean matches(int otherTypeCount, int components) {
    return typeCount == otherTypeCount && mixtures.components == components;
  }

  void run(Job job, int sequence) {
    CpuBatch batch = job.batch();
    EventSequence events = batch.sequence(sequence);
    double lastTime = events.start(events.getEventCount());
    int scoredSteps = events.getEventCount() + (events.end() > lastTime ? 1 : 0);
    startClocks(job, 0, typeCount, batch.getNodeRow(0, sequence));
    shares.reset(job.clocks());
    shares.compute(job.edges(), batch.getPairRow(0, sequence));
    for (int step = 0; step < scoredSteps; step++) {
      int nextType = step < events.getEventCount() ? events.types()[step] : NO_EVENT;
      boolean last = step + 1 == scoredSteps;
      if (!last) {
        nextShares.advanceFrom(shares, nextType);
        nextShares.compute(job.edges(), batch.getPairRow(step + 1, sequence));
      }
      for (int receiver = 0; receiver < typeCount; ) {
        int end = evaluateClocks(batch, batch.getNodeRow(step, sequence), receiver, nextType);
        for (; receiver < end; receiver++) {
          score(job, sequence, step, receiver, nextType, last);
        }
        if (job.edgeGradient() != null) {
          evaluations.backward();
        }
      }
      if (nextType != NO_EVENT) {
        stopClock(job, nextType);
        startClocks(job, nextType, nextType + 1, batch.getNodeRow(step + 1, sequence));
      }
      StickBreakingWeights used = shares;
      shares = nextShares;
      nextShares = used;
    }
    for (int clock = 0; clock < typeCount; clock++) {
      stopClock(job, clock);
    }
  }

  private void startClocks(Job job, int first, int end, int node) {
    for (int clock = first; clock < end; clock++) {
      mixtures.startClock(clock, job.mixtures(), node);
      startNodes[clock] = node;
      for (int receiver = 0; receiver < typeCount; receiver++) {
        logSurvivals[receiver * typeCount + clock] = 0;
      }
    }
    if (job.edgeGradient() != null) {
      // The clocks have their own copies now, so these rows can gather the gradient.
      dense.clear(job.mixtures().rows(node, typeCount));
    }
  }

  private void stopClock(Job job, int clock) {
    if (job.edgeGradient() != null) {
      mixtures.stopClock(clock, job.mixtures(), startNodes[clock]);
    }
  }

  /**
   * Evaluates the clocks of some receivers from {@code first} on, and returns the next receiver.
   */
  private int evaluateClocks(CpuBatch batch, int node, int first, int nextType) {
    evaluations.clear();
    int receiver = first;
    for (; receiver < typeCount && evaluations.count <= MAX_EVALUATION_COUNT; receiver++) {
      firstEvaluations[receiver] = evaluations.count;
      int end = getEndRank(receiver, nextType);
      for (int rank = getFirstRank(receiver, nextType); rank < end; rank++) {
        int clock = shares.getClock(rank);
        evaluations.add(clock, receiver, batch.getLogWait(node + clock));
      }
    }
    evaluations.compute();
    return receiver;
  }

  private void score(Job job, int sequence, int step, int receiver, int nextType, boolean last) {
    CpuBatch batch = job.batch();
    int node = batch.getNodeRow(step, sequence);
    double weight = batch.sequence(sequence).weight(step);
    double term = 0;
    int evaluation = firstEvaluations[receiver];
    int end = getEndRank(receiver, nextType);
    for (int rank = getFirstRank(receiver, nextType); rank < end; rank++) {
      int clock = shares.getClock(rank);
      int pair = receiver * typeCount + clock;
      double logSurvival = evaluations.getLogSurvival(evaluation++);
      double cumulativeHazard = logSurvivals[pair] - logSurvival;
      logSurvivals[pair] = logSurvival;
      term -= shares.getShare(receiver, clock) * cumulativeHazard;
      shareGradient[clock] = weight * cumulativeHazard;
    }
    if (receiver == nextType) {
      term += computeLogHazard(batch, node, receiver);
    }
    HeapBuffer.floats(job.terms())[HeapBuffer.at(job.terms(), node + receiver)] =
        (float) (weight * term);
    Matrix edgeGradient = job.edgeGradient();
    if (edgeGradient != null) {
      backward(receiver, nextType, weight, last ? 0 : batch.sequence(sequence).weight(step + 1));
      shares.backward(
          receiver, shareGradient, job.edges(), edgeGradient, batch.getPairRow(step, sequence));
    }
  }

  /** Also writes each clock's fraction of the hazard to {@link #hazardFractions}. */
  private double computeLogHazard(CpuBatch batch, int node, int receiver) {
    DatasetConstants scale = batch.getConstants();
    double largest = Double.NEGATIVE_INFINITY;
    for (int rank = 0; rank < typeCount; rank++) {
      int clock = shares.getClock(rank);
      hazardFractions[clock] =
          evaluations.computeLogDensity(firstEvaluations[receiver] + rank)
              - logSurvivals[receiver * typeCount + clock]
              - batch.getLogWait(node + clock) * scale.logStd();
      largest = Math.max(largest, hazardFractions[clock]);
    }
    double sum = 0;
    for (int clock = 0; clock < typeCount; clock++) {
      hazardFractions[clock] =
          (shares.getShare(receiver, clock) + MIN_CLOCK_WEIGHT)
              * Math.exp(hazardFractions[clock] - largest);
      sum += hazardFractions[clock];
    }
    for (int clock = 0; clock < typeCount; clock++) {
      hazardFractions[clock] /= sum;
    }
    return largest + Math.log(sum / scale.logStd()) - scale.logMean();
  }

  private void backward(int receiver, int nextType, double weight, double nextWeight) {
    int evaluation = firstEvaluations[receiver];
    int end = getEndRank(receiver, nextType);
    for (int rank = getFirstRank(receiver, nextType); rank < end; rank++) {
      int clock = shares.getClock(rank);
      double share = shares.getShare(receiver, clock);
      double nextShare = clock == nextType ? 0 : nextShares.getShare(receiver, clock);
      double part = 0;
      if (receiver == nextType) {
        part = hazardFractions[clock];
        shareGradient[clock] -= weight * part / (share + MIN_CLOCK_WEIGHT);
      }
      evaluations.differentiate(
          evaluation++,
          (float) (weight * (part - share) + nextWeight * nextShare),
          (float) (-weight * part));
    }
  }

  /**
   * The receiver that fires next evaluates every clock, since each has at least {@code
   * MIN_CLOCK_WEIGHT}.
   */
  private int getFirstRank(int receiver, int nextType) {
    return receiver == nextType ? 0 : shares.getFirstRank(receiver);
  }

  private int getEndRank(int receiver, int nextType) {
    return receiver == nextType ? typeCount : shares.getOwnRank(receiver) + 1;
  }
}
