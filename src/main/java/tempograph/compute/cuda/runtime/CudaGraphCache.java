package tempograph.compute.cuda.runtime;

import static jcuda.driver.JCudaDriver.cuGraphExecDestroy;

import java.util.HashMap;
import java.util.Map;
import jcuda.driver.CUgraphExec;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/**
 * A CUDA graph per shape. The first call launches the kernels directly, which loads them and sizes
 * the scratch buffer; neither is allowed during capture. The host captures the graph while the
 * device runs those kernels.
 */
public final class CudaGraphCache implements AutoCloseable {
  private final KernelLauncher gpu;
  private final Map<Object, CUgraphExec> graphs = new HashMap<>();

  public CudaGraphCache(KernelLauncher gpu) {
    this.gpu = gpu;
  }

  public void replay(Object shape, Runnable kernels, @Nullable KernelProfiler profiler) {
    CUgraphExec graph = graphs.get(shape);
    if (graph == null) {
      kernels.run();
      graphs.put(shape, gpu.captureGraph(kernels));
    } else if (profiler == null) {
      gpu.launchGraph(graph);
    } else {
      CUgraphExec timed = gpu.captureGraph(kernels, () -> profiler);
      gpu.launchGraph(timed);
      gpu.synchronize();
      profiler.collectTimes();
      cuGraphExecDestroy(timed);
    }
  }

  /** The driver frees a graph that is still running once it ends. */
  @Override
  public void close() {
    graphs.values().forEach(JCudaDriver::cuGraphExecDestroy);
    graphs.clear();
  }
}
