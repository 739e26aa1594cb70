// A batch on the device, as CudaBatch.java lays it out. PackedSequenceLayout.java defines slots, nodes and pairs.
#pragma once

#include "common.cuh"

constexpr int NO_EVENT = -1;

// The header of the upload. It is followed by a Sequence per sequence, the first slot of each step and an end offset
// (padded to 8 bytes), all times, and all types.
struct UploadHeader {
  int stepCount, usedSlotCount;
};

struct Sequence {
  double origin, end;
  unsigned long noiseKey;
  int firstEvent;  // where its times and types start
  int stepCount;
  int initialType;
  float weight;
  int contextCount;  // leading steps that are not scored
};

struct alignas(16) Slot {
  int interval, firedType, sequence, step;
  int nextType;  // the type of the next event
  float weight;  // of the time up to that event; zero if it is not scored
  int clockEnd;  // the clock that starts here is scored in the steps before this one
};

// Each type has a clock that starts at its latest event. Types without an event share the clock of the origin,
// whose index is `typeCount`.
struct Batch {
  double window, logMean, logStd;
  const UploadHeader* header;
  Slot* slotAt;
  int* anchors;         // [slot, type] the step of the type's latest event, or 0
  int* typesByRecency;  // [slot, rank] the types, latest anchor first
  float* logWaits;      // [slot, clock] its standardised log age at the next event
  int* firstSteps;      // [sequence, type] the step of the type's first event, or all steps
  int* intervalStarts;  // [sequence, interval + 1] steps
  float* eventCounts;   // [interval, sequence, type] event counts
  int typeCount, intervalCount, sequenceCount, slotCount;

  DEVICE const Sequence& getSequence(int index) const { return reinterpret_cast<const Sequence*>(header + 1)[index]; }
  DEVICE const int* getStepStarts() const { return reinterpret_cast<const int*>(&getSequence(sequenceCount)); }
  DEVICE int getStepCount() const { return __ldg(&header->stepCount); }
  DEVICE int getUsedSlotCount() const { return __ldg(&header->usedSlotCount); }
  DEVICE int getSlot(int step, int sequence) const { return __ldg(getStepStarts() + step) + sequence; }
  DEVICE int getClockCount() const { return typeCount + 1; }
  DEVICE int getPairCount() const { return intervalCount * sequenceCount * typeCount * typeCount; }
  DEVICE long getNode(int slot, int type) const { return static_cast<long>(slot) * typeCount + type; }
  DEVICE long getClock(int slot, int index) const { return static_cast<long>(slot) * getClockCount() + index; }
  // The first pair of a sequence's graph in an interval.
  DEVICE int getGraph(int interval, int sequence) const {
    return (interval * sequenceCount + sequence) * typeCount * typeCount;
  }
  DEVICE int getIntervalStart(int sequence, int interval) const {
    return intervalStarts[sequence * (intervalCount + 1) + interval];
  }
};

constexpr int BATCH_BYTES = 104, HEADER_BYTES = 8, SEQUENCE_BYTES = 48, SLOT_BYTES = 32;
static_assert(sizeof(Batch) == BATCH_BYTES);
static_assert(sizeof(UploadHeader) == HEADER_BYTES);
static_assert(sizeof(Sequence) == SEQUENCE_BYTES);
static_assert(sizeof(Slot) == SLOT_BYTES);
