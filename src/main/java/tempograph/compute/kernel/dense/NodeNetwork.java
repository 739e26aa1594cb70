package tempograph.compute.kernel.dense;

import static tempograph.compute.kernel.dense.Activation.ELU;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The layers of one encoder round that are applied to each node independently:
 *
 * <pre>
 * inner = elu(featureLayer(features) + incomingLayer(incoming))
 * nodes = elu(nodeLayer(inner))
 * projections = projectionLayer(nodes)
 * </pre>
 *
 * @param featureLayer its bias has a row per type
 * @param incomingLayer has no bias, and is null in the first round
 */
public record NodeNetwork(
    Linear featureLayer, @Nullable Linear incomingLayer, Linear nodeLayer, Linear projectionLayer) {
  /**
   * The node matrices of one pass. The backward pass reads the gradient of {@code projections} from
   * that matrix, and replaces {@code incoming} with its gradient.
   *
   * @param incoming unused without an incoming layer
   * @param inner scratch that lasts from the forward pass to the backward pass, as does {@code
   *     nodes}
   */
  public record Buffers(
      Matrix features, Matrix incoming, Matrix inner, Matrix nodes, Matrix projections) {}

  /** The definition of {@link DenseKernels#applyNodeNetwork}. */
  public void applyByLayer(Buffers buffers) {
    featureLayer.apply(buffers.features, incomingLayer == null ? ELU : IDENTITY, buffers.inner);
    if (incomingLayer != null) {
      incomingLayer.applyAccumulating(buffers.incoming, ELU, buffers.inner);
    }
    nodeLayer.apply(buffers.inner, ELU, buffers.nodes);
    projectionLayer.apply(buffers.nodes, IDENTITY, buffers.projections);
  }

  /** The definition of {@link DenseKernels#applyNodeNetworkBackward}. */
  public void applyBackwardByLayer(Buffers buffers) {
    projectionLayer.backward(buffers.nodes, ELU, buffers.projections);
    nodeLayer.backward(buffers.inner, ELU, buffers.nodes);
    LayerGradient ofFeatures = featureLayer.describeGradient(buffers.features, buffers.inner);
    if (incomingLayer == null) {
      featureLayer.dense().addLayerGradients(List.of(ofFeatures));
    } else {
      LayerGradient ofIncoming = incomingLayer.describeGradient(buffers.incoming, buffers.inner);
      featureLayer.dense().addLayerGradients(List.of(ofFeatures, ofIncoming));
      incomingLayer.computeInputGradient(buffers.inner, buffers.incoming);
    }
  }
}
