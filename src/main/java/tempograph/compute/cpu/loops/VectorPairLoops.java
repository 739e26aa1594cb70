package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.SimdSupport.LANES;
import static tempograph.compute.cpu.loops.SimdSupport.ONE_BITS;
import static tempograph.compute.cpu.loops.SimdSupport.SPECIES;
import static tempograph.compute.cpu.loops.VectorElementLoops.LN_2;
import static tempograph.compute.cpu.loops.VectorElementLoops.MIN_EXPONENT_BITS;
import static tempograph.compute.cpu.loops.VectorElementLoops.ROUNDER;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import tempograph.compute.cpu.PairProjections;

/**
 * Loops over the senders for one vector of columns at a time. Vectors are counted from the last
 * column. Where the first overlaps the second, its lanes add nothing.
 */
final class VectorPairLoops extends PairLoops {
  /** Read from {@code LANES - n}, this has ones in a vector's first {@code n} columns. */
  private static final float[] COLUMN_MASK = new float[2 * LANES];

  static {
    Arrays.fill(COLUMN_MASK, 0, LANES, 1);
  }

  private final PairLoops scalar = new PairLoops();
  private float[] lanes = {};

  @Override
  public PairLoops forColumns(int hidden) {
    return hidden < LANES ? scalar : this;
  }

  @Override
  public void sum(PairProjections projections, int receiver, float[] out, int outOffset) {
    if (projections.hidden % (4 * LANES) != 0) {
      sumByVector(projections, receiver, out, outOffset);
      return;
    }
    for (int column = 0; column < projections.hidden; column += 4 * LANES) {
      sumFourVectors(projections, receiver, column, out, outOffset + column);
    }
  }

  private static void sumFourVectors(
      PairProjections projections, int receiver, int column, float[] out, int outOffset) {
    int hidden = projections.hidden;
    int stride = projections.values.stride;
    float[] values = projections.values.values;
    float[] exps = projections.exps;
    float[] weights = projections.weights;
    int index = projections.values.offset + receiver * stride + column;
    int exp = 2 * hidden * receiver + column;
    FloatVector own0 = FloatVector.fromArray(SPECIES, values, index).add(1);
    FloatVector own1 = FloatVector.fromArray(SPECIES, values, index + LANES).add(1);
    FloatVector own2 = FloatVector.fromArray(SPECIES, values, index + 2 * LANES).add(1);
    FloatVector own3 = FloatVector.fromArray(SPECIES, values, index + 3 * LANES).add(1);
    FloatVector ownExp0 = FloatVector.fromArray(SPECIES, exps, exp);
    FloatVector ownExp1 = FloatVector.fromArray(SPECIES, exps, exp + LANES);
    FloatVector ownExp2 = FloatVector.fromArray(SPECIES, exps, exp + 2 * LANES);
    FloatVector ownExp3 = FloatVector.fromArray(SPECIES, exps, exp + 3 * LANES);
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector sum0 = zero, sum1 = zero, sum2 = zero, sum3 = zero;
    index = projections.values.offset + hidden + column;
    exp = hidden + column;
    for (int sender = 0;
        sender < projections.typeCount;
        sender++, index += stride, exp += 2 * hidden) {
      FloatVector weight = FloatVector.broadcast(SPECIES, weights[sender]);
      sum0 =
          own0.add(FloatVector.fromArray(SPECIES, values, index))
              .reinterpretAsInts()
              .max(
                  ownExp0
                      .mul(FloatVector.fromArray(SPECIES, exps, exp))
                      .reinterpretAsInts()
                      .min(ONE_BITS))
              .reinterpretAsFloats()
              .sub(1)
              .fma(weight, sum0);
      sum1 =
          own1.add(FloatVector.fromArray(SPECIES, values, index + LANES))
              .reinterpretAsInts()
              .max(
                  ownExp1
                      .mul(FloatVector.fromArray(SPECIES, exps, exp + LANES))
                      .reinterpretAsInts()
                      .min(ONE_BITS))
              .reinterpretAsFloats()
              .sub(1)
              .fma(weight, sum1);
      sum2 =
          own2.add(FloatVector.fromArray(SPECIES, values, index + 2 * LANES))
              .reinterpretAsInts()
              .max(
                  ownExp2
                      .mul(FloatVector.fromArray(SPECIES, exps, exp + 2 * LANES))
                      .reinterpretAsInts()
                      .min(ONE_BITS))
              .reinterpretAsFloats()
              .sub(1)
              .fma(weight, sum2);
      sum3 =
          own3.add(FloatVector.fromArray(SPECIES, values, index + 3 * LANES))
              .reinterpretAsInts()
              .max(
                  ownExp3
                      .mul(FloatVector.fromArray(SPECIES, exps, exp + 3 * LANES))
                      .reinterpretAsInts()
                      .min(ONE_BITS))
              .reinterpretAsFloats()
              .sub(1)
              .fma(weight, sum3);
    }
    sum0.intoArray(out, outOffset);
    sum1.intoArray(out, outOffset + LANES);
    sum2.intoArray(out, outOffset + 2 * LANES);
    sum3.intoArray(out, outOffset + 3 * LANES);
  }

