package tempograph.math;

import java.util.random.RandomGenerator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.decomposition.eig.SymmetricQRAlgorithmDecomposition_DDRM;

/** Factorisations of symmetric matrices, which are flat and row-major. */
@SuppressWarnings("ArrayRecordComponent")
public final class SymmetricDecompositions {
  /** Row {@code k} of {@code vectors} belongs to value {@code k}. */
  public record Eigen(double[] values, double[][] vectors) {}

  private SymmetricDecompositions() {}

  /** The lower Cholesky factor. Every sweep needs one, and EJML's has a slower inner loop. */
  public static double[] computeCholesky(double[] matrix, int size) {
    var cholesky = new double[matrix.length];
    for (int row = 0; row < size; row++) {
      int offset = row * size;
      for (int column = 0; column < row; column++) {
        double left =
            matrix[offset + column]
                - VectorMath.dot(cholesky, offset, cholesky, column * size, column);
        cholesky[offset + column] = left / cholesky[column * size + column];
      }
      double pivot = matrix[offset + row] - VectorMath.dot(cholesky, offset, cholesky, offset, row);
      if (!(pivot > 0)) {
        throw new IllegalArgumentException("A covariance is not positive definite");
      }
      cholesky[offset + row] = Math.sqrt(pivot);
    }
    return cholesky;
  }

  public static double computeLogDeterminant(double[] cholesky, int size) {
    double sum = 0;
    for (int offset = 0; offset < size; offset++) {
      sum += 2 * Math.log(cholesky[offset * size + offset]);
    }
    return sum;
  }

  /** Replaces {@code vector} with the solution, for the matrix that has this {@code cholesky}. */
  public static void solve(double[] cholesky, double[] vector) {
    TriangularSolver_DDRM.solveL(cholesky, vector, vector.length);
    TriangularSolver_DDRM.solveTranL(cholesky, vector, vector.length);
  }

  /** A normal vector whose covariance has this {@code cholesky}. */
  public static double[] sampleNormal(double[] cholesky, int size, RandomGenerator random) {
    var values = new double[size];
    for (int offset = 0; offset < size; offset++) {
      values[offset] = random.nextGaussian();
    }
    for (int row = size - 1; row >= 0; row--) {
      values[row] = VectorMath.dot(cholesky, row * size, values, 0, row + 1);
    }
    return values;
  }

  /** The inverse of a lower triangle. Whole rows at a time, which the JIT vectorises. */
  public static double[] invertCholesky(double[] cholesky, int size) {
    double[][] rows = new double[size][];
    double[] inverse = new double[size * size];
    for (int row = 0; row < size; row++) {
      double pivot = cholesky[row * size + row];
      rows[row] = new double[row + 1];
      rows[row][row] = 1 / pivot;
      for (int earlier = 0; earlier < row; earlier++) {
        VectorMath.addScaled(-cholesky[row * size + earlier] / pivot, rows[earlier], rows[row]);
      }
      System.arraycopy(rows[row], 0, inverse, row * size, row + 1);
    }
    return inverse;
  }

  /** Of the diagonal block of {@code count} rows from {@code first}. */
  public static Eigen computeEigen(double[] matrix, int size, int first, int count) {
    DMatrixRMaj block = new DMatrixRMaj(count, count);
    for (int row = 0; row < count; row++) {
      System.arraycopy(matrix, (first + row) * size + first, block.data, row * count, count);
    }
    var decomposition = new SymmetricQRAlgorithmDecomposition_DDRM(true);
    if (!decomposition.decompose(block)) {
      throw new IllegalStateException("The eigenvalues of a covariance did not converge");
    }
    Eigen eigen = new Eigen(new double[count], new double[count][]);
    for (int offset = 0; offset < count; offset++) {
      eigen.values[offset] = decomposition.getEigenvalue(offset).real;
      eigen.vectors[offset] = decomposition.getEigenVector(offset).data;
    }
    return eigen;
  }
}
