package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.KernelArgument.writesValues;

import java.util.List;
import java.util.stream.Stream;
import tempograph.compute.Precision;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.cuda.runtime.StructArgument;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;

/** One direction of the scan, in one or two launches. It picks scan_block.cu where that fits. */
final class FusedScan {
  private static final int TILE_WIDTH = 8;
  private static final int TILE_ROWS = 16;
  private static final int SQUARES = 8;

  /** The bytes of weights for one group of output channels and one group of input channels. */
  private static final int WEIGHT_BYTES = SQUARES * TILE_WIDTH * TILE_WIDTH * Float.BYTES;

  private static final int MAX_BLOCK_CHANNEL_GROUPS = 8;
  private static final int COLUMN_PARTS = 8;
  private static final int ONE_TILE_STAGES = 4;
  private static final int TWO_TILE_STAGES = 3;
  private static final int PADDING_FLOATS = 4;
  private static final int GRID_SCAN_THREADS = 512;
  private static final int EXCHANGE_ARRAYS = 10;
  private static final int MAX_SPAN = 4;

  /** The time of a step with two tiles, relative to one. */
  private static final double TWO_TILE_STEP_COST = 1.8;

  /** Shared memory reduces the L1 cache, which the product's tiles also need. */
  private static final int MAX_SHARED_BYTES = 128 << 10;

  private final KernelLauncher gpu;
  private final DecoderScanBuffers scan;
  private final boolean backward;
  private final int typeCount;
  private final int tileCount;
  private final boolean paired;
  private final boolean usesBlockScan;
  private final int channelGroupCount;
  private final DeviceMemoryRegion weights;
  private final DeviceMemoryRegion exchange;
  private final Matrix edgeGradients;

  FusedScan(KernelLauncher gpu, DecoderScanBuffers scan, boolean backward) {
    this.gpu = gpu;
    this.scan = scan;
    this.backward = backward;
    typeCount = scan.batch().getConstants().typeCount();
    tileCount = Math.ceilDiv(scan.batch().getSequenceCount() * typeCount, TILE_ROWS);
    paired =
        scan.hidden() % 2 == 0
            && Stream.of(
                    scan.preactivations(), scan.messages(), scan.previousStates(), scan.states())
                .allMatch(matrix -> matrix.offset() % 2 == 0 && matrix.stride() % 2 == 0);
    int blockChannelGroups =
        scan.hidden() <= MAX_BLOCK_CHANNEL_GROUPS * TILE_WIDTH / 2
            ? MAX_BLOCK_CHANNEL_GROUPS / 2
            : MAX_BLOCK_CHANNEL_GROUPS;
    usesBlockScan =
        typeCount <= TILE_ROWS
            && scan.hidden() <= blockChannelGroups * TILE_WIDTH
            && Stream.of(
                    scan.preactivations(), scan.messages(), scan.previousStates(), scan.states())
                .allMatch(CudaBuffer::hasVectorRows);
    channelGroupCount =
        usesBlockScan ? blockChannelGroups : Math.ceilDiv(scan.hidden(), TILE_WIDTH);
    long weightBytes =
        usesBlockScan ? 0 : (long) channelGroupCount * channelGroupCount * WEIGHT_BYTES;
    long arrayBytes = (long) tileCount * TILE_ROWS * channelGroupCount * TILE_WIDTH * Float.BYTES;
    long exchangeBytes = usesBlockScan ? 0 : EXCHANGE_ARRAYS * arrayBytes;
    int edgeRows = backward ? channelGroupCount : 0;
    long edgeBytes = (long) edgeRows * scan.batch().getPairCount() * Float.BYTES;
    DeviceMemoryRegion scratch = gpu.scratch.allocate(weightBytes + exchangeBytes + edgeBytes);
    weights = scratch.slice(0, weightBytes);
    exchange = scratch.slice(weightBytes, exchangeBytes);
    DeviceMemoryRegion edges = scratch.slice(weightBytes + exchangeBytes, edgeBytes);
    edgeGradients =
        CudaBuffer.createMatrix(gpu.context, edges, edgeRows, scan.batch().getPairCount());
  }

  /** After a backward run, each channel group's part of the edges' gradient, a row each. */
  Matrix getEdgeGradients() {
    return edgeGradients;
  }

