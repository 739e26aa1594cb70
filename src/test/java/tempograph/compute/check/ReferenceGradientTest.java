package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.Doubles.duplicate;
import static tempograph.compute.check.Doubles.fill;
import static tempograph.compute.check.Doubles.get;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.EdgeKernels.Logits;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.LossKernels.Loss;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.dense.Activation;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** The reference's backward kernels against central differences of its forward ones. */
class ReferenceGradientTest {
  private static final int HIDDEN_SIZE = 2;
  private static final double STEP_SIZE = 1e-6;

  private final Backend backend = new ReferenceBackend();
  private final KernelCaseRun run = new KernelCaseRun(backend, backend.memory(), PACKED, 1);
  private final SequenceBatch batch = BatchFixture.SEVEN_TYPES.createIndexedBatch(run);
  private final Matrix edges = InputDistribution.PLAIN.createEdges(run, batch);
  private final Matrix edgeGradient = createZeros(batch.getPairCount(), 1);

  @ParameterizedTest
  @EnumSource
  void denseLayer(Activation activation) {
    DenseKernels dense = backend.dense();
    Matrix input = createNormal(5, 3);
    Matrix inner = createNormal(4, 3);
    Matrix bias = createNormal(1, 4);
    Matrix outer = createNormal(2, 4);
    Matrix hidden = createZeros(5, 4);
    Matrix outGradient = createNormal(5, 2);
    DoubleSupplier loss =
        () -> {
          Matrix out = createZeros(5, 2);
          dense.multiply(input, run.createOperand(inner, true), bias, activation, hidden);
          dense.multiply(hidden, run.createOperand(outer, true), null, IDENTITY, out);
          return dot(out, outGradient);
        };
    Matrix innerGradient = createZeros(4, 3);
    Matrix biasGradient = createZeros(1, 4);
    dense.multiply(input, run.createOperand(inner, true), bias, activation, hidden);
    dense.multiplyBySlope(outGradient, run.createOperand(outer, false), activation, hidden);
    dense.addTransposedProduct(hidden, input, innerGradient);
    dense.addRows(hidden, biasGradient);
    assertGradient(loss, inner, innerGradient);
    assertGradient(loss, bias, biasGradient);
  }

  @ParameterizedTest
  @CsvSource({"CATEGORY,5", "SQUARE,1", "GOMPERTZ,1", "GOMPERTZ,2"})
  void rowLosses(Loss loss, int columnCount) {
    Matrix outputs = createNormal(20, columnCount);
    Matrix targets = createZeros(20, LossKernels.TARGET_COLUMNS);
    Doubles.fill(targets, LossCases.generateTargets(run, columnCount));
    Matrix gradient = Doubles.duplicate(outputs);
    backend.losses().computeGradient(loss, gradient, targets);
    assertGradient(() -> ReferenceLosses.computeTotal(loss, outputs, targets), outputs, gradient);
  }

  @Test
  void incomingMean() {
    MessageKernels messages = backend.messages();
    assertMean(batch.getNodeCount(), messages::incomingMean, messages::incomingMeanBackward);
  }

  @Test
  void intervalMean() {
    MessageKernels messages = backend.messages();
    assertMean(batch.getPairCount(), messages::intervalMean, messages::intervalMeanBackward);
  }

  private interface MeanKernel {
    void run(SequenceBatch batch, Matrix projections, Matrix other);
  }

  private void assertMean(int rowCount, MeanKernel forward, MeanKernel backward) {
    Matrix projections = createNormal(batch.getNodeCount(), 2 * HIDDEN_SIZE);
    Matrix outGradient = createNormal(rowCount, HIDDEN_SIZE);
    DoubleSupplier loss =
        () -> {
          Matrix out = createZeros(rowCount, HIDDEN_SIZE);
          forward.run(batch, projections, out);
          return dot(out, outGradient);
        };
    Matrix gradient = duplicate(projections);
    backward.run(batch, gradient, outGradient);
    assertGradient(loss, projections, gradient);
  }

  /** The scan is made of the weighted sum and the GRU, so this covers both. */
  @Test
  void scan() {
    DecoderScanBuffers scan =
        RecurrenceCases.createScanBuffers(run, batch, HIDDEN_SIZE, InputDistribution.PLAIN);
    Matrix work = duplicate(scan.preactivations());
    Matrix onState = createNormal(5 * HIDDEN_SIZE, HIDDEN_SIZE);
    Matrix onMessages = createNormal(3 * HIDDEN_SIZE, HIDDEN_SIZE);
    Matrix stateGradient = createNormal(batch.getNodeCount(), HIDDEN_SIZE);
    Runnable forward =
        () -> {
          backend.dense().copy(work, scan.preactivations());
          backend
              .recurrence()
              .scan(scan, run.createOperand(onState, true), run.createOperand(onMessages, true));
        };
    DoubleSupplier loss =
        () -> {
          forward.run();
          return dot(scan.states(), stateGradient);
        };
    forward.run();
    backend.dense().copy(stateGradient, scan.states());
    backend
        .recurrence()
        .scanBackward(
            scan,
            run.createOperand(onState, false),
            run.createOperand(onMessages, false),
            edgeGradient);
    assertGradient(loss, work, duplicate(scan.preactivations()));
    assertEdgeGradient(loss, scan.edges());
  }

