package tempograph.compute.cuda;

import java.util.ArrayList;
import java.util.List;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.CudaContext;
import tempograph.compute.cuda.runtime.CudaGraphCache;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Allocations on a GPU, and the graphs that use them. */
public final class CudaArena implements DeviceArena {
  private final CudaBackend backend;
  private final CudaContext context;
  private final List<DeviceMemoryRegion> regions = new ArrayList<>();
  private final CudaGraphCache graphCache;

  /** Products read the matrix in place, transposed or not. */
  private record UnpackedOperand(Matrix matrix, boolean transposed) implements GemmOperand {
    @Override
    public void refresh() {}
  }

  public CudaArena(CudaBackend backend) {
    this.backend = backend;
    context = backend.gpu.context;
    graphCache = new CudaGraphCache(backend.gpu);
  }

  public DeviceMemoryRegion allocate(long bytes) {
    regions.add(context.allocate(bytes));
    return regions.getLast();
  }

  @Override
  public Matrix allocateMatrix(int rowCount, int columnCount) {
    return CudaBuffer.createMatrix(
        context, allocate((long) rowCount * columnCount * Float.BYTES), rowCount, columnCount);
  }

  @Override
  public GemmOperand createOperand(Matrix matrix, boolean transposed) {
    return new UnpackedOperand(matrix, transposed);
  }

  @Override
  public SequenceBatch allocateBatch(DatasetConstants constants, int sequenceCount, int slotCount) {
    return new CudaBatch(backend, this, constants, sequenceCount, slotCount);
  }

  @Override
  public void replay(Object shape, Runnable kernels) {
    graphCache.replay(shape, kernels, backend.getProfiler());
  }

  @Override
  public void close() {
    context.free(regions);
    regions.clear();
    graphCache.close();
  }
}
