package tempograph.compute.cpu.inference;

import static tempograph.compute.kernel.LikelihoodKernels.MIN_CLOCK_WEIGHT;

import tempograph.compute.Clocks;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MixtureBlocks;
import tempograph.compute.kernel.inference.HazardFunction;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.math.ArrayMath;

/**
 * The hazards of one step. A <em>term</em> is one receiver's share of one clock. Its mixture takes
 * a lane of a {@link MixtureBlocks}, so that a call evaluates all terms in one vector loop.
 */
final class MixtureHazards implements HazardFunction {
  /** Below this total, cumulative hazards are recomputed in double precision. */
  static final double MIN_FLOAT_TOTAL = 5e-3;

  /** If a rate times the wait is below this, the rate is recomputed in log space. */
  static final double MIN_LINEAR_RATE = 3e-7;

  /** A smaller share adds less to a cumulative hazard than rounding does. */
  private static final double MIN_SHARE = 1e-14;

  /** The cumulative hazards without the double-precision fallback: accurate to about 2e-6. */
  final HazardFunction inSinglePrecision =
      new HazardFunction() {
        @Override
        public void computeCumulativeHazards(double wait, double[] byType) {
          evaluateTerms(wait, false);
          sumInSinglePrecision(byType);
        }

        @Override
        public void computeLogRates(double wait, double[] byType) {
          MixtureHazards.this.computeLogRates(wait, byType);
        }
      };

  private final DatasetConstants scale;
  private final Clocks clocks;
  private final int typeCount;
  private final int parameterCount;
  private final MixtureBlocks blocks;

  /** One block, for the clocks that only {@link #computeLogRate} evaluates. */
  private final MixtureBlocks spareBlock;

  // By rank.
  private final int[] senders;
  private final int[] parameterOffsets;
  private final double[] ages;
  private final double[] logAges;

  /** The first term of each receiver, and then the number of terms. */
  private final int[] firstTerms;

  // By term.
  private final int[] termRanks;
  private final float[] termShares;
  private final float[] startLogSurvivals;
  private final double[] preciseStartLogSurvivals;

  private float[] raw = {};
  private int rawStride;
  private float[] edges = {};
  private int edgeOffset;
  private int clockCount;
  private int blockCount;
  private boolean hasPreciseStarts;

  /** The wait of the latest evaluation, if it has densities, or else NaN. */
  private double evaluatedWait;

  MixtureHazards(DatasetConstants scale, Clocks clocks, int componentCount, LoopSet loops) {
    this.scale = scale;
    this.clocks = clocks;
    typeCount = scale.typeCount();
    parameterCount = 3 * componentCount;
    int maxBlocks = Math.ceilDiv(typeCount * (typeCount + 1) / 2, loops.inference().getLaneCount());
    blocks = new MixtureBlocks(maxBlocks, maxBlocks, componentCount, loops);
    spareBlock = new MixtureBlocks(1, 1, componentCount, loops);
    for (int block = 0; block < maxBlocks; block++) {
      blocks.blockIndices[block] = block;
      blocks.waitOffsets[block] = block * blocks.width;
    }
    senders = new int[typeCount];
    parameterOffsets = new int[typeCount];
    ages = new double[typeCount];
    logAges = new double[typeCount];
    firstTerms = new int[typeCount + 1];
    termRanks = new int[maxBlocks * blocks.width];
    termShares = new float[termRanks.length];
    startLogSurvivals = new float[termRanks.length];
    preciseStartLogSurvivals = new double[termRanks.length];
  }

  boolean matches(DatasetConstants otherScale, Clocks otherClocks, int otherParameterCount) {
    return scale.equals(otherScale)
        && clocks == otherClocks
        && parameterCount == otherParameterCount;
  }

  /** Sets the raw mixture parameters that {@link #loadStep} reads, a row per receiver. */
  void setParameters(float[] values, int rowStride) {
    raw = values;
    rawStride = rowStride;
  }

  /**
   * Loads the step whose waits count from {@code origin}.
   *
   * @param offsetsByType where the parameters of each type's clock start
   * @param graphOffset where the step's edges start in {@code graphs}
   */
  void loadStep(
      ClockOrder order, double origin, int[] offsetsByType, float[] graphs, int graphOffset) {
    edges = graphs;
    edgeOffset = graphOffset;
    clockCount = Math.min(order.firedCount + 1, typeCount);
    for (int rank = 0; rank < typeCount; rank++) {
      senders[rank] = order.senders[rank];
      parameterOffsets[rank] = offsetsByType[senders[rank]];
      ages[rank] = origin - order.startTimes[senders[rank]];
    }
    int termCount = 0;
    for (int receiver = 0; receiver < typeCount; receiver++) {
      double remainingWeight = 1;
      for (int rank = 0; remainingWeight > 0 && rank < clockCount; rank++) {
        // The last clock is the receiver's own, or the one that all unfired types share.
        double edge = rank == clockCount - 1 ? 1 : getEdge(receiver, senders[rank]);
        if (!(remainingWeight * edge < MIN_SHARE)) {
          termRanks[termCount] = rank;
          termShares[termCount] = (float) (remainingWeight * edge);
          loadTerm(termCount++, rank, receiver);
        }
        remainingWeight *= 1 - edge;
      }
      firstTerms[receiver + 1] = termCount;
    }
    blockCount = Math.ceilDiv(termCount, blocks.width);
    for (int term = termCount; term < blockCount * blocks.width; term++) {
      termRanks[term] = termRanks[0];
      loadTerm(term, termRanks[0], 0);
    }
    for (int block = 0; block < blockCount; block++) {
      blocks.decodeBlock(block);
    }
    hasPreciseStarts = false;
    evaluatedWait = Double.NaN;
    evaluateTerms(0, true);
    System.arraycopy(blocks.logSurvivals, 0, startLogSurvivals, 0, termCount);
  }

