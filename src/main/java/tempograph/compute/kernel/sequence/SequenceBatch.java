package tempograph.compute.kernel.sequence;

import tempograph.compute.kernel.dense.Matrix;

/**
 * Sequences on a backend, with whatever index its kernels need: each slot's sequence and interval,
 * the type that fired, the clocks. Kernels take lengths from the device, so their launches depend
 * only on the numbers of sequences and slots.
 *
 * <p>In padding slots every kernel writes zeros, and no result depends on their inputs.
 */
public interface SequenceBatch {
  /**
   * A node's features: whether its type fired; the standardised log wait; the phase in the window;
   * the sine and cosine of the phase in the interval.
   */
  int FEATURE_COUNT = 5;

  DatasetConstants getConstants();

  /** Uploads raw times and types and replaces the previous ones. This is a write, not a kernel. */
  void load(PackedSequenceLayout packing);

  PackedSequenceLayout getLayout();

  /**
   * The first kernel after a load. Builds the index, and two node matrices.
   *
   * @param firedTypes gets the slot's fired type, modulo its number of columns, as a one-hot row.
   *     It gets zeros in a slot without an event, and may have no columns
   */
  void index(Matrix features, Matrix firedTypes);

  /** The same without the fired types. */
  default void index(Matrix features) {
    index(features, features.columns(0, 0));
  }

  default int getSequenceCount() {
    return getLayout().getSequences().size();
  }

  /** The rows of a node matrix. */
  default int getNodeCount() {
    return getLayout().getSlotCount() * getConstants().typeCount();
  }

  /** The rows of a pair matrix. */
  default int getPairCount() {
    return getConstants().intervalCount()
        * getSequenceCount()
        * getConstants().typeCount()
        * getConstants().typeCount();
  }
}
