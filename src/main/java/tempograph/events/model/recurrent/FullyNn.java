package tempograph.events.model.recurrent;

import java.util.List;
import tempograph.compute.kernel.Backend;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.LayerFactory;
import tempograph.nn.ParameterSpec;

/**
 * FullyNN (Omi, Ueda and Aihara 2019): the cumulative hazard is a network with non-negative weights
 * on the log wait. A direct weight from the log wait to the output makes it start at zero and grow
 * without bound.
 */
public record FullyNn() implements RecurrentDefinition {
  static final String WAIT_LAYER = "hazard.wait";
  static final String HIDDEN_LAYER = "hazard.hidden";
  static final String OUTPUT_LAYER = "hazard.out";
  static final String SKIP_LAYER = "hazard.skip";

  /** The distribution layer gives the state's terms in the first hidden layer. */
  @Override
  public int getDistributionWidth(Architecture architecture) {
    return architecture.hiddenSize();
  }

  @Override
  public List<ParameterSpec> declareDistributionLayer(Architecture architecture) {
    int hiddenSize = architecture.hiddenSize();
    return List.of(
        ParameterSpec.createWeight(Decoder.DISTRIBUTION_LAYER, hiddenSize, hiddenSize),
        ParameterSpec.createBias(Decoder.DISTRIBUTION_LAYER, hiddenSize, hiddenSize),
        ParameterSpec.createWeight(WAIT_LAYER, hiddenSize, 1),
        ParameterSpec.createWeight(HIDDEN_LAYER, hiddenSize, hiddenSize),
        ParameterSpec.createBias(HIDDEN_LAYER, hiddenSize, hiddenSize),
        ParameterSpec.createWeight(OUTPUT_LAYER, 1, hiddenSize),
        ParameterSpec.createBias(OUTPUT_LAYER, 1, hiddenSize),
        ParameterSpec.createWeight(SKIP_LAYER, 1, 1));
  }

  @Override
  public Activations createActivations(
      Architecture architecture, Activations.Shape shape, Activations.Allocator allocator) {
    return new MonotoneNetwork.Buffers(architecture, shape, allocator);
  }

  @Override
  public WaitDistribution createWaitDistribution(Backend backend, LayerFactory layers) {
    return new MonotoneNetwork(backend, layers);
  }
}
