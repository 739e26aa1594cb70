// The Gaussian and inclusion updates of the series model, as CoordinateUpdateBuffers.java defines them. A block updates
// the rows of one fit, and their groups, sequentially.
#include "sweep.cuh"

namespace {

constexpr int THREADS = 256;

// The maximum number of single entries that one Jacobi iteration updates.
constexpr int MAX_RUN_LENGTH = 64;

// The changes of a run's means in three successive iterations. A warp may write the next one while
// another still compares the last two.
struct RunChanges {
  double values[3][MAX_RUN_LENGTH];
};

struct Fit {
  int seriesCount;
  const double *precision, *basis, *transposedBasis, *settings;
  double *scatter, *spectrum;
  // Scratch, each with a value per member of the current group.
  double *target, *rotated, *ownColumn, *changes;
  double slabVariance, logSlabVariance;

  // The current row. `weightedChanges` is the change of its means times the precision.
  double *gradients, *weightedChanges, *mean, *inclusion, *slabMean;
  int source;
  double gramDiagonal;

  // This thread's part of the sums.
  double ownActive, crossActive, size, squares, entropy;

  DEVICE double getGradient(int column) const { return gradients[column] - gramDiagonal * weightedChanges[column]; }
  DEVICE long getDiagonalOffset(int start) const { return static_cast<long>(start) * seriesCount + start; }

  // One entry of `count` factors times as many rows of a matrix.
  DEVICE double dotWithColumn(const double* factors, int count, const double* column) const {
    double sum = 0;
#pragma unroll 4
    for (int row = 0; row < count; row++) sum += factors[row] * column[static_cast<long>(row) * seriesCount];
    return sum;
  }

  DEVICE void storeEntry(int column, double probability, double newSlabMean) const {
    mean[column] = probability * newSlabMean, inclusion[column] = probability, slabMean[column] = newSlabMean;
  }

  // Adds the changes of `count` means from column `start`, times the precision, to `weightedChanges`.
  DEVICE void propagateChanges(const double* meanChanges, int start, int count) const {
    for (int column = threadIdx.x; column < seriesCount; column += blockDim.x) {
      weightedChanges[column] +=
          dotWithColumn(meanChanges, count, precision + static_cast<long>(start) * seriesCount + column);
    }
    __syncthreads();
  }

  // A run of single entries, with a thread each. If `includesOwn`, the source's own entry lies in the
  // run and is updated first; otherwise it is skipped. Each entry depends only on those before it, so
  // Jacobi iteration reaches the values of sequential updates in at most `count` iterations.
  DEVICE void updateEntries(int start, int count, bool includesOwn) {
    auto& history = staticShared<RunChanges>().values;
    int column = start + threadIdx.x;
    bool inRun = column < start + count, own = column == source, updates = inRun && (includesOwn || !own);
    double oldMean = 0, variance = 0, logVariance = 0, initialTarget = 0, slabMean = 0, logit = 0, probability = 0;
    if (updates) {
      double weight = gramDiagonal * precision[getDiagonalOffset(column)];
      oldMean = mean[column], variance = slabVariance / (weight * slabVariance + 1), logVariance = log(variance);
      initialTarget = getGradient(column) + weight * oldMean;
    }
    double baseLogit = settings[own ? OWN_LOGIT : CROSS_LOGIT] + (logVariance - logSlabVariance) / 2;
    const double* previous = nullptr;
    for (int iteration = 0; iteration < count; iteration++) {
      double* current = history[iteration % 3];
      if (updates) {
        double entryTarget = initialTarget;
        if (iteration > 0 && !own) {
          const double* couplings = precision + static_cast<long>(start) * seriesCount + column;
          double coupling = dotWithColumn(previous, column - start, couplings);
          if (includesOwn && source > column)
            coupling += previous[source - start] * couplings[(source - start) * seriesCount];
          entryTarget -= gramDiagonal * coupling;
        }
        slabMean = variance * entryTarget, logit = baseLogit + slabMean * entryTarget / 2;
        probability = computeInclusion(logit);
      }
      if (inRun) current[threadIdx.x] = probability * slabMean - oldMean;
      __syncthreads();
      bool differs = false;
      for (int index = getLane(); index < count; index += WARP_SIZE) {
        differs |= hasChanged(current[index], iteration == 0 ? 0 : previous[index]);
      }
      previous = current;
      if (!__any_sync(ALL_LANES, differs)) break;
    }
    if (updates) {
      double square = slabMean * slabMean;
      storeEntry(column, probability, slabMean);
      scatter[getDiagonalOffset(column)] += gramDiagonal * probability * (variance + (1 - probability) * square);
      ownActive += own ? probability : 0, crossActive += own ? 0 : probability, size += probability;
      squares += probability * (square + variance);
      entropy += computeEntropy(logit) + probability * logVariance / 2;
    }
    propagateChanges(previous, start, count);
  }

