package tempograph.compute.cuda.runtime;

import java.util.List;
import java.util.function.Consumer;
import jcuda.driver.CUstream;

/** Assigns work to streams during the capture of a CUDA graph. */
interface GraphCapture {
  /**
   * Calls {@code work} with the stream on which to enqueue.
   *
   * @param exclusive whether no other work may run concurrently
   */
  void add(String name, List<KernelArgument> arguments, boolean exclusive, Consumer<CUstream> work);

  /** Makes the origin stream wait for all others. */
  default void join() {}
}
