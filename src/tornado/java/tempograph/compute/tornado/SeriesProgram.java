package tempograph.compute.tornado;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** The device program of the series model, in double precision. */
final class SeriesProgram {
  private static final int LAUNCH_COUNT = 2;

  static final int COPY = 0;
  static final int PRODUCT = 1;
  static final int MOMENTS = 2;
  static final int EXTRAPOLATE = 3;
  static final int UPDATE_ROWS = 4;
  private static final int OPCODE_COUNT = 5;

  static final DeviceProgram<DoubleArray> PROGRAM =
      new DeviceProgram<>(
          Double.BYTES,
          LAUNCH_COUNT,
          OPCODE_COUNT,
          DoubleArray::fromSegmentShallow,
          SeriesProgram::unpack,
          SeriesProgram::interpret);

  private SeriesProgram() {}

  static void unpack(
      KernelContext context, DoubleArray heap, DoubleArray uploadBuffer, IntArray count) {
    int end = count.get(0);
    for (int index = context.globalIdx; index < end; index += context.globalGroupSizeX) {
      heap.set(index, uploadBuffer.get(index));
    }
  }

  static void interpret(
      KernelContext context, DoubleArray heap, IntArray instructions, IntArray launch) {
    int group = context.groupIdx;
    int lane = context.localIdx;
    int laneCount = context.localGroupSizeX;
    int index = instructions.get(launch.get(0));
    int end = instructions.get(launch.get(0) + 1);
    while (index < end) {
      InstructionDecoder decoder =
          new InstructionDecoder(instructions, index, group, lane, laneCount);
      switch (decoder.opcode) {
        case COPY -> TornadoVariationalKernels.copyValues(heap, decoder);
        case PRODUCT -> TornadoDoubleGemm.multiply(heap, decoder);
        case MOMENTS -> TornadoVariationalKernels.extendDiagonals(heap, decoder);
        case EXTRAPOLATE -> TornadoVariationalKernels.extrapolateValues(heap, decoder);
        case UPDATE_ROWS -> CoordinateUpdateKernel.run(context, heap, decoder);
        default -> {} // Unreachable: CommandQueue rejects other opcodes. Device code cannot throw.
      }
      context.globalBarrier();
      index = decoder.nextInstruction;
    }
  }
}
