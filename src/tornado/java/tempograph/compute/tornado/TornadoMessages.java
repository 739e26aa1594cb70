package tempograph.compute.tornado;

import static tempograph.compute.tornado.Float8Math.WIDTH;
import static tempograph.compute.tornado.Float8Math.WIDTH_BITS;
import static tempograph.compute.tornado.Float8Math.broadcast;
import static tempograph.compute.tornado.Float8Math.elu;
import static tempograph.compute.tornado.Float8Math.eluSlope;
import static tempograph.compute.tornado.Float8Math.scale;
import static tempograph.compute.tornado.TornadoBatch.getPaddingRows;
import static tempograph.compute.tornado.TornadoBatch.getUsedRows;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.add;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.mult;

import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.vectors.Float8;

/** Message passing. A lane takes one vector of one node or pair, and loops over the other types. */
record TornadoMessages(WorkGroupScheduler scheduler) implements MessageKernels {
  /**
   * The rows that a kernel takes, and each message's weight: {@code edge / sqrt(n)}, or {@code 1 /
   * n} without edges, for {@code n} other types.
   */
  private record Rows(SequenceBatch batch, int firstSlot, @Nullable Matrix edges) {
    static Rows of(SequenceBatch batch) {
      return new Rows(batch, 0, null);
    }

    static Rows of(BatchStep step) {
      return new Rows(step.batch(), step.batch().getLayout().slot(step.index(), 0), step.edges());
    }
  }

  /** On the device: {@link Rows}, and the projections of their messages. */
  private record MessageInputs(
      BatchIndexView index,
      int firstSlot,
      FloatMatrixView projections,
      int width,
      boolean weighted,
      FloatMatrixView edges) {
    static MessageInputs read(FloatHeapView heap, InstructionDecoder decoder) {
      return new MessageInputs(
          BatchIndexView.read(heap, decoder),
          decoder.readInt(),
          decoder.readView(heap),
          decoder.readInt(),
          decoder.readBoolean(),
          decoder.readView(heap));
    }

    float getScale() {
      float others = Math.max(index.typeCount() - 1, 1);
      return 1 / (weighted ? TornadoMath.sqrt(others) : others);
    }

    float getEdge(int pair) {
      return weighted ? edges.get(pair, 0) : 1;
    }

    /** The type that is {@code distance} after {@code type}, in a ring. */
    int getCyclicType(int type, int distance) {
      int other = type + distance;
      return other < index.typeCount() ? other : other - index.typeCount();
    }

    /** The input of a message between two rows. */
    Float8 loadInput(int receiver, int sender, int column) {
      return add(projections.load(receiver, column), projections.load(sender, width + column));
    }
  }

  private Instruction createInstruction(
      int opcode, Rows rows, Matrix projections, int itemsPerRow) {
    int rowsPerGroup =
        scheduler.getRowsPerGroup(projections.rows(), rows.batch.getConstants().typeCount());
    return putInputs(
        Instruction.partitionByRows(opcode, projections.rows(), itemsPerRow, rowsPerGroup),
        rows,
        projections,
        true);
  }

  private static Instruction putInputs(
      Instruction instruction, Rows rows, Matrix projections, boolean ownRows) {
    TornadoBatch.putIndex(rows.batch, instruction).put(rows.firstSlot);
    (ownRows ? instruction.readsOwn(projections) : instruction.reads(projections))
        .put(projections.columns() / 2);
    return rows.edges == null
        ? instruction.put(false).skip(2)
        : instruction.put(true).reads(rows.edges);
  }

  @Override
  public void incomingMean(SequenceBatch batch, Matrix projections, Matrix out) {
    enqueueSum(Rows.of(batch), getUsedRows(batch, projections), getUsedRows(batch, out));
    scheduler.clear(getPaddingRows(batch, out));
  }

  @Override
  public void weightedSum(BatchStep step, Matrix projections, Matrix out) {
    enqueueSum(Rows.of(step), projections, out);
  }

