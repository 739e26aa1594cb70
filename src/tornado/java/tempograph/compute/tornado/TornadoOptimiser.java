package tempograph.compute.tornado;

import tempograph.compute.kernel.OptimiserKernels;
import tempograph.compute.kernel.dense.Matrix;
import uk.ac.manchester.tornado.api.math.TornadoMath;

/** Adam. The norm is summed in three short rounds, in a fixed order. */
record TornadoOptimiser(WorkGroupScheduler scheduler) implements OptimiserKernels {

  /** The terms of a partial sum. */
  private static final int TERMS_PER_SUM = 128;

  @Override
  public void adam(Matrix state, int tailStart, Matrix settings) {
    int size = state.columns();
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      int partialCount = Math.ceilDiv(size, TERMS_PER_SUM * TERMS_PER_SUM);
      Matrix squares = scope.allocateScratch(partialCount * TERMS_PER_SUM, 1);
      Matrix partials = scope.allocateScratch(partialCount, 1);
      Matrix total = scope.allocateScratch(1, 1);
      scheduler.add(
          Instruction.partitionEvenly(
                  EventProgram.SUM_SQUARES, squares.rows(), scheduler.groupCount)
              .reads(state.rows(GRADIENT, 1))
              .put(size)
              .reads(sliceSetting(settings, Setting.GRADIENT_SCALE))
              .writes(squares));
      scheduler.enqueueAssign(GatherKernels.sumOfRuns(squares, TERMS_PER_SUM), partials);
      scheduler.enqueueAssign(GatherKernels.sumOfRuns(partials, partialCount), total);
      Instruction instruction =
          Instruction.partitionEvenly(EventProgram.ADAM, size, scheduler.groupCount);
      instruction.writes(state).put(tailStart).reads(total);
      instruction
          .reads(sliceSetting(settings, Setting.GRADIENT_SCALE))
          .reads(sliceSetting(settings, Setting.MAX_NORM));
      instruction
          .reads(sliceSetting(settings, Setting.RATE))
          .reads(sliceSetting(settings, Setting.TAIL_RATE));
      instruction.reads(sliceSetting(settings, Setting.SECOND_CORRECTION));
      scheduler.add(instruction);
    }
  }

  private static Matrix sliceSetting(Matrix settings, Setting setting) {
    return settings.columns(setting.index(), 1);
  }

  static void sumSquares(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView gradient = decoder.readView(heap);
    int size = decoder.readInt();
    float scale = decoder.readView(heap).get(0, 0);
    FloatMatrixView out = decoder.readView(heap);
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      // Neighbouring lanes read neighbouring values.
      int first = item / TERMS_PER_SUM * TERMS_PER_SUM * TERMS_PER_SUM + item % TERMS_PER_SUM;
      int end = Math.min(first + TERMS_PER_SUM * TERMS_PER_SUM, size);
      float sum = 0;
      for (int index = first; index < end; index += TERMS_PER_SUM) {
        float scaled = scale * gradient.get(0, index);
        sum += scaled * scaled;
      }
      out.set(item, 0, sum);
    }
  }

  static void updateWeights(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView state = decoder.readView(heap);
    int tailStart = decoder.readInt();
    float squares = decoder.readView(heap).get(0, 0);
    float scale = decoder.readView(heap).get(0, 0);
    float maxNorm = decoder.readView(heap).get(0, 0);
    float rate = decoder.readView(heap).get(0, 0);
    float tailRate = decoder.readView(heap).get(0, 0);
    float correction = decoder.readView(heap).get(0, 0);
    // The compiler may invert a comparison, which is wrong for NaN. The minimum drops NaN.
    boolean finite = Math.min(squares, Float.MAX_VALUE) < Float.MAX_VALUE;
    scale *= Math.min(1, maxNorm / (TornadoMath.sqrt(squares) + 1e-6f));
    for (int index = decoder.getFirstItem(); index < decoder.end; index += decoder.laneCount) {
      if (finite) {
        float gradient = scale * state.get(GRADIENT, index);
        float first = state.get(FIRST_MOMENT, index);
        float second = state.get(SECOND_MOMENT, index);
        first += (1 - FIRST_DECAY) * (gradient - first);
        second += (1 - SECOND_DECAY) * (gradient * gradient - second);
        float update = first / (TornadoMath.sqrt(second) * correction + EPSILON);
        state.set(FIRST_MOMENT, index, first);
        state.set(SECOND_MOMENT, index, second);
        state.set(
            WEIGHTS,
            index,
            state.get(WEIGHTS, index) - (index < tailStart ? rate : tailRate) * update);
      }
      state.set(GRADIENT, index, 0);
    }
  }
}
