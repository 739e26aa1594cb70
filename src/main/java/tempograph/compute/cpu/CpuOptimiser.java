package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;

import java.util.Arrays;
import tempograph.compute.cpu.loops.ElementLoops;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.kernel.OptimiserKernels;
import tempograph.compute.kernel.dense.Matrix;

final class CpuOptimiser implements OptimiserKernels {
  private final ElementLoops elements;

  CpuOptimiser(LoopSet loops) {
    elements = loops.elements();
  }

  @Override
  public void adam(Matrix state, int tail, Matrix settings) {
    float[] values = floats(state);
    int size = state.columns();
    float scale = get(settings, Setting.GRADIENT_SCALE);
    double norm = scale * Math.sqrt(sumOfSquares(values, at(state, 1), size));
    if (Double.isFinite(norm)) {
      scale *= (float) Math.min(1, get(settings, Setting.MAX_NORM) / (norm + 1e-6));
      float correction = get(settings, Setting.SECOND_CORRECTION);
      float rate = get(settings, Setting.RATE);
      float tailRate = get(settings, Setting.TAIL_RATE);
      elements.adam(values, at(state, 0), state.stride(), tail, scale, rate, correction);
      elements.adam(
          values, at(state, 0) + tail, state.stride(), size - tail, scale, tailRate, correction);
    }
    Arrays.fill(values, at(state, 1), at(state, 1) + size, 0);
  }

  private static double sumOfSquares(float[] values, int from, int count) {
    double sum = 0;
    for (int i = from; i < from + count; i++) {
      sum += (double) values[i] * values[i];
    }
    return sum;
  }

  private static float get(Matrix settings, Setting setting) {
    return floats(settings)[at(settings, 0) + setting.index()];
  }
}