  private void enqueueSum(Rows rows, Matrix projections, Matrix out) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix inputs = scope.alignInput(projections, 2);
      Matrix sums = scope.alignOutput(out, 1);
      scheduler.add(
          createInstruction(EventProgram.MESSAGES, rows, inputs, sums.columns() / WIDTH)
              .writesOwn(sums));
    }
  }

  static void sumMessages(FloatHeapView heap, InstructionDecoder decoder) {
    MessageInputs inputs = MessageInputs.read(heap, decoder);
    FloatMatrixView out = decoder.readView(heap);
    int typeCount = inputs.index.typeCount();
    int itemsPerRow = inputs.width >> WIDTH_BITS;
    float factor = inputs.getScale();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int row = item / itemsPerRow;
      int column = (item - row * itemsPerRow) * WIDTH;
      int slot = row / typeCount;
      int receiver = row - slot * typeCount;
      int firstPair = inputs.index.getPair(inputs.firstSlot + slot, receiver, 0);
      Float8 sum = broadcast(0);
      for (int distance = 1; distance < typeCount; distance++) {
        int sender = inputs.getCyclicType(receiver, distance);
        Float8 message = elu(inputs.loadInput(row, slot * typeCount + sender, column));
        sum = add(sum, scale(inputs.getEdge(firstPair + sender), message));
      }
      out.store(row, column, scale(factor, sum));
    }
  }

  @Override
  public void intervalMean(SequenceBatch batch, Matrix projections, Matrix out) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix inputs = scope.alignInput(getUsedRows(batch, projections), 2);
      Matrix means = scope.alignOutput(out, 1);
      Instruction instruction =
          scheduler.partitionByRows(EventProgram.POOL, means.rows(), means.columns() / WIDTH);
      scheduler.add(putInputs(instruction, Rows.of(batch), inputs, false).writesOwn(means));
    }
  }

  static void poolMessages(FloatHeapView heap, InstructionDecoder decoder) {
    MessageInputs inputs = MessageInputs.read(heap, decoder);
    FloatMatrixView out = decoder.readView(heap);
    BatchIndexView index = inputs.index;
    int typeCount = index.typeCount();
    int itemsPerRow = inputs.width >> WIDTH_BITS;
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int pair = item / itemsPerRow;
      int column = (item - pair * itemsPerRow) * WIDTH;
      int graph = pair / (typeCount * typeCount);
      int receiver = pair / typeCount % typeCount;
      int sender = pair % typeCount;
      int stepCount = index.graphs().getInt(graph, BatchIndexView.STEP_COUNT);
      int slot = index.graphs().getInt(graph, BatchIndexView.FIRST_SLOT);
      Float8 sum = broadcast(0);
      for (int step = 0; step < stepCount; step++) {
        sum =
            add(
                sum,
                elu(
                    inputs.loadInput(
                        slot * typeCount + receiver, slot * typeCount + sender, column)));
        slot = index.getSlotField(slot, BatchIndexView.NEXT_SLOT);
      }
      out.store(pair, column, scale(1f / Math.max(stepCount, 1), sum));
    }
  }

  @Override
  public void incomingMeanBackward(SequenceBatch batch, Matrix projections, Matrix outGradient) {
    enqueueBackward(
        Rows.of(batch),
        getUsedRows(batch, projections),
        getUsedRows(batch, outGradient),
        false,
        null);
    scheduler.clear(getPaddingRows(batch, projections));
  }

  @Override
  public void intervalMeanBackward(SequenceBatch batch, Matrix projections, Matrix outGradient) {
    enqueueBackward(Rows.of(batch), getUsedRows(batch, projections), outGradient, true, null);
    scheduler.clear(getPaddingRows(batch, projections));
  }

  @Override
  public void weightedSumBackward(
      BatchStep step, Matrix projections, Matrix outGradient, Matrix edgeGradient) {
    enqueueBackward(Rows.of(step), projections, outGradient, false, edgeGradient);
  }

  /** Lanes read a copy of the projections, since they replace what their neighbours still need. */
  private void enqueueBackward(
      Rows rows,
      Matrix projections,
      Matrix outGradient,
      boolean pooled,
      @Nullable Matrix edgeGradient) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix inputs = scope.copyInput(projections, 2);
      Matrix gradient = scope.alignInput(outGradient, 1);
      if (edgeGradient != null) {
        int otherCount = rows.batch.getConstants().typeCount() - 1;
        scheduler.add(
            createInstruction(EventProgram.MESSAGE_EDGE_GRADIENT, rows, inputs, otherCount)
                .readsOwn(gradient)
                .writes(edgeGradient));
      }
      Instruction instruction =
          createInstruction(EventProgram.MESSAGES_BACKWARD, rows, inputs, inputs.columns() / WIDTH);
      (pooled ? instruction.reads(gradient) : instruction.readsOwn(gradient)).put(pooled);
      scheduler.add(instruction.writesOwn(scope.alignOutput(projections, 2)));
    }
  }

  static void computeProjectionGradient(FloatHeapView heap, InstructionDecoder decoder) {
    MessageInputs inputs = MessageInputs.read(heap, decoder);
    FloatMatrixView gradient = decoder.readView(heap);
    boolean pooled = decoder.readBoolean();
    FloatMatrixView out = decoder.readView(heap);
    BatchIndexView index = inputs.index;
    int typeCount = index.typeCount();
    int itemsPerRow = (2 * inputs.width) >> WIDTH_BITS;
    float factor = inputs.getScale();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int row = item / itemsPerRow;
      int outColumn = (item - row * itemsPerRow) * WIDTH;
      boolean receives = outColumn < inputs.width;
      int column = receives ? outColumn : outColumn - inputs.width;
      int slot = row / typeCount;
      int type = row - slot * typeCount;
      int graph = index.getSlotField(inputs.firstSlot + slot, BatchIndexView.GRAPH);
      Float8 sum = broadcast(0);
      for (int distance = pooled ? 0 : 1; distance < typeCount; distance++) {
        int other = inputs.getCyclicType(type, distance);
        int receiver = receives ? type : other;
        int sender = type + other - receiver;
        int pair = (graph * typeCount + receiver) * typeCount + sender;
        Float8 slope =
            eluSlope(
                inputs.loadInput(slot * typeCount + receiver, slot * typeCount + sender, column));
        Float8 upstreamGradient =
            gradient.load(pooled ? pair : slot * typeCount + receiver, column);
        sum = add(sum, scale(inputs.getEdge(pair), mult(slope, upstreamGradient)));
      }
      out.store(
          row,
          outColumn,
          scale(pooled ? 1 / index.graphs().get(graph, BatchIndexView.STEP_COUNT) : factor, sum));
    }
  }

  static void computeEdgeGradient(FloatHeapView heap, InstructionDecoder decoder) {
    MessageInputs inputs = MessageInputs.read(heap, decoder);
    FloatMatrixView gradient = decoder.readView(heap);
    FloatMatrixView out = decoder.readView(heap);
    int typeCount = inputs.index.typeCount();
    float factor = inputs.getScale();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int row = item / (typeCount - 1);
      int slot = row / typeCount;
      int receiver = row - slot * typeCount;
      int sender = inputs.getCyclicType(receiver, 1 + item - row * (typeCount - 1));
      Float8 products = broadcast(0);
      for (int column = 0; column < inputs.width; column += WIDTH) {
        Float8 message = elu(inputs.loadInput(row, slot * typeCount + sender, column));
        products = add(products, mult(message, gradient.load(row, column)));
      }
      int pair = inputs.index.getPair(inputs.firstSlot + slot, receiver, sender);
      out.set(pair, 0, out.get(pair, 0) + factor * Float8Math.sum(products));
    }
  }
}
