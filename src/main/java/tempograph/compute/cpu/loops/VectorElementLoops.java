package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.SimdSupport.LANES;
import static tempograph.compute.cpu.loops.SimdSupport.ONE_BITS;
import static tempograph.compute.cpu.loops.SimdSupport.SPECIES;
import static tempograph.compute.kernel.OptimiserKernels.EPSILON;
import static tempograph.compute.kernel.OptimiserKernels.FIRST_DECAY;
import static tempograph.compute.kernel.OptimiserKernels.SECOND_DECAY;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;

final class VectorElementLoops extends ElementLoops {
  static final float LN_2 = (float) Math.log(2);

  /** Adding this rounds a float to a whole number, and leaves that number in its low bits. */
  static final float ROUNDER = 0x1.8p23f;

  /** A signed minimum of the bits bounds a positive float, and an unsigned one a negative float. */
  private static final int MAX_EXPONENT_BITS = Float.floatToRawIntBits(EXP_BOUND);

  static final int MIN_EXPONENT_BITS = Float.floatToRawIntBits(-EXP_BOUND);
  private static final int ROUNDER_BITS = Float.floatToRawIntBits(ROUNDER);
  private static final int ROOT_HALF_BITS = Float.floatToRawIntBits((float) Math.sqrt(0.5));

  /** Splits the exponent into a power of two and a rest, on which a polynomial errs by 1e-7. */
  @Override
  public void exp(float[] in, int inOffset, float scale, float[] out, int outOffset, int count) {
    int vectorEnd = count & -LANES;
    for (int i = 0; i < vectorEnd; i += LANES) {
      FloatVector exponent =
          FloatVector.fromArray(SPECIES, in, inOffset + i)
              .mul(scale)
              .reinterpretAsInts()
              .min(MAX_EXPONENT_BITS)
              .lanewise(VectorOperators.UMIN, MIN_EXPONENT_BITS)
              .reinterpretAsFloats();
      FloatVector rounded = exponent.fma(1 / LN_2, ROUNDER);
      FloatVector rest = rounded.sub(ROUNDER).fma(FloatVector.broadcast(SPECIES, -LN_2), exponent);
      rest.fma(0.008312001f, 0.04189441f)
          .fma(rest, FloatVector.broadcast(SPECIES, 0.16667134f))
          .fma(rest, FloatVector.broadcast(SPECIES, 0.499992f))
          .fma(rest, FloatVector.broadcast(SPECIES, 1f))
          .fma(rest, FloatVector.broadcast(SPECIES, 1f))
          .reinterpretAsInts()
          .add(rounded.reinterpretAsInts().lanewise(VectorOperators.LSHL, 23))
          .reinterpretAsFloats()
          .intoArray(out, outOffset + i);
    }
    if (vectorEnd < count) {
      super.exp(in, inOffset + vectorEnd, scale, out, outOffset + vectorEnd, count - vectorEnd);
    }
  }

  /** Splits off a power of two. The logarithm of the rest, near 1, is twice an inverse tanh. */
  @Override
  public void log(float[] in, float[] out, int from, int end) {
    int vectorEnd = from + ((end - from) & -LANES);
    for (int i = from; i < vectorEnd; i += LANES) {
      IntVector bits = FloatVector.fromArray(SPECIES, in, i).reinterpretAsInts();
      IntVector power = bits.sub(ROOT_HALF_BITS).lanewise(VectorOperators.ASHR, 23);
      FloatVector rest = bits.sub(power.lanewise(VectorOperators.LSHL, 23)).reinterpretAsFloats();
      FloatVector tanh = rest.sub(1).div(rest.add(1));
      FloatVector square = tanh.mul(tanh);
      square
          .fma(2f / 9, 2f / 7)
          .fma(square, FloatVector.broadcast(SPECIES, 2f / 5))
          .fma(square, FloatVector.broadcast(SPECIES, 2f / 3))
          .fma(square, FloatVector.broadcast(SPECIES, 2f))
          .fma(tanh, power.add(ROUNDER_BITS).reinterpretAsFloats().sub(ROUNDER).mul(LN_2))
          .intoArray(out, i);
    }
    if (vectorEnd < end) {
      super.log(in, out, vectorEnd, end);
    }
  }

  @Override
  public void addRows(MatrixCursor in, int rows, float[] sums, int sumsOffset, int from, int end) {
    int vectorEnd = end & -LANES;
    for (int i = from; i < vectorEnd; i += LANES) {
      FloatVector sum = FloatVector.fromArray(SPECIES, sums, sumsOffset + i);
      for (int row = 0, index = in.offset + i; row < rows; row++, index += in.stride) {
        sum = sum.add(FloatVector.fromArray(SPECIES, in.values, index));
      }
      sum.intoArray(sums, sumsOffset + i);
    }
    if (vectorEnd < end) {
      super.addRows(in, rows, sums, sumsOffset, vectorEnd, end);
    }
  }

