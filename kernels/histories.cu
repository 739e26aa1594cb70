// The operations of HistoryTable.java. Sampling follows EventSampler.java and CumulativeHazardInverter.java.
#include "hazards.cuh"

namespace {

constexpr int INVALID_RATE = -2, FEATURE_COUNT = 5;
constexpr double INFINITE = __builtin_huge_val(), MIN_NORMAL = 0x1p-1022;
constexpr double EXPONENT_BOUND = 30, TAYLOR_THRESHOLD = 1e-4;

// CumulativeHazardInverter.java documents these.
constexpr int FIRST_BISECTION = 6, MAX_ITERATIONS = 200;
constexpr double RESIDUAL_TOLERANCE = 2e-3, MAX_FINAL_SECANT = 0.1, MAX_LOG_STEP = 5;
constexpr double MIN_BRACKET_WIDTH = 1e-12, BRACKET_MARGIN = 1e-9, MIN_SLOPE = 1e-4;

struct SamplingRule {
  double from, until, maxWait;
  unsigned long key;
  int nonEmpty;
};

struct Start {
  SamplingRule rule;
  int history, sequence;
};

struct History {
  SamplingRule rule;
  double stepStart, sampledTime, probability;
  double waitPerHazard;  // the wait per unit of cumulative hazard in the latest step
  int sampledType, eventCount;
};

struct Sample {
  double time, probability, type;
};

constexpr int SAMPLE_DOUBLES = 3;
static_assert(sizeof(Sample) == SAMPLE_DOUBLES * sizeof(double));

// As CudaHistoryTable.java packs it. Each array is indexed by history first.
struct Table {
  double window, logMean, logStd, waitUnit;
  History* histories;
  double* clockStarts;  // by node
  float* states;        // by node and channel
  float* parameters;    // by clock, receiver and parameter
  float* graphs;        // by interval, receiver and sender
  float* logits;
  int nodeCount, intervalCount, hiddenSize, parameterCount, markCount, logitCount;

