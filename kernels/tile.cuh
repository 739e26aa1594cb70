// A warp's tile of 16 rows and 8 columns, the unit of every product.
//
// As in the PTX manual, the four lanes of group g hold rows g and g + 8, two adjacent columns each. mma expects depths
// t and t + 4 from thread t of a group; both operands supply 2 t and 2 t + 1 instead. The sum is the same, loads are
// twice as wide, and a result has the layout of a left operand.
#pragma once

#include "common.cuh"

constexpr int TILE_ROWS = 16, TILE_WIDTH = 8, THREADS_PER_GROUP = 4;

DEVICE int getGroupId() { return getLane() / THREADS_PER_GROUP; }
DEVICE int getThreadInGroup() { return getLane() % THREADS_PER_GROUP; }

struct Tile {
  float2 half[2];
};

DEVICE float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
DEVICE Tile operator+(const Tile& a, const Tile& b) { return {{a.half[0] + b.half[0], a.half[1] + b.half[1]}}; }

// The tensor cores truncate, which would triple the error. After this their input is what cvt.rna.tf32.f32 gives, for a
// third of its instructions. The maximum keeps a NaN from wrapping.
DEVICE float roundToTf32(float value) {
  int bits = __float_as_int(value);
  return __int_as_float(max(bits, static_cast<int>(bits + TF32_HALF_UNIT)));
}

// Also clears the dropped bits, for a value that is stored. Rounding it again changes nothing.
DEVICE float roundToExactTf32(float value) {
  return __int_as_float(__float_as_int(roundToTf32(value)) & -max(2 * static_cast<int>(TF32_HALF_UNIT), 1));
}

DEVICE float2 roundToTf32(float2 pair) { return {roundToTf32(pair.x), roundToTf32(pair.y)}; }

// `right` holds this lane's two depths of column getGroupId(). Both operands must be rounded to TF32.
DEVICE void tensorMultiplyAdd(Tile& sum, const Tile& left, float2 right) {
  mma(sum.half[0].x, sum.half[0].y, sum.half[1].x, sum.half[1].y, left.half[0].x, left.half[1].x, left.half[0].y,
      left.half[1].y, right.x, right.y);
}

// The same in full precision, for two depths of one row and of the lane's two columns.
DEVICE void multiplyAddFp32(float2& sum, float2 left, float2 firstColumn, float2 secondColumn) {
  sum.x = fmaf(left.y, firstColumn.y, fmaf(left.x, firstColumn.x, sum.x));
  sum.y = fmaf(left.y, secondColumn.y, fmaf(left.x, secondColumn.x, sum.y));
}

// Two neighbouring floats, of which `present` exist. `paired` guarantees 8-byte alignment, and that `present` is not 1.
DEVICE float2 loadPair(const float* address, int present, bool paired) {
  if (paired) return present > 0 ? *reinterpret_cast<const float2*>(address) : float2{0, 0};
  return {present > 0 ? address[0] : 0, present > 1 ? address[1] : 0};
}

DEVICE void storePair(float* address, int present, bool paired, float2 pair) {
  if (paired) {
    if (present > 0) *reinterpret_cast<float2*>(address) = pair;
  } else {
    if (present > 0) address[0] = pair.x;
    if (present > 1) address[1] = pair.y;
  }
}
