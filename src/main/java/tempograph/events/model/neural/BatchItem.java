package tempograph.events.model.neural;

import tempograph.compute.kernel.sequence.EventSequence;

/**
 * A sequence in a batch. In training, {@code key} seeds the noise of its graph; in inference it is
 * the sequence's index.
 */
public record BatchItem(EventSequence sequence, long key) {}
