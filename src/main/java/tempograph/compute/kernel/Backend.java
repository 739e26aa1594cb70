package tempograph.compute.kernel;

import java.util.Optional;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.InferenceKernels;

/**
 * One in-order queue of kernels: a CPU thread or a GPU. A model is a sequence of calls on it.
 *
 * <p>One thread uses a backend at a time. Kernels may run after their call returns, but always in
 * the order of the calls; {@link #read} and {@link #synchronize} wait for them.
 */
public interface Backend {
  /** Creates an arena, whose allocations are freed together. */
  DeviceArena memory();

  /**
   * Copies row-major {@code values} into {@code target}. The caller may reuse the array on return.
   */
  void write(float[] values, Matrix target);

  /** The row-major values of {@code source}, after every kernel called so far. */
  float[] read(Matrix source);

  /** Waits for every kernel called so far. */
  void synchronize();

  DenseKernels dense();

  MessageKernels messages();

  RecurrenceKernels recurrence();

  EdgeKernels edges();

  LikelihoodKernels likelihood();

  LossKernels losses();

  OptimiserKernels optimiser();

  InferenceKernels inference();

  default Optional<BaselineKernels> findBaselineKernels() {
    return Optional.empty();
  }

  /** The preferred limits on the size of a micro-batch. */
  MicroBatchLimits getMicroBatchLimits();

  /**
   * The size limits of a micro-batch. A batch is split into micro-batches, and their gradients are
   * summed.
   *
   * @param rowsPerStep sequences times types that keep the backend busy in one step of the scan
   * @param bytes the memory available for the activations of one micro-batch
   */
  record MicroBatchLimits(int rowsPerStep, long bytes) {}

  /** The slot count to allocate for {@code stepCount} steps. Rounding up lets replays be reused. */
  default int countPaddedSlots(int stepCount) {
    return stepCount;
  }
}
