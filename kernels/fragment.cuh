// Products whose rows stay in a warp's registers, with the weights in shared memory. A result has the
// layout of a left operand, so layers follow each other without a transpose. TF32 only.
#pragma once

#include "tile.cuh"

constexpr int FRAGMENT_SIZE = 16;

// 16 rows and 16 columns. A lane holds 4 adjacent columns of two rows.
struct Fragment {
  Floats<4> rows[2];

  // Adjacent thread groups are 4 rows apart, which avoids bank conflicts in a padded shared matrix.
  static DEVICE int getRow(int half) { return half * TILE_WIDTH + getGroupId() / 2 + getGroupId() % 2 * 4; }
  static DEVICE int getColumn(int fragment) { return fragment * FRAGMENT_SIZE + 4 * getThreadInGroup(); }

  DEVICE float& operator[](int index) { return rows[index / 4].at[index % 4]; }
  DEVICE float operator[](int index) const { return rows[index / 4].at[index % 4]; }

  template <class Function>
  DEVICE Fragment map(Function function) const {
    Fragment result;
#pragma unroll
    for (int i = 0; i < 8; i++) result[i] = function((*this)[i]);
    return result;
  }

  DEVICE Fragment round() const {
    return map([](float value) { return roundToTf32(value); });
  }
};

// A warp's 16 rows of a matrix whose rows and width are multiples of 4 floats. Values outside the
// matrix read as zero and are not written.
struct FragmentRows {
  float* starts[2];  // null past the last row
  int width;

  DEVICE FragmentRows(const Matrix& matrix, int firstRow, int endRow) : width(matrix.columns) {
#pragma unroll
    for (int half = 0; half < 2; half++) {
      int row = firstRow + Fragment::getRow(half);
      starts[half] = row < endRow ? &matrix(row, 0) : nullptr;
    }
  }

  // Row r is row r % matrix.rows, as for a bias.
  static DEVICE FragmentRows cycle(const Matrix& matrix, int firstRow) {
    FragmentRows result(matrix, 0, 0);
#pragma unroll
    for (int half = 0; half < 2; half++)
      result.starts[half] = &matrix((firstRow + Fragment::getRow(half)) % matrix.rows, 0);
    return result;
  }

  // The `count` columns from `first` on.
  DEVICE FragmentRows getColumns(int first, int count) const {
    FragmentRows result = *this;
    result.width = count;
#pragma unroll
    for (int half = 0; half < 2; half++) result.starts[half] = starts[half] ? starts[half] + first : nullptr;
    return result;
  }

  DEVICE Fragment load(int fragment) const {
    Fragment result = {};
    int column = Fragment::getColumn(fragment);
#pragma unroll
    for (int half = 0; half < 2; half++) {
      if (starts[half] && column < width) result.rows[half] = loadFloats<4>(starts[half] + column);
    }
    return result;
  }

  DEVICE void store(int fragment, const Fragment& values) const {
    int column = Fragment::getColumn(fragment);
#pragma unroll
    for (int half = 0; half < 2; half++) {
      if (starts[half] && column < width) *reinterpret_cast<Floats<4>*>(starts[half] + column) = values.rows[half];
    }
  }

  DEVICE void prefetch(int column) const {
#pragma unroll
    for (int half = 0; half < 2; half++) {
      if (starts[half]) prefetchToL2(starts[half] + column);
    }
  }

  // Each lane of a thread group prefetches every fourth 128-byte line.
  DEVICE void prefetch() const {
    for (int column = getThreadInGroup() * WARP_SIZE; column < width; column += THREADS_PER_GROUP * WARP_SIZE)
      prefetch(column);
  }
};

// 16 x 16 rounded weights as a right operand, in the order in which the lanes load them.
struct WeightFragment {
  Floats<4> lanes[2][WARP_SIZE];
};

// The block fills `fragments`, as [column fragment][depth fragment], with the weights that take the
// inputs of a layer to its outputs, or back if `backward`. `weights` has a row for each output.
template <int COLUMNS, int DEPTH>
DEVICE void packWeights(WeightFragment (&fragments)[COLUMNS][DEPTH], const Matrix& weights, bool backward) {
#pragma unroll 4
  for (int index = getWarp(); index < 2 * COLUMNS * DEPTH; index += blockDim.x / WARP_SIZE) {
    int half = index % 2, depthFragment = index / 2 % DEPTH, columnFragment = index / 2 / DEPTH;
    int column = columnFragment * FRAGMENT_SIZE + getGroupId() / 2 * 4 + 2 * half + getGroupId() % 2;
    Floats<4> values;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      int depth = Fragment::getColumn(depthFragment) + i, output = backward ? depth : column,
          input = backward ? column : depth;
      values.at[i] = output < weights.rows && input < weights.columns ? roundToTf32(__ldg(&weights(output, input))) : 0;
    }
    fragments[columnFragment][depthFragment].lanes[half][getLane()] = values;
  }
}

// `left` must be rounded to TF32.
DEVICE void multiplyAdd(Fragment& sum, const Fragment& left, const WeightFragment& right) {
  Floats<4> weights[2] = {right.lanes[0][getLane()], right.lanes[1][getLane()]};
#pragma unroll
  for (int i = 0; i < 4; i++) {
    int depth = i / 2 * 2, column = i % 2 * 2;
    mma(sum[column], sum[column + 1], sum[4 + column], sum[5 + column], left[depth], left[4 + depth], left[depth + 1],
        left[5 + depth], weights[i % 2].at[depth], weights[i % 2].at[depth + 1]);
  }
}

// Adds one fragment of depth to a whole row of fragments.
template <int COLUMNS, int DEPTH>
DEVICE void multiplyAdd(Fragment (&sums)[COLUMNS], const Fragment& left, const WeightFragment (&right)[COLUMNS][DEPTH],
                        int depth) {
  Fragment rounded = left.round();
#pragma unroll
  for (int column = 0; column < COLUMNS; column++) multiplyAdd(sums[column], rounded, right[column][depth]);
}

template <int COLUMNS, int DEPTH>
DEVICE void multiplyAdd(Fragment (&sums)[COLUMNS], const Fragment (&left)[DEPTH],
                        const WeightFragment (&right)[COLUMNS][DEPTH]) {
#pragma unroll
  for (int depth = 0; depth < DEPTH; depth++) multiplyAdd(sums, left[depth], right, depth);
}

// Tiles of 16 rows go to all blocks before any block gets a second one.
DEVICE int getFirstRowOfWarp() { return (getWarp() * gridDim.x + blockIdx.x) * FRAGMENT_SIZE; }
DEVICE int getRowsPerRound() { return blockDim.x / WARP_SIZE * gridDim.x * FRAGMENT_SIZE; }
