package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;
import static tempograph.compute.check.BufferLayout.STRIDED;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.RecurrenceKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Cases for {@link RecurrenceKernels}, each forward and backward. */
final class RecurrenceCases {
  private RecurrenceCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createGruCase(0, 64, InputDistribution.PLAIN, PACKED),
        createGruCase(7, 1, InputDistribution.PLAIN, PACKED),
        createGruCase(1, 128, InputDistribution.PLAIN, PACKED),
        createGruCase(63, 21, InputDistribution.PLAIN, SKEWED),
        createGruCase(65, 64, InputDistribution.SATURATING, STRIDED),
        createGruCase(7, 65, InputDistribution.SATURATING, SKEWED),
        createGatedGruCase(BatchFixture.ONE_TYPE, 21, InputDistribution.PLAIN, PACKED),
        createGatedGruCase(BatchFixture.TWO_TYPES, 1, InputDistribution.PLAIN, STRIDED),
        createGatedGruCase(BatchFixture.FIVE_TYPES, 64, InputDistribution.PLAIN, STRIDED),
        createGatedGruCase(BatchFixture.SEVEN_TYPES, 21, InputDistribution.SATURATING, SKEWED),
        createGatedGruCase(
            BatchFixture.THIRTY_THREE_TYPES, 128, InputDistribution.SATURATING, PACKED),
        createScanCase(BatchFixture.NO_EVENTS, 64, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.ONE_TYPE, 64, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.TWO_TYPES, 1, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.FIVE_TYPES, 64, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.SEVEN_TYPES, 21, InputDistribution.PLAIN, SKEWED),
        createScanCase(BatchFixture.SEVEN_TYPES, 48, InputDistribution.PLAIN, STRIDED),
        createScanCase(BatchFixture.TWENTY_TYPES, 64, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.THIRTY_THREE_TYPES, 32, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.SIXTY_FIVE_TYPES, 16, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.LONG_SEQUENCES, 16, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.MANY_SEQUENCES, 32, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.RELOADED, 128, InputDistribution.PLAIN, PACKED),
        createScanCase(BatchFixture.TINY, 64, InputDistribution.PLAIN, SKEWED),
        createScanCase(BatchFixture.RELOADED, 64, InputDistribution.CANCELLING, PACKED),
        createScanCase(BatchFixture.TINY, 32, InputDistribution.SATURATING, PACKED));
  }

  static KernelCase createGruCase(
      int rowCount, int hiddenSize, InputDistribution distribution, BufferLayout layout) {
    return new KernelCase(
        "recurrence: gru " + rowCount + " x " + hiddenSize + ", " + distribution,
        layout,
        run -> checkGruStep(run, MatrixShape.of(rowCount, hiddenSize), distribution, null, null));
  }

  private static KernelCase createGatedGruCase(
      BatchFixture fixture, int hiddenSize, InputDistribution distribution, BufferLayout layout) {
    return new KernelCase(
        "recurrence: gru under a graph, "
            + fixture
            + ", hidden "
            + hiddenSize
            + ", "
            + distribution,
        layout,
        run -> {
          SequenceBatch batch = fixture.createIndexedBatch(run);
          Matrix edgeGradient =
              run.createInOut(MatrixShape.ofPairColumn(batch), run.generator.createNormal(1));
          for (BatchStep step :
              MessageCases.selectSteps(batch, distribution.createEdges(run, batch))) {
            checkGruStep(
                run, MatrixShape.ofStep(step, hiddenSize), distribution, step, edgeGradient);
          }
          run.recordOffDiagonal("edge gradient", batch, edgeGradient);
        });
  }

  private static void checkGruStep(
      KernelCaseRun run,
      MatrixShape state,
      InputDistribution distribution,
      @Nullable BatchStep step,
      @Nullable Matrix edgeGradient) {
    RecurrenceKernels recurrence = run.backend.recurrence();
    String suffix = step == null ? "" : " in step " + step.index();
    int hiddenSize = state.columnCount();
    Matrix gates =
        run.createInOut(
            MatrixShape.of(state.rowCount(), 4 * hiddenSize),
            distribution.createValues(run, hiddenSize));
    Matrix previous = run.createInput(state, run.generator.createNormal(0.5));
    Matrix next = run.createOutput(state);
    recurrence.gru(gates, previous, next, step);
    run.record("recalled" + suffix, gates.columns(0, hiddenSize));
    run.record("gates" + suffix, gates.columns(hiddenSize, 3 * hiddenSize));
    run.record("next" + suffix, next);

    Matrix stateGradient = run.createInOut(state, run.generator.createNormal(1));
    recurrence.gruBackward(gates, previous, stateGradient, step, edgeGradient);
    run.record("gate gradient" + suffix, gates);
    run.record("state gradient" + suffix, stateGradient);
  }

  static KernelCase createScanCase(
      BatchFixture fixture, int hiddenSize, InputDistribution distribution, BufferLayout layout) {
    return new KernelCase(
        "recurrence: scan, " + fixture + ", hidden " + hiddenSize + ", " + distribution,
        layout,
        run -> {
          RecurrenceKernels recurrence = run.backend.recurrence();
          SequenceBatch batch = fixture.createIndexedBatch(run);
          DecoderScanBuffers scan = createScanBuffers(run, batch, hiddenSize, distribution);
          Matrix onState = createWeights(run, 5, hiddenSize);
          Matrix onMessages = createWeights(run, 3, hiddenSize);
          recurrence.scan(
              scan, run.createOperand(onState, true), run.createOperand(onMessages, true));
          run.recordNodes("states", batch, scan.states());
          run.record("halves", scan.getProjections().firstRows(MatrixShape.countUsedNodes(batch)));
          run.record("gates", scan.getGates().firstRows(MatrixShape.countUsedNodes(batch)));

          Matrix edgeGradient =
              run.createInOut(MatrixShape.ofPairColumn(batch), run.generator.createNormal(1));
          run.rewriteNodes(batch, scan.states(), run.generator.createNormal(1));
          recurrence.scanBackward(
              scan,
              run.createOperand(onState, false),
              run.createOperand(onMessages, false),
              edgeGradient);
          // The weights' gradients need these two after the backward pass.
          run.recordNodes("messages", batch, scan.messages());
          run.recordNodes("previous", batch, scan.previousStates());
          run.recordNodes("halves' gradient", batch, scan.getProjections());
          run.recordNodes("gate gradient", batch, scan.getGates());
          run.recordOffDiagonal("edge gradient", batch, edgeGradient);
        });
  }

  static DecoderScanBuffers createScanBuffers(
      KernelCaseRun run, SequenceBatch batch, int hiddenSize, InputDistribution distribution) {
    MatrixShape state = MatrixShape.ofNodes(batch, hiddenSize);
    MatrixInitializer generated = distribution.createValues(run, hiddenSize);
    MatrixInitializer plain = run.generator.createNormal(1);
    // Only the gates saturate. Huge messages would magnify TF32's rounding up to its tolerance.
    int plainColumns = distribution == InputDistribution.SATURATING ? 3 * hiddenSize : 0;
    MatrixInitializer preactivations =
        (row, column) -> (column < plainColumns ? plain : generated).getValue(row, column);
    return new DecoderScanBuffers(
        batch,
        distribution.createEdges(run, batch),
        run.createInOut(MatrixShape.ofNodes(batch, 6 * hiddenSize), preactivations),
        run.createOutput(state),
        run.createOutput(state),
        run.createOutput(state),
        run.createOutput(
            MatrixShape.of(
                batch.getSequenceCount() * batch.getConstants().typeCount(), hiddenSize)));
  }

  /** Weights of the size that training starts with, for {@code blockCount} blocks of columns. */
  static Matrix createWeights(KernelCaseRun run, int blockCount, int hiddenSize) {
    MatrixShape shape = MatrixShape.of(blockCount * hiddenSize, hiddenSize);
    return run.createInput(shape, run.generator.createNormal(0.6 / Math.sqrt(hiddenSize)));
  }
}
