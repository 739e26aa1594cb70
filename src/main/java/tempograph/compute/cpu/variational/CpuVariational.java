package tempograph.compute.cpu.variational;

import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.cpu.loops.DoubleLoops;
import tempograph.compute.cpu.loops.VectorDoubleLoops;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.compute.kernel.variational.VariationalKernels;

/** A thread takes one fit at a time, which stays in its cache. Spare threads share the products. */
public record CpuVariational(int threads, boolean vectors) implements VariationalBackend {
  @Override
  public Plan plan(int fits, long bytes) {
    long heap = Runtime.getRuntime().maxMemory();
    if (bytes > heap) {
      throw new OutOfDeviceMemoryException(CpuDevice.NAME, bytes);
    }
    // The other half of the heap is left to the data and the results.
    return new Plan(Math.clamp(heap / 2 / bytes, 1, Math.min(fits, threads)), 1);
  }

  @Override
  public VariationalKernels open(int fits, Plan plan) {
    DoubleLoops loops = vectors ? new VectorDoubleLoops() : new DoubleLoops();
    return new CpuVariationalKernels(loops, fits, threads / plan.queueCount());
  }
}
