package tempograph.compute.kernel.sequence;

import tempograph.compute.kernel.dense.Matrix;

/**
 * One step of a batch, under a graph.
 *
 * @param edges a contiguous pair column: the edge weight from each sender to each receiver, 1 on
 *     the diagonal
 */
public record BatchStep(SequenceBatch batch, int index, Matrix edges) {
  /** This step's rows of a node matrix. */
  public Matrix of(Matrix nodes) {
    int typeCount = batch.getConstants().typeCount();
    PackedSequenceLayout packing = batch.getLayout();
    return nodes.rows(
        packing.slot(index, 0) * typeCount, packing.countActiveSequences(index) * typeCount);
  }
}
