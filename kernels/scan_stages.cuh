// The ring of shared-memory stages of scan_block.cu, and its copies from and to global memory.
#pragma once

#include "scan.cuh"

// A column holds the six parts of `preactivations` and then these two.
constexpr int MESSAGES = PARTS, STATE = PARTS + 1, COLUMN_PARTS = PARTS + 2;
// The backward pass loads the previous state and the state's gradient there. Once they are read,
// the two parts take the gradients of `edgeGate` and of the messages to the pair loop.
constexpr int PREVIOUS = MESSAGES, EDGE_GATE_GRADIENT = MESSAGES, MESSAGE_GRADIENT = STATE;

constexpr int ONE_TILE_STAGES = 4, TWO_TILE_STAGES = 3, PADDING_FLOATS = 4;

// Shared memory holds the stages, and then a row of edges for each column. A lane keeps its addresses in stage 0, and
// adds the offset of a stage to them.
template <int CHANNEL_GROUPS, int TILES>
struct Layout {
  static constexpr int CHANNELS = CHANNEL_GROUPS * TILE_WIDTH, COLUMNS = TILES * TILE_WIDTH;
  static constexpr int STAGES = TILES == 1 ? ONE_TILE_STAGES : TWO_TILE_STAGES;
  // A column ends with the head of its node's Slot, which also pads it so that no access has a bank conflict.
  static constexpr int INTERVAL = COLUMN_PARTS * CHANNELS;
  static constexpr int COLUMN_FLOATS = INTERVAL + PADDING_FLOATS;
  // A row has the edges from each other type, and then those to each other type. Both end with zeros.
  static constexpr int EDGE_ROW_FLOATS = 2 * COLUMNS + PADDING_FLOATS;

  static DEVICE int getStage(int step) {
    return static_cast<unsigned>(step + STAGES) % STAGES * COLUMNS * COLUMN_FLOATS;
  }
  static DEVICE float* getColumn(int column) { return dynamicShared<float>() + column * COLUMN_FLOATS; }
  static DEVICE float* getEdgeRow(int column) { return getColumn(STAGES * COLUMNS) + column * EDGE_ROW_FLOATS; }

  static DEVICE void clearSharedMemory() {
    for (int i = threadIdx.x; i < COLUMNS * (STAGES * COLUMN_FLOATS + EDGE_ROW_FLOATS) / 4; i += blockDim.x) {
      dynamicShared<float4>()[i] = {};
    }
    __syncthreads();
  }
};

// The sequence and type of a column. A column without a sequence has no steps.
struct ColumnNode {
  int sequence, type, stepCount;

  DEVICE ColumnNode(const Batch& batch, int sequencesPerBlock, int column) {
    int local = column / batch.typeCount, first = blockIdx.x * sequencesPerBlock;
    sequence = min(first + min(local, sequencesPerBlock - 1), batch.sequenceCount - 1);
    type = column % batch.typeCount;
    stepCount = sequence == first + local ? batch.getSequence(sequence).stepCount : 0;
  }
};

// The row of a column's node among the rows of a step.
DEVICE int getRowOfColumn(const Batch& batch, int sequencesPerBlock, int column) {
  return blockIdx.x * sequencesPerBlock * batch.typeCount + column;
}

// Numbers the types other than `ownType` from 0.
DEVICE int getOtherType(int index, int ownType) { return index + (index >= ownType); }

// Copies between the stages and global memory. A warp copies whole columns, 16 bytes per lane. Inactive columns keep
// stale values, which no active column reads.
template <int CHANNEL_GROUPS, int TILES, bool BACKWARD>
struct Transfers {
  using L = Layout<CHANNEL_GROUPS, TILES>;
  static constexpr int COLUMN_COUNT = L::COLUMNS / CHANNEL_GROUPS, PART_LANES = L::CHANNELS / 4;
  static constexpr int PARTS_AT_ONCE = WARP_SIZE / PART_LANES, DIRECTION = BACKWARD ? -1 : 1;

