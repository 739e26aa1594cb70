package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;

import tempograph.compute.cpu.loops.ElementLoops;
import tempograph.compute.cpu.loops.GateLoops;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MatrixCursor;
import tempograph.compute.kernel.RecurrenceKernels;
import tempograph.compute.kernel.dense.Matrix;

/** The forward GRU step of {@link RecurrenceKernels#gru}. */
public final class CpuGru {
  /** Rows that go through each stage together, so that their latencies overlap. */
  private static final int ROW_BLOCK = 8;

  private final ElementLoops elements;
  private final GateLoops loops;
  private final MatrixCursor before = new MatrixCursor();
  private final MatrixCursor after = new MatrixCursor();

  public CpuGru(LoopSet loops) {
    this.elements = loops.elements();
    this.loops = loops.gates();
  }

  /** {@code next} may be {@code previous}. {@code updateWeights} has a value per row. */
  public void update(Matrix gates, Matrix previous, Matrix next, float[] updateWeights) {
    float[] values = floats(gates);
    int hidden = previous.columns();
    before.over(previous);
    after.over(next);
    for (int first = 0; first < gates.rows(); first += ROW_BLOCK) {
      int end = Math.min(first + ROW_BLOCK, gates.rows());
      for (int row = first; row < end; row++) {
        int reset = at(gates, row) + hidden;
        elements.exp(values, reset, -1, values, reset, 2 * hidden);
      }
      for (int row = first; row < end; row++) {
        loops.computeGates(values, at(gates, row), hidden, 0);
      }
      for (int row = first; row < end; row++) {
        int candidate = at(gates, row) + 3 * hidden;
        elements.exp(values, candidate, -2, values, candidate, hidden);
      }
      for (int row = first; row < end; row++) {
        before.moveTo(at(previous, row));
        after.moveTo(at(next, row));
        loops.updateState(values, at(gates, row), hidden, 0, updateWeights[row], before, after);
      }
    }
  }
}
