package tempograph.events.model.vaetpp;

import static tempograph.nn.ParameterSpec.createBias;
import static tempograph.nn.ParameterSpec.createWeight;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.ArchitectureOptions;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.NetworkDefinition;
import tempograph.events.model.neural.NetworkRunner;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.nn.GruWeights;
import tempograph.nn.ParameterSpec;

/**
 * The event model of Yang and Zha (AAAI 2024): a node per type, and a latent graph between the
 * nodes.
 */
public enum Vaetpp implements NetworkDefinition {
  /** A graph for each interval of the window. */
  DYNAMIC,
  /** One graph for the whole window. */
  STATIC;

  /** The last parameter, which has its own learning rate. */
  public static final String EDGE_BIAS = "edge_bias";

  /** An architecture without marks, heads or chunking. */
  public static Architecture createArchitecture(
      DatasetConstants constants, int hiddenSize, int componentCount, Clocks clocks) {
    return new Architecture(
        DYNAMIC,
        constants.typeCount(),
        constants,
        hiddenSize,
        componentCount,
        clocks,
        ArchitectureOptions.NONE);
  }

  @Override
  public boolean hasGraph() {
    return true;
  }

  @Override
  public OptionalInt getFixedIntervalCount() {
    return this == STATIC ? OptionalInt.of(1) : OptionalInt.empty();
  }

  @Override
  public int getNodeCount(int typeCount) {
    return typeCount;
  }

  @Override
  public int getNodeIndex(int type) {
    return type;
  }

  @Override
  public EventSequence mapTypesToNodes(EventSequence sequence) {
    return sequence;
  }

  @Override
  public int getTypeFeatureCount(int typeCount) {
    return 0;
  }

  @Override
  public int getDistributionWidth(Architecture architecture) {
    return 3 * architecture.componentCount();
  }

  /** A logit for each type, and then the waiting time. */
  @Override
  public int getHeadOutputCount(Architecture architecture) {
    return architecture.options().hasHeads() ? architecture.typeCount() + 1 : 0;
  }

  @Override
  public List<ParameterSpec> declareParameters(Architecture architecture) {
    int hiddenSize = architecture.hiddenSize();
    int encoderSize = architecture.graphSizes().encoderSize();
    int typeCount = architecture.typeCount();
    List<ParameterSpec> parameters = new ArrayList<>();
    for (String layer :
        List.of("node1.0", "node1.2", "node2.0", "node2.2", "relation", "prior.0")) {
      // A node network's first layer reads the embedding, which the decoder shares.
      int inputSize = layer.equals("node1.0") || layer.equals("node2.0") ? hiddenSize : encoderSize;
      parameters.add(createWeight(layer, encoderSize, inputSize));
      parameters.add(createBias(layer, encoderSize, inputSize));
    }
    parameters.addAll(declareEdgeNetwork("edge1", encoderSize, hiddenSize));
    parameters.addAll(declareEdgeNetwork("edge2", encoderSize, encoderSize));
    parameters.addAll(declareEdgeNetwork("message", hiddenSize, hiddenSize));
    parameters.addAll(GruWeights.declareParameters("past.", "_l0", encoderSize));
    parameters.addAll(GruWeights.declareParameters("future.", "_l0", encoderSize));
    parameters.addAll(GruWeights.declareParameters("cell.", "", hiddenSize));
    parameters.add(createWeight("posterior.0", encoderSize, 2 * encoderSize));
    parameters.add(createBias("posterior.0", encoderSize, 2 * encoderSize));
    parameters.add(createWeight("prior.2", 1, encoderSize));
    parameters.add(createWeight("posterior.2", 1, encoderSize));
    parameters.addAll(architecture.declareMixtureLayer());
    parameters.add(createBias("prior.2", 1, encoderSize));
    parameters.add(createBias("posterior.2", 1, encoderSize));
    if (architecture.options().hasHeads()) {
      parameters.add(
          createBias(
              Decoder.HEADS_LAYER, getHeadOutputCount(architecture), typeCount * hiddenSize));
    }
    parameters.add(
        new ParameterSpec(
            EDGE_BIAS,
            List.of(architecture.constants().intervalCount(), typeCount, typeCount),
            (_, _) -> 0));
    return parameters;
  }

  /** The receiver and sender weights are adjacent, so that one product computes both. */
  private static List<ParameterSpec> declareEdgeNetwork(String name, int size, int outputSize) {
    return List.of(
        createWeight(name + ".receiver", size, size),
        createWeight(name + ".sender", size, size),
        createWeight(name + ".out", outputSize, size),
        createBias(name + ".receiver", size, size));
  }

  @Override
  public Activations createActivations(
      Architecture architecture, Activations.Shape shape, Activations.Allocator allocator) {
    return shape.decoderOnly()
        ? NetworkDefinition.super.createActivations(architecture, shape, allocator)
        : new VaetppActivations(architecture, shape, allocator);
  }

  @Override
  public VaetppModule createModule(Backend backend, DeviceArena memory, Architecture architecture) {
    return new VaetppModule(backend, memory, architecture);
  }

  @Override
  public NetworkRunner createRunner(Device device, NetworkWeights network) {
    return new VaetppRunner(device, network);
  }
}
