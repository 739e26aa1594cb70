package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.ElementLoops.EXP_BOUND;
import static tempograph.compute.cpu.loops.ElementLoops.FLUSH;
import static tempograph.compute.cpu.loops.SimdSupport.LANES;
import static tempograph.compute.cpu.loops.SimdSupport.SPECIES;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import tempograph.compute.cpu.MixtureEvaluations;
import tempograph.compute.cpu.MixtureState;
import tempograph.math.NormalTail;

final class VectorMixtureLoops extends MixtureLoops {
  private static final float[] SCALED_TAIL = NormalTail.getCoefficients();

  private float[] lanes = new float[LANES];

  @Override
  public void computeScores(MixtureEvaluations evaluations, int from) {
    int vectorEnd = evaluations.mixtures.components & -LANES;
    for (int column = from; column < vectorEnd; column += LANES) {
      scoreColumn(evaluations, column);
    }
    if (vectorEnd < evaluations.mixtures.components) {
      super.computeScores(evaluations, vectorEnd);
    }
  }

  private static void scoreColumn(MixtureEvaluations evaluations, int column) {
    MixtureState mixtures = evaluations.mixtures;
    for (int evaluation = 0; evaluation < evaluations.count; evaluation++) {
      int index = evaluation * mixtures.components + column;
      int mixture = evaluations.offsets[evaluation] + column;
      FloatVector score =
          FloatVector.broadcast(SPECIES, evaluations.logWaits[evaluation])
              .sub(FloatVector.fromArray(SPECIES, mixtures.means, mixture))
              .mul(FloatVector.fromArray(SPECIES, mixtures.precisions, mixture));
      score.intoArray(evaluations.scores, index);
      score.mul(score).intoArray(evaluations.gaussians, index);
    }
  }

  @Override
  public void computeTails(MixtureEvaluations evaluations, int from, int count) {
    int vectorEnd = count & -LANES;
    FloatVector one = FloatVector.broadcast(SPECIES, 1f);
    for (int i = from; i < vectorEnd; i += LANES) {
      FloatVector score = FloatVector.fromArray(SPECIES, evaluations.scores, i);
      FloatVector gaussian =
          FloatVector.fromArray(SPECIES, evaluations.gaussians, i)
              .blend(0f, score.mul(score).compare(VectorOperators.GT, 2 * EXP_BOUND));
      FloatVector t = one.div(score.abs().fma(0.25f, 1f));
      FloatVector sum = FloatVector.broadcast(SPECIES, SCALED_TAIL[0]);
      for (int power = 1; power < SCALED_TAIL.length; power++) {
        sum = sum.fma(t, FloatVector.broadcast(SPECIES, SCALED_TAIL[power]));
      }
      FloatVector beyond = sum.mul(t).mul(gaussian);
      gaussian.intoArray(evaluations.gaussians, i);
      beyond.blend(one.sub(beyond), score.lt(0f)).intoArray(evaluations.tails, i);
    }
    if (vectorEnd < count) {
      super.computeTails(evaluations, vectorEnd, count);
    }
  }

  @Override
  public void applyWeights(MixtureEvaluations evaluations, int from) {
    int vectorEnd = evaluations.mixtures.components & -LANES;
    lanes = HeapBuffer.ensureCapacity(lanes, (long) evaluations.offsets.length * LANES);
    Arrays.fill(lanes, 0, evaluations.count * LANES, 0);
    for (int column = from; column < vectorEnd; column += LANES) {
      weighColumn(evaluations, column, lanes);
    }
    VectorLaneSums.addSums(lanes, evaluations.tailSums, evaluations.count);
    if (vectorEnd < evaluations.mixtures.components) {
      super.applyWeights(evaluations, vectorEnd);
    }
  }

  private static void weighColumn(MixtureEvaluations evaluations, int column, float[] sums) {
    MixtureState mixtures = evaluations.mixtures;
    for (int evaluation = 0; evaluation < evaluations.count; evaluation++) {
      int index = evaluation * mixtures.components + column;
      int mixture = evaluations.offsets[evaluation] + column;
      FloatVector weight = FloatVector.fromArray(SPECIES, mixtures.weights, mixture);
      FloatVector tail = FloatVector.fromArray(SPECIES, evaluations.tails, index).mul(weight);
      FloatVector gaussian =
          FloatVector.fromArray(SPECIES, evaluations.gaussians, index).mul(weight);
      tail.intoArray(evaluations.tails, index);
      gaussian.intoArray(evaluations.gaussians, index);
      gaussian
          .mul(FloatVector.fromArray(SPECIES, mixtures.precisions, mixture))
          .intoArray(evaluations.densities, index);
      tail.add(FloatVector.fromArray(SPECIES, sums, evaluation * LANES))
          .intoArray(sums, evaluation * LANES);
    }
  }

  @Override
  public void backward(MixtureEvaluations evaluations, int from) {
    int vectorEnd = evaluations.mixtures.components & -LANES;
    for (int column = from; column < vectorEnd; column += LANES) {
      backwardColumn(evaluations, column);
    }
    if (vectorEnd < evaluations.mixtures.components) {
      super.backward(evaluations, vectorEnd);
    }
  }

