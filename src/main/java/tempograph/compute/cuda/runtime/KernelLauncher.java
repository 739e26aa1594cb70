package tempograph.compute.cuda.runtime;

import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphInstantiate;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuLaunchCooperativeKernel;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveBlocksPerMultiprocessor;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static tempograph.compute.cuda.runtime.CudaDriver.check;
import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/**
 * One GPU's queue of work. Kernels are launched on its stream, or added to the graph being
 * captured.
 */
public final class KernelLauncher implements AutoCloseable {
  /** Blocks per multiprocessor for a kernel that strides over its items. */
  private static final int STRIDING_BLOCKS = 16;

  public final GpuProperties properties;
  public final CudaOptions options;
  public final CudaContext context;
  public final ScratchRingBuffer scratch;
  public final CUstream stream;
  private final KernelModuleCache modules = new KernelModuleCache();
  private final MultiStreamCapture multiStreamCapture;
  private @Nullable GraphCapture capture;

  public KernelLauncher(GpuProperties properties, CudaOptions options) {
    this.properties = properties;
    this.options = options;
    context = new CudaContext(properties);
    scratch = new ScratchRingBuffer(context);
    stream = context.createStream();
    multiStreamCapture = new MultiStreamCapture(context, stream);
  }

  /** Fails if the driver cannot load the kernels for this GPU. */
  public void loadKernels() {
    context.makeCurrent();
    var _ = modules.getFunction("dense/runOperations", 0);
  }

  /**
   * How many such blocks of {@code kernel} the whole GPU runs at once, as the driver counts them.
   */
  public int countResidentBlocks(String kernel, LaunchConfig grid) {
    context.makeCurrent();
    CUfunction function = modules.getFunction(kernel, grid.sharedBytes());
    int[] blockCount = new int[1];
    check(
        cuOccupancyMaxActiveBlocksPerMultiprocessor(
            blockCount, function, grid.threadCount(), grid.sharedBytes()));
    return blockCount[0] * properties.multiprocessorCount();
  }

  /** {@code grid} with no more blocks than run at once, for a kernel that loops over its items. */
  public LaunchConfig limitToResident(String kernel, LaunchConfig grid) {
    long blockCount = Math.min(grid.blockCount(), countResidentBlocks(kernel, grid));
    return LaunchConfig.of(blockCount, grid.threadCount()).withSharedBytes(grid.sharedBytes());
  }

  /** A grid for a kernel whose threads stride over {@code itemCount}. */
  public LaunchConfig createStridingGrid(long itemCount) {
    long maxThreadCount = (long) STRIDING_BLOCKS * properties.multiprocessorCount() * BLOCK_THREADS;
    return LaunchConfig.coverItems(Math.min(itemCount, maxThreadCount), BLOCK_THREADS);
  }

  /**
   * Queues {@code kernel}, named {@code family/name}, unless its grid is empty.
   *
   * @param values each a {@link StructArgument}, or see {@link KernelArgument#of}
   */
  public void launch(String kernel, LaunchConfig grid, Object... values) {
    if (grid.blockCount() == 0 || grid.layerCount() == 0) {
      return;
    }
    context.makeCurrent();
    CUfunction function = modules.getFunction(kernel, grid.sharedBytes());
    var arguments = new ArrayList<KernelArgument>();
    var parameters = new Pointer[values.length];
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof StructArgument struct) {
        arguments.addAll(struct.getMembers());
        parameters[i] = Pointer.to(struct.getBytes());
      } else {
        arguments.add(KernelArgument.of(values[i]));
        parameters[i] = Pointer.to(arguments.getLast().bytes().array());
      }
    }
    Pointer pointers = Pointer.to(parameters);
    submit(
        kernel,
        arguments,
        grid.cooperative(),
        targetStream -> check(launchFunction(function, grid, targetStream, pointers)));
  }

  private static int launchFunction(
      CUfunction function, LaunchConfig grid, CUstream targetStream, Pointer arguments) {
    int blockCount = Math.toIntExact(grid.blockCount());
    int shared = grid.sharedBytes();
    return grid.cooperative()
        ? cuLaunchCooperativeKernel(
            function,
            blockCount,
            grid.layerCount(),
            1,
            grid.threadCount(),
            1,
            1,
            shared,
            targetStream,
            arguments)
        : cuLaunchKernel(
            function,
            blockCount,
            grid.layerCount(),
            1,
            grid.threadCount(),
            1,
            1,
            shared,
            targetStream,
            arguments,
            null);
  }

  /** Queues any work, such as a library's. See {@link GraphCapture#add}. */
  public void submit(
      String name, List<KernelArgument> arguments, boolean exclusive, Consumer<CUstream> work) {
    context.makeCurrent();
    if (capture == null) {
      work.accept(stream);
    } else {
      capture.add(name, arguments, exclusive, work);
    }
  }

  /** Captures {@code kernels} without running them. The caller destroys the graph. */
  CUgraphExec captureGraph(Runnable kernels) {
    return captureGraph(
        kernels,
        options.multiStream()
            ? multiStreamCapture::start
            : () -> (_, _, _, work) -> work.accept(stream));
  }

  CUgraphExec captureGraph(Runnable kernels, Supplier<GraphCapture> startCapture) {
    context.makeCurrent();
    check(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    CUgraph graph = new CUgraph();
    int endResult;
    try {
      GraphCapture started = startCapture.get();
      capture = started;
      kernels.run();
      started.join();
    } finally {
      capture = null;
      endResult = cuStreamEndCapture(stream, graph);
    }
    check(endResult);
    CUgraphExec executable = new CUgraphExec();
    int result = cuGraphInstantiate(executable, graph, 0);
    cuGraphDestroy(graph);
    check(result);
    return executable;
  }

  void launchGraph(CUgraphExec graph) {
    context.makeCurrent();
    check(cuGraphLaunch(graph, stream));
  }

  public void synchronize() {
    context.makeCurrent();
    check(cuStreamSynchronize(stream));
  }

  @Override
  public void close() {
    context.free(List.of());
    modules.close();
    context.close();
  }
}
