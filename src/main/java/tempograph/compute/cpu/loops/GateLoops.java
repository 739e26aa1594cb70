package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.ElementLoops.FLUSH;

/**
 * One row of a GRU step, from column {@code from} on. {@code index} is where the row's four blocks
 * of {@code hidden} gates start: recalled, reset, update and candidate.
 */
public class GateLoops {
  /** Turns {@code exp(-x)} into the reset and update gates, and completes the candidate's input. */
  public void computeGates(float[] gates, int index, int hidden, int from) {
    for (int i = index + from; i < index + hidden; i++) {
      float reset = 1 / (1 + gates[i + hidden]);
      gates[i + hidden] = reset;
      gates[i + 2 * hidden] = 1 / (1 + gates[i + 2 * hidden]);
      gates[i + 3 * hidden] += reset * gates[i];
    }
  }

  /** Turns {@code exp(-2x)} into the candidate, and moves the state toward it. */
  public void updateState(
      float[] gates,
      int index,
      int hidden,
      int from,
      float updateWeight,
      MatrixCursor previous,
      MatrixCursor next) {
    for (int i = from; i < hidden; i++) {
      float candidate = 2 / (1 + gates[index + 3 * hidden + i]) - 1;
      float before = previous.values[previous.offset + i];
      float moved = updateWeight * (1 - gates[index + 2 * hidden + i]);
      gates[index + 3 * hidden + i] = candidate;
      next.values[next.offset + i] = before + moved * (candidate - before);
    }
  }

  /**
   * Replaces the update gate and the candidate with their gradients; returns that of {@code
   * updateWeight}.
   */
  public float updateStateBackward(
      float[] gates,
      int index,
      int hidden,
      int from,
      float updateWeight,
      MatrixCursor previous,
      MatrixCursor state) {
    float weightGradient = 0;
    for (int i = from; i < hidden; i++) {
      float update = gates[index + 2 * hidden + i];
      float candidate = gates[index + 3 * hidden + i];
      float gradient = state.values[state.offset + i];
      float opened = gradient * (1 - update);
      float pull = opened * (candidate - previous.values[previous.offset + i]);
      float moved = opened * updateWeight;
      weightGradient += pull;
      gates[index + 2 * hidden + i] = FLUSH - pull * updateWeight * update - FLUSH;
      gates[index + 3 * hidden + i] = moved * (1 - candidate * candidate) + FLUSH - FLUSH;
      state.values[state.offset + i] = gradient - moved + FLUSH - FLUSH;
    }
    return weightGradient;
  }

  /** Takes the candidate's gradient on to the recalled term and the reset gate. */
  public void computeGatesBackward(float[] gates, int index, int hidden, int from) {
    for (int i = index + from; i < index + hidden; i++) {
      float reset = gates[i + hidden];
      float recalledGradient = gates[i + 3 * hidden] * reset + FLUSH - FLUSH;
      gates[i + hidden] = recalledGradient * gates[i] * (1 - reset);
      gates[i] = recalledGradient;
    }
  }
}
