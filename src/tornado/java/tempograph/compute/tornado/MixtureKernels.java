package tempograph.compute.tornado;

import static tempograph.compute.tornado.Float8Math.WIDTH;
import static tempograph.compute.tornado.Float8Math.WIDTH_BITS;
import static tempograph.compute.tornado.Float8Math.broadcast;
import static tempograph.compute.tornado.Float8Math.clampAbove;
import static tempograph.compute.tornado.Float8Math.complement;
import static tempograph.compute.tornado.Float8Math.exp;
import static tempograph.compute.tornado.Float8Math.positivePart;
import static tempograph.compute.tornado.Float8Math.reduceMax;
import static tempograph.compute.tornado.Float8Math.scale;
import static tempograph.compute.tornado.Float8Math.sign;
import static tempograph.compute.tornado.Float8Math.sum;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.add;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.div;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.mult;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.sub;

import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.math.NormalTail;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.vectors.Float8;

/**
 * On the device: mixtures of log-normal waits. A prepared row has three blocks of whole vectors:
 * log weights, means, and inverse deviations.
 *
 * @param tailCoefficients the coefficients of {@link NormalTail#SCALED_TAIL}
 */
record MixtureKernels(FloatMatrixView prepared, int width, FloatMatrixView tailCoefficients) {
  static final float LOWEST = -1e30f;

  private static final float BOUND = LikelihoodKernels.LOG_DEVIATION_BOUND;

  static MixtureKernels read(FloatHeapView heap, InstructionDecoder decoder) {
    return new MixtureKernels(decoder.readView(heap), decoder.readInt(), decoder.readView(heap));
  }

  /** A vector of one mixture's components, at one standardised log wait. */
  private record Components(FloatMatrixView first, int width, float logWait) {
    Float8 getPrecision() {
      return first.load(0, 2 * width);
    }

    Float8 computeZScore() {
      return mult(sub(broadcast(logWait), first.load(0, width)), getPrecision());
    }

    Float8 getDensityExponent() {
      return sub(first.load(0, 0), halfSquare(computeZScore()));
    }

    /** The survival is less than its exponential, and never far less. */
    Float8 getSurvivalExponent() {
      return sub(first.load(0, 0), halfSquare(positivePart(computeZScore())));
    }

    /** Divided by {@code PEAK * exp(maxExponent)}. */
    Float8 computeDensity(float maxExponent) {
      return mult(getPrecision(), exp(sub(getDensityExponent(), broadcast(maxExponent))));
    }

    /** The Gaussian factor, divided by the exponential of {@link #getSurvivalExponent}. */
    Float8 computeGaussian() {
      return exp(sub(broadcast(0), halfSquare(clampAbove(computeZScore(), 0))));
    }

    private static Float8 halfSquare(Float8 values) {
      return scale(0.5f, mult(values, values));
    }
  }

  private Components getComponents(int row, int column, float logWait) {
    return new Components(prepared.sliceFrom(row, column), width, logWait);
  }

  /**
   * The normal's upper tail, divided by the exponential of {@link Components#getSurvivalExponent}.
   */
  private Float8 computeSurvival(Float8 zScore, Float8 gaussian) {
    Float8 positiveScore = positivePart(zScore);
    Float8 distance = sub(add(positiveScore, positiveScore), zScore);
    Float8 argument = div(broadcast(1), add(broadcast(1), scale(0.25f, distance)));
    Float8 sum = broadcast(0);
    for (int term = 0; term < NormalTail.COEFFICIENT_COUNT; term++) {
      sum = mult(add(sum, broadcast(tailCoefficients.get(0, term))), argument);
    }
    Float8 smallerTail = mult(sum, gaussian);
    Float8 isUpperTail = sign(positiveScore);
    return add(
        mult(isUpperTail, smallerTail), mult(complement(isUpperTail), complement(smallerTail)));
  }

  /** A lane takes a node. */
  static void prepareMixtures(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView raw = decoder.readView(heap);
    int componentCount = decoder.readInt();
    FloatMatrixView prepared = decoder.readView(heap);
    int width = decoder.readInt();
    for (int row = decoder.getFirstItem(); row < decoder.end; row += decoder.laneCount) {
      float logTotal = logSumExp(raw.sliceFrom(row, 0), componentCount);
      for (int column = 0; column < width; column++) {
        int component = Math.min(column, componentCount - 1);
        float logDeviation =
            BOUND * TornadoMath.tanh(raw.get(row, 2 * componentCount + component) / BOUND);
        prepared.set(
            row, column, column < componentCount ? raw.get(row, component) - logTotal : LOWEST);
        prepared.set(row, width + column, raw.get(row, componentCount + component));
        prepared.set(row, 2 * width + column, TornadoMath.exp(-logDeviation));
      }
    }
  }