  void run(GemmOperand onState, GemmOperand onMessages) {
    List<Object> arguments =
        List.of(
            CudaBatch.reads(scan.batch()),
            readsValues(scan.edges()),
            writes(scan.preactivations()),
            backward ? reads(scan.messages()) : writes(scan.messages()),
            backward ? reads(scan.previousStates()) : writes(scan.previousStates()),
            writes(scan.states()),
            writesValues(edgeGradients));
    var operands =
        new StructArgument()
            .add(reads(onState.matrix()), reads(onMessages.matrix()))
            .add(onState.transposed(), onMessages.transposed(), scan.hidden(), backward);
    if (usesBlockScan) {
      runInBlocks(arguments, operands);
    } else {
      boolean isFp32 = gpu.options.precision() == Precision.FP32;
      gpu.launch(
          "scan_setup/prepareScan",
          gpu.createStridingGrid(
              Math.max(weights.bytes() / Float.BYTES, scan.states().size() / 16)),
          concat(arguments, operands, writes(weights), channelGroupCount, isFp32));
      runOnGrid(arguments);
    }
  }

  private static Object[] concat(List<Object> first, Object... rest) {
    return Stream.concat(first.stream(), Stream.of(rest)).toArray();
  }

  /** Takes two tiles for few types too, if a batch that exceeds the resident blocks ends sooner. */
  private void runInBlocks(List<Object> arguments, StructArgument operands) {
    boolean usesOneTile =
        typeCount <= TILE_WIDTH
            && countWaves(TILE_WIDTH) <= TWO_TILE_STEP_COST * countWaves(TILE_ROWS);
    int columnCount = usesOneTile ? TILE_WIDTH : TILE_ROWS;
    gpu.launch(
        getBlockKernelName(columnCount),
        createBlockGrid(columnCount),
        concat(arguments, operands, countSequencesPerBlock(columnCount)));
  }

  private long countWaves(int columnCount) {
    LaunchConfig grid = createBlockGrid(columnCount);
    return Math.ceilDiv(
        grid.blockCount(), gpu.countResidentBlocks(getBlockKernelName(columnCount), grid));
  }

  /** Sequences share a block only once every multiprocessor has one. */
  private int countSequencesPerBlock(int columnCount) {
    return Math.min(
        Math.ceilDiv(scan.batch().getSequenceCount(), gpu.properties.multiprocessorCount()),
        columnCount / typeCount);
  }

  private LaunchConfig createBlockGrid(int columnCount) {
    int stageCount = columnCount == TILE_WIDTH ? ONE_TILE_STAGES : TWO_TILE_STAGES;
    int columnFloats = COLUMN_PARTS * channelGroupCount * TILE_WIDTH + PADDING_FLOATS;
    int edgeRowFloats = 2 * columnCount + PADDING_FLOATS;
    return LaunchConfig.of(
            Math.ceilDiv(scan.batch().getSequenceCount(), countSequencesPerBlock(columnCount)),
            channelGroupCount * LaunchConfig.WARP_SIZE)
        .withSharedBytes(columnCount * (stageCount * columnFloats + edgeRowFloats) * Float.BYTES);
  }

  private String getBlockKernelName(int columnCount) {
    return getKernelName("scan_block", channelGroupCount * TILE_WIDTH + "x" + columnCount);
  }

  private void runOnGrid(List<Object> arguments) {
    int multiprocessorCount = gpu.properties.multiprocessorCount();
    int spanCapacity =
        Math.min(gpu.properties.sharedBytes(), MAX_SHARED_BYTES)
            / (channelGroupCount * WEIGHT_BYTES);
    int maxSpan = Integer.highestOneBit(Math.min(channelGroupCount, MAX_SPAN));
    int residentSpan = Integer.highestOneBit(Math.min(spanCapacity, maxSpan));
    boolean cachesWeights = (long) residentSpan * multiprocessorCount >= channelGroupCount;
    int span = cachesWeights ? residentSpan : maxSpan;
    int spanCount = Math.min(Math.ceilDiv(channelGroupCount, span), multiprocessorCount);
    int blocksPerSpan = Math.min(multiprocessorCount / spanCount, tileCount);
    var partition =
        new StructArgument()
            .add(
                span,
                channelGroupCount,
                tileCount,
                spanCount,
                blocksPerSpan,
                cachesWeights,
                Integer.numberOfTrailingZeros(span))
            .add(exchange.bytes() / EXCHANGE_ARRAYS / Float.BYTES);
    LaunchConfig grid =
        LaunchConfig.of((long) spanCount * blocksPerSpan, GRID_SCAN_THREADS)
            .withSharedBytes(cachesWeights ? span * channelGroupCount * WEIGHT_BYTES : 0)
            .asCooperative();
    gpu.launch(
        getKernelName("scan_grid", "Grid"),
        grid,
        concat(arguments, reads(weights), writes(exchange), partition, paired));
  }

  private String getKernelName(String family, String variant) {
    return gpu.options.getVariantName(family + (backward ? "/scanBackward" : "/scan") + variant);
  }
}
