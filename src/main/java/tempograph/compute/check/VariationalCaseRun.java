package tempograph.compute.check;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.compute.kernel.variational.VariationalKernels;

/**
 * One run of a variational case. Every value of every matrix is compared, which detects invalid
 * writes.
 */
final class VariationalCaseRun {
  /** The error allowed in double precision, relative to a matrix's largest value. */
  private static final double TOLERANCE = 1e-10;

  private final VariationalKernels kernels;
  private final int fitCount;
  private final SplittableRandom random = new SplittableRandom(1);
  private final List<BatchedMatrix> matrices = new ArrayList<>();
  private final List<double[]> results = new ArrayList<>();

  interface Entries {
    double getValue(int fit, int row, int column);
  }

  private VariationalCaseRun(VariationalKernels kernels, int fitCount) {
    this.kernels = kernels;
    this.fitCount = fitCount;
  }

  static VariationalCaseRun run(VariationalCases.Case kernelCase, VariationalBackend device) {
    try (VariationalKernels kernels = device.open(kernelCase.fitCount(), device.plan(1, 1))) {
      VariationalCaseRun run = new VariationalCaseRun(kernels, kernelCase.fitCount());
      kernelCase.body().accept(run);
      kernels.select(IntStream.range(0, kernelCase.fitCount()).toArray());
      run.matrices.forEach(matrix -> run.results.addAll(kernels.read(matrix)));
      return run;
    }
  }

  BatchedMatrix createMatrix(int rowCount, int columnCount, Entries entries) {
    List<double[]> values = new ArrayList<>();
    for (int fit = 0; fit < fitCount; fit++) {
      values.add(new double[rowCount * columnCount]);
      for (int offset = 0; offset < rowCount * columnCount; offset++) {
        values.getLast()[offset] =
            entries.getValue(fit, offset / columnCount, offset % columnCount);
      }
    }
    matrices.add(kernels.allocateMatrix(rowCount, columnCount));
    kernels.write(values, matrices.getLast());
    return matrices.getLast();
  }

  BatchedMatrix createRandom(int rowCount, int columnCount, double scale) {
    return createMatrix(rowCount, columnCount, (_, _, _) -> random.nextDouble(-scale, scale));
  }

  /** A view with a margin on every side. */
  BatchedMatrix createInsetView(int rowCount, int columnCount) {
    return createRandom(rowCount + 2, columnCount + 3, 1).block(1, 2, rowCount, columnCount);
  }

  /** A symmetric positive definite matrix, if {@code diagonal} dominates the random entries. */
  BatchedMatrix createSymmetric(int size, double diagonal, double scale) {
    double[] values = random.doubles((long) fitCount * size * size, -scale, scale).toArray();
    return createMatrix(
        size,
        size,
        (fit, row, column) ->
            (row == column ? diagonal : 0)
                + values[(fit * size + Math.min(row, column)) * size + Math.max(row, column)]);
  }

  /** Excludes {@code matrix} from the comparison, because its values depend on the backend. */
  BatchedMatrix excludeFromComparison(BatchedMatrix matrix) {
    matrices.remove(matrix);
    return matrix;
  }

  /** Selects every fit but the second. Call it after all matrices are created. */
  VariationalKernels selectFits() {
    kernels.select(IntStream.range(0, fitCount).filter(fit -> fit != 1).toArray());
    return kernels;
  }

  CaseResult compareWith(VariationalCaseRun expected, String name) {
    double maxError = 0;
    String detail = "";
    for (int index = 0; index < results.size(); index++) {
      double[] actual = results.get(index);
      double[] expectedValues = expected.results.get(index);
      double maxMagnitude = Arrays.stream(expectedValues).map(Math::abs).max().orElseThrow();
      for (int offset = 0; offset < expectedValues.length; offset++) {
        double error =
            KernelOutputs.computeRelativeError(
                actual[offset], expectedValues[offset], maxMagnitude);
        if (error > maxError) {
          maxError = error;
          detail =
              "stack %d of fit %d has %s at %d, not %s"
                  .formatted(
                      index / fitCount,
                      index % fitCount,
                      actual[offset],
                      offset,
                      expectedValues[offset]);
        }
      }
    }
    return new CaseResult(name, maxError, maxError <= TOLERANCE, detail);
  }
}
