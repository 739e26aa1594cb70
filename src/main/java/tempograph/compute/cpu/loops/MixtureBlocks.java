package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.ElementLoops.EXP_BOUND;
import static tempograph.compute.kernel.LikelihoodKernels.LOG_DEVIATION_BOUND;

import java.util.Arrays;
import tempograph.math.NormalTail;

/**
 * Normal mixtures in blocks of one mixture per vector lane, so that evaluating them needs no sum
 * across lanes. A block has four sections, each indexed by component and lane: logits, means,
 * precisions and unnormalized weights.
 *
 * <p>An <em>evaluation</em> is one block at one vector of standardized log waits. Its results are
 * at the indices {@code evaluation * width + lane}.
 */
public final class MixtureBlocks {
  /** A float sum below this may have lost components, so it is recomputed in log space. */
  static final float MIN_ACCURATE_SUM = 1e-10f;

  public final int width;
  final int sectionSize;
  final float[] parameters;

  /** For each evaluation, the index of its block, and the offset of its {@link #logWaits}. */
  public final int[] blockIndices;

  public final int[] waitOffsets;
  public final float[] logWaits;
  final float[] survivals;
  public final float[] logSurvivals;
  final float[] densities;

  private final int componentCount;
  private final LoopSet loops;

  public MixtureBlocks(int blockCount, int evaluationCount, int componentCount, LoopSet loops) {
    this.componentCount = componentCount;
    this.loops = loops;
    width = loops.inference().getLaneCount();
    sectionSize = componentCount * width;
    parameters = HeapBuffer.allocate(4L * sectionSize * blockCount);
    blockIndices = new int[evaluationCount];
    waitOffsets = new int[evaluationCount];
    logWaits = new float[evaluationCount * width];
    survivals = new float[logWaits.length];
    logSurvivals = new float[logWaits.length];
    densities = new float[logWaits.length];
  }

  /** Copies a row of raw parameters into a lane. All lanes are set before {@link #decodeBlock}. */
  public void setLane(int block, int lane, float[] raw, int rawOffset) {
    int target = 4 * sectionSize * block + lane;
    for (int column = 0; column < 3 * componentCount; column++, target += width) {
      parameters[target] = raw[rawOffset + column];
    }
  }

  /** Turns the raw parameters of a block into precisions and weights. */
  public void decodeBlock(int block) {
    ElementLoops elements = loops.elements();
    int logits = 4 * sectionSize * block;
    int precisions = logits + 2 * sectionSize;
    if (elements.findMaxMagnitude(parameters, logits, sectionSize) > EXP_BOUND / 2) {
      centerLogits(logits);
    }
    elements.exp(parameters, logits, 1, parameters, logits + 3 * sectionSize, sectionSize);
    elements.exp(
        parameters, precisions, -2 / LOG_DEVIATION_BOUND, parameters, precisions, sectionSize);
    loops.mixtures().tanh(parameters, precisions, precisions + sectionSize);
    elements.exp(parameters, precisions, -LOG_DEVIATION_BOUND, parameters, precisions, sectionSize);
  }

  private void centerLogits(int offset) {
    for (int first = offset; first < offset + width; first++) {
      float maximum = Float.NEGATIVE_INFINITY;
      for (int index = first; index < offset + sectionSize; index += width) {
        maximum = Math.max(maximum, parameters[index]);
      }
      for (int index = first; index < offset + sectionSize; index += width) {
        parameters[index] -= maximum;
      }
    }
  }

  /**
   * Computes the first {@code count} evaluations.
   *
   * @param withDensities is needed for hazards. Without it, survivals are less accurate but faster
   */
  public void evaluate(int count, boolean withDensities) {
    float minimum =
        withDensities
            ? loops.inference().evaluateMixtures(this, count)
            : loops.inference().approximateSurvivals(this, count);
    loops.elements().log(survivals, logSurvivals, 0, count * width);
    if (!(minimum >= MIN_ACCURATE_SUM)) {
      for (int result = 0; result < count * width; result++) {
        if (!(survivals[result] >= MIN_ACCURATE_SUM)) {
          logSurvivals[result] = (float) computeLogSurvival(result, getLogWait(result));
        }
      }
    }
  }

  /** The hazard of the standardized log wait. It may underflow. */
  public double getHazard(int result) {
    float survival = survivals[result];
    float density = densities[result];
    return survival >= 1e-3f || (survival >= MIN_ACCURATE_SUM && density >= MIN_ACCURATE_SUM)
        ? density / survival
        : Math.exp(computeLogHazard(result));
  }

  /** The logarithm of {@link #getHazard}, without underflow. */
  public double getLogHazard(int result) {
    return survivals[result] >= MIN_ACCURATE_SUM && densities[result] >= MIN_ACCURATE_SUM
        ? Math.log(densities[result] / survivals[result])
        : computeLogHazard(result);
  }

  private double computeLogHazard(int result) {
    double logWait = getLogWait(result);
    return computeLogSum(result, logWait, true) - computeLogSum(result, logWait, false);
  }

  /** The log survival of a result's mixture at another wait, in double precision. */
  public double computeLogSurvival(int result, double logWait) {
    int first = getLaneOffset(result);
    double sum = 0;
    double weightSum = 0;
    for (int index = first; index < first + sectionSize; index += width) {
      double score = computeScore(index, logWait);
      double tail = NormalTail.computeOuterTail(score);
      sum += parameters[index + 3 * sectionSize] * (score < 0 ? 1 - tail : tail);
      weightSum += parameters[index + 3 * sectionSize];
    }
    return sum >= MIN_ACCURATE_SUM * weightSum
        ? Math.log(sum / weightSum)
        : computeLogSum(result, logWait, false) - Math.log(weightSum);
  }

  /** The logarithm of the unnormalized density or survival. */
  private double computeLogSum(int result, double logWait, boolean ofDensity) {
    int first = getLaneOffset(result);
    double maximum = Double.NEGATIVE_INFINITY;
    for (int index = first; index < first + sectionSize; index += width) {
      maximum = Math.max(maximum, computeExponent(index, logWait, ofDensity));
    }
    double sum = 0;
    for (int index = first; index < first + sectionSize; index += width) {
      double score = computeScore(index, logWait);
      double factor =
          ofDensity
              ? NormalTail.DENSITY_AT_ZERO * parameters[index + 2 * sectionSize]
              : score > 0
                  ? NormalTail.computeScaledTail(score)
                  : 1 - NormalTail.computeOuterTail(score);
      sum += factor * Math.exp(computeExponent(index, logWait, ofDensity) - maximum);
    }
    return maximum + Math.log(sum);
  }

  private double computeExponent(int index, double logWait, boolean ofDensity) {
    double score = computeScore(index, logWait);
    return parameters[index] - (ofDensity || score > 0 ? score * score / 2 : 0);
  }

  private double computeScore(int index, double logWait) {
    return (logWait - parameters[index + sectionSize]) * parameters[index + 2 * sectionSize];
  }

  private int getLaneOffset(int result) {
    return 4 * sectionSize * blockIndices[result / width] + result % width;
  }

  private float getLogWait(int result) {
    return logWaits[waitOffsets[result / width] + result % width];
  }

  /** Sets every lane of the log waits from {@code offset}. */
  public void broadcastLogWait(int offset, float logWait) {
    Arrays.fill(logWaits, offset, offset + width, logWait);
  }
}
