package tempograph.events.model.recurrent;

import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.Hazards;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.DecodedHazards;
import tempograph.events.model.neural.DecodedHazards.HazardDecoder;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.DecoderModule;
import tempograph.events.model.neural.HazardTracker;
import tempograph.events.model.neural.LayerFactory;
import tempograph.nn.WeightAndGradient;
import tempograph.nn.WeightFusion;

/** The forward and backward passes of a recurrent baseline. */
final class RecurrentModule extends DecoderModule {
  private final WaitDistribution waitDistribution;

  RecurrentModule(
      RecurrentDefinition definition,
      Backend backend,
      DeviceArena memory,
      Architecture architecture) {
    super(
        backend,
        memory,
        architecture,
        (layers, bias, _, _) -> createZeroMessageLayers(layers, bias));
    waitDistribution = definition.createWaitDistribution(backend, layers);
  }

  private static Decoder.MessageLayers createZeroMessageLayers(
      LayerFactory layers, WeightAndGradient bias) {
    int hiddenSize = layers.architecture().hiddenSize();
    WeightFusion fusion = layers.fusion();
    return new Decoder.MessageLayers(
        layers.createEmbeddingLayerBuilder(bias),
        fusion.createLinear(fusion.allocateZeros(3 * hiddenSize, hiddenSize), null),
        false);
  }

  /** Every edge is 1. */
  @Override
  protected void loadInputs(PackedSequenceLayout packing, SequenceBatch batch, Activations pass) {
    super.loadInputs(packing, batch, pass);
    waitDistribution.loadInputs(packing, pass);
    float[] ones = new float[pass.edges.rows()];
    Arrays.fill(ones, 1);
    backend.write(ones, pass.edges);
  }

  @Override
  protected void computeEdges(SequenceBatch batch, Activations pass) {
    batch.index(pass.timeFeatures);
  }

  @Override
  protected Supplier<HazardTracker> createTrackerFactory() {
    HazardDecoder hazardDecoder = createHazardDecoder();
    return () -> new DecodedHazards(hazardDecoder);
  }

  @Override
  protected HistoryTable.@Nullable HostHazards createHostHazards() {
    return waitDistribution.hasSamplingKernel() ? null : createHazardDecoder().toHostHazards();
  }

  private HazardDecoder createHazardDecoder() {
    Function<float[], Hazards> totalHazard = waitDistribution.createDecoder();
    return (parameters, typeLogits) -> new SplitHazards(totalHazard.apply(parameters), typeLogits);
  }

  @Override
  protected void addGradient(SequenceBatch batch, Activations pass, Matrix sparsity) {
    runForward(Stage.DISTRIBUTIONS, batch, pass);
    waitDistribution.computeGradient(batch, pass);
    computeTypeLossGradient(pass);
    decoder.backward(batch, pass);
  }
}
