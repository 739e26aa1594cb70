package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tempograph.compute.cpu.loops.ElementLoops;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.MatrixCursor;
import tempograph.compute.cpu.loops.TileLoops;
import tempograph.compute.kernel.dense.Activation;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;

public final class CpuDense implements DenseKernels {
  /** Rows that are multiplied and activated together, while they are in the first-level cache. */
  private static final int ROW_BLOCK = 12;

  /** Longer sums are taken in parts, or a float would round away most of each new term. */
  private static final int MAX_SUM_LENGTH = 256;

  /** Rows that are summed in registers, a few columns at a time. */
  private static final int SUMMED_ROWS = 8;

  private final ElementLoops elements;
  private final FloatGemm gemm;
  private final MatrixCursor leftCursor = new MatrixCursor();
  private final MatrixCursor addendCursor = new MatrixCursor();
  private final MatrixCursor outCursor = new MatrixCursor();
  private float[] zeros = {};
  private float[] table = {};
  private float[] block = {};

  public CpuDense(LoopSet loops) {
    elements = loops.elements();
    gemm = new FloatGemm(loops);
  }

  @Override
  public void multiply(
      Matrix left, GemmOperand right, @Nullable Matrix addend, Activation activation, Matrix out) {
    int period = addend == null ? 1 : addend.rows();
    Matrix addends =
        extendCyclically(addend == null ? getZeroRow(out.columns()) : addend, out.rows());
    leftCursor.over(left);
    addendCursor.over(addends);
    outCursor.over(out);
    for (int first = 0; first < out.rows(); first += ROW_BLOCK) {
      int rows = Math.min(ROW_BLOCK, out.rows() - first);
      gemm.multiply(
          rows,
          leftCursor.moveTo(at(left, first)),
          (PackedOperand) right,
          addendCursor.moveTo(at(addends, first % period)),
          outCursor.moveTo(at(out, first)));
      if (activation != Activation.IDENTITY) {
        activate(outCursor, rows, out.columns(), activation);
      }
    }
  }

  @Override
  public void multiplyBySlope(
      Matrix left, GemmOperand right, Activation activation, Matrix values) {
    int columns = values.columns();
    leftCursor.over(left);
    addendCursor.over(floats(getZeroRow(columns)), 0);
    outCursor.over(getScratchBlock(ROW_BLOCK, columns));
    for (int first = 0; first < values.rows(); first += ROW_BLOCK) {
      int rows = Math.min(ROW_BLOCK, values.rows() - first);
      gemm.multiply(
          rows, leftCursor.moveTo(at(left, first)), (PackedOperand) right, addendCursor, outCursor);
      for (int row = 0; row < rows; row++) {
        int index = at(values, first + row);
        switch (activation) {
          case ELU -> elements.eluBackward(floats(values), index, block, row * columns, columns);
          case RELU -> elements.reluBackward(floats(values), index, block, row * columns, columns);
          case IDENTITY -> System.arraycopy(block, row * columns, floats(values), index, columns);
        }
      }
    }
  }

  @Override
  public void addTransposedProduct(Matrix left, Matrix right, Matrix out) {
    if (right.columns() > TileLoops.ROWS || left.columns() <= right.columns()) {
      gemm.addTransposed(left, right, out);
      return;
    }
    // A few columns would leave most lanes idle. As rows they fill a tile.
    Matrix flipped = getScratchBlock(out.columns(), out.rows());
    clear(flipped);
    gemm.addTransposed(right, left, flipped);
    for (int row = 0; row < out.rows(); row++) {
      for (int column = 0; column < out.columns(); column++) {
        floats(out)[at(out, row) + column] += block[at(flipped, column) + row];
      }
    }
  }

  @Override
  public void addRows(Matrix source, Matrix sums) {
    if (source.rows() / MAX_SUM_LENGTH <= sums.rows()) {
      addRowsSequentially(source, sums);
      return;
    }
    Matrix part = getScratchBlock(sums.rows(), sums.columns());
    int rows = MAX_SUM_LENGTH * sums.rows();
    for (int first = 0; first < source.rows(); first += rows) {
      clear(part);
      addRowsSequentially(source.rows(first, Math.min(rows, source.rows() - first)), part);
      addRowsSequentially(part, sums);
    }
  }

  private void addRowsSequentially(Matrix source, Matrix sums) {
    int period = sums.rows();
    int block = SUMMED_ROWS * period;
    for (int first = 0; first < source.rows(); first += block) {
      int end = Math.min(first + block, source.rows());
      for (int row = first; row < Math.min(first + period, end); row++) {
        leftCursor.over(floats(source), period * source.stride()).moveTo(at(source, row));
        int count = Math.ceilDiv(end - row, period);
        elements.addRows(leftCursor, count, floats(sums), at(sums, row - first), 0, sums.columns());
      }
    }
  }

  @Override
  public void copy(Matrix source, Matrix out) {
    int from = 0;
    for (int row = 0; row < out.rows(); row++) {
      System.arraycopy(floats(source), at(source, from), floats(out), at(out, row), out.columns());
      from = from + 1 == source.rows() ? 0 : from + 1;
    }
  }

  @Override
  public void clear(Matrix out) {
    for (int row = 0; row < out.rows(); row++) {
      Arrays.fill(floats(out), at(out, row), at(out, row) + out.columns(), 0);
    }
  }

  private void activate(MatrixCursor part, int rows, int columns, Activation activation) {
    float[] values = part.values;
    int runs = part.stride == columns ? 1 : rows;
    int count = rows * columns / runs;
    block = HeapBuffer.ensureCapacity(block, count);
    for (int run = 0; run < runs; run++) {
      switch (activation) {
        case ELU -> {
          elements.exp(values, part.at(run), 1, block, 0, count);
          elements.elu(values, part.at(run), block, 0, count);
        }
        case RELU -> elements.relu(values, part.at(run), count);
        case IDENTITY -> {}
      }
    }
  }

  /** A cycling addend, continued far enough that a block of rows may start at any of its own. */
  private Matrix extendCyclically(Matrix addend, int outRows) {
    if (addend.rows() >= outRows) {
      return addend;
    }
    int rows = addend.rows() + ROW_BLOCK;
    if (addend.rows() == 1) {
      return new Matrix(addend.buffer(), addend.offset(), rows, addend.columns(), 0);
    }
    table = HeapBuffer.ensureCapacity(table, (long) rows * addend.columns());
    Matrix continued = HeapBuffer.wrap(table, rows, addend.columns());
    copy(addend, continued);
    return continued;
  }

  private Matrix getZeroRow(int columns) {
    zeros = HeapBuffer.ensureCapacity(zeros, columns);
    return HeapBuffer.wrap(zeros, 1, columns);
  }

  private Matrix getScratchBlock(int rows, int columns) {
    block = HeapBuffer.ensureCapacity(block, (long) rows * columns);
    return HeapBuffer.wrap(block, rows, columns);
  }
}
