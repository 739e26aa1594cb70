// The preconditioned conjugate gradients of JointStep.java. A warp takes one target series, and a
// launch boundary separates the phases that need sums over all targets.
#include "stack.cuh"

namespace {

constexpr int THREADS = 128;

// The rows of `state`, each with a value per target.
enum StateRow { PARTIAL_GAIN, PARTIAL_CURVATURE, LARGEST_GAIN, GAIN, ITERATIONS_LEFT, STATE_ROWS };

// The rows of `plan`, as CudaJointStep writes it.
enum PlanRow { ACTIVE_COUNT, BUFFER_OFFSET, ITERATION_LIMIT, PLAN_ROWS };

DEVICE bool isActive(double inclusion) { return inclusion > 0.5; }

// One target's part of `buffer`. CudaJointStep.VECTOR_COUNT counts its vectors.
struct TargetSystem {
  int count;
  // A value per active coefficient. `product` holds in turn the preconditioned gradient and the
  // system's matrix times `direction`.
  double *rows, *penalty, *gradient, *direction, *product;
  // The upper Cholesky factor of the preconditioner's block.
  DoubleMatrix factor;
  // A value per row of the coefficients.
  double* weightedDirection;

  DEVICE TargetSystem(DoubleMatrix plan, double* buffer, int target) {
    count = static_cast<int>(plan(ACTIVE_COUNT, target));
    rows = buffer + static_cast<long>(plan(BUFFER_OFFSET, target));
    penalty = rows + count, gradient = penalty + count, direction = gradient + count, product = direction + count;
    factor = {product + count, count, count, count};
    weightedDirection = &factor(count, 0);
  }

  DEVICE int getRow(int index) const { return static_cast<int>(rows[index]); }

  DEVICE void factorBlock() const {
    for (int pivot = 0; pivot < count; pivot++) {
      __syncwarp();
      double root = sqrt(factor(pivot, pivot));
      __syncwarp();
      for (int column = pivot + getLane(); column < count; column += WARP_SIZE) factor(pivot, column) /= root;
      __syncwarp();
      for (int row = pivot + 1; row < count; row++) {
        for (int column = row + getLane(); column < count; column += WARP_SIZE) {
          factor(row, column) -= factor(pivot, row) * factor(pivot, column);
        }
      }
    }
  }

  // Solves the block for `gradient` into `product`, and returns their dot product.
  DEVICE double precondition() const {
    __syncwarp();
    for (int index = getLane(); index < count; index += WARP_SIZE) product[index] = gradient[index];
    for (int row = 0; row < count; row++) {
      __syncwarp();
      double value = product[row] / factor(row, row);
      __syncwarp();
      for (int column = row + getLane(); column < count; column += WARP_SIZE) {
        product[column] = column == row ? value : product[column] - value * factor(row, column);
      }
    }
    for (int row = count - 1; row >= 0; row--) {
      __syncwarp();
      double sum = dotOverWarp(&factor(row, row + 1), product + row + 1, count - row - 1);
      if (getLane() == 0) product[row] = (product[row] - sum) / factor(row, row);
    }
    __syncwarp();
    return dotOverWarp(gradient, product, count);
  }
};

DEVICE double sumOverTargets(DoubleMatrix state, StateRow row) {
  double sum = 0;
  for (int target = getLane(); target < state.columns; target += WARP_SIZE) sum += state(row, target);
  return sumOverLanes(sum);
}

}  // namespace

// A warp per value of `counts`: the active coefficients of each target, and then of each row.
KERNEL(THREADS, 1, countActive, BatchedMatrix inclusions, BatchedMatrix counts) {
  DoubleMatrix inclusion = inclusions.matrix();
  int item = getGridWarp();
  if (item >= counts.columns) return;
  bool isTarget = item < inclusion.columns;
  int count = 0;
#pragma unroll 4
  for (int index = getLane(); index < (isTarget ? inclusion.rows : inclusion.columns); index += WARP_SIZE) {
    count += isActive(isTarget ? inclusion(index, item) : inclusion(item - inclusion.columns, index));
  }
  count = sumOverLanes(count);
  if (getLane() == 0) counts.values()[item] = count;
}

