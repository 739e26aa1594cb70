package tempograph.compute.check;

import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * The shape of a matrix in a case.
 *
 * @param usedRowCount the rows before the padding
 * @param contiguous whether the kernel's contract forbids gaps between rows
 */
record MatrixShape(int rowCount, int columnCount, int usedRowCount, boolean contiguous) {
  static MatrixShape of(int rowCount, int columnCount) {
    return new MatrixShape(rowCount, columnCount, rowCount, false);
  }

  static MatrixShape ofContiguous(int rowCount, int columnCount) {
    return new MatrixShape(rowCount, columnCount, rowCount, true);
  }

  static MatrixShape ofNodes(SequenceBatch batch, int columnCount) {
    return new MatrixShape(batch.getNodeCount(), columnCount, countUsedNodes(batch), false);
  }

  static MatrixShape ofStep(BatchStep step, int columnCount) {
    SequenceBatch batch = step.batch();
    return of(
        batch.getLayout().countActiveSequences(step.index()) * batch.getConstants().typeCount(),
        columnCount);
  }

  static MatrixShape ofNodeColumn(SequenceBatch batch) {
    return new MatrixShape(batch.getNodeCount(), 1, countUsedNodes(batch), true);
  }

  static MatrixShape ofPairColumn(SequenceBatch batch) {
    return ofContiguous(batch.getPairCount(), 1);
  }

  static int countUsedNodes(SequenceBatch batch) {
    return batch.getLayout().getUsedSlotCount() * batch.getConstants().typeCount();
  }
}
