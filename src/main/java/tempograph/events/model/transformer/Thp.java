package tempograph.events.model.transformer;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.TransformerKernels;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.NetworkModule;
import tempograph.events.model.neural.SingleNodeDefinition;
import tempograph.nn.ParameterSpec;

/**
 * The transformer Hawkes process (Zuo et al. 2020). Residual layers of causal attention give each
 * type a level, and its rate is {@code scale * softplus(level + slope * wait)}. A model file
 * depends on these constants.
 */
public record Thp() implements SingleNodeDefinition {
  static final int LAYER_COUNT = 2;

  /** The steps that a step attends to. The limit keeps the cost linear in a sequence's length. */
  static final int SPAN = 128;

  /** The width of the feed-forward layer, in hidden sizes. */
  static final int EXPANSION = 2;

  static final String SLOPE = "rate.slope";
  static final String LOG_SCALE = "rate.log_scale";

  static int getHeadCount(int hiddenSize) {
    return hiddenSize % 2 == 0 ? 2 : 1;
  }

  static String getLayerName(int layer, String part) {
    return "layers." + layer + "." + part;
  }

  /** The layout is that of {@link TransformerKernels#computeRateGradient}. */
  @Override
  public int getDistributionWidth(Architecture architecture) {
    return 3 * architecture.typeCount();
  }

  @Override
  public List<ParameterSpec> declareParameters(Architecture architecture) {
    int hiddenSize = architecture.hiddenSize();
    int typeCount = architecture.typeCount();
    List<ParameterSpec> parameters = new ArrayList<>();
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
      parameters.addAll(TransformerLayer.declareParameters(layer, hiddenSize));
    }
    parameters.add(ParameterSpec.createBias(Decoder.HEADS_LAYER, typeCount, hiddenSize));
    parameters.add(new ParameterSpec(SLOPE, List.of(typeCount), (_, _) -> 0));
    parameters.add(new ParameterSpec(LOG_SCALE, List.of(typeCount), (_, _) -> 0));
    return parameters;
  }

  @Override
  public Activations createActivations(
      Architecture architecture, Activations.Shape shape, Activations.Allocator allocator) {
    return new TransformerActivations(architecture, shape, allocator);
  }

  @Override
  public NetworkModule createModule(
      Backend backend, DeviceArena memory, Architecture architecture) {
    return new TransformerModule(backend, memory, architecture);
  }
}
