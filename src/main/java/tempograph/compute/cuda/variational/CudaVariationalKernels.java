package tempograph.compute.cuda.variational;

import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.cuda.CudaBackend;
import tempograph.compute.cuda.dense.Cublas;
import tempograph.compute.cuda.runtime.CudaOptions;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.VariationalKernels;

/** Launches stacks.cu, and delegates the other kernel files to a class each. */
final class CudaVariationalKernels implements VariationalKernels {
  private static final int TILE_SIZE = 32;

  /** A product's block has a warp for this much of the depth, up to a limit. */
  private static final int DEPTH_PER_WARP = 128;

  private static final int MAX_PRODUCT_WARPS = 8;

  private final CudaBatchedMatrices matrices;
  private final CudaSweep sweeps;
  private final CudaMStep mStep;
  private final CudaJointStep jointStep;

  /** Only with {@link CudaOptions#cublas}, and for a batch of one fit. */
  private final @Nullable Cublas cublas;

  private final Runnable onClose;

  CudaVariationalKernels(
      CudaBackend backend, BatchDownloader downloader, int fitCount, Runnable onClose) {
    KernelLauncher gpu = backend.gpu;
    cublas = fitCount == 1 ? backend.cublas : null;
    this.onClose = onClose;
    matrices = new CudaBatchedMatrices(backend, downloader, fitCount);
    sweeps = new CudaSweep(gpu, matrices);
    mStep = new CudaMStep(gpu, matrices, this);
    jointStep = new CudaJointStep(gpu, matrices);
  }

  @Override
  public BatchedMatrix allocateMatrix(int rowCount, int columnCount) {
    return matrices.allocateMatrix(rowCount, columnCount);
  }

  @Override
  public void select(int[] fits) {
    matrices.selectFits(fits);
  }

  @Override
  public void write(List<double[]> values, BatchedMatrix target) {
    matrices.write(values, target);
  }

  @Override
  public List<double[]> read(BatchedMatrix source) {
    return matrices.read(source);
  }

  @Override
  public void copy(BatchedMatrix source, BatchedMatrix target) {
    matrices.copy(source, target);
  }

  @Override
  public void clear(BatchedMatrix target) {
    matrices.launch("stacks/clearStack", matrices.createStridingGrid(target.size()), target);
  }

  @Override
  public void multiply(
      double scale,
      BatchedMatrix left,
      boolean leftTransposed,
      BatchedMatrix right,
      boolean accumulates,
      BatchedMatrix out) {
    // cuBLAS rejects overlapping rows.
    if (cublas != null && left.stride() >= left.columns() && right.stride() >= right.columns()) {
      cublas.multiply(scale, left, leftTransposed, right, accumulates, out);
      return;
    }
    long tileCount =
        (long) Math.ceilDiv(out.rows(), TILE_SIZE) * Math.ceilDiv(out.columns(), TILE_SIZE);
    int warpCount =
        Math.clamp(Integer.highestOneBit(right.rows() / DEPTH_PER_WARP), 1, MAX_PRODUCT_WARPS);
    LaunchConfig grid =
        LaunchConfig.of(tileCount, warpCount * WARP_SIZE)
            .withSharedBytes(warpCount * TILE_SIZE * TILE_SIZE * Double.BYTES);
    matrices.launch(
        "stacks/multiplyStacks", grid, scale, left, leftTransposed, right, accumulates, out);
  }

  @Override
  public void extendMoments(BatchedMatrix moments, int seriesCount, BatchedMatrix ends) {
    LaunchConfig grid = matrices.createStridingGrid((long) seriesCount * moments.columns());
    matrices.launch("stacks/extendMoments", grid, moments, seriesCount, ends);
  }

  @Override
  public void updateRows(CoordinateUpdateBuffers sweep, int first, int count) {
    sweeps.updateRows(sweep, first, count);
  }

  @Override
  public void extrapolate(BatchedMatrix mean, BatchedMatrix previousMean, BatchedMatrix momentum) {
    matrices.launch(
        "stacks/extrapolate",
        matrices.createStridingGrid(mean.size()),
        mean,
        previousMean,
        momentum);
  }

  @Override
  public void updateNoise(CoordinateUpdateBuffers sweep, BatchedMatrix prior, BatchedMatrix noise) {
    mStep.updateNoise(sweep, prior, noise);
  }

  /** {@code factor} gets the inverse of the lower Cholesky factor. */
  @Override
  public void factorCholesky(
      BatchedMatrix matrix, BatchedMatrix factor, BatchedMatrix logDeterminant) {
    mStep.invertCholesky(matrix, factor, logDeterminant);
  }

  @Override
  public void invertFactored(BatchedMatrix factor, BatchedMatrix inverse) {
    multiply(1, factor, true, factor, false, inverse);
  }

  @Override
  public void decomposeSegments(CoordinateUpdateBuffers sweep) {
    mStep.decomposeSegments(sweep);
  }

  @Override
  public void applyJointStep(CoordinateUpdateBuffers sweep, BatchedMatrix residual) {
    jointStep.apply(sweep, residual);
  }

  @Override
  public void close() {
    matrices.close();
    onClose.run();
  }
}
