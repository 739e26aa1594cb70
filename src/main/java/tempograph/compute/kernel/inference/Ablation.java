package tempograph.compute.kernel.inference;

import java.util.BitSet;
import java.util.List;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * The arguments of {@link InferenceKernels#ablateSenders}.
 *
 * @param features the node matrix that {@link SequenceBatch#index} filled
 * @param scan has the indexed batch and its edges. Its other matrices may be overwritten
 * @param mixtures a node matrix that may be overwritten
 * @param senders has bit {@code sequence * types + sender} set for each sender to ablate
 * @param ranges the steps to sum over. Those of a sequence are adjacent and ascending, and include
 *     only steps that {@link LikelihoodKernels} scores
 */
public record Ablation(
    Clocks clocks,
    DecoderWeights weights,
    Matrix features,
    DecoderScanBuffers scan,
    Matrix mixtures,
    BitSet senders,
    List<StepRange> ranges) {

  /** The steps of a sequence from {@code firstStep} inclusive to {@code endStep} exclusive. */
  public record StepRange(int sequence, int firstStep, int endStep) {}
}
