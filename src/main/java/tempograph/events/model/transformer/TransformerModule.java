package tempograph.events.model.transformer;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.BaselineKernels;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.TransformerKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.DecodedHazards;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.HazardTracker;
import tempograph.events.model.neural.NetworkModule;
import tempograph.events.model.neural.StepRunner;

/** THP's forward and backward passes. */
final class TransformerModule extends NetworkModule {
  /** The time encoding's frequencies fall geometrically from 1 to about the inverse of this. */
  private static final double MAX_TIME_SCALE = 10_000;

  private final TransformerKernels kernels;
  private final Linear embedding;
  private final List<TransformerLayer> transformerLayers;
  private final Linear levelLayer;
  private final double[] frequencies;

  TransformerModule(Backend backend, DeviceArena memory, Architecture architecture) {
    super(backend, memory, architecture);
    kernels = BaselineKernels.require(backend).transformer();
    embedding =
        layers
            .fusion()
            .createLinear(layers.getWeight("embed"), getParameters().get("type_embedding"));
    transformerLayers =
        IntStream.range(0, Thp.LAYER_COUNT)
            .mapToObj(index -> new TransformerLayer(backend.dense(), layers, index))
            .toList();
    levelLayer = layers.createLinear(Decoder.HEADS_LAYER);
    int hiddenSize = architecture.hiddenSize();
    frequencies =
        IntStream.range(0, hiddenSize)
            .mapToDouble(channel ->
                Math.pow(MAX_TIME_SCALE, -(double) (channel - channel % 2) / hiddenSize)
                    / architecture.options().waitUnit())
            .toArray();
  }

  @Override
  protected void loadInputs(PackedSequenceLayout packing, SequenceBatch batch, Activations pass) {
    super.loadInputs(packing, batch, pass);
    double[] times = new double[packing.getSlotCount()];
    for (int index = 0; index < packing.getSequences().size(); index++) {
      EventSequence sequence = packing.getSequences().get(index);
      for (int step = 0; step < sequence.getStepCount(); step++) {
        times[packing.slot(step, index)] = sequence.start(step);
      }
    }
    loadTimeEncodings(times, ((TransformerActivations) pass).timeEncodings);
  }

  void loadTimeEncodings(double[] times, Matrix encodings) {
    float[] values = new float[Math.toIntExact(encodings.size())];
    for (int row = 0; row < times.length; row++) {
      for (int channel = 0; channel < frequencies.length; channel++) {
        double phase = times[row] * frequencies[channel];
        values[row * frequencies.length + channel] =
            (float) (channel % 2 == 0 ? Math.sin(phase) : Math.cos(phase));
      }
    }
    backend.write(values, encodings);
  }

  /** THP has no edges. They are cleared because callers read them. */
  @Override
  protected void computeEdges(SequenceBatch batch, Activations pass) {
    batch.index(pass.timeFeatures);
    backend.dense().clear(pass.edges);
  }

  @Override
  protected void computeDistributions(SequenceBatch batch, Activations pass) {
    runRows(
        (TransformerActivations) pass,
        UnaryOperator.identity(),
        (buffers, _) -> kernels.attend(describeAttention(batch, buffers), buffers.attended()));
  }

  /**
   * Runs the rows that {@code view} selects. {@code attend} gets each layer's matrices and index.
   */
  void runRows(
      TransformerActivations pass,
      UnaryOperator<Matrix> view,
      ObjIntConsumer<TransformerLayer.Buffers> attend) {
    DenseKernels dense = backend.dense();
    Matrix embedded = view.apply(pass.layers.getFirst().in());
    embedding.apply(view.apply(pass.features), IDENTITY, embedded);
    dense.addRows(view.apply(pass.timeEncodings), embedded);
    for (int layer = 0; layer < Thp.LAYER_COUNT; layer++) {
      int index = layer;
      TransformerLayer.Buffers buffers = pass.layers.get(layer).map(view);
      transformerLayers.get(layer).runForward(buffers, () -> attend.accept(buffers, index));
    }
    Matrix rates = view.apply(pass.distributions);
    Matrix levels = view.apply(pass.headOutputs);
    levelLayer.apply(view.apply(pass.states), IDENTITY, levels);
    dense.runBatched(() -> {
      dense.copy(levels, getRatePart(rates, 0));
      dense.copy(getParameters().get(Thp.SLOPE).values(), getRatePart(rates, 1));
      dense.copy(getParameters().get(Thp.LOG_SCALE).values(), getRatePart(rates, 2));
    });
  }

  @Override
  protected void addGradient(SequenceBatch batch, Activations activations, Matrix sparsity) {
    var pass = (TransformerActivations) activations;
    runForward(Stage.DISTRIBUTIONS, batch, pass);
    kernels.computeRateGradient(pass.distributions, pass.targets);
    backend
        .dense()
        .addRows(getRatePart(pass.distributions, 1), getParameters().get(Thp.SLOPE).gradient());
    backend
        .dense()
        .addRows(getRatePart(pass.distributions, 2), getParameters().get(Thp.LOG_SCALE).gradient());
    levelLayer.backward(pass.states, IDENTITY, getRatePart(pass.distributions, 0));
    for (int layer = Thp.LAYER_COUNT - 1; layer >= 0; layer--) {
      TransformerLayer.Buffers buffers = pass.layers.get(layer);
      transformerLayers
          .get(layer)
          .runBackward(
              buffers,
              pass.states,
              pass.projectionGradient,
              () ->
                  kernels.attendBackward(
                      describeAttention(batch, buffers),
                      buffers.attended(),
                      pass.projectionGradient));
    }
    embedding.addParameterGradients(pass.features, pass.states);
  }

  private Matrix getRatePart(Matrix rates, int part) {
    return rates.columns(part * architecture.typeCount(), architecture.typeCount());
  }

  private TransformerKernels.Attention describeAttention(
      SequenceBatch batch, TransformerLayer.Buffers buffers) {
    return new TransformerKernels.Attention(
        batch, Thp.getHeadCount(architecture.hiddenSize()), Thp.SPAN, buffers.projections());
  }

  @Override
  protected StepRunner createStepRunner() {
    return new CachingStepRunner(this);
  }

  @Override
  protected Supplier<HazardTracker> createTrackerFactory() {
    return () -> new DecodedHazards(createHazardDecoder());
  }

  @Override
  protected HistoryTable.HostHazards createHostHazards() {
    return createHazardDecoder().toHostHazards();
  }

  private DecodedHazards.HazardDecoder createHazardDecoder() {
    return (rates, _) -> new SoftplusHazards(rates, architecture.options().waitUnit());
  }
}
