package tempograph.series.vbnar;

import static tempograph.compute.kernel.variational.FitTasks.mapFits;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.VariationalKernels;
import tempograph.series.vbnar.Posterior.Prior;

/** The device matrices of a batch, and the kernel calls on them. */
final class EmWorkspace {
  private static final int CHUNK_VALUES = 1 << 22;

  final CoordinateUpdateBuffers sweep;

  /** The noise covariance after the last sweep. */
  final BatchedMatrix noise;

  private final BatchedMatrix acceptedMean;
  private final VariationalKernels kernels;
  private final ProblemShape shape;
  private final int seriesCount;
  private final int rowCount;

  /** The products of the targets and their lags: {@code Y'Y}, {@code X'Y} and the Gram matrix. */
  final BatchedMatrix moments;

  /** After a sweep, {@code X'Y} less the lower half of the Gram matrix times the means. */
  private final BatchedMatrix halfResidual;

  private final BatchedMatrix residual;
  private final BatchedMatrix noisePrior;
  private final BatchedMatrix noiseFactor;
  private final BatchedMatrix logDeterminant;
  private final BatchedMatrix momentum;

  EmWorkspace(VariationalKernels kernels, ProblemShape shape) {
    this.kernels = kernels;
    this.shape = shape;
    seriesCount = shape.getSeriesCount();
    rowCount = shape.getRowCount();
    moments = kernels.allocateMatrix(rowCount + seriesCount, rowCount + seriesCount);
    acceptedMean = kernels.allocateMatrix(rowCount, seriesCount);
    halfResidual = kernels.allocateMatrix(rowCount, seriesCount);
    residual = kernels.allocateMatrix(shape.getBlockRowCount(), seriesCount);
    noise = kernels.allocateMatrix(seriesCount, seriesCount);
    noisePrior = kernels.allocateMatrix(1, seriesCount + 1);
    noiseFactor = kernels.allocateMatrix(seriesCount, seriesCount);
    logDeterminant = kernels.allocateMatrix(1, 1);
    momentum = kernels.allocateMatrix(1, 1);
    int groupedRowCount = shape.isGrouped() ? seriesCount : 0;
    sweep =
        new CoordinateUpdateBuffers(
            shape.bounds(),
            moments.block(seriesCount, seriesCount, rowCount, rowCount),
            kernels.allocateMatrix(shape.getBlockRowCount(), seriesCount),
            kernels.allocateMatrix(shape.getBlockRowCount(), seriesCount),
            kernels.allocateMatrix(rowCount, seriesCount),
            kernels.allocateMatrix(rowCount, seriesCount),
            kernels.allocateMatrix(rowCount, seriesCount),
            kernels.allocateMatrix(seriesCount, seriesCount),
            kernels.allocateMatrix(groupedRowCount, seriesCount),
            kernels.allocateMatrix(groupedRowCount, seriesCount),
            kernels.allocateMatrix(1, CoordinateUpdateBuffers.EIGENVALUES + seriesCount),
            kernels.allocateMatrix(seriesCount, seriesCount),
            kernels.allocateMatrix(1, CoordinateUpdateBuffers.SPECTRUM + seriesCount));
  }

  /** Sets the moments and the initial state. Nothing later depends on the number of rows. */
  void load(List<PermutedProblem> permutedProblems) {
    int targetCount =
        permutedProblems.stream()
            .mapToInt(each -> each.problem.getTargetCount())
            .max()
            .orElseThrow();
    BatchedMatrix history = kernels.allocateMatrix(targetCount + shape.lagCount(), seriesCount);
    BatchedMatrix boundaryRows = kernels.allocateMatrix(2, rowCount);
    BatchedMatrix projections = kernels.allocateMatrix(shape.termCount(), rowCount + seriesCount);
    writeInChunks(permutedProblems, each -> each.packNewestFirst(targetCount), history);
    kernels.write(mapFits(permutedProblems, PermutedProblem::packBoundaryRows), boundaryRows);
    kernels.write(mapFits(permutedProblems, PermutedProblem::packProjections), projections);
    BatchedMatrix lagged = history.windows(shape.lagCount() + 1);
    kernels.multiply(
        1, history.rows(0, targetCount), true, lagged, false, moments.rows(0, seriesCount));
    kernels.extendMoments(moments, seriesCount, boundaryRows);
    kernels.multiply(-1, projections, true, projections, true, moments);
    loadMeans(permutedProblems);
    kernels.copy(sweep.mean(), acceptedMean);
    kernels.write(mapFits(permutedProblems, MStepEstimates::computeNoisePrior), noisePrior);
    kernels.write(mapFits(permutedProblems, PermutedProblem::createInitialNoise), noise);
    var _ = factorNoise();
  }

