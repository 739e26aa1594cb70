package tempograph.compute.kernel;

import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Allocations on one backend, freed together. */
public interface DeviceArena extends AutoCloseable {
  /**
   * A contiguous matrix with undefined values.
   *
   * @throws OutOfDeviceMemoryException if it does not fit
   */
  Matrix allocateMatrix(int rowCount, int columnCount);

  /** Prepares {@code matrix}, or its transpose, as the right operand of matrix products. */
  GemmOperand createOperand(Matrix matrix, boolean transposed);

  /**
   * Allocates storage for batches of up to {@code sequenceCount} sequences and {@code slotCount}
   * slots.
   */
  SequenceBatch allocateBatch(DatasetConstants constants, int sequenceCount, int slotCount);

  /**
   * Runs {@code kernels}, or replays the launches that it made on an earlier call with an equal
   * {@code shape}. So they must depend on only {@code shape} and device memory, and must not
   * allocate, read or write. The captured graph is freed with this arena.
   */
  default void replay(Object shape, Runnable kernels) {
    kernels.run();
  }

  @Override
  void close();
}
