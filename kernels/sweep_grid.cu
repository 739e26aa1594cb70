// The updates of sweep.cu for one large fit, in a cooperative launch with a warp per column.
//
// A row's groups form a triangular system: each depends only on those before it. Jacobi iteration
// over all of them therefore reaches the values of sequential updates, in at most one iteration per
// group. Most means barely change, so about five suffice.
#define USES_GRID_BARRIER
#include "sweep.cuh"

namespace {

constexpr int THREADS = 256, WARPS = THREADS / WARP_SIZE;

// Rows of the scratch matrix, each with a value per column.
enum ScratchRow { EVEN_CHANGES, ODD_CHANGES, TARGETS, ROTATED, SLAB_MEANS, OWN_COLUMN, SCRATCH_ROWS };

// One column of the current row, in shared memory.
struct ColumnState {
  // The group's target before any mean of this row has changed, and the column's previous mean.
  double initialTarget, oldMean;
  // Of a single entry: its slab variance, and the logarithm of that.
  double variance, logVariance;
  // From the last iteration.
  double logit, slabMean;
  // Of the column's segment, from the last iteration.
  double segmentLogit, logDeterminant, squares, ownPrecision;
};

constexpr int COLUMN_STATE_SIZE = 10;
static_assert(sizeof(ColumnState) == COLUMN_STATE_SIZE * sizeof(double));

struct RowUpdate {
  int seriesCount;
  const double *segments, *settings;
  DoubleMatrix precision, basis, transposedBasis, scatter, scratch;
  double* spectrum;
  double slabVariance, logSlabVariance;

  // In shared memory: the changes of the last iteration, this warp's states and, unless null, this
  // warp's rows of the precision.
  double *changes, *cachedPrecision;
  ColumnState* states;

  int source;
  double gramDiagonal;

  // This warp's part of SweepBuffers::sums, in lane 0.
  double sums[SPECTRUM];

  // Calls `body(column, slot)` for each column of this warp.
  template <class Body>
  DEVICE void forEachColumn(Body body) const {
    for (int column = getGridWarp(), slot = 0; column < seriesCount; column += getGridWarpCount()) {
      body(column, slot++);
    }
  }

  DEVICE const double* getPrecisionRow(int column, int slot) const {
    return cachedPrecision ? cachedPrecision + slot * seriesCount : &precision(column, 0);
  }

  DEVICE bool isSingleEntry(int column, Segment segment) const { return segment.size == 1 || column == source; }

  DEVICE double computeVariance(double eigenvalue) const {
    return slabVariance / (gramDiagonal * eigenvalue * slabVariance + 1);
  }

  DEVICE void initializeColumn(int column, int slot, double gradient, const double* means) const {
    Segment segment = getSegment(segments, column);
    const double* couplings = getPrecisionRow(column, slot);
    double oldMean = means[column], groupTerm = oldMean * couplings[column];
    if (!isSingleEntry(column, segment)) {
      groupTerm = 0;
      for (int member = segment.start + getLane(); member < segment.start + segment.size; member += WARP_SIZE) {
        groupTerm += member == source ? 0 : means[member] * couplings[member];
      }
      groupTerm = sumOverLanes(groupTerm);
    }
    double variance = computeVariance(couplings[column]);
    if (getLane() == 0) {
      ColumnState& state = states[slot];
      state.initialTarget = gradient + gramDiagonal * groupTerm, state.oldMean = oldMean;
      state.variance = variance, state.logVariance = log(variance);
    }
    __syncwarp();
  }

  // Updates a single entry, or stores the column's part of its segment's target.
  DEVICE void updateTarget(int column, int slot, bool firstIteration, double* newChanges) const {
    Segment segment = getSegment(segments, column);
    ColumnState& state = states[slot];
    double target = state.initialTarget;
    if (!firstIteration && column != source) {
      // The own entry precedes all segments.
      const double* couplings = getPrecisionRow(column, slot);
      double own = source >= segment.start ? changes[source] * couplings[source] : 0;
      target -= gramDiagonal * (dotOverWarp(changes, couplings, segment.start) + own);
    }
    if (getLane() != 0) return;
    if (segment.size > 1) scratch(TARGETS, column) = column == source ? 0 : target;
    if (isSingleEntry(column, segment)) {
      double slabMean = state.variance * target, prior = settings[column == source ? OWN_LOGIT : CROSS_LOGIT];
      double logit = prior + (state.logVariance - logSlabVariance + slabMean * target) / 2;
      state.logit = logit, state.slabMean = slabMean;
      newChanges[column] = computeInclusion(logit) * slabMean - state.oldMean;
    }
  }

  DEVICE void rotateTarget(int column) const {
    Segment segment = getSegment(segments, column);
    if (segment.size == 1) return;
    double rotated = dotOverWarp(&basis(column, segment.start), &scratch(TARGETS, segment.start), segment.size);
    if (getLane() == 0) scratch(ROTATED, column) = rotated;
  }

