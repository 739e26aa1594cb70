package tempograph.events.model.neural;

import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * The decoder's matrices for one pass. The backward pass overwrites each with its gradient, so it
 * needs almost no further memory. A model with an encoder adds its matrices in a subclass.
 */
public class Activations {
  /**
   * The sizes that determine the kernel launches of a pass.
   *
   * @param decoderOnly whether to omit the encoder's matrices
   */
  public record Shape(int sequenceCount, int slotCount, boolean decoderOnly) {
    Shape(int sequenceCount, int slotCount) {
      this(sequenceCount, slotCount, false);
    }

    static Shape of(PackedSequenceLayout packing) {
      return new Shape(packing.getSequences().size(), packing.getSlotCount());
    }

    /** The shape of one decoder step of a {@link Generator}. */
    static Shape ofDecoderStep(int sequenceCount) {
      return new Shape(sequenceCount, 2 * sequenceCount, true);
    }
  }

  public interface Allocator {
    Matrix allocateMatrix(long rowCount, int columnCount);
  }

  public final Matrix features;

  /** The columns of {@link #features} that the batch computes. */
  public final Matrix timeFeatures;

  /** The columns of {@link #features} before and after {@link Architecture#getNodeFeatureCount}. */
  public final Matrix nodeFeatures;

  public final Matrix firedTypes;

  public final Matrix edges;
  public final Matrix edgeGradient;

  final Matrix work;
  final Matrix messages;
  final Matrix previousStates;
  public final Matrix states;
  final Matrix scratch;

  /** The parameters of each node's waiting-time distribution: a mixture, or a level and a slope. */
  public final Matrix distributions;

  /** The log-likelihood terms, by slot and node. */
  public final Matrix likelihoodTerms;

  public final Matrix headOutputs;

  /** The next event of each slot, in the layout of {@link LossKernels}. */
  public final Matrix targets;

  protected Activations(Architecture architecture, Shape shape, Allocator allocator) {
    int hiddenSize = architecture.hiddenSize();
    int nodeCount = architecture.constants().typeCount();
    long edgeCount =
        (long) architecture.constants().intervalCount()
            * shape.sequenceCount()
            * nodeCount
            * nodeCount;
    long rowCount = (long) shape.slotCount() * nodeCount;

    features = allocator.allocateMatrix(rowCount, architecture.getFeatureCount());
    timeFeatures = features.columns(0, SequenceBatch.FEATURE_COUNT);
    nodeFeatures = features.columns(0, architecture.getNodeFeatureCount());
    firedTypes =
        features.columns(nodeFeatures.columns(), architecture.graphSizes().firedTypeWidth());
    edges = allocator.allocateMatrix(edgeCount, 1);
    edgeGradient = allocator.allocateMatrix(edgeCount, 1);

    work = allocator.allocateMatrix(rowCount, 6 * hiddenSize);
    messages = allocator.allocateMatrix(rowCount, hiddenSize);
    previousStates = allocator.allocateMatrix(rowCount, hiddenSize);
    states = allocator.allocateMatrix(rowCount, hiddenSize);
    scratch = allocator.allocateMatrix((long) shape.sequenceCount() * nodeCount, hiddenSize);
    distributions = allocator.allocateMatrix(rowCount, architecture.getDistributionWidth());
    likelihoodTerms = allocator.allocateMatrix(rowCount, 1);

    int headOutputCount = architecture.getHeadOutputCount();
    int headRowCount = headOutputCount > 0 ? shape.slotCount() : 0;
    headOutputs = allocator.allocateMatrix(headRowCount, Math.max(1, headOutputCount));
    targets = allocator.allocateMatrix(headRowCount, LossKernels.TARGET_COLUMNS);
  }
}
