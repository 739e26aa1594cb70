package tempograph.compute.cuda.dense;

import static jcuda.driver.JCudaDriver.cuMemcpyPeerAsync;
import static tempograph.compute.cuda.dense.DenseOperation.Mode.ACCUMULATE;
import static tempograph.compute.cuda.dense.DenseOperation.Mode.ASSIGN;
import static tempograph.compute.cuda.runtime.CudaDriver.check;
import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Precision;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.CudaContext;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.dense.Activation;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.LayerGradient;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.dense.NodeNetwork;

/** Launches products.cu, and chooses among the other dense kernels. */
public final class CudaDense implements DenseKernels {
  private static final int BLOCK_ROWS = 128;
  private static final int STRIP_COLUMNS = 64;
  private static final int STRIP_THREADS = 128;
  private static final int PANEL_DEPTH = 32;
  private static final int DEPTH_PADDING = 8;

  /** A longer sum of rows is divided among blocks, which takes a second launch. */
  private static final int MAX_SUM_DEPTH = 512;

  private final KernelLauncher gpu;
  private final @Nullable Cublas cublas;

  /** The operations that {@link #runBatched} has collected and not yet launched. */
  private final List<DenseOperation> pending = new ArrayList<>();

  private boolean isBatching;

  public CudaDense(KernelLauncher gpu, @Nullable Cublas cublas) {
    this.gpu = gpu;
    this.cublas = cublas;
  }

  @Override
  public void runBatched(Runnable calls) {
    isBatching = true;
    try {
      calls.run();
      flush();
    } finally {
      isBatching = false;
      pending.clear();
    }
  }

  private void submit(DenseOperation operation) {
    pending.add(operation);
    if (!isBatching) {
      flush();
    }
  }

  private void flush() {
    List<DenseOperation> operations = List.copyOf(pending);
    pending.clear();
    DenseOperation.runAll(gpu, operations);
  }

  @Override
  public void multiply(
      Matrix left, GemmOperand right, @Nullable Matrix addend, Activation activation, Matrix out) {
    GemmOperands product = new GemmOperands(left, false, right.matrix(), right.transposed());
    boolean plain = activation == IDENTITY && (addend == null || addend.equals(out));
    if (isBatching && plain) {
      submit(DenseOperation.multiply(addend == null ? ASSIGN : ACCUMULATE, product, out));
    } else if (cublas != null && plain && product.getDepth() > 0) {
      cublas.multiply(product, addend != null, out);
    } else {
      launchProduct(product, addend, activation, false, out);
    }
  }

  @Override
  public void multiplyBySlope(
      Matrix left, GemmOperand right, Activation activation, Matrix values) {
    GemmOperands product = new GemmOperands(left, false, right.matrix(), right.transposed());
    launchProduct(product, null, activation, true, values);
  }

  /** Takes blocks of two strips of columns where they waste none and still fill the GPU. */
  private void launchProduct(
      GemmOperands product,
      @Nullable Matrix addend,
      Activation activation,
      boolean byDerivative,
      Matrix out) {
    flush();
    String name = product.rightTransposed() ? "products/productByTranspose" : "products/product";
    LaunchConfig wideGrid = getProductGrid(out, 2);
    boolean wide =
        gpu.options.precision() == Precision.TF32
            && Math.ceilDiv(out.columns(), STRIP_COLUMNS) % 2 == 0
            && wideGrid.blockCount()
                >= gpu.countResidentBlocks(gpu.options.getVariantName(name + "Wide"), wideGrid);

    gpu.launch(
        gpu.options.getVariantName(wide ? name + "Wide" : name),
        wide ? wideGrid : getProductGrid(out, 1),
        reads(product.left()),
        reads(product.right()),
        addend == null ? KernelArgument.NO_MATRIX : reads(addend),
        writes(out),
        getActivationCode(activation),
        byDerivative);
  }

  /** The value of {@code enum Activation} in products.cu. */
  private static int getActivationCode(Activation activation) {
    return switch (activation) {
      case IDENTITY -> 0;
      case ELU -> 1;
      case RELU -> 2;
    };
  }

