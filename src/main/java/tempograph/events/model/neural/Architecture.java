package tempograph.events.model.neural;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.nn.ParameterSpec;
import tempograph.nn.ParameterSpec.Initializer;
import tempograph.nn.RotationLayout;

/**
 * The model and sizes of a network, which determine its parameters.
 *
 * @param typeCount the number of event types
 * @param constants the constants of its batches, whose type count is the network's node count
 */
public record Architecture(
    NetworkDefinition definition,
    int typeCount,
    DatasetConstants constants,
    int hiddenSize,
    int componentCount,
    Clocks clocks,
    ArchitectureOptions options,
    GraphSizes graphSizes) {
  /** With the graph sizes of a new network. */
  public Architecture(
      NetworkDefinition definition,
      int typeCount,
      DatasetConstants constants,
      int hiddenSize,
      int componentCount,
      Clocks clocks,
      ArchitectureOptions options) {
    this(
        definition,
        typeCount,
        constants,
        hiddenSize,
        componentCount,
        clocks,
        options,
        GraphSizes.select(definition, typeCount, hiddenSize));
  }

  /**
   * The features that describe a node: those of a batch, then the marks, then the one-hot type of a
   * network with one node.
   */
  public int getNodeFeatureCount() {
    return SequenceBatch.FEATURE_COUNT
        + options.markCount()
        + definition.getTypeFeatureCount(typeCount);
  }

  /** The node's features, and then those of the fired type, which only the decoder reads. */
  public int getFeatureCount() {
    return getNodeFeatureCount() + graphSizes.firedTypeWidth();
  }

  public int getDistributionWidth() {
    return definition.getDistributionWidth(this);
  }

  public int getHeadOutputCount() {
    return definition.getHeadOutputCount(this);
  }

  Architecture withOneInterval() {
    return new Architecture(
        definition,
        typeCount,
        constants.withIntervals(1),
        hiddenSize,
        componentCount,
        clocks,
        options,
        graphSizes);
  }

  Architecture withTypeCount(int count) {
    var extended =
        new DatasetConstants(
            definition.getNodeCount(count),
            constants.window(),
            constants.intervalCount(),
            constants.logMean(),
            constants.logStd());
    return new Architecture(
        definition, count, extended, hiddenSize, componentCount, clocks, options, graphSizes);
  }

  Architecture withOptions(ArchitectureOptions newOptions) {
    return new Architecture(
        definition,
        typeCount,
        constants,
        hiddenSize,
        componentCount,
        clocks,
        newOptions,
        graphSizes);
  }

  /** Each parameter's shape, under PyTorch's name for it. */
  public Map<String, int[]> getParameterShapes() {
    Map<String, int[]> shapes = new LinkedHashMap<>();
    for (ParameterSpec parameter : listParameters()) {
      shapes.put(parameter.name(), parameter.shape().stream().mapToInt(size -> size).toArray());
    }
    return shapes;
  }

  public RotationLayout createRotationLayout() {
    return RotationLayout.of(listParameters());
  }

  /** In the order of the flat buffer. */
  List<ParameterSpec> listParameters() {
    List<ParameterSpec> all = new ArrayList<>();
    all.add(
        new ParameterSpec(
            "embed.weight",
            List.of(hiddenSize, getFeatureCount()),
            Initializer.uniform(SequenceBatch.FEATURE_COUNT)));
    all.add(
        new ParameterSpec(
            "type_embedding",
            List.of(constants.typeCount(), hiddenSize),
            (index, random) -> 0.3 * random.nextGaussian()));
    if (getHeadOutputCount() > 0) {
      all.add(
          ParameterSpec.createWeight(
              Decoder.HEADS_LAYER, getHeadOutputCount(), constants.typeCount() * hiddenSize));
    }
    all.addAll(definition.declareParameters(this));
    return all;
  }

  /** The parameters of a distribution layer that outputs a log-normal mixture. */
  public List<ParameterSpec> declareMixtureLayer() {
    return List.of(
        ParameterSpec.createWeight(Decoder.DISTRIBUTION_LAYER, 3 * componentCount, hiddenSize),
        new ParameterSpec(
            Decoder.DISTRIBUTION_LAYER + ".bias",
            List.of(3 * componentCount),
            this::initializeMixtureBias));
  }

  /** Initializes the component means evenly within two standard deviations of zero. */
  private double initializeMixtureBias(int index, RandomGenerator random) {
    if (index / componentCount != 1) {
      return Initializer.uniform(hiddenSize).sampleValue(index, random);
    }
    return componentCount == 1 ? 0 : -2 + 4.0 * (index - componentCount) / (componentCount - 1);
  }
}