  // As updateSegment in sweep.cu. The warp of each member computes the segment's sums.
  DEVICE void updateSegmentMember(int column, int slot, double* newChanges) const {
    Segment segment = getSegment(segments, column);
    if (segment.size == 1) return;
    bool hasOwn = segment.contains(source);
    int end = segment.start + segment.size;
    double ownVariance = 0, ownMean = 0, ownPrecision = 0;
    if (hasOwn) {
      for (int k = segment.start + getLane(); k < end; k += WARP_SIZE) {
        double part = transposedBasis(source, k), ownColumn = computeVariance(settings[EIGENVALUES + k]) * part;
        ownVariance += ownColumn * part, ownMean += ownColumn * scratch(ROTATED, k);
      }
      ownPrecision = 1 / sumOverLanes(ownVariance), ownMean = sumOverLanes(ownMean);
    }
    double logDeterminant = hasOwn && getLane() == 0 ? log(ownPrecision) : 0;
    double evidence = 0, squares = 0, slabMean = 0, ownEntry = 0;
    for (int k = segment.start + getLane(); k < end; k += WARP_SIZE) {
      double variance = computeVariance(settings[EIGENVALUES + k]), rotated = scratch(ROTATED, k);
      double ownColumn = hasOwn ? variance * transposedBasis(source, k) : 0;
      double rotatedMean = variance * rotated - ownColumn * ownMean * ownPrecision;
      logDeterminant += log(variance), evidence += rotatedMean * rotated;
      squares += rotatedMean * rotatedMean + variance - ownColumn * ownColumn * ownPrecision;
      slabMean += rotatedMean * transposedBasis(column, k), ownEntry += ownColumn * transposedBasis(column, k);
    }
    logDeterminant = sumOverLanes(logDeterminant), evidence = sumOverLanes(evidence);
    squares = sumOverLanes(squares), slabMean = sumOverLanes(slabMean), ownEntry = sumOverLanes(ownEntry);
    if (getLane() != 0) return;
    ColumnState& state = states[slot];
    double logit = settings[CROSS_LOGIT] + (logDeterminant + evidence - (segment.size - hasOwn) * logSlabVariance) / 2;
    state.segmentLogit = logit, state.logDeterminant = logDeterminant;
    state.squares = squares, state.ownPrecision = ownPrecision;
    scratch(SLAB_MEANS, column) = column == source ? 0 : slabMean;
    scratch(OWN_COLUMN, column) = ownEntry;
    if (column != source) {
      state.logit = logit, state.slabMean = slabMean;
      newChanges[column] = computeInclusion(logit) * slabMean - state.oldMean;
    }
  }

  // Copies `newChanges` to shared memory. Every block gets the same result.
  DEVICE bool loadChangesAndTestConvergence(const double* newChanges, bool firstIteration, double* flags) const {
    bool differs = false;
#pragma unroll 4
    for (int column = threadIdx.x; column < seriesCount; column += THREADS) {
      double change = newChanges[column];
      differs |= hasChanged(change, firstIteration ? 0 : changes[column]);
      changes[column] = change;
    }
    differs = __any_sync(ALL_LANES, differs);
    if (getLane() == 0) flags[getWarp()] = differs;
    __syncthreads();
    return !__any_sync(ALL_LANES, flags[getLane() % WARPS] != 0);
  }

  DEVICE void addToSums(bool own, double logit, double probability, int size, double squares, double logDeterminant) {
    sums[OWN_ACTIVE] += own ? probability : 0, sums[CROSS_ACTIVE] += own ? 0 : probability;
    sums[SIZE] += probability * size, sums[SQUARES] += probability * squares;
    sums[ENTROPY] += computeEntropy(logit) + probability * logDeterminant / 2;
  }

  DEVICE void commitSegmentMember(int column, const ColumnState& state, Segment segment) {
    double probability = computeInclusion(state.segmentLogit), weight = gramDiagonal * probability;
    if (column == segment.start) {
      addToSums(false, state.segmentLogit, probability, segment.size - segment.contains(source), state.squares,
                state.logDeterminant);
    }
    if (probability == 0) return;
    if (getLane() == 0) spectrum[column] += weight * computeVariance(settings[EIGENVALUES + column]);
    double meanWeight = weight * (1 - probability) * scratch(SLAB_MEANS, column);
    double ownWeight = weight * state.ownPrecision * scratch(OWN_COLUMN, column);
    for (int member = segment.start + getLane(); member < segment.start + segment.size; member += WARP_SIZE) {
      scatter(column, member) += meanWeight * scratch(SLAB_MEANS, member) - ownWeight * scratch(OWN_COLUMN, member);
    }
    __syncwarp();
  }

