package tempograph.compute.kernel;

import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Causal self-attention, and the loss of a transformer Hawkes process. */
public interface TransformerKernels {
  int MAX_SPAN = 128;

  /**
   * Scaled dot-product attention over a batch with one node per slot.
   *
   * @param span the number of steps that a step attends to, itself included; at most {@link
   *     #MAX_SPAN}
   * @param projections {@code [queries | keys | values]}. The heads divide each part's columns
   *     equally
   */
  record Attention(SequenceBatch batch, int headCount, int span, Matrix projections) {
    public int getHiddenSize() {
      return projections.columns() / 3;
    }
  }

  void attend(Attention attention, Matrix out);

  /** Writes the gradient of {@link Attention#projections}. */
  void attendBackward(Attention attention, Matrix outGradient, Matrix projectionGradient);

  /**
   * As {@link LossKernels#computeGradient}, for the NLL of the wait and the type under a {@link
   * SoftplusHazard} per type.
   *
   * @param rates {@code [levels | slopes | log scales]}, each with a column per type
   */
  void computeRateGradient(Matrix rates, Matrix targets);
}
