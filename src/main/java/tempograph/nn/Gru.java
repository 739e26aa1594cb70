package tempograph.nn;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.List;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.GruSequence;
import tempograph.compute.kernel.dense.Activation;
import tempograph.compute.kernel.dense.LayerGradient;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;

/** A GRU over a few steps of equally many rows, first to last or last to first. */
public final class Gru {
  /** The matrices of one run, as in {@link GruSequence}. */
  public record Run(int stepCount, Matrix gates, Matrix previous, Matrix states) {}

  private final Backend backend;
  private final boolean reversed;
  private final int hiddenSize;
  private final WeightAndGradient recalledBias;
  private final Linear fromInput;
  private final Linear fromState;

  public Gru(Backend backend, WeightFusion fusion, GruWeights weights, boolean reversed) {
    this.backend = backend;
    this.reversed = reversed;
    hiddenSize = weights.getHiddenSize();
    WeightAndGradient state = fusion.allocateZeros(3 * hiddenSize, hiddenSize);
    WeightAndGradient bias = fusion.allocateZeros(1, 4 * hiddenSize);
    weights.foldState(fusion, state);
    weights.foldBias(fusion, bias);
    recalledBias = bias.columns(0, hiddenSize);
    fromInput = fusion.createLinear(weights.input(), bias.columns(hiddenSize, 3 * hiddenSize));
    fromState = fusion.createLinear(state, null);
  }

  /** The number of folded values that a GRU needs. */
  public static int getFoldedSize(int hiddenSize) {
    return (3 * hiddenSize + 4) * hiddenSize;
  }

  public void forward(Matrix in, Run run) {
    fromInput.apply(in, IDENTITY, getInputTerms(run));
    backend.recurrence().runGruSequence(toSequence(run));
  }

  /**
   * Overwrites {@code stateGradient}, and replaces {@code in}, the output of {@code before}, with
   * the gradient of its input.
   */
  public void backward(Matrix in, Activation before, Run run, Matrix stateGradient) {
    GruSequence sequence = toSequence(run);
    backend.recurrence().runGruSequenceBackward(sequence, stateGradient);
    int stepRows = in.rows() / run.stepCount();
    int first = reversed ? 0 : stepRows;
    int count = in.rows() - stepRows;
    backend
        .dense()
        .addLayerGradients(
            List.of(
                fromState.describeGradient(
                    run.previous().rows(first, count), sequence.stateTerms().rows(first, count)),
                LayerGradient.ofBias(run.gates().columns(0, hiddenSize), recalledBias.gradient()),
                fromInput.describeGradient(in, getInputTerms(run))));
    fromInput.replaceWithGradient(in, before, getInputTerms(run));
  }

  private GruSequence toSequence(Run run) {
    return new GruSequence(
        run.stepCount,
        reversed,
        fromState,
        recalledBias.values(),
        run.gates,
        run.previous,
        run.states);
  }

  private Matrix getInputTerms(Run run) {
    return run.gates().columns(hiddenSize, 3 * hiddenSize);
  }
}