  // This lane's 16 bytes in each row of a matrix.
  struct Slice {
    char* start;
    unsigned rowBytes;

    DEVICE Slice(const Matrix& matrix, int column)
        : start(reinterpret_cast<char*>(matrix.data + column)), rowBytes(matrix.stride * sizeof(float)) {}

    DEVICE float4* getInRow(unsigned row) const {
      return reinterpret_cast<float4*>(start + static_cast<unsigned long>(row) * rowBytes);
    }
  };

  const Scan& scan;
  int maxStepCount, lane, channel;
  Slice preactivations, extra, previous;  // `extra` is in one of the two parts after those of `preactivations`
  float* shared;                          // this lane's 16 bytes in the warp's first column
  int stepCounts[COLUMN_COUNT], sequences[COLUMN_COUNT];
  int firstRow;  // of the warp's first column, counted from the start of a step
  // The first slots of the step just finished and of those that follow it, loaded an iteration early.
  int firstSlots[L::STAGES + 1];

  // Starts the loads of the first steps.
  DEVICE Transfers(const Scan& scan, int sequencesPerBlock)
      : scan(scan),
        maxStepCount(scan.batch.getSequence(blockIdx.x * sequencesPerBlock).stepCount),
        lane(pinToRegister(getLane())),
        channel(lane % PART_LANES * 4),
        preactivations(scan.preactivations, getPart() * scan.getHiddenSize() + channel),
        extra(getPart() > 0 ? Slice(scan.states, channel) : Slice(BACKWARD ? scan.previous : scan.messages, channel)),
        previous(scan.previous, channel),
        shared(pinSharedAddress(L::getColumn(getWarp()) + 4 * getLane())) {
    preactivations.start = pinGlobalAddress(preactivations.start);
    extra.start = pinGlobalAddress(extra.start);
    previous.start = pinGlobalAddress(previous.start);
    firstRow = pinToRegister(getRowOfColumn(scan.batch, sequencesPerBlock, getWarp()));
    int first = BACKWARD ? maxStepCount - 1 : 0;
#pragma unroll
    for (int i = 0; i < COLUMN_COUNT; i++) {
      ColumnNode node(scan.batch, sequencesPerBlock, getWarp() + i * CHANNEL_GROUPS);
      stepCounts[i] = pinToRegister(node.stepCount);
      sequences[i] = pinToRegister(node.sequence);
    }
#pragma unroll
    for (int i = 0; i <= L::STAGES; i++) firstSlots[i] = getFirstSlot(first + (i - 1) * DIRECTION);
#pragma unroll
    for (int i = 1; i < L::STAGES; i++) startLoad(first + (i - 1) * DIRECTION, firstSlots[i]);
  }

  DEVICE int getPart() const { return static_cast<unsigned>(lane) / PART_LANES; }
  DEVICE int getFirstSlot(int step) const { return scan.batch.getSlot(max(0, min(step, maxStepCount - 1)), 0); }
  DEVICE bool isActive(int i, int step) const {
    return static_cast<unsigned>(step) < static_cast<unsigned>(stepCounts[i]);
  }
  DEVICE bool copiesValues(int i, int step) const { return isActive(i, step) & (channel < scan.getHiddenSize()); }
  DEVICE int getRow(int i, int firstSlot) const {
    return firstSlot * scan.batch.typeCount + firstRow + i * CHANNEL_GROUPS;
  }

  DEVICE float* getShared(int i, int step, int offset) const {
    return shared + L::getStage(step) + i * CHANNEL_GROUPS * L::COLUMN_FLOATS + offset;
  }

  DEVICE float4* getSharedSlice(int i, int step, int firstPart) const {
    return reinterpret_cast<float4*>(getShared(i, step, firstPart * L::CHANNELS));
  }

