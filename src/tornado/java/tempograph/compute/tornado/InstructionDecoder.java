package tempograph.compute.tornado;

import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/**
 * On the device: an {@link Instruction}'s operands in sequence, and this work item's range of
 * items.
 */
final class InstructionDecoder {
  private final IntArray instructions;
  private int position;

  /** Where the next instruction starts. */
  final int nextInstruction;

  final int opcode;
  final int group;
  final int lane;
  final int laneCount;

  /** The group's items are those from {@code start} to before {@code end}. */
  final int start;

  final int end;

  InstructionDecoder(IntArray instructions, int offset, int group, int lane, int laneCount) {
    this.instructions = instructions;
    this.group = group;
    this.lane = lane;
    this.laneCount = laneCount;
    position = offset;
    nextInstruction = offset + readInt();
    opcode = readInt();
    int itemCount = readInt();
    int itemsPerGroup = readInt();
    start = (int) Math.min((long) group * itemsPerGroup, itemCount);
    end = start + Math.min(itemsPerGroup, itemCount - start);
  }

  /** This lane's first item. Its others follow at steps of {@link #laneCount}. */
  int getFirstItem() {
    return start + lane;
  }

  int readInt() {
    int index = position++;
    return instructions.get(index);
  }

  boolean readBoolean() {
    return readInt() != 0;
  }

  FloatMatrixView readView(FloatHeapView heap) {
    return new FloatMatrixView(heap, readInt(), readInt());
  }
}
