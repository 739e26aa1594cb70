package tempograph.compute.tornado;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat8;

/** The device program of the event models, in single precision. */
final class EventProgram {
  /** A training step has about thirty phases. */
  private static final int LAUNCH_COUNT = 4;

  static final int GATHER = 0;
  static final int GATHER_VECTORS = 1;
  static final int SUM_PARTITIONS = 2;
  static final int PRODUCT = 3;
  static final int TRANSPOSED_PRODUCT = 4;
  static final int ACTIVATE = 5;
  static final int ACTIVATE_BACKWARD = 6;
  static final int GRU = 7;
  static final int GRU_BACKWARD = 8;
  static final int GRU_EDGE_GRADIENT = 9;
  static final int MESSAGES = 10;
  static final int POOL = 11;
  static final int MESSAGES_BACKWARD = 12;
  static final int MESSAGE_EDGE_GRADIENT = 13;
  static final int EXPECTED_EDGES = 14;
  static final int SAMPLE = 15;
  static final int SAMPLE_BACKWARD = 16;
  static final int PREPARE_MIXTURES = 17;
  static final int EVALUATE_CLOCKS = 18;
  static final int TERMS = 19;
  static final int CLOCKS_BACKWARD = 20;
  static final int PREPARE_MIXTURES_BACKWARD = 21;
  static final int SUM_EDGE_GRADIENTS = 22;
  static final int LOSS = 23;
  static final int SUM_SQUARES = 24;
  static final int ADAM = 25;
  static final int FIRED_TYPES = 26;
  private static final int OPCODE_COUNT = 27;

  static final DeviceProgram<FloatArray> PROGRAM =
      new DeviceProgram<>(
          Float.BYTES,
          LAUNCH_COUNT,
          OPCODE_COUNT,
          FloatArray::fromSegmentShallow,
          EventProgram::unpack,
          EventProgram::interpret);

  private EventProgram() {}

  static void unpack(
      KernelContext context, FloatArray heap, FloatArray uploadBuffer, IntArray count) {
    int end = count.get(0);
    for (int index = context.globalIdx; index < end; index += context.globalGroupSizeX) {
      heap.set(index, uploadBuffer.get(index));
    }
  }

  static void interpret(
      KernelContext context, FloatArray values, IntArray instructions, IntArray launch) {
    FloatHeapView heap = new FloatHeapView(values, new VectorFloat8(values));
    int group = context.groupIdx;
    int lane = context.localIdx;
    int laneCount = context.localGroupSizeX;
    int index = instructions.get(launch.get(0));
    int end = instructions.get(launch.get(0) + 1);
    while (index < end) {
      InstructionDecoder decoder =
          new InstructionDecoder(instructions, index, group, lane, laneCount);
      execute(heap, decoder);
      context.globalBarrier();
      index = decoder.nextInstruction;
    }
  }

  private static void execute(FloatHeapView heap, InstructionDecoder decoder) {
    switch (decoder.opcode) {
      case GATHER -> GatherKernels.gatherValues(heap, decoder);
      case GATHER_VECTORS -> GatherKernels.gatherVectors(heap, decoder);
      case SUM_PARTITIONS -> TornadoDense.sumPartitions(heap, decoder);
      case PRODUCT -> TornadoFloatGemm.multiply(heap, decoder);
      case TRANSPOSED_PRODUCT -> TornadoFloatGemm.multiplyTransposed(heap, decoder);
      case ACTIVATE -> TornadoDense.activate(heap, decoder);
      case ACTIVATE_BACKWARD -> TornadoDense.activateBackward(heap, decoder);
      case GRU -> TornadoRecurrence.runCells(heap, decoder);
      case GRU_BACKWARD -> TornadoRecurrence.runCellsBackward(heap, decoder);
      case GRU_EDGE_GRADIENT -> TornadoRecurrence.computeEdgeGradient(heap, decoder);
      case MESSAGES -> TornadoMessages.sumMessages(heap, decoder);
      case POOL -> TornadoMessages.poolMessages(heap, decoder);
      case MESSAGES_BACKWARD -> TornadoMessages.computeProjectionGradient(heap, decoder);
      case MESSAGE_EDGE_GRADIENT -> TornadoMessages.computeEdgeGradient(heap, decoder);
      case EXPECTED_EDGES -> TornadoEdges.computeExpectedPairs(heap, decoder);
      case SAMPLE -> TornadoEdges.samplePairs(heap, decoder);
      case SAMPLE_BACKWARD -> TornadoEdges.samplePairsBackward(heap, decoder);
      case PREPARE_MIXTURES -> MixtureKernels.prepareMixtures(heap, decoder);
      case EVALUATE_CLOCKS -> MixtureKernels.evaluateClocks(heap, decoder);
      case TERMS -> TornadoLikelihood.computeTerms(heap, decoder);
      case CLOCKS_BACKWARD -> MixtureKernels.evaluateClocksBackward(heap, decoder);
      case PREPARE_MIXTURES_BACKWARD -> MixtureKernels.prepareMixturesBackward(heap, decoder);
      case SUM_EDGE_GRADIENTS -> TornadoLikelihood.sumEdgeGradients(heap, decoder);
      case LOSS -> TornadoLosses.computeRowGradients(heap, decoder);
      case SUM_SQUARES -> TornadoOptimiser.sumSquares(heap, decoder);
      case ADAM -> TornadoOptimiser.updateWeights(heap, decoder);
      case FIRED_TYPES -> TornadoBatch.writeFiredTypes(heap, decoder);
      default -> {} // Unreachable: CommandQueue rejects other opcodes. Device code cannot throw.
    }
  }
}
