package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;

import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.OptimiserKernels;
import tempograph.compute.kernel.dense.Matrix;

/** Launches adam.cu. */
record CudaOptimiser(KernelLauncher gpu) implements OptimiserKernels {
  @Override
  public void adam(Matrix state, int tailStart, Matrix settings) {
    LaunchConfig grid = gpu.createStridingGrid(state.columns());
    DeviceMemoryRegion parts = gpu.scratch.allocate(grid.blockCount() * Double.BYTES);
    gpu.launch("adam/sumSquares", grid, reads(state), writes(parts));
    gpu.launch("adam/adam", grid, writes(state), tailStart, readsValues(settings), reads(parts));
  }
}
