package tempograph.compute.check;

import static tempograph.compute.check.Doubles.add;
import static tempograph.compute.check.Doubles.duplicate;
import static tempograph.compute.check.Doubles.elu;
import static tempograph.compute.check.Doubles.fill;
import static tempograph.compute.check.Doubles.get;

import tempograph.compute.kernel.dense.Activation;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;

final class ReferenceDense implements DenseKernels {
  @Override
  public void multiply(
      Matrix left, GemmOperand right, Matrix addend, Activation activation, Matrix out) {
    fill(
        out,
        (row, column) -> {
          double value = computeProduct(left, right, row, column);
          value += addend == null ? 0 : get(addend, row % addend.rows(), column);
          return switch (activation) {
            case IDENTITY -> value;
            case ELU -> elu(value);
            case RELU -> Math.max(value, 0);
          };
        });
  }

  @Override
  public void multiplyBySlope(
      Matrix left, GemmOperand right, Activation activation, Matrix values) {
    fill(
        values,
        (row, column) -> {
          double output = get(values, row, column);
          double slope =
              switch (activation) {
                case IDENTITY -> 1;
                case ELU -> output > 0 ? 1 : output + 1;
                case RELU -> output > 0 ? 1 : 0;
              };
          return computeProduct(left, right, row, column) * slope;
        });
  }

  @Override
  public void addTransposedProduct(Matrix left, Matrix right, Matrix out) {
    fill(
        out,
        (row, column) -> {
          double sum = get(out, row, column);
          for (int inner = 0; inner < left.rows(); inner++) {
            sum += get(left, inner, row) * get(right, inner, column);
          }
          return sum;
        });
  }

  @Override
  public void addRows(Matrix source, Matrix sums) {
    for (int row = 0; row < source.rows(); row++) {
      for (int column = 0; column < source.columns(); column++) {
        add(sums, row % sums.rows(), column, get(source, row, column));
      }
    }
  }

  @Override
  public void copy(Matrix source, Matrix out) {
    fill(out, (row, column) -> get(source, row % source.rows(), column));
  }

  @Override
  public void clear(Matrix out) {
    Doubles.clear(out);
  }

  private static double computeProduct(Matrix left, GemmOperand right, int row, int column) {
    Matrix weights = ((Snapshot) right).refreshed;
    double sum = 0;
    for (int inner = 0; inner < left.columns(); inner++) {
      double weight =
          right.transposed() ? get(weights, column, inner) : get(weights, inner, column);
      sum += get(left, row, inner) * weight;
    }
    return sum;
  }

  /** Products see the matrix as it was at the last refresh, so a missing refresh is detected. */
  static final class Snapshot implements GemmOperand {
    private final Matrix matrix;
    private final boolean transposed;
    private Matrix refreshed;

    Snapshot(Matrix matrix, boolean transposed) {
      this.matrix = matrix;
      this.transposed = transposed;
    }

    @Override
    public Matrix matrix() {
      return matrix;
    }

    @Override
    public boolean transposed() {
      return transposed;
    }

    @Override
    public void refresh() {
      refreshed = duplicate(matrix);
    }
  }
}
