// transpose(left) * right for operands in shared memory: the sum of the outer products of their rows.
#pragma once

#include "tile.cuh"

// Floats past a multiple of 32 in the row stride of an operand, so that no load has a bank conflict.
constexpr int ROW_PADDING = 4;

// A warp's 8 LEFT x 8 RIGHT sums. A lane loads LEFT and RIGHT adjacent values of a row at once.
template <bool IS_FP32, int LEFT, int RIGHT>
struct OuterProduct {
  Tile sums[LEFT / 2][RIGHT] = {};
  float leftSums[LEFT] = {};

  // Adds 8 rows. Both pointers are at the warp's first column.
  DEVICE void addRows(const float* left, int leftStride, const float* right, int rightStride) {
    auto first = loadFloats<LEFT>(left + 2 * getThreadInGroup() * leftStride + LEFT * getGroupId());
    auto second = loadFloats<LEFT>(left + (2 * getThreadInGroup() + 1) * leftStride + LEFT * getGroupId());
#pragma unroll
    for (int i = 0; i < LEFT; i++) leftSums[i] += first.at[i] + second.at[i];
    if constexpr (IS_FP32) {
#pragma unroll 2
      for (int row = 0; row < TILE_WIDTH; row++) addRowFp32(left + row * leftStride, right + row * rightStride);
    } else {
      auto firstRight = loadFloats<RIGHT>(right + 2 * getThreadInGroup() * rightStride + RIGHT * getGroupId());
      auto secondRight = loadFloats<RIGHT>(right + (2 * getThreadInGroup() + 1) * rightStride + RIGHT * getGroupId());
#pragma unroll
      for (int i = 0; i < LEFT; i += 2) {
        Tile tile = {
            {roundToTf32(float2{first.at[i], second.at[i]}), roundToTf32(float2{first.at[i + 1], second.at[i + 1]})}};
#pragma unroll
        for (int j = 0; j < RIGHT; j++) {
          tensorMultiplyAdd(sums[i / 2][j], tile, roundToTf32(float2{firstRight.at[j], secondRight.at[j]}));
        }
      }
    }
  }

  DEVICE void addRowFp32(const float* left, const float* right) {
    auto factors = loadFloats<LEFT>(left + LEFT * getGroupId());
    auto even = loadFloats<RIGHT>(right + RIGHT * 2 * getThreadInGroup()),
         odd = loadFloats<RIGHT>(right + RIGHT * (2 * getThreadInGroup() + 1));
#pragma unroll
    for (int i = 0; i < LEFT * RIGHT; i++) {
      float2& sum = sums[i / RIGHT / 2][i % RIGHT].half[i / RIGHT % 2];
      sum = {fmaf(factors.at[i / RIGHT], even.at[i % RIGHT], sum.x),
             fmaf(factors.at[i / RIGHT], odd.at[i % RIGHT], sum.y)};
    }
  }

  // Writes the product from `out` on, with a row for each column of the left operand.
  DEVICE void store(float* out, int stride) const {
#pragma unroll
    for (int i = 0; i < LEFT * RIGHT; i++) {
      float2 sum = sums[i / RIGHT / 2][i % RIGHT].half[i / RIGHT % 2];
      float* target = out + (LEFT * getGroupId() + i / RIGHT) * stride + RIGHT * 2 * getThreadInGroup() + i % RIGHT;
      target[0] = sum.x, target[RIGHT] = sum.y;
    }
  }

  // Writes the sum of each column of the left operand. The whole warp calls this.
  DEVICE void storeLeftSums(float* out, int stride) const {
#pragma unroll
    for (int i = 0; i < LEFT; i++) {
      float sum = sumOverLanes(leftSums[i], THREADS_PER_GROUP);
      if (getThreadInGroup() == 0) out[(LEFT * getGroupId() + i) * stride] = sum;
    }
  }
};
