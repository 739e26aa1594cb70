package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;

import org.jspecify.annotations.Nullable;
import tempograph.compute.cpu.loops.GateLoops;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MatrixCursor;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.RecurrenceKernels;
import tempograph.compute.kernel.StepwiseScan;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;

/** The scan needs no fused form here: a step's rows stay in cache from one kernel to the next. */
final class CpuRecurrence implements RecurrenceKernels {
  private static final int NO_EDGE = -1;

  private final Backend backend;
  private final CpuGru forwardGru;
  private final GateLoops loops;
  private final MatrixCursor before = new MatrixCursor();
  private final MatrixCursor after = new MatrixCursor();
  private float[] updateWeights = {};

  CpuRecurrence(LoopSet loops, Backend backend) {
    this.backend = backend;
    forwardGru = new CpuGru(loops);
    this.loops = loops.gates();
  }

  @Override
  public void gru(Matrix gates, Matrix previous, Matrix next, @Nullable BatchStep step) {
    updateWeights = HeapBuffer.ensureCapacity(updateWeights, gates.rows());
    for (int row = 0; row < gates.rows(); row++) {
      updateWeights[row] = getUpdateWeight(step, getEventEdgeIndex(step, row));
    }
    forwardGru.update(gates, previous, next, updateWeights);
  }

  @Override
  public void gruBackward(
      Matrix gates,
      Matrix previous,
      Matrix stateGradient,
      @Nullable BatchStep step,
      @Nullable Matrix edgeGradient) {
    float[] values = floats(gates);
    int hidden = previous.columns();
    before.over(previous);
    after.over(stateGradient);
    for (int row = 0; row < gates.rows(); row++) {
      before.moveTo(at(previous, row));
      after.moveTo(at(stateGradient, row));
      int pair = getEventEdgeIndex(step, row);
      float weightGradient =
          loops.updateStateBackward(
              values, at(gates, row), hidden, 0, getUpdateWeight(step, pair), before, after);
      loops.computeGatesBackward(values, at(gates, row), hidden, 0);
      if (edgeGradient != null && pair != NO_EDGE) {
        floats(edgeGradient)[at(edgeGradient, pair)] += weightGradient;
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

  /** The index of the edge from the step's event type to the node of {@code row}. */
  private static int getEventEdgeIndex(@Nullable BatchStep step, int row) {
    if (step == null || step.index() == 0) {
      return NO_EDGE;
    }
    CpuBatch batch = (CpuBatch) step.batch();
    int typeCount = batch.getConstants().typeCount();
    int sequence = row / typeCount;
    return batch.getPairRow(step.index(), sequence)
        + row % typeCount * typeCount
        + batch.getFiredType(step.index(), sequence);
  }

  private static float getUpdateWeight(@Nullable BatchStep step, int pair) {
    return step == null || pair == NO_EDGE ? 1 : floats(step.edges())[at(step.edges(), pair)];
  }
}
