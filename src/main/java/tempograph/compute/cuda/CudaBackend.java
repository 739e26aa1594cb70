package tempograph.compute.cuda;

import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static tempograph.compute.cuda.runtime.CudaDriver.check;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import jcuda.Pointer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.cuda.dense.Cublas;
import tempograph.compute.cuda.dense.CudaDense;
import tempograph.compute.cuda.inference.CudaInference;
import tempograph.compute.cuda.runtime.AsyncUploader;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.KernelProfiler;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.BaselineKernels;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.DeviceProfile.KernelTime;
import tempograph.compute.kernel.EdgeKernels;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.OptimiserKernels;
import tempograph.compute.kernel.RecurrenceKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.InferenceKernels;

/** The kernels of one GPU. */
public final class CudaBackend implements Backend, AutoCloseable {
  /** Padded sizes between one power of two and the next. Padding adds at most one part in this. */
  private static final int SIZES_PER_DOUBLING = 16;

  private static final int MIN_SIZE_STEP = 32;

  public final KernelLauncher gpu;
  public final AsyncUploader uploader;
  public final @Nullable Cublas cublas;
  private final CudaDense dense;
  private final MicroBatchLimits microBatchLimits;
  private @Nullable KernelProfiler profiler;

  CudaBackend(KernelLauncher gpu) {
    this.gpu = gpu;
    uploader = new AsyncUploader(gpu);
    cublas = gpu.options.cublas() ? new Cublas(gpu) : null;
    dense = new CudaDense(gpu, cublas);
    microBatchLimits = new MicroBatchLimits(Integer.MAX_VALUE, computeActivationLimit(gpu));
  }

  /**
   * Leaves memory for weights, indices and scratch. The limit is the total memory divided by a
   * power of two, because micro-batch boundaries affect rounding, and free memory varies between
   * runs.
   */
  private static long computeActivationLimit(KernelLauncher gpu) {
    long availableBytes = gpu.context.getFreeBytes() / 5 * 3;
    long bytes = gpu.properties.totalBytes() / 2;
    while (bytes > availableBytes) {
      bytes /= 2;
    }
    return bytes;
  }

  @Override
  public DeviceArena memory() {
    return new CudaArena(this);
  }

  @Override
  public void write(float[] values, Matrix target) {
    upload(target, bytes -> bytes.asFloatBuffer().put(values, 0, (int) target.size()));
  }

  /** Sets {@code target} to the row-major bytes that {@code fill} writes. */
  public void upload(Matrix target, Consumer<ByteBuffer> fill) {
    if (target.size() > 0) {
      uploader.upload(
          Math.toIntExact(target.size() * Float.BYTES),
          fill,
          staging ->
              dense.copy(
                  CudaBuffer.createMatrix(gpu.context, staging, target.rows(), target.columns()),
                  target));
    }
  }

  @Override
  public float[] read(Matrix source) {
    float[] values = new float[Math.toIntExact(source.size())];
    Matrix packed = source;
    if (!source.contiguous()) {
      packed = gpu.scratch.allocateMatrix(source.rows(), source.columns());
      dense.copy(source, packed);
    }
    synchronize();
    if (values.length > 0) {
      DeviceMemoryRegion region = DeviceMemoryRegion.of(packed);
      check(cuMemcpyDtoH(Pointer.to(values), region.toPointer(), region.bytes()));
    }
    return values;
  }

  @Override
  public void synchronize() {
    gpu.synchronize();
  }

  @Override
  public DenseKernels dense() {
    return dense;
  }

  @Override
  public MessageKernels messages() {
    return new CudaMessages(gpu);
  }

  @Override
  public RecurrenceKernels recurrence() {
    return new CudaRecurrence(gpu);
  }

  @Override
  public EdgeKernels edges() {
    return new CudaEdges(gpu);
  }

  @Override
  public LikelihoodKernels likelihood() {
    return new CudaLikelihood(gpu, dense);
  }

  @Override
  public LossKernels losses() {
    return new CudaLosses(gpu);
  }

  @Override
  public OptimiserKernels optimiser() {
    return new CudaOptimiser(gpu);
  }

  @Override
  public InferenceKernels inference() {
    return new CudaInference(this);
  }

  @Override
  public Optional<BaselineKernels> findBaselineKernels() {
    return Optional.of(new BaselineKernels(new CudaTransformer(gpu), new CudaMonotone(gpu)));
  }

  @Override
  public MicroBatchLimits getMicroBatchLimits() {
    return microBatchLimits;
  }

  @Override
  public int countPaddedSlots(int stepCount) {
    int step = Math.max(Integer.highestOneBit(stepCount) / SIZES_PER_DOUBLING, MIN_SIZE_STEP);
    return Math.multiplyExact(Math.ceilDiv(stepCount, step), step);
  }

  @Nullable KernelProfiler getProfiler() {
    return profiler;
  }

  List<KernelTime> timeKernels(Runnable work) {
    KernelProfiler newProfiler = new KernelProfiler(gpu.stream);
    profiler = newProfiler;
    try {
      work.run();
    } finally {
      profiler = null;
    }
    return newProfiler.getKernelTimes();
  }

  @Override
  public void close() {
    uploader.close();
    if (cublas != null) {
      cublas.close();
    }
  }
}
