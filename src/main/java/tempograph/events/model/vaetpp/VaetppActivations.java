package tempograph.events.model.vaetpp;

import tempograph.compute.kernel.EdgeKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;

/** Adds the encoder's matrices to the decoder's. */
public final class VaetppActivations extends Activations {
  /**
   * One round of message passing: a two-layer node network, and the projections of an edge network.
   */
  record Round(Matrix hidden, Matrix nodes, Matrix projections) {}

  final Round firstRound;
  final Matrix incoming;
  final Round secondRound;
  final Matrix pooled;

  final Matrix relations;
  final Matrix pastGates;
  final Matrix futureGates;

  /** {@code [past | future]}, with an interval of zeros before the first and after the last. */
  final Matrix paddedContexts;

  final Matrix contextGradient;
  final Matrix priorHidden;
  final Matrix posteriorHidden;
  public final EdgeKernels.Logits logits;
  public final Matrix noise;

  /** The KL divergence and the sparsity term of each graph. */
  public final Matrix regularizers;

  VaetppActivations(Architecture architecture, Shape shape, Allocator allocator) {
    super(architecture, shape, allocator);
    int encoderSize = architecture.graphSizes().encoderSize();
    int typeCount = architecture.typeCount();
    long graphCount = (long) architecture.constants().intervalCount() * shape.sequenceCount();
    long rowCount = (long) shape.slotCount() * typeCount;
    long pairCount = graphCount * typeCount * typeCount;
    long pairsPerInterval = (long) shape.sequenceCount() * typeCount * typeCount;

    firstRound = allocateRound(allocator, rowCount, encoderSize);
    incoming = allocator.allocateMatrix(rowCount, encoderSize);
    secondRound = allocateRound(allocator, rowCount, encoderSize);
    pooled = allocator.allocateMatrix(pairCount, encoderSize);

    relations = allocator.allocateMatrix(pairCount, encoderSize);
    pastGates = allocator.allocateMatrix(pairCount, 4 * encoderSize);
    futureGates = allocator.allocateMatrix(pairCount, 4 * encoderSize);
    paddedContexts = allocator.allocateMatrix(pairCount + 2 * pairsPerInterval, 2 * encoderSize);
    contextGradient = allocator.allocateMatrix(pairCount, 2 * encoderSize);
    priorHidden = allocator.allocateMatrix(pairCount, encoderSize);
    posteriorHidden = allocator.allocateMatrix(pairCount, encoderSize);
    logits =
        new EdgeKernels.Logits(
            allocator.allocateMatrix(pairCount, 1), allocator.allocateMatrix(pairCount, 1));
    noise = allocator.allocateMatrix(pairCount, 1);
    regularizers = allocator.allocateMatrix(graphCount, 2);
  }

  private static Round allocateRound(Allocator allocator, long rowCount, int encoderSize) {
    return new Round(
        allocator.allocateMatrix(rowCount, encoderSize),
        allocator.allocateMatrix(rowCount, encoderSize),
        allocator.allocateMatrix(rowCount, 2 * encoderSize));
  }
}
