package tempograph.compute.tornado;

import static tempograph.compute.tornado.Float8Math.padToWidth;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import tempograph.compute.cpu.inference.CpuInference;
import tempograph.compute.kernel.Backend;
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

/** The event models' kernels on one device. Calls wait in a queue until a result is needed. */
final class TornadoBackend implements Backend, AutoCloseable {
  private final WorkGroupScheduler scheduler;
  private final CommandQueue queue;
  private final LikelihoodKernels likelihood;

  TornadoBackend(TornadoDeviceConfig config) {
    scheduler = new WorkGroupScheduler(config);
    queue = scheduler.queue;
    likelihood = new TornadoLikelihood(scheduler);
  }

  @Override
  public DeviceArena memory() {
    return new Arena();
  }

  @Override
  public void write(float[] values, Matrix target) {
    queue.write(MemorySegment.ofArray(values), target);
  }

  @Override
  public float[] read(Matrix source) {
    float[] values = new float[(int) source.size()];
    queue.read(source, MemorySegment.ofArray(values));
    synchronize();
    return values;
  }

  @Override
  public void synchronize() {
    queue.flush();
  }

  @Override
  public DenseKernels dense() {
    return new TornadoDense(scheduler);
  }

  @Override
  public MessageKernels messages() {
    return new TornadoMessages(scheduler);
  }

  @Override
  public RecurrenceKernels recurrence() {
    return new TornadoRecurrence(this, scheduler);
  }

  @Override
  public EdgeKernels edges() {
    return new TornadoEdges(scheduler);
  }

  @Override
  public LikelihoodKernels likelihood() {
    return likelihood;
  }

  @Override
  public LossKernels losses() {
    return new TornadoLosses(scheduler);
  }

  @Override
  public InferenceKernels inference() {
    return CpuInference.createForReadBack(this);
  }

  @Override
  public OptimiserKernels optimiser() {
    return new TornadoOptimiser(scheduler);
  }

  /** The rest of the heap is for the weights and for scratch, which can exceed the activations. */
  @Override
  public MicroBatchLimits getMicroBatchLimits() {
    return new MicroBatchLimits(1 << 16, (long) queue.heap.getSize() * Float.BYTES / 6);
  }

  /** The task graphs that have run. */
  long getExecutionCount() {
    return queue.getExecutionCount();
  }

  @Override
  public void close() {
    queue.close();
  }

  private final class Arena implements DeviceArena {
    private final List<Matrix> matrices = new ArrayList<>();

    @Override
    public Matrix allocateMatrix(int rowCount, int columnCount) {
      matrices.add(queue.allocate(rowCount, columnCount));
      return matrices.getLast();
    }

    @Override
    public GemmOperand createOperand(Matrix matrix, boolean transposed) {
      int rowCount = transposed ? matrix.columns() : matrix.rows();
      int columnCount = transposed ? matrix.rows() : matrix.columns();
      // With an odd number of cache lines in a row, a column does not map to only a few cache sets.
      int stride =
          (Math.ceilDiv(columnCount, DeviceHeapAllocator.ALIGNMENT) | 1)
              * DeviceHeapAllocator.ALIGNMENT;
      Matrix packed = allocateMatrix(rowCount, stride).columns(0, padToWidth(columnCount));
      return new TornadoDense.Packed(scheduler, matrix, transposed, packed);
    }

    @Override
    public SequenceBatch allocateBatch(
        DatasetConstants constants, int sequenceCount, int slotCount) {
      return new TornadoBatch(scheduler, this, constants, sequenceCount, slotCount);
    }

    /** Nothing depends on the shape, so nothing is captured. */
    @Override
    public void replay(Object shape, Runnable kernels) {
      kernels.run();
      synchronize();
    }

    @Override
    public void close() {
      queue.release(matrices);
      matrices.clear();
      synchronize();
    }
  }
}
