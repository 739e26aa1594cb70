package tempograph.events.model.neural;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.ArrayList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.StepwiseScan;
import tempograph.compute.kernel.dense.LayerGradient;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.DecoderWeights;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.nn.GruWeights;
import tempograph.nn.WeightAndGradient;
import tempograph.nn.WeightFusion;

/**
 * The graph GRU, and the layers that map its states to waiting-time distributions and point
 * predictions.
 */
public final class Decoder {
  /** The parameter prefix of the layer that outputs the waiting-time distributions. */
  public static final String DISTRIBUTION_LAYER = "head";

  /** The parameter prefix of the linear prediction heads. */
  public static final String HEADS_LAYER = "guess";

  /**
   * The layers that depend on how a model passes messages between nodes.
   *
   * @param inputTerms the scan's terms that depend only on the features
   * @param fromMessages maps the aggregated messages to the GRU's input terms
   * @param trainable whether {@code fromMessages} needs a gradient
   */
  public record MessageLayers(
      LayerFactory.EmbeddingLayerBuilder inputTerms, Linear fromMessages, boolean trainable) {}

  public interface MessageLayerFactory {
    /**
     * May fill the receiver and sender blocks of {@code bias} and {@code stateWeight}.
     *
     * @param inputWeight the GRU's input weight
     */
    MessageLayers createLayers(
        LayerFactory layers,
        WeightAndGradient bias,
        WeightAndGradient stateWeight,
        WeightAndGradient inputWeight);
  }

  private final Backend backend;
  private final Architecture architecture;

  /** The terms of the scan that depend on the features alone, for all steps at once. */
  private final Linear embedded;

  private final Linear fromState;

  /** The GRU's input weights, with the edge network's linear output layer folded in. */
  private final Linear fromMessages;

  private final boolean trainsMessages;

  private final Linear distributionLayer;
  private final @Nullable Linear headsLayer;

  Decoder(Backend backend, LayerFactory layers, MessageLayerFactory messageLayerFactory) {
    this.backend = backend;
    architecture = layers.architecture();
    int hiddenSize = architecture.hiddenSize();
    WeightFusion fusion = layers.fusion();
    GruWeights cell = GruWeights.of(layers.parameters(), "cell.", "");
    // The blocks are those of DecoderScanBuffers.work: receiver, sender, recalled, reset, update,
    // candidate.
    WeightAndGradient bias = fusion.allocateZeros(1, 6 * hiddenSize);
    WeightAndGradient state = fusion.allocateZeros(5 * hiddenSize, hiddenSize);
    cell.foldBias(fusion, bias.columns(2 * hiddenSize, 4 * hiddenSize));
    cell.foldState(fusion, state.rows(2 * hiddenSize, 3 * hiddenSize));
    MessageLayers messageLayers =
        messageLayerFactory.createLayers(layers, bias, state, cell.input());
    fromMessages = messageLayers.fromMessages();
    trainsMessages = messageLayers.trainable();
    embedded = messageLayers.inputTerms().addOutputs(3 * hiddenSize, cell.input()).build();
    fromState = fusion.createLinear(state, null);
    distributionLayer = layers.createLinear(DISTRIBUTION_LAYER);
    headsLayer = architecture.getHeadOutputCount() > 0 ? layers.createLinear(HEADS_LAYER) : null;
  }

  public void forward(SequenceBatch batch, Activations pass) {
    embedded.apply(pass.features, IDENTITY, pass.work);
    backend
        .recurrence()
        .scan(
            getScanBuffers(batch, pass), fromState.forwardOperand(), fromMessages.forwardOperand());
    applyHeads(pass.states, pass.distributions, pass.headOutputs);
  }

  /** Runs the last step of a batch alone, from its rows of the features and the previous states. */
  void runStep(BatchStep step, Activations pass) {
    embedded.apply(step.of(pass.features), IDENTITY, step.of(pass.work));
    StepwiseScan.advance(
        backend,
        getScanBuffers(step.batch(), pass),
        step,
        fromState.forwardOperand(),
        fromMessages.forwardOperand());
    int slotCount = headsLayer == null ? 0 : step.batch().getSequenceCount();
    applyHeads(
        step.of(pass.states),
        step.of(pass.distributions),
        pass.headOutputs.rows(pass.headOutputs.rows() - slotCount, slotCount));
  }

  public DecoderWeights getWeights() {
    return new DecoderWeights(
        embedded.forwardOperand(),
        Objects.requireNonNull(embedded.bias()),
        fromState.forwardOperand(),
        fromMessages.forwardOperand(),
        distributionLayer.forwardOperand(),
        Objects.requireNonNull(distributionLayer.bias()));
  }

  private void applyHeads(Matrix states, Matrix distributions, Matrix headOutputs) {
    distributionLayer.apply(states, IDENTITY, distributions);
    if (headsLayer != null) {
      headsLayer.apply(reshapeBySlot(states), IDENTITY, headOutputs);
    }
  }

  /** The distribution parameters and the head outputs must already hold their gradients. */
  public void backward(SequenceBatch batch, Activations pass) {
    if (headsLayer != null) {
      headsLayer.addParameterGradients(reshapeBySlot(pass.states), pass.headOutputs);
    }
    distributionLayer.backward(pass.states, IDENTITY, pass.distributions);
    if (headsLayer != null) {
      headsLayer.addInputGradient(pass.headOutputs, reshapeBySlot(pass.states));
    }
    DecoderScanBuffers scan = getScanBuffers(batch, pass);
    backend
        .recurrence()
        .scanBackward(
            scan, fromState.backwardOperand(), fromMessages.backwardOperand(), pass.edgeGradient);
    var gradients = new ArrayList<LayerGradient>();
    gradients.add(fromState.describeGradient(pass.previousStates, scan.stateTerms()));
    if (trainsMessages) {
      gradients.add(fromMessages.describeGradient(pass.messages, scan.messageTerms()));
    }
    gradients.add(embedded.describeGradient(pass.features, pass.work));
    backend.dense().addLayerGradients(gradients);
  }

  /** All the states of a slot in one row. */
  private Matrix reshapeBySlot(Matrix states) {
    int nodeCount = architecture.constants().typeCount();
    return states.reshape(states.rows() / nodeCount, nodeCount * states.columns());
  }

  public static DecoderScanBuffers getScanBuffers(SequenceBatch batch, Activations pass) {
    return new DecoderScanBuffers(
        batch,
        pass.edges,
        pass.work,
        pass.messages,
        pass.previousStates,
        pass.states,
        pass.scratch);
  }
}
