package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.ElementLoops.FLUSH;
import static tempograph.compute.cpu.loops.SimdSupport.LANES;
import static tempograph.compute.cpu.loops.SimdSupport.SPECIES;
import static tempograph.compute.cpu.loops.VectorElementLoops.ROUNDER;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import tempograph.math.NormalTail;

final class VectorInferenceLoops extends InferenceLoops {
  private static final float[] SCALED_TAIL = NormalTail.getCoefficients();

  /** The magnitude of a score is clamped at 9, where the normal density is 1e-18. */
  private static final int MAX_SCORE_BITS = Float.floatToRawIntBits(9);

  /** {@code exp(-score * score / 2)} is 2 to the power of this times the squared score. */
  private static final float GAUSSIAN_EXPONENT = (float) (-0.5 / Math.log(2));

  /** Intermediate values of one evaluation, by component and lane. */
  private float[] scores = {};

  private float[] gaussians = {};
  private float[] polynomials = {};

  @Override
  public int getLaneCount() {
    return LANES;
  }

  /** Two short loops overlap their iterations better than one with a long dependency chain. */
  @Override
  float evaluateMixtures(MixtureBlocks blocks, int count) {
    int size = blocks.sectionSize;
    scores = HeapBuffer.ensureCapacity(scores, size);
    gaussians = HeapBuffer.ensureCapacity(gaussians, size);
    for (int evaluation = 0; evaluation < count; evaluation++) {
      int offset = 4 * size * blocks.blockIndices[evaluation];
      computeGaussians(blocks, offset, blocks.waitOffsets[evaluation], scores, gaussians);
      sumComponents(blocks, offset, evaluation * LANES, scores, gaussians);
    }
    return findMinimum(blocks.survivals, count * LANES);
  }

  private static void computeGaussians(
      MixtureBlocks blocks, int offset, int waitOffset, float[] scores, float[] gaussians) {
    float[] parameters = blocks.parameters;
    int size = blocks.sectionSize;
    FloatVector logWait = FloatVector.fromArray(SPECIES, blocks.logWaits, waitOffset);
    for (int index = 0; index < size; index += LANES) {
      FloatVector score =
          logWait
              .sub(FloatVector.fromArray(SPECIES, parameters, offset + size + index))
              .mul(FloatVector.fromArray(SPECIES, parameters, offset + 2 * size + index));
      score.intoArray(scores, index);
      FloatVector magnitude =
          score.abs().reinterpretAsInts().min(MAX_SCORE_BITS).reinterpretAsFloats();
      FloatVector exponent = magnitude.mul(magnitude).mul(GAUSSIAN_EXPONENT);
      FloatVector rounded = exponent.add(ROUNDER);
      FloatVector fraction = exponent.sub(rounded.sub(ROUNDER));
      // The polynomial of VectorElementLoops.exp, in base 2.
      fraction
          .fma(0.0013299426f, 0.0096707f)
          .fma(fraction, FloatVector.broadcast(SPECIES, 0.055505667f))
          .fma(fraction, FloatVector.broadcast(SPECIES, 0.24022266f))
          .fma(fraction, FloatVector.broadcast(SPECIES, 0.6931472f))
          .fma(fraction, FloatVector.broadcast(SPECIES, 1f))
          .reinterpretAsInts()
          .add(rounded.reinterpretAsInts().lanewise(VectorOperators.LSHL, 23))
          .reinterpretAsFloats()
          .intoArray(gaussians, index);
    }
  }

  private static void sumComponents(
      MixtureBlocks blocks, int offset, int resultOffset, float[] scores, float[] gaussians) {
    float[] parameters = blocks.parameters;
    int size = blocks.sectionSize;
    FloatVector one = FloatVector.broadcast(SPECIES, 1f);
    FloatVector survival = FloatVector.zero(SPECIES);
    FloatVector density = survival;
    FloatVector weightSum = survival;
    for (int index = 0; index < size; index += LANES) {
      FloatVector score = FloatVector.fromArray(SPECIES, scores, index);
      FloatVector weight = FloatVector.fromArray(SPECIES, parameters, offset + 3 * size + index);
      FloatVector gaussian = FloatVector.fromArray(SPECIES, gaussians, index).mul(weight);
      FloatVector t = one.div(score.abs().fma(0.25f, 1f));
      FloatVector square = t.mul(t);
      // The even and the odd powers of NormalTail.coefficients, as two shorter dependency chains.
      FloatVector odd =
          square
              .fma(SCALED_TAIL[0], SCALED_TAIL[2])
              .fma(square, FloatVector.broadcast(SPECIES, SCALED_TAIL[4]))
              .fma(square, FloatVector.broadcast(SPECIES, SCALED_TAIL[6]))
              .fma(square, FloatVector.broadcast(SPECIES, SCALED_TAIL[8]));
      FloatVector even =
          square
              .fma(SCALED_TAIL[1], SCALED_TAIL[3])
              .fma(square, FloatVector.broadcast(SPECIES, SCALED_TAIL[5]))
              .fma(square, FloatVector.broadcast(SPECIES, SCALED_TAIL[7]))
              .fma(square, FloatVector.broadcast(SPECIES, SCALED_TAIL[9]));
      FloatVector tail = odd.fma(t, even).mul(t.mul(gaussian));
      survival = survival.add(tail.blend(weight.sub(tail), score.lt(0f)));
      density =
          gaussian.fma(
              FloatVector.fromArray(SPECIES, parameters, offset + 2 * size + index), density);
      weightSum = weightSum.add(weight);
    }
    survival.div(weightSum).intoArray(blocks.survivals, resultOffset);
    density
        .mul(NormalTail.DENSITY_AT_ZERO)
        .div(weightSum)
        .intoArray(blocks.densities, resultOffset);
  }

