package tempograph.compute.tornado;

import static tempograph.compute.tornado.Float8Math.WIDTH;
import static tempograph.compute.tornado.Float8Math.broadcast;
import static tempograph.compute.tornado.Float8Math.clampAbove;
import static tempograph.compute.tornado.Float8Math.elu;
import static tempograph.compute.tornado.Float8Math.positivePart;
import static tempograph.compute.tornado.Float8Math.sign;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.add;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.mult;

import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.dense.Activation;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import uk.ac.manchester.tornado.api.types.vectors.Float8;

/** Products and sums. A sum over many rows is a sum in each group, and then one over the groups. */
record TornadoDense(WorkGroupScheduler scheduler) implements DenseKernels {
  /** The maximum number of terms that one lane sums sequentially. */
  private static final int MAX_SERIAL_TERMS = 16;

  /** An operand, copied so that its rows are whole vectors. */
  record Packed(WorkGroupScheduler scheduler, Matrix matrix, boolean transposed, Matrix rows)
      implements GemmOperand {
    @Override
    public void refresh() {
      scheduler.enqueueAssign(
          transposed ? GatherKernels.transposed(matrix) : GatherKernels.of(matrix), rows);
    }
  }

  @Override
  public void multiply(
      Matrix left, GemmOperand right, @Nullable Matrix addend, Activation activation, Matrix out) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix start = addend == null ? null : scope.alignInput(addend, 1);
      Matrix result = scope.alignOutput(out, 1);
      enqueueProduct(left, right, start, result);
      if (activation != Activation.IDENTITY) {
        scheduler.add(createActivationInstruction(EventProgram.ACTIVATE, result, activation));
      }
    }
  }

  private void enqueueProduct(Matrix left, GemmOperand right, @Nullable Matrix addend, Matrix out) {
    scheduler.add(
        TornadoFloatGemm.createProductInstruction(
            left, ((Packed) right).rows, addend, out, scheduler.getRowsPerGroup(out.rows())));
  }

  private Instruction createActivationInstruction(
      int opcode, Matrix values, Activation activation) {
    boolean isElu =
        switch (activation) {
          case ELU -> true;
          case RELU -> false;
          case IDENTITY -> throw new IllegalArgumentException("IDENTITY has no instruction");
        };
    int itemsPerRow = values.columns() / WIDTH;
    return scheduler
        .partitionByRows(opcode, values.rows(), itemsPerRow)
        .writesOwn(values)
        .put(itemsPerRow)
        .put(isElu);
  }

  static void activate(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView values = decoder.readView(heap);
    int itemsPerRow = decoder.readInt();
    boolean isElu = decoder.readBoolean();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      FloatMatrixView vector = values.sliceVector(item, itemsPerRow);
      Float8 inputs = vector.load(0, 0);
      vector.store(0, 0, isElu ? elu(inputs) : positivePart(inputs));
    }
  }

  @Override
  public void multiplyBySlope(
      Matrix left, GemmOperand right, Activation activation, Matrix values) {
    if (activation == Activation.IDENTITY) {
      multiply(left, right, null, activation, values);
      return;
    }
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix outputs = scope.alignInOut(values, 1);
      Matrix gradient = scope.allocateScratch(outputs.rows(), outputs.columns());
      enqueueProduct(left, right, null, gradient);
      scheduler.add(
          createActivationInstruction(EventProgram.ACTIVATE_BACKWARD, outputs, activation)
              .readsOwn(gradient));
    }
  }

  static void activateBackward(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView values = decoder.readView(heap);
    int itemsPerRow = decoder.readInt();
    boolean isElu = decoder.readBoolean();
    FloatMatrixView gradient = decoder.readView(heap);
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      FloatMatrixView vector = values.sliceVector(item, itemsPerRow);
      Float8 outputs = vector.load(0, 0);
      Float8 slope =
          isElu ? add(clampAbove(outputs, 0), broadcast(1)) : sign(positivePart(outputs));
      vector.store(0, 0, mult(slope, gradient.sliceVector(item, itemsPerRow).load(0, 0)));
    }
  }

  @Override
  public void addTransposedProduct(Matrix left, Matrix right, Matrix out) {
    addByPartitions(
        right,
        out,
        (rows, partials, rowsPerGroup) ->
            TornadoFloatGemm.createTransposedInstruction(left, rows, partials, rowsPerGroup));
  }

  @Override
  public void addRows(Matrix source, Matrix sums) {
    if (source.rows() <= sums.rows()) {
      scheduler.enqueueAdd(GatherKernels.of(source), sums.firstRows(source.rows()));
    } else if (source.rows() % sums.rows() == 0
        && source.rows() / sums.rows() <= MAX_SERIAL_TERMS) {
      scheduler.enqueueAdd(GatherKernels.sumOfBlocks(source, sums.rows()), sums);
    } else {
      addByPartitions(
          source,
          sums,
          (rows, partials, rowsPerGroup) ->
              Instruction.partitionByRows(EventProgram.SUM_PARTITIONS, rows.rows(), 1, rowsPerGroup)
                  .readsOwn(rows)
                  .writes(partials)
                  .put(sums.rows())
                  .put(rows.columns() / WIDTH));
    }
  }

  static void sumPartitions(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView source = decoder.readView(heap);
    FloatMatrixView partials = decoder.readView(heap);
    int period = decoder.readInt();
    int itemsPerRow = decoder.readInt();
    int itemCount = decoder.start < decoder.end ? period * itemsPerRow : 0;
    for (int item = decoder.lane; item < itemCount; item += decoder.laneCount) {
      int first = decoder.start + item / itemsPerRow;
      int column = item % itemsPerRow * WIDTH;
      Float8 sum = broadcast(0);
      for (int row = first; row < decoder.end; row += period) {
        sum = add(sum, source.load(row, column));
      }
      partials.store(decoder.group * period + first % period, column, sum);
    }
  }

  /**
   * Makes the instruction in which each group sums its partition of {@code rows} into a block of
   * its own.
   */
  private interface PartialSums {
    Instruction createInstruction(Matrix rows, Matrix partials, int rowsPerGroup);
  }

  private void addByPartitions(Matrix source, Matrix out, PartialSums sums) {
    if (source.rows() == 0 || out.size() == 0) {
      return;
    }
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix rows = scope.alignInput(source, 1);
      long maxPartitionCount = Math.max(scheduler.queue.heap.getSize() / 16 / out.size(), 1);
      int rowsPerGroup =
          Math.max(
              scheduler.getRowsPerGroup(rows.rows()),
              (int) Math.ceilDiv(rows.rows(), maxPartitionCount));
      Matrix partials =
          scope.allocateScratch(
              Math.ceilDiv(rows.rows(), rowsPerGroup) * out.rows(), rows.columns());
      scheduler.add(sums.createInstruction(rows, partials, rowsPerGroup));
      scheduler.enqueueAdd(
          GatherKernels.sumOfBlocks(partials.columns(0, out.columns()), out.rows()), out);
    }
  }

  @Override
  public void copy(Matrix source, Matrix out) {
    scheduler.enqueueAssign(GatherKernels.of(source), out);
  }

  @Override
  public void clear(Matrix out) {
    scheduler.clear(out);
  }
}
