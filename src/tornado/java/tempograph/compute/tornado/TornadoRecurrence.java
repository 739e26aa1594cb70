package tempograph.compute.tornado;

import static tempograph.compute.tornado.Float8Math.WIDTH;
import static tempograph.compute.tornado.Float8Math.WIDTH_BITS;
import static tempograph.compute.tornado.Float8Math.broadcast;
import static tempograph.compute.tornado.Float8Math.complement;
import static tempograph.compute.tornado.Float8Math.scale;
import static tempograph.compute.tornado.Float8Math.sigmoid;
import static tempograph.compute.tornado.Float8Math.sum;
import static tempograph.compute.tornado.Float8Math.tanh;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.add;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.mult;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.sub;

import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.RecurrenceKernels;
import tempograph.compute.kernel.StepwiseScan;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import uk.ac.manchester.tornado.api.types.vectors.Float8;

/** GRU steps. A scan is the loop over the simple kernels, all in one launch. */
record TornadoRecurrence(Backend backend, WorkGroupScheduler scheduler)
    implements RecurrenceKernels {
  /** The blocks of the gates: recurrent, reset, update and candidate. */
  private static final int GATE_COUNT = 4;

  /** On the device: what both directions read. */
  private record Cells(
      FloatMatrixView gates,
      FloatMatrixView previous,
      FloatMatrixView state,
      int width,
      boolean usesEdges,
      BatchIndexView index,
      int firstSlot,
      FloatMatrixView edges) {
    static Cells read(FloatHeapView heap, InstructionDecoder decoder) {
      return new Cells(
          decoder.readView(heap),
          decoder.readView(heap),
          decoder.readView(heap),
          decoder.readInt(),
          decoder.readBoolean(),
          BatchIndexView.read(heap, decoder),
          decoder.readInt(),
          decoder.readView(heap));
    }

    /** The edge to a row's type from the type that fired. */
    int getFiredPair(int row) {
      int slot = firstSlot + row / index.typeCount();
      return index.getPair(
          slot, row % index.typeCount(), index.getSlotField(slot, BatchIndexView.FIRED_TYPE));
    }

    float getEdgeGate(int row) {
      return usesEdges ? edges.get(getFiredPair(row), 0) : 1;
    }
  }

  private Instruction createInstruction(
      int opcode,
      int itemsPerRow,
      Matrix gates,
      Matrix previous,
      Matrix state,
      @Nullable BatchStep step) {
    Instruction instruction = scheduler.partitionByRows(opcode, gates.rows(), itemsPerRow);
    instruction.writesOwn(gates).readsOwn(previous).writesOwn(state).put(state.columns());
    if (step == null || step.index() == 0) {
      return instruction.put(false).skip(BatchIndexView.FIELD_COUNT + 3);
    }
    return TornadoBatch.putIndex(step.batch(), instruction.put(true))
        .put(step.batch().getLayout().slot(step.index(), 0))
        .reads(step.edges());
  }

  @Override
  public void gru(Matrix gates, Matrix previous, Matrix next, @Nullable BatchStep step) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix alignedPrevious = scope.alignInput(previous, 1);
      int itemsPerRow = alignedPrevious.columns() / WIDTH;
      scheduler.add(
          createInstruction(
              EventProgram.GRU,
              itemsPerRow,
              scope.alignInOut(gates, GATE_COUNT),
              alignedPrevious,
              scope.alignOutput(next, 1),
              step));
    }
  }

  static void runCells(FloatHeapView heap, InstructionDecoder decoder) {
    Cells cells = Cells.read(heap, decoder);
    int width = cells.width;
    int itemsPerRow = width >> WIDTH_BITS;
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      FloatMatrixView gates = cells.gates.sliceVector(item, itemsPerRow);
      Float8 reset = sigmoid(gates.load(0, width));
      Float8 update = sigmoid(gates.load(0, 2 * width));
      Float8 candidate = tanh(add(gates.load(0, 3 * width), mult(reset, gates.load(0, 0))));
      Float8 previous = cells.previous.sliceVector(item, itemsPerRow).load(0, 0);
      Float8 candidateWeight = scale(cells.getEdgeGate(item / itemsPerRow), complement(update));
      gates.store(0, width, reset);
      gates.store(0, 2 * width, update);
      gates.store(0, 3 * width, candidate);
      cells
          .state
          .sliceVector(item, itemsPerRow)
          .store(0, 0, add(previous, mult(candidateWeight, sub(candidate, previous))));
    }
  }

  @Override
  public void gruBackward(
      Matrix gates,
      Matrix previous,
      Matrix stateGradient,
      @Nullable BatchStep step,
      @Nullable Matrix edgeGradient) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix activated = scope.alignInOut(gates, GATE_COUNT);
      Matrix alignedPrevious = scope.alignInput(previous, 1);
      Matrix gradient = scope.alignInOut(stateGradient, 1);
      if (step != null && step.index() > 0 && edgeGradient != null) {
        scheduler.add(
            createInstruction(
                    EventProgram.GRU_EDGE_GRADIENT, 1, activated, alignedPrevious, gradient, step)
                .writes(edgeGradient));
      }
      int itemsPerRow = alignedPrevious.columns() / WIDTH;
      scheduler.add(
          createInstruction(
              EventProgram.GRU_BACKWARD, itemsPerRow, activated, alignedPrevious, gradient, step));
    }
  }

  static void computeEdgeGradient(FloatHeapView heap, InstructionDecoder decoder) {
    Cells cells = Cells.read(heap, decoder);
    FloatMatrixView out = decoder.readView(heap);
    int width = cells.width;
    for (int row = decoder.getFirstItem(); row < decoder.end; row += decoder.laneCount) {
      Float8 products = broadcast(0);
      for (int column = 0; column < width; column += WIDTH) {
        Float8 candidateWeight = complement(cells.gates.load(row, 2 * width + column));
        Float8 change =
            sub(cells.gates.load(row, 3 * width + column), cells.previous.load(row, column));
        products =
            add(products, mult(cells.state.load(row, column), mult(candidateWeight, change)));
      }
      int pair = cells.getFiredPair(row);
      out.set(pair, 0, out.get(pair, 0) + sum(products));
    }
  }

  static void runCellsBackward(FloatHeapView heap, InstructionDecoder decoder) {
    Cells cells = Cells.read(heap, decoder);
    int width = cells.width;
    int itemsPerRow = width >> WIDTH_BITS;
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      FloatMatrixView gates = cells.gates.sliceVector(item, itemsPerRow);
      FloatMatrixView state = cells.state.sliceVector(item, itemsPerRow);
      Float8 recurrent = gates.load(0, 0);
      Float8 reset = gates.load(0, width);
      Float8 update = gates.load(0, 2 * width);
      Float8 candidate = gates.load(0, 3 * width);
      Float8 previous = cells.previous.sliceVector(item, itemsPerRow).load(0, 0);
      Float8 gradient = state.load(0, 0);
      Float8 candidateWeight =
          mult(gradient, scale(cells.getEdgeGate(item / itemsPerRow), complement(update)));
      Float8 toCandidate = mult(candidateWeight, complement(mult(candidate, candidate)));
      Float8 toRecurrent = mult(toCandidate, reset);
      gates.store(0, 0, toRecurrent);
      gates.store(0, width, mult(toRecurrent, mult(recurrent, complement(reset))));
      gates.store(0, 2 * width, mult(candidateWeight, mult(update, sub(previous, candidate))));
      gates.store(0, 3 * width, toCandidate);
      state.store(0, 0, sub(gradient, candidateWeight));
    }
  }

  @Override
  public void scan(DecoderScanBuffers scan, GemmOperand fromState, GemmOperand fromMessages) {
    scheduler.runPerSequence(
        scan.batch(), () -> StepwiseScan.forward(backend, scan, fromState, fromMessages));
  }

  @Override
  public void scanBackward(
      DecoderScanBuffers scan, GemmOperand toState, GemmOperand toMessages, Matrix edgeGradient) {
    scheduler.runPerSequence(
        scan.batch(),
        () -> StepwiseScan.backward(backend, scan, toState, toMessages, edgeGradient));
  }
}
