package tempograph.events.model.recurrent;

import java.util.List;
import java.util.function.Function;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.HazardPlan;
import tempograph.events.model.Hazards;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.LayerFactory;
import tempograph.events.model.neural.LogNormalMixture;
import tempograph.events.model.neural.NetworkRunner;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.nn.ParameterSpec;

/** The waiting time is a mixture of log-normals (Shchur et al. 2020). */
public record LogNormMix() implements RecurrentDefinition {
  @Override
  public int getDistributionWidth(Architecture architecture) {
    return 3 * architecture.componentCount();
  }

  @Override
  public List<ParameterSpec> declareDistributionLayer(Architecture architecture) {
    return architecture.declareMixtureLayer();
  }

  @Override
  public WaitDistribution createWaitDistribution(Backend backend, LayerFactory layers) {
    return new WaitDistribution() {
      @Override
      public void computeGradient(SequenceBatch batch, Activations pass) {
        backend
            .likelihood()
            .scoreWithGradient(
                batch,
                Clocks.OWN,
                pass.distributions,
                pass.edges,
                pass.likelihoodTerms,
                pass.edgeGradient);
      }

      @Override
      public Function<float[], Hazards> createDecoder() {
        return parameters -> createTotalHazard(layers.architecture(), parameters);
      }
    };
  }

  private static Hazards createTotalHazard(
      Architecture architecture, float[] distributionParameters) {
    var mixture = new LogNormalMixture(distributionParameters, 0, architecture.componentCount());
    DatasetConstants constants = architecture.constants();
    return new Hazards() {
      @Override
      public void computeCumulativeHazards(double wait, double[] byType) {
        byType[0] = Math.max(0, -mixture.computeLogSurvival(constants.standardise(wait)));
      }

      @Override
      public void computeLogRates(double wait, double[] byType) {
        byType[0] =
            mixture.computeLogHazard(constants.standardise(wait))
                - Math.log(wait * constants.logStd());
      }
    };
  }

  @Override
  public NetworkRunner createRunner(Device device, NetworkWeights network) {
    return new NetworkRunner(device, network) {
      @Override
      public void evaluateHazards(
          List<EventSequence> sequences, HazardPlan plan, Observer observer) {
        evaluateMixtures(sequences, plan, SplitHazards::new, observer);
      }
    };
  }
}
