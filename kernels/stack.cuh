// Matrices of doubles, one for each fit of a batch. A launch has a layer of blocks per selected fit.
#pragma once

#include "common.cuh"

struct DoubleMatrix {
  double* data;
  int rows, columns, stride;

  DEVICE double& operator()(int row, int column) const { return data[static_cast<long>(row) * stride + column]; }
};

// As CudaBatchedMatrices.java packs it.
struct BatchedMatrix {
  double* data;
  // The fit of each layer; without them, layer i has fit i.
  const double* fits;
  int perFit, rows, columns, stride;

  DEVICE double* values() const { return data + (fits ? static_cast<long>(fits[blockIdx.y]) : blockIdx.y) * perFit; }
  DEVICE DoubleMatrix matrix() const { return {values(), rows, columns, stride}; }
  DEVICE long size() const { return static_cast<long>(rows) * columns; }
};

constexpr int BATCHED_MATRIX_BYTES = 32;
static_assert(sizeof(BatchedMatrix) == BATCHED_MATRIX_BYTES);

// The matrices of CoordinateUpdateBuffers.java, as CudaBatchedMatrices.java packs them.
struct SweepBuffers {
  BatchedMatrix gram, gradients, weightedChanges, mean, inclusion, slabMean, precision, basis, transposedBasis,
      settings, scatter, sums;
};

// Indices into `settings` and `sums`, as CoordinateUpdateBuffers.java defines them.
enum Setting { SLAB, OWN_LOGIT, CROSS_LOGIT, EIGENVALUES };
enum Sum { OWN_ACTIVE, CROSS_ACTIVE, SIZE, SQUARES, ENTROPY, SPECTRUM };

// The segment of one series.
struct Segment {
  int start, size;

  DEVICE bool contains(int seriesCount) const { return seriesCount >= start && seriesCount < start + size; }
};

// `segments` holds the start and the size of each series' segment.
DEVICE Segment getSegment(const double* segments, int seriesCount) {
  return {static_cast<int>(segments[2 * seriesCount]), static_cast<int>(segments[2 * seriesCount + 1])};
}

DEVICE int getGridWarp() { return getGridThread() / WARP_SIZE; }
DEVICE int getGridWarpCount() { return getGridThreadCount() / WARP_SIZE; }

// Every lane gets the dot product of `count` values.
DEVICE double dotOverWarp(const double* left, const double* right, int count) {
  double sum = 0;
#pragma unroll 4
  for (int index = getLane(); index < count; index += WARP_SIZE) sum += left[index] * right[index];
  return sumOverLanes(sum);
}
