package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.ElementLoops.EXP_BOUND;
import static tempograph.compute.cpu.loops.ElementLoops.FLUSH;

import tempograph.compute.cpu.MixtureEvaluations;
import tempograph.compute.cpu.MixtureState;
import tempograph.math.NormalTail;

/**
 * Loops over mixtures. Those that take {@link MixtureEvaluations} run over all of them, since one
 * alone is too short, and over the components from {@code from} on.
 */
public class MixtureLoops {
  /** Writes the scores, and their squares in place of the gaussians. */
  public void computeScores(MixtureEvaluations evaluations, int from) {
    MixtureState mixtures = evaluations.mixtures;
    for (int evaluation = 0; evaluation < evaluations.count; evaluation++) {
      for (int column = from; column < mixtures.components; column++) {
        int index = evaluation * mixtures.components + column;
        int mixture = evaluations.offsets[evaluation] + column;
        float score =
            (evaluations.logWaits[evaluation] - mixtures.means[mixture])
                * mixtures.precisions[mixture];
        evaluations.scores[index] = score;
        evaluations.gaussians[index] = score * score;
      }
    }
  }

  /**
   * Writes the unweighted tails of all evaluations. Gaussians whose exponent was clamped become
   * zero.
   */
  public void computeTails(MixtureEvaluations evaluations, int from, int count) {
    for (int i = from; i < count; i++) {
      float score = evaluations.scores[i];
      float gaussian = score * score > 2 * EXP_BOUND ? 0 : evaluations.gaussians[i];
      float beyond = gaussian * (float) NormalTail.computeScaledTail(score);
      evaluations.gaussians[i] = gaussian;
      evaluations.tails[i] = score < 0 ? 1 - beyond : beyond;
    }
  }

  /** Weights the tails and gaussians, writes the densities, and adds the tails to their sums. */
  public void applyWeights(MixtureEvaluations evaluations, int from) {
    MixtureState mixtures = evaluations.mixtures;
    for (int evaluation = 0; evaluation < evaluations.count; evaluation++) {
      for (int column = from; column < mixtures.components; column++) {
        int index = evaluation * mixtures.components + column;
        int mixture = evaluations.offsets[evaluation] + column;
        evaluations.tails[index] *= mixtures.weights[mixture];
        evaluations.gaussians[index] *= mixtures.weights[mixture];
        evaluations.densities[index] = evaluations.gaussians[index] * mixtures.precisions[mixture];
        evaluations.tailSums[evaluation] += evaluations.tails[index];
      }
    }
  }

  /** Adds to the mixtures' gradients. */
  public void backward(MixtureEvaluations evaluations, int from) {
    MixtureState mixtures = evaluations.mixtures;
    for (int evaluation = 0; evaluation < evaluations.count; evaluation++) {
      for (int column = from; column < mixtures.components; column++) {
        int index = evaluation * mixtures.components + column;
        int mixture = evaluations.offsets[evaluation] + column;
        float survivalGradient = evaluations.survivalGradients[evaluation];
        float score = evaluations.scores[index];
        float density = evaluations.densityGradients[evaluation] * evaluations.densities[index];
        float shift =
            survivalGradient * NormalTail.DENSITY_AT_ZERO * evaluations.gaussians[index]
                + density * score;
        mixtures.logitGradient[mixture] +=
            survivalGradient * evaluations.tails[index]
                + density
                - evaluations.totalGradients[evaluation] * mixtures.weights[mixture];
        mixtures.meanGradient[mixture] += shift * mixtures.precisions[mixture];
        mixtures.logDeviationGradient[mixture] += shift * score - density;
      }
    }
  }

  /** Moves a mixture's gradient onto the raw values that it came from, at {@code rawOffset}. */
  public void transferGradient(
      MixtureState mixtures, int mixture, int from, float[] raw, int rawOffset) {
    int components = mixtures.components;
    for (int i = from; i < components; i++) {
      int index = mixture + i;
      float slope = 1 - mixtures.tanhs[index] * mixtures.tanhs[index];
      raw[rawOffset + i] += mixtures.logitGradient[index] + FLUSH - FLUSH;
      raw[rawOffset + components + i] += mixtures.meanGradient[index] + FLUSH - FLUSH;
      raw[rawOffset + 2 * components + i] +=
          mixtures.logDeviationGradient[index] * slope + FLUSH - FLUSH;
      mixtures.logitGradient[index] = 0;
      mixtures.meanGradient[index] = 0;
      mixtures.logDeviationGradient[index] = 0;
    }
  }

  public float sum(float[] values, int from, int end) {
    float sum = 0;
    for (int i = from; i < end; i++) {
      sum += values[i];
    }
    return sum;
  }

  public void scale(float[] values, int from, int end, float factor) {
    for (int i = from; i < end; i++) {
      values[i] *= factor;
    }
  }

  /** Turns {@code exp(-2x)} into {@code tanh(x)}. */
  public void tanh(float[] values, int from, int end) {
    for (int i = from; i < end; i++) {
      values[i] = 2 / (1 + values[i]) - 1;
    }
  }
}