  private void loadTerm(int term, int rank, int receiver) {
    blocks.setLane(
        term / blocks.width,
        term % blocks.width,
        raw,
        parameterOffsets[rank] + receiver * rawStride);
  }

  private double getEdge(int receiver, int sender) {
    if (sender == receiver) {
      return 1;
    }
    return clocks == Clocks.OWN ? 0 : edges[edgeOffset + receiver * typeCount + sender];
  }

  /** A clock of age zero has a log age of minus infinity, and so a survival of 1. */
  private void evaluateTerms(double wait, boolean withDensities) {
    if (wait == evaluatedWait) {
      return;
    }
    evaluatedWait = withDensities ? wait : Double.NaN;
    for (int rank = 0; rank < clockCount; rank++) {
      logAges[rank] = scale.standardise(ages[rank] + wait);
    }
    for (int term = 0; term < blockCount * blocks.width; term++) {
      blocks.logWaits[term] = (float) logAges[termRanks[term]];
    }
    blocks.evaluate(blockCount, withDensities);
  }

  @Override
  public void computeCumulativeHazards(double wait, double[] byType) {
    evaluateTerms(wait, true);
    if (sumInSinglePrecision(byType) < MIN_FLOAT_TOTAL) {
      sumInDoublePrecision(byType);
    }
  }

  private double sumInSinglePrecision(double[] byType) {
    double total = 0;
    for (int receiver = 0; receiver < typeCount; receiver++) {
      float sum = 0;
      for (int term = firstTerms[receiver]; term < firstTerms[receiver + 1]; term++) {
        sum += termShares[term] * (startLogSurvivals[term] - blocks.logSurvivals[term]);
      }
      byType[receiver] = sum < 0 ? 0 : sum;
      total += byType[receiver];
    }
    return total;
  }

  private void sumInDoublePrecision(double[] byType) {
    for (int term = 0; !hasPreciseStarts && term < firstTerms[typeCount]; term++) {
      preciseStartLogSurvivals[term] =
          blocks.computeLogSurvival(term, scale.standardise(ages[termRanks[term]]));
    }
    hasPreciseStarts = true;
    for (int receiver = 0; receiver < typeCount; receiver++) {
      double sum = 0;
      for (int term = firstTerms[receiver]; term < firstTerms[receiver + 1]; term++) {
        double logSurvival = blocks.computeLogSurvival(term, logAges[termRanks[term]]);
        sum += termShares[term] * (preciseStartLogSurvivals[term] - logSurvival);
      }
      byType[receiver] = Math.max(sum, 0);
    }
  }

  @Override
  public void computeLogRates(double wait, double[] byType) {
    evaluateTerms(wait, true);
    for (int receiver = 0; receiver < typeCount; receiver++) {
      double sum = 0;
      for (int term = firstTerms[receiver]; term < firstTerms[receiver + 1]; term++) {
        sum += termShares[term] * blocks.getHazard(term) / (ages[termRanks[term]] + wait);
      }
      double rate = sum / scale.logStd();
      byType[receiver] =
          rate * wait > MIN_LINEAR_RATE && Double.isFinite(rate)
              ? Math.log(rate)
              : computeLogRate(receiver, wait);
    }
  }

  /** Sums over all clocks in log space, each with at least {@code MIN_CLOCK_WEIGHT}. */
  private double computeLogRate(int receiver, double wait) {
    double[] logParts = new double[typeCount];
    double remainingWeight = 1;
    for (int first = 0; first < typeCount; first += spareBlock.width) {
      for (int lane = 0; lane < spareBlock.width; lane++) {
        int rank = Math.min(first + lane, typeCount - 1);
        spareBlock.setLane(0, lane, raw, parameterOffsets[rank] + receiver * rawStride);
        spareBlock.logWaits[lane] = (float) logAges[Math.min(rank, clockCount - 1)];
      }
      spareBlock.decodeBlock(0);
      spareBlock.evaluate(1, true);
      for (int rank = first; rank < Math.min(first + spareBlock.width, typeCount); rank++) {
        double edge = getEdge(receiver, senders[rank]);
        logParts[rank] =
            Math.log(
                    (remainingWeight * edge + MIN_CLOCK_WEIGHT)
                        / ((ages[rank] + wait) * scale.logStd()))
                + spareBlock.getLogHazard(rank - first);
        remainingWeight *= 1 - edge;
      }
    }
    return ArrayMath.applySoftmax(logParts);
  }
}
