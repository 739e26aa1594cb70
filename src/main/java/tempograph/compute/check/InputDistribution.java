package tempograph.compute.check;

import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** The kinds of value that the message and recurrence kernels are given. */
enum InputDistribution {
  PLAIN,
  CANCELLING,
  SATURATING;

  /** Values for a matrix that starts with {@code hiddenSize} receiver and sender columns each. */
  MatrixInitializer createValues(KernelCaseRun run, int hiddenSize) {
    return switch (this) {
      case PLAIN -> run.generator.createNormal(1);
      case CANCELLING -> run.generator.createCancelling(hiddenSize);
      case SATURATING -> run.generator.createSaturating();
    };
  }

  Matrix createEdges(KernelCaseRun run, SequenceBatch batch) {
    return run.createInput(
        MatrixShape.ofPairColumn(batch), run.generator.createEdges(batch, this != PLAIN));
  }
}
