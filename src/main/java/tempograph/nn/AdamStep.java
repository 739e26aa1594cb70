package tempograph.nn;

import static tempograph.compute.kernel.OptimiserKernels.FIRST_DECAY;
import static tempograph.compute.kernel.OptimiserKernels.SECOND_DECAY;

import tempograph.compute.kernel.OptimiserKernels;
import tempograph.compute.kernel.OptimiserKernels.Setting;

/**
 * One step of clipped Adam.
 *
 * @param number counts from 1
 * @param gradientScale turns the summed gradient into that of the loss
 * @param tailRate the learning rate of the parameters from the tail offset on
 */
public record AdamStep(
    long number, double gradientScale, double maxNorm, double rate, double tailRate) {
  /** Per unit of the rate. Without it, the activations of a long run grow until it is unstable. */
  static final double WEIGHT_DECAY = 0.02;

  /** The setting that holds the weights' relative change by decay. */
  static final int DECAY_INDEX = Setting.values().length;

  public static final int SETTING_COUNT = DECAY_INDEX + 1;

  /** The values that {@link OptimiserKernels#adam} reads, and then the decay. */
  public float[] toSettings() {
    double firstCorrection = 1 / (1 - Math.pow(FIRST_DECAY, (double) number));
    float[] settings = new float[SETTING_COUNT];
    settings[Setting.GRADIENT_SCALE.index()] = (float) gradientScale;
    settings[Setting.MAX_NORM.index()] = (float) maxNorm;
    settings[Setting.RATE.index()] = (float) (rate * firstCorrection);
    settings[Setting.TAIL_RATE.index()] = (float) (tailRate * firstCorrection);
    settings[Setting.SECOND_CORRECTION.index()] =
        (float) (1 / Math.sqrt(1 - Math.pow(SECOND_DECAY, (double) number)));
    settings[DECAY_INDEX] = (float) (-rate * WEIGHT_DECAY);
    return settings;
  }
}
