package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;
import static tempograph.compute.check.BufferLayout.STRIDED;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Cases for {@link LikelihoodKernels}. */
final class LikelihoodCases {
  private LikelihoodCases() {}

  static List<KernelCase> listAll() {
    List<KernelCase> cases = new ArrayList<>();
    for (Clocks clocks : Clocks.values()) {
      cases.addAll(
          List.of(
              createLikelihoodCase(BatchFixture.NO_EVENTS, 5, clocks, PACKED),
              createLikelihoodCase(BatchFixture.ONE_TYPE, 16, clocks, PACKED),
              createLikelihoodCase(BatchFixture.TWO_TYPES, 1, clocks, STRIDED),
              createLikelihoodCase(BatchFixture.FIVE_TYPES, 16, clocks, PACKED),
              createLikelihoodCase(BatchFixture.SEVEN_TYPES, 17, clocks, SKEWED),
              createLikelihoodCase(BatchFixture.THIRTY_THREE_TYPES, 5, clocks, PACKED),
              createLikelihoodCase(BatchFixture.LONG_SEQUENCES, 5, clocks, PACKED),
              createLikelihoodCase(BatchFixture.WIDE_WAITS, 16, clocks, PACKED),
              createLikelihoodCase(BatchFixture.RELOADED, 33, clocks, STRIDED),
              createTailCase(1000, 5, clocks)));
    }
    cases.addAll(
        List.of(
            createLikelihoodCase(BatchFixture.SIXTY_FIVE_TYPES, 1, Clocks.HEARD, PACKED),
            createLikelihoodCase(BatchFixture.MANY_SEQUENCES, 5, Clocks.HEARD, PACKED),
            createTailCase(8, 1, Clocks.HEARD),
            createTailCase(30, 16, Clocks.HEARD),
            createTailCase(1000, 1, Clocks.HEARD),
            createTailCase(-8, 5, Clocks.HEARD),
            createTailCase(-1000, 5, Clocks.OWN),
            new KernelCase(
                "likelihood: edges of 0 and 1",
                PACKED,
                run ->
                    checkLikelihood(
                        run,
                        BatchFixture.FIVE_TYPES,
                        16,
                        Clocks.HEARD,
                        run.generator.createNormal(1),
                        true))));
    return cases;
  }

  static KernelCase createLikelihoodCase(
      BatchFixture fixture, int componentCount, Clocks clocks, BufferLayout layout) {
    return new KernelCase(
        "likelihood: " + fixture + ", " + componentCount + " components, " + clocks,
        layout,
        run ->
            checkLikelihood(
                run, fixture, componentCount, clocks, run.generator.createNormal(0.7), false));
  }

  /** Every wait lies up to about {@code zScore} deviations past every component's mean. */
  private static KernelCase createTailCase(int zScore, int componentCount, Clocks clocks) {
    return new KernelCase(
        "likelihood: scores near " + zScore + ", " + componentCount + " components, " + clocks,
        PACKED,
        run -> {
          Random random = run.generator.random;
          // Far tails take the narrowest components there are, which saturates their tanh.
          double raw = Math.abs(zScore) > 100 ? -20 : 0;
          double bound = LikelihoodKernels.LOG_DEVIATION_BOUND;
          double deviation = Math.exp(bound * Math.tanh(raw / bound));
          MatrixInitializer mixtures =
              (_, column) ->
                  switch (column / componentCount) {
                    case 0 -> 3 * random.nextGaussian();
                    case 1 -> -zScore * deviation * random.nextDouble(0.5, 1.2);
                    default -> raw + 0.1 * random.nextGaussian();
                  };
          checkLikelihood(run, BatchFixture.RELOADED, componentCount, clocks, mixtures, false);
        });
  }

  private static void checkLikelihood(
      KernelCaseRun run,
      BatchFixture fixture,
      int componentCount,
      Clocks clocks,
      MatrixInitializer values,
      boolean hasBinaryEdges) {
    LikelihoodKernels likelihood = run.backend.likelihood();
    SequenceBatch batch = fixture.createIndexedBatch(run);
    Matrix edges =
        run.createInput(
            MatrixShape.ofPairColumn(batch), run.generator.createEdges(batch, hasBinaryEdges));
    Matrix mixtures = run.createInOut(MatrixShape.ofNodes(batch, 3 * componentCount), values);
    Matrix terms = run.createOutput(MatrixShape.ofNodeColumn(batch));
    likelihood.score(batch, clocks, mixtures, edges, terms);
    run.recordNodes("terms", batch, terms);

    Matrix termsAgain = run.createOutput(MatrixShape.ofNodeColumn(batch));
    Matrix edgeGradient = run.createOutput(MatrixShape.ofPairColumn(batch));
    likelihood.scoreWithGradient(batch, clocks, mixtures, edges, termsAgain, edgeGradient);
    run.recordNodes("terms with the gradient", batch, termsAgain);
    run.recordNodes("mixture gradient", batch, mixtures);
    // Without events all clocks are alike. Their weights' gradients cancel, but only up to
    // rounding.
    boolean cancels = fixture == BatchFixture.NO_EVENTS && clocks == Clocks.HEARD;
    run.recordOffDiagonal("edge gradient", batch, edgeGradient, cancels ? 1 : 0);
  }
}
