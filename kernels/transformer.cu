// The kernels of TransformerKernels.java.
#include "batch.cuh"
#include "targets.cuh"

namespace {

constexpr int MAX_SPAN = 128;
constexpr double MIN_CHANGE = 1e-3, MIN_ARGUMENT = -40, PI = 3.141592653589793;
enum Part { QUERIES, KEYS, VALUES };

struct Attention {
  Matrix projections;
  int headCount, span;
};

// The slots that a warp's slot is paired with, and two factors for each.
struct Pairs {
  int slots[MAX_SPAN];
  float weights[MAX_SPAN], scoreGradients[MAX_SPAN];
};

struct BlockPairs {
  Pairs ofWarp[SMALL_BLOCK_THREADS / WARP_SIZE];
};

// A warp takes one head of one slot. Its lanes divide the pairs for dot products, and the channels for sums.
struct HeadTask {
  const Matrix& projections;
  Pairs& pairs;
  int slot, head, hiddenSize, headSize, pairCount = 0;

  // A key is paired with the queries of later steps, and a query with the keys of earlier ones. Padding has no pairs.
  DEVICE HeadTask(const Batch& batch, const Attention& attention, bool isKey)
      : projections(attention.projections),
        pairs(staticShared<BlockPairs>().ofWarp[getWarp()]),
        slot(getGridThread() / WARP_SIZE / attention.headCount),
        head(getGridThread() / WARP_SIZE % attention.headCount),
        hiddenSize(projections.columns / 3),
        headSize(hiddenSize / attention.headCount) {
    if (slot >= batch.getUsedSlotCount()) return;
    int step = batch.slotAt[slot].step, sequence = batch.slotAt[slot].sequence;
    pairCount = min(attention.span, isKey ? batch.getSequence(sequence).stepCount - step : step + 1);
    for (int i = getLane(); i < pairCount; i += WARP_SIZE) {
      pairs.slots[i] = batch.getSlot(isKey ? step + i : step - i, sequence);
    }
  }

  DEVICE bool exists() const { return slot < projections.rows; }
  DEVICE float getScale() const { return rsqrtf(headSize); }
  DEVICE float* getHead(const Matrix& matrix, int row, int part) const {
    return &matrix(row, part * hiddenSize + head * headSize);
  }

  DEVICE float computeDot(const float* left, const float* right) const {
    float sum = 0;
    for (int channel = 0; channel < headSize; channel++) sum += left[channel] * right[channel];
    return sum;
  }

  DEVICE float computeScore(int query, int key) const {
    return getScale() * computeDot(getHead(projections, query, QUERIES), getHead(projections, key, KEYS));
  }

  DEVICE float computeWeightGradient(const Matrix& outGradient, int query, int key) const {
    return computeDot(getHead(outGradient, query, 0), getHead(projections, key, VALUES));
  }

  // Sets a query's weights, and returns the logarithm of their normaliser.
  DEVICE float computeSoftmax() const {
    float maxScore = -INFINITY, sum = 0;
    for (int i = getLane(); i < pairCount; i += WARP_SIZE) {
      maxScore = fmaxf(maxScore, pairs.weights[i] = computeScore(slot, pairs.slots[i]));
    }
    maxScore = maxOverLanes(maxScore, WARP_SIZE);
    for (int i = getLane(); i < pairCount; i += WARP_SIZE) {
      sum += pairs.weights[i] = __expf(pairs.weights[i] - maxScore);
    }
    sum = sumOverLanes(sum);
    for (int i = getLane(); i < pairCount; i += WARP_SIZE) pairs.weights[i] /= sum;
    return maxScore + logf(sum);
  }

  // out = the sum over the pairs of their factor times their row of one part of `source`.
  DEVICE void sumPairs(const float* factors, const Matrix& source, int part, float* out) const {
    __syncwarp();
    for (int channel = getLane(); channel < headSize; channel += WARP_SIZE) {
      float sum = 0;
#pragma unroll 4
      for (int i = 0; i < pairCount; i++) sum += factors[i] * getHead(source, pairs.slots[i], part)[channel];
      out[channel] = sum;
    }
  }
};

DEVICE double computeSoftplus(double x) { return fmax(x, 0.0) + log1p(exp(-fabs(x))); }
DEVICE double computeSigmoid(double x) { return 1 / (1 + exp(-x)); }

// As in SoftplusHazard.java.
DEVICE double integrateSoftplus(double end) {
  double value = computeSoftplus(-fabs(end)), square = value * value;
  double oddTerms =
      1 / 36.0 + square * (-1 / 3600.0 + square * (1 / 211680.0 + square * (-1 / 10886400.0 + square / 526901760)));
  double integral = value + square * (0.25 + value * oddTerms);
  return end > 0 ? end * end / 2 + PI * PI / 6 - integral : integral;
}

}  // namespace

