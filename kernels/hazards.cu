// Hazards at the waits of HazardQueries.java, and the quadrature of NextEventDistribution.createCoarse.
#include "hazards.cuh"

namespace {

constexpr int WARPS_PER_BLOCK = SMALL_BLOCK_THREADS / WARP_SIZE, MAX_KNOTS = 128, NO_KNOT = -1;

// NextEventDistribution.java documents these.
constexpr double FIRST_CELL_DIVISOR = 16, MIN_RELATIVE_WIDTH = 1e-9, MAX_ERROR_HAZARD = 100;
constexpr double PROBABILITY_TOLERANCE = 0.05, MEAN_TOLERANCE = 0.05, MAX_MEDIAN_CELL_RATIO = 1.3;

struct Query {
  double wait, horizon;
  int sequence, step;
};

constexpr int QUERY_BYTES = 24;
static_assert(sizeof(Query) == QUERY_BYTES);

// Cell `i` runs from knot `i` to knot `next[i]`. Knots are numbered in the order of their creation.
struct Knots {
  double waits[MAX_KNOTS], totals[MAX_KNOTS], probabilities[MAX_KNOTS];
  int next[MAX_KNOTS];
};

struct BlockKnots {
  Knots ofWarp[WARPS_PER_BLOCK];
};

// Adaptive quadrature of the next event's distribution in log time, by one warp.
class Quadrature {
  WarpHazards& hazards;
  Knots& knots;
  float* cumulativeHazards;  // by knot and receiver
  int typeCount, knotCount = 0;
  double minFloatTotal, waitCap;

  DEVICE double computeProbability(double fromTotal, double toTotal) const {
    return exp(-fromTotal) * -expm1(fromTotal - toTotal);
  }

  // Adds a knot to the cell, or after the last knot. Its values are clamped between those of its
  // neighbours, so that rounding gives no cell a negative probability.
  DEVICE void splitCell(int cell, double wait) {
    int knot = knotCount++, after = knots.next[cell];
    float* values = cumulativeHazards + knot * typeCount;
    hazards.computeCumulativeHazards(wait, minFloatTotal, values);
    double total = 0;
    for (int rank = getLane(); rank < typeCount; rank += WARP_SIZE) {
      float lower = cumulativeHazards[cell * typeCount + rank];
      float upper = after == NO_KNOT ? 1e30f : cumulativeHazards[after * typeCount + rank];
      total += values[rank] = values[rank] < lower ? lower : values[rank] > upper ? upper : values[rank];
    }
    total = sumOverLanes(total);
    if (getLane() == 0) {
      knots.waits[knot] = wait;
      knots.totals[knot] = total;
      knots.probabilities[cell] = computeProbability(knots.totals[cell], total);
      knots.probabilities[knot] = after == NO_KNOT ? 0 : computeProbability(total, knots.totals[after]);
      knots.next[knot] = after;
      knots.next[cell] = knot;
    }
    __syncwarp();
  }

  DEVICE double getMidpoint(int cell) const {
    double from = knots.waits[cell], to = knots.waits[knots.next[cell]];
    return from == 0 ? to / FIRST_CELL_DIVISOR : sqrt(from) * sqrt(to);
  }

  DEVICE bool exceedsTolerance(int cell, double maxMeanError) const {
    int next = knots.next[cell];
    if (next == NO_KNOT) return false;
    double from = knots.waits[cell], to = knots.waits[next], probability = knots.probabilities[cell];
    return getMidpoint(cell) - from > MIN_RELATIVE_WIDTH * from &&
           (probability * fmin(knots.totals[next] - knots.totals[cell], MAX_ERROR_HAZARD) >
                PROBABILITY_TOLERANCE * totalProbability ||
            probability * (fmin(to, waitCap) - from) > maxMeanError ||
            (containsMedian(cell) && to > MAX_MEDIAN_CELL_RATIO * from));
  }

  DEVICE bool containsMedian(int cell) const {
    return knots.totals[cell] <= medianTotal && medianTotal < knots.totals[knots.next[cell]];
  }

  // Splits every cell that exceeds the tolerance, and returns whether there was one.
  DEVICE bool refineCells() {
    int cellCount = knotCount;
    double meanEstimate = 0;
    for (int cell = getLane(); cell < cellCount; cell += WARP_SIZE) {
      if (knots.next[cell] == NO_KNOT) continue;
      double middle = sqrt(knots.waits[cell] * knots.waits[knots.next[cell]]);
      meanEstimate += knots.probabilities[cell] * fmin(middle, waitCap);
    }
    double maxMeanError = MEAN_TOLERANCE * sumOverLanes(meanEstimate);
    for (int first = 0; first < cellCount; first += WARP_SIZE) {
      int cell = first + getLane();
      unsigned pending = __ballot_sync(ALL_LANES, cell < cellCount && exceedsTolerance(cell, maxMeanError));
      while (pending != 0 && knotCount < MAX_KNOTS) {
        int bit = WARP_SIZE - 1 - __clz(pending);
        pending ^= 1u << bit;
        splitCell(first + bit, getMidpoint(first + bit));
      }
    }
    return knotCount > cellCount;
  }

  // Within a cell, the cumulative hazard is interpolated as a power of the wait.
  DEVICE double interpolateWait(int cell, double total) const {
    int next = knots.next[cell];
    double from = knots.waits[cell], to = knots.waits[next], fromTotal = knots.totals[cell];
    if (fromTotal == 0) return from + (to - from) * total / knots.totals[next];
    double fraction = log(total / fromTotal) / log(knots.totals[next] / fromTotal);
    return from * exp(log(to / from) * (fraction > 0 ? fmin(fraction, 1.0) : 0));
  }

