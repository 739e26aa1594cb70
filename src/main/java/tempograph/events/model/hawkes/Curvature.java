package tempograph.events.model.hawkes;

import java.util.Arrays;
import java.util.List;
import tempograph.math.SymmetricDecompositions;

/**
 * The negative Hessian of a {@link RateRegression} at one point. Entries are computed on demand,
 * since most columns keep a weight of 0.
 */
final class Curvature {
  /** Relative to the diagonal. Columns may be exactly collinear. */
  private static final double RIDGE = 1e-7;

  private final List<RateColumn> columns;
  private final double[] weights;
  private final double[] inverseRates;

  /** Entries between two columns that are not both known are 0. */
  private final double[][] entries;

  private final boolean[] known;
  private final double[] scratch;

  Curvature(List<RateColumn> columns, double[] weights, double[] inverseRates) {
    this.columns = columns;
    this.weights = weights.clone();
    this.inverseRates = inverseRates.clone();
    entries = new double[columns.size()][columns.size()];
    known = new boolean[columns.size()];
    scratch = new double[inverseRates.length];
  }

  /** A row whose entries are complete for the columns that were requested so far. */
  double[] getRow(int index) {
    if (!known[index]) {
      known[index] = true;
      RateColumn column = columns.get(index);
      int[] rows = column.rows();
      for (int entry = 0; entry < rows.length; entry++) {
        scratch[rows[entry]] =
            column.values()[entry] * inverseRates[rows[entry]] * inverseRates[rows[entry]];
      }
      for (int other = 0; other < known.length; other++) {
        if (known[other]) {
          entries[index][other] = columns.get(other).computeDot(scratch);
          entries[other][index] = entries[index][other];
        }
      }
      Arrays.fill(scratch, 0);
      if (column.priorCount() > 0) {
        entries[index][index] += column.priorCount() / weights[index] / weights[index];
      }
    }
    return entries[index];
  }

  /** Those of {@code indices} with a positive diagonal. */
  int[] selectRegular(int[] indices) {
    // A product iterates over the column that was requested first, so the sparse ones lead.
    return Arrays.stream(indices)
        .mapToLong(index -> (long) columns.get(index).rows().length << Integer.SIZE | index)
        .sorted()
        .mapToInt(key -> (int) key)
        .filter(index -> getRow(index)[index] > 0)
        .toArray();
  }

  /** The Cholesky factor of the submatrix for a result of {@link #selectRegular}. */
  double[] factorize(int[] indices) {
    var matrix = new double[indices.length * indices.length];
    for (int row = 0; row < indices.length; row++) {
      for (int column = 0; column < indices.length; column++) {
        matrix[row * indices.length + column] = entries[indices[row]][indices[column]];
      }
      matrix[row * indices.length + row] *= 1 + RIDGE;
    }
    return SymmetricDecompositions.computeCholesky(matrix, indices.length);
  }
}
