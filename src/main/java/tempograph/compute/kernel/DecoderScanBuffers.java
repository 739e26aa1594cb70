package tempograph.compute.kernel;

import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * The matrices of the decoder's scan. All but {@code edges} and {@code scratch} are node matrices.
 *
 * @param edges the graph, as in {@link BatchStep}
 * @param preactivations six blocks of columns, {@code [receiver | sender | recurrent | reset |
 *     update | candidate]}. On entry it holds the terms that do not depend on the state
 * @param messages gets each node's weighted sum of messages
 * @param previousStates gets the state before each step, zero at step 0
 * @param states gets the state after each step
 * @param scratch a row per sequence and type, as wide as a state
 */
public record DecoderScanBuffers(
    SequenceBatch batch,
    Matrix edges,
    Matrix preactivations,
    Matrix messages,
    Matrix previousStates,
    Matrix states,
    Matrix scratch) {

  public int hidden() {
    return states.columns();
  }

  public Matrix getProjections() {
    return preactivations.columns(0, 2 * hidden());
  }

  public Matrix getGates() {
    return preactivations.columns(2 * hidden(), 4 * hidden());
  }

  /** The columns of {@code preactivations} that the previous state adds to. */
  public Matrix stateTerms() {
    return preactivations.columns(0, 5 * hidden());
  }

  /** The columns of {@code preactivations} that the messages add to. */
  public Matrix messageTerms() {
    return preactivations.columns(3 * hidden(), 3 * hidden());
  }
}