  /**
   * The normal tail is {@code 0.5 / p^16}, where {@code p} is a polynomial in the score: the form
   * of Abramowitz and Stegun's 26.2.19, with a minimax fit of degree 10 to the relative error.
   */
  @Override
  float approximateSurvivals(MixtureBlocks blocks, int count) {
    scores = HeapBuffer.ensureCapacity(scores, blocks.sectionSize);
    polynomials = HeapBuffer.ensureCapacity(polynomials, blocks.sectionSize);
    for (int evaluation = 0; evaluation < count; evaluation++) {
      computePolynomials(blocks, evaluation, scores, polynomials);
      sumTails(blocks, evaluation, scores, polynomials);
    }
    return findMinimum(blocks.survivals, count * LANES);
  }

  /** Writes each score, and its polynomial without the constant term of 1. */
  private static void computePolynomials(
      MixtureBlocks blocks, int evaluation, float[] scores, float[] polynomials) {
    float[] parameters = blocks.parameters;
    int size = blocks.sectionSize;
    int means = 4 * size * blocks.blockIndices[evaluation] + size;
    FloatVector logWait =
        FloatVector.fromArray(SPECIES, blocks.logWaits, blocks.waitOffsets[evaluation]);
    for (int index = means; index < means + size; index += LANES) {
      FloatVector score =
          logWait
              .sub(FloatVector.fromArray(SPECIES, parameters, index))
              .mul(FloatVector.fromArray(SPECIES, parameters, index + size));
      FloatVector x = score.abs().reinterpretAsInts().min(MAX_SCORE_BITS).reinterpretAsFloats();
      // Estrin's scheme, and a second loop for the rest, keep the dependency chains short.
      FloatVector square = x.mul(x);
      FloatVector fourth = square.mul(square);
      FloatVector low = x.fma(3.2781402e-3f, 2.1139909e-2f).fma(square, x.mul(4.986751e-2f));
      FloatVector middle =
          x.fma(-3.7832706e-6f, 1.5253204e-5f).fma(square, x.fma(3.6491117e-5f, 4.410014e-5f));
      FloatVector high =
          FloatVector.broadcast(SPECIES, 2.9661353e-9f)
              .fma(square, x.fma(-6.249406e-8f, 7.076071e-7f));
      high.fma(fourth, middle).fma(fourth, low).intoArray(polynomials, index - means);
      score.intoArray(scores, index - means);
    }
  }

  private static void sumTails(
      MixtureBlocks blocks, int evaluation, float[] scores, float[] polynomials) {
    float[] parameters = blocks.parameters;
    int size = blocks.sectionSize;
    int weights = 4 * size * blocks.blockIndices[evaluation] + 3 * size;
    FloatVector survival = FloatVector.zero(SPECIES);
    FloatVector weightSum = survival;
    for (int index = 0; index < size; index += LANES) {
      FloatVector score = FloatVector.fromArray(SPECIES, scores, index);
      FloatVector power = FloatVector.fromArray(SPECIES, polynomials, index).add(1);
      power = power.mul(power);
      power = power.mul(power);
      power = power.mul(power);
      FloatVector weight = FloatVector.fromArray(SPECIES, parameters, weights + index);
      FloatVector tail = weight.div(power.mul(power.add(power)));
      survival = survival.add(tail.blend(weight.sub(tail), score.lt(0f)));
      weightSum = weightSum.add(weight);
    }
    survival.div(weightSum).intoArray(blocks.survivals, evaluation * LANES);
  }

  /** Returns NaN or a negative value if any value is NaN. */
  private static float findMinimum(float[] values, int count) {
    IntVector minimum = FloatVector.broadcast(SPECIES, 1f).reinterpretAsInts();
    IntVector maximum = minimum;
    for (int index = 0; index < count; index += LANES) {
      IntVector bits = FloatVector.fromArray(SPECIES, values, index).reinterpretAsInts();
      minimum = minimum.min(bits);
      maximum = maximum.max(bits);
    }
    return Math.min(
        Float.intBitsToFloat(minimum.reduceLanes(VectorOperators.MIN)),
        Float.intBitsToFloat(maximum.reduceLanes(VectorOperators.MAX)));
  }

  @Override
  public void accumulateHazards(MixtureBlocks blocks, int count, LaneClocks clocks) {
    FloatVector one = FloatVector.broadcast(SPECIES, 1f);
    FloatVector remainingWeight = one;
    FloatVector sum = FloatVector.zero(SPECIES);
    for (int evaluation = 0; evaluation < count; evaluation++) {
      int index = blocks.blockIndices[evaluation] * LANES;
      FloatVector edge = FloatVector.fromArray(SPECIES, clocks.edges, index);
      FloatVector logSurvival =
          FloatVector.fromArray(SPECIES, blocks.logSurvivals, evaluation * LANES);
      sum =
          FloatVector.fromArray(SPECIES, clocks.logSurvivals, index)
              .sub(logSurvival)
              .fma(remainingWeight.mul(edge), sum);
      // Flushing keeps a long product of small factors from becoming denormal.
      remainingWeight =
          remainingWeight.fma(one.sub(edge), FloatVector.broadcast(SPECIES, FLUSH)).sub(FLUSH);
      logSurvival.intoArray(clocks.logSurvivals, index);
    }
    sum.intoArray(clocks.cumulativeHazards, 0);
  }
}
