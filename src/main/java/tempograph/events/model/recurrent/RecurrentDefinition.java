package tempograph.events.model.recurrent;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.LayerFactory;
import tempograph.events.model.neural.NetworkModule;
import tempograph.events.model.neural.SingleNodeDefinition;
import tempograph.nn.GruWeights;
import tempograph.nn.ParameterSpec;

/**
 * A recurrent baseline: a decoder with one node that receives every event. The node outputs the
 * distribution of the waiting time for any event, and a softmax head outputs the next type.
 */
public interface RecurrentDefinition extends SingleNodeDefinition {
  /** The weight and bias of {@link Decoder#DISTRIBUTION_LAYER}, and any parameters after it. */
  List<ParameterSpec> declareDistributionLayer(Architecture architecture);

  WaitDistribution createWaitDistribution(Backend backend, LayerFactory layers);

  @Override
  default List<ParameterSpec> declareParameters(Architecture architecture) {
    int hiddenSize = architecture.hiddenSize();
    List<ParameterSpec> parameters =
        new ArrayList<>(GruWeights.declareParameters("cell.", "", hiddenSize));
    parameters.addAll(declareDistributionLayer(architecture));
    parameters.add(
        ParameterSpec.createBias(Decoder.HEADS_LAYER, architecture.typeCount(), hiddenSize));
    return parameters;
  }

  @Override
  default NetworkModule createModule(
      Backend backend, DeviceArena memory, Architecture architecture) {
    return new RecurrentModule(this, backend, memory, architecture);
  }
}
