package tempograph.compute.check;

import tempograph.compute.kernel.sequence.SequenceBatch;

/** The contents of an input. Each value is requested once, in row-major order. */
interface MatrixInitializer {
  MatrixInitializer UNDEFINED = (_, _) -> Double.NaN;

  double getValue(int row, int column);

  /** These values as a pair column, with {@code diagonal} where receiver and sender are equal. */
  default MatrixInitializer withDiagonal(SequenceBatch batch, double diagonal) {
    return (row, column) -> isOnDiagonal(batch, row) ? diagonal : getValue(row, column);
  }

  static boolean isOnDiagonal(SequenceBatch batch, int pair) {
    int typeCount = batch.getConstants().typeCount();
    return pair % typeCount == pair / typeCount % typeCount;
  }
}