  private static void sumByVector(
      PairProjections projections, int receiver, float[] out, int outOffset) {
    int hidden = projections.hidden;
    int stride = projections.values.stride;
    float[] values = projections.values.values;
    float[] exps = projections.exps;
    float[] weights = projections.weights;
    for (int end = hidden; end > 0; end -= LANES) {
      int column = Math.max(end - LANES, 0);
      int index = projections.values.offset + column;
      int exp = hidden + column;
      FloatVector own = FloatVector.fromArray(SPECIES, values, index + receiver * stride).add(1);
      FloatVector ownExp = FloatVector.fromArray(SPECIES, exps, 2 * hidden * receiver + column);
      FloatVector sum = FloatVector.zero(SPECIES);
      index += hidden;
      for (int sender = 0;
          sender < projections.typeCount;
          sender++, index += stride, exp += 2 * hidden) {
        sum =
            own.add(FloatVector.fromArray(SPECIES, values, index))
                .reinterpretAsInts()
                .max(
                    ownExp
                        .mul(FloatVector.fromArray(SPECIES, exps, exp))
                        .reinterpretAsInts()
                        .min(ONE_BITS))
                .reinterpretAsFloats()
                .sub(1)
                .fma(FloatVector.broadcast(SPECIES, weights[sender]), sum);
      }
      sum.intoArray(out, outOffset + column);
    }
  }

  @Override
  public void add(PairProjections projections, int receiver, MatrixCursor out) {
    int hidden = projections.hidden;
    int stride = projections.values.stride;
    float[] values = projections.values.values;
    float[] exps = projections.exps;
    float[] weights = projections.weights;
    float[] sums = out.values;
    for (int end = hidden; end > 0; end -= LANES) {
      int column = Math.max(end - LANES, 0);
      int index = projections.values.offset + column;
      int exp = hidden + column;
      FloatVector own = FloatVector.fromArray(SPECIES, values, index + receiver * stride).add(1);
      FloatVector ownExp = FloatVector.fromArray(SPECIES, exps, 2 * hidden * receiver + column);
      FloatVector mask = FloatVector.fromArray(SPECIES, COLUMN_MASK, LANES - end + column);
      int target = out.offset + column;
      index += hidden;
      for (int sender = 0;
          sender < projections.typeCount;
          sender++, index += stride, exp += 2 * hidden, target += out.stride) {
        own.add(FloatVector.fromArray(SPECIES, values, index))
            .reinterpretAsInts()
            .max(
                ownExp
                    .mul(FloatVector.fromArray(SPECIES, exps, exp))
                    .reinterpretAsInts()
                    .min(ONE_BITS))
            .reinterpretAsFloats()
            .sub(1)
            .fma(mask.mul(weights[sender]), FloatVector.fromArray(SPECIES, sums, target))
            .intoArray(sums, target);
      }
    }
  }

  /** Repeats the operations of {@link VectorElementLoops#exp}, for exponents up to zero. */
  @Override
  public boolean addFromProjections(
      MatrixCursor projections,
      int typeCount,
      int hidden,
      int receiver,
      float[] weights,
      MatrixCursor out) {
    if (hidden % LANES != 0) {
      return false;
    }
    float[] values = projections.values;
    float[] sums = out.values;
    for (int column = 0; column < hidden; column += LANES) {
      int source = projections.offset + column;
      int target = out.offset + column;
      FloatVector own =
          FloatVector.fromArray(SPECIES, values, source + receiver * projections.stride);
      for (int sender = 0;
          sender < typeCount;
          sender++, source += projections.stride, target += out.stride) {
        FloatVector input = FloatVector.fromArray(SPECIES, values, source + hidden).add(own);
        FloatVector exponent =
            input
                .reinterpretAsInts()
                .min(0)
                .lanewise(VectorOperators.UMIN, MIN_EXPONENT_BITS)
                .reinterpretAsFloats();
        FloatVector rounded = exponent.fma(1 / LN_2, ROUNDER);
        FloatVector rest =
            rounded.sub(ROUNDER).fma(FloatVector.broadcast(SPECIES, -LN_2), exponent);
        rest.fma(0.008312001f, 0.04189441f)
            .fma(rest, FloatVector.broadcast(SPECIES, 0.16667134f))
            .fma(rest, FloatVector.broadcast(SPECIES, 0.499992f))
            .fma(rest, FloatVector.broadcast(SPECIES, 1f))
            .fma(rest, FloatVector.broadcast(SPECIES, 1f))
            .reinterpretAsInts()
            .add(rounded.reinterpretAsInts().lanewise(VectorOperators.LSHL, 23))
            .max(input.add(1).reinterpretAsInts())
            .reinterpretAsFloats()
            .sub(1)
            .fma(
                FloatVector.broadcast(SPECIES, weights[sender]),
                FloatVector.fromArray(SPECIES, sums, target))
            .intoArray(sums, target);
      }
    }
    return true;
  }

