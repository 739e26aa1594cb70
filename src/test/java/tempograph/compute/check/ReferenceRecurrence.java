package tempograph.compute.check;

import static tempograph.compute.check.Doubles.add;
import static tempograph.compute.check.Doubles.get;
import static tempograph.compute.check.Doubles.set;
import static tempograph.compute.check.Doubles.sigmoid;

import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.RecurrenceKernels;
import tempograph.compute.kernel.StepwiseScan;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;

record ReferenceRecurrence(Backend backend) implements RecurrenceKernels {
  @Override
  public void gru(Matrix gates, Matrix previous, Matrix next, BatchStep step) {
    int hiddenSize = previous.columns();
    for (int row = 0; row < previous.rows(); row++) {
      double edgeGate = hasEdge(step) ? get(step.edges(), getFiredPair(step, row)) : 1;
      for (int column = 0; column < hiddenSize; column++) {
        double reset = sigmoid(get(gates, row, hiddenSize + column));
        double update = sigmoid(get(gates, row, 2 * hiddenSize + column));
        double candidate =
            Math.tanh(get(gates, row, 3 * hiddenSize + column) + reset * get(gates, row, column));
        set(gates, row, hiddenSize + column, reset);
        set(gates, row, 2 * hiddenSize + column, update);
        set(gates, row, 3 * hiddenSize + column, candidate);
        double before = get(previous, row, column);
        double cell = (1 - update) * candidate + update * before;
        set(next, row, column, (1 - edgeGate) * before + edgeGate * cell);
      }
    }
  }

  @Override
  public void gruBackward(
      Matrix gates, Matrix previous, Matrix stateGradient, BatchStep step, Matrix edgeGradient) {
    int hiddenSize = previous.columns();
    for (int row = 0; row < previous.rows(); row++) {
      double edgeGate = hasEdge(step) ? get(step.edges(), getFiredPair(step, row)) : 1;
      for (int column = 0; column < hiddenSize; column++) {
        double recurrent = get(gates, row, column);
        double reset = get(gates, row, hiddenSize + column);
        double update = get(gates, row, 2 * hiddenSize + column);
        double candidate = get(gates, row, 3 * hiddenSize + column);
        double change = candidate - get(previous, row, column);
        double gradient = get(stateGradient, row, column);
        double toCandidate = gradient * edgeGate * (1 - update) * (1 - candidate * candidate);
        set(gates, row, column, toCandidate * reset);
        set(gates, row, hiddenSize + column, toCandidate * recurrent * reset * (1 - reset));
        set(
            gates,
            row,
            2 * hiddenSize + column,
            -gradient * edgeGate * change * update * (1 - update));
        set(gates, row, 3 * hiddenSize + column, toCandidate);
        set(stateGradient, row, column, gradient * (1 - edgeGate * (1 - update)));
        if (hasEdge(step)) {
          add(edgeGradient, getFiredPair(step, row), gradient * (1 - update) * change);
        }
      }
    }
  }

  @Override
  public void scan(DecoderScanBuffers scan, GemmOperand fromState, GemmOperand fromMessages) {
    StepwiseScan.forward(backend, scan, fromState, fromMessages);
  }

  @Override
  public void scanBackward(
      DecoderScanBuffers scan, GemmOperand toState, GemmOperand toMessages, Matrix edgeGradient) {
    StepwiseScan.backward(backend, scan, toState, toMessages, edgeGradient);
  }

  private static boolean hasEdge(BatchStep step) {
    return step != null && step.index() > 0;
  }

  private static int getFiredPair(BatchStep step, int row) {
    int typeCount = step.batch().getConstants().typeCount();
    Slot slot = new Slot(step.batch(), row / typeCount, step.index());
    return slot.getPair(row % typeCount, slot.getFiredType());
  }
}