  /** The shared memory is two stages of both panels, in their widest layout. */
  private static LaunchConfig getProductGrid(Matrix out, int stripCount) {
    int blockColumns = stripCount * STRIP_COLUMNS;
    long blockCount =
        (long) Math.ceilDiv(out.rows(), BLOCK_ROWS) * Math.ceilDiv(out.columns(), blockColumns);
    return LaunchConfig.of(blockCount, stripCount * STRIP_THREADS)
        .withSharedBytes(
            2 * (BLOCK_ROWS + blockColumns) * (PANEL_DEPTH + DEPTH_PADDING) * Float.BYTES);
  }

  @Override
  public void addTransposedProduct(Matrix left, Matrix right, Matrix out) {
    GemmOperands product = new GemmOperands(left, true, right, false);
    if (isBatching) {
      submit(DenseOperation.multiply(ACCUMULATE, product, out));
    } else if (cublas != null && product.getDepth() > 0) {
      cublas.multiply(product, true, out);
    } else {
      CudaLayerGradients.add(gpu, List.of(new LayerGradient(right, left, out, null)));
    }
  }

  @Override
  public void addLayerGradients(List<LayerGradient> layers) {
    if (isBatching || cublas != null) {
      DenseKernels.super.addLayerGradients(layers);
    } else {
      CudaLayerGradients.add(gpu, layers);
    }
  }

  @Override
  public void applyNodeNetwork(NodeNetwork network, NodeNetwork.Buffers buffers) {
    var fused = new CudaNodeNetwork(gpu, network, buffers);
    if (fused.isSupported()) {
      flush();
      fused.launchForward();
    } else {
      network.applyByLayer(buffers);
    }
  }

  @Override
  public void applyNodeNetworkBackward(NodeNetwork network, NodeNetwork.Buffers buffers) {
    var fused = new CudaNodeNetwork(gpu, network, buffers);
    if (fused.isSupported()) {
      flush();
      fused.launchBackward();
    } else {
      network.applyBackwardByLayer(buffers);
    }
  }

  @Override
  public void addRows(Matrix source, Matrix sums) {
    if (source.size() == 0) {
      return;
    }
    int partCount = Math.ceilDiv(Math.ceilDiv(source.rows(), sums.rows()), MAX_SUM_DEPTH);
    if (partCount == 1 || isBatching) {
      submit(DenseOperation.sumRows(ACCUMULATE, source, sums));
    } else {
      Matrix parts = gpu.scratch.allocateMatrix(partCount * sums.rows(), sums.columns());
      submit(DenseOperation.sumRows(ASSIGN, source, parts));
      submit(DenseOperation.sumRows(ACCUMULATE, parts, sums));
    }
  }

  @Override
  public void copy(Matrix source, Matrix out) {
    if (out.size() > 0) {
      submit(DenseOperation.copy(copyIfRemote(source), out));
    }
  }

  /**
   * {@code source} itself, or a local copy if it is on another GPU, whose work must be finished.
   */
  private Matrix copyIfRemote(Matrix source) {
    CudaContext sourceContext = ((CudaBuffer) source.buffer()).context();
    if (sourceContext.equals(gpu.context)) {
      return source;
    }
    flush();
    DeviceMemoryRegion from = DeviceMemoryRegion.of(source);
    DeviceMemoryRegion to = gpu.scratch.allocate(from.bytes());
    gpu.context.makeCurrent();
    check(
        cuMemcpyPeerAsync(
            to.toPointer(),
            gpu.context.getHandle(),
            from.toPointer(),
            sourceContext.getHandle(),
            from.bytes(),
            gpu.stream));
    CudaBuffer buffer = new CudaBuffer(gpu.context, to.address());
    return new Matrix(buffer, 0, source.rows(), source.columns(), source.stride());
  }

  @Override
  public void clear(Matrix out) {
    submit(DenseOperation.clear(out));
  }
}
