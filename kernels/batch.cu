// Builds a batch's index and features from its raw times and types.
#include "batch.cuh"

namespace {

// One sequence's uploaded events, by step.
struct Events {
  Sequence sequence;
  const double* times;
  const int* eventTypes;

  DEVICE Events(const Batch& batch, int index) : sequence(batch.getSequence(index)) {
    auto allTimes = reinterpret_cast<const double*>(batch.getStepStarts()) + batch.getStepCount() / 2 + 1;
    auto allTypes = reinterpret_cast<const int*>(allTimes + batch.getUsedSlotCount() - batch.sequenceCount);
    times = allTimes + sequence.firstEvent;
    eventTypes = allTypes + sequence.firstEvent;
  }
  DEVICE double getTime(int step) const { return step == 0 ? sequence.origin : times[step - 1]; }
  DEVICE int getFiredType(int step) const { return step == 0 ? sequence.initialType : eventTypes[step - 1]; }
  DEVICE bool isLast(int step) const { return step == sequence.stepCount - 1; }
  DEVICE int countScoredSteps() const {
    return sequence.stepCount - (sequence.end > getTime(sequence.stepCount - 1) ? 0 : 1);
  }
};

// A time before the window has the phase of its own window, and lies in the first interval.
DEVICE double getPhase(const Batch& batch, double time) {
  double phase = time / batch.window;
  return phase < 0 ? phase - floor(phase) : fmin(phase, 1.0);
}

DEVICE int getInterval(const Batch& batch, double time) {
  return static_cast<int>(fmin(fmax(time / batch.window * batch.intervalCount, 0.0), batch.intervalCount - 1.0));
}

DEVICE float standardizeLog(const Batch& batch, double wait) {
  return static_cast<float>((log(wait) - batch.logMean) / batch.logStd);
}

DEVICE int findFirstStep(const Batch& batch, const Events& events, int interval) {
  int low = 0, high = events.sequence.stepCount;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (getInterval(batch, events.getTime(middle)) < interval) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

DEVICE int getHighestLane(unsigned lanes) { return WARP_SIZE - 1 - __clz(lanes); }

DEVICE void writeSlot(const Batch& batch, const Events& events, int sequence, int step) {
  Slot& slot = batch.slotAt[batch.getSlot(step, sequence)];
  slot.interval = getInterval(batch, events.getTime(step));
  slot.firedType = events.getFiredType(step);
  slot.sequence = sequence;
  slot.step = step;
  slot.nextType = events.isLast(step) ? NO_EVENT : events.getFiredType(step + 1);
  bool scored = step >= events.sequence.contextCount && step < events.countScoredSteps();
  slot.weight = scored ? events.sequence.weight : 0;
}

// The warp scans one type through one sequence, 32 steps at a time.
DEVICE void writeAnchors(const Batch& batch, const Events& events, int sequence, int type) {
  int latest = 0, stepCount = events.sequence.stepCount;
  int& firstStep = batch.firstSteps[sequence * batch.typeCount + type];
  for (int base = 0; base < stepCount; base += WARP_SIZE) {
    int step = base + getLane();
    bool fires = step > 0 && step < stepCount && events.getFiredType(step) == type;
    unsigned firing = __ballot_sync(ALL_LANES, fires), earlier = firing & ((1u << getLane()) - 1);
    int previousStep = earlier ? base + getHighestLane(earlier) : latest;
    if (step < stepCount) {
      batch.anchors[batch.getNode(batch.getSlot(step, sequence), type)] = fires ? step : previousStep;
    }
    if (fires) {
      (previousStep ? batch.slotAt[batch.getSlot(previousStep, sequence)].clockEnd : firstStep) = step;
    }
    latest = firing ? base + getHighestLane(firing) : latest;
  }
  if (getLane() == 0) {
    (latest ? batch.slotAt[batch.getSlot(latest, sequence)].clockEnd : firstStep) = events.countScoredSteps();
  }
}

DEVICE int rankByRecency(const int* anchors, int typeCount, int type) {
  int rank = 0;
  for (int other = 0; other < typeCount; other++) {
    rank += anchors[other] > anchors[type] || (anchors[other] == anchors[type] && other < type);
  }
  return rank;
}

DEVICE void writeFeatures(const Batch& batch, const Events& events, int slot, int type, float* out) {
  int step = batch.slotAt[slot].step;
  double time = events.getTime(step), phase = getPhase(batch, time);
  double turns = batch.intervalCount * phase;
  float halfTurns = static_cast<float>(2 * (turns - floor(turns)));
  out[0] = events.getFiredType(step) == type;
  out[1] = 0;
  if (step > 0) {
    int previousStep = batch.getSlot(step - 1, batch.slotAt[slot].sequence);
    out[1] = standardizeLog(batch, time - events.getTime(batch.anchors[batch.getNode(previousStep, type)]));
  }
  out[2] = static_cast<float>(2 * phase - 1);
  out[3] = sinpif(halfTurns);
  out[4] = cospif(halfTurns);
}

}  // namespace

// A warp per sequence and type.
KERNEL(SMALL_BLOCK_THREADS, 1, indexSequences, Batch batch) {
  int task = getGridThread() / WARP_SIZE, sequence = task / batch.typeCount, type = task % batch.typeCount;
  if (sequence >= batch.sequenceCount) return;
  Events events(batch, sequence);
  writeAnchors(batch, events, sequence, type);
  int first = type * WARP_SIZE + getLane(), threadCount = batch.typeCount * WARP_SIZE;
  for (int step = first; step < events.sequence.stepCount; step += threadCount) {
    writeSlot(batch, events, sequence, step);
  }
  for (int interval = first; interval <= batch.intervalCount; interval += threadCount) {
    batch.intervalStarts[sequence * (batch.intervalCount + 1) + interval] = findFirstStep(batch, events, interval);
  }
}

// A thread per node.
KERNEL(BLOCK_THREADS, 1, indexNodes, Batch batch, Matrix features, Matrix firedTypes) {
  int usedNodeCount = batch.getUsedSlotCount() * batch.typeCount;
  clearRowsFrom(features, usedNodeCount);
  if (firedTypes.columns > 0) clearRowsFrom(firedTypes, usedNodeCount);
  if (getGridThread() >= usedNodeCount) return;
  int node = getGridThread(), slot = node / batch.typeCount, type = node % batch.typeCount;
  int sequence = batch.slotAt[slot].sequence, step = batch.slotAt[slot].step;
  Events events(batch, sequence);
  writeFeatures(batch, events, slot, type, &features(node, 0));
  for (int column = 0, fired = events.getFiredType(step); column < firedTypes.columns; column++) {
    firedTypes(node, column) = fired != NO_EVENT && fired % firedTypes.columns == column;
  }

  const int* anchors = batch.anchors + batch.getNode(slot, 0);
  int rank = rankByRecency(anchors, batch.typeCount, type), anchor = anchors[type];
  batch.typesByRecency[batch.getNode(slot, rank)] = type;
  if (step < events.countScoredSteps()) {
    double until = events.isLast(step) ? events.sequence.end : events.getTime(step + 1);
    float logWait = standardizeLog(batch, until - events.getTime(anchor));
    batch.logWaits[batch.getClock(slot, type)] = logWait;
    if (rank == batch.typeCount - 1 && anchor == 0) {
      batch.logWaits[batch.getClock(slot, batch.typeCount)] = logWait;
    }
  }
  if (step == 0 && type == 0) {
    int end = 0;
    for (int other = 0; other < batch.typeCount; other++) {
      end = max(end, batch.firstSteps[sequence * batch.typeCount + other]);
    }
    batch.slotAt[slot].clockEnd = end;
  }
}

// A warp per interval, sequence and type.
KERNEL(SMALL_BLOCK_THREADS, 1, countSent, Batch batch) {
  int task = getGridThread() / WARP_SIZE, type = task % batch.typeCount, graph = task / batch.typeCount;
  int interval = graph / batch.sequenceCount, sequence = graph % batch.sequenceCount;
  if (interval >= batch.intervalCount) return;
  Events events(batch, sequence);
  int count = 0, end = batch.getIntervalStart(sequence, interval + 1);
  for (int step = batch.getIntervalStart(sequence, interval) + getLane(); step < end; step += WARP_SIZE) {
    count += events.getFiredType(step) == type;
  }
  count = sumOverLanes(count);
  if (getLane() == 0) batch.eventCounts[task] = count;
}
