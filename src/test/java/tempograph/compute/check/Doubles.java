package tempograph.compute.check;

import java.util.Arrays;
import java.util.Objects;
import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.dense.Matrix;

/** The reference backend's buffer, and access to matrices in it. */
final class Doubles implements DeviceBuffer {
  private final double[] values;

  private Doubles(int size) {
    values = new double[size];
    Arrays.fill(values, Double.NaN);
  }

  static Matrix createMatrix(int rowCount, int columnCount) {
    return new Matrix(new Doubles(rowCount * columnCount), 0, rowCount, columnCount, columnCount);
  }

  static double get(Matrix matrix, int row, int column) {
    return ((Doubles) matrix.buffer()).values[getOffset(matrix, row, column)];
  }

  static void set(Matrix matrix, int row, int column, double value) {
    ((Doubles) matrix.buffer()).values[getOffset(matrix, row, column)] = value;
  }

  static void add(Matrix matrix, int row, int column, double value) {
    set(matrix, row, column, get(matrix, row, column) + value);
  }

  /** A value by its row-major position, whatever the matrix's shape. */
  static double get(Matrix matrix, int index) {
    return get(matrix, index / matrix.columns(), index % matrix.columns());
  }

  static void set(Matrix matrix, int index, double value) {
    set(matrix, index / matrix.columns(), index % matrix.columns(), value);
  }

  static void add(Matrix matrix, int index, double value) {
    set(matrix, index, get(matrix, index) + value);
  }

  static void fill(Matrix matrix, MatrixInitializer values) {
    for (int row = 0; row < matrix.rows(); row++) {
      for (int column = 0; column < matrix.columns(); column++) {
        set(matrix, row, column, values.getValue(row, column));
      }
    }
  }

  static void clear(Matrix matrix) {
    fill(matrix, (_, _) -> 0);
  }

  static Matrix duplicate(Matrix matrix) {
    Matrix copy = createMatrix(matrix.rows(), matrix.columns());
    fill(copy, (row, column) -> get(matrix, row, column));
    return copy;
  }

  static double sigmoid(double value) {
    return 1 / (1 + Math.exp(-value));
  }

  static double elu(double value) {
    return value > 0 ? value : Math.expm1(value);
  }

  private static int getOffset(Matrix matrix, int row, int column) {
    return (int) matrix.offset()
        + Objects.checkIndex(row, matrix.rows()) * matrix.stride()
        + Objects.checkIndex(column, matrix.columns());
  }
}
