// The log-likelihood of the mixture clocks, and its gradient. The kernels run in the order below.
//
// A mixture belongs to the step that started a clock, and is evaluated once for each step that the clock lasts. The
// same lanes process all steps of a clock, so its gradient needs no atomics.
#include "batch.cuh"
#include "mixture.cuh"

namespace {

// The clocks and incoming edges of one receiver in one slot. Rank 0 is the latest clock.
struct ReceiverClocks {
  const Batch& batch;
  const float* edges;  // null for Clocks.OWN
  int slot, receiver;

  DEVICE ReceiverClocks(const Batch& batch, const float* allEdges, int slot, int receiver)
      : batch(batch), edges(allEdges), slot(slot), receiver(receiver) {
    const Slot& at = batch.slotAt[slot];
    if (edges) edges += batch.getGraph(at.interval, at.sequence) + receiver * batch.typeCount;
  }
  DEVICE int getSender(int rank) const { return __ldg(batch.typesByRecency + batch.getNode(slot, rank)); }
  DEVICE float getEdge(int sender) const { return edges ? __ldg(edges + sender) : sender == receiver; }
  DEVICE int getClock(int sender) const {
    return __ldg(batch.anchors + batch.getNode(slot, sender)) > 0 ? sender : batch.typeCount;
  }
  DEVICE long getCell(int clock) const { return batch.getClock(slot, clock) * batch.typeCount + receiver; }
};

// A clock's hazard over the total hazard of the type that fired next.
DEVICE float getRelativeHazard(float logHazard, ScaledSum total) {
  return __expf(logHazard - total.maxExponent) / total.sum;
}

}  // namespace

// A thread per node, and whole slots in a block. `edges` is null for own clocks.
//   logHazards [slot, clock]            of the type that fires next
//   totals     [slot]                   the sum of those hazards, each times its clock weight
//   cells      [slot, clock, receiver]  gets the clock weights
KERNEL(BLOCK_THREADS, 1, shareClocks, Batch batch, Matrix mixtures, const float* edges, float* logHazards,
       ScaledSum* totals, float* cells) {
  int typeCount = batch.typeCount, slotsPerBlock = blockDim.x / typeCount, type = threadIdx.x % typeCount;
  int inBlock = threadIdx.x / typeCount, slot = blockIdx.x * slotsPerBlock + inBlock;
  bool scored = inBlock < slotsPerBlock && slot < batch.getUsedSlotCount() && batch.slotAt[slot].weight != 0;
  int nextType = scored ? batch.slotAt[slot].nextType : NO_EVENT;
  if (nextType != NO_EVENT) {
    int anchor = batch.anchors[batch.getNode(slot, type)];
    if (anchor > 0 || type == batch.typesByRecency[batch.getNode(slot, typeCount - 1)]) {
      int start = batch.getSlot(anchor, batch.slotAt[slot].sequence);
      long clock = batch.getClock(slot, anchor > 0 ? type : typeCount);
      float logWait = batch.logWaits[clock];
      logHazards[clock] = computeLogHazard(&mixtures(start * typeCount + nextType, 0), mixtures.columns / 3, logWait) -
                          logWait * static_cast<float>(batch.logStd);
    }
  }
  __syncthreads();
  if (!scored) return;
  ReceiverClocks clocks(batch, edges, slot, type);
  ScaledSum total;
  float remainingWeight = 1, windowWeight = 0;
#pragma unroll 4
  for (int rank = 0; rank < typeCount; rank++) {
    int sender = clocks.getSender(rank), clock = clocks.getClock(sender);
    float edge = clocks.getEdge(sender), clockWeight = remainingWeight * edge + MIN_CLOCK_WEIGHT;
    remainingWeight *= 1 - edge;
    if (clock == typeCount) {
      windowWeight += clockWeight;
    } else {
      cells[clocks.getCell(clock)] = clockWeight;
    }
    if (type == nextType) total.add(logHazards[batch.getClock(slot, clock)], clockWeight);
  }
  cells[clocks.getCell(typeCount)] = windowWeight;
  if (type == nextType) totals[slot] = total;
}

