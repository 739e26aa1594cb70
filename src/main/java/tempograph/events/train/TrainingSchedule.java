package tempograph.events.train;

import tempograph.events.TrainOptions;
import tempograph.nn.AdamStep;

/**
 * Adam with cosine decay, and early stopping on the validation NLL. The schedule depends only on
 * the number of completed steps, so a resumed run and a cluster's workers need no other state.
 *
 * @param eventCount the scored events of an epoch, in the batches of one worker
 * @param maxEpochCount the maximum number of epochs
 */
record TrainingSchedule(
    TrainOptions options,
    TrainingPhase phase,
    int stepsPerEpoch,
    double eventCount,
    int maxEpochCount) {
  static final double EDGE_BIAS_RATE = 0.07;

  /** A first training with fewer steps raises that rate, or false edges are not pruned in time. */
  private static final double EDGE_BIAS_STEPS = 640;

  static final double MAX_NORM = 1.5;

  /**
   * A smaller hidden size takes a higher learning rate, which is stable only with tight gradient
   * clipping.
   */
  private static final double RATE_TIMES_HIDDEN = 0.384;

  private static final double MIN_LEARNING_RATE = 3e-3;
  private static final double MAX_LEARNING_RATE = 12e-3;

  /** The maximum EMA decay per epoch. It falls with the learning rate. */
  private static final double MAX_EMA_DECAY = 0.7;

  private static final int MAX_EPOCHS = 32;
  private static final int MIN_EPOCHS = 3;

  /** Limits the epochs of a very large log to about this many training events. */
  private static final double EVENT_BUDGET = 20e6;

  private static final int MAX_EPOCHS_WITHOUT_IMPROVEMENT = 8;

  /**
   * The sparsity penalty is 0 at first, so that the decoder learns to use edges before any are
   * pruned.
   */
  private static final int SPARSITY_WARMUP_EPOCHS = 2;

  /** The learning rate from trained weights, relative to the initial one. */
  private static final double CONTINUED_RATE_FACTOR = 0.3;

  /**
   * The rate rises over this many steps. Adam's first steps have its full size in every direction,
   * and its first bases come from few gradients.
   */
  private static final int WARMUP_STEPS = 20;

  /** Of a first training, which has no weights to preserve. */
  private static final double MAX_WARMUP_FRACTION = 0.04;

  private static final int MAX_UPDATE_EPOCHS_WITHOUT_IMPROVEMENT = 3;

  /** The optimiser's bases are kept for this many steps at first. */
  private static final int MIN_BASIS_STEPS = 5;

  /** Later they are kept for this fraction of the completed steps, since a GPU waits for them. */
  private static final double BASIS_STEP_FRACTION = 0.05;

  static TrainingSchedule of(
      TrainOptions options, TrainingPhase phase, int stepsPerEpoch, double eventCount) {
    if (eventCount == 0) {
      throw new IllegalArgumentException("The training part has no events");
    }
    int maxEpochCount =
        options.epochs() != TrainOptions.AUTO
            ? options.epochs()
            : Math.clamp(Math.round(EVENT_BUDGET / eventCount), MIN_EPOCHS, MAX_EPOCHS);
    return new TrainingSchedule(options, phase, stepsPerEpoch, eventCount, maxEpochCount);
  }

  long getMaxStepCount() {
    return (long) maxEpochCount * stepsPerEpoch;
  }

  /** The 0-based epoch of the step after {@code completedSteps}. */
  int getEpochIndex(long completedSteps) {
    return (int) (completedSteps / stepsPerEpoch);
  }

  AdamStep createAdamStep(long completedSteps) {
    double warmupSteps =
        phase == TrainingPhase.INITIAL
            ? Math.min(WARMUP_STEPS, MAX_WARMUP_FRACTION * getMaxStepCount())
            : WARMUP_STEPS;
    double decay =
        getCosineFactor(completedSteps) * Math.min(1, (completedSteps + 1) / warmupSteps);
    if (phase != TrainingPhase.INITIAL) {
      decay *= CONTINUED_RATE_FACTOR;
    }
    // Normalizing by each batch's own event count would overweight batches with few events.
    double gradientScale = stepsPerEpoch / eventCount;
    return new AdamStep(
        completedSteps + 1,
        gradientScale,
        MAX_NORM,
        decay
            * (options.learningRate() == TrainOptions.AUTO
                ? getPeakLearningRate(options.hidden()) * getLongEpochFactor()
                : options.learningRate()),
        getEdgeBiasRate() * decay);
  }

  /** Many steps at the full rate make training unstable. */
  private double getLongEpochFactor() {
    return Math.clamp(Math.sqrt((double) BatchSampler.STEPS_PER_EPOCH / stepsPerEpoch), 0.5, 1);
  }

  private double getEdgeBiasRate() {
    return phase == TrainingPhase.INITIAL
        ? EDGE_BIAS_RATE * Math.clamp(Math.sqrt(EDGE_BIAS_STEPS / getMaxStepCount()), 1, 2)
        : EDGE_BIAS_RATE;
  }

  /** Whether the bases are updated once the completed steps go from {@code from} to {@code to}. */
  static boolean isBasisUpdateDue(long from, long to) {
    return from == 0 || getBasisIndex(from) != getBasisIndex(to);
  }

  private static int getBasisIndex(long completedSteps) {
    return (int)
        (Math.log1p(completedSteps * BASIS_STEP_FRACTION / MIN_BASIS_STEPS) / BASIS_STEP_FRACTION);
  }

  static double getPeakLearningRate(int hiddenSize) {
    return Math.clamp(RATE_TIMES_HIDDEN / hiddenSize, MIN_LEARNING_RATE, MAX_LEARNING_RATE);
  }

  private double getCosineFactor(long completedSteps) {
    return (1 + Math.cos(Math.PI * completedSteps / getMaxStepCount())) / 2;
  }

  /** The EMA decay after the 1-based {@code epoch}. */
  double getEmaDecay(int epoch) {
    return Math.min(
        (epoch - 1.0) / (epoch + 2), MAX_EMA_DECAY * getCosineFactor((long) epoch * stepsPerEpoch));
  }

  double getSparsity(long completedSteps) {
    return phase == TrainingPhase.INITIAL && getEpochIndex(completedSteps) < SPARSITY_WARMUP_EPOCHS
        ? 0
        : options.sparsity();
  }

  /** {@code epoch} and {@code bestEpoch} are 1-based. */
  boolean shouldStop(int epoch, int bestEpoch) {
    int limit =
        phase == TrainingPhase.UPDATE
            ? MAX_UPDATE_EPOCHS_WITHOUT_IMPROVEMENT
            : MAX_EPOCHS_WITHOUT_IMPROVEMENT;
    return epoch >= maxEpochCount || epoch - bestEpoch >= limit;
  }
}
