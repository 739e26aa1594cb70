package tempograph.events.model.neural;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.events.Limits;
import tempograph.events.TrainOptions;
import tempograph.events.model.FitContext;
import tempograph.events.model.FitResult;
import tempograph.events.model.ModelReader;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.ModelWriter;
import tempograph.events.model.PointProcess;
import tempograph.events.model.PriorData;
import tempograph.nn.ParameterSpec;

/** A network's weights on the host. The arrays are row-major, shared and never modified. */
public record NetworkWeights(Architecture architecture, Map<String, float[]> weights)
    implements PointProcess {
  private static final String TENSOR_PREFIX = "weight.";

  /** The initial weights for {@code seed}. */
  public static NetworkWeights initialize(Architecture architecture, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Map<String, float[]> weights = new LinkedHashMap<>();
    for (ParameterSpec parameter : architecture.listParameters()) {
      weights.put(parameter.name(), parameter.createInitialValues(random));
    }
    return new NetworkWeights(architecture, weights);
  }

  @Override
  public int getTypeCount() {
    return architecture.typeCount();
  }

  @Override
  public NetworkRunner openSession(Device device) {
    return architecture.definition().createRunner(device, this);
  }

  @Override
  public NetworkWeights addTypes(ModelSpec spec) {
    return interpolate(
        initialize(architecture.withTypeCount(spec.typeCount()), spec.options().seed()), 0);
  }

  /**
   * Moves these weights {@code fraction} of the way to {@code other}. The values of any further
   * types that it has are taken whole.
   */
  public NetworkWeights interpolate(NetworkWeights other, double fraction) {
    Map<String, float[]> values = new LinkedHashMap<>();
    other.weights.forEach((name, source) -> values.put(name, source.clone()));
    Map<String, int[]> shapes = other.architecture.getParameterShapes();
    architecture
        .getParameterShapes()
        .forEach((name, shape) -> {
          float[] source = Objects.requireNonNull(weights.get(name));
          float[] target = Objects.requireNonNull(values.get(name));
          int[] newShape = Objects.requireNonNull(shapes.get(name));
          // The heads' output for the wait follows those for the types.
          int waitRow = name.startsWith(Decoder.HEADS_LAYER + ".") ? architecture.typeCount() : -1;
          for (int index = 0; index < source.length; index++) {
            int newIndex = 0;
            for (int axis = shape.length - 1, rest = index, stride = 1; axis >= 0; axis--) {
              int coordinate = rest % shape[axis];
              newIndex +=
                  stride * (axis == 0 && coordinate == waitRow ? other.getTypeCount() : coordinate);
              rest /= shape[axis];
              stride *= newShape[axis];
            }
            target[newIndex] =
                (float) (source[index] + fraction * (target[newIndex] - source[index]));
          }
        });
    return new NetworkWeights(other.architecture, values);
  }

  @Override
  public FitResult<NetworkWeights> refit(FitContext context, PriorData prior, List<Double> rates) {
    return context.networkTrainer().apply(this);
  }

  @Override
  public TrainOptions resolveOptions(TrainOptions options) {
    return options.withHidden(architecture.hiddenSize());
  }

  @Override
  public void write(ModelWriter writer) {
    writer.putConstant("intervals", architecture.constants().intervalCount());
    writer.putConstant("log_mean", architecture.constants().logMean());
    writer.putConstant("log_std", architecture.constants().logStd());
    writer.putConstant("wait_unit", architecture.options().waitUnit());
    writer.putConstant("span", architecture.options().chunkLength());
    GraphSizes sizes = architecture.graphSizes();
    if (!sizes.equals(GraphSizes.ofPaper(architecture.hiddenSize()))) {
      writer.putConstant("encoder", sizes.encoderSize());
      writer.putConstant("fired_type_width", sizes.firedTypeWidth());
    }
    architecture
        .getParameterShapes()
        .forEach((name, shape) ->
            writer.putTensor(
                TENSOR_PREFIX + name, Objects.requireNonNull(weights.get(name)), shape));
  }

  static NetworkWeights read(NetworkDefinition definition, ModelReader reader) {
    Architecture architecture = readArchitecture(definition, reader);
    Map<String, float[]> weights = new LinkedHashMap<>();
    architecture
        .getParameterShapes()
        .forEach((name, shape) ->
            weights.put(name, definition.readParameter(reader, TENSOR_PREFIX + name, shape)));
    return new NetworkWeights(architecture, weights);
  }

  private static Architecture readArchitecture(NetworkDefinition definition, ModelReader reader) {
    ModelSpec spec = reader.spec();
    TrainOptions options = spec.options();
    int intervalCount = reader.readConstant("intervals").intValue();
    Limits.check("the number of intervals", intervalCount, Limits.INTERVALS);
    Limits.check("the hidden size", options.hidden(), Limits.HIDDEN);
    var constants =
        new DatasetConstants(
            definition.getNodeCount(spec.typeCount()),
            spec.windowLength(),
            intervalCount,
            reader.readConstant("log_mean").doubleValue(),
            reader.readPositiveConstant("log_std"));
    // Format version 1 has no span, and does not chunk sequences.
    ArchitectureOptions architectureOptions =
        reader.hasConstant("span")
            ? new ArchitectureOptions(
                spec.markCount(),
                options.heads(),
                reader.readPositiveConstant("wait_unit"),
                (int) Math.ceil(reader.readPositiveConstant("span")))
            : ArchitectureOptions.NONE;
    return new Architecture(
        definition,
        spec.typeCount(),
        constants,
        options.hidden(),
        options.components(),
        options.clocks(),
        architectureOptions,
        reader.hasConstant("encoder")
            ? readGraphSizes(reader)
            : GraphSizes.ofPaper(options.hidden()));
  }

  private static GraphSizes readGraphSizes(ModelReader reader) {
    var sizes =
        new GraphSizes(
            reader.readConstant("encoder").intValue(),
            reader.readConstant("fired_type_width").intValue());
    Limits.check("the encoder's size", sizes.encoderSize(), Limits.HIDDEN);
    Limits.check(
        "the width of the fired type", sizes.firedTypeWidth(), GraphSizes.MAX_FIRED_TYPE_WIDTH);
    return sizes;
  }
}
