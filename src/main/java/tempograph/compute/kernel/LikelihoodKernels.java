package tempograph.compute.kernel;

import tempograph.compute.Clocks;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * The log-likelihood of the log-normal mixture clocks.
 *
 * <p>{@code mixtures} is a node matrix with three blocks of columns, one column per component in
 * each: weight logits, means, and raw log deviations. {@code terms} is a contiguous node column. It
 * gets each receiver's log-likelihood from its step to the next event or the sequence's end, times
 * the sequence's weight. Steps before {@link EventSequence#contextCount} get zero.
 */
public interface LikelihoodKernels {
  /** Added to each clock's weight before its logarithm is taken. */
  float MIN_CLOCK_WEIGHT = 1e-30f;

  /** A log deviation is {@code BOUND * tanh(raw / BOUND)}. */
  float LOG_DEVIATION_BOUND = 3;

  /** Whether other types' events restart a receiver's clock, weighted by their edges. */
  static boolean usesEdges(Clocks clocks) {
    return switch (clocks) {
      case HEARD -> true;
      case OWN -> false;
    };
  }

  void score(SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges, Matrix terms);

  /**
   * Computes the terms, and the gradient of <em>minus</em> the sum of the terms. It replaces {@code
   * mixtures}, and overwrites {@code edgeGradient}, whose diagonal is left undefined.
   */
  void scoreWithGradient(
      SequenceBatch batch,
      Clocks clocks,
      Matrix mixtures,
      Matrix edges,
      Matrix terms,
      Matrix edgeGradient);
}
