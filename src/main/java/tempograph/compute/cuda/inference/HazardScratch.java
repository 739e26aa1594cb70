package tempograph.compute.cuda.inference;

import static tempograph.compute.cuda.runtime.LaunchConfig.SMALL_BLOCK_THREADS;
import static tempograph.compute.kernel.LikelihoodKernels.usesEdges;

import java.nio.ByteBuffer;
import tempograph.compute.Clocks;
import tempograph.compute.cuda.CudaArena;
import tempograph.compute.cuda.CudaBackend;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.sequence.DatasetConstants;

/**
 * The {@code HazardModel} of hazards.cuh: a model's constants, and scratch memory for each warp.
 */
final class HazardScratch {
  private static final int MODEL_BYTES = 48;
  private static final int WARPS_PER_BLOCK = SMALL_BLOCK_THREADS / LaunchConfig.WARP_SIZE;
  private static final int BLOCKS_PER_MULTIPROCESSOR = 4;

  /** The scratch takes at most this fraction of the activation memory limit. */
  private static final int MEMORY_DIVISOR = 8;

  final KernelArgument argument;
  private final int maxBlockCount;

  /**
   * Allocates for launches of at most {@code maxTaskCount} tasks.
   *
   * @param spareFloatsPerType sizes what {@code getSpareFloats} returns
   */
  HazardScratch(
      CudaBackend backend,
      CudaArena arena,
      DatasetConstants constants,
      Clocks clocks,
      int componentCount,
      int spareFloatsPerType,
      int maxTaskCount) {
    long typeCount = constants.typeCount();
    long termCount = typeCount * (typeCount + 1) / 2;
    long bytesPerWarp =
        DeviceMemoryRegion.alignUp(
            typeCount * (28 + 4L * spareFloatsPerType) + termCount * (28 + 12L * componentCount));
    maxBlockCount =
        Math.clamp(
            backend.getMicroBatchLimits().bytes()
                / MEMORY_DIVISOR
                / (WARPS_PER_BLOCK * bytesPerWarp),
            1,
            Math.min(
                BLOCKS_PER_MULTIPROCESSOR * backend.gpu.properties.multiprocessorCount(),
                Math.ceilDiv(maxTaskCount, WARPS_PER_BLOCK)));
    DeviceMemoryRegion scratch = arena.allocate(maxBlockCount * bytesPerWarp * WARPS_PER_BLOCK);
    ByteBuffer bytes = KernelArgument.allocateStruct(MODEL_BYTES);
    bytes.putDouble(constants.logMean()).putDouble(constants.logStd());
    bytes.putLong(scratch.address()).putLong(bytesPerWarp);
    bytes.putInt(constants.typeCount()).putInt(componentCount).putInt(usesEdges(clocks) ? 1 : 0);
    argument = new KernelArgument(bytes, scratch, true);
  }

  /** A grid whose warps stride over {@code taskCount} tasks. */
  LaunchConfig createGrid(int taskCount) {
    return LaunchConfig.of(
        Math.min(Math.ceilDiv(taskCount, WARPS_PER_BLOCK), maxBlockCount), SMALL_BLOCK_THREADS);
  }
}
