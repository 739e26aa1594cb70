package tempograph.compute.cpu;

import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.dense.Matrix;

/** A row of the targets that {@link LossKernels#computeGradient} defines. */
record RowTarget(int nextType, float waitTime, float weight) {
  static RowTarget read(Matrix targets, int row) {
    float[] values = HeapBuffer.floats(targets);
    int offset = HeapBuffer.at(targets, row);
    return new RowTarget((int) values[offset], values[offset + 1], values[offset + 2]);
  }
}
