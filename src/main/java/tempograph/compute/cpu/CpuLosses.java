package tempograph.compute.cpu;

import java.util.Arrays;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.kernel.GompertzHazard;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.dense.Matrix;

/** Scalar loops: a row's loss costs little beside the products that made its outputs. */
final class CpuLosses implements LossKernels {
  @Override
  public void computeGradient(Loss loss, Matrix outputs, Matrix targets) {
    float[] values = HeapBuffer.floats(outputs);
    for (int row = 0; row < outputs.rows(); row++) {
      int index = HeapBuffer.at(outputs, row);
      int end = index + outputs.columns();
      var target = RowTarget.read(targets, row);
      int nextType = target.nextType();
      float wait = target.waitTime();
      float weight = target.weight();
      if (weight == 0 || (nextType < 0 && loss != Loss.GOMPERTZ)) {
        Arrays.fill(values, index, end, 0);
        continue;
      }
      switch (loss) {
        case CATEGORY -> differentiateCrossEntropy(values, index, end, nextType, weight);
        case SQUARE -> values[index] = 2 * weight * (values[index] - wait);
        case GOMPERTZ ->
            differentiateGompertz(values, index, end, nextType < 0 ? 0 : 1, wait, weight);
      }
    }
  }

  private static void differentiateCrossEntropy(
      float[] logits, int index, int end, int nextType, float weight) {
    float largest = logits[index];
    for (int i = index; i < end; i++) {
      largest = Math.max(largest, logits[i]);
    }
    float sum = 0;
    for (int i = index; i < end; i++) {
      // Denormal gradients would stall the products that follow.
      logits[i] = (float) Math.exp(Math.max(logits[i] - largest, -EXPONENT_BOUND));
      sum += logits[i];
    }
    for (int i = index; i < end; i++) {
      logits[i] = weight * (logits[i] / sum - (i - index == nextType ? 1 : 0));
    }
  }

  private static void differentiateGompertz(
      float[] values, int index, int end, int fires, double wait, double weight) {
    boolean sloped = end - index > 1;
    double level = values[index];
    double slope = sloped ? values[index + 1] : 0;
    values[index] =
        (float) (weight * (GompertzHazard.computeCumulativeHazard(level, slope, wait) - fires));
    if (sloped) {
      values[index + 1] =
          (float)
              (weight * (GompertzHazard.computeSlopeDerivative(level, slope, wait) - fires * wait));
    }
  }
}
