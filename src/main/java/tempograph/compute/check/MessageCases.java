package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;
import static tempograph.compute.check.BufferLayout.STRIDED;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Cases for {@link MessageKernels}, each forward and backward. */
final class MessageCases {
  private MessageCases() {}

  static List<KernelCase> listAll() {
    return Stream.of(
            createCases(BatchFixture.NO_EVENTS, 21, InputDistribution.PLAIN, PACKED),
            createCases(BatchFixture.ONE_TYPE, 64, InputDistribution.PLAIN, PACKED),
            createCases(BatchFixture.TWO_TYPES, 1, InputDistribution.PLAIN, PACKED),
            createCases(BatchFixture.FIVE_TYPES, 64, InputDistribution.PLAIN, STRIDED),
            createCases(BatchFixture.SEVEN_TYPES, 21, InputDistribution.PLAIN, SKEWED),
            createCases(BatchFixture.TWENTY_TYPES, 32, InputDistribution.PLAIN, PACKED),
            createCases(BatchFixture.THIRTY_THREE_TYPES, 21, InputDistribution.PLAIN, STRIDED),
            createCases(BatchFixture.SIXTY_FIVE_TYPES, 16, InputDistribution.PLAIN, PACKED),
            createCases(BatchFixture.LONG_SEQUENCES, 16, InputDistribution.PLAIN, PACKED),
            createCases(BatchFixture.MANY_SEQUENCES, 7, InputDistribution.PLAIN, PACKED),
            createCases(BatchFixture.RELOADED, 128, InputDistribution.PLAIN, PACKED),
            createCases(BatchFixture.TINY, 64, InputDistribution.PLAIN, SKEWED),
            createCases(BatchFixture.RELOADED, 64, InputDistribution.CANCELLING, PACKED),
            createCases(BatchFixture.TWO_TYPES, 21, InputDistribution.CANCELLING, SKEWED),
            createCases(BatchFixture.SEVEN_TYPES, 32, InputDistribution.SATURATING, PACKED))
        .flatMap(List::stream)
        .toList();
  }

  private static List<KernelCase> createCases(
      BatchFixture fixture, int hiddenSize, InputDistribution distribution, BufferLayout layout) {
    return List.of(
        createMeanCase(fixture, hiddenSize, distribution, layout),
        createWeightedSumCase(fixture, hiddenSize, distribution, layout));
  }

  static KernelCase createMeanCase(
      BatchFixture fixture, int hiddenSize, InputDistribution distribution, BufferLayout layout) {
    return new KernelCase(
        "messages: means, " + fixture + ", hidden " + hiddenSize + ", " + distribution,
        layout,
        run -> {
          MessageKernels messages = run.backend.messages();
          SequenceBatch batch = fixture.createIndexedBatch(run);
          MatrixShape nodes = MatrixShape.ofNodes(batch, hiddenSize);
          MatrixShape pairs = MatrixShape.of(batch.getPairCount(), hiddenSize);
          MatrixInitializer values = distribution.createValues(run, hiddenSize);

          Matrix projections = run.createInOut(MatrixShape.ofNodes(batch, 2 * hiddenSize), values);
          Matrix incoming = run.createOutput(nodes);
          messages.incomingMean(batch, projections, incoming);
          messages.incomingMeanBackward(
              batch, projections, run.createInput(nodes, run.generator.createNormal(1)));
          run.recordNodes("incoming mean", batch, incoming);
          run.recordNodes("incoming mean's gradient", batch, projections);

          run.rewriteNodes(batch, projections, values);
          Matrix pooled = run.createOutput(pairs);
          messages.intervalMean(batch, projections, pooled);
          messages.intervalMeanBackward(
              batch, projections, run.createInput(pairs, run.generator.createNormal(1)));
          run.record("interval mean", pooled);
          run.recordNodes("interval mean's gradient", batch, projections);
        });
  }

  private static KernelCase createWeightedSumCase(
      BatchFixture fixture, int hiddenSize, InputDistribution distribution, BufferLayout layout) {
    return new KernelCase(
        "messages: weighted sum, " + fixture + ", hidden " + hiddenSize + ", " + distribution,
        layout,
        run -> {
          MessageKernels messages = run.backend.messages();
          SequenceBatch batch = fixture.createIndexedBatch(run);
          Matrix edgeGradient =
              run.createInOut(MatrixShape.ofPairColumn(batch), run.generator.createNormal(1));
          for (BatchStep step : selectSteps(batch, distribution.createEdges(run, batch))) {
            MatrixShape shape = MatrixShape.ofStep(step, hiddenSize);
            Matrix projections =
                run.createInOut(
                    MatrixShape.ofStep(step, 2 * hiddenSize),
                    distribution.createValues(run, hiddenSize));
            Matrix out = run.createOutput(shape);
            Matrix outGradient = run.createInput(shape, run.generator.createNormal(1));
            messages.weightedSum(step, projections, out);
            messages.weightedSumBackward(step, projections, outGradient, edgeGradient);
            run.record("sum in step " + step.index(), out);
            run.record("gradient in step " + step.index(), projections);
          }
          run.recordOffDiagonal("edge gradient", batch, edgeGradient);
        });
  }

  /** The first two steps, where most sequences run, and the last. */
  static List<BatchStep> selectSteps(SequenceBatch batch, Matrix edges) {
    int last = batch.getLayout().getStepCount() - 1;
    return IntStream.of(0, Math.min(1, last), last)
        .distinct()
        .mapToObj(index -> new BatchStep(batch, index, edges))
        .toList();
  }
}
