package tempograph.events.model.transformer;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;

/** THP's matrices for one pass. {@link #states} holds the last layer's output. */
final class TransformerActivations extends Activations {
  /** The sinusoidal encoding of each step's time. */
  final Matrix timeEncodings;

  final List<TransformerLayer.Buffers> layers = new ArrayList<>();
  final Matrix projectionGradient;

  TransformerActivations(Architecture architecture, Shape shape, Allocator allocator) {
    super(architecture, shape, allocator);
    int hiddenSize = architecture.hiddenSize();
    IntFunction<Matrix> allocate =
        width -> allocator.allocateMatrix(shape.slotCount(), width * hiddenSize);
    timeEncodings = allocate.apply(1);
    projectionGradient = allocate.apply(3);
    Matrix in = allocate.apply(1);
    for (int layer = 1; layer <= Thp.LAYER_COUNT; layer++) {
      Matrix out = layer == Thp.LAYER_COUNT ? states : allocate.apply(1);
      layers.add(
          new TransformerLayer.Buffers(
              in,
              allocate.apply(3),
              allocate.apply(1),
              allocate.apply(1),
              allocate.apply(Thp.EXPANSION),
              out));
      in = out;
    }
  }
}
