package tempograph.compute.cpu;

import java.util.List;
import java.util.Optional;
import tempograph.compute.cpu.inference.CpuInference;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.BaselineKernels;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.EdgeKernels;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.OptimiserKernels;
import tempograph.compute.kernel.RecurrenceKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.InferenceKernels;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** The kernels of one CPU thread. They run within their calls. */
public final class CpuBackend implements Backend {
  /** Enough rows to fill the tiles of a scan step; more would push a pass out of the cache. */
  private static final int ROWS_PER_STEP = 5;

  private final LoopSet loops;
  private final long bytes;
  private final DenseKernels dense;
  private final MessageKernels messages;
  private final RecurrenceKernels recurrence;
  private final EdgeKernels edges = new CpuEdges();
  private final LikelihoodKernels likelihood;
  private final OptimiserKernels optimiser;
  private final InferenceKernels inference;

  CpuBackend(LoopSet loops, long bytes) {
    this.loops = loops;
    this.bytes = bytes;
    dense = new CpuDense(loops);
    messages = new CpuMessages(loops, dense);
    recurrence = new CpuRecurrence(loops, this);
    likelihood = new CpuLikelihood(loops, dense);
    optimiser = new CpuOptimiser(loops);
    inference = new CpuInference(this, List.of(loops));
  }

  @Override
  public DeviceArena memory() {
    return new DeviceArena() {
      @Override
      public Matrix allocateMatrix(int rows, int columns) {
        return HeapBuffer.matrix(rows, columns);
      }

      @Override
      public GemmOperand createOperand(Matrix matrix, boolean transposed) {
        return new PackedOperand(matrix, transposed, loops.tiles().width());
      }

      @Override
      public SequenceBatch allocateBatch(DatasetConstants scale, int sequences, int slots) {
        return new CpuBatch(scale, sequences, slots);
      }

      @Override
      public void close() {
        // The garbage collector frees the heap.
      }
    };
  }

  @Override
  public void write(float[] values, Matrix target) {
    dense.copy(HeapBuffer.wrap(values, target.rows(), target.columns()), target);
  }

  @Override
  public float[] read(Matrix source) {
    float[] values = HeapBuffer.allocate(source.size());
    dense.copy(source, HeapBuffer.wrap(values, source.rows(), source.columns()));
    return values;
  }

  @Override
  public void synchronize() {
    // Nothing is ever queued.
  }

  @Override
  public DenseKernels dense() {
    return dense;
  }

  @Override
  public MessageKernels messages() {
    return messages;
  }

  @Override
  public RecurrenceKernels recurrence() {
    return recurrence;
  }

  @Override
  public EdgeKernels edges() {
    return edges;
  }

  @Override
  public LikelihoodKernels likelihood() {
    return likelihood;
  }

  @Override
  public LossKernels losses() {
    return new CpuLosses();
  }

  @Override
  public OptimiserKernels optimiser() {
    return optimiser;
  }

  @Override
  public InferenceKernels inference() {
    return inference;
  }

  @Override
  public Optional<BaselineKernels> findBaselineKernels() {
    return Optional.of(
        new BaselineKernels(new CpuTransformer(loops, dense), new CpuMonotone(loops.elements())));
  }

  @Override
  public MicroBatchLimits getMicroBatchLimits() {
    return new MicroBatchLimits(ROWS_PER_STEP, bytes);
  }
}