  @Override
  public void addDotProducts(
      PairProjections projections, int receiver, MatrixCursor gradient, float[] dots) {
    lanes = HeapBuffer.ensureCapacity(lanes, (long) projections.typeCount * LANES);
    Arrays.fill(lanes, 0, projections.typeCount * LANES, 0);
    dotsByLane(projections, receiver, gradient, lanes);
    VectorLaneSums.addSums(lanes, dots, projections.typeCount);
  }

  private static void dotsByLane(
      PairProjections projections, int receiver, MatrixCursor gradient, float[] sums) {
    int hidden = projections.hidden;
    int stride = projections.values.stride;
    float[] values = projections.values.values;
    float[] exps = projections.exps;
    for (int end = hidden; end > 0; end -= LANES) {
      int column = Math.max(end - LANES, 0);
      int index = projections.values.offset + column;
      int exp = hidden + column;
      FloatVector own = FloatVector.fromArray(SPECIES, values, index + receiver * stride).add(1);
      FloatVector ownExp = FloatVector.fromArray(SPECIES, exps, 2 * hidden * receiver + column);
      FloatVector factor =
          FloatVector.fromArray(SPECIES, gradient.values, gradient.offset + column)
              .mul(FloatVector.fromArray(SPECIES, COLUMN_MASK, LANES - end + column));
      index += hidden;
      for (int sender = 0;
          sender < projections.typeCount;
          sender++, index += stride, exp += 2 * hidden) {
        own.add(FloatVector.fromArray(SPECIES, values, index))
            .reinterpretAsInts()
            .max(
                ownExp
                    .mul(FloatVector.fromArray(SPECIES, exps, exp))
                    .reinterpretAsInts()
                    .min(ONE_BITS))
            .reinterpretAsFloats()
            .sub(1)
            .fma(factor, FloatVector.fromArray(SPECIES, sums, sender * LANES))
            .intoArray(sums, sender * LANES);
      }
    }
  }

  @Override
  public void backward(PairProjections projections, int receiver, MatrixCursor outGradient) {
    int hidden = projections.hidden;
    int stride = projections.gradient.stride;
    float[] exps = projections.exps;
    float[] weights = projections.weights;
    float[] sums = projections.gradient.values;
    float[] factors = outGradient.values;
    // The overlapping vector goes first here, so that the next writes over its zeros.
    for (int end = (hidden - 1) % LANES + 1; end <= hidden; end += LANES) {
      int column = Math.max(end - LANES, 0);
      int index = projections.gradient.offset + hidden + column;
      int exp = hidden + column;
      int factor = outGradient.offset + column;
      FloatVector ownExp =
          FloatVector.fromArray(SPECIES, exps, 2 * hidden * receiver + column)
              .mul(FloatVector.fromArray(SPECIES, COLUMN_MASK, LANES - end + column));
      FloatVector sum = FloatVector.zero(SPECIES);
      for (int sender = 0;
          sender < projections.typeCount;
          sender++, index += stride, exp += 2 * hidden, factor += outGradient.stride) {
        FloatVector term =
            FloatVector.fromArray(SPECIES, factors, factor)
                .mul(weights[sender])
                .mul(
                    ownExp
                        .mul(FloatVector.fromArray(SPECIES, exps, exp))
                        .reinterpretAsInts()
                        .min(ONE_BITS)
                        .reinterpretAsFloats());
        sum = sum.add(term);
        FloatVector.fromArray(SPECIES, sums, index).add(term).intoArray(sums, index);
      }
      sum.intoArray(sums, projections.gradient.offset + receiver * stride + column);
    }
  }
}