  // By the two-point Gauss rule in probability.
  DEVICE double computeMeanWait(int cell) const {
    double decrease = expm1(knots.totals[cell] - knots.totals[knots.next[cell]]), sum = 0;
#pragma unroll 1
    for (int point = 0; point < 2; point++) {
      double fraction = point == 0 ? 0.21132486540518713 : 0.7886751345948129;
      sum += interpolateWait(cell, knots.totals[cell] - log1p(fraction * decrease));
    }
    return sum / 2;
  }

  double totalProbability = 0, medianTotal = 0;

 public:
  DEVICE Quadrature(WarpHazards& hazards, int typeCount, double minFloatTotal, double waitCap)
      : hazards(hazards),
        knots(staticShared<BlockKnots>().ofWarp[getWarp()]),
        cumulativeHazards(hazards.getSpareFloats()),
        typeCount(typeCount),
        minFloatTotal(minFloatTotal),
        waitCap(waitCap) {}

  DEVICE void integrate(double horizon) {
    for (int rank = getLane(); rank < typeCount; rank += WARP_SIZE) cumulativeHazards[rank] = 0;
    if (getLane() == 0) {
      knots.waits[0] = knots.totals[0] = knots.probabilities[0] = 0;
      knots.next[0] = NO_KNOT;
    }
    __syncwarp();
    knotCount = 1;
    int initialCount = horizon <= 0 ? 0 : waitCap < horizon ? 2 : 1;
#pragma unroll 1
    for (int i = 0; i < initialCount; i++) splitCell(0, i == 0 ? horizon : waitCap);
    totalProbability = initialCount == 0 ? 0 : -expm1(-knots.totals[1]);
    medianTotal = -log1p(-totalProbability / 2);
    while (refineCells()) {
    }
  }

  // Writes the probability of each type, the mean wait and the median wait.
  DEVICE void writeSummary(double horizon, float* row) const {
    double mean = 0, median = 0;
    for (int cell = getLane(); cell < knotCount; cell += WARP_SIZE) {
      if (knots.probabilities[cell] == 0) continue;
      mean += knots.probabilities[cell] * (knots.waits[cell] >= waitCap ? waitCap : computeMeanWait(cell));
      if (containsMedian(cell)) median = interpolateWait(cell, medianTotal);
    }
    mean = sumOverLanes(mean);
    median = sumOverLanes(median);
    bool possible = totalProbability != 0;
    for (int rank = getLane(); rank < typeCount; rank += WARP_SIZE) {
      double sum = 0;
      for (int cell = 0; cell < knotCount; cell++) {
        if (knots.probabilities[cell] == 0) continue;
        int next = knots.next[cell];
        double increase = static_cast<double>(cumulativeHazards[next * typeCount + rank]) -
                          cumulativeHazards[cell * typeCount + rank];
        sum += knots.probabilities[cell] * increase / (knots.totals[next] - knots.totals[cell]);
      }
      row[hazards.getType(rank)] = possible ? sum / totalProbability : 0;
    }
    if (getLane() == 0) {
      row[typeCount] = possible ? mean / totalProbability : fmin(horizon, waitCap);
      row[typeCount + 1] = possible ? median : horizon;
    }
  }
};

DEVICE void loadStep(WarpHazards& hazards, const Batch& batch, Matrix mixtures, const float* edges,
                     const Query& query) {
  int slot = batch.getSlot(query.step, query.sequence);
  double start = getStepStart(batch, query.sequence, query.step);
  for (int rank = getLane(); rank < batch.typeCount; rank += WARP_SIZE) {
    int sender = batch.typesByRecency[batch.getNode(slot, rank)], anchor = batch.anchors[batch.getNode(slot, sender)];
    hazards.setClock(rank, sender, start - getStepStart(batch, query.sequence, anchor),
                     &mixtures(batch.getSlot(anchor, query.sequence) * batch.typeCount, 0));
  }
  hazards.loadStep(edges + batch.getGraph(batch.slotAt[slot].interval, query.sequence), mixtures.stride);
}

}  // namespace

// The warps stride over the queries. `values` has the rows of HazardValues.java.
KERNEL(WARPS_PER_BLOCK* WARP_SIZE, 3, evaluateHazards, Batch batch, HazardModel model, Matrix mixtures,
       const float* edges, const Query* queries, double waitCap, Matrix values) {
  WarpHazards hazards(model);
  int typeCount = batch.typeCount;
  for (int index = getGridThread() / WARP_SIZE; index < values.rows; index += getGridThreadCount() / WARP_SIZE) {
    Query query = queries[index];
    float *row = &values(index, 0), *byReceiver = hazards.getSpareFloats();
    loadStep(hazards, batch, mixtures, edges, query);
    double total = hazards.computeCumulativeHazards(query.wait, MIN_FLOAT_TOTAL, byReceiver);
    for (int rank = getLane(); rank < typeCount; rank += WARP_SIZE) row[hazards.getType(rank)] = byReceiver[rank];
    hazards.computeLogRates(query.wait, row + typeCount);
    if (query.horizon < 0) {
      for (int column = getLane(); column < typeCount + 2; column += WARP_SIZE) row[2 * typeCount + column] = 0;
    } else {
      // Quadrature needs accuracy only relative to the cumulative hazard at the horizon.
      bool large = total >= MIN_FLOAT_TOTAL && query.horizon >= query.wait;
      Quadrature quadrature(hazards, typeCount, large ? 0 : MIN_FLOAT_TOTAL, waitCap);
      quadrature.integrate(query.horizon);
      quadrature.writeSummary(query.horizon, row + 2 * typeCount);
    }
    __syncwarp();
  }
}
