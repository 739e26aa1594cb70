package tempograph.events.model.vaetpp;

import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.NodeNetwork;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.neural.LayerFactory;
import tempograph.events.model.vaetpp.VaetppActivations.Round;
import tempograph.nn.WeightFusion;

/** Two rounds of message passing at every step, pooled into a vector per pair and interval. */
final class PairEncoder {
  private final DenseKernels dense;
  private final MessageKernels messages;
  private final NodeNetwork first;
  private final NodeNetwork second;

  PairEncoder(Backend backend, LayerFactory layers) {
    dense = backend.dense();
    messages = backend.messages();
    first = createNetwork(layers, "node1", "edge1", null);
    second = createNetwork(layers, "node2", "edge2", "edge1");
  }

  /**
   * The linear output layer of {@code previousEdge} is folded into the layer of incoming messages.
   */
  private static NodeNetwork createNetwork(
      LayerFactory layers, String node, String edge, @Nullable String previousEdge) {
    WeightFusion fusion = layers.fusion();
    Linear featureLayer =
        layers
            .createEmbeddingLayerBuilder(
                layers.getBias(node + ".0"), layers.architecture().getNodeFeatureCount())
            .addOutputs(0, layers.getWeight(node + ".0"))
            .build();
    Linear incomingLayer =
        previousEdge == null
            ? null
            : fusion.createLinear(
                fusion.compose(
                    layers.getWeight(node + ".0"), layers.getWeight(previousEdge + ".out")),
                null);
    return new NodeNetwork(
        featureLayer,
        incomingLayer,
        layers.createLinear(node + ".2"),
        layers.createProjectionLayer(edge));
  }

  void forward(SequenceBatch batch, VaetppActivations pass) {
    dense.applyNodeNetwork(first, getBuffers(pass, pass.firstRound));
    messages.incomingMean(batch, pass.firstRound.projections(), pass.incoming);
    dense.applyNodeNetwork(second, getBuffers(pass, pass.secondRound));
    messages.intervalMean(batch, pass.secondRound.projections(), pass.pooled);
  }

  void backward(SequenceBatch batch, VaetppActivations pass) {
    messages.intervalMeanBackward(batch, pass.secondRound.projections(), pass.pooled);
    dense.applyNodeNetworkBackward(second, getBuffers(pass, pass.secondRound));
    messages.incomingMeanBackward(batch, pass.firstRound.projections(), pass.incoming);
    dense.applyNodeNetworkBackward(first, getBuffers(pass, pass.firstRound));
  }

  private static NodeNetwork.Buffers getBuffers(VaetppActivations pass, Round round) {
    return new NodeNetwork.Buffers(
        pass.nodeFeatures, pass.incoming, round.hidden(), round.nodes(), round.projections());
  }
}
