package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;
import static tempograph.compute.check.BufferLayout.STRIDED;
import static tempograph.compute.kernel.dense.Activation.ELU;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.List;
import tempograph.compute.kernel.GruSequence;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.LayerGradient;
import tempograph.compute.kernel.dense.Linear;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.dense.NodeNetwork;

/** Cases for the kernels that a backend may fuse from several simple ones. */
final class LayerCases {
  private LayerCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createGradientCase(301, 5, 64, PACKED),
        createGradientCase(45, 37, 21, SKEWED),
        createGradientCase(9, 1, 132, STRIDED),
        createNodeNetworkCase(150, 5, 5, 64, true, PACKED),
        createNodeNetworkCase(530, 10, 16, 20, false, STRIDED),
        createNodeNetworkCase(40, 40, 7, 32, true, PACKED),
        createNodeNetworkCase(9, 1, 5, 4, true, STRIDED),
        createNodeNetworkCase(9, 3, 5, 21, true, SKEWED),
        createGruSequenceCase(3, 37, 64, false, STRIDED),
        createGruSequenceCase(2, 5, 128, true, PACKED),
        createGruSequenceCase(4, 401, 12, true, PACKED),
        createGruSequenceCase(1, 7, 32, false, PACKED),
        createGruSequenceCase(3, 7, 21, true, SKEWED),
        createBatchedCase(21, SKEWED),
        createBatchedCase(8, PACKED));
  }

  /** Three layers on overlapping columns of one gradient, as in the decoder. */
  static KernelCase createGradientCase(
      int rowCount, int typeCount, int hiddenSize, BufferLayout layout) {
    return new KernelCase(
        "layers: gradients " + rowCount + " x " + hiddenSize + ", types " + typeCount,
        layout,
        run -> {
          Matrix gradient = createInput(run, rowCount, 3 * hiddenSize);
          Linear first = createLayer(run, hiddenSize, 2 * hiddenSize, 1);
          Linear second = createLayer(run, 5, 3 * hiddenSize, typeCount);
          Matrix biasGradient =
              run.createInOut(MatrixShape.of(1, hiddenSize), run.generator.createNormal(1));
          Matrix laterRows = gradient.rows(2, rowCount - 2).columns(hiddenSize, 2 * hiddenSize);
          run.backend
              .dense()
              .addLayerGradients(
                  List.of(
                      first.describeGradient(createInput(run, rowCount - 2, hiddenSize), laterRows),
                      LayerGradient.ofBias(gradient.columns(0, hiddenSize), biasGradient),
                      second.describeGradient(createInput(run, rowCount, 5), gradient)));
          recordGradients(run, "first", first);
          recordGradients(run, "second", second);
          run.record("bias alone", biasGradient);
        });
  }

  static KernelCase createNodeNetworkCase(
      int rowCount,
      int typeCount,
      int featureCount,
      int hiddenSize,
      boolean hasIncoming,
      BufferLayout layout) {
    return new KernelCase(
        "layers: node network " + rowCount + " x " + hiddenSize + ", types " + typeCount,
        layout,
        run -> {
          Linear incomingLayer = createLayer(run, hiddenSize, hiddenSize, 0);
          var network =
              new NodeNetwork(
                  createLayer(run, featureCount, hiddenSize, typeCount),
                  hasIncoming ? incomingLayer : null,
                  createLayer(run, hiddenSize, hiddenSize, 1),
                  createLayer(run, hiddenSize, 2 * hiddenSize, 1));
          MatrixShape shape = MatrixShape.of(rowCount, hiddenSize);
          var buffers =
              new NodeNetwork.Buffers(
                  createInput(run, rowCount, featureCount),
                  run.createInOut(shape, run.generator.createNormal(1)),
                  run.createOutput(shape),
                  run.createOutput(shape),
                  run.createOutput(MatrixShape.of(rowCount, 2 * hiddenSize)));
          run.backend.dense().applyNodeNetwork(network, buffers);
          run.record("halves", buffers.projections());
          run.rewrite(buffers.projections(), run.generator.createNormal(1));
          run.backend.dense().applyNodeNetworkBackward(network, buffers);
          run.record("incoming gradient", buffers.incoming());
          recordGradients(run, "features", network.featureLayer());
          recordGradients(run, "incoming", incomingLayer);
          recordGradients(run, "nodes", network.nodeLayer());
          recordGradients(run, "halves", network.projectionLayer());
        });
  }

  static KernelCase createGruSequenceCase(
      int stepCount, int stepRows, int hiddenSize, boolean reversed, BufferLayout layout) {
    return new KernelCase(
        "layers: gru sequence " + stepCount + " x " + stepRows + " x " + hiddenSize,
        layout,
        run -> {
          int rowCount = stepCount * stepRows;
          Matrix states = run.createOutput(MatrixShape.of(rowCount + stepRows, hiddenSize));
          var sequence =
              new GruSequence(
                  stepCount,
                  reversed,
                  createLayer(run, hiddenSize, 3 * hiddenSize, 0),
                  createInput(run, 1, hiddenSize),
                  run.createInOut(
                      MatrixShape.of(rowCount, 4 * hiddenSize), run.generator.createNormal(1)),
                  states.rows(reversed ? stepRows : 0, rowCount),
                  states.rows(reversed ? 0 : stepRows, rowCount));
          run.backend.recurrence().runGruSequence(sequence);
          run.record("states", states);
          run.record("gates", sequence.gates());
          Matrix stateGradient =
              run.createInOut(MatrixShape.of(rowCount, hiddenSize), run.generator.createNormal(1));
          run.backend.recurrence().runGruSequenceBackward(sequence, stateGradient);
          run.record("gate gradient", sequence.gates());
        });
  }

  /** Each call reads or overwrites what an earlier one used, and 40 more are independent. */
  private static KernelCase createBatchedCase(int width, BufferLayout layout) {
    return new KernelCase(
        "layers: batched calls, width " + width,
        layout,
        run -> {
          DenseKernels dense = run.backend.dense();
          Matrix square = createInput(run, width, width);
          GemmOperand plain = run.createOperand(square, false);
          GemmOperand transposed = run.createOperand(square, true);
          Matrix first = run.createOutput(MatrixShape.of(40, width));
          Matrix second = run.createOutput(MatrixShape.of(40, width));
          Matrix sums =
              run.createInOut(MatrixShape.of(width, width), run.generator.createNormal(1));
          dense.runBatched(() -> {
            for (int row = 0; row < first.rows(); row++) {
              dense.copy(square.rows(row % width, 1), first.rows(row, 1));
            }
            dense.multiply(first, plain, null, IDENTITY, second);
            dense.clear(first.columns(1, 3));
            dense.multiply(first, transposed, second, IDENTITY, second);
            dense.addTransposedProduct(first, second, sums);
            dense.multiply(second, plain, null, ELU, first);
            dense.addRows(first, sums);
          });
          run.record("product", second);
          run.record("sums", sums);
        });
  }

  private static Matrix createInput(KernelCaseRun run, int rowCount, int columnCount) {
    return run.createInput(MatrixShape.of(rowCount, columnCount), run.generator.createNormal(1));
  }

  /** With {@code biasRows} of zero, it has no bias. */
  private static Linear createLayer(
      KernelCaseRun run, int inputCount, int outputCount, int biasRows) {
    MatrixShape shape = MatrixShape.of(outputCount, inputCount);
    Matrix weight = run.createInput(shape, run.generator.createNormal(1 / Math.sqrt(inputCount)));
    MatrixShape biasShape = MatrixShape.of(biasRows, outputCount);
    return new Linear(
        run.backend.dense(),
        run.createOperand(weight, true),
        run.createOperand(weight, false),
        run.createInOut(shape, run.generator.createNormal(1)),
        biasRows == 0 ? null : run.createInput(biasShape, run.generator.createNormal(1)),
        biasRows == 0 ? null : run.createInOut(biasShape, run.generator.createNormal(1)));
  }

  private static void recordGradients(KernelCaseRun run, String name, Linear layer) {
    run.record(name + " weight gradient", layer.weightGradient());
    Matrix biasGradient = layer.biasGradient();
    if (biasGradient != null) {
      run.record(name + " bias gradient", biasGradient);
    }
  }
}
