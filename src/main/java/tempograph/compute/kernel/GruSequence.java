package tempograph.compute.kernel;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;

/**
 * The recurrent part of a GRU over a few steps of equally many rows. Each matrix has the rows of
 * all steps, first step first.
 *
 * @param reversed whether the steps run from the last to the first
 * @param fromState from a state to the first three blocks of {@code gates}, with no bias
 * @param recurrentBias the bias of the first block
 * @param gates as in {@link RecurrenceKernels}. Its last three blocks hold the input terms on entry
 * @param previousStates a view of {@code states} one step earlier in the run. Its rows of the first
 *     step are set to zero
 */
public record GruSequence(
    int stepCount,
    boolean reversed,
    Linear fromState,
    Matrix recurrentBias,
    Matrix gates,
    Matrix previousStates,
    Matrix states) {
  public int getHiddenSize() {
    return states.columns();
  }

  /** The columns of {@code gates} that the previous state adds to. */
  public Matrix stateTerms() {
    return gates.columns(0, 3 * getHiddenSize());
  }

  /** The definition of {@link RecurrenceKernels#runGruSequence}. */
  public void runByStep(RecurrenceKernels recurrence) {
    fromState.dense().clear(getRows(0, previousStates));
    fromState.dense().copy(recurrentBias, gates.columns(0, getHiddenSize()));
    for (int runIndex = 0; runIndex < stepCount; runIndex++) {
      if (runIndex > 0) {
        fromState.applyAccumulating(
            getRows(runIndex, previousStates), IDENTITY, getRows(runIndex, stateTerms()));
      }
      recurrence.gru(
          getRows(runIndex, gates),
          getRows(runIndex, previousStates),
          getRows(runIndex, states),
          null);
    }
  }

  /** The definition of {@link RecurrenceKernels#runGruSequenceBackward}. */
  public void runBackwardByStep(RecurrenceKernels recurrence, Matrix stateGradient) {
    for (int runIndex = stepCount - 1; runIndex >= 0; runIndex--) {
      Matrix gradient = getRows(runIndex, stateGradient);
      recurrence.gruBackward(
          getRows(runIndex, gates), getRows(runIndex, previousStates), gradient, null, null);
      if (runIndex > 0) {
        Matrix previousGradient = getRows(runIndex - 1, stateGradient);
        fromState.dense().addRows(gradient, previousGradient);
        fromState.addInputGradient(getRows(runIndex, stateTerms()), previousGradient);
      }
    }
  }

  /** The rows of the step that runs after {@code runIndex} others. */
  private Matrix getRows(int runIndex, Matrix allSteps) {
    int rowCount = allSteps.rows() / stepCount;
    return allSteps.rows((reversed ? stepCount - 1 - runIndex : runIndex) * rowCount, rowCount);
  }
}
