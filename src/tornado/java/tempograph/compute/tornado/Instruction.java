package tempograph.compute.tornado;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.compute.kernel.dense.Matrix;

/**
 * One operation for the device, as numbers that {@link InstructionDecoder} reads back in the same
 * instruction. Its items are partitioned into equal ranges, one per work group.
 */
final class Instruction {
  private final int opcode;
  private final int itemCount;
  private final int rowsPerGroup;
  private final List<MatrixAccess> accesses = new ArrayList<>();
  private int[] fields = new int[32];
  private int length;

  private Instruction(int opcode, int itemCount, int itemsPerGroup, int rowsPerGroup) {
    this.opcode = opcode;
    this.itemCount = itemCount;
    this.rowsPerGroup = rowsPerGroup;
    put(0).put(opcode).put(itemCount).put(itemsPerGroup);
  }

  /** Each group takes {@code rowsPerGroup} rows, with {@code itemsPerRow} items in each. */
  static Instruction partitionByRows(int opcode, int rowCount, int itemsPerRow, int rowsPerGroup) {
    return new Instruction(
        opcode,
        rowCount * itemsPerRow,
        Math.min(rowsPerGroup, rowCount) * itemsPerRow,
        rowsPerGroup);
  }

  /** The items are partitioned among {@code groupCount} groups regardless of row boundaries. */
  static Instruction partitionEvenly(int opcode, int itemCount, int groupCount) {
    return new Instruction(
        opcode, itemCount, Math.ceilDiv(itemCount, groupCount), MatrixAccess.UNPARTITIONED);
  }

  Instruction put(int value) {
    if (length == fields.length) {
      fields = Arrays.copyOf(fields, 2 * length);
    }
    fields[length++] = value;
    fields[0] = length;
    return this;
  }

  Instruction put(boolean flag) {
    return put(flag ? 1 : 0);
  }

  /** Fields that this instruction does not use. */
  Instruction skip(int count) {
    for (int field = 0; field < count; field++) {
      put(0);
    }
    return this;
  }

  /** A matrix of which any group may read any part. */
  Instruction reads(Matrix matrix) {
    return addAccess(matrix, false, false).putView(matrix);
  }

  /** A matrix of which a group reads only the rows that it takes. */
  Instruction readsOwn(Matrix matrix) {
    return addAccess(matrix, false, true).putView(matrix);
  }

  /** A matrix that is written, and perhaps read. */
  Instruction writes(Matrix matrix) {
    return addAccess(matrix, true, false).putView(matrix);
  }

  Instruction writesOwn(Matrix matrix) {
    return addAccess(matrix, true, true).putView(matrix);
  }

  /** Records an access, and adds no field. */
  Instruction addAccess(Matrix matrix, boolean writes, boolean ownRows) {
    accesses.add(
        new MatrixAccess(matrix, writes, ownRows ? rowsPerGroup : MatrixAccess.UNPARTITIONED));
    return this;
  }

  private Instruction putView(Matrix matrix) {
    return put(DeviceHeapAllocator.getAddress(matrix)).put(matrix.stride());
  }

  int getOpcode() {
    return opcode;
  }

  boolean isEmpty() {
    return itemCount == 0;
  }

  List<MatrixAccess> getAccesses() {
    return accesses;
  }

  int getLength() {
    return length;
  }

  void copyTo(int[] target, int offset) {
    System.arraycopy(fields, 0, target, offset, length);
  }
}
