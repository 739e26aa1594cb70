package tempograph.compute.kernel;

import tempograph.compute.kernel.dense.Matrix;

/** Row-wise losses. */
public interface LossKernels {
  /** The columns of a row of targets. */
  int TARGET_COLUMNS = 3;

  /** The upper clamp on {@code level} and {@code slope * wait} in {@link Loss#GOMPERTZ}. */
  float EXPONENT_BOUND = 30;

  /**
   * Replaces each row of {@code outputs} with the gradient of its loss, times the row's weight.
   *
   * @param targets for each row: the next event's type, or -1 if there is none; the wait; the
   *     weight. A row whose weight is zero gets zeros
   */
  void computeGradient(Loss loss, Matrix outputs, Matrix targets);

  /** The first two are zero in a row without a next event. */
  enum Loss {
    /** The outputs are logits of the types. The loss is the cross-entropy. */
    CATEGORY,
    /** One output: {@code (output - wait)^2}. */
    SQUARE,
    /**
     * Minus the log-likelihood of the wait under the rate {@code exp(level + slope * t)}. The
     * outputs are the level and the slope; with the level alone, the slope is zero.
     */
    GOMPERTZ
  }
}
