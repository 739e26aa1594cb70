// The matrix part of the series model's M step, as VariationalKernels.java defines it.
#define USES_GRID_BARRIER
#include "stack.cuh"

namespace {

constexpr int CHOLESKY_BLOCK = 64;

// Convergence is quadratic, and takes about ten sweeps.
constexpr int MAX_JACOBI_SWEEPS = 60;

// Per square root of the size: the cosine below which two rows count as orthogonal.
constexpr double ORTHOGONALITY_TOLERANCE = 4e-16;

struct CholeskyTile {
  double values[CHOLESKY_BLOCK][CHOLESKY_BLOCK + 1];
};

// Rotates two rows of `size` values to be orthogonal. Returns false if they already are.
DEVICE bool orthogonalizeRows(double* first, double* second, int size) {
  double firstNorm = 0, secondNorm = 0, product = 0;
#pragma unroll 8
  for (int index = getLane(); index < size; index += WARP_SIZE) {
    double x = first[index], y = second[index];
    firstNorm += x * x, secondNorm += y * y, product += x * y;
  }
  firstNorm = sumOverLanes(firstNorm), secondNorm = sumOverLanes(secondNorm), product = sumOverLanes(product);
  if (!(fabs(product) > ORTHOGONALITY_TOLERANCE * sqrt(firstNorm * secondNorm * size))) return false;
  double ratio = (secondNorm - firstNorm) / (2 * product);
  double tangent = copysign(1.0, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
  double cosine = 1 / sqrt(1 + tangent * tangent), sine = cosine * tangent;
#pragma unroll 8
  for (int index = getLane(); index < size; index += WARP_SIZE) {
    double x = first[index], y = second[index];
    first[index] = cosine * x - sine * y, second[index] = sine * x + cosine * y;
  }
  return true;
}

// One-sided Jacobi: rotations make the rows of the segment's block orthogonal, and each row is then
// an eigenvector times its eigenvalue. `warpCount` warps take part, and `synchronize` is their
// barrier. `rotatedFlags` has a value per series.
template <class Barrier>
DEVICE void decomposeSegment(Segment segment, const SweepBuffers& buffers, double* rotatedFlags, int warpIndex,
                             int warpCount, Barrier synchronize) {
  DoubleMatrix precision = buffers.precision.matrix(), basis = buffers.basis.matrix();
  DoubleMatrix transposedBasis = buffers.transposedBasis.matrix();
  double* eigenvalues = buffers.settings.values() + EIGENVALUES;
  int start = segment.start, size = segment.size, end = start + size;
  for (int row = start + warpIndex; row < end; row += warpCount) {
    for (int column = start + getLane(); column < end; column += WARP_SIZE) basis(row, column) = precision(row, column);
  }
  // Round-robin ordering: the last of an even number of rows is fixed, and the others cycle.
  int pairCount = ceilDiv(size, 2), cycleLength = 2 * pairCount - 1;
  bool rotated = size > 1;
  for (int sweep = 0; rotated && sweep < MAX_JACOBI_SWEEPS; sweep++) {
    rotated = false;
    for (int step = 0; step < cycleLength; step++) {
      synchronize();
      for (int pair = warpIndex; pair < pairCount; pair += warpCount) {
        int first = (step + pair) % cycleLength;
        int second = pair == 0 ? cycleLength : (step + cycleLength - pair) % cycleLength;
        if (second < size)
          rotated |= orthogonalizeRows(&basis(start + first, start), &basis(start + second, start), size);
      }
    }
    if (getLane() == 0 && warpIndex < pairCount) rotatedFlags[start + warpIndex] = rotated;
    synchronize();
    for (int index = getLane(); index < min(pairCount, warpCount); index += WARP_SIZE)
      rotated |= rotatedFlags[start + index] != 0;
    rotated = __any_sync(ALL_LANES, rotated);
  }
  for (int row = start + warpIndex; row < end; row += warpCount) {
    double norm = sqrt(dotOverWarp(&basis(row, start), &basis(row, start), size));
    if (getLane() == 0) eigenvalues[row] = norm;
    for (int column = start + getLane(); column < end; column += WARP_SIZE) {
      transposedBasis(column, row) = basis(row, column) /= norm;
    }
  }
}

}  // namespace

KERNEL(BLOCK_THREADS, 1, updateNoise, const double* segments, SweepBuffers sweep, BatchedMatrix priors,
       BatchedMatrix noises) {
  DoubleMatrix scatter = sweep.scatter.matrix(), basis = sweep.basis.matrix(), noise = noises.matrix();
  const double *spectrum = sweep.sums.values() + SPECTRUM, *prior = priors.values();
  for (long index = getGridThread(); index < noises.size(); index += getGridThreadCount()) {
    Cell cell = getCell(index, noise.columns);
    Segment segment = getSegment(segments, cell.row);
    double sum = (scatter(cell.row, cell.column) + scatter(cell.column, cell.row)) / 2;
    if (segment.size > 1 && segment.contains(cell.column)) {
      for (int k = segment.start; k < segment.start + segment.size; k++) {
        sum += spectrum[k] * (basis(k, cell.row) * basis(k, cell.column));
      }
    }
    noise(cell.row, cell.column) = (sum + (cell.row == cell.column ? prior[cell.row] : 0)) / prior[noise.columns];
  }
}

// Sets `inverseFactors` to the inverse of the lower Cholesky factor of a matrix of at most
// CHOLESKY_BLOCK rows, by Gaussian elimination on [matrix | identity]. The tile's upper triangle holds
// the left half, and its strict lower triangle the right half.
KERNEL(BLOCK_THREADS, 1, invertCholeskyBlock, BatchedMatrix matrices, BatchedMatrix inverseFactors,
       int addsLogDeterminant, BatchedMatrix logDeterminants) {
  DoubleMatrix matrix = matrices.matrix(), inverseFactor = inverseFactors.matrix();
  auto& tile = staticShared<CholeskyTile>().values;
  int size = matrix.rows, warpCount = blockDim.x / WARP_SIZE;
  for (int row = getWarp(); row < size; row += warpCount) {
    for (int column = getLane(); column < size; column += WARP_SIZE)
      tile[row][column] = column < row ? 0 : matrix(row, column);
  }
  for (int pivot = 0; pivot < size; pivot++) {
    __syncthreads();
    double reciprocal = 1 / tile[pivot][pivot];
    for (int row = pivot + 1 + getWarp(); row < size; row += warpCount) {
      double multiplier = tile[pivot][row] * reciprocal;
      for (int column = getLane(); column < size; column += WARP_SIZE) {
        if (column <= pivot || column >= row)
          tile[row][column] -= multiplier * (column == pivot ? 1 : tile[pivot][column]);
      }
    }
  }
  for (int row = getWarp(); row < size; row += warpCount) {
    double scale = 1 / sqrt(tile[row][row]);
    for (int column = getLane(); column < size; column += WARP_SIZE) {
      inverseFactor(row, column) = column < row ? scale * tile[row][column] : column == row ? scale : 0;
    }
  }
  if (getWarp() == 0) {
    double sum = 0;
    for (int row = getLane(); row < size; row += WARP_SIZE) sum += log(tile[row][row]);
    sum = sumOverLanes(sum);
    if (getLane() == 0) *logDeterminants.values() = sum + (addsLogDeterminant ? *logDeterminants.values() : 0);
  }
}

// A block per segment. `starts` has the first series of each.
KERNEL(BLOCK_THREADS, 1, decomposeSegments, const double* starts, const double* segments, SweepBuffers sweep,
       BatchedMatrix scratch) {
  Segment segment = getSegment(segments, static_cast<int>(starts[blockIdx.x]));
  decomposeSegment(segment, sweep, scratch.values(), getWarp(), blockDim.x / WARP_SIZE, [] { __syncthreads(); });
}

// One large segment of one fit, in a cooperative launch.
KERNEL(BLOCK_THREADS, 1, decomposeSegmentOnGrid, int start, int size, SweepBuffers sweep, BatchedMatrix scratch) {
  decomposeSegment({start, size}, sweep, scratch.values(), getGridWarp(), getGridWarpCount(), [] { syncGrid(); });
}
