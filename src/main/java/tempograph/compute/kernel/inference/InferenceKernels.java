package tempograph.compute.kernel.inference;

import tempograph.compute.Clocks;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * Hazard evaluation, quadrature, edge ablation and sampling. Mixtures and decoder states stay on
 * the backend, and only per-query results and per-range sums are returned.
 *
 * <p>These calls allocate and synchronize, so they cannot be part of a {@link DeviceArena#replay}.
 */
public interface InferenceKernels {
  /**
   * Evaluates the hazards that {@link LikelihoodKernels} defines, at any wait after a step.
   *
   * @param batch an indexed batch
   * @param mixtures as in {@link LikelihoodKernels}
   * @param edges as in {@link BatchStep}
   */
  HazardValues evaluateHazards(
      SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges, HazardQueries queries);

  /**
   * Runs the decoder with all edges, and once without each selected sender's edges.
   *
   * @return by range, receiver and sender, the evidence: the receiver's log-likelihood with all
   *     edges minus that without the sender's, times the sequence's weight. It is zero on the
   *     diagonal, and for a sender that was not ablated
   */
  float[] ablateSenders(Ablation ablation);

  /** Allocates the state of {@code capacity} histories. The caller closes the table. */
  HistoryTable createHistoryTable(HistoryTable.Layout layout, int capacity);
}
