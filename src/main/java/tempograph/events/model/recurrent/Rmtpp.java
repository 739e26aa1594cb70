package tempograph.events.model.recurrent;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.GompertzHazard;
import tempograph.compute.kernel.LossKernels.Loss;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.Hazards;
import tempograph.events.model.ModelReader;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.LayerFactory;
import tempograph.nn.ParameterSpec;

/**
 * The rate after an event is {@code exp(level + slope * wait)}. Its closed form is evaluated on the
 * host.
 */
public enum Rmtpp implements RecurrentDefinition {
  /** RMTPP (Du et al. 2016), with a slope that depends on the state, as the level does. */
  WITH_SLOPE,
  /** The exponential model, whose rate is constant between events. */
  WITHOUT_SLOPE;

  @Override
  public int getDistributionWidth(Architecture architecture) {
    return this == WITH_SLOPE ? 2 : 1;
  }

  @Override
  public List<ParameterSpec> declareDistributionLayer(Architecture architecture) {
    int width = getDistributionWidth(architecture);
    int hiddenSize = architecture.hiddenSize();
    ParameterSpec level = ParameterSpec.createWeight(Decoder.DISTRIBUTION_LAYER, 1, hiddenSize);
    // A random slope would overflow the rate of a long wait.
    return List.of(
        new ParameterSpec(
            level.name(),
            List.of(width, hiddenSize),
            (index, random) ->
                index < hiddenSize ? level.initializer().sampleValue(index, random) : 0),
        new ParameterSpec(Decoder.DISTRIBUTION_LAYER + ".bias", List.of(width), (_, _) -> 0));
  }

  /** Before format version 5, the slope has a bias but no weights. */
  @Override
  public float[] readParameter(ModelReader reader, String tensorName, int[] shape) {
    if (tensorName.endsWith("." + Decoder.DISTRIBUTION_LAYER + ".weight")
        && reader.getFormatVersion() < 5) {
      return Arrays.copyOf(reader.readFloats(tensorName, 1, shape[1]), shape[0] * shape[1]);
    }
    return reader.readFloats(tensorName, shape);
  }

  @Override
  public WaitDistribution createWaitDistribution(Backend backend, LayerFactory layers) {
    return new WaitDistribution() {
      @Override
      public void computeGradient(SequenceBatch batch, Activations pass) {
        backend.losses().computeGradient(Loss.GOMPERTZ, pass.distributions, pass.targets);
      }

      @Override
      public Function<float[], Hazards> createDecoder() {
        return parameters -> createTotalHazard(layers.architecture(), parameters);
      }
    };
  }

  private Hazards createTotalHazard(Architecture architecture, float[] distributionParameters) {
    double level = distributionParameters[0];
    double slope = this == WITH_SLOPE ? distributionParameters[1] : 0;
    double waitUnit = architecture.options().waitUnit();
    return new Hazards() {
      @Override
      public void computeCumulativeHazards(double wait, double[] byType) {
        byType[0] = GompertzHazard.computeCumulativeHazard(level, slope, wait / waitUnit);
      }

      @Override
      public void computeLogRates(double wait, double[] byType) {
        byType[0] =
            GompertzHazard.computeLogRate(level, slope, wait / waitUnit) - Math.log(waitUnit);
      }
    };
  }
}
