package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.KernelArgument.writesValues;
import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.SMALL_BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.MessageKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Launches messages.cu. */
record CudaMessages(KernelLauncher gpu) implements MessageKernels {
  private static final int SLOTS_PER_BLOCK = 4;
  private static final int PAIR_TILE_SIZE = 5;

  /** A block's work: four slots, all types, and {@code width} channels, a power of two. */
  private record BlockTile(int typeCount, int hiddenSize, int width) {
    /** Three planes of this many items fill the 48 KB of shared memory available without opt-in. */
    private static final int MAX_ITEMS = 1024;

    static BlockTile of(SequenceBatch batch, Matrix projections) {
      int typeCount = batch.getConstants().typeCount();
      int hiddenSize = projections.columns() / 2;
      int width = Integer.highestOneBit(Math.clamp(MAX_ITEMS / typeCount, 1, WARP_SIZE));
      return new BlockTile(
          typeCount, hiddenSize, Math.min(width, Integer.highestOneBit(2 * hiddenSize - 1)));
    }

    int getWidthBits() {
      return Integer.numberOfTrailingZeros(width);
    }

    LaunchConfig createGrid(long blockCount, int planeCount) {
      int itemCount = typeCount * width;
      int itemsPerThread = Math.ceilDiv(itemCount, BLOCK_THREADS);
      return LaunchConfig.of(
              blockCount,
              LaunchConfig.roundToWarps(Math.ceilDiv(itemCount, itemsPerThread), BLOCK_THREADS))
          .withLayers(Math.ceilDiv(hiddenSize, width))
          .withSharedBytes(planeCount * itemCount * SLOTS_PER_BLOCK * Float.BYTES);
    }

    LaunchConfig createSlotGrid(Matrix nodes, int planeCount) {
      return createGrid(Math.ceilDiv(nodes.rows() / typeCount, SLOTS_PER_BLOCK), planeCount);
    }
  }

  @Override
  public void incomingMean(SequenceBatch batch, Matrix projections, Matrix out) {
    BlockTile tile = BlockTile.of(batch, projections);
    gpu.launch(
        "messages/incomingMean",
        tile.createSlotGrid(projections, 2),
        CudaBatch.reads(batch),
        reads(projections),
        writes(out),
        tile.getWidthBits());
  }

  @Override
  public void incomingMeanBackward(SequenceBatch batch, Matrix projections, Matrix outGradient) {
    BlockTile tile = BlockTile.of(batch, projections);
    gpu.launch(
        "messages/incomingMeanBackward",
        tile.createSlotGrid(projections, 3),
        CudaBatch.reads(batch),
        writes(projections),
        reads(outGradient),
        tile.getWidthBits());
  }

  @Override
  public void intervalMean(SequenceBatch batch, Matrix projections, Matrix out) {
    long tilesPerSide = Math.ceilDiv(batch.getConstants().typeCount(), PAIR_TILE_SIZE);
    gpu.launch(
        "messages/intervalMean",
        LaunchConfig.coverItems(
            countGraphs(batch) * tilesPerSide * tilesPerSide * out.columns(), SMALL_BLOCK_THREADS),
        CudaBatch.reads(batch),
        reads(projections),
        writes(out));
  }

  @Override
  public void intervalMeanBackward(SequenceBatch batch, Matrix projections, Matrix outGradient) {
    BlockTile tile = BlockTile.of(batch, projections);
    int blocksPerGraph =
        (int)
            Math.ceilDiv(
                batch.getLayout().getSlotCount(), 2 * SLOTS_PER_BLOCK * countGraphs(batch));
    gpu.launch(
        "messages/intervalMeanBackward",
        tile.createGrid(countGraphs(batch) * blocksPerGraph, 2),
        CudaBatch.reads(batch),
        writes(projections),
        reads(outGradient),
        tile.getWidthBits(),
        blocksPerGraph);
  }

  private static long countGraphs(SequenceBatch batch) {
    return (long) batch.getConstants().intervalCount() * batch.getSequenceCount();
  }

  @Override
  public void weightedSum(BatchStep step, Matrix projections, Matrix out) {
    BlockTile tile = BlockTile.of(step.batch(), projections);
    gpu.launch(
        "messages/weightedSum",
        tile.createSlotGrid(projections, 2),
        CudaBatch.reads(step.batch()),
        step.index(),
        readsValues(step.edges()),
        reads(projections),
        writes(out),
        tile.getWidthBits());
  }

  @Override
  public void weightedSumBackward(
      BatchStep step, Matrix projections, Matrix outGradient, Matrix edgeGradient) {
    BlockTile tile = BlockTile.of(step.batch(), projections);
    gpu.launch(
        "messages/weightedSumEdgeGradient",
        LaunchConfig.coverItems(
            (long) projections.rows() * tile.typeCount * WARP_SIZE, SMALL_BLOCK_THREADS),
        CudaBatch.reads(step.batch()),
        step.index(),
        reads(projections),
        reads(outGradient),
        writesValues(edgeGradient));
    gpu.launch(
        "messages/weightedSumBackward",
        tile.createSlotGrid(projections, 3),
        CudaBatch.reads(step.batch()),
        step.index(),
        readsValues(step.edges()),
        writes(projections),
        reads(outGradient),
        tile.getWidthBits());
  }
}