  @Test
  void sample() {
    double sparsity = 0.3;
    Logits logits =
        new Logits(createNormal(batch.getPairCount(), 1), createNormal(batch.getPairCount(), 1));
    Matrix bias = createNormal(batch.getPairCount() / batch.getSequenceCount(), 1);
    Matrix noise = createNormal(batch.getPairCount(), 1);
    Matrix toEdges = createNormal(batch.getPairCount(), 1);
    Matrix sampled = createZeros(batch.getPairCount(), 1);
    Matrix costs = createZeros(batch.getConstants().intervalCount() * batch.getSequenceCount(), 2);
    Matrix toCosts = createMatrix(costs.rows(), 2, (_, column) -> column == 0 ? 1 : sparsity);
    Supplier<Logits> copyLogits =
        () -> new Logits(duplicate(logits.prior()), duplicate(logits.posterior()));
    DoubleSupplier loss =
        () -> {
          backend.edges().sample(batch, copyLogits.get(), bias, noise, sampled, costs);
          return dot(costs, toCosts) + dot(sampled, toEdges);
        };
    Logits gradient = copyLogits.get();
    Matrix biasGradient = createZeros(bias.rows(), 1);
    Matrix sparsityValue = createMatrix(1, 1, (_, _) -> sparsity);
    backend.edges().sample(batch, gradient, bias, noise, sampled, costs);
    backend.edges().sampleBackward(batch, gradient, sampled, toEdges, sparsityValue, biasGradient);
    assertGradient(loss, logits.prior(), gradient.prior());
    assertGradient(loss, logits.posterior(), gradient.posterior());
    assertGradient(loss, bias, biasGradient);
  }

  @ParameterizedTest
  @EnumSource
  void likelihood(Clocks clocks) {
    Matrix mixtures = createNormal(batch.getNodeCount(), 3 * 2);
    Matrix terms = createZeros(batch.getNodeCount(), 1);
    Matrix toTerms = createMatrix(batch.getNodeCount(), 1, (_, _) -> -1);
    DoubleSupplier loss =
        () -> {
          backend.likelihood().score(batch, clocks, mixtures, edges, terms);
          return dot(terms, toTerms);
        };
    Matrix gradient = duplicate(mixtures);
    backend.likelihood().scoreWithGradient(batch, clocks, gradient, edges, terms, edgeGradient);
    assertGradient(loss, mixtures, gradient);
    assertEdgeGradient(loss, edges);
  }

  private void assertGradient(DoubleSupplier loss, Matrix input, Matrix gradient) {
    assertDerivatives(loss, input, gradient, run.generator.createNormal(1));
  }

  private void assertEdgeGradient(DoubleSupplier loss, Matrix input) {
    assertDerivatives(
        loss, input, edgeGradient, run.generator.createNormal(1).withDiagonal(batch, 0));
  }

  /** An error in any one value changes the slope along a random direction. */
  private static void assertDerivatives(
      DoubleSupplier loss, Matrix input, Matrix gradient, MatrixInitializer directions) {
    Matrix start = duplicate(input);
    for (int round = 0; round < 3; round++) {
      Matrix direction = createMatrix(input.rows(), input.columns(), directions);
      DoubleUnaryOperator lossAt =
          distance -> {
            fill(
                input,
                (row, column) -> get(start, row, column) + distance * get(direction, row, column));
            return loss.getAsDouble();
          };
      double slope =
          (lossAt.applyAsDouble(STEP_SIZE) - lossAt.applyAsDouble(-STEP_SIZE)) / (2 * STEP_SIZE);
      assertThat(dot(gradient, direction)).isCloseTo(slope, within(1e-6 * (1 + Math.abs(slope))));
    }
    fill(input, (row, column) -> get(start, row, column));
  }

  private static double dot(Matrix left, Matrix right) {
    return IntStream.range(0, (int) left.size())
        .mapToDouble(index -> get(left, index) * get(right, index))
        .sum();
  }

  private Matrix createNormal(int rowCount, int columnCount) {
    return createMatrix(rowCount, columnCount, run.generator.createNormal(1));
  }

  private static Matrix createZeros(int rowCount, int columnCount) {
    return createMatrix(rowCount, columnCount, (_, _) -> 0);
  }

  private static Matrix createMatrix(int rowCount, int columnCount, MatrixInitializer values) {
    Matrix matrix = Doubles.createMatrix(rowCount, columnCount);
    fill(matrix, values);
    return matrix;
  }
}
