package tempograph.compute.cpu;

import java.util.Arrays;
import tempograph.compute.cpu.loops.ElementLoops;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MixtureLoops;
import tempograph.math.ArrayMath;
import tempograph.math.NormalTail;

/**
 * Evaluations of mixtures at their clocks' waits. They are gathered first and computed together, so
 * that the costly loops are long. Waits are standardised logs.
 */
public final class MixtureEvaluations {
  /** Below this, sums of plain floats may have lost components, and are recomputed in log space. */
  private static final float MIN_ACCURATE_SUM = 1e-10f;

  /** Logarithms are taken in whole vectors, since a few spare ones cost less than a scalar one. */
  private static final int LOG_STRIDE = 16;

  public final MixtureState mixtures;

  /** Each has a value per evaluation and component. */
  public final float[] scores;

  /** The component's weight times its survival. */
  public final float[] tails;

  /** Its weight times {@code exp(-score * score / 2)}. */
  public final float[] gaussians;

  /** That over its deviation. */
  public final float[] densities;

  /** Each has a value per evaluation. An offset is that of its mixture. */
  public final int[] offsets;

  public final float[] logWaits;
  public final float[] tailSums;

  /** The gradient of the log survival over the tail sum, and that of the log density likewise. */
  public final float[] survivalGradients;

  public final float[] densityGradients;

  /** The sum of those two gradients. */
  public final float[] totalGradients;

  public int count;

  private final MixtureLoops loops;
  private final ElementLoops elements;
  private final int components;
  private final float[] logTailSums;
  private final float[] densitySums;

  MixtureEvaluations(MixtureState mixtures, int capacity, LoopSet loops) {
    this.mixtures = mixtures;
    this.loops = loops.mixtures();
    elements = loops.elements();
    components = mixtures.components;
    scores = HeapBuffer.allocate((long) capacity * components);
    tails = HeapBuffer.allocate(scores.length);
    gaussians = HeapBuffer.allocate(scores.length);
    densities = HeapBuffer.allocate(scores.length);
    offsets = new int[capacity];
    logWaits = new float[capacity];
    tailSums = new float[capacity + LOG_STRIDE];
    logTailSums = new float[tailSums.length];
    survivalGradients = new float[capacity];
    densityGradients = new float[capacity];
    totalGradients = new float[capacity];
    densitySums = new float[capacity];
  }

  void clear() {
    count = 0;
  }

  /** Appends an evaluation. Its index is the previous {@link #count}. */
  void add(int clock, int receiver, float logWait) {
    offsets[count] = mixtures.getOffset(clock, receiver);
    densitySums[count] = 1;
    logWaits[count] = logWait;
    tailSums[count] = 0;
    count++;
  }

  void compute() {
    loops.computeScores(this, 0);
    elements.exp(gaussians, 0, -0.5f, gaussians, 0, count * components);
    loops.computeTails(this, 0, count * components);
    loops.applyWeights(this, 0);
    elements.log(tailSums, logTailSums, 0, Math.ceilDiv(count, LOG_STRIDE) * LOG_STRIDE);
  }

  /** Call once per evaluation. */
  double getLogSurvival(int evaluation) {
    return tailSums[evaluation] >= MIN_ACCURATE_SUM
        ? logTailSums[evaluation]
        : computeSurvivalInLogSpace(evaluation);
  }

  private double computeSurvivalInLogSpace(int evaluation) {
    int index = evaluation * components;
    double[] logs = computeLogWeights(evaluation);
    for (int i = 0; i < components; i++) {
      logs[i] += NormalTail.computeLogTail(scores[index + i]);
    }
    double logSurvival = normalise(logs, tails, index);
    for (int i = 0; i < components; i++) {
      double score = scores[index + i];
      gaussians[index + i] =
          tails[index + i]
              * (float) Math.exp(-score * score / 2 - NormalTail.computeLogTail(score));
    }
    tailSums[evaluation] = 1;
    return logSurvival;
  }

  /** The log density of the standardised log wait. Call at most once per evaluation. */
  double computeLogDensity(int evaluation) {
    int index = evaluation * components;
    float sum = loops.sum(densities, index, index + components);
    if (sum >= MIN_ACCURATE_SUM) {
      densitySums[evaluation] = sum;
      return Math.log(sum) - NormalTail.LOG_ROOT_TWO_PI;
    }
    double[] logs = computeLogWeights(evaluation);
    for (int i = 0; i < components; i++) {
      double score = scores[index + i];
      logs[i] += Math.log(mixtures.precisions[offsets[evaluation] + i]) - score * score / 2;
    }
    return normalise(logs, densities, index) - NormalTail.LOG_ROOT_TWO_PI;
  }

  /** Requests the gradient of {@code bySurvival * logSurvival + byDensity * logDensity}. */
  void differentiate(int evaluation, float bySurvival, float byDensity) {
    survivalGradients[evaluation] = bySurvival / tailSums[evaluation];
    densityGradients[evaluation] = byDensity / densitySums[evaluation];
    totalGradients[evaluation] = bySurvival + byDensity;
  }

  /** Adds to the mixtures' gradients, once every evaluation has been differentiated. */
  void backward() {
    loops.backward(this, 0);
  }

  private double[] computeLogWeights(int evaluation) {
    double[] logs = new double[components];
    Arrays.setAll(logs, i -> mixtures.logits[offsets[evaluation] + i]);
    double logSum = logSumExp(logs);
    Arrays.setAll(logs, i -> logs[i] - logSum);
    return logs;
  }

  /** Writes each term's share of the sum, and returns the sum's logarithm. */
  private static double normalise(double[] logs, float[] shares, int index) {
    double logSum = logSumExp(logs);
    for (int i = 0; i < logs.length; i++) {
      shares[index + i] = (float) Math.exp(logs[i] - logSum);
    }
    return logSum;
  }

  private static double logSumExp(double[] logs) {
    return ArrayMath.applySoftmax(logs.clone());
  }
}
