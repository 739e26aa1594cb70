package tempograph.compute.kernel;

import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * Message passing over all pairs of types. {@code projections} is a node matrix with the columns
 * {@code [receiver | sender]}, and the message from {@code u} to {@code v} in a slot is {@code
 * elu(receiver[v] + sender[u])}. Messages are never stored: each backward kernel recomputes them,
 * and replaces {@code projections} with its gradient.
 */
public interface MessageKernels {
  /**
   * {@code out[v]} is the sum of the messages from the other types, divided by max(types - 1, 1).
   */
  void incomingMean(SequenceBatch batch, Matrix projections, Matrix out);

  void incomingMeanBackward(SequenceBatch batch, Matrix projections, Matrix outGradient);

  /**
   * The pair matrix {@code out} gets each message's mean over the steps of an interval, the
   * diagonal too. An interval without steps gets zeros.
   */
  void intervalMean(SequenceBatch batch, Matrix projections, Matrix out);

  void intervalMeanBackward(SequenceBatch batch, Matrix projections, Matrix outGradient);

  /**
   * {@code out[v]} is the sum of the messages from the other types, each times its edge, divided by
   * sqrt(max(types - 1, 1)). Both matrices hold only the step's rows.
   */
  void weightedSum(BatchStep step, Matrix projections, Matrix out);

  /** Also adds to the pair column {@code edgeGradient}, whose diagonal is left undefined. */
  void weightedSumBackward(
      BatchStep step, Matrix projections, Matrix outGradient, Matrix edgeGradient);
}
