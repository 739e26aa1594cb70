package tempograph.events.model.vaetpp;

import java.util.function.Supplier;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.LossKernels.Loss;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.DecoderModule;
import tempograph.events.model.neural.HazardTracker;
import tempograph.events.model.neural.LayerFactory;
import tempograph.nn.WeightAndGradient;
import tempograph.nn.WeightFusion;

/** VAETPP's forward and backward passes. */
public final class VaetppModule extends DecoderModule {
  private final PairEncoder pairEncoder;
  private final IntervalEncoder intervalEncoder;
  private final WeightAndGradient edgeBias;

  VaetppModule(Backend backend, DeviceArena memory, Architecture architecture) {
    super(backend, memory, architecture, VaetppModule::createMessageLayers);
    pairEncoder = new PairEncoder(backend, layers);
    intervalEncoder = new IntervalEncoder(backend, layers);
    edgeBias = getParameters().get(Vaetpp.EDGE_BIAS);
  }

  private static Decoder.MessageLayers createMessageLayers(
      LayerFactory layers,
      WeightAndGradient bias,
      WeightAndGradient stateWeight,
      WeightAndGradient inputWeight) {
    int hiddenSize = layers.architecture().hiddenSize();
    WeightFusion fusion = layers.fusion();
    WeightAndGradient projections = layers.getProjectionWeights("message");
    fusion.add(layers.getBias("message.receiver"), bias.columns(0, hiddenSize));
    fusion.add(projections, stateWeight.rows(0, 2 * hiddenSize));
    return new Decoder.MessageLayers(
        layers.createEmbeddingLayerBuilder(bias).addOutputs(0, projections),
        fusion.createLinear(fusion.compose(inputWeight, layers.getWeight("message.out")), null),
        true);
  }

  @Override
  protected Supplier<HazardTracker> createTrackerFactory() {
    return () -> new ClockHazards(architecture);
  }

  @Override
  protected int getGraphIndex(double time) {
    return architecture.constants().findInterval(time);
  }

  @Override
  protected int getTailOffset() {
    return getParameters().getOffset(Vaetpp.EDGE_BIAS);
  }

  /** The edges are their expected values under the prior. */
  @Override
  protected void computeEdges(SequenceBatch batch, Activations activations) {
    var pass = (VaetppActivations) activations;
    encodePrior(batch, pass);
    backend.edges().computeProbabilities(batch, pass.logits.prior(), edgeBias.values(), pass.edges);
  }

  @Override
  protected void addGradient(SequenceBatch batch, Activations activations, Matrix sparsity) {
    var pass = (VaetppActivations) activations;
    encode(batch, pass);
    backend.edges().drawNoise(batch, pass.noise);
    reconstruct(batch, pass);
    backward(batch, pass, sparsity);
  }

  /** Indexes the batch, and computes the prior and posterior logits, without the edge bias. */
  public void encode(SequenceBatch batch, VaetppActivations pass) {
    encodePrior(batch, pass);
    intervalEncoder.computePosterior(pass);
  }

  /** Samples a graph with the pass's noise, and computes the terms of the evidence lower bound. */
  public void reconstruct(SequenceBatch batch, VaetppActivations pass) {
    backend
        .edges()
        .sample(batch, pass.logits, edgeBias.values(), pass.noise, pass.edges, pass.regularizers);
    decoder.forward(batch, pass);
    backend
        .likelihood()
        .scoreWithGradient(
            batch,
            architecture.clocks(),
            pass.distributions,
            pass.edges,
            pass.likelihoodTerms,
            pass.edgeGradient);
  }

  /**
   * Adds the gradient of {@code kl + sparsity * sparsityTerm - logLikelihood}, and of the heads'
   * losses.
   */
  public void backward(SequenceBatch batch, VaetppActivations pass, Matrix sparsity) {
    if (architecture.options().hasHeads()) {
      computeTypeLossGradient(pass);
      backend
          .losses()
          .computeGradient(
              Loss.SQUARE, pass.headOutputs.columns(architecture.typeCount(), 1), pass.targets);
    }
    decoder.backward(batch, pass);
    backend
        .edges()
        .sampleBackward(
            batch, pass.logits, pass.edges, pass.edgeGradient, sparsity, edgeBias.gradient());
    intervalEncoder.backward(pass);
    pairEncoder.backward(batch, pass);
  }

  private void encodePrior(SequenceBatch batch, VaetppActivations pass) {
    batch.index(pass.timeFeatures, pass.firedTypes);
    pairEncoder.forward(batch, pass);
    intervalEncoder.computePrior(pass);
  }
}