  DEVICE double computeVariance(int vector) const {
    return slabVariance / (gramDiagonal * settings[EIGENVALUES + vector] * slabVariance + 1);
  }

  DEVICE void rotateTarget(int start, int count, int own) const {
    for (int member = threadIdx.x; member < count; member += blockDim.x) {
      changes[member] = member == own ? 0 : mean[start + member];
    }
    __syncthreads();
    for (int member = threadIdx.x; member < count; member += blockDim.x) {
      double groupTerm = dotWithColumn(changes, count, precision + getDiagonalOffset(start) + member);
      target[member] = member == own ? 0 : getGradient(start + member) + gramDiagonal * groupTerm;
    }
    __syncthreads();
    for (int k = threadIdx.x; k < count; k += blockDim.x) {
      rotated[k] = dotWithColumn(target, count, transposedBasis + getDiagonalOffset(start) + k);
    }
  }

  // Adds weight times the outer product of `target` to the segment's scatter matrix.
  DEVICE void addTargetToScatter(double weight, int start, int count) const {
    __syncthreads();
    for (long index = threadIdx.x; weight != 0 && index < static_cast<long>(count) * count; index += blockDim.x) {
      Cell cell = getCell(index, count);
      scatter[getDiagonalOffset(start) + static_cast<long>(cell.row) * seriesCount + cell.column] +=
          weight * target[cell.row] * target[cell.column];
    }
    __syncthreads();
  }

