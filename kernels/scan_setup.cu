// The preparation for scan_grid.cu.
#include "scan.cuh"

// Packs the weights for `channelGroupCount` channel groups, and zeroes the padding slots of the results and the
// gradients of the edges.
KERNEL(BLOCK_THREADS, 1, prepareScan, SCAN_PARAMETERS, ScanWeights weights, float* packed, int channelGroupCount,
       int isFp32) {
  for (long index = getGridThread(); index < channelGroupCount * channelGroupCount * SQUARES * 2 * WARP_SIZE;
       index += getGridThreadCount()) {
    int inside = index % (2 * WARP_SIZE), block = index / (2 * WARP_SIZE);
    int depth = block / SQUARES % channelGroupCount * TILE_WIDTH + inside % TILE_WIDTH,
        column = block / SQUARES / channelGroupCount * TILE_WIDTH + inside / TILE_WIDTH;
    float weight = weights.getSquare(block % SQUARES).get(depth, column);
    packed[index] = isFp32 ? weight : roundToTf32(weight);
  }
  clearPadding({SCAN_ARGUMENTS, false}, weights.backward);
  if (weights.backward)
    clearRowsFrom({edgeGradients, channelGroupCount, batch.getPairCount(), batch.getPairCount()}, 0);
}
