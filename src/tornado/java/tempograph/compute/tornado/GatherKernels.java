package tempograph.compute.tornado;

import static tempograph.compute.tornado.Float8Math.WIDTH;
import static tempograph.compute.tornado.Float8Math.broadcast;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.add;

import tempograph.compute.kernel.dense.Matrix;
import uk.ac.manchester.tornado.api.types.vectors.Float8;

/**
 * Copies, transposes, pads and short sums, as one operation. The value for a row and column is the
 * sum of {@code termCount} values of the source, the first at {@code (row % period) * rowStride +
 * column * columnStride} and the others {@code termStride} apart. Past {@code columnCount} it is
 * zero.
 */
record GatherKernels(
    Matrix source,
    int period,
    int columnCount,
    int rowStride,
    int columnStride,
    int termCount,
    int termStride) {
  /** The source's own values. Its rows are broadcast. */
  static GatherKernels of(Matrix source) {
    return new GatherKernels(source, source.rows(), source.columns(), source.stride(), 1, 1, 0);
  }

  static GatherKernels transposed(Matrix source) {
    return new GatherKernels(source, source.columns(), source.rows(), 1, source.stride(), 1, 0);
  }

  /** The sum of the source's blocks of {@code height} rows. */
  static GatherKernels sumOfBlocks(Matrix source, int height) {
    int stride = source.stride();
    return new GatherKernels(
        source, height, source.columns(), stride, 1, source.rows() / height, height * stride);
  }

  /** A row for the sum of each run of {@code length} rows. */
  static GatherKernels sumOfRuns(Matrix source, int length) {
    int stride = source.stride();
    return new GatherKernels(
        source, source.rows() / length, source.columns(), length * stride, 1, length, stride);
  }

  /** Zeros for all of {@code out}. */
  static GatherKernels zeros(Matrix out) {
    return new GatherKernels(out, out.rows(), out.columns(), out.stride(), 1, 0, 0);
  }

  /**
   * The instruction that adds the values to {@code out}, or sets it to them.
   *
   * @param rowsPerGroup the rows for each group, or {@link MatrixAccess#UNPARTITIONED} to partition
   *     the items evenly
   */
  Instruction createInstruction(Matrix out, boolean accumulates, int rowsPerGroup, int groupCount) {
    boolean isVectorized =
        AlignedScratchScope.isAligned(out, 1)
            && columnCount == out.columns()
            && columnStride == 1
            && (DeviceHeapAllocator.getAddress(source) | rowStride | termStride) % WIDTH == 0;
    int opcode = isVectorized ? EventProgram.GATHER_VECTORS : EventProgram.GATHER;
    int itemsPerRow = out.columns() / (isVectorized ? WIDTH : 1);
    Instruction instruction =
        rowsPerGroup == MatrixAccess.UNPARTITIONED
            ? Instruction.partitionEvenly(opcode, out.rows() * itemsPerRow, groupCount)
            : Instruction.partitionByRows(opcode, out.rows(), itemsPerRow, rowsPerGroup);
    boolean readsOwnRows = equals(of(source)) && period == out.rows();
    // Zeros read nothing.
    if (termCount > 0) {
      instruction.addAccess(source, false, readsOwnRows);
    }
    instruction.put(DeviceHeapAllocator.getAddress(source)).put(rowStride).writesOwn(out);
    return instruction
        .put(accumulates)
        .put(itemsPerRow)
        .put(period)
        .put(termCount)
        .put(termStride)
        .put(columnCount)
        .put(columnStride);
  }

  static void gatherValues(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView source = decoder.readView(heap);
    FloatMatrixView out = decoder.readView(heap);
    boolean accumulates = decoder.readBoolean();
    int itemsPerRow = decoder.readInt();
    int period = decoder.readInt();
    int termCount = decoder.readInt();
    int termStride = decoder.readInt();
    int columnCount = decoder.readInt();
    int columnStride = decoder.readInt();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int row = item / itemsPerRow;
      int column = item - row * itemsPerRow;
      FloatMatrixView first = source.sliceFrom(row % period, column * columnStride);
      int count = column < columnCount ? termCount : 0;
      // A copy does no arithmetic, so it keeps every bit.
      float sum = count > 0 ? first.get(0, 0) : 0;
      for (int term = 1; term < count; term++) {
        sum += first.get(0, term * termStride);
      }
      out.set(row, column, accumulates ? out.get(row, column) + sum : sum);
    }
  }

  static void gatherVectors(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView source = decoder.readView(heap);
    FloatMatrixView out = decoder.readView(heap);
    boolean accumulates = decoder.readBoolean();
    int itemsPerRow = decoder.readInt();
    int period = decoder.readInt();
    int termCount = decoder.readInt();
    int termStride = decoder.readInt();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int row = item / itemsPerRow;
      int column = (item - row * itemsPerRow) * WIDTH;
      FloatMatrixView first = source.sliceFrom(row % period, column);
      Float8 sum = termCount > 0 ? first.load(0, 0) : broadcast(0);
      for (int term = 1; term < termCount; term++) {
        sum = add(sum, first.load(0, term * termStride));
      }
      out.store(row, column, accumulates ? add(out.load(row, column), sum) : sum);
    }
  }
}