  DEVICE double* getClockStarts(long history) const { return clockStarts + history * nodeCount; }
  DEVICE float* getStates(long history) const { return states + history * nodeCount * hiddenSize; }
  DEVICE float* getClock(long history, int node) const {
    return parameters + (history * nodeCount + node) * nodeCount * parameterCount;
  }
  DEVICE float* getGraph(long history, int interval) const {
    return graphs + (history * intervalCount + interval) * nodeCount * nodeCount;
  }
  DEVICE float* getLogits(long history) const { return logits + history * logitCount; }
  DEVICE double getPhase(double time) const { return fmin(time / window, 1.0); }
  DEVICE int getInterval(double time) const {
    return static_cast<int>(fmin(getPhase(time) * intervalCount, intervalCount - 1.0));
  }
  DEVICE int getSampledNode(int history) const { return logitCount > 0 ? 0 : histories[history].sampledType; }
};

constexpr int TABLE_BYTES = 104, HISTORY_BYTES = 80, START_BYTES = 48;
static_assert(sizeof(Table) == TABLE_BYTES);
static_assert(sizeof(History) == HISTORY_BYTES);
static_assert(sizeof(Start) == START_BYTES);

// The block copies `count` floats.
DEVICE void copyFloats(const float* source, float* target, int count) {
  for (int index = threadIdx.x; index < count; index += blockDim.x) target[index] = source[index];
}

DEVICE void storeStates(const Table& table, int history, long slot, const float* states, const float* logits) {
  int stateSize = table.nodeCount * table.hiddenSize;
  copyFloats(states + slot * stateSize, table.getStates(history), stateSize);
  copyFloats(logits + slot * table.logitCount, table.getLogits(history), table.logitCount);
}

DEVICE void storeClock(const Table& table, int history, int node, long slot, const float* parameters) {
  int clockSize = table.nodeCount * table.parameterCount;
  copyFloats(parameters + slot * clockSize, table.getClock(history, node), clockSize);
}

// CounterRng's bits, as a double in [0, 1).
DEVICE double getUniform(unsigned long key, long counter) {
  unsigned long bits = key + (counter + 1) * 0x9E3779B97F4A7C15ul;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ul;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBul;
  return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

// As GompertzHazard.java computes it.
DEVICE double integrateGompertz(double level, double slope, double wait) {
  double exponent = fmin(slope * wait, EXPONENT_BOUND);
  double mean = fabs(exponent) < TAYLOR_THRESHOLD ? 1 + exponent / 2 : expm1(exponent) / exponent;
  return exp(level > EXPONENT_BOUND ? EXPONENT_BOUND : level) * wait * mean;
}

// The total cumulative hazard of one history, for waits that count from `origin`.
class HistoryHazards {
  WarpHazards mixtures;
  const Table& table;
  int history;
  double elapsed;

  DEVICE bool hasMixtures() const { return table.parameterCount >= 3; }

 public:
  DEVICE HistoryHazards(const HazardModel& model, const Table& table, int history, double stepStart, double origin)
      : mixtures(model), table(table), history(history), elapsed(origin - stepStart) {
    if (!hasMixtures()) return;
    const double* starts = table.getClockStarts(history);
    for (int node = getLane(); node < table.nodeCount; node += WARP_SIZE) {
      int rank = 0;
      for (int other = 0; other < table.nodeCount; other++) {
        rank += starts[other] > starts[node] || (starts[other] == starts[node] && other < node);
      }
      mixtures.setClock(rank, node, origin - starts[node], table.getClock(history, node));
    }
    mixtures.loadStep(table.getGraph(history, table.getInterval(stepStart)), table.parameterCount);
  }

  DEVICE double computeTotal(double wait) {
    if (hasMixtures()) {
      return mixtures.computeCumulativeHazards(wait, MIN_FLOAT_TOTAL, mixtures.getSpareFloats());
    }
    const float* parameters = table.getClock(history, 0);
    double level = parameters[0], slope = table.parameterCount > 1 ? parameters[1] : 0;
    double total = integrateGompertz(level, slope, (elapsed + wait) / table.waitUnit) -
                   integrateGompertz(level, slope, elapsed / table.waitUnit);
    return total < 0 ? 0 : total;
  }

  // The type at quantile `uniform` of the distribution of types at `wait`.
  DEVICE int selectType(double wait, double uniform) const {
    const float* logits = table.getLogits(history);
    int count = table.logitCount;
    if (count == 0) {
      mixtures.computeLogRates(wait, mixtures.getSpareFloats());
      logits = mixtures.getSpareFloats();
      count = table.nodeCount;
    }
    int argmax = 0;
    for (int type = 1; type < count; type++) argmax = logits[type] > logits[argmax] ? type : argmax;
    double sum = 0;
    for (int type = 0; type < count; type++) sum += expf(logits[type] - logits[argmax]);
    double remainder = uniform * sum;
    for (int type = 0; type < count; type++) {
      remainder -= expf(logits[type] - logits[argmax]);
      if (remainder < 0) return type;
    }
    return argmax;
  }
};

// The wait at which the total reaches `target`, by secants in log-log space. It is infinite if the
// total stays below up to `horizon`, and NaN if a total is NaN.
DEVICE double invertTotal(HistoryHazards& hazards, double target, double horizon, double waitPerHazard) {
  double low = 0, high = INFINITE, wait = fmin(waitPerHazard * target, horizon);
  double previousWait = 0, previousResidual = 0;
#pragma unroll 1
  for (int iteration = 1; iteration < MAX_ITERATIONS; iteration++) {
    double residual = log(hazards.computeTotal(wait) / target);
    if (residual != residual) return residual;
    if (residual < 0 && wait == horizon) return INFINITE;
    if (residual < 0) {
      low = wait;
    } else {
      high = wait;
    }
    double span = log(wait / previousWait), slope = (residual - previousResidual) / span;
    double logStep = -residual / (iteration > 1 && fabs(slope) < INFINITE ? fmax(slope, MIN_SLOPE) : 1);
    double next = wait * exp(fmax(fmin(logStep, MAX_LOG_STEP), -MAX_LOG_STEP));
    bool inside = next > low * (1 + BRACKET_MARGIN) && next < high * (1 - BRACKET_MARGIN);
    // Accepting the horizon itself would put every root within the tolerance at the window's end.
    bool converged = fabs(residual) < RESIDUAL_TOLERANCE && fmax(wait, next) < horizon;
    if (converged || high - low < MIN_BRACKET_WIDTH * low) {
      return inside && fabs(span) < MAX_FINAL_SECANT ? fmin(next, horizon) : wait;
    }
    previousWait = wait;
    previousResidual = residual;
    bool bisects = low > 0 && high < INFINITE && (!inside || (iteration >= FIRST_BISECTION && iteration % 2 == 0));
    wait = bisects ? sqrt(low) * sqrt(high) : fmax(fmin(next, horizon), MIN_NORMAL);
  }
  return wait;
}

// Updates `state`, and returns the type or NO_EVENT or INVALID_RATE.
DEVICE int sampleEvent(const HazardModel& model, const Table& table, int history, History& state) {
  const SamplingRule& rule = state.rule;
  double origin = fmax(state.stepStart, rule.from);
  if (origin >= rule.until) return NO_EVENT;
  HistoryHazards hazards(model, table, history, state.stepStart, origin);
  double horizon = rule.maxWait > 0 ? rule.maxWait : rule.until - origin;
  double uniform = fmax(getUniform(rule.key, 2L * state.eventCount), MIN_NORMAL);
  if (rule.nonEmpty && state.eventCount == 0) {
    state.probability = -expm1(-hazards.computeTotal(horizon));
    uniform *= state.probability;
  }
  if (uniform == 0) return NO_EVENT;
  double target = -log1p(-uniform), wait = invertTotal(hazards, target, horizon, state.waitPerHazard);
  if (wait != wait) return INVALID_RATE;
  if (wait > horizon) return NO_EVENT;
  state.waitPerHazard = wait / target;
  state.sampledTime = fmax(origin + wait, nextafter(origin, INFINITE));
  return hazards.selectType(wait, getUniform(rule.key, 2L * state.eventCount++ + 1));
}

}  // namespace

// A block per start.
KERNEL(SMALL_BLOCK_THREADS, 1, startHistories, Table table, const Start* starts, Batch batch, const float* states,
       const float* parameters, const float* logits) {
  Start start = starts[blockIdx.x];
  int lastStep = batch.getSequence(start.sequence).stepCount - 1, slot = batch.getSlot(lastStep, start.sequence);
  storeStates(table, start.history, slot, states, logits);
  for (int node = 0; node < table.nodeCount; node++) {
    int anchor = batch.anchors[batch.getNode(slot, node)];
    storeClock(table, start.history, node, batch.getSlot(anchor, start.sequence), parameters);
    if (threadIdx.x == 0) {
      table.getClockStarts(start.history)[node] = getStepStart(batch, start.sequence, anchor);
    }
  }
  if (threadIdx.x == 0) {
    double stepStart = getStepStart(batch, start.sequence, lastStep);
    table.histories[start.history] = {start.rule, stepStart, 0, 1, INFINITE, NO_EVENT, 0};
  }
}

// A block per history. `indices` has the histories, and then their sequences.
KERNEL(SMALL_BLOCK_THREADS, 1, setGraphs, Table table, const int* indices, Batch batch, const float* edges) {
  int history = indices[blockIdx.x], sequence = indices[gridDim.x + blockIdx.x];
  for (int interval = 0; interval < table.intervalCount; interval++) {
    copyFloats(edges + batch.getGraph(interval, sequence), table.getGraph(history, interval),
               table.nodeCount * table.nodeCount);
  }
}

// The warps stride over the histories.
KERNEL(SMALL_BLOCK_THREADS, 3, sampleEvents, Table table, const int* histories, int count, HazardModel model,
       Sample* samples) {
  for (int index = getGridThread() / WARP_SIZE; index < count; index += getGridThreadCount() / WARP_SIZE) {
    int history = histories[index];
    History state = table.histories[history];
    state.sampledType = sampleEvent(model, table, history, state);
    __syncwarp();
    if (getLane() == 0) {
      table.histories[history] = state;
      double time = state.sampledType < 0 ? 0 : state.sampledTime;
      samples[index] = {time, state.probability, static_cast<double>(state.sampledType)};
    }
  }
}

// A block per history. The marks follow `histories`.
KERNEL(SMALL_BLOCK_THREADS, 1, loadStep, Table table, const int* histories, Matrix features, float* states,
       float* edges) {
  long index = blockIdx.x;
  int history = histories[index], nodeCount = table.nodeCount;
  double time = table.histories[history].sampledTime, phase = table.getPhase(time);
  copyFloats(table.getStates(history), states + index * nodeCount * table.hiddenSize, nodeCount * table.hiddenSize);
  copyFloats(table.getGraph(history, table.getInterval(time)), edges + index * nodeCount * nodeCount,
             nodeCount * nodeCount);
  auto marks = reinterpret_cast<const float*>(histories + gridDim.x) + index * table.markCount;
  double turns = table.intervalCount * phase;
  float halfTurns = static_cast<float>(2 * (turns - floor(turns)));
  for (int node = threadIdx.x; node < nodeCount; node += blockDim.x) {
    float* row = &features(index * nodeCount + node, 0);
    bool hasFired = node == table.getSampledNode(history);
    row[0] = hasFired;
    row[1] = (log(time - table.getClockStarts(history)[node]) - table.logMean) / table.logStd;
    row[2] = 2 * phase - 1;
    row[3] = sinpif(halfTurns);
    row[4] = cospif(halfTurns);
    for (int mark = 0; mark < table.markCount; mark++) row[FEATURE_COUNT + mark] = hasFired ? marks[mark] : 0;
    int firstColumn = FEATURE_COUNT + table.markCount, width = features.columns - firstColumn;
    for (int column = 0; column < width; column++) {
      row[firstColumn + column] = column == table.histories[history].sampledType % width;
    }
  }
}

// A block per history.
KERNEL(SMALL_BLOCK_THREADS, 1, storeStep, Table table, const int* histories, const float* states,
       const float* parameters, const float* logits) {
  int history = histories[blockIdx.x], node = table.getSampledNode(history);
  storeStates(table, history, blockIdx.x, states, logits);
  storeClock(table, history, node, blockIdx.x, parameters);
  if (threadIdx.x == 0) {
    History& state = table.histories[history];
    table.getClockStarts(history)[node] = state.stepStart = state.sampledTime;
  }
}
