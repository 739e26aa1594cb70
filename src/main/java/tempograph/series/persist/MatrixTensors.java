package tempograph.series.persist;

import java.util.Arrays;
import java.util.stream.IntStream;
import tempograph.io.Safetensors;
import tempograph.io.Tensor;

/** Converts between tensors and arrays of rows. */
final class MatrixTensors {
  private MatrixTensors() {}

  static int getFirstDimension(Safetensors stored, String name) {
    return Arrays.stream(stored.tensor(name).shape()).findFirst().orElse(0);
  }

  static Tensor toTensor(double[][] rows) {
    double[] flat = Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray();
    return Tensor.of(flat, rows.length, rows.length == 0 ? 0 : rows[0].length);
  }

  static double[][] readMatrix(Safetensors stored, String name, int rowCount, int columnCount) {
    double[] flat = stored.getFiniteTensor(name, rowCount, columnCount).doubles();
    return IntStream.range(0, rowCount)
        .mapToObj(row -> Arrays.copyOfRange(flat, row * columnCount, (row + 1) * columnCount))
        .toArray(double[][]::new);
  }

  static double[] readVector(Safetensors stored, String name, int length) {
    return stored.getFiniteTensor(name, length).doubles();
  }

  /** Reads a matrix with {@code rowCount} rows and the stored number of columns. */
  static double[][] readRows(Safetensors stored, String name, int rowCount) {
    int[] shape = stored.tensor(name).shape();
    return readMatrix(stored, name, rowCount, shape.length == 2 ? shape[1] : 0);
  }
}
