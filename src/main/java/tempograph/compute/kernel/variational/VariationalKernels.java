package tempograph.compute.kernel.variational;

import java.util.List;

/**
 * The double-precision kernels of the series model, on a batch of fits of one shape. Each acts on
 * every selected fit, in the order of the calls. Closing frees the matrices. The default methods
 * compute on the host, between a {@link #read} and a {@link #write}.
 */
public interface VariationalKernels extends AutoCloseable {
  /** A contiguous matrix for each fit, with undefined values. */
  BatchedMatrix allocateMatrix(int rowCount, int columnCount);

  /** Chooses the fits, at least one, that later calls act on. At first these are all. */
  void select(int[] fits);

  /** Takes the row-major values of each selected fit. */
  void write(List<double[]> values, BatchedMatrix target);

  /** The row-major values of each selected fit. */
  List<double[]> read(BatchedMatrix source);

  void copy(BatchedMatrix source, BatchedMatrix target);

  /** Sets every value to zero. */
  void clear(BatchedMatrix target);

  /** Adds {@code scale} times the product to {@code out}, or sets {@code out} to it. */
  void multiply(
      double scale,
      BatchedMatrix left,
      boolean leftTransposed,
      BatchedMatrix right,
      boolean accumulates,
      BatchedMatrix out);

  /**
   * Completes the symmetric matrix of lagged products from its first {@code seriesCount} rows. One
   * lag further on both sides, a sum gains the term before its first and loses its last: {@code
   * moments[u + series, v + series] = moments[u, v] + ends[0, u] ends[0, v] - ends[1, u] ends[1,
   * v]}.
   */
  void extendMoments(BatchedMatrix moments, int seriesCount, BatchedMatrix ends);

  /**
   * Updates every group of {@code count} rows from {@code first}, in turn. See {@link
   * CoordinateUpdateBuffers}.
   */
  void updateRows(CoordinateUpdateBuffers sweep, int first, int count);

  /**
   * Sets {@code previousMean} to {@code mean}, and moves {@code mean} on by {@code momentum} times
   * its distance from the old {@code previousMean}. A negative momentum sets {@code mean} to {@code
   * previousMean}.
   */
  void extrapolate(BatchedMatrix mean, BatchedMatrix previousMean, BatchedMatrix momentum);

  /**
   * Sets {@code noise} to {@code (S + diag(prior[0..series))) / prior[series]}. {@code S} is the
   * symmetric part of the sweep's {@code scatter}, plus {@code basis' diag(spectrum) basis} in each
   * segment of several series.
   */
  default void updateNoise(
      CoordinateUpdateBuffers sweep, BatchedMatrix prior, BatchedMatrix noise) {
    HostMStep.updateNoise(this, sweep, prior, noise);
  }

  /**
   * Factorises a symmetric {@code matrix} for one call of {@link #invertFactored}. The form of
   * {@code factor} is up to the backend. If {@code matrix} is not positive definite, a backend
   * either throws IllegalArgumentException or gives a {@code logDeterminant} that is not finite.
   */
  default void factorCholesky(
      BatchedMatrix matrix, BatchedMatrix factor, BatchedMatrix logDeterminant) {
    HostMStep.factorCholesky(this, matrix, factor, logDeterminant);
  }

  /** Computes the inverse of the matrix behind {@code factor}, which it may overwrite. */
  default void invertFactored(BatchedMatrix factor, BatchedMatrix inverse) {
    HostMStep.invertFactored(this, factor, inverse);
  }

  /** Sets the sweep's eigenvalues and bases from its precision, in any order within a segment. */
  default void decomposeSegments(CoordinateUpdateBuffers sweep) {
    HostMStep.decomposeSegments(this, sweep);
  }

  /**
   * Applies a {@link JointStep} to the sweep's {@code mean}.
   *
   * @param residual {@code X'Y - gram mean}, contiguous
   */
  default void applyJointStep(CoordinateUpdateBuffers sweep, BatchedMatrix residual) {
    HostMStep.applyJointStep(this, sweep, residual);
  }

  @Override
  void close();
}