  static float logSumExp(FloatMatrixView row, int count) {
    float maxExponent = LOWEST;
    for (int column = 0; column < count; column++) {
      maxExponent = Math.max(maxExponent, row.get(0, column));
    }
    float sum = 0;
    for (int column = 0; column < count; column++) {
      sum += TornadoMath.exp(row.get(0, column) - maxExponent);
    }
    return maxExponent + TornadoMath.log(sum);
  }

  /** A lane takes a clock in a step, and a receiver. */
  static void evaluateClocks(FloatHeapView heap, InstructionDecoder decoder) {
    LikelihoodBuffers buffers = LikelihoodBuffers.read(heap, decoder);
    MixtureKernels mixtures = read(heap, decoder);
    BatchIndexView index = buffers.index();
    int typeCount = index.typeCount();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int clock = item / typeCount;
      int receiver = item - clock * typeCount;
      int row = index.nodes().getInt(clock, BatchIndexView.ANCHOR) * typeCount + receiver;
      float logWait = index.nodes().get(clock, BatchIndexView.LOG_WAIT);
      float maxExponent = LOWEST;
      for (int column = 0; column < mixtures.width; column += WIDTH) {
        maxExponent =
            Math.max(
                maxExponent,
                reduceMax(mixtures.getComponents(row, column, logWait).getSurvivalExponent()));
      }
      float sum = 0;
      for (int column = 0; column < mixtures.width; column += WIDTH) {
        Components components = mixtures.getComponents(row, column, logWait);
        Float8 magnitude = exp(sub(components.getSurvivalExponent(), broadcast(maxExponent)));
        sum +=
            sum(
                mult(
                    magnitude,
                    mixtures.computeSurvival(
                        components.computeZScore(), components.computeGaussian())));
      }
      buffers.set(LikelihoodBuffers.MAX_EXPONENT, clock, receiver, maxExponent);
      buffers.set(LikelihoodBuffers.SCALED_SUM, clock, receiver, sum);
      if (index.getSlotField(clock / typeCount, BatchIndexView.NEXT_TYPE) == receiver) {
        FloatMatrixView hazard = buffers.hazards().sliceFrom(clock, 0);
        float logRatio = mixtures.evaluateDensity(row, logWait, maxExponent, sum, hazard);
        hazard.set(
            0,
            LikelihoodBuffers.LOG_HAZARD,
            logRatio - index.nodes().get(clock, BatchIndexView.LOG_JACOBIAN));
      }
    }
  }

  /** Stores the density in {@code hazard}, and returns {@code log(density / survival)}. */
  private float evaluateDensity(
      int row, float logWait, float survivalExponent, float survivalSum, FloatMatrixView hazard) {
    float maxExponent = LOWEST;
    for (int column = 0; column < width; column += WIDTH) {
      maxExponent =
          Math.max(
              maxExponent, reduceMax(getComponents(row, column, logWait).getDensityExponent()));
    }
    float sum = 0;
    for (int column = 0; column < width; column += WIDTH) {
      sum += sum(getComponents(row, column, logWait).computeDensity(maxExponent));
    }
    hazard.set(0, LikelihoodBuffers.DENSITY_MAX_EXPONENT, maxExponent);
    hazard.set(0, LikelihoodBuffers.DENSITY_SUM, sum);
    return (maxExponent - survivalExponent)
        + TornadoMath.log(NormalTail.DENSITY_AT_ZERO * sum / survivalSum);
  }

  /**
   * A lane takes a vector of a node's components through every step of the clocks that start in its
   * slot, and so owns their gradient.
   */
  static void evaluateClocksBackward(FloatHeapView heap, InstructionDecoder decoder) {
    LikelihoodBuffers buffers = LikelihoodBuffers.read(heap, decoder);
    MixtureKernels mixtures = read(heap, decoder);
    FloatMatrixView out = decoder.readView(heap);
    BatchIndexView index = buffers.index();
    int typeCount = index.typeCount();
    int itemsPerRow = mixtures.width >> WIDTH_BITS;
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int row = item / itemsPerRow;
      int column = (item - row * itemsPerRow) * WIDTH;
      int receiver = row % typeCount;
      Float8 toWeight = broadcast(0), toScore = broadcast(0), toLogDeviation = broadcast(0);
      for (int sender = 0; sender < typeCount; sender++) {
        int slot = row / typeCount;
        for (int remainingSteps =
                index.nodes().getInt(slot * typeCount + sender, BatchIndexView.CLOCK_STEP_COUNT);
            remainingSteps > 0;
            remainingSteps--) {
          int clock = slot * typeCount + sender;
          boolean fires = index.getSlotField(slot, BatchIndexView.NEXT_TYPE) == receiver;
          float responsibility =
              fires ? buffers.hazards().get(clock, LikelihoodBuffers.RESPONSIBILITY) : 0;
          slot = index.getSlotField(slot, BatchIndexView.NEXT_SLOT);
          // The survival at the end of one step is also that at the start of the next.
          float nextWeight =
              remainingSteps > 1
                  ? buffers.get(LikelihoodBuffers.CLOCK_WEIGHT, slot * typeCount + sender, receiver)
                  : 0;
          float toSurvival =
              responsibility
                  + (nextWeight - buffers.get(LikelihoodBuffers.CLOCK_WEIGHT, clock, receiver));

          Components components =
              mixtures.getComponents(
                  row, column, index.nodes().get(clock, BatchIndexView.LOG_WAIT));
          Float8 maxExponent =
              broadcast(buffers.get(LikelihoodBuffers.MAX_EXPONENT, clock, receiver));
          float scale = toSurvival / buffers.get(LikelihoodBuffers.SCALED_SUM, clock, receiver);
          Float8 magnitude = scale(scale, exp(sub(components.getSurvivalExponent(), maxExponent)));
          Float8 gaussian = components.computeGaussian();
          Float8 scoreTerm = scale(NormalTail.DENSITY_AT_ZERO, mult(magnitude, gaussian));
          toWeight =
              add(
                  toWeight,
                  mult(magnitude, mixtures.computeSurvival(components.computeZScore(), gaussian)));
          if (fires) {
            FloatMatrixView hazard = buffers.hazards().sliceFrom(clock, 0);
            Float8 density =
                scale(
                    -responsibility / hazard.get(0, LikelihoodBuffers.DENSITY_SUM),
                    components.computeDensity(
                        hazard.get(0, LikelihoodBuffers.DENSITY_MAX_EXPONENT)));
            toWeight = add(toWeight, density);
            scoreTerm = add(scoreTerm, mult(density, components.computeZScore()));
            toLogDeviation = sub(toLogDeviation, density);
          }
          toScore = add(toScore, scoreTerm);
          toLogDeviation = add(toLogDeviation, mult(scoreTerm, components.computeZScore()));
        }
      }
      Float8 precision = mixtures.prepared.load(row, 2 * mixtures.width + column);
      out.store(row, column, toWeight);
      out.store(row, mixtures.width + column, mult(toScore, precision));
      out.store(row, 2 * mixtures.width + column, toLogDeviation);
    }
  }

  /** A lane takes a node's gradient back through {@link #prepareMixtures}. */
  static void prepareMixturesBackward(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView raw = decoder.readView(heap);
    int componentCount = decoder.readInt();
    FloatMatrixView prepared = decoder.readView(heap);
    int width = decoder.readInt();
    FloatMatrixView gradient = decoder.readView(heap);
    for (int row = decoder.getFirstItem(); row < decoder.end; row += decoder.laneCount) {
      float total = 0;
      for (int column = 0; column < componentCount; column++) {
        total += gradient.get(row, column);
      }
      for (int column = 0; column < componentCount; column++) {
        float weight = TornadoMath.exp(prepared.get(row, column));
        float bounded = TornadoMath.tanh(raw.get(row, 2 * componentCount + column) / BOUND);
        float toLogDeviation = gradient.get(row, 2 * width + column);
        raw.set(row, column, gradient.get(row, column) - total * weight);
        raw.set(row, componentCount + column, gradient.get(row, width + column));
        raw.set(row, 2 * componentCount + column, toLogDeviation * (1 - bounded * bounded));
      }
    }
  }
}
