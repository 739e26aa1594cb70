// out = epilogue(left * right + addend), for any strides and sizes.
//
// The model's products have many rows and little depth, so they are memory-bound. A warp takes 32 x 64 values. A block
// takes 128 rows of one such strip of columns, or of two, which reads less from L2. The blocks on an SM each keep two
// panels of depth 32 in flight.
#include "tile.cuh"

namespace {

constexpr int STRIP_THREADS = 128, BLOCK_ROWS = 128, STRIP_COLUMNS = 64, PANEL_DEPTH = 32, DEPTH_PADDING = 8;
constexpr int WARP_ROWS = 32, ROW_TILES = WARP_ROWS / TILE_ROWS, COLUMN_TILES = STRIP_COLUMNS / TILE_WIDTH;

enum Activation { IDENTITY, ELU, RELU };

// EXTENT rows of the left operand, or columns of the right one, laid out as they are in memory.
template <int THREADS, int EXTENT, bool DEPTH_CONTIGUOUS>
struct alignas(16) Panel {
  static constexpr int ROWS = DEPTH_CONTIGUOUS ? EXTENT : PANEL_DEPTH;
  static constexpr int COLUMNS = DEPTH_CONTIGUOUS ? PANEL_DEPTH : EXTENT;
  // Either padding spreads a warp's operand over all banks.
  float values[ROWS][COLUMNS + (DEPTH_CONTIGUOUS ? DEPTH_PADDING : 4)];

  DEVICE float2 loadDepthPair(int index, int depth) const {
    if (DEPTH_CONTIGUOUS) return *reinterpret_cast<const float2*>(&values[index][depth]);
    return {values[depth][index], values[depth + 1][index]};
  }

  DEVICE void startLoad(const Matrix& source, int index, int depth) {
    int row = DEPTH_CONTIGUOUS ? index : depth, column = DEPTH_CONTIGUOUS ? depth : index;
    if (source.isAlignedTo(4)) {
      startCopies<4>(source, row, column);
    } else {
      startCopies<1>(source, row, column);
    }
  }

  template <int FLOATS>
  DEVICE void startCopies(const Matrix& source, int firstRow, int firstColumn) {
    constexpr int THREADS_PER_ROW = COLUMNS / FLOATS, ROW_STEP = THREADS / THREADS_PER_ROW;
    int row = threadIdx.x / THREADS_PER_ROW, column = threadIdx.x % THREADS_PER_ROW * FLOATS;
    int bytes = 4 * max(0, min(FLOATS, source.columns - firstColumn - column));
    int rowsLeft = bytes > 0 ? source.rows - firstRow - row : 0;
    const float* from = &source(firstRow + row, firstColumn + column);
#pragma unroll 8
    for (int rowOffset = 0; rowOffset < ROWS;
         rowOffset += ROW_STEP, from += static_cast<long>(ROW_STEP) * source.stride) {
      bool inside = rowOffset < rowsLeft;
      startCopy<4 * FLOATS>(&values[row + rowOffset][column], inside ? from : source.data, inside ? bytes : 0);
    }
  }
};

template <int STRIPS, bool RIGHT_TRANSPOSED>
struct Stage {
  Panel<STRIPS * STRIP_THREADS, BLOCK_ROWS, true> left;
  Panel<STRIPS * STRIP_THREADS, STRIPS * STRIP_COLUMNS, RIGHT_TRANSPOSED> right;
};

using Sums = Tile[ROW_TILES][COLUMN_TILES];

DEVICE int getWarpRow() { return threadIdx.x % STRIP_THREADS / WARP_SIZE * WARP_ROWS; }
DEVICE int getWarpColumn() { return threadIdx.x / STRIP_THREADS * STRIP_COLUMNS; }
DEVICE int getRowInBlock(int tile, int half) {
  return getWarpRow() + tile * TILE_ROWS + half * TILE_WIDTH + getGroupId();
}

template <class Operands>
DEVICE void accumulateTf32(Sums& sums, const Operands& stage, int depth) {
  depth += 2 * getThreadInGroup();
  Tile left[ROW_TILES];
#pragma unroll
  for (int tile = 0; tile < ROW_TILES; tile++) {
    left[tile] = {{roundToTf32(stage.left.loadDepthPair(getRowInBlock(tile, 0), depth)),
                   roundToTf32(stage.left.loadDepthPair(getRowInBlock(tile, 1), depth))}};
  }
#pragma unroll
  for (int column = 0; column < COLUMN_TILES; column++) {
    float2 right = roundToTf32(stage.right.loadDepthPair(getWarpColumn() + column * TILE_WIDTH + getGroupId(), depth));
#pragma unroll
    for (int tile = 0; tile < ROW_TILES; tile++) {
      tensorMultiplyAdd(sums[tile][column], left[tile], right);
    }
  }
}

template <class Operands>
DEVICE void accumulateFp32(Sums& sums, const Operands& stage, int firstDepth) {
#pragma unroll 1
  for (int depth = firstDepth; depth < firstDepth + TILE_WIDTH; depth += 2) {
    float2 left[2 * ROW_TILES];
#pragma unroll
    for (int row = 0; row < 2 * ROW_TILES; row++) {
      left[row] = stage.left.loadDepthPair(getRowInBlock(row / 2, row % 2), depth);
    }
#pragma unroll
    for (int column = 0; column < COLUMN_TILES; column++) {
      float2 first = stage.right.loadDepthPair(getWarpColumn() + column * TILE_WIDTH + 2 * getThreadInGroup(), depth);
      float2 second =
          stage.right.loadDepthPair(getWarpColumn() + column * TILE_WIDTH + 2 * getThreadInGroup() + 1, depth);
#pragma unroll
      for (int row = 0; row < 2 * ROW_TILES; row++) {
        multiplyAddFp32(sums[row / 2][column].half[row % 2], left[row], first, second);
      }
    }
  }
}

// This lane's part of one row of a block.
struct RowSlice {
  float* start;
  int present;
  bool paired;