// `laneCount` lanes per node process the clock that starts in its slot. Each clock weight in `cells` becomes the
// clock's integrated hazard over that step, and the mixture becomes its gradient if `withGradient`.
template <int COMPONENTS_PER_LANE>
DEVICE void runClocks(const Batch& batch, const Matrix& mixtures, const float* logHazards, const ScaledSum* totals,
                      float* cells, int laneCount, bool withGradient) {
  int usedNodeCount = batch.getUsedSlotCount() * batch.typeCount;
  long gridNode = getGridThread() >> __popc(laneCount - 1);
  bool used = gridNode < usedNodeCount, isFirstLane = (getLane() & (laneCount - 1)) == 0;
  int node = used ? gridNode : 0, receiver = node % batch.typeCount;
  Slot start = batch.slotAt[node / batch.typeCount];
  int clock = start.step > 0 ? start.firedType : batch.typeCount, end = used ? start.clockEnd : 0;
  float weight = batch.getSequence(start.sequence).weight;
  if (weight == 0) end = 0;
  Mixture<COMPONENTS_PER_LANE> mixture(used ? &mixtures(node, 0) : nullptr, mixtures.columns / 3, laneCount);

  // Loaded one step ahead, and the slot two. No load depends on another of its iteration, so some are of unset values.
  struct StepInputs {
    float* cell;
    int nextType;
    float slotWeight, storedWeight, logWait, logHazard;
    ScaledSum total;

    DEVICE float getClockWeight() const { return slotWeight == 0 ? 0 : storedWeight; }
  };
  auto loadSlot = [&](int step) { return step < end ? batch.getSlot(step, start.sequence) : -1; };
  auto load = [&](int slot) -> StepInputs {
    if (slot < 0) return {};
    long index = batch.getClock(slot, clock);
    float* cell = cells + index * batch.typeCount + receiver;
    const Slot& at = batch.slotAt[slot];
    return {cell, at.nextType, at.weight, *cell, batch.logWaits[index], logHazards[index], totals[slot]};
  };
  StepInputs current = load(start.step < end ? node / batch.typeCount : -1);
  int nextSlot = loadSlot(start.step + 1);
  float logSurvivalBefore = 0;
  for (int step = start.step; __any_sync(ALL_LANES, step < end); step++) {
    StepInputs next = load(nextSlot);
    nextSlot = loadSlot(step + 2);
    float logSurvival = mixture.computeLogSurvival(current.logWait);
    __syncwarp();  // all lanes have read the weight that one of them now overwrites
    if (step < end && isFirstLane) *current.cell = logSurvivalBefore - logSurvival;
    if (withGradient) {
      bool fires = current.slotWeight != 0 && current.nextType == receiver;
      float responsibility = fires ? current.storedWeight * getRelativeHazard(current.logHazard, current.total) : 0;
      if (__any_sync(ALL_LANES, fires)) mixture.addDensityGradient(-weight * responsibility);
      mixture.addSurvivalGradient(weight * (responsibility + (next.getClockWeight() - current.getClockWeight())));
    }
    logSurvivalBefore = logSurvival;
    current = next;
  }
  if (withGradient) {
    mixture.replaceWithGradient(&mixtures(node, 0));
    clearRowsFrom(mixtures, usedNodeCount);
  }
}

// A kernel's name has its components per lane.
#define RUN_CLOCKS(count)                                                                                      \
  KERNEL(SMALL_BLOCK_THREADS, 1, runClocks##count, Batch batch, Matrix mixtures, const float* logHazards,      \
         const ScaledSum* totals, float* cells, int laneCount, int withGradient) {                             \
    runClocks<count>(batch, mixtures, logHazards, totals, cells, laneCount, withGradient);                     \
  }

RUN_CLOCKS(4)
RUN_CLOCKS(8)

// A thread per node. If `withGradient`, `cells` becomes each step's gradient of each edge.
KERNEL(BLOCK_THREADS, 1, sumTerms, Batch batch, const float* edges, const float* logHazards, const ScaledSum* totals,
       float* cells, float* terms, int withGradient) {
  int typeCount = batch.typeCount;
  if (getGridThread() >= batch.getNode(batch.slotCount, 0)) return;
  int node = getGridThread(), slot = node / typeCount, receiver = node % typeCount;
  float weight = slot < batch.getUsedSlotCount() ? batch.slotAt[slot].weight : 0;
  if (weight == 0) {
    terms[node] = 0;
    return;
  }
  ReceiverClocks clocks(batch, edges, slot, receiver);
  bool fires = batch.slotAt[slot].nextType == receiver;
  ScaledSum total = fires ? totals[slot] : ScaledSum();
  // Oldest clock first. The running values assume that the edges of all newer clocks are zero.
  float integral = 0, olderGradient = 0;
  for (int rank = typeCount - 1; rank >= 0; rank--) {
    int sender = clocks.getSender(rank), clock = clocks.getClock(sender);
    float edge = clocks.getEdge(sender), own = cells[clocks.getCell(clock)];
    integral = edge * own + (1 - edge) * integral;
    if (withGradient) {
      float gradient = own - (fires ? getRelativeHazard(logHazards[batch.getClock(slot, clock)], total) : 0);
      cells[clocks.getCell(sender)] = gradient - olderGradient;
      olderGradient = edge * gradient + (1 - edge) * olderGradient;
    }
  }
  // shareClocks omits the term of the log Jacobian that is common to all clocks.
  float common = static_cast<float>(batch.logMean) + logf(static_cast<float>(batch.logStd));
  terms[node] = weight * ((fires ? total.maxExponent + logf(total.sum) - common : 0) - integral);
  float remainingWeight = weight;
  for (int rank = 0; withGradient && rank < typeCount; rank++) {
    int sender = clocks.getSender(rank);
    cells[clocks.getCell(sender)] *= remainingWeight;
    remainingWeight *= 1 - clocks.getEdge(sender);
  }
}

// A thread per pair, with adjacent threads on adjacent receivers, as in `cells`.
KERNEL(BLOCK_THREADS, 1, sumEdgeGradient, Batch batch, const float* cells, float* edgeGradient) {
  if (getGridThread() >= batch.getPairCount()) return;
  int typeCount = batch.typeCount, index = getGridThread(), receiver = index % typeCount,
      sender = index / typeCount % typeCount;
  int graph = index / (typeCount * typeCount), interval = graph / batch.sequenceCount,
      sequence = graph % batch.sequenceCount;
  int end = batch.getIntervalStart(sequence, interval + 1), last = batch.getSequence(sequence).stepCount - 1;
  if (batch.getSequence(sequence).weight == 0) end = 0;
  if (batch.slotAt[batch.getSlot(last, sequence)].weight == 0) end = min(end, last);
  float sum = 0;
  int first = max(batch.getIntervalStart(sequence, interval), batch.getSequence(sequence).contextCount);
#pragma unroll 8
  for (int step = first; step < end; step++) {
    sum += cells[batch.getClock(batch.getSlot(step, sequence), sender) * typeCount + receiver];
  }
  edgeGradient[(graph * typeCount + receiver) * typeCount + sender] = sum;
}
