package tempograph.events.model.transformer;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;
import static tempograph.compute.kernel.dense.Activation.RELU;

import java.util.List;
import java.util.function.UnaryOperator;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.events.model.neural.LayerFactory;
import tempograph.nn.ParameterSpec;

/** Attention and a feed-forward network, each added to its input. */
final class TransformerLayer {
  /** The matrices of one layer, in the order in which it computes them. */
  record Buffers(
      Matrix in, Matrix projections, Matrix attended, Matrix middle, Matrix expanded, Matrix out) {
    Buffers map(UnaryOperator<Matrix> view) {
      return new Buffers(
          view.apply(in),
          view.apply(projections),
          view.apply(attended),
          view.apply(middle),
          view.apply(expanded),
          view.apply(out));
    }
  }

  private final DenseKernels dense;
  private final Linear projection;
  private final Linear merge;
  private final Linear expansion;
  private final Linear contraction;

  TransformerLayer(DenseKernels dense, LayerFactory layers, int index) {
    this.dense = dense;
    projection = layers.createLinear(Thp.getLayerName(index, "project"));
    merge = layers.fusion().createLinear(layers.getWeight(Thp.getLayerName(index, "merge")), null);
    expansion = layers.createLinear(Thp.getLayerName(index, "expand"));
    contraction =
        layers.fusion().createLinear(layers.getWeight(Thp.getLayerName(index, "contract")), null);
  }

  static List<ParameterSpec> declareParameters(int index, int hiddenSize) {
    int expandedSize = Thp.EXPANSION * hiddenSize;
    return List.of(
        ParameterSpec.createWeight(Thp.getLayerName(index, "project"), 3 * hiddenSize, hiddenSize),
        ParameterSpec.createBias(Thp.getLayerName(index, "project"), 3 * hiddenSize, hiddenSize),
        ParameterSpec.createWeight(Thp.getLayerName(index, "merge"), hiddenSize, hiddenSize),
        ParameterSpec.createWeight(Thp.getLayerName(index, "expand"), expandedSize, hiddenSize),
        ParameterSpec.createBias(Thp.getLayerName(index, "expand"), expandedSize, hiddenSize),
        ParameterSpec.createWeight(Thp.getLayerName(index, "contract"), hiddenSize, expandedSize));
  }

  /** {@code attend} must compute {@link Buffers#attended} from {@link Buffers#projections}. */
  void runForward(Buffers buffers, Runnable attend) {
    projection.apply(buffers.in, IDENTITY, buffers.projections);
    attend.run();
    dense.multiply(buffers.attended, merge.forwardOperand(), buffers.in, IDENTITY, buffers.middle);
    expansion.apply(buffers.middle, RELU, buffers.expanded);
    dense.multiply(
        buffers.expanded, contraction.forwardOperand(), buffers.middle, IDENTITY, buffers.out);
  }

  /**
   * Replaces {@code gradient}, that of the output, with that of the input.
   *
   * @param attendBackward must compute {@code projectionGradient} from the gradient in {@link
   *     Buffers#attended}
   */
  void runBackward(
      Buffers buffers, Matrix gradient, Matrix projectionGradient, Runnable attendBackward) {
    contraction.backward(buffers.expanded, RELU, gradient);
    expansion.addParameterGradients(buffers.middle, buffers.expanded);
    expansion.addInputGradient(buffers.expanded, gradient);
    merge.backward(buffers.attended, IDENTITY, gradient);
    attendBackward.run();
    projection.addParameterGradients(buffers.in, projectionGradient);
    projection.addInputGradient(projectionGradient, gradient);
  }
}
