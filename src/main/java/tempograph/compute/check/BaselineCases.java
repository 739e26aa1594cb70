package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;

import java.util.List;
import tempograph.compute.kernel.BaselineKernels;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.MonotoneKernels;
import tempograph.compute.kernel.TransformerKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Cases for {@link BaselineKernels}. */
final class BaselineCases {
  private BaselineCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createAttentionCase(1, 5, TransformerKernels.MAX_SPAN, 1, SKEWED),
        createAttentionCase(2, 16, 7, 1, PACKED),
        createAttentionCase(2, 3, 1, 1, SKEWED),
        createAttentionCase(1, 33, 40, 4, PACKED),
        createRateCase(1, 1, 1, PACKED),
        createRateCase(7, 2, 1e-3, SKEWED),
        createRateCase(5, 30, 20, PACKED),
        createMonotoneCase(1, 1, PACKED),
        createMonotoneCase(37, 21, SKEWED));
  }

  private static KernelCase createAttentionCase(
      int headCount, int headSize, int span, double magnitude, BufferLayout layout) {
    return new KernelCase(
        "transformer: attention, %d heads of %d, span %d".formatted(headCount, headSize, span),
        layout,
        run -> {
          TransformerKernels kernels = BaselineKernels.require(run.backend).transformer();
          SequenceBatch batch = BatchFixture.LONG_SINGLE_TYPE.createIndexedBatch(run);
          MatrixShape states = MatrixShape.ofNodes(batch, headCount * headSize);
          MatrixShape projections = MatrixShape.ofNodes(batch, 3 * headCount * headSize);
          var attention =
              new TransformerKernels.Attention(
                  batch,
                  headCount,
                  span,
                  run.createInput(projections, run.generator.createNormal(magnitude)));
          Matrix out = run.createOutput(states);
          Matrix gradient = run.createOutput(projections);
          kernels.attend(attention, out);
          kernels.attendBackward(
              attention, run.createInput(states, run.generator.createNormal(1)), gradient);
          run.recordNodes("out", batch, out);
          run.recordNodes("gradient", batch, gradient);
        });
  }

  private static KernelCase createRateCase(
      int typeCount, double levelMagnitude, double slopeMagnitude, BufferLayout layout) {
    return new KernelCase(
        "transformer: rates of " + typeCount + " types, slopes of about " + slopeMagnitude,
        layout,
        run -> {
          int rowCount = 43;
          double[] magnitudes = {levelMagnitude, slopeMagnitude, 1};
          Matrix rates =
              run.createInOut(
                  MatrixShape.of(rowCount, 3 * typeCount),
                  (_, column) ->
                      magnitudes[column / typeCount] * run.generator.random.nextGaussian());
          Matrix targets =
              run.createInput(
                  MatrixShape.of(rowCount, LossKernels.TARGET_COLUMNS),
                  LossCases.generateTargets(run, typeCount));
          BaselineKernels.require(run.backend).transformer().computeRateGradient(rates, targets);
          run.record("level gradient", rates.columns(0, typeCount));
          run.record("slope gradient", rates.columns(typeCount, typeCount));
          run.record("log scale gradient", rates.columns(2 * typeCount, typeCount));
        });
  }

  private static KernelCase createMonotoneCase(int rowCount, int columnCount, BufferLayout layout) {
    return new KernelCase(
        "monotone: " + rowCount + " x " + columnCount,
        layout,
        run -> {
          MonotoneKernels kernels = BaselineKernels.require(run.backend).monotone();
          MatrixShape shape = MatrixShape.of(2 * rowCount, columnCount);
          MatrixInitializer normal = run.generator.createNormal(1);
          Matrix source = run.createInput(shape, normal);
          Matrix magnitudes = run.createOutput(shape);
          Matrix sourceGradient = run.createInOut(shape, normal);
          kernels.computeMagnitudes(source, magnitudes);
          kernels.addMagnitudeGradient(source, run.createInput(shape, normal), sourceGradient);
          run.record("magnitudes", magnitudes);
          run.record("source gradient", sourceGradient);

          Matrix dual = run.createInOut(shape, normal);
          Matrix dualGradient = run.createInOut(shape, normal);
          kernels.applyTanh(dual);
          kernels.applyTanhBackward(dual, dualGradient);
          run.record("tanh", dual);
          run.record("tanh gradient", dualGradient);

          Matrix outputs =
              run.createInOut(
                  MatrixShape.of(2 * rowCount, 1),
                  (row, _) -> row < rowCount ? 5 * normal.getValue(row, 0) : 0.5 + row % 3);
          MatrixInitializer targets = LossCases.generateTargets(run, 1);
          kernels.computeHazardGradient(
              outputs,
              run.createInput(
                  MatrixShape.of(rowCount, LossKernels.TARGET_COLUMNS),
                  (row, column) ->
                      row % 7 == 6 && column == 1 ? 0 : targets.getValue(row, column)));
          run.record("hazard gradient", outputs);
        });
  }
}