  // The whole segment's covariance A is diagonal in the basis. Leaving out the source's own entry i
  // takes A[:, i] A[i, :] / A[i, i] from it.
  DEVICE void updateSegment(int start, int count) {
    int own = source >= start && source < start + count ? source - start : -1;
    rotateTarget(start, count, own);
    double ownVariance = 0, ownMean = 0, ownPrecision = 0;
    for (int k = threadIdx.x; k < count; k += blockDim.x) {
      double part = own < 0 ? 0 : transposedBasis[getDiagonalOffset(start) + static_cast<long>(own) * seriesCount + k];
      ownColumn[k] = computeVariance(start + k) * part;
      ownVariance += ownColumn[k] * part, ownMean += ownColumn[k] * rotated[k];
    }
    if (own >= 0) ownPrecision = 1 / sumOverBlock(ownVariance), ownMean = sumOverBlock(ownMean);
    double logDeterminant = own >= 0 && threadIdx.x == 0 ? log(ownPrecision) : 0;
    double evidence = 0, secondMoment = 0;
    for (int k = threadIdx.x; k < count; k += blockDim.x) {
      double variance = computeVariance(start + k);
      double newSlabMean = variance * rotated[k] - ownColumn[k] * ownMean * ownPrecision;
      logDeterminant += log(variance), evidence += newSlabMean * rotated[k];
      secondMoment += newSlabMean * newSlabMean + variance - ownColumn[k] * ownColumn[k] * ownPrecision;
      rotated[k] = newSlabMean;
    }
    int memberCount = own < 0 ? count : count - 1;
    double logit =
        settings[CROSS_LOGIT] + (sumOverBlock(logDeterminant + evidence) - memberCount * logSlabVariance) / 2;
    double probability = computeInclusion(logit), weight = gramDiagonal * probability;
    squares += probability * secondMoment, entropy += probability * logDeterminant / 2;
    if (threadIdx.x == 0)
      crossActive += probability, size += probability * memberCount, entropy += computeEntropy(logit);

    for (int member = threadIdx.x; member < count; member += blockDim.x) {
      double newSlabMean = member == own ? 0 : dotWithColumn(rotated, count, basis + getDiagonalOffset(start) + member);
      target[member] = newSlabMean;
      changes[member] = member == own ? 0 : probability * newSlabMean - mean[start + member];
      if (member != own) storeEntry(start + member, probability, newSlabMean);
      spectrum[start + member] += weight * computeVariance(start + member);
    }
    addTargetToScatter(weight * (1 - probability), start, count);
    if (own >= 0 && probability > 0) {
      for (int member = threadIdx.x; member < count; member += blockDim.x) {
        target[member] = dotWithColumn(ownColumn, count, basis + getDiagonalOffset(start) + member);
      }
      addTargetToScatter(-weight * ownPrecision, start, count);
    }
    propagateChanges(changes, start, count);
  }
};

struct WarpSums {
  double values[THREADS / WARP_SIZE];
};

// The 8 KB of shared memory that sumOverBlock needs would displace the precision from the L1 cache.
DEVICE void addOverBlock(double& sum, double part) {
  double* warpSums = staticShared<WarpSums>().values;
  part = sumOverLanes(part);
  if (getLane() == 0) warpSums[getWarp()] = part;
  __syncthreads();
  for (unsigned index = 0; threadIdx.x == 0 && index < blockDim.x / WARP_SIZE; index++) sum += warpSums[index];
  __syncthreads();
}

// `runLengths` has the size of each segment in turn, or minus the length of a run of single series.
template <bool GROUPED>
DEVICE void updateRows(int first, int count, const double* runLengths, const SweepBuffers& sweep,
                       BatchedMatrix scratch) {
  int seriesCount = sweep.mean.columns;
  DoubleMatrix gram = sweep.gram.matrix(), scratchRows = scratch.matrix();
  Fit fit = {};
  fit.seriesCount = seriesCount;
  fit.precision = sweep.precision.values(), fit.settings = sweep.settings.values();
  fit.basis = sweep.basis.values(), fit.transposedBasis = sweep.transposedBasis.values();
  fit.scatter = sweep.scatter.values(), fit.spectrum = sweep.sums.values() + SPECTRUM;
  fit.target = &scratchRows(0, 0), fit.rotated = &scratchRows(1, 0);
  fit.ownColumn = &scratchRows(2, 0), fit.changes = &scratchRows(3, 0);
  fit.slabVariance = fit.settings[SLAB], fit.logSlabVariance = log(fit.slabVariance);
  for (int rowIndex = 0; rowIndex < count; rowIndex++) {
    int row = first + rowIndex;
    fit.gradients = &sweep.gradients.matrix()(rowIndex, 0),
    fit.weightedChanges = &sweep.weightedChanges.matrix()(rowIndex, 0);
    fit.mean = &sweep.mean.matrix()(row, 0), fit.inclusion = &sweep.inclusion.matrix()(row, 0);
    fit.slabMean = &sweep.slabMean.matrix()(row, 0);
    fit.source = row % seriesCount;
    // Rounding can leave a lag that the regressors explain just below zero.
    fit.gramDiagonal = fmax(gram(row, row), 0.0);
    if (rowIndex + 1 < count) {
      prefetchToL2(&gram(row + 1, first + min(threadIdx.x, rowIndex + 1)));
      prefetchToL2(fit.mean + seriesCount + min(threadIdx.x, seriesCount - 1));
    }
    for (int column = threadIdx.x; column < seriesCount; column += blockDim.x) {
      fit.gradients[column] -= fit.dotWithColumn(&gram(row, first), rowIndex, sweep.weightedChanges.values() + column);
      fit.weightedChanges[column] = 0;
    }
    __syncthreads();
    // If one run covers the row, it takes the own entry too.
    bool isOneRun = !GROUPED && seriesCount <= MAX_RUN_LENGTH;
    fit.updateEntries(isOneRun ? 0 : fit.source, isOneRun ? seriesCount : 1, true);
    for (int runIndex = 0, start = 0; !isOneRun && start < seriesCount; runIndex++) {
      int size = static_cast<int>(runLengths[runIndex]);
      if (GROUPED && size > 0) {
        fit.updateSegment(start, size);
      } else {
        fit.updateEntries(start, -size, false);
      }
      start += max(size, -size);
    }
  }
  double* total = sweep.sums.values();
  addOverBlock(total[OWN_ACTIVE], fit.ownActive);
  addOverBlock(total[CROSS_ACTIVE], fit.crossActive);
  addOverBlock(total[SIZE], fit.size);
  addOverBlock(total[SQUARES], fit.squares);
  addOverBlock(total[ENTROPY], fit.entropy);
}

}  // namespace

// Without the code for segments, twice as many fits share a multiprocessor.
KERNEL(THREADS, 2, updateUngroupedRows, int first, int count, const double* runLengths, SweepBuffers sweep,
       BatchedMatrix scratch) {
  updateRows<false>(first, count, runLengths, sweep, scratch);
}

KERNEL(THREADS, 1, updateGroupedRows, int first, int count, const double* runLengths, SweepBuffers sweep,
       BatchedMatrix scratch) {
  updateRows<true>(first, count, runLengths, sweep, scratch);
}
