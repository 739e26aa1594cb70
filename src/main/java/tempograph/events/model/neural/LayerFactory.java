package tempograph.events.model.neural;

import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Linear;
import tempograph.nn.Gru;
import tempograph.nn.ParameterStore;
import tempograph.nn.WeightAndGradient;
import tempograph.nn.WeightFusion;

/** Builds layers from named parameters. */
public record LayerFactory(
    Architecture architecture, ParameterStore parameters, WeightFusion fusion) {
  static LayerFactory of(Architecture architecture, Backend backend, DeviceArena memory) {
    int hiddenSize = architecture.hiddenSize();
    int embeddingSize =
        8 * hiddenSize * (architecture.getFeatureCount() + architecture.constants().typeCount());
    int foldedSize =
        embeddingSize + (10 * hiddenSize + 10) * hiddenSize + 2 * Gru.getFoldedSize(hiddenSize);
    return new LayerFactory(
        architecture,
        new ParameterStore(backend, memory, architecture.listParameters()),
        new WeightFusion(backend, memory, foldedSize));
  }

  public WeightAndGradient getWeight(String layer) {
    return parameters.get(layer + ".weight");
  }

  public WeightAndGradient getBias(String layer) {
    return parameters.get(layer + ".bias");
  }

  public Linear createLinear(String layer) {
    return fusion.createLinear(getWeight(layer), getBias(layer));
  }

  /** The first layer of an edge network, {@code [receiver; sender]}. */
  public WeightAndGradient getProjectionWeights(String edgeNetwork) {
    return parameters.getStacked(edgeNetwork + ".receiver.weight", edgeNetwork + ".sender.weight");
  }

  /** The receiver and sender projections of an edge network. Only the receiver's has a bias. */
  public Linear createProjectionLayer(String edgeNetwork) {
    WeightAndGradient receiverBias = getBias(edgeNetwork + ".receiver");
    int size = receiverBias.values().columns();
    WeightAndGradient bias = fusion.allocateZeros(1, 2 * size);
    fusion.add(receiverBias, bias.columns(0, size));
    return fusion.createLinear(getProjectionWeights(edgeNetwork), bias);
  }

  /** Maps of the embedded features, side by side, with a common {@code bias}. */
  public EmbeddingLayerBuilder createEmbeddingLayerBuilder(WeightAndGradient bias) {
    return createEmbeddingLayerBuilder(bias, architecture.getFeatureCount());
  }

  /** The same for the first {@code featureCount} features alone. */
  public EmbeddingLayerBuilder createEmbeddingLayerBuilder(
      WeightAndGradient bias, int featureCount) {
    int outputCount = bias.values().columns();
    WeightAndGradient table =
        fusion.allocateZeros(architecture.constants().typeCount(), outputCount);
    fusion.repeat(bias, table);
    return new EmbeddingLayerBuilder(this, fusion.allocateZeros(outputCount, featureCount), table);
  }

  /**
   * The embedding {@code embed(features) + type_embedding} is linear in a few features, and only
   * linear layers read it. So it is never computed: each reader is folded into a weight per feature
   * and output, and a bias per type.
   */
  public record EmbeddingLayerBuilder(
      LayerFactory layers, WeightAndGradient fromFeatures, WeightAndGradient table) {
    /** Makes the outputs from {@code first} on read the embedding through {@code weight}. */
    public EmbeddingLayerBuilder addOutputs(int first, WeightAndGradient weight) {
      int outputCount = weight.values().rows();
      layers.fusion.compose(
          weight,
          layers.getWeight("embed").columns(0, fromFeatures.values().columns()),
          fromFeatures.rows(first, outputCount));
      layers.fusion.addMapped(
          layers.parameters.get("type_embedding"), weight, table.columns(first, outputCount));
      return this;
    }

    public Linear build() {
      return layers.fusion.createLinear(fromFeatures, table);
    }
  }
}
