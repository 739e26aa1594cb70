package tempograph.compute.cpu.loops;

import tempograph.math.NormalTail;

/** The loops of the inference kernels, in scalar form. */
public class InferenceLoops {
  /** The mixtures in a block of {@link MixtureBlocks}. */
  public int getLaneCount() {
    return 4;
  }

  /**
   * Writes the survivals and densities of {@code count} evaluations; returns the least survival.
   */
  float evaluateMixtures(MixtureBlocks blocks, int count) {
    float[] parameters = blocks.parameters;
    int size = blocks.sectionSize;
    float minimum = 1;
    for (int result = 0; result < count * blocks.width; result++) {
      int evaluation = result / blocks.width;
      int first = 4 * size * blocks.blockIndices[evaluation] + result % blocks.width;
      float logWait = blocks.logWaits[blocks.waitOffsets[evaluation] + result % blocks.width];
      double survival = 0;
      double density = 0;
      double weightSum = 0;
      for (int index = first; index < first + size; index += blocks.width) {
        double precision = parameters[index + 2 * size];
        double weight = parameters[index + 3 * size];
        double score = (logWait - parameters[index + size]) * precision;
        double gaussian = Math.exp(-score * score / 2);
        double tail = gaussian * NormalTail.computeScaledTail(score);
        survival += weight * (score < 0 ? 1 - tail : tail);
        density += weight * precision * gaussian;
        weightSum += weight;
      }
      blocks.survivals[result] = (float) (survival / weightSum);
      blocks.densities[result] = (float) (NormalTail.DENSITY_AT_ZERO * density / weightSum);
      minimum = Math.min(minimum, blocks.survivals[result]);
    }
    return minimum;
  }

  /** As {@link #evaluateMixtures}, without densities, and with a relative error of up to 2e-6. */
  float approximateSurvivals(MixtureBlocks blocks, int count) {
    return evaluateMixtures(blocks, count);
  }

  /**
   * Writes each lane's cumulative hazard over a step, from the {@code count} evaluations of one
   * receiver's clocks, newest first.
   */
  public void accumulateHazards(MixtureBlocks blocks, int count, LaneClocks clocks) {
    for (int lane = 0; lane < blocks.width; lane++) {
      float remainingWeight = 1;
      float sum = 0;
      for (int evaluation = 0; evaluation < count; evaluation++) {
        int index = blocks.blockIndices[evaluation] * blocks.width + lane;
        int result = evaluation * blocks.width + lane;
        float share = remainingWeight * clocks.edges[index];
        remainingWeight *= 1 - clocks.edges[index];
        sum += share * (clocks.logSurvivals[index] - blocks.logSurvivals[result]);
        clocks.logSurvivals[index] = blocks.logSurvivals[result];
      }
      clocks.cumulativeHazards[lane] = sum;
    }
  }
}
