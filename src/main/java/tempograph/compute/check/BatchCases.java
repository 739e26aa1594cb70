package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;
import static tempograph.compute.check.BufferLayout.STRIDED;

import java.util.Arrays;
import java.util.List;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Cases for {@link SequenceBatch}: its features, and replays on other sequences. */
final class BatchCases {
  private BatchCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createFeatureCase(BatchFixture.NO_EVENTS, PACKED),
        createFeatureCase(BatchFixture.ONE_TYPE, PACKED),
        createFeatureCase(BatchFixture.TWO_TYPES, SKEWED),
        createFeatureCase(BatchFixture.FIVE_TYPES, PACKED),
        createFeatureCase(BatchFixture.SEVEN_TYPES, STRIDED),
        createFeatureCase(BatchFixture.SIXTY_FIVE_TYPES, PACKED),
        createFeatureCase(BatchFixture.LONG_SEQUENCES, PACKED),
        createFeatureCase(BatchFixture.MANY_SEQUENCES, PACKED),
        createFeatureCase(BatchFixture.WIDE_WAITS, PACKED),
        createFeatureCase(BatchFixture.RELOADED, PACKED),
        new KernelCase("batch: replay with other lengths", PACKED, BatchCases::checkReplay));
  }

  static KernelCase createFeatureCase(BatchFixture fixture, BufferLayout layout) {
    return new KernelCase(
        "batch: features, " + fixture,
        layout,
        run -> {
          SequenceBatch batch = fixture.createLoadedBatch(run);
          Matrix features =
              run.createOutput(MatrixShape.ofNodes(batch, SequenceBatch.FEATURE_COUNT));
          Matrix firedTypes = run.createOutput(MatrixShape.ofNodes(batch, 6));
          batch.index(features, firedTypes);
          run.recordNodes("features", batch, features);
          run.recordNodes("fired types", batch, firedTypes);
        });
  }

  /** Launches may depend on the numbers of sequences and slots, but not on the lengths. */
  private static void checkReplay(KernelCaseRun run) {
    int hiddenSize = 64;
    Backend backend = run.backend;
    SequenceBatch batch = BatchFixture.TINY.createLoadedBatch(run);
    Matrix features = run.createOutput(MatrixShape.ofNodes(batch, SequenceBatch.FEATURE_COUNT));
    Matrix noise = run.createOutput(MatrixShape.ofPairColumn(batch));
    Matrix means = run.createOutput(MatrixShape.of(batch.getPairCount(), hiddenSize));
    Matrix mixtures = run.createOutput(MatrixShape.ofNodes(batch, 3 * 16));
    Matrix terms = run.createOutput(MatrixShape.ofNodeColumn(batch));
    Matrix edgeGradient = run.createOutput(MatrixShape.ofPairColumn(batch));
    DecoderScanBuffers scan =
        RecurrenceCases.createScanBuffers(run, batch, hiddenSize, InputDistribution.PLAIN);
    GemmOperand fromState =
        run.createOperand(RecurrenceCases.createWeights(run, 5, hiddenSize), true);
    GemmOperand fromMessages =
        run.createOperand(RecurrenceCases.createWeights(run, 3, hiddenSize), true);
    Runnable kernels =
        () -> {
          batch.index(features);
          backend.edges().drawNoise(batch, noise);
          backend.messages().intervalMean(batch, scan.getProjections(), means);
          backend.recurrence().scan(scan, fromState, fromMessages);
          backend
              .likelihood()
              .scoreWithGradient(batch, Clocks.HEARD, mixtures, scan.edges(), terms, edgeGradient);
        };
    for (int[] lengths : new int[][] {{2, 2}, {5, 0}, {1, 1}}) {
      batch.load(
          BatchFixture.TINY.createPacking(
              run.generator.random, lengths, batch.getLayout().getSlotCount()));
      run.rewriteNodes(batch, scan.preactivations(), run.generator.createNormal(1));
      run.rewriteNodes(batch, mixtures, run.generator.createNormal(1));
      run.arena.replay("shape", kernels);
      String suffix = " of " + Arrays.toString(lengths);
      run.recordNodes("features" + suffix, batch, features);
      run.record("noise" + suffix, noise);
      run.record("means" + suffix, means);
      run.recordNodes("states" + suffix, batch, scan.states());
      run.recordNodes("terms" + suffix, batch, terms);
      run.recordNodes("mixture gradient" + suffix, batch, mixtures);
      run.recordOffDiagonal("edge gradient" + suffix, batch, edgeGradient);
    }
  }
}