  private static void backwardColumn(MixtureEvaluations evaluations, int column) {
    MixtureState mixtures = evaluations.mixtures;
    for (int evaluation = 0; evaluation < evaluations.count; evaluation++) {
      int index = evaluation * mixtures.components + column;
      int to = evaluations.offsets[evaluation] + column;
      float survivalGradient = evaluations.survivalGradients[evaluation];
      FloatVector score = FloatVector.fromArray(SPECIES, evaluations.scores, index);
      FloatVector density =
          FloatVector.fromArray(SPECIES, evaluations.densities, index)
              .mul(evaluations.densityGradients[evaluation]);
      FloatVector shift =
          density.fma(
              score,
              FloatVector.fromArray(SPECIES, evaluations.gaussians, index)
                  .mul(survivalGradient * NormalTail.DENSITY_AT_ZERO));
      FloatVector own =
          FloatVector.fromArray(SPECIES, evaluations.tails, index)
              .fma(FloatVector.broadcast(SPECIES, survivalGradient), density);
      FloatVector.fromArray(SPECIES, mixtures.weights, to)
          .fma(FloatVector.broadcast(SPECIES, -evaluations.totalGradients[evaluation]), own)
          .add(FloatVector.fromArray(SPECIES, mixtures.logitGradient, to))
          .intoArray(mixtures.logitGradient, to);
      shift
          .fma(
              FloatVector.fromArray(SPECIES, mixtures.precisions, to),
              FloatVector.fromArray(SPECIES, mixtures.meanGradient, to))
          .intoArray(mixtures.meanGradient, to);
      shift
          .fma(
              score, FloatVector.fromArray(SPECIES, mixtures.logDeviationGradient, to).sub(density))
          .intoArray(mixtures.logDeviationGradient, to);
    }
  }

  @Override
  public void transferGradient(
      MixtureState mixtures, int mixture, int from, float[] raw, int rawOffset) {
    int components = mixtures.components;
    int vectorEnd = components & -LANES;
    FloatVector zero = FloatVector.zero(SPECIES);
    for (int i = from; i < vectorEnd; i += LANES) {
      int index = mixture + i;
      int logit = rawOffset + i;
      int mean = logit + components;
      int deviation = mean + components;
      FloatVector tanh = FloatVector.fromArray(SPECIES, mixtures.tanhs, index);
      FloatVector slope = FloatVector.broadcast(SPECIES, 1f).sub(tanh.mul(tanh));
      FloatVector.fromArray(SPECIES, mixtures.logitGradient, index)
          .add(FLUSH)
          .sub(FLUSH)
          .add(FloatVector.fromArray(SPECIES, raw, logit))
          .intoArray(raw, logit);
      FloatVector.fromArray(SPECIES, mixtures.meanGradient, index)
          .add(FLUSH)
          .sub(FLUSH)
          .add(FloatVector.fromArray(SPECIES, raw, mean))
          .intoArray(raw, mean);
      FloatVector.fromArray(SPECIES, mixtures.logDeviationGradient, index)
          .mul(slope)
          .add(FLUSH)
          .sub(FLUSH)
          .add(FloatVector.fromArray(SPECIES, raw, deviation))
          .intoArray(raw, deviation);
      zero.intoArray(mixtures.logitGradient, index);
      zero.intoArray(mixtures.meanGradient, index);
      zero.intoArray(mixtures.logDeviationGradient, index);
    }
    if (vectorEnd < components) {
      super.transferGradient(mixtures, mixture, vectorEnd, raw, rawOffset);
    }
  }

  @Override
  public float sum(float[] values, int from, int end) {
    int vectorEnd = from + ((end - from) & -LANES);
    FloatVector sum = FloatVector.zero(SPECIES);
    for (int i = from; i < vectorEnd; i += LANES) {
      sum = sum.add(FloatVector.fromArray(SPECIES, values, i));
    }
    sum.intoArray(lanes, 0);
    return VectorLaneSums.sum(lanes, 0) + super.sum(values, vectorEnd, end);
  }

  @Override
  public void scale(float[] values, int from, int end, float factor) {
    int vectorEnd = from + ((end - from) & -LANES);
    for (int i = from; i < vectorEnd; i += LANES) {
      FloatVector.fromArray(SPECIES, values, i).mul(factor).intoArray(values, i);
    }
    if (vectorEnd < end) {
      super.scale(values, vectorEnd, end, factor);
    }
  }

  @Override
  public void tanh(float[] values, int from, int end) {
    int vectorEnd = from + ((end - from) & -LANES);
    for (int i = from; i < vectorEnd; i += LANES) {
      FloatVector.broadcast(SPECIES, 2f)
          .div(FloatVector.fromArray(SPECIES, values, i).add(1))
          .sub(1)
          .intoArray(values, i);
    }
    if (vectorEnd < end) {
      super.tanh(values, vectorEnd, end);
    }
  }
}
