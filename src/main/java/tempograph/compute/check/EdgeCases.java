package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;
import static tempograph.compute.check.BufferLayout.STRIDED;

import java.util.List;
import tempograph.compute.kernel.EdgeKernels;
import tempograph.compute.kernel.EdgeKernels.Logits;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Cases for {@link EdgeKernels}. */
final class EdgeCases {
  private EdgeCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createEdgeCase(BatchFixture.NO_EVENTS, false, PACKED),
        createEdgeCase(BatchFixture.ONE_TYPE, false, PACKED),
        createEdgeCase(BatchFixture.TWO_TYPES, false, STRIDED),
        createEdgeCase(BatchFixture.FIVE_TYPES, false, PACKED),
        createEdgeCase(BatchFixture.SEVEN_TYPES, false, SKEWED),
        createEdgeCase(BatchFixture.THIRTY_THREE_TYPES, false, PACKED),
        createEdgeCase(BatchFixture.LONG_SEQUENCES, false, PACKED),
        createEdgeCase(BatchFixture.MANY_SEQUENCES, false, PACKED),
        createEdgeCase(BatchFixture.RELOADED, false, PACKED),
        createEdgeCase(BatchFixture.FIVE_TYPES, true, PACKED));
  }

  static KernelCase createEdgeCase(BatchFixture fixture, boolean saturating, BufferLayout layout) {
    return new KernelCase(
        "edges: " + fixture + (saturating ? ", saturating" : ""),
        layout,
        run -> {
          SequenceBatch batch = fixture.createIndexedBatch(run);
          MatrixInitializer logits =
              saturating ? run.generator.createSaturating() : run.generator.createNormal(1.5);
          MatrixShape biasShape =
              MatrixShape.ofContiguous(batch.getPairCount() / batch.getSequenceCount(), 1);
          Matrix bias = run.createInput(biasShape, run.generator.createNormal(1));
          checkExpectedEdges(run, batch, logits, bias);
          checkSampledEdges(run, batch, logits, bias);
        });
  }

  private static void checkExpectedEdges(
      KernelCaseRun run, SequenceBatch batch, MatrixInitializer logits, Matrix bias) {
    Matrix prior = run.createInOut(MatrixShape.ofPairColumn(batch), logits);
    Matrix edges = run.createOutput(MatrixShape.ofPairColumn(batch));
    run.backend.edges().computeProbabilities(batch, prior, bias, edges);
    run.record("expected logits", prior);
    run.record("expected edges", edges);
  }

  private static void checkSampledEdges(
      KernelCaseRun run, SequenceBatch batch, MatrixInitializer values, Matrix bias) {
    EdgeKernels kernels = run.backend.edges();
    MatrixShape pairs = MatrixShape.ofPairColumn(batch);
    Logits logits = new Logits(run.createInOut(pairs, values), run.createInOut(pairs, values));
    Matrix noise = run.createOutput(pairs);
    Matrix edges = run.createOutput(pairs);
    Matrix costs =
        run.createOutput(
            MatrixShape.of(batch.getConstants().intervalCount() * batch.getSequenceCount(), 2));
    kernels.drawNoise(batch, noise);
    kernels.sample(batch, logits, bias, noise, edges, costs);
    run.record("noise", noise);
    run.record("prior", logits.prior());
    run.record("posterior", logits.posterior());
    run.record("sampled edges", edges);
    run.record("kl", costs.columns(0, 1));
    run.record("heard", costs.columns(1, 1));

    // The kernels that make this gradient leave its diagonal undefined.
    Matrix edgeGradient =
        run.createInput(pairs, run.generator.createNormal(1).withDiagonal(batch, Double.NaN));
    Matrix sparsity = run.createInput(MatrixShape.ofContiguous(1, 1), (_, _) -> 0.3);
    Matrix biasGradient =
        run.createInOut(MatrixShape.ofContiguous(bias.rows(), 1), run.generator.createNormal(1));
    kernels.sampleBackward(batch, logits, edges, edgeGradient, sparsity, biasGradient);
    run.record("prior gradient", logits.prior());
    run.record("posterior gradient", logits.posterior());
    run.record("bias gradient", biasGradient);
  }
}
