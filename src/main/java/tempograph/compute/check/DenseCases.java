package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;
import static tempograph.compute.check.BufferLayout.STRIDED;
import static tempograph.compute.kernel.dense.Activation.ELU;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;
import static tempograph.compute.kernel.dense.Activation.RELU;

import java.util.List;
import tempograph.compute.kernel.dense.Activation;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;

/** Cases for {@link DenseKernels}. A product's shape is named rows x inner x columns. */
final class DenseCases {
  private DenseCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createLayerCase(1, 1, 1, IDENTITY, PACKED),
        createLayerCase(7, 5, 64, IDENTITY, PACKED),
        createLayerCase(63, 64, 1, IDENTITY, PACKED),
        createLayerCase(65, 64, 48, RELU, STRIDED),
        createLayerCase(63, 21, 65, ELU, PACKED),
        createLayerCase(65, 63, 7, RELU, SKEWED),
        createLayerCase(17, 64, 64, ELU, SKEWED),
        createLayerCase(7, 128, 384, ELU, STRIDED),
        createLayerCase(7, 640, 16, RELU, PACKED),
        createLayerCase(259, 16, 32, ELU, PACKED),
        createLayerCase(0, 16, 16, ELU, PACKED),
        createLayerCase(7, 0, 7, ELU, STRIDED),
        createLayerCase(7, 7, 0, RELU, STRIDED),
        createAddendCase(35, 64, 64, PACKED),
        createAddendCase(65, 21, 63, SKEWED),
        createAddendCase(133, 5, 16, STRIDED),
        createRefreshCase(64, 32, PACKED),
        createRefreshCase(21, 7, SKEWED),
        createReductionCase(4099, 16, 32, PACKED),
        createReductionCase(2503, 21, 5, SKEWED),
        createReductionCase(1031, 1, 64, STRIDED),
        createRowCase(1, 1, 1, PACKED),
        createRowCase(65, 5, 64, STRIDED),
        createRowCase(63, 63, 65, SKEWED),
        createRowCase(65, 7, 21, PACKED),
        createRowCase(3001, 5, 16, PACKED),
        createRowCase(1, 1, 5003, PACKED),
        createRowCase(0, 1, 7, STRIDED));
  }

  /** The three products of a layer's forward and backward pass, with both kinds of operand. */
  static KernelCase createLayerCase(
      int rowCount, int depth, int columnCount, Activation activation, BufferLayout layout) {
    return new KernelCase(
        "dense: layer " + rowCount + " x " + depth + " x " + columnCount + ", " + activation,
        layout,
        run -> {
          DenseKernels dense = run.backend.dense();
          MatrixShape shape = MatrixShape.of(rowCount, columnCount);
          Matrix left =
              run.createInput(MatrixShape.of(rowCount, depth), run.generator.createNormal(1));
          Matrix bias =
              run.createInput(MatrixShape.of(1, columnCount), run.generator.createNormal(1));
          for (boolean transposed : new boolean[] {false, true}) {
            String suffix = transposed ? " (transposed)" : "";
            GemmOperand right = createWeights(run, depth, columnCount, transposed);
            Matrix out = run.createOutput(shape);
            dense.multiply(left, right, transposed ? bias : null, activation, out);
            run.record("product" + suffix, out);
            Matrix values = run.createInOut(shape, generateActivations(run, activation));
            dense.multiplyBySlope(left, right, activation, values);
            run.record("product by slope" + suffix, values);
          }
          addTransposedProduct(run, run.createInput(shape, run.generator.createNormal(1)), left);
        });
  }

  private static KernelCase createAddendCase(
      int rowCount, int depth, int columnCount, BufferLayout layout) {
    return new KernelCase(
        "dense: addends " + rowCount + " x " + depth + " x " + columnCount,
        layout,
        run -> {
          DenseKernels dense = run.backend.dense();
          MatrixShape shape = MatrixShape.of(rowCount, columnCount);
          Matrix left =
              run.createInput(MatrixShape.of(rowCount, depth), run.generator.createNormal(1));
          GemmOperand right = createWeights(run, depth, columnCount, true);
          for (int period : new int[] {5, 7, 33, rowCount}) {
            Matrix addend =
                run.createInput(MatrixShape.of(period, columnCount), run.generator.createNormal(1));
            Matrix out = run.createOutput(shape);
            dense.multiply(left, right, addend, ELU, out);
            run.record("addend of " + period + " rows", out);
          }
          for (Activation activation : Activation.values()) {
            MatrixInitializer start =
                activation == ELU
                    ? run.generator.createSaturating()
                    : run.generator.createNormal(1);
            Matrix out = run.createInOut(shape, start);
            dense.multiply(left, right, out, activation, out);
            run.record("in place, " + activation, out);
          }
        });
  }

  private static KernelCase createRefreshCase(int depth, int columnCount, BufferLayout layout) {
    return new KernelCase(
        "dense: refresh " + depth + " x " + columnCount,
        layout,
        run -> {
          Matrix weights = run.createOutput(MatrixShape.of(depth, columnCount));
          List<GemmOperand> operands =
              List.of(
                  run.arena.createOperand(weights, false), run.arena.createOperand(weights, true));
          for (String round : List.of("before", "after")) {
            run.rewrite(weights, run.generator.createNormal(1));
            for (GemmOperand right : operands) {
              boolean transposed = right.transposed();
              MatrixShape leftShape = MatrixShape.of(7, transposed ? columnCount : depth);
              Matrix left = run.createInput(leftShape, run.generator.createNormal(1));
              Matrix out = run.createOutput(MatrixShape.of(7, transposed ? depth : columnCount));
              right.refresh();
              run.backend.dense().multiply(left, right, null, IDENTITY, out);
              run.record(round + (transposed ? " (transposed)" : ""), out);
            }
          }
        });
  }

  private static KernelCase createReductionCase(
      int rowCount, int leftColumns, int rightColumns, BufferLayout layout) {
    return new KernelCase(
        "dense: reduction of " + rowCount + " rows to " + leftColumns + " x " + rightColumns,
        layout,
        run ->
            addTransposedProduct(
                run,
                run.createInput(
                    MatrixShape.of(rowCount, leftColumns), run.generator.createNormal(1)),
                run.createInput(
                    MatrixShape.of(rowCount, rightColumns), run.generator.createNormal(1))));
  }

  /** The kernels that work row by row, with a broadcast operand of {@code period} rows. */
  private static KernelCase createRowCase(
      int rowCount, int period, int columnCount, BufferLayout layout) {
    return new KernelCase(
        "dense: rows " + rowCount + " x " + columnCount + ", cycle " + period,
        layout,
        run -> {
          DenseKernels dense = run.backend.dense();
          MatrixShape shape = MatrixShape.of(rowCount, columnCount);
          Matrix sums =
              run.createInOut(MatrixShape.of(period, columnCount), run.generator.createNormal(1));
          dense.addRows(run.createInput(shape, run.generator.createNormal(1)), sums);
          run.record("sums", sums);
          Matrix copy = run.createOutput(shape);
          dense.copy(
              run.createInput(MatrixShape.of(period, columnCount), run.generator.createNormal(1)),
              copy);
          run.record("copy", copy);
          Matrix cleared = run.createOutput(shape);
          dense.clear(cleared);
          run.record("cleared", cleared);
        });
  }

  /** The gradients of a layer's weights and bias. */
  private static void addTransposedProduct(KernelCaseRun run, Matrix left, Matrix right) {
    MatrixInitializer start = run.generator.createNormal(Math.sqrt(left.rows() + 1));
    Matrix out = run.createInOut(MatrixShape.of(left.columns(), right.columns()), start);
    run.backend.dense().addTransposedProduct(left, right, out);
    run.record("transposed product", out);
    Matrix sums = run.createInOut(MatrixShape.of(1, left.columns()), start);
    run.backend.dense().addRows(left, sums);
    run.record("column sums", sums);
  }

  private static GemmOperand createWeights(
      KernelCaseRun run, int depth, int columnCount, boolean transposed) {
    MatrixShape shape =
        transposed ? MatrixShape.of(columnCount, depth) : MatrixShape.of(depth, columnCount);
    Matrix weights = run.createInput(shape, run.generator.createNormal(1 / Math.sqrt(depth + 1)));
    return run.createOperand(weights, transposed);
  }

  /** Values in the range of {@code activation}, including its lower bound. */
  private static MatrixInitializer generateActivations(KernelCaseRun run, Activation activation) {
    double minimum = activation == RELU ? 0 : -1;
    return (_, _) -> Math.max(minimum, run.generator.random.nextGaussian());
  }
}
