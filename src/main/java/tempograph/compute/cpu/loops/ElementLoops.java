package tempograph.compute.cpu.loops;

import static tempograph.compute.kernel.OptimiserKernels.EPSILON;
import static tempograph.compute.kernel.OptimiserKernels.FIRST_DECAY;
import static tempograph.compute.kernel.OptimiserKernels.SECOND_DECAY;

/** Element-wise loops over {@code count} values. */
public class ElementLoops {
  /** The bound on exponents, which keeps the product of two exponentials a normal float. */
  public static final float EXP_BOUND = 40;

  /** Adding and then subtracting this flushes values that are nearly denormal. */
  static final float FLUSH = 1e-15f;

  /** {@code out = exp(scale * in)}, with the exponent clamped to {@link #EXP_BOUND}. */
  public void exp(float[] in, int inOffset, float scale, float[] out, int outOffset, int count) {
    for (int i = 0; i < count; i++) {
      out[outOffset + i] =
          (float) Math.exp(Math.clamp(scale * in[inOffset + i], -EXP_BOUND, EXP_BOUND));
    }
  }

  /** The logarithms of normal, positive floats. Other values give undefined results. */
  public void log(float[] in, float[] out, int from, int end) {
    for (int i = from; i < end; i++) {
      out[i] = (float) Math.log(in[i]);
    }
  }

  /**
   * Adds {@code rows} rows of {@code in} to one of sums, from column {@code from} to {@code end}.
   */
  public void addRows(MatrixCursor in, int rows, float[] sums, int sumsOffset, int from, int end) {
    for (int row = 0; row < rows; row++) {
      for (int i = from; i < end; i++) {
        sums[sumsOffset + i] += in.values[in.at(row) + i];
      }
    }
  }

  /** The largest magnitude. */
  public float findMaxMagnitude(float[] in, int inOffset, int count) {
    float largest = 0;
    for (int i = 0; i < count; i++) {
      largest = Math.max(largest, Math.abs(in[inOffset + i]));
    }
    return largest;
  }

  /** ELU in place, given the exponentials of the values. */
  public void elu(float[] values, int index, float[] exps, int expsOffset, int count) {
    for (int i = 0; i < count; i++) {
      values[index + i] = Math.max(values[index + i], 0) + (Math.min(exps[expsOffset + i], 1) - 1);
    }
  }

  public void relu(float[] values, int index, int count) {
    for (int i = 0; i < count; i++) {
      values[index + i] = Math.max(values[index + i], 0);
    }
  }

  /** Replaces the outputs of an ELU with the gradient of its inputs. */
  public void eluBackward(
      float[] values, int index, float[] gradient, int gradientOffset, int count) {
    for (int i = 0; i < count; i++) {
      values[index + i] = gradient[gradientOffset + i] * Math.min(values[index + i] + 1, 1);
    }
  }

  /** Replaces the outputs of a ReLU with the gradient of its inputs. */
  public void reluBackward(
      float[] values, int index, float[] gradient, int gradientOffset, int count) {
    for (int i = 0; i < count; i++) {
      values[index + i] = values[index + i] > 0 ? gradient[gradientOffset + i] : 0;
    }
  }

  /** Adam on weights whose gradient and moments follow at multiples of {@code stride}. */
  public void adam(
      float[] state, int index, int stride, int count, float scale, float rate, float correction) {
    for (int i = index; i < index + count; i++) {
      float gradient = state[i + stride] * scale;
      float first = state[i + 2 * stride];
      float second = state[i + 3 * stride];
      first = first + (1 - FIRST_DECAY) * (gradient - first) + FLUSH - FLUSH;
      second = second + (1 - SECOND_DECAY) * (gradient * gradient - second);
      second = second + FLUSH * FLUSH - FLUSH * FLUSH;
      state[i] -= rate * first / ((float) Math.sqrt(second) * correction + EPSILON);
      state[i + 2 * stride] = first;
      state[i + 3 * stride] = second;
    }
  }
}