  @Override
  public float findMaxMagnitude(float[] in, int inOffset, int count) {
    int vectorEnd = count & -LANES;
    IntVector largest = FloatVector.zero(SPECIES).reinterpretAsInts();
    for (int i = 0; i < vectorEnd; i += LANES) {
      largest =
          largest.max(FloatVector.fromArray(SPECIES, in, inOffset + i).abs().reinterpretAsInts());
    }
    return Math.max(
        Float.intBitsToFloat(largest.reduceLanes(VectorOperators.MAX)),
        super.findMaxMagnitude(in, inOffset + vectorEnd, count - vectorEnd));
  }

  @Override
  public void elu(float[] values, int index, float[] exps, int expsOffset, int count) {
    int vectorEnd = count & -LANES;
    for (int i = 0; i < vectorEnd; i += LANES) {
      FloatVector above =
          FloatVector.fromArray(SPECIES, values, index + i)
              .reinterpretAsInts()
              .max(0)
              .reinterpretAsFloats();
      FloatVector slope =
          FloatVector.fromArray(SPECIES, exps, expsOffset + i)
              .reinterpretAsInts()
              .min(ONE_BITS)
              .reinterpretAsFloats();
      above.add(slope.sub(1)).intoArray(values, index + i);
    }
    if (vectorEnd < count) {
      super.elu(values, index + vectorEnd, exps, expsOffset + vectorEnd, count - vectorEnd);
    }
  }

  @Override
  public void relu(float[] values, int index, int count) {
    int vectorEnd = count & -LANES;
    for (int i = 0; i < vectorEnd; i += LANES) {
      FloatVector.fromArray(SPECIES, values, index + i)
          .reinterpretAsInts()
          .max(0)
          .reinterpretAsFloats()
          .intoArray(values, index + i);
    }
    if (vectorEnd < count) {
      super.relu(values, index + vectorEnd, count - vectorEnd);
    }
  }

  @Override
  public void eluBackward(
      float[] values, int index, float[] gradient, int gradientOffset, int count) {
    int vectorEnd = count & -LANES;
    for (int i = 0; i < vectorEnd; i += LANES) {
      FloatVector slope =
          FloatVector.fromArray(SPECIES, values, index + i)
              .add(1)
              .reinterpretAsInts()
              .min(ONE_BITS)
              .reinterpretAsFloats();
      FloatVector.fromArray(SPECIES, gradient, gradientOffset + i)
          .mul(slope)
          .intoArray(values, index + i);
    }
    if (vectorEnd < count) {
      super.eluBackward(
          values, index + vectorEnd, gradient, gradientOffset + vectorEnd, count - vectorEnd);
    }
  }

  @Override
  public void reluBackward(
      float[] values, int index, float[] gradient, int gradientOffset, int count) {
    int vectorEnd = count & -LANES;
    for (int i = 0; i < vectorEnd; i += LANES) {
      VectorMask<Float> off =
          FloatVector.fromArray(SPECIES, values, index + i).compare(VectorOperators.LE, 0f);
      FloatVector.fromArray(SPECIES, gradient, gradientOffset + i)
          .blend(0f, off)
          .intoArray(values, index + i);
    }
    if (vectorEnd < count) {
      super.reluBackward(
          values, index + vectorEnd, gradient, gradientOffset + vectorEnd, count - vectorEnd);
    }
  }

  @Override
  public void adam(
      float[] state, int index, int stride, int count, float scale, float rate, float correction) {
    int vectorEnd = count & -LANES;
    for (int i = index; i < index + vectorEnd; i += LANES) {
      FloatVector gradient = FloatVector.fromArray(SPECIES, state, i + stride).mul(scale);
      FloatVector first = FloatVector.fromArray(SPECIES, state, i + 2 * stride);
      FloatVector second = FloatVector.fromArray(SPECIES, state, i + 3 * stride);
      first = gradient.sub(first).mul(1 - FIRST_DECAY).add(first).add(FLUSH).sub(FLUSH);
      second = gradient.mul(gradient).sub(second).mul(1 - SECOND_DECAY).add(second);
      second = second.add(FLUSH * FLUSH).sub(FLUSH * FLUSH);
      FloatVector change = first.mul(rate).div(second.sqrt().fma(correction, EPSILON));
      FloatVector.fromArray(SPECIES, state, i).sub(change).intoArray(state, i);
      first.intoArray(state, i + 2 * stride);
      second.intoArray(state, i + 3 * stride);
    }
    if (vectorEnd < count) {
      super.adam(state, index + vectorEnd, stride, count - vectorEnd, scale, rate, correction);
    }
  }
}
