package tempograph.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.VariationalKernels;

/** The series model's kernels, in a fit of 50 series with 10 lags. */
final class SeriesWork {
  private static final int SERIES = 50;
  private static final int LAGS = 10;
  private static final int TARGETS = 691;
  private static final int BLOCK = 24;

  private final VariationalKernels kernels;
  private final Random random = new Random(0);

  SeriesWork(VariationalKernels kernels) {
    this.kernels = kernels;
  }

  /** A block of the Gram matrix times the means, as in a sweep. */
  Work product() {
    return product(normal(BLOCK, LAGS * SERIES), false, normal(LAGS * SERIES, SERIES));
  }

  Work gram() {
    BatchedMatrix history = normal(TARGETS + LAGS, SERIES);
    return product(history.rows(0, TARGETS), true, history.windows(LAGS + 1));
  }

  private Work product(BatchedMatrix left, boolean transposed, BatchedMatrix right) {
    BatchedMatrix out =
        kernels.allocateMatrix(transposed ? left.columns() : left.rows(), right.columns());
    return new Work(
        "%d x %d x %d".formatted(out.rows(), right.rows(), out.columns()),
        2.0 * right.rows() * out.size(),
        () -> kernels.multiply(1, left, transposed, right, false, out));
  }

  /** Without groups, and with the pulls of pure noise. */
  Work rowUpdates() {
    BatchedMatrix pulls = filled(BLOCK, SERIES, _ -> Math.sqrt(TARGETS) * random.nextGaussian());
    BatchedMatrix zeros = filled(BLOCK, SERIES, _ -> 0);
    var settings = new double[CoordinateUpdateBuffers.EIGENVALUES + SERIES];
    Arrays.fill(settings, 1);
    settings[CoordinateUpdateBuffers.SLAB] = 0.1;
    settings[CoordinateUpdateBuffers.CROSS_LOGIT] = -5;
    var sweep =
        new CoordinateUpdateBuffers(
            IntStream.rangeClosed(0, SERIES).boxed().toList(),
            correlations(BLOCK, TARGETS),
            kernels.allocateMatrix(BLOCK, SERIES),
            kernels.allocateMatrix(BLOCK, SERIES),
            kernels.allocateMatrix(BLOCK, SERIES),
            kernels.allocateMatrix(BLOCK, SERIES),
            kernels.allocateMatrix(BLOCK, SERIES),
            correlations(SERIES, 1),
            kernels.allocateMatrix(0, SERIES),
            kernels.allocateMatrix(0, SERIES),
            filled(1, settings.length, at -> settings[at]),
            filled(SERIES, SERIES, _ -> 0),
            filled(1, CoordinateUpdateBuffers.SPECTRUM + SERIES, _ -> 0));
    // Each entry moves its row's pulls, and each row those of the later rows.
    return new Work(
        "%d rows of %d series".formatted(BLOCK, SERIES),
        2.0 * BLOCK * SERIES * (SERIES + (BLOCK - 1) / 2.0),
        () -> {
          kernels.copy(pulls, sweep.gradients());
          kernels.copy(zeros, sweep.mean());
        },
        () -> kernels.updateRows(sweep, 0, BLOCK));
  }

  private BatchedMatrix correlations(int size, double scale) {
    return filled(size, size, at -> scale * Math.pow(0.4, Math.abs(at / size - at % size)));
  }

  private BatchedMatrix normal(int rows, int columns) {
    return filled(rows, columns, _ -> random.nextGaussian());
  }

  private BatchedMatrix filled(int rows, int columns, IntToDoubleFunction value) {
    BatchedMatrix stack = kernels.allocateMatrix(rows, columns);
    kernels.write(List.of(IntStream.range(0, stack.size()).mapToDouble(value).toArray()), stack);
    return stack;
  }
}
