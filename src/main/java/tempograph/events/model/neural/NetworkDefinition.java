package tempograph.events.model.neural;

import java.util.List;
import tempograph.compute.Device;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.FitContext;
import tempograph.events.model.FitResult;
import tempograph.events.model.ModelDefinition;
import tempograph.events.model.ModelReader;
import tempograph.nn.ParameterSpec;

/**
 * A neural model. It keeps one state per node, and maps event types to nodes. Implementations are
 * enums or records, so that a cluster can serialize them.
 */
public interface NetworkDefinition extends ModelDefinition {
  int getNodeCount(int typeCount);

  /** The node that receives the events of {@code type}. */
  int getNodeIndex(int type);

  /** Replaces each type in {@code sequence} with its node index. */
  EventSequence mapTypesToNodes(EventSequence sequence);

  /** The width of the one-hot type feature: {@code typeCount}, or 0 to omit the feature. */
  int getTypeFeatureCount(int typeCount);

  /** The number of parameters of one node's waiting-time distribution. */
  int getDistributionWidth(Architecture architecture);

  /** The number of outputs of the linear prediction heads, or 0 without heads. */
  int getHeadOutputCount(Architecture architecture);

  /**
   * The parameters after the embeddings and the heads' weight. Their order determines the random
   * draws of initialization and the layout of checkpoints. Odd sizes come last, so that the others
   * stay aligned.
   */
  List<ParameterSpec> declareParameters(Architecture architecture);

  default Activations createActivations(
      Architecture architecture, Activations.Shape shape, Activations.Allocator allocator) {
    return new Activations(architecture, shape, allocator);
  }

  NetworkModule createModule(Backend backend, DeviceArena memory, Architecture architecture);

  default NetworkRunner createRunner(Device device, NetworkWeights network) {
    return new NetworkRunner(device, network);
  }

  @Override
  default FitResult<NetworkWeights> fit(FitContext context) {
    Architecture architecture = ArchitectureSelector.selectArchitecture(this, context);
    return context
        .networkTrainer()
        .apply(NetworkWeights.initialize(architecture, context.spec().options().seed()));
  }

  @Override
  default NetworkWeights read(ModelReader reader) {
    return NetworkWeights.read(this, reader);
  }

  /** A definition overrides this to migrate a tensor of an earlier format version. */
  default float[] readParameter(ModelReader reader, String tensorName, int[] shape) {
    return reader.readFloats(tensorName, shape);
  }

  @Override
  default boolean acceptsHeads() {
    return true;
  }
}