  DEVICE void commitColumn(int column, int slot, double* weightedChanges, double* mean, double* inclusion,
                           double* slabMean) {
    Segment segment = getSegment(segments, column);
    const ColumnState& state = states[slot];
    double weightedChange = dotOverWarp(changes, getPrecisionRow(column, slot), seriesCount);
    if (segment.size > 1) commitSegmentMember(column, state, segment);
    if (getLane() == 0) {
      double probability = computeInclusion(state.logit), square = state.slabMean * state.slabMean;
      weightedChanges[column] = weightedChange;
      mean[column] = probability * state.slabMean, inclusion[column] = probability, slabMean[column] = state.slabMean;
      if (isSingleEntry(column, segment)) {
        scatter(column, column) += gramDiagonal * probability * (state.variance + (1 - probability) * square);
        addToSums(column == source, state.logit, probability, 1, square + state.variance, state.logVariance);
      }
    }
    __syncwarp();
  }
};

}  // namespace

// `partialSums` has a row per warp. Shared memory holds a flag per warp, `seriesCount` changes, the
// column states and, if `cachesPrecision`, the block's rows of the precision.
KERNEL(THREADS, 1, updateRowsOnGrid, int first, int count, const double* segments, int segmentCount,
       int cachesPrecision, SweepBuffers sweep, BatchedMatrix scratch, BatchedMatrix partialSums) {
  int seriesCount = sweep.mean.columns, slotCount = ceilDiv(seriesCount, getGridWarpCount());
  DoubleMatrix gram = sweep.gram.matrix(), gradients = sweep.gradients.matrix(),
               weightedChanges = sweep.weightedChanges.matrix();
  DoubleMatrix mean = sweep.mean.matrix(), inclusion = sweep.inclusion.matrix(), slabMean = sweep.slabMean.matrix();
  RowUpdate update = {};
  update.seriesCount = seriesCount, update.segments = segments, update.settings = sweep.settings.values();
  update.precision = sweep.precision.matrix(), update.scatter = sweep.scatter.matrix();
  update.basis = sweep.basis.matrix(), update.transposedBasis = sweep.transposedBasis.matrix();
  update.scratch = scratch.matrix(), update.spectrum = sweep.sums.values() + SPECTRUM;
  update.slabVariance = update.settings[SLAB], update.logSlabVariance = log(update.slabVariance);

  double* flags = dynamicShared<double>();
  update.changes = flags + WARPS;
  ColumnState* states = reinterpret_cast<ColumnState*>(update.changes + seriesCount);
  update.states = states + getWarp() * slotCount;
  if (cachesPrecision) {
    update.cachedPrecision =
        reinterpret_cast<double*>(states + WARPS * slotCount) + getWarp() * slotCount * seriesCount;
    update.forEachColumn([&](int column, int slot) {
#pragma unroll 4
      for (int index = getLane(); index < seriesCount; index += WARP_SIZE) {
        update.cachedPrecision[slot * seriesCount + index] = update.precision(column, index);
      }
    });
    __syncwarp();
  }

  // A block may write the next iteration's changes while another still reads these.
  int changeRow = EVEN_CHANGES;
  for (int rowIndex = 0; rowIndex < count; rowIndex++) {
    int row = first + rowIndex;
    update.source = row % seriesCount;
    // Rounding can leave a lag that the regressors explain just below zero.
    update.gramDiagonal = fmax(gram(row, row), 0.0);
    update.forEachColumn([&](int column, int slot) {
      double gradient = getLane() == 0 ? gradients(rowIndex, column) : 0;
#pragma unroll 3
      for (int earlier = getLane(); earlier < rowIndex; earlier += WARP_SIZE) {
        gradient -= gram(row, first + earlier) * weightedChanges(earlier, column);
      }
      gradient = sumOverLanes(gradient);
      if (getLane() == 0) gradients(rowIndex, column) = gradient;
      update.initializeColumn(column, slot, gradient, &mean(row, 0));
    });
    for (int iteration = 0; iteration <= segmentCount; iteration++) {
      double* newChanges = &update.scratch(changeRow, 0);
      changeRow = EVEN_CHANGES + ODD_CHANGES - changeRow;
      update.forEachColumn(
          [&](int column, int slot) { update.updateTarget(column, slot, iteration == 0, newChanges); });
      if (segmentCount < seriesCount) {
        syncGrid();
        update.forEachColumn([&](int column, int) { update.rotateTarget(column); });
        syncGrid();
        update.forEachColumn([&](int column, int slot) { update.updateSegmentMember(column, slot, newChanges); });
      }
      syncGrid();
      if (update.loadChangesAndTestConvergence(newChanges, iteration == 0, flags)) break;
    }
    update.forEachColumn([&](int column, int slot) {
      update.commitColumn(column, slot, &weightedChanges(rowIndex, 0), &mean(row, 0), &inclusion(row, 0),
                          &slabMean(row, 0));
    });
  }

  DoubleMatrix partial = partialSums.matrix();
#pragma unroll
  for (int sum = 0; sum < SPECTRUM; sum++) {
    if (getLane() == 0) partial(getGridWarp(), sum) = update.sums[sum];
  }
  syncGrid();
  if (blockIdx.x == 0 && getWarp() < SPECTRUM) {
    double total = 0;
    for (int index = getLane(); index < getGridWarpCount(); index += WARP_SIZE) total += partial(index, getWarp());
    total = sumOverLanes(total);
    if (getLane() == 0) sweep.sums.values()[getWarp()] += total;
  }
}
