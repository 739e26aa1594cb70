package tempograph.compute.kernel;

import tempograph.compute.kernel.dense.Matrix;

/**
 * The elementwise kernels of a network that increases in one input. A <em>dual</em> matrix has the
 * values in the first half of its rows, and their derivatives by that input in the second half.
 */
public interface MonotoneKernels {
  /** The lower clamp on the derivative in {@link #computeHazardGradient}. */
  float MIN_DERIVATIVE = 1e-12f;

  /** {@code out = abs(source)}. */
  void computeMagnitudes(Matrix source, Matrix out);

  /** {@code sourceGradient += outGradient}, negated where {@code source} is negative. */
  void addMagnitudeGradient(Matrix source, Matrix outGradient, Matrix sourceGradient);

  /** Applies tanh to a dual matrix, in place. */
  void applyTanh(Matrix dual);

  /** Replaces the gradient of the result of {@link #applyTanh} with that of its argument. */
  void applyTanhBackward(Matrix result, Matrix gradient);

  /**
   * As {@link LossKernels#computeGradient}, for the NLL of the wait under the cumulative hazard
   * {@code softplus(value)}. {@code dual} has one column. A wait of zero gets zeros.
   */
  void computeHazardGradient(Matrix dual, Matrix targets);
}
