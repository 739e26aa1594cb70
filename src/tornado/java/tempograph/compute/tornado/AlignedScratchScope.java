package tempograph.compute.tornado;

import static tempograph.compute.tornado.Float8Math.WIDTH;
import static tempograph.compute.tornado.Float8Math.padToWidth;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.kernel.dense.Matrix;

/**
 * The scratch of one kernel call. Operations on vectors need matrices whose blocks of columns are
 * whole, aligned vectors. Any other is copied to scratch and padded with zeros, and a result is
 * copied back on close.
 */
final class AlignedScratchScope implements AutoCloseable {
  private final WorkGroupScheduler scheduler;
  private final List<Matrix> scratch = new ArrayList<>();
  private final List<Runnable> writeBacks = new ArrayList<>();

  AlignedScratchScope(WorkGroupScheduler scheduler) {
    this.scheduler = scheduler;
  }

  static boolean isAligned(Matrix matrix, int blockCount) {
    return (DeviceHeapAllocator.getAddress(matrix)
                | matrix.stride()
                | matrix.columns() / blockCount)
            % WIDTH
        == 0;
  }

  Matrix allocateScratch(int rowCount, int columnCount) {
    scratch.add(scheduler.acquireScratch(rowCount, columnCount));
    return scratch.getLast().firstRows(rowCount);
  }

  /** The values of {@code matrix}, which has {@code blockCount} blocks of columns. */
  Matrix alignInput(Matrix matrix, int blockCount) {
    return isAligned(matrix, blockCount) ? matrix : copyInput(matrix, blockCount);
  }

  /** The same, always as a copy. */
  Matrix copyInput(Matrix matrix, int blockCount) {
    return copyPadded(allocatePadded(matrix, blockCount), matrix, blockCount);
  }

  /** A destination for the new values of {@code matrix}. */
  Matrix alignOutput(Matrix matrix, int blockCount) {
    if (isAligned(matrix, blockCount)) {
      return matrix;
    }
    Matrix paddedCopy = allocatePadded(matrix, blockCount);
    int width = matrix.columns() / blockCount;
    for (int block = 0; block < blockCount; block++) {
      Matrix from = paddedCopy.columns(block * padToWidth(width), width);
      Matrix to = matrix.columns(block * width, width);
      writeBacks.add(() -> scheduler.enqueueAssign(GatherKernels.of(from), to));
    }
    return paddedCopy;
  }

  /** Both an input and an output. */
  Matrix alignInOut(Matrix matrix, int blockCount) {
    return isAligned(matrix, blockCount)
        ? matrix
        : copyPadded(alignOutput(matrix, blockCount), matrix, blockCount);
  }

  private Matrix allocatePadded(Matrix matrix, int blockCount) {
    return allocateScratch(matrix.rows(), blockCount * padToWidth(matrix.columns() / blockCount));
  }

  private Matrix copyPadded(Matrix paddedCopy, Matrix matrix, int blockCount) {
    int width = matrix.columns() / blockCount;
    for (int block = 0; block < blockCount; block++) {
      scheduler.enqueueAssign(
          GatherKernels.of(matrix.columns(block * width, width)),
          paddedCopy.columns(block * padToWidth(width), padToWidth(width)));
    }
    return paddedCopy;
  }

  @Override
  public void close() {
    writeBacks.forEach(Runnable::run);
    scheduler.releaseScratch(scratch);
  }
}
