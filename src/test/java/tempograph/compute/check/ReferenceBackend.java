package tempograph.compute.check;

import static tempograph.compute.check.Doubles.fill;
import static tempograph.compute.check.Doubles.get;

import java.util.Optional;
import tempograph.compute.cpu.inference.CpuInference;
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

/** The kernels as plain loops in double precision. It shares no arithmetic with any backend. */
public class ReferenceBackend implements Backend {
  @Override
  public DeviceArena memory() {
    return new DeviceArena() {
      @Override
      public Matrix allocateMatrix(int rowCount, int columnCount) {
        return Doubles.createMatrix(rowCount, columnCount);
      }

      @Override
      public GemmOperand createOperand(Matrix matrix, boolean transposed) {
        return new ReferenceDense.Snapshot(matrix, transposed);
      }

      @Override
      public SequenceBatch allocateBatch(
          DatasetConstants constants, int sequenceCount, int slotCount) {
        return new ReferenceBatch(constants, sequenceCount, slotCount);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void write(float[] values, Matrix target) {
    fill(target, (row, column) -> values[row * target.columns() + column]);
  }

  @Override
  public float[] read(Matrix source) {
    float[] values = new float[(int) source.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) get(source, i);
    }
    return values;
  }

  @Override
  public void synchronize() {}

  @Override
  public DenseKernels dense() {
    return new ReferenceDense();
  }

  @Override
  public MessageKernels messages() {
    return new ReferenceMessages();
  }

  @Override
  public RecurrenceKernels recurrence() {
    return new ReferenceRecurrence(this);
  }

  @Override
  public EdgeKernels edges() {
    return new ReferenceEdges();
  }

  @Override
  public LikelihoodKernels likelihood() {
    return new ReferenceLikelihood();
  }

  @Override
  public LossKernels losses() {
    return new ReferenceLosses();
  }

  @Override
  public InferenceKernels inference() {
    return CpuInference.createForReadBack(this);
  }

  @Override
  public OptimiserKernels optimiser() {
    return new ReferenceOptimiser();
  }

  @Override
  public Optional<BaselineKernels> findBaselineKernels() {
    return Optional.of(new BaselineKernels(new ReferenceTransformer(), new ReferenceMonotone()));
  }

  @Override
  public MicroBatchLimits getMicroBatchLimits() {
    return new MicroBatchLimits(64, 1 << 26);
  }
}
