// Copies, sums of rows and small products. One launch runs many independent operations.
#include "common.cuh"

namespace {

constexpr int THREADS = 256, VALUES_PER_THREAD = 4, MAX_OPERATIONS = 44;
enum Mode { COPY, ASSIGN, ACCUMULATE };
// A thread takes four distant values, or four adjacent ones in one access; or a block's warps share the depth of 32.
enum Schedule { SHALLOW, VECTORIZED, DEEP };

// Each value of `out` gets a sum over `depth` terms, each a value of `left` times one of `right`.
struct Operation {
  Matrix out;
  const float *left, *right;  // without `right`, its values are 1
  long leftDepthStride;
  int leftRowStride, leftColumnStride, rightDepthStride, rightColumnStride;
  int leftPeriod;  // row r reads row r % leftPeriod
  int depth;
  int fullRowCount;  // later rows lack the last term
  int mode;
  int schedule;
  int endBlock;

  DEVICE const float* getLeft(Cell cell) const {
    return left + static_cast<long>(cell.row % leftPeriod) * leftRowStride +
           static_cast<long>(cell.column) * leftColumnStride;
  }

  DEVICE float getTerm(const float* start, Cell cell, int index) const {
    if (index >= depth - (cell.row >= fullRowCount)) return 0;
    float value = start[index * leftDepthStride];
    return right ? value * right[index * rightDepthStride + cell.column * rightColumnStride] : value;
  }

  DEVICE float getInitialValue(Cell cell) const { return mode == ACCUMULATE ? out(cell.row, cell.column) : 0; }
};

struct Operations {
  Operation items[MAX_OPERATIONS];
};

// Values past the end repeat the first one of their thread, and are not stored.
DEVICE void runShallow(const Operation& operation, int block) {
  long first = static_cast<long>(block) * THREADS * VALUES_PER_THREAD + threadIdx.x, size = operation.out.size();
  if (first >= size) return;
  Cell cells[VALUES_PER_THREAD];
  const float* starts[VALUES_PER_THREAD];
  float sums[VALUES_PER_THREAD];
#pragma unroll
  for (int i = 0; i < VALUES_PER_THREAD; i++) {
    cells[i] = getCell(first + i * THREADS < size ? first + i * THREADS : first, operation.out.columns);
    starts[i] = operation.getLeft(cells[i]);
    // A copy does no arithmetic, because uploads pass through it as raw bits.
    sums[i] = operation.mode == COPY ? *starts[i] : operation.getInitialValue(cells[i]);
  }
#pragma unroll 2
  for (int index = 0; index < operation.depth; index++) {
#pragma unroll
    for (int i = 0; i < VALUES_PER_THREAD; i++) sums[i] += operation.getTerm(starts[i], cells[i], index);
  }
#pragma unroll
  for (int i = 0; i < VALUES_PER_THREAD; i++) {
    if (first + i * THREADS < size) operation.out(cells[i].row, cells[i].column) = sums[i];
  }
}

// Only for operations without `right`.
DEVICE void runVectorized(const Operation& operation, int block) {
  using Values = Floats<VALUES_PER_THREAD>;
  long first = (static_cast<long>(block) * THREADS + threadIdx.x) * VALUES_PER_THREAD;
  if (first >= operation.out.size()) return;
  Cell cell = getCell(first, operation.out.columns);
  const float* start = operation.getLeft(cell);
  float* target = &operation.out(cell.row, cell.column);
  Values sums = {};
  if (operation.mode != ASSIGN) sums = loadFloats<VALUES_PER_THREAD>(operation.mode == COPY ? start : target);
#pragma unroll 1
  for (int index = 0; index < operation.depth - (cell.row >= operation.fullRowCount); index++) {
    Values terms = loadFloats<VALUES_PER_THREAD>(start + index * operation.leftDepthStride);
#pragma unroll
    for (int i = 0; i < VALUES_PER_THREAD; i++) sums.at[i] += terms.at[i];
  }
  *reinterpret_cast<Values*>(target) = sums;
}

DEVICE void runDeep(const Operation& operation, int block) {
  constexpr int WARPS = THREADS / WARP_SIZE, UNROLL = 8;
  long value = static_cast<long>(block) * WARP_SIZE + getLane();
  bool inside = value < operation.out.size();
  Cell cell = getCell(inside ? value : 0, operation.out.columns);
  const float* start = operation.getLeft(cell);
  float sum = inside && getWarp() == 0 ? operation.getInitialValue(cell) : 0;
  for (int index = getWarp(); index < operation.depth; index += UNROLL * WARPS) {
    float terms[UNROLL];
#pragma unroll
    for (int i = 0; i < UNROLL; i++) terms[i] = operation.getTerm(start, cell, index + i * WARPS);
#pragma unroll
    for (float term : terms) sum += term;
  }
  sum = sumOverWarps(sum);
  if (inside && getWarp() == 0) operation.out(cell.row, cell.column) = sum;
}

}  // namespace

KERNEL(THREADS, 3, runOperations, Operations operations) {
  int index = 0, firstBlock = 0;
  while (static_cast<int>(blockIdx.x) >= operations.items[index].endBlock)
    firstBlock = operations.items[index++].endBlock;
  Operation operation = operations.items[index];
  if (operation.schedule == DEEP) {
    runDeep(operation, blockIdx.x - firstBlock);
  } else if (operation.schedule == VECTORIZED) {
    runVectorized(operation, blockIdx.x - firstBlock);
  } else {
    runShallow(operation, blockIdx.x - firstBlock);
  }
}
