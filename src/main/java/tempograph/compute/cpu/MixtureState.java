package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.ElementLoops.EXP_BOUND;
import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;
import static tempograph.compute.kernel.LikelihoodKernels.LOG_DEVIATION_BOUND;

import tempograph.compute.cpu.loops.ElementLoops;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MixtureLoops;
import tempograph.compute.kernel.dense.Matrix;

/**
 * The mixtures that one sequence's running clocks follow, and the gradient that each has gathered.
 * Every array has {@code components} values for each clock and receiver.
 */
public final class MixtureState {
  public final int components;
  final float[] logits;
  public final float[] weights;
  public final float[] means;

  /** One over the deviation. */
  public final float[] precisions;

  public final float[] logitGradient;
  public final float[] meanGradient;
  public final float[] logDeviationGradient;

  /** The log deviation over its bound. */
  public final float[] tanhs;

  private final int typeCount;
  private final ElementLoops elements;
  private final MixtureLoops loops;

  MixtureState(int typeCount, int components, LoopSet loops) {
    this.typeCount = typeCount;
    this.components = components;
    elements = loops.elements();
    this.loops = loops.mixtures();
    long size = (long) typeCount * typeCount * components;
    logits = HeapBuffer.allocate(size);
    weights = HeapBuffer.allocate(size);
    means = HeapBuffer.allocate(size);
    precisions = HeapBuffer.allocate(size);
    tanhs = HeapBuffer.allocate(size);
    logitGradient = HeapBuffer.allocate(size);
    meanGradient = HeapBuffer.allocate(size);
    logDeviationGradient = HeapBuffer.allocate(size);
  }

  int getOffset(int clock, int receiver) {
    return (clock * typeCount + receiver) * components;
  }

  /** Starts a clock with the mixtures in a slot's rows of {@code raw}. */
  void startClock(int clock, Matrix raw, int node) {
    float[] values = floats(raw);
    for (int receiver = 0; receiver < typeCount; receiver++) {
      int from = at(raw, node + receiver);
      int to = getOffset(clock, receiver);
      System.arraycopy(values, from, logits, to, components);
      System.arraycopy(values, from + components, means, to, components);
      System.arraycopy(values, from + 2 * components, tanhs, to, components);
    }
    int first = getOffset(clock, 0);
    int count = typeCount * components;
    if (elements.findMaxMagnitude(logits, first, count) > EXP_BOUND / 2) {
      centerLogits(clock);
    }
    elements.exp(logits, first, 1, weights, first, count);
    for (int receiver = 0; receiver < typeCount; receiver++) {
      int index = getOffset(clock, receiver);
      loops.scale(
          weights, index, index + components, 1 / loops.sum(weights, index, index + components));
    }
    elements.exp(tanhs, first, -2 / LOG_DEVIATION_BOUND, tanhs, first, count);
    loops.tanh(tanhs, first, first + count);
    elements.exp(tanhs, first, -LOG_DEVIATION_BOUND, precisions, first, count);
  }

  /** Softmax needs this only when the logits are too large for their exponentials. */
  private void centerLogits(int clock) {
    for (int index = getOffset(clock, 0); index < getOffset(clock + 1, 0); index += components) {
      float largest = logits[index];
      for (int i = index; i < index + components; i++) {
        largest = Math.max(largest, logits[i]);
      }
      for (int i = index; i < index + components; i++) {
        logits[i] -= largest;
      }
    }
  }

  /** Adds a clock's gradient to the rows that it started from, and clears it. */
  void stopClock(int clock, Matrix rawGradient, int node) {
    for (int receiver = 0; receiver < typeCount; receiver++) {
      loops.transferGradient(
          this,
          getOffset(clock, receiver),
          0,
          floats(rawGradient),
          at(rawGradient, node + receiver));
    }
  }
}
