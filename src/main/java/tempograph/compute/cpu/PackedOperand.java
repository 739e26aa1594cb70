package tempograph.compute.cpu;

import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;

/** A right-hand side cut into panels, so that a tile reads it in order. The last is zero-padded. */
public final class PackedOperand implements GemmOperand {
  final float[] panels;
  final int depth;
  final int columns;

  private final Matrix matrix;
  private final boolean transposed;
  private final int width;

  public PackedOperand(Matrix matrix, boolean transposed, int width) {
    this.matrix = matrix;
    this.transposed = transposed;
    this.width = width;
    depth = transposed ? matrix.columns() : matrix.rows();
    columns = transposed ? matrix.rows() : matrix.columns();
    panels = HeapBuffer.allocate((long) Math.ceilDiv(columns, width) * width * depth);
  }

  @Override
  public Matrix matrix() {
    return matrix;
  }

  @Override
  public boolean transposed() {
    return transposed;
  }

  @Override
  public void refresh() {
    float[] values = HeapBuffer.floats(matrix);
    for (int first = 0; first < columns; first += width) {
      int count = Math.min(width, columns - first);
      if (transposed) {
        for (int column = 0; column < count; column++) {
          int from = HeapBuffer.at(matrix, first + column);
          for (int k = 0; k < depth; k++) {
            panels[first * depth + k * width + column] = values[from + k];
          }
        }
      } else {
        for (int k = 0; k < depth; k++) {
          System.arraycopy(
              values, HeapBuffer.at(matrix, k) + first, panels, first * depth + k * width, count);
        }
      }
    }
  }
}