  DEVICE RowSlice(const Matrix& matrix, int row, int firstColumn, bool inside)
      : start(&matrix(row, firstColumn + getWarpColumn() + 2 * getThreadInGroup())),
        present(inside ? matrix.columns - firstColumn - getWarpColumn() - 2 * getThreadInGroup() : 0),
        paired(matrix.isAlignedTo(2) && matrix.columns % 2 == 0) {}

  // Nearly all slices are, and they need no test for each pair.
  DEVICE bool isWhole() const { return paired && present > (COLUMN_TILES - 1) * TILE_WIDTH; }

  DEVICE void load(float2 (&pairs)[COLUMN_TILES]) const {
    if (isWhole()) {
#pragma unroll
      for (int i = 0; i < COLUMN_TILES; i++) pairs[i] = loadPair(start + i * TILE_WIDTH, 2, true);
      return;
    }
#pragma unroll
    for (int i = 0; i < COLUMN_TILES; i++) pairs[i] = loadPair(start + i * TILE_WIDTH, present - i * TILE_WIDTH, false);
  }

  DEVICE void store(const float2 (&pairs)[COLUMN_TILES]) const {
    if (isWhole()) {
#pragma unroll
      for (int i = 0; i < COLUMN_TILES; i++) storePair(start + i * TILE_WIDTH, 2, true, pairs[i]);
      return;
    }
#pragma unroll
    for (int i = 0; i < COLUMN_TILES; i++) {
      storePair(start + i * TILE_WIDTH, present - i * TILE_WIDTH, paired, pairs[i]);
    }
  }
};

DEVICE void startFromAddend(Sums& sums, const Matrix& addend, int rows, Cell origin) {
#pragma unroll
  for (int i = 0; i < 2 * ROW_TILES; i++) {
    int row = origin.row + getRowInBlock(i / 2, i % 2);
    float2 pairs[COLUMN_TILES] = {};
    if (addend.rows > 0) RowSlice(addend, row % addend.rows, origin.column, row < rows).load(pairs);
#pragma unroll
    for (int column = 0; column < COLUMN_TILES; column++) {
      sums[i / 2][column].half[i % 2] = pairs[column];
    }
  }
}

// Stores function(sum, the value that it replaces), which is read only if READS_OUT.
template <bool READS_OUT, class Function>
DEVICE void storeSums(const Sums& sums, const Matrix& out, Cell origin, Function function) {
#pragma unroll
  for (int i = 0; i < 2 * ROW_TILES; i++) {
    int row = origin.row + getRowInBlock(i / 2, i % 2);
    RowSlice slice(out, row, origin.column, row < out.rows);
    float2 pairs[COLUMN_TILES] = {};
    if (READS_OUT) slice.load(pairs);
#pragma unroll
    for (int column = 0; column < COLUMN_TILES; column++) {
      float2 sum = sums[i / 2][column].half[i % 2];
      pairs[column] = {function(sum.x, pairs[column].x), function(sum.y, pairs[column].y)};
    }
    slice.store(pairs);
  }
}

DEVICE void runEpilogue(const Sums& sums, const Matrix& out, Cell origin, int activation, bool byDerivative) {
  if (activation == IDENTITY) {
    storeSums<false>(sums, out, origin, [](float sum, float) { return sum; });
  } else if (byDerivative) {
    float leak = activation == ELU;
    storeSums<true>(sums, out, origin,
                    [=](float sum, float output) { return output > 0 ? sum : sum * fmaf(leak, output, leak); });
  } else if (activation == ELU) {
    storeSums<false>(sums, out, origin, [](float sum, float) { return elu(sum); });
  } else {
    storeSums<false>(sums, out, origin, [](float sum, float) { return sum < 0 ? 0 : sum; });
  }
}

// An addend with zero rows is absent.
template <bool IS_FP32, int STRIPS, bool RIGHT_TRANSPOSED>
DEVICE void multiply(Matrix left, Matrix right, Matrix addend, Matrix out, int activation, bool byDerivative) {
  constexpr int BLOCK_COLUMNS = STRIPS * STRIP_COLUMNS;
  auto* stages = dynamicShared<Stage<STRIPS, RIGHT_TRANSPOSED>>();
  // Neighbouring blocks read the same rows, so those come from memory once.
  Cell block = getCell(blockIdx.x, ceilDiv(out.columns, BLOCK_COLUMNS));
  Cell origin = {block.row * BLOCK_ROWS, block.column * BLOCK_COLUMNS};
  int depth = left.columns;
  int panelCount = ceilDiv(depth, PANEL_DEPTH);
  auto startPanel = [&](int panel) {
    if (panel < panelCount) {
      stages[panel % 2].left.startLoad(left, origin.row, panel * PANEL_DEPTH);
      stages[panel % 2].right.startLoad(right, origin.column, panel * PANEL_DEPTH);
    }
    commitCopies();
  };
#pragma unroll 1
  for (int panel = 0; panel < 2; panel++) startPanel(panel);

  Sums sums;
  startFromAddend(sums, addend, out.rows, origin);
  bool hasRows = origin.row + getWarpRow() < out.rows;
  for (int panel = 0; panel < panelCount; panel++) {
    awaitCopies<1>();
    __syncthreads();
    int end = hasRows ? min(PANEL_DEPTH, depth - panel * PANEL_DEPTH) : 0;
#pragma unroll 2
    for (int firstDepth = 0; firstDepth < end; firstDepth += TILE_WIDTH) {
      if (IS_FP32) {
        accumulateFp32(sums, stages[panel % 2], firstDepth);
      } else {
        accumulateTf32(sums, stages[panel % 2], firstDepth);
      }
    }
    if (panel + 2 < panelCount) __syncthreads();
    startPanel(panel + 2);
  }
  if (hasRows) runEpilogue(sums, out, origin, activation, byDerivative);
}

}  // namespace

#define PRODUCT(name, isFp32, strips, transposed)                                                       \
  KERNEL(strips* STRIP_THREADS, 4 - strips, name, Matrix left, Matrix right, Matrix addend, Matrix out, \
         int activation, int byDerivative) {                                                            \
    multiply<isFp32, strips, transposed>(left, right, addend, out, activation, byDerivative);           \
  }

#define PRODUCTS(name, transposed)          \
  PRODUCT(name##Fp32, true, 1, transposed)  \
  PRODUCT(name##Tf32, false, 1, transposed) \
  PRODUCT(name##WideTf32, false, 2, transposed)

PRODUCTS(product, false)
PRODUCTS(productByTranspose, true)
