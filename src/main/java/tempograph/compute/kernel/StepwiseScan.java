package tempograph.compute.kernel;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;

/**
 * The scan as a loop over simple kernels. It supports any size, and any backend without a fused
 * scan.
 */
public final class StepwiseScan {
  private StepwiseScan() {}

  /**
   * Runs all steps, first to last.
   *
   * @param fromState the transpose of the {@code [5 hidden, hidden]} weights on the state
   * @param fromMessages the transpose of the {@code [3 hidden, hidden]} weights on the messages
   */
  public static void forward(
      Backend backend, DecoderScanBuffers scan, GemmOperand fromState, GemmOperand fromMessages) {
    DenseKernels dense = backend.dense();
    for (int index = 0; index < scan.batch().getLayout().getStepCount(); index++) {
      BatchStep step = new BatchStep(scan.batch(), index, scan.edges());
      Matrix previous = step.of(scan.previousStates());
      if (index == 0) {
        dense.clear(previous);
      } else {
        dense.copy(getPreviousStepStates(scan, step), previous);
      }
      advance(backend, scan, step, fromState, fromMessages);
    }
    dense.clear(getPaddingRows(scan, scan.messages()));
    dense.clear(getPaddingRows(scan, scan.previousStates()));
    dense.clear(getPaddingRows(scan, scan.states()));
  }

  /** One step, from the states that its rows of {@code previous} hold. */
  public static void advance(
      Backend backend,
      DecoderScanBuffers scan,
      BatchStep step,
      GemmOperand fromState,
      GemmOperand fromMessages) {
    DenseKernels dense = backend.dense();
    Matrix previous = step.of(scan.previousStates());
    if (step.index() > 0) {
      Matrix stateTerms = step.of(scan.stateTerms());
      dense.multiply(previous, fromState, stateTerms, IDENTITY, stateTerms);
    }
    Matrix messages = step.of(scan.messages());
    Matrix messageTerms = step.of(scan.messageTerms());
    backend.messages().weightedSum(step, step.of(scan.getProjections()), messages);
    dense.multiply(messages, fromMessages, messageTerms, IDENTITY, messageTerms);
    backend.recurrence().gru(step.of(scan.getGates()), previous, step.of(scan.states()), step);
  }

  /**
   * Runs all steps, last to first. {@code states} holds its gradient on entry, and is overwritten.
   * {@code work} is replaced with its gradient, and {@code edgeGradient} is added to.
   *
   * @param toState the weights on the state, not transposed
   * @param toMessages the weights on the messages, not transposed
   */
  public static void backward(
      Backend backend,
      DecoderScanBuffers scan,
      GemmOperand toState,
      GemmOperand toMessages,
      Matrix edgeGradient) {
    DenseKernels dense = backend.dense();
    for (int index = scan.batch().getLayout().getStepCount() - 1; index >= 0; index--) {
      BatchStep step = new BatchStep(scan.batch(), index, scan.edges());
      Matrix stateGradient = step.of(scan.states());
      Matrix messageGradient = scan.scratch().firstRows(stateGradient.rows());
      backend
          .recurrence()
          .gruBackward(
              step.of(scan.getGates()),
              step.of(scan.previousStates()),
              stateGradient,
              step,
              edgeGradient);
      dense.multiply(step.of(scan.messageTerms()), toMessages, null, IDENTITY, messageGradient);
      backend
          .messages()
          .weightedSumBackward(step, step.of(scan.getProjections()), messageGradient, edgeGradient);
      if (index > 0) {
        Matrix previousGradient = getPreviousStepStates(scan, step);
        dense.addRows(stateGradient, previousGradient);
        dense.multiply(
            step.of(scan.stateTerms()), toState, previousGradient, IDENTITY, previousGradient);
      }
    }
    dense.clear(getPaddingRows(scan, scan.preactivations()));
  }

  /** The rows of {@code states} in the step before, for the sequences that reach {@code step}. */
  private static Matrix getPreviousStepStates(DecoderScanBuffers scan, BatchStep step) {
    BatchStep previousStep = new BatchStep(scan.batch(), step.index() - 1, scan.edges());
    return previousStep.of(scan.states()).firstRows(step.of(scan.states()).rows());
  }

  private static Matrix getPaddingRows(DecoderScanBuffers scan, Matrix nodes) {
    int usedRowCount =
        scan.batch().getLayout().getUsedSlotCount() * scan.batch().getConstants().typeCount();
    return nodes.rows(usedRowCount, nodes.rows() - usedRowCount);
  }
}
