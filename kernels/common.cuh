// Views, indices and arithmetic for all kernels. Blocks are one-dimensional, with a multiple of WARP_SIZE threads.
#pragma once

#ifdef __CUDACC__
#include "hardware.cuh"
#else
#include "emulator/device.h"
#endif

// Constants that the Java code also declares have the same name there. KernelConstantsTest compares them.
constexpr int WARP_SIZE = 32;
constexpr int SMALL_BLOCK_THREADS = 128, BLOCK_THREADS = 256, MAX_BLOCK_THREADS = 1024;
constexpr unsigned ALL_LANES = 0xffffffffu;

// As KernelArgument.java packs it.
struct Matrix {
  float* data;
  int rows, columns, stride;

  // With unsigned operands, the 64-bit offset takes one instruction.
  DEVICE float& operator()(unsigned row, unsigned column) const {
    return data[static_cast<unsigned long>(row) * static_cast<unsigned>(stride) + column];
  }
  DEVICE long size() const { return static_cast<long>(rows) * columns; }
  // Whether every row starts on a multiple of this many floats.
  DEVICE bool isAlignedTo(int floats) const {
    return (reinterpret_cast<unsigned long>(data) / sizeof(float) | stride) % floats == 0;
  }
};

constexpr int MATRIX_BYTES = 24;
static_assert(sizeof(Matrix) == MATRIX_BYTES);

// Adjacent floats that move in one access.
template <int COUNT>
struct alignas(4 * COUNT) Floats {
  float at[COUNT];
};

template <int COUNT>
DEVICE Floats<COUNT> loadFloats(const float* address) {
  return *reinterpret_cast<const Floats<COUNT>*>(address);
}

DEVICE int getLane() { return threadIdx.x % WARP_SIZE; }
DEVICE int getWarp() { return threadIdx.x / WARP_SIZE; }
DEVICE long getGridThread() { return static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x; }
DEVICE long getGridThreadCount() { return static_cast<long>(gridDim.x) * blockDim.x; }
DEVICE int ceilDiv(int value, int divisor) { return (value + divisor - 1) / divisor; }

struct Cell {
  int row, column;
};

// A 64-bit division costs five times a 32-bit one, and few matrices need it.
DEVICE Cell getCell(long index, int columns) {
  int row = index >> 32 ? index / columns : static_cast<unsigned>(index) / columns;
  return {row, static_cast<int>(index - static_cast<long>(row) * columns)};
}

// The whole grid zeroes the rows from `first` on.
DEVICE void clearRowsFrom(Matrix matrix, int first) {
  long start = static_cast<long>(first) * matrix.columns;
  for (long index = start + getGridThread(); index < matrix.size(); index += getGridThreadCount()) {
    Cell cell = getCell(index, matrix.columns);
    matrix(cell.row, cell.column) = 0;
  }
}

// Every lane gets the sum over its aligned group of `laneCount`, a power of two.
template <class T>
DEVICE T sumOverLanes(T value, int laneCount = WARP_SIZE) {
  for (int distance = 1; distance < laneCount; distance *= 2) {
    value += __shfl_xor_sync(ALL_LANES, value, distance);
  }
  return value;
}

DEVICE float maxOverLanes(float value, int laneCount) {
  for (int distance = 1; distance < laneCount; distance *= 2) {
    value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
  }
  return value;
}

template <class T>
struct PerWarp {
  T of[WARP_SIZE][WARP_SIZE];
};

// Every thread gets the sum over the block's threads of its own lane, in a fixed order.
template <class T>
DEVICE T sumOverWarps(T value) {
  PerWarp<T>& parts = staticShared<PerWarp<T>>();
  parts.of[getWarp()][getLane()] = value;
  __syncthreads();
  T sum = 0;
  for (int other = 0; other < static_cast<int>(blockDim.x) / WARP_SIZE; other++) {
    sum += parts.of[other][getLane()];
  }
  __syncthreads();
  return sum;
}

template <class T>
DEVICE T sumOverBlock(T value) {
  return sumOverLanes(sumOverWarps(value));
}

DEVICE float sigmoid(float x) { return __fdividef(1, 1 + __expf(-x)); }
// The absolute error is 2e-7; that of the hardware's tanh is 5e-4.
DEVICE float fastTanh(float x) { return 2 * sigmoid(2 * x) - 1; }
DEVICE float elu(float x) { return x > 0 ? x : __expf(x) - 1; }
DEVICE float eluDerivative(float x) { return __saturatef(__expf(x)); }
