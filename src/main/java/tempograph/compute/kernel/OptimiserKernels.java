package tempograph.compute.kernel;

import tempograph.compute.kernel.dense.Matrix;

/** Clipped Adam over one flat buffer. */
public interface OptimiserKernels {
  float FIRST_DECAY = 0.9f;
  float SECOND_DECAY = 0.99f;
  float EPSILON = 1e-8f;

  // The rows of the state.
  int WEIGHTS = 0;
  int GRADIENT = 1;
  int FIRST_MOMENT = 2;
  int SECOND_MOMENT = 3;

  /**
   * Takes one step and clears the gradient. With the {@link Setting}s in capitals:
   *
   * <pre>
   * g = gradient * GRADIENT_SCALE;  g *= min(1, MAX_NORM / (norm(g) + 1e-6))
   * first += (1 - FIRST_DECAY) * (g - first);  second += (1 - SECOND_DECAY) * (g * g - second)
   * weight -= RATE * first / (sqrt(second) * SECOND_CORRECTION + EPSILON)
   * </pre>
   *
   * If the norm is not finite, only the gradient is cleared.
   *
   * @param state four contiguous rows: the weights, their gradient, and the two moments
   * @param tailStart the index from which weights use {@code TAIL_RATE} instead of {@code RATE}
   * @param settings one value per {@link Setting}, on the device so that they can change between
   *     replays
   */
  void adam(Matrix state, int tailStart, Matrix settings);

  /** The order of the settings. Both rates include the first moment's bias correction. */
  enum Setting {
    GRADIENT_SCALE,
    MAX_NORM,
    RATE,
    TAIL_RATE,
    SECOND_CORRECTION;

    /** The index of this setting in {@code settings}. */
    @SuppressWarnings("EnumOrdinal") // The order is the layout that kernels read.
    public int index() {
      return ordinal();
    }
  }
}
