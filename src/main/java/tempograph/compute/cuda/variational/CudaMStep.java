package tempograph.compute.cuda.variational;

import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.cuda.runtime.GpuProperties;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.VariationalKernels;

/** Launches m_step.cu. */
final class CudaMStep {
  private static final int CHOLESKY_BLOCK = 64;

  /** A segment gets the whole GPU if it has at least this many series for each selected fit. */
  private static final int MIN_SERIES_PER_GRID_FIT = 96;

  private final GpuProperties properties;
  private final CudaBatchedMatrices matrices;
  private final VariationalKernels kernels;

  CudaMStep(KernelLauncher gpu, CudaBatchedMatrices matrices, VariationalKernels kernels) {
    properties = gpu.properties;
    this.matrices = matrices;
    this.kernels = kernels;
  }

  void updateNoise(CoordinateUpdateBuffers sweep, BatchedMatrix prior, BatchedMatrix noise) {
    matrices.launch(
        "m_step/updateNoise",
        matrices.createStridingGrid(noise.size()),
        matrices.getSegmentTable(sweep.bounds()),
        sweep,
        prior,
        noise);
  }

  /**
   * Computes the inverse of the lower Cholesky factor by blocked Gaussian elimination on {@code
   * [matrix | identity]}. Both halves share one matrix: the columns before the pivot block hold the
   * right half, and the others the left half.
   */
  void invertCholesky(
      BatchedMatrix matrix, BatchedMatrix inverseFactor, BatchedMatrix logDeterminant) {
    int size = matrix.rows();
    if (size <= CHOLESKY_BLOCK) {
      invertCholeskyBlock(matrix, inverseFactor, false, logDeterminant);
      return;
    }
    BatchedMatrix work = matrices.getScratch("elimination", size, size);
    kernels.copy(matrix, work);
    for (int first = 0; first < size; first += CHOLESKY_BLOCK) {
      int count = Math.min(CHOLESKY_BLOCK, size - first);
      int end = first + count;
      BatchedMatrix pivot = inverseFactor.block(first, first, count, count);
      invertCholeskyBlock(work.block(first, first, count, count), pivot, first > 0, logDeterminant);
      if (first > 0) {
        BatchedMatrix before = inverseFactor.block(first, 0, count, first);
        kernels.multiply(1, pivot, false, work.block(first, 0, count, first), false, before);
      }
      if (end < size) {
        // These rows of the upper Cholesky factor occupy the inverse's zero block temporarily.
        BatchedMatrix upper = inverseFactor.block(first, end, count, size - end);
        kernels.multiply(1, pivot, false, work.block(first, end, count, size - end), false, upper);
        kernels.clear(work.block(end, first, size - end, count));
        kernels.multiply(
            -1, upper, true, inverseFactor.rows(first, count), true, work.rows(end, size - end));
        kernels.clear(upper);
      }
    }
  }

  private void invertCholeskyBlock(
      BatchedMatrix matrix,
      BatchedMatrix inverseFactor,
      boolean addsLogDeterminant,
      BatchedMatrix logDeterminant) {
    matrices.launch(
        "m_step/invertCholeskyBlock",
        LaunchConfig.of(
            1, LaunchConfig.roundToWarps((long) WARP_SIZE * matrix.rows(), BLOCK_THREADS)),
        matrix,
        inverseFactor,
        addsLogDeterminant,
        logDeterminant);
  }

  void decomposeSegments(CoordinateUpdateBuffers sweep) {
    BatchedMatrix scratch = matrices.getScratch("rotation flags", 1, sweep.series());
    List<Integer> smallStarts = new ArrayList<>();
    int largestSmallSize = 0;
    for (int segment = 0; segment < sweep.getSegmentCount(); segment++) {
      int start = sweep.bounds().get(segment);
      int size = sweep.getSegmentSize(segment);
      if (size / matrices.getSelectedCount() < MIN_SERIES_PER_GRID_FIT) {
        smallStarts.add(start);
        largestSmallSize = Math.max(largestSmallSize, size);
        continue;
      }
      long blockCount =
          Math.min(
              Math.ceilDiv(countThreads(size), BLOCK_THREADS), properties.multiprocessorCount());
      matrices.launchPerFit(
          "m_step/decomposeSegmentOnGrid",
          LaunchConfig.of(blockCount, BLOCK_THREADS).asCooperative(),
          start,
          size,
          sweep,
          scratch);
    }
    if (!smallStarts.isEmpty()) {
      matrices.launch(
          "m_step/decomposeSegments",
          LaunchConfig.of(
              smallStarts.size(),
              LaunchConfig.roundToWarps(countThreads(largestSmallSize), BLOCK_THREADS)),
          matrices.getConstants(
              List.of("segment starts", smallStarts),
              () -> smallStarts.stream().mapToDouble(start -> start).toArray()),
          matrices.getSegmentTable(sweep.bounds()),
          sweep,
          scratch);
    }
  }

  /** A warp for each pair of a segment's rows. */
  private static long countThreads(int segmentSize) {
    return (long) WARP_SIZE * Math.ceilDiv(segmentSize, 2);
  }
}
