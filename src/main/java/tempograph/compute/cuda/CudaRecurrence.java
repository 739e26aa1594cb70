package tempograph.compute.cuda;

import static tempograph.compute.cuda.dense.DenseOperation.Mode.ACCUMULATE;
import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.KernelArgument.writesValues;
import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Precision;
import tempograph.compute.cuda.dense.DenseOperation;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.cuda.runtime.StructArgument;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.GruSequence;
import tempograph.compute.kernel.RecurrenceKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;

/** Launches gru.cu, gru_sequence.cu and the scans. */
record CudaRecurrence(KernelLauncher gpu) implements RecurrenceKernels {
  private static final int SEQUENCE_THREADS = 256;
  private static final int SEQUENCE_MIN_CHANNELS = 32;
  private static final int SEQUENCE_MAX_CHANNELS = 128;
  private static final int FRAGMENT_SIZE = 16;

  @Override
  public void gru(Matrix gates, Matrix previous, Matrix next, @Nullable BatchStep step) {
    gpu.launch(
        "gru/gru",
        createRowGrid(gates),
        step == null ? CudaBatch.NONE : CudaBatch.reads(step.batch()),
        step == null ? 0 : step.index(),
        step == null ? KernelArgument.NULL : readsValues(step.edges()),
        writes(gates),
        reads(previous),
        writes(next));
  }

  @Override
  public void gruBackward(
      Matrix gates,
      Matrix previous,
      Matrix stateGradient,
      @Nullable BatchStep step,
      @Nullable Matrix edgeGradient) {
    gpu.launch(
        "gru/gruBackward",
        createRowGrid(gates),
        step == null ? CudaBatch.NONE : CudaBatch.reads(step.batch()),
        step == null ? 0 : step.index(),
        step == null ? KernelArgument.NULL : readsValues(step.edges()),
        writes(gates),
        reads(previous),
        writes(stateGradient),
        edgeGradient == null ? KernelArgument.NULL : writesValues(edgeGradient));
  }

  private static LaunchConfig createRowGrid(Matrix gates) {
    return LaunchConfig.coverItems((long) gates.rows() * WARP_SIZE, BLOCK_THREADS);
  }

  @Override
  public void runGruSequence(GruSequence sequence) {
    if (canFuse(sequence)) {
      launchSequence("gruSequence", sequence, writes(sequence.previousStates()), sequence.states());
    } else {
      sequence.runByStep(this);
    }
  }

  @Override
  public void runGruSequenceBackward(GruSequence sequence, Matrix stateGradient) {
    if (canFuse(sequence) && CudaBuffer.hasVectorRows(stateGradient)) {
      launchSequence(
          "gruSequenceBackward", sequence, reads(sequence.previousStates()), stateGradient);
    } else {
      sequence.runBackwardByStep(this, stateGradient);
    }
  }

  private boolean canFuse(GruSequence sequence) {
    return gpu.options.precision() == Precision.TF32
        && sequence.getHiddenSize() <= SEQUENCE_MAX_CHANNELS
        && getWeightBytes(sequence) <= gpu.properties.sharedBytes()
        && Stream.of(
                sequence.recurrentBias(),
                sequence.gates(),
                sequence.previousStates(),
                sequence.states())
            .allMatch(CudaBuffer::hasVectorRows);
  }

  private static int getChannelCount(GruSequence sequence) {
    return Math.max(Integer.highestOneBit(2 * sequence.getHiddenSize() - 1), SEQUENCE_MIN_CHANNELS);
  }

  private static int getWeightBytes(GruSequence sequence) {
    return 3 * getChannelCount(sequence) * getChannelCount(sequence) * Float.BYTES;
  }

  /**
   * Uses two warps per block where possible, so that both directions of a small batch run
   * concurrently.
   */
  private void launchSequence(
      String name, GruSequence sequence, KernelArgument previous, Matrix states) {
    String kernel = "gru_sequence/" + name + getChannelCount(sequence);
    int stepRows = states.rows() / sequence.stepCount();
    LaunchConfig grid =
        LaunchConfig.of(Math.ceilDiv(stepRows, 2 * FRAGMENT_SIZE), SEQUENCE_THREADS)
            .withSharedBytes(getWeightBytes(sequence));
    gpu.launch(
        kernel,
        gpu.limitToResident(kernel, grid),
        new StructArgument()
            .add(reads(sequence.fromState().getWeight()), reads(sequence.recurrentBias()))
            .add(writes(sequence.gates()), previous, writes(states))
            .add(sequence.stepCount(), sequence.reversed()));
  }

  @Override
  public void scan(DecoderScanBuffers scan, GemmOperand fromState, GemmOperand fromMessages) {
    new FusedScan(gpu, scan, false).run(fromState, fromMessages);
  }

  @Override
  public void scanBackward(
      DecoderScanBuffers scan, GemmOperand toState, GemmOperand toMessages, Matrix edgeGradient) {
    FusedScan fused = new FusedScan(gpu, scan, true);
    fused.run(toState, toMessages);
    Matrix sums = edgeGradient.reshape(1, scan.batch().getPairCount());
    DenseOperation.runAll(
        gpu, List.of(DenseOperation.sumRows(ACCUMULATE, fused.getEdgeGradients(), sums)));
  }
}
