package tempograph.compute.kernel;

import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;

/**
 * GRU steps, and the decoder's scan.
 *
 * <p>{@code gates} has four blocks of columns, {@code [recurrent | reset | update | candidate]}.
 * {@code recurrent} is the hidden state's term of the candidate. In this order the hidden state's
 * product is added to the first three blocks, and the input's to the last three.
 */
public interface RecurrenceKernels {
  /**
   * Activates the gates in place and writes the next state:
   *
   * <pre>
   * reset = sigmoid(reset), update = sigmoid(update), candidate = tanh(candidate + reset * recurrent)
   * next = previous + edgeGate * (1 - update) * (candidate - previous)
   * </pre>
   *
   * @param step if not null, {@code edgeGate} is the edge from the type that fired, except in step
   *     0; otherwise it is 1
   */
  void gru(Matrix gates, Matrix previous, Matrix next, @Nullable BatchStep step);

  /**
   * Replaces the activated gates with the gradient of their inputs, and the gradient of the next
   * state, in {@code stateGradient}, with the direct term of the previous state's gradient.
   *
   * @param edgeGradient null if and only if {@code step} is; it is added to, and its diagonal left
   *     undefined
   */
  void gruBackward(
      Matrix gates,
      Matrix previous,
      Matrix stateGradient,
      @Nullable BatchStep step,
      @Nullable Matrix edgeGradient);

  /** Activates the gates of all steps in place, and writes the states. */
  default void runGruSequence(GruSequence sequence) {
    sequence.runByStep(this);
  }

  /**
   * Replaces the gates of all steps with the gradient of their inputs. Overwrites {@code
   * stateGradient}.
   */
  default void runGruSequenceBackward(GruSequence sequence, Matrix stateGradient) {
    sequence.runBackwardByStep(this, stateGradient);
  }

  /** Runs the graph GRU through all steps. {@link StepwiseScan#forward} defines the result. */
  void scan(DecoderScanBuffers scan, GemmOperand fromState, GemmOperand fromMessages);

  /** {@link StepwiseScan#backward} defines the result. */
  void scanBackward(
      DecoderScanBuffers scan, GemmOperand toState, GemmOperand toMessages, Matrix edgeGradient);
}