  /**
   * Sets the moments from explicit designs, the means to zero and the precision to the identity.
   *
   * @param designs for each fit, {@code targetCount} rows of the targets and then the features
   */
  void loadDesign(List<double[]> designs, int targetCount) {
    BatchedMatrix design = kernels.allocateMatrix(targetCount, moments.columns());
    kernels.write(designs, design);
    kernels.multiply(1, design, true, design, false, moments);
    kernels.clear(sweep.mean());
    var identity = new double[noise.size()];
    Arrays.setAll(identity, index -> index % (seriesCount + 1) == 0 ? 1 : 0);
    kernels.write(Collections.nCopies(designs.size(), identity), sweep.precision());
    kernels.copy(sweep.precision().diagonal(), sweep.eigenvalues());
  }

  private void writeInChunks(
      List<PermutedProblem> permutedProblems,
      Function<PermutedProblem, double[]> values,
      BatchedMatrix target) {
    forEachChunk(
        permutedProblems, target.size(), chunk -> kernels.write(mapFits(chunk, values), target));
  }

  /**
   * Selects consecutive chunks of {@code fits} in turn, and then all again. A chunk's temporary
   * arrays are garbage before the next is transferred, so the collector does not copy them.
   */
  <T> void forEachChunk(List<T> fits, int valuesPerFit, Consumer<List<T>> transfer) {
    int chunkSize = Math.max(1, CHUNK_VALUES / valuesPerFit);
    for (int first = 0; first < fits.size(); first += chunkSize) {
      int end = Math.min(first + chunkSize, fits.size());
      kernels.select(IntStream.range(first, end).toArray());
      transfer.accept(fits.subList(first, end));
    }
    kernels.select(IntStream.range(0, fits.size()).toArray());
  }

  /** A cold start has only own-lag coefficients, so only those are transferred. */
  private void loadMeans(List<PermutedProblem> permutedProblems) {
    if (permutedProblems.stream().anyMatch(permuted -> permuted.problem.warmStart() != null)) {
      writeInChunks(permutedProblems, PermutedProblem::createInitialMean, sweep.mean());
      return;
    }
    BatchedMatrix ownLags = kernels.allocateMatrix(rowCount, 1);
    kernels.write(mapFits(permutedProblems, PermutedProblem::computeOwnLags), ownLags);
    kernels.clear(sweep.mean());
    for (int first = 0; first < rowCount; first += seriesCount) {
      kernels.copy(
          ownLags.rows(first, seriesCount), sweep.mean().rows(first, seriesCount).diagonal());
    }
  }

  /** Computes the noise covariance from the scatter that {@link #runSweep} left. */
  void updateNoise() {
    kernels.updateNoise(sweep, noisePrior, noise);
  }

  /** Factorises the noise covariance, and returns the log determinant of each selected fit's. */
  double[] factorNoise() {
    kernels.factorCholesky(noise, noiseFactor, logDeterminant);
    double[] values = kernels.read(logDeterminant).stream().mapToDouble(each -> each[0]).toArray();
    FitProblem.require(
        Arrays.stream(values).allMatch(Double::isFinite), "A covariance is not positive definite");
    return values;
  }

  /** Sets the precision and its segments' eigenbases from the last {@link #factorNoise}. */
  void updatePrecision() {
    kernels.invertFactored(noiseFactor, sweep.precision());
    if (shape.isGrouped()) {
      kernels.decomposeSegments(sweep);
    } else {
      kernels.copy(sweep.precision().diagonal(), sweep.eigenvalues());
    }
  }

  void setPriors(List<Prior> priors) {
    kernels.write(
        priors.stream().map(EmWorkspace::toSettings).toList(),
        sweep.settings().block(0, 0, 1, CoordinateUpdateBuffers.EIGENVALUES));
  }