KERNEL(THREADS, 1, prepareJointStep, BatchedMatrix plans, double* buffer, BatchedMatrix states, const double* segments,
       double ridge, SweepBuffers sweep, BatchedMatrix residuals) {
  DoubleMatrix plan = plans.matrix(), state = states.matrix(), gram = sweep.gram.matrix();
  DoubleMatrix inclusion = sweep.inclusion.matrix(), mean = sweep.mean.matrix(), residual = residuals.matrix();
  int target = getGridWarp(), seriesCount = mean.columns;
  if (target >= seriesCount) return;
  if (getLane() == 0) {
    state(ITERATIONS_LEFT, target) = plan(ITERATION_LIMIT, target);
    state(LARGEST_GAIN, target) = 0, state(GAIN, target) = INFINITY;
  }
  if (plan(ITERATION_LIMIT, target) == 0) return;
  TargetSystem system(plan, buffer, target);
  for (int first = 0, found = 0; found < system.count; first += WARP_SIZE) {
    int row = first + getLane();
    bool active = row < mean.rows && isActive(inclusion(row, target));
    unsigned votes = __ballot_sync(ALL_LANES, active);
    if (active) system.rows[found + __popc(votes & ((1u << getLane()) - 1))] = row;
    found += __popc(votes);
  }
  __syncwarp();
  const double* couplings = &sweep.precision.matrix()(target, 0);
  double slabVariance = sweep.settings.values()[SLAB], weight = couplings[target];
  Segment segment = getSegment(segments, target);
  for (int index = 0; index < system.count; index++) {
    int row = system.getRow(index), source = row % seriesCount;
    double probability = inclusion(row, target),
           inclusionPenalty = fmax(gram(row, row), 0.0) * (1 - probability) / probability;
    // The means of the coefficient's group, times their precision with its target.
    double own = mean(row, source) * couplings[source];
    double groupTerm = target == source
                           ? own
                           : dotOverWarp(&mean(row, segment.start), couplings + segment.start, segment.size) -
                                 (segment.contains(source) ? own : 0);
    double penalty = inclusionPenalty * weight + 1 / (probability * slabVariance);
    double residualTerm = dotOverWarp(&residual(row, 0), couplings, seriesCount);
    if (getLane() == 0) {
      system.penalty[index] = penalty, system.direction[index] = 0;
      system.gradient[index] =
          residualTerm - inclusionPenalty * groupTerm - mean(row, target) / (probability * slabVariance);
    }
    for (int other = index + getLane(); other < system.count; other += WARP_SIZE) {
      double value = weight * gram(row, system.getRow(other));
      system.factor(index, other) = other == index ? value + (penalty + ridge * value) : value;
    }
  }
  system.factorBlock();
  double gain = system.precondition();
  if (getLane() == 0) state(PARTIAL_GAIN, target) = gain;
}

// Every target of a fit makes the same decision to stop.
KERNEL(THREADS, 1, updateDirection, BatchedMatrix plans, double* buffer, BatchedMatrix states, double gainTolerance) {
  DoubleMatrix state = states.matrix();
  int target = getGridWarp();
  if (target >= state.columns || state(ITERATIONS_LEFT, target) == 0) return;
  TargetSystem system(plans.matrix(), buffer, target);
  double gain = sumOverTargets(state, PARTIAL_GAIN), ratio = gain / state(GAIN, target);
  double largestGain = fmax(state(LARGEST_GAIN, target), gain);
  __syncwarp();
  if (getLane() == 0) {
    state(GAIN, target) = gain, state(LARGEST_GAIN, target) = largestGain;
    if (gain <= gainTolerance * largestGain) state(ITERATIONS_LEFT, target) = 0;
  }
  for (int index = getLane(); index < system.count; index += WARP_SIZE) {
    system.direction[index] = system.product[index] + ratio * system.direction[index];
  }
}

KERNEL(THREADS, 1, multiplyDirection, BatchedMatrix plans, double* buffer, BatchedMatrix states, BatchedMatrix grams,
       BatchedMatrix precisions) {
  DoubleMatrix plan = plans.matrix(), state = states.matrix(), gram = grams.matrix();
  int target = getGridWarp();
  if (target >= state.columns || state(ITERATIONS_LEFT, target) == 0) return;
  TargetSystem system(plan, buffer, target);
  const double* couplings = &precisions.matrix()(target, 0);
  for (int row = getLane(); row < gram.rows; row += WARP_SIZE) system.weightedDirection[row] = 0;
  for (int other = 0; system.count > 0 && other < state.columns; other++) {
    TargetSystem otherSystem(plan, buffer, other);
    __syncwarp();
    for (int index = getLane(); index < otherSystem.count; index += WARP_SIZE) {
      system.weightedDirection[otherSystem.getRow(index)] += couplings[other] * otherSystem.direction[index];
    }
  }
  __syncwarp();
  double curvature = 0;
  for (int index = 0; index < system.count; index++) {
    double product = dotOverWarp(&gram(system.getRow(index), 0), system.weightedDirection, gram.rows) +
                     system.penalty[index] * system.direction[index];
    curvature += system.direction[index] * product;
    if (getLane() == 0) system.product[index] = product;
  }
  if (getLane() == 0) state(PARTIAL_CURVATURE, target) = curvature;
}

KERNEL(THREADS, 1, advanceMeans, BatchedMatrix plans, double* buffer, BatchedMatrix states, BatchedMatrix means) {
  DoubleMatrix state = states.matrix(), mean = means.matrix();
  int target = getGridWarp();
  if (target >= state.columns || state(ITERATIONS_LEFT, target) == 0) return;
  TargetSystem system(plans.matrix(), buffer, target);
  double stepLength = state(GAIN, target) / sumOverTargets(state, PARTIAL_CURVATURE);
  for (int index = getLane(); index < system.count; index += WARP_SIZE) {
    mean(system.getRow(index), target) += stepLength * system.direction[index];
    system.gradient[index] -= stepLength * system.product[index];
  }
  double gain = system.precondition();
  if (getLane() == 0) state(PARTIAL_GAIN, target) = gain, state(ITERATIONS_LEFT, target) -= 1;
}
