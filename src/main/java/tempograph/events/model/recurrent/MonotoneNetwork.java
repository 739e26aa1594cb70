package tempograph.events.model.recurrent;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.Arrays;
import java.util.function.Function;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.BaselineKernels;
import tempograph.compute.kernel.MonotoneKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.Hazards;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.LayerFactory;
import tempograph.nn.WeightAndGradient;

/**
 * FullyNN's network on a backend. The rate is the derivative of the cumulative hazard, so every
 * activation is a dual matrix, as {@link MonotoneKernels} defines it.
 */
final class MonotoneNetwork implements WaitDistribution {
  static final class Buffers extends Activations {
    private final Matrix logWaits;
    private final Matrix first;
    private final Matrix firstGradient;
    private final Matrix second;
    private final Matrix secondGradient;
    private final Matrix outputs;

    Buffers(Architecture architecture, Shape shape, Allocator allocator) {
      super(architecture, shape, allocator);
      long rowCount = shape.decoderOnly() ? 0 : 2L * shape.slotCount();
      int hiddenSize = architecture.hiddenSize();
      logWaits = allocator.allocateMatrix(rowCount, 1);
      first = allocator.allocateMatrix(rowCount, hiddenSize);
      firstGradient = allocator.allocateMatrix(rowCount, hiddenSize);
      second = allocator.allocateMatrix(rowCount, hiddenSize);
      secondGradient = allocator.allocateMatrix(rowCount, hiddenSize);
      outputs = allocator.allocateMatrix(rowCount, 1);
    }
  }

  private final Backend backend;
  private final MonotoneKernels kernels;
  private final LayerFactory layers;
  private final Linear waitLayer;
  private final Linear hiddenLayer;
  private final Linear outputLayer;
  private final Linear skipLayer;

  MonotoneNetwork(Backend backend, LayerFactory layers) {
    this.backend = backend;
    this.layers = layers;
    kernels = BaselineKernels.require(backend).monotone();
    waitLayer = createPositiveLayer(FullyNn.WAIT_LAYER);
    hiddenLayer = createPositiveLayer(FullyNn.HIDDEN_LAYER);
    outputLayer = createPositiveLayer(FullyNn.OUTPUT_LAYER);
    skipLayer = createPositiveLayer(FullyNn.SKIP_LAYER);
  }

  /** It has no bias, which only the values of a dual matrix take. */
  private Linear createPositiveLayer(String name) {
    return layers
        .fusion()
        .createLinear(layers.fusion().takeMagnitudes(kernels, layers.getWeight(name)), null);
  }

  @Override
  public void loadInputs(PackedSequenceLayout packing, Activations pass) {
    float[] logWaits = new float[2 * packing.getSlotCount()];
    Arrays.fill(logWaits, packing.getSlotCount(), logWaits.length, 1);
    for (int index = 0; index < packing.getSequences().size(); index++) {
      EventSequence sequence = packing.getSequences().get(index);
      for (int step = 0; step < sequence.getStepCount(); step++) {
        double gap = sequence.gap(step);
        logWaits[packing.slot(step, index)] =
            gap > 0 ? (float) layers.architecture().constants().standardise(gap) : 0;
      }
    }
    backend.write(logWaits, ((Buffers) pass).logWaits);
  }

  @Override
  public void computeGradient(SequenceBatch batch, Activations activations) {
    var pass = (Buffers) activations;
    DenseKernels dense = backend.dense();
    WeightAndGradient hiddenBias = layers.getBias(FullyNn.HIDDEN_LAYER);
    WeightAndGradient outputBias = layers.getBias(FullyNn.OUTPUT_LAYER);
    waitLayer.apply(pass.logWaits, IDENTITY, pass.first);
    dense.addRows(pass.distributions, getValues(pass.first));
    kernels.applyTanh(pass.first);
    applyWithBias(hiddenLayer, hiddenBias, pass.first, pass.second);
    kernels.applyTanh(pass.second);
    applyWithBias(outputLayer, outputBias, pass.second, pass.outputs);
    skipLayer.applyAccumulating(pass.logWaits, IDENTITY, pass.outputs);

    kernels.computeHazardGradient(pass.outputs, pass.targets);
    skipLayer.addParameterGradients(pass.logWaits, pass.outputs);
    backpropagate(outputLayer, outputBias, pass.second, pass.outputs, pass.secondGradient);
    backpropagate(hiddenLayer, hiddenBias, pass.first, pass.secondGradient, pass.firstGradient);
    waitLayer.addParameterGradients(pass.logWaits, pass.firstGradient);
    dense.copy(getValues(pass.firstGradient), pass.distributions);
  }

  private void applyWithBias(Linear layer, WeightAndGradient bias, Matrix in, Matrix out) {
    int rowCount = in.rows() / 2;
    backend
        .dense()
        .multiply(getValues(in), layer.forwardOperand(), bias.values(), IDENTITY, getValues(out));
    layer.apply(in.rows(rowCount, rowCount), IDENTITY, out.rows(rowCount, rowCount));
  }

  /** Through a layer and the tanh before it, whose result is {@code in}. */
  private void backpropagate(
      Linear layer, WeightAndGradient bias, Matrix in, Matrix outGradient, Matrix inGradient) {
    layer.addParameterGradients(in, outGradient);
    backend.dense().addRows(getValues(outGradient), bias.gradient());
    layer.computeInputGradient(outGradient, inGradient);
    kernels.applyTanhBackward(in, inGradient);
  }

  private static Matrix getValues(Matrix dual) {
    return dual.firstRows(dual.rows() / 2);
  }

  @Override
  public Function<float[], Hazards> createDecoder() {
    var weights =
        new MonotoneHazard.Weights(name -> backend.read(layers.parameters().get(name).values()));
    return stateTerms -> new MonotoneHazard(weights, layers.architecture().constants(), stateTerms);
  }

  @Override
  public boolean hasSamplingKernel() {
    return false;
  }
}