  // Calls copy(global, shared) for this lane's slices of `preactivations`, and of the other parts if WITH_EXTRA.
  template <bool WITH_EXTRA, class Copy>
  DEVICE void forEachSlice(int i, int step, int firstSlot, Copy copy) const {
    float4* start = preactivations.getInRow(getRow(i, firstSlot));
#pragma unroll
    for (int first = 0; first < PARTS; first += PARTS_AT_ONCE) {
      if (first + PARTS_AT_ONCE <= PARTS || first + getPart() < PARTS) {
        copy(start + static_cast<unsigned>(first * scan.getHiddenSize()) / 4, getSharedSlice(i, step, first));
      }
    }
    if (WITH_EXTRA && (PARTS_AT_ONCE == 2 || getPart() < 2))
      copy(extra.getInRow(getRow(i, firstSlot)), getSharedSlice(i, step, PARTS));
  }

  DEVICE void startLoad(int step, int firstSlot) const {
#pragma unroll
    for (int i = 0; i < COLUMN_COUNT; i++) {
      if (!copiesValues(i, step)) continue;
      forEachSlice<BACKWARD>(i, step, firstSlot,
                             [](const float4* global, float4* shared) { startCopy<16>(shared, global, 16); });
      if (lane == 0) {
        startCopy<16>(getShared(i, step, L::INTERVAL),
                      scan.batch.slotAt + static_cast<unsigned>(firstSlot + sequences[i]), 16);
      }
    }
    commitCopies();
  }

  // Stores the step that came before `step`, which every warp must have finished.
  DEVICE void storeFinished(int step) const {
    int finished = step - DIRECTION;
#pragma unroll
    for (int i = 0; i < COLUMN_COUNT; i++) {
      if (copiesValues(i, finished)) {
        forEachSlice<!BACKWARD>(i, finished, firstSlots[0],
                                [](float4* global, const float4* shared) { *global = *shared; });
      }
      if (!BACKWARD && getPart() == 0 && copiesValues(i, step))
        *previous.getInRow(getRow(i, firstSlots[1])) = *getSharedSlice(i, finished, STATE);
    }
  }

  // Each lane refills the slices that it has just stored, so no barrier lies between the two.
  DEVICE void advance(int step) {
    storeFinished(step);
    startLoad(step + (L::STAGES - 1) * DIRECTION, firstSlots[L::STAGES]);
#pragma unroll
    for (int i = 0; i < L::STAGES; i++) firstSlots[i] = firstSlots[i + 1];
    firstSlots[L::STAGES] = getFirstSlot(step + L::STAGES * DIRECTION);
  }

  DEVICE int getInterval(int i, int step) const { return __float_as_int(*getShared(i, step, L::INTERVAL - 4 * lane)); }

  // Rewrites the rows of edges of the warp's columns whose interval has changed, with a lane per edge.
  DEVICE void updateEdges(int step) const {
#pragma unroll
    for (int i = 0; i < COLUMN_COUNT; i++) {
      int interval = getInterval(i, step);
      bool isUnchanged = (interval == getInterval(i, step - DIRECTION)) & isActive(i, step - DIRECTION);
      if (isUnchanged || !isActive(i, step)) continue;
      int typeCount = scan.batch.typeCount, type = getRow(i, -sequences[i]), index = lane % L::COLUMNS;
      if (lane >= 2 * L::COLUMNS || index >= typeCount - 1) continue;
      int other = getOtherType(index, type);
      int edge = lane < L::COLUMNS ? type * typeCount + other : other * typeCount + type;
      L::getEdgeRow(getWarp() + i * CHANNEL_GROUPS)[lane] =
          __ldg(scan.edges + scan.batch.getGraph(interval, sequences[i]) + edge);
    }
  }

  // A barrier separates the update of the edges from the pair loops on both sides.
  DEVICE void awaitStage(int step) const {
    awaitCopies<L::STAGES - 2>();
    if (!BACKWARD) {
      __syncwarp();
      updateEdges(step);
    }
    __syncthreads();
    if (BACKWARD) updateEdges(step);
  }
};

// Only a later product reads such a value, so it is stored already rounded to TF32.
template <bool IS_FP32>
DEVICE float toOperand(float value) {
  return IS_FP32 ? value : roundToExactTf32(value);
}
