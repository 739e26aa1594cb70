// The dense kernels of the series model, as VariationalKernels.java defines them.
#include "stack.cuh"

namespace {

// A block computes a square tile of a product, in FRAGMENTS x FRAGMENTS tensor core fragments.
constexpr int FRAGMENT_SIZE = 8, FRAGMENT_DEPTH = 4, FRAGMENTS = 4, TILE_SIZE = FRAGMENTS * FRAGMENT_SIZE;

// A warp loads this many fragments along the depth before it multiplies them, to hide the latency.
constexpr int DEPTH_UNROLL = 4, DEPTH_STEP = DEPTH_UNROLL * FRAGMENT_DEPTH;

}  // namespace

KERNEL(BLOCK_THREADS, 1, copyStack, BatchedMatrix source, BatchedMatrix target) {
  DoubleMatrix from = source.matrix(), to = target.matrix();
  for (long index = getGridThread(); index < source.size(); index += getGridThreadCount()) {
    Cell cell = getCell(index, source.columns);
    to(cell.row, cell.column) = from(cell.row, cell.column);
  }
}

KERNEL(BLOCK_THREADS, 1, clearStack, BatchedMatrix target) {
  DoubleMatrix values = target.matrix();
  for (long index = getGridThread(); index < target.size(); index += getGridThreadCount()) {
    Cell cell = getCell(index, target.columns);
    values(cell.row, cell.column) = 0;
  }
}

KERNEL(BLOCK_THREADS, 1, extrapolate, BatchedMatrix means, BatchedMatrix previousMeans, BatchedMatrix momenta) {
  DoubleMatrix mean = means.matrix(), previousMean = previousMeans.matrix();
  double momentum = *momenta.values();
  for (long index = getGridThread(); index < means.size(); index += getGridThreadCount()) {
    Cell cell = getCell(index, mean.columns);
    double current = mean(cell.row, cell.column), previous = previousMean(cell.row, cell.column);
    mean(cell.row, cell.column) = momentum < 0 ? previous : current + momentum * (current - previous);
    previousMean(cell.row, cell.column) = momentum < 0 ? previous : current;
  }
}

// A thread walks from one entry of the first rows down its diagonal, and down the mirrored one.
KERNEL(BLOCK_THREADS, 1, extendMoments, BatchedMatrix allMoments, int seriesCount, BatchedMatrix terms) {
  DoubleMatrix moments = allMoments.matrix(), ends = terms.matrix();
  int width = moments.columns;
  for (long index = getGridThread(); index < static_cast<long>(seriesCount) * width; index += getGridThreadCount()) {
    Cell cell = getCell(index, width);
    bool mirrored = cell.column >= seriesCount;
    double sum = moments(cell.row, cell.column);
    if (mirrored) moments(cell.column, cell.row) = sum;
    for (int row = cell.row, column = cell.column; column + seriesCount < width;) {
      sum += ends(0, row) * ends(0, column) - ends(1, row) * ends(1, column);
      row += seriesCount, column += seriesCount;
      moments(row, column) = sum;
      if (mirrored) moments(column, row) = sum;
    }
  }
}

// The warps of a block split the depth, and load their fragments directly from global memory. Shared
// memory holds each warp's partial tile, and these are summed in a fixed order.
KERNEL(BLOCK_THREADS, 1, multiplyStacks, double scale, BatchedMatrix lefts, int transposed, BatchedMatrix rights,
       int accumulates, BatchedMatrix outs) {
  DoubleMatrix left = lefts.matrix(), right = rights.matrix(), out = outs.matrix();
  Cell tile = getCell(blockIdx.x, ceilDiv(out.columns, TILE_SIZE));
  int firstRow = tile.row * TILE_SIZE, firstColumn = tile.column * TILE_SIZE;
  int rowCount = min(out.rows - firstRow, TILE_SIZE), columnCount = min(out.columns - firstColumn, TILE_SIZE);
  int groupId = getLane() / FRAGMENT_DEPTH, threadInGroup = getLane() % FRAGMENT_DEPTH,
      warpCount = blockDim.x / WARP_SIZE;
  long leftRowStride = transposed ? 1 : left.stride, leftDepthStride = transposed ? left.stride : 1;
  const double* leftValues = left.data + (firstRow + groupId) * leftRowStride;
  const double* rightValues = right.data + firstColumn + groupId;
  double sums[FRAGMENTS][FRAGMENTS][2] = {};
  for (int first = getWarp() * DEPTH_STEP; first < right.rows; first += warpCount * DEPTH_STEP) {
    double a[DEPTH_UNROLL][FRAGMENTS], b[DEPTH_UNROLL][FRAGMENTS];
#pragma unroll
    for (int step = 0; step < DEPTH_UNROLL; step++) {
      long k = first + step * FRAGMENT_DEPTH + threadInGroup;
#pragma unroll
      for (int i = 0; i < FRAGMENTS; i++) {
        int offset = i * FRAGMENT_SIZE;
        a[step][i] = k < right.rows && offset + groupId < rowCount
                         ? leftValues[k * leftDepthStride + offset * leftRowStride]
                         : 0;
        b[step][i] = k < right.rows && offset + groupId < columnCount ? rightValues[k * right.stride + offset] : 0;
      }
    }
#pragma unroll
    for (int i = 0; i < FRAGMENTS; i++) {
      if (i * FRAGMENT_SIZE >= rowCount) continue;
#pragma unroll
      for (int step = 0; step < DEPTH_UNROLL; step++) {
#pragma unroll
        for (int j = 0; j < FRAGMENTS; j++)
          multiplyDoubleFragments(sums[i][j][0], sums[i][j][1], a[step][i], b[step][j]);
      }
    }
  }
  double* partialTiles = dynamicShared<double>();
#pragma unroll
  for (int fragment = 0; fragment < FRAGMENTS * FRAGMENTS; fragment++) {
    int i = fragment / FRAGMENTS, j = fragment % FRAGMENTS;
    double* pair = partialTiles + (getWarp() * TILE_SIZE + i * FRAGMENT_SIZE + groupId) * TILE_SIZE +
                   j * FRAGMENT_SIZE + 2 * threadInGroup;
    pair[0] = sums[i][j][0], pair[1] = sums[i][j][1];
  }
  __syncthreads();
  // All loads of a batch of rows precede its stores, which may alias them.
  constexpr int ROW_BATCH = 8;
  for (int first = getWarp(); first < rowCount && getLane() < columnCount; first += ROW_BATCH * warpCount) {
    double previous[ROW_BATCH];
#pragma unroll
    for (int i = 0; i < ROW_BATCH; i++) {
      int row = first + i * warpCount;
      previous[i] = accumulates && row < rowCount ? out(firstRow + row, firstColumn + getLane()) : 0;
    }
#pragma unroll
    for (int i = 0; i < ROW_BATCH; i++) {
      int row = first + i * warpCount;
      if (row >= rowCount) continue;
      double sum = 0;
      for (int part = 0; part < warpCount; part++)
        sum += partialTiles[(part * TILE_SIZE + row) * TILE_SIZE + getLane()];
      out(firstRow + row, firstColumn + getLane()) = scale * sum + previous[i];
    }
  }
}
