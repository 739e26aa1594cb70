package tempograph.compute.kernel;

import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.math.CounterRng;

/**
 * From the encoder's logits to a graph. Logits, noise and edges are contiguous pair columns. A
 * {@code bias} is contiguous too, with a value per interval, receiver and sender.
 */
public interface EdgeKernels {
  float TEMPERATURE = 0.5f;

  /** The sparsity cost of an edge in an interval is this plus its sender's event count. */
  float BASE_SPARSITY_COST = 0.1f;

  /**
   * Fills {@code noise} with {@link CounterRng#logistic}, counting each sequence's pairs from 0.
   */
  void drawNoise(SequenceBatch batch, Matrix noise);

  /** Adds {@code bias} to {@code prior}. Edges are its sigmoid, and 1 on the diagonal. */
  void computeProbabilities(SequenceBatch batch, Matrix prior, Matrix bias, Matrix edges);

  /**
   * Adds {@code bias} to both logits. Edges are {@code sigmoid((posterior + noise) / TEMPERATURE)},
   * and 1 on the diagonal.
   *
   * @param costs gets the KL divergence and the expected sparsity cost, times the sequence's
   *     weight, in the two columns of row {@code interval * sequences + sequence}
   */
  void sample(
      SequenceBatch batch, Logits logits, Matrix bias, Matrix noise, Matrix edges, Matrix costs);

  /**
   * Replaces both logits with the gradient of {@code kl + sparsity * cost} plus the gradient
   * backpropagated from {@code edgeGradient}, which is zero on the diagonal. Adds to {@code
   * biasGradient}.
   *
   * @param sparsity one value, on the device so that it can change between replays
   */
  void sampleBackward(
      SequenceBatch batch,
      Logits logits,
      Matrix edges,
      Matrix edgeGradient,
      Matrix sparsity,
      Matrix biasGradient);

  /** The encoder's prior and posterior logits of each edge. */
  record Logits(Matrix prior, Matrix posterior) {}
}