  private static double[] toSettings(Prior prior) {
    double[] settings = new double[CoordinateUpdateBuffers.EIGENVALUES];
    settings[CoordinateUpdateBuffers.SLAB] = prior.slab();
    settings[CoordinateUpdateBuffers.OWN_LOGIT] = Math.log(prior.ownRate() / (1 - prior.ownRate()));
    settings[CoordinateUpdateBuffers.CROSS_LOGIT] =
        Math.log(prior.crossRate() / (1 - prior.crossRate()));
    return settings;
  }

  void extrapolate(List<double[]> momenta) {
    kernels.write(momenta, momentum);
    kernels.extrapolate(sweep.mean(), acceptedMean, momentum);
  }

  void applyJointStep() {
    computeResidualProducts();
    kernels.applyJointStep(sweep, halfResidual);
  }

  /** Sets {@code halfResidual} to {@code X'Y - gram mean}. */
  private void computeResidualProducts() {
    kernels.copy(moments.block(seriesCount, 0, rowCount, seriesCount), halfResidual);
    subtractGramProduct(1, 0, 0, rowCount, halfResidual);
  }

  /** Returns the final state of each selected fit. No sweep may follow. */
  List<CollapsedInclusion.State> readFinalStates() {
    computeResidualProducts();
    kernels.multiply(1, halfResidual, false, sweep.precision(), false, acceptedMean);
    List<double[]> products = kernels.read(moments.rows(seriesCount, rowCount));
    List<double[]> residuals = kernels.read(halfResidual);
    List<double[]> gradients = kernels.read(acceptedMean);
    List<double[]> inclusions = kernels.read(sweep.inclusion());
    List<double[]> settings = kernels.read(sweep.settings());
    return IntStream.range(0, products.size())
        .mapToObj(fit ->
            new CollapsedInclusion.State(
                products.get(fit),
                residuals.get(fit),
                gradients.get(fit),
                inclusions.get(fit),
                settings.get(fit)))
        .toList();
  }

  /** Updates every group once, and leaves the scatter of the residuals in the sweep's spread. */
  void runSweep() {
    kernels.clear(sweep.sums());
    kernels.copy(moments.block(0, 0, seriesCount, seriesCount), sweep.spread());
    kernels.copy(moments.block(seriesCount, 0, rowCount, seriesCount), halfResidual);
    for (int first = 0; first < rowCount; first += shape.getBlockRowCount()) {
      int count = Math.min(shape.getBlockRowCount(), rowCount - first);
      BatchedMatrix half = halfResidual.rows(first, count);
      BatchedMatrix fullResidual = residual.rows(0, count);
      subtractGramProduct(1, first, 0, first, half);
      kernels.copy(half, fullResidual);
      subtractGramProduct(1, first, first, rowCount - first, fullResidual);
      kernels.multiply(
          1, fullResidual, false, sweep.precision(), false, sweep.gradients().rows(0, count));
      kernels.updateRows(sweep, first, count);
      subtractGramProduct(0.5, first, first, count, half);
    }
    // The Gram matrix is symmetric, so the half that was multiplied by the new means gives mean'
    // gram mean.
    kernels.multiply(-2, sweep.mean(), true, halfResidual, true, sweep.spread());
  }

  /**
   * Updates every group once after {@link #loadDesign}. The noise is fixed at the identity, so the
   * products with the precision and those for the scatter are skipped.
   */
  void runUnitNoiseSweep() {
    kernels.clear(sweep.sums());
    kernels.clear(sweep.spread());
    for (int first = 0; first < rowCount; first += shape.getBlockRowCount()) {
      int count = Math.min(shape.getBlockRowCount(), rowCount - first);
      BatchedMatrix gradients = sweep.gradients().rows(0, count);
      kernels.copy(moments.block(seriesCount + first, 0, count, seriesCount), gradients);
      subtractGramProduct(1, first, 0, rowCount, gradients);
      kernels.updateRows(sweep, first, count);
    }
  }

  /**
   * Subtracts from {@code out} the product of {@code scale}, the Gram block at ({@code row}, {@code
   * first}), and {@code count} rows of the means from {@code first}.
   */
  private void subtractGramProduct(double scale, int row, int first, int count, BatchedMatrix out) {
    if (count > 0) {
      BatchedMatrix gram = sweep.gram().block(row, first, out.rows(), count);
      kernels.multiply(-scale, gram, false, sweep.mean().rows(first, count), true, out);
    }
  }
}
