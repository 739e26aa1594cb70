package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;
import static tempograph.math.LogSpaceMath.computeSigmoid;

import tempograph.compute.kernel.EdgeKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.math.CounterRng;

/** Scalar loops: an edge here costs a hundredth of the encoder's work on it. */
final class CpuEdges implements EdgeKernels {
  @Override
  public void drawNoise(SequenceBatch batch, Matrix noise) {
    forEachPair(
        batch,
        (graph, pair, biasIndex, sender, diagonal) ->
            set(
                noise,
                pair,
                CounterRng.logistic(
                    batch.getLayout().noiseKey(graph % batch.getSequenceCount()), biasIndex)));
  }

  @Override
  public void computeProbabilities(SequenceBatch batch, Matrix prior, Matrix bias, Matrix edges) {
    forEachPair(
        batch,
        (graph, pair, biasIndex, sender, diagonal) -> {
          add(prior, pair, get(bias, biasIndex));
          set(edges, pair, diagonal ? 1 : computeSigmoid(get(prior, pair)));
        });
  }

  @Override
  public void sample(
      SequenceBatch batch, Logits logits, Matrix bias, Matrix noise, Matrix edges, Matrix costs) {
    double[] kl = new double[costs.rows()];
    double[] penalties = new double[costs.rows()];
    forEachPair(
        batch,
        (graph, pair, biasIndex, sender, diagonal) -> {
          add(logits.prior(), pair, get(bias, biasIndex));
          add(logits.posterior(), pair, get(bias, biasIndex));
          double prior = get(logits.prior(), pair);
          double posterior = get(logits.posterior(), pair);
          set(
              edges,
              pair,
              diagonal ? 1 : computeSigmoid((posterior + get(noise, pair)) / TEMPERATURE));
          if (!diagonal) {
            double probability = computeSigmoid(posterior);
            kl[graph] += probability * (posterior - prior) + softplus(prior) - softplus(posterior);
            penalties[graph] += probability * countPenalizedEvents(batch, graph, sender);
          }
        });
    for (int graph = 0; graph < costs.rows(); graph++) {
      floats(costs)[at(costs, graph)] = (float) (getWeight(batch, graph) * kl[graph]);
      floats(costs)[at(costs, graph) + 1] = (float) (getWeight(batch, graph) * penalties[graph]);
    }
  }

  @Override
  public void sampleBackward(
      SequenceBatch batch,
      Logits logits,
      Matrix edges,
      Matrix edgeGradient,
      Matrix sparsity,
      Matrix biasGradient) {
    forEachPair(
        batch,
        (graph, pair, biasIndex, sender, diagonal) -> {
          double toPrior = 0;
          double toPosterior = 0;
          if (!diagonal) {
            double prior = get(logits.prior(), pair);
            double posterior = get(logits.posterior(), pair);
            double probability = computeSigmoid(posterior);
            double edge = get(edges, pair);
            double cost =
                posterior - prior + get(sparsity, 0) * countPenalizedEvents(batch, graph, sender);
            toPrior = getWeight(batch, graph) * (computeSigmoid(prior) - probability);
            toPosterior =
                getWeight(batch, graph) * probability * (1 - probability) * cost
                    + get(edgeGradient, pair) * edge * (1 - edge) / TEMPERATURE;
          }
          set(logits.prior(), pair, toPrior);
          set(logits.posterior(), pair, toPosterior);
          add(biasGradient, biasIndex, toPrior + toPosterior);
        });
  }

  private interface PairAction {
    void run(int graph, int pair, int biasIndex, int sender, boolean diagonal);
  }

  private static void forEachPair(SequenceBatch batch, PairAction action) {
    int typeCount = batch.getConstants().typeCount();
    int pair = 0;
    for (int graph = 0;
        graph < batch.getConstants().intervalCount() * batch.getSequenceCount();
        graph++) {
      int biasIndex = graph / batch.getSequenceCount() * typeCount * typeCount;
      for (int receiver = 0; receiver < typeCount; receiver++) {
        for (int sender = 0; sender < typeCount; sender++) {
          action.run(graph, pair++, biasIndex++, sender, receiver == sender);
        }
      }
    }
  }

  private static double countPenalizedEvents(SequenceBatch batch, int graph, int sender) {
    return BASE_SPARSITY_COST + ((CpuBatch) batch).getEventCount(graph, sender);
  }

  private static double getWeight(SequenceBatch batch, int graph) {
    return ((CpuBatch) batch).sequence(graph % batch.getSequenceCount()).weight();
  }

  private static double softplus(double logit) {
    return Math.max(logit, 0) + Math.log(1 + Math.exp(-Math.abs(logit)));
  }

  private static double get(Matrix column, int index) {
    return floats(column)[at(column, 0) + index];
  }

  /** Values too small to matter become zero, before products turn them denormal. */
  private static void set(Matrix column, int index, double value) {
    floats(column)[at(column, 0) + index] = Math.abs(value) < 1e-20 ? 0 : (float) value;
  }

  private static void add(Matrix column, int index, double value) {
    set(column, index, get(column, index) + value);
  }
}