KERNEL(SMALL_BLOCK_THREADS, 1, attend, Batch batch, Attention attention, Matrix out) {
  HeadTask task(batch, attention, false);
  if (!task.exists()) return;
  task.computeSoftmax();
  task.sumPairs(task.pairs.weights, attention.projections, VALUES, task.getHead(out, task.slot, 0));
}

// `statistics` gets, for each slot and head, the log normaliser and the weighted mean of the weights' gradient.
KERNEL(SMALL_BLOCK_THREADS, 1, computeQueryGradient, Batch batch, Attention attention, Matrix outGradient,
       Matrix statistics, Matrix gradient) {
  HeadTask task(batch, attention, false);
  if (!task.exists()) return;
  Pairs& pairs = task.pairs;
  float logSum = task.computeSoftmax(), mean = 0;
  for (int i = getLane(); i < task.pairCount; i += WARP_SIZE) {
    pairs.scoreGradients[i] = task.computeWeightGradient(outGradient, task.slot, pairs.slots[i]);
    mean += pairs.weights[i] * pairs.scoreGradients[i];
  }
  mean = sumOverLanes(mean);
  for (int i = getLane(); i < task.pairCount; i += WARP_SIZE) {
    pairs.scoreGradients[i] = task.getScale() * pairs.weights[i] * (pairs.scoreGradients[i] - mean);
  }
  if (getLane() < 2) statistics(task.slot, 2 * task.head + getLane()) = getLane() == 0 ? logSum : mean;
  task.sumPairs(pairs.scoreGradients, attention.projections, KEYS, task.getHead(gradient, task.slot, QUERIES));
}

KERNEL(SMALL_BLOCK_THREADS, 1, computeKeyAndValueGradients, Batch batch, Attention attention, Matrix outGradient,
       Matrix statistics, Matrix gradient) {
  HeadTask task(batch, attention, true);
  if (!task.exists()) return;
  Pairs& pairs = task.pairs;
  for (int i = getLane(); i < task.pairCount; i += WARP_SIZE) {
    int query = pairs.slots[i];
    float logSum = statistics(query, 2 * task.head), mean = statistics(query, 2 * task.head + 1);
    pairs.weights[i] = __expf(task.computeScore(query, task.slot) - logSum);
    pairs.scoreGradients[i] =
        task.getScale() * pairs.weights[i] * (task.computeWeightGradient(outGradient, query, task.slot) - mean);
  }
  task.sumPairs(pairs.scoreGradients, attention.projections, QUERIES, task.getHead(gradient, task.slot, KEYS));
  task.sumPairs(pairs.weights, outGradient, 0, task.getHead(gradient, task.slot, VALUES));
}

// A thread per row and type. Doubles, because the differences cancel where the slope is small.
KERNEL(SMALL_BLOCK_THREADS, 1, computeRateGradient, Matrix rates, Matrix targets) {
  int typeCount = rates.columns / 3;
  auto [row, type] = getCell(getGridThread(), typeCount);
  if (row >= rates.rows) return;
  float* values = &rates(row, type);
  double weight = targets(row, WEIGHT), wait = targets(row, WAIT), fires = targets(row, NEXT_TYPE) == type;
  double level = values[0], change = values[typeCount] * wait, end = level + change;
  double factor = wait * exp(static_cast<double>(values[2 * typeCount])), endRate = computeSoftplus(end);
  bool isFlat = fabs(change) < MIN_CHANGE;
  double mean =
      isFlat ? computeSoftplus(level + change / 2) : (integrateSoftplus(end) - integrateSoftplus(level)) / change;
  double byLevel = isFlat ? computeSigmoid(level + change / 2) : (endRate - computeSoftplus(level)) / change;
  double byChange = isFlat ? computeSigmoid(level + 2 * change / 3) / 2 : (endRate - mean) / change;
  double eventTerm = fires * (end < MIN_ARGUMENT ? 1 : computeSigmoid(end) / endRate);
  values[0] = weight == 0 ? 0 : weight * (factor * byLevel - eventTerm);
  values[typeCount] = weight == 0 ? 0 : weight * wait * (factor * byChange - eventTerm);
  values[2 * typeCount] = weight == 0 ? 0 : weight * (factor * mean - fires);
}
