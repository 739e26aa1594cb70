package tempograph.compute.check;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * One run of a case on one backend. It allocates matrices with guard regions and collects the
 * outputs.
 */
final class KernelCaseRun {
  /**
   * Small, so that an addition to it is detected. Inputs are surrounded by NaNs, which reveal
   * reads.
   */
  private static final float SENTINEL = -7.625f;

  private static final int ALIGNMENT = 16;
  private static final int MIN_MARGIN = 64;

  final Backend backend;
  final DeviceArena arena;
  final InputGenerator generator;
  private final BufferLayout layout;
  private final List<Guard> guards = new ArrayList<>();
  private final Map<String, float[]> outputs = new LinkedHashMap<>();

  KernelCaseRun(Backend backend, DeviceArena arena, BufferLayout layout, long seed) {
    this.backend = backend;
    this.arena = arena;
    this.layout = layout;
    generator = new InputGenerator(seed);
  }

  /** A matrix that kernels must not modify. */
  Matrix createInput(MatrixShape shape, MatrixInitializer values) {
    return allocate(shape, values, false);
  }

  /** A matrix that kernels read and write. */
  Matrix createInOut(MatrixShape shape, MatrixInitializer values) {
    return allocate(shape, values, true);
  }

  /** A matrix that kernels must fill. */
  Matrix createOutput(MatrixShape shape) {
    return createInOut(shape, MatrixInitializer.UNDEFINED);
  }

  /** An operand that is ready for products. */
  GemmOperand createOperand(Matrix matrix, boolean transposed) {
    GemmOperand operand = arena.createOperand(matrix, transposed);
    operand.refresh();
    return operand;
  }

  /** Gives an {@link #createInOut} matrix new values. */
  void rewrite(Matrix matrix, MatrixInitializer values) {
    backend.write(generateValues(MatrixShape.of(matrix.rows(), matrix.columns()), values), matrix);
  }

  void rewriteNodes(SequenceBatch batch, Matrix nodes, MatrixInitializer values) {
    backend.write(generateValues(MatrixShape.ofNodes(batch, nodes.columns()), values), nodes);
  }

  /** Records the current values of {@code matrix} as an output. */
  void record(String name, Matrix matrix) {
    record(name, backend.read(matrix));
  }

  /** The padding is an output of its own, so it must be exactly zero. */
  void recordNodes(String name, SequenceBatch batch, Matrix nodes) {
    int usedRowCount = MatrixShape.countUsedNodes(batch);
    record(name, nodes.firstRows(usedRowCount));
    record(name + " (padding)", nodes.rows(usedRowCount, nodes.rows() - usedRowCount));
  }

  void recordOffDiagonal(String name, SequenceBatch batch, Matrix pairs) {
    recordOffDiagonal(name, batch, pairs, 0);
  }

  /** {@code minScale} replaces the diagonal, so errors are relative to at least that. */
  void recordOffDiagonal(String name, SequenceBatch batch, Matrix pairs, float minScale) {
    float[] values = backend.read(pairs);
    for (int pair = 0; pair < values.length; pair++) {
      if (MatrixInitializer.isOnDiagonal(batch, pair)) {
        values[pair] = minScale;
      }
    }
    record(name, values);
  }

  void record(String name, float[] values) {
    if (outputs.put(name, values) != null) {
      throw new IllegalArgumentException("Two outputs are named " + name);
    }
  }

  KernelOutputs collectOutputs() {
    return new KernelOutputs(
        outputs, guards.stream().flatMap(guard -> guard.findInvalidWrite().stream()).toList());
  }

  private Matrix allocate(MatrixShape shape, MatrixInitializer values, boolean writable) {
    int stride = shape.columnCount() + (shape.contiguous() ? 0 : layout.gap);
    int margin = MIN_MARGIN + Math.ceilDiv(stride, ALIGNMENT) * ALIGNMENT;
    int start = margin + layout.shift;
    float[] image = new float[start + shape.rowCount() * stride + margin];
    Arrays.fill(image, writable ? SENTINEL : Float.NaN);
    float[] generated = generateValues(shape, values);
    for (int row = 0; row < shape.rowCount(); row++) {
      System.arraycopy(
          generated, row * shape.columnCount(), image, start + row * stride, shape.columnCount());
    }
    Matrix buffer = arena.allocateMatrix(1, image.length);
    backend.write(image, buffer);
    Matrix view =
        new Matrix(
            buffer.buffer(),
            buffer.offset() + start,
            shape.rowCount(),
            shape.columnCount(),
            stride);
    guards.add(new Guard(buffer, view, image, writable));
    return view;
  }

  /** Padding is NaN, because no result may depend on it. */
  private static float[] generateValues(MatrixShape shape, MatrixInitializer values) {
    float[] generated = new float[shape.rowCount() * shape.columnCount()];
    for (int i = 0; i < generated.length; i++) {
      int row = i / shape.columnCount();
      generated[i] =
          row < shape.usedRowCount()
              ? (float) values.getValue(row, i % shape.columnCount())
              : Float.NaN;
    }
    return generated;
  }

  /** Holds a buffer's initial contents, to detect invalid writes. */
  private final class Guard {
    private final Matrix buffer;
    private final Matrix view;
    private final float[] before;
    private final boolean writable;

    Guard(Matrix buffer, Matrix view, float[] before, boolean writable) {
      this.buffer = buffer;
      this.view = view;
      this.before = before;
      this.writable = writable;
    }

    Optional<String> findInvalidWrite() {
      float[] after = backend.read(buffer);
      for (int i = 0; i < after.length; i++) {
        if (Float.compare(after[i], before[i]) != 0) {
          long offset = buffer.offset() + i - view.offset();
          if (!writable || !isInView(offset)) {
            return Optional.of(describeWrite(offset));
          }
        }
      }
      return Optional.empty();
    }

    private boolean isInView(long offset) {
      return offset >= 0
          && offset < (long) view.rows() * view.stride()
          && offset % view.stride() < view.columns();
    }

    private String describeWrite(long offset) {
      return "stray write at offset %d of a %d x %d %s with stride %d"
          .formatted(
              offset, view.rows(), view.columns(), writable ? "output" : "input", view.stride());
    }
  }
}
