// Code shared by scan_block.cu and scan_grid.cu. StepwiseScan.java defines their result.
//
// A warp works on a tile of 16 rows and one group of 8 channels, in each part of `preactivations`. Messages and gates
// then need nothing from other channel groups; only the products do.
#pragma once

#include "batch.cuh"
#include "gru.cuh"
#include "tile.cuh"

enum Part { RECEIVER, SENDER, RECURRENT, RESET, UPDATE, CANDIDATE, PARTS };

// The square weight matrices: those on the state, and then those on the messages.
enum Square {
  STATE_RECEIVER,
  STATE_SENDER,
  STATE_RECURRENT,
  STATE_RESET,
  STATE_UPDATE,
  MESSAGES_RESET,
  MESSAGES_UPDATE,
  MESSAGES_CANDIDATE,
  SQUARES
};

// One square matrix as a right operand, with zeros past the hidden size.
struct SquareOperand {
  const float* data;
  int depthStride, columnStride, hiddenSize;

  DEVICE float get(int depth, int column) const {
    return depth < hiddenSize && column < hiddenSize ? __ldg(data + (depth * depthStride + column * columnStride)) : 0;
  }
};

// The right operands of the scan's products, as FusedScan.java packs them.
struct ScanWeights {
  Matrix onState, onMessages;
  int stateTransposed, messagesTransposed, hiddenSize, backward;

  DEVICE SquareOperand getSquare(int square) const {
    bool ofState = square < MESSAGES_RESET, transposed = ofState ? stateTransposed : messagesTransposed;
    int stride = ofState ? onState.stride : onMessages.stride;
    int depthStride = transposed ? 1 : stride, columnStride = transposed ? stride : 1;
    int offset = (ofState ? square : square - MESSAGES_RESET) * hiddenSize * (backward ? depthStride : columnStride);
    return {(ofState ? onState.data : onMessages.data) + offset, depthStride, columnStride, hiddenSize};
  }
};

// One row of a tile in one step.
struct Row {
  int node;  // negative if its sequence has ended
  int sequence, type;
  int2 event;  // the slot's interval, and the type that fired

  DEVICE bool isActive() const { return node >= 0; }
};

// One channel group of a row. A plane holds one for each row. Messages read the other types' values from these.
struct alignas(16) ChannelGroup {
  float of[TILE_WIDTH];
};

struct Planes {
  ChannelGroup *receivers, *senders, *gradients;
};

// Each lane of a 4-thread group has summed different senders. Returns to each lane the totals of its two channels.
DEVICE float2 sumOverGroup(const ChannelGroup& sums) {
  bool upper = getThreadInGroup() & 2, odd = getThreadInGroup() & 1;
  float partial[THREADS_PER_GROUP];
#pragma unroll
  for (int i = 0; i < THREADS_PER_GROUP; i++) {
    float low = sums.of[i], high = sums.of[THREADS_PER_GROUP + i];
    partial[i] = (upper ? high : low) + __shfl_xor_sync(ALL_LANES, upper ? low : high, 2);
  }
  return {(odd ? partial[2] : partial[0]) + __shfl_xor_sync(ALL_LANES, odd ? partial[0] : partial[2], 1),
          (odd ? partial[3] : partial[1]) + __shfl_xor_sync(ALL_LANES, odd ? partial[1] : partial[3], 1)};
}

struct Scan {
  Batch batch;
  const float* edges;
  Matrix preactivations, messages, previous, states;
  float* edgeGradients;  // [channel group, pair] partial sums
  bool paired;           // whether all rows are even and aligned, for loadPair

  DEVICE int getHiddenSize() const { return states.columns; }
  DEVICE float getMessageScale() const { return rsqrtf(max(batch.typeCount - 1, 1)); }

  DEVICE Row getRow(int stepStart, int sequence, int type, bool active) const {
    if (!active) return {-1, sequence, type, {0, 0}};
    int slot = stepStart + sequence;
    return {slot * batch.typeCount + type, sequence, type, __ldg(reinterpret_cast<const int2*>(batch.slotAt + slot))};
  }

  DEVICE int getEdge(const Row& row, int receiver, int sender) const {
    return batch.getGraph(row.event.x, row.sequence) + receiver * batch.typeCount + sender;
  }

  DEVICE float getEdgeGate(const Row& row, int step) const {
    return row.isActive() && step > 0 ? __ldg(edges + getEdge(row, row.type, row.event.y)) : 1;
  }

  DEVICE float* getAddress(const Matrix& matrix, unsigned part, const Row& row, int channel) const {
    return &matrix(row.node, channel) + part * getHiddenSize();
  }

  // Inactive rows, and channels past the last, read as zero and are not written.
  template <int HALVES>
  DEVICE Tile load(const Matrix& matrix, int part, const Row (&rows)[HALVES], int channelGroup) const {
    int channel = channelGroup * TILE_WIDTH + 2 * getThreadInGroup();
    Tile tile = {};
#pragma unroll
    for (int i = 0; i < HALVES; i++) {
      tile.half[i] = loadPair(getAddress(matrix, part, rows[i], channel),
                              rows[i].isActive() ? getHiddenSize() - channel : 0, paired);
    }
    return tile;
  }

  template <int HALVES>
  DEVICE void store(const Matrix& matrix, int part, const Row (&rows)[HALVES], int channelGroup,
                    const Tile& tile) const {
    int channel = channelGroup * TILE_WIDTH + 2 * getThreadInGroup();
#pragma unroll
    for (int i = 0; i < HALVES; i++) {
      storePair(getAddress(matrix, part, rows[i], channel), rows[i].isActive() ? getHiddenSize() - channel : 0, paired,
                tile.half[i]);
    }
  }

  // The weighted sum of a row's messages. `rowIndex` is the row's index in the planes.
  DEVICE float2 sumMessages(const Row& row, const Planes& planes, int rowIndex) const {
    const ChannelGroup* senders = planes.senders + rowIndex - row.type;
    const float* weights = edges + getEdge(row, row.type, 0);
    int otherCount = row.isActive() ? batch.typeCount - 1 : 0;
    ChannelGroup own = planes.receivers[rowIndex], sums = {};
#pragma unroll 1
    for (int other = getThreadInGroup(); other < otherCount; other += THREADS_PER_GROUP) {
      int sender = other + (other >= row.type);
      float weight = __ldg(weights + sender);
      ChannelGroup peer = senders[sender];
#pragma unroll
      for (int i = 0; i < TILE_WIDTH; i++) sums.of[i] += weight * elu(own.of[i] + peer.of[i]);
    }
    float2 sum = sumOverGroup(sums);
    return {sum.x * getMessageScale(), sum.y * getMessageScale()};
  }

  // The gradient of a row's receiver projection. Adds its edges' gradients, with `edgeGateGradient` for the edge from
  // the type that fired.
  DEVICE float2 computeReceiverGradient(const Row& row, const Planes& planes, int rowIndex, int channelGroup,
                                        float edgeGateGradient) const {
    const ChannelGroup* senders = planes.senders + rowIndex - row.type;
    int firstEdge = getEdge(row, row.type, 0), otherCount = row.isActive() ? batch.typeCount - 1 : 0;
    float* edgeSums = edgeGradients + static_cast<long>(channelGroup) * batch.getPairCount() + firstEdge;
    ChannelGroup own = planes.receivers[rowIndex], gradient = planes.gradients[rowIndex], sums = {};
#pragma unroll 1
    for (int other = getThreadInGroup(); other < otherCount; other += THREADS_PER_GROUP) {
      int sender = other + (other >= row.type);
      float weight = __ldg(edges + firstEdge + sender), before = edgeSums[sender], edgeSum = 0;
      ChannelGroup peer = senders[sender];
#pragma unroll
      for (int i = 0; i < TILE_WIDTH; i++) {
        float input = own.of[i] + peer.of[i], slope = eluDerivative(input);
        sums.of[i] += weight * slope;
        edgeSum += gradient.of[i] * (input > 0 ? input : slope - 1);
      }
      edgeSums[sender] = before + (edgeSum * getMessageScale() + (sender == row.event.y ? edgeGateGradient : 0));
    }
#pragma unroll
    for (int i = 0; i < TILE_WIDTH; i++) sums.of[i] *= gradient.of[i] * getMessageScale();
    return sumOverGroup(sums);
  }

  DEVICE float2 computeSenderGradient(const Row& row, const Planes& planes, int rowIndex) const {
    int firstRowIndex = rowIndex - row.type, otherCount = row.isActive() ? batch.typeCount - 1 : 0;
    const float* weights = edges + getEdge(row, 0, row.type);
    ChannelGroup own = planes.senders[rowIndex], sums = {};
#pragma unroll 1
    for (int other = getThreadInGroup(); other < otherCount; other += THREADS_PER_GROUP) {
      int receiver = other + (other >= row.type);
      float weight = __ldg(weights + receiver * batch.typeCount);
      ChannelGroup peer = planes.receivers[firstRowIndex + receiver];
      ChannelGroup gradient = planes.gradients[firstRowIndex + receiver];
#pragma unroll
      for (int i = 0; i < TILE_WIDTH; i++) {
        sums.of[i] += weight * gradient.of[i] * eluDerivative(peer.of[i] + own.of[i]);
      }
    }
    float2 sum = sumOverGroup(sums);
    return {sum.x * getMessageScale(), sum.y * getMessageScale()};
  }
};

// The whole grid zeroes the padding slots of the results.
DEVICE void clearPadding(const Scan& scan, bool backward) {
  int usedNodeCount = scan.batch.getUsedSlotCount() * scan.batch.typeCount;
  if (backward) {
    clearRowsFrom(scan.preactivations, usedNodeCount);
  } else {
    clearRowsFrom(scan.messages, usedNodeCount);
    clearRowsFrom(scan.previous, usedNodeCount);
    clearRowsFrom(scan.states, usedNodeCount);
  }
}

// Writes a tile's rows into a plane, from row `first` on.
template <int HALVES>
DEVICE void storeToPlane(ChannelGroup* plane, int first, const Tile& tile) {
#pragma unroll
  for (int i = 0; i < HALVES; i++) {
    reinterpret_cast<float2*>(plane + first + i * TILE_WIDTH + getGroupId())[getThreadInGroup()] = tile.half[i];
  }
}

struct Gates {
  Tile recurrent, reset, update, candidate;

  template <int HALVES>
  DEVICE void load(const Scan& scan, const Row (&rows)[HALVES], int channelGroup) {
    recurrent = scan.load(scan.preactivations, RECURRENT, rows, channelGroup);
    reset = scan.load(scan.preactivations, RESET, rows, channelGroup);
    update = scan.load(scan.preactivations, UPDATE, rows, channelGroup);
    candidate = scan.load(scan.preactivations, CANDIDATE, rows, channelGroup);
  }

  template <int HALVES>
  DEVICE void store(const Scan& scan, const Row (&rows)[HALVES], int channelGroup) const {
    scan.store(scan.preactivations, RECURRENT, rows, channelGroup, recurrent);
    scan.store(scan.preactivations, RESET, rows, channelGroup, reset);
    scan.store(scan.preactivations, UPDATE, rows, channelGroup, update);
    scan.store(scan.preactivations, CANDIDATE, rows, channelGroup, candidate);
  }

  DEVICE float2 runForward(int i, float2 previous, float edgeGate) {
    float2 &r = reset.half[i], &u = update.half[i], &c = candidate.half[i];
    return {runGruCell(recurrent.half[i].x, r.x, u.x, c.x, previous.x, edgeGate),
            runGruCell(recurrent.half[i].y, r.y, u.y, c.y, previous.y, edgeGate)};
  }

  // Returns the channel group's part of the gradient of `edgeGate`, which is constant in step 0.
  DEVICE float runBackward(int i, float2 previous, float edgeGate, float2& gradient, int step) {
    float2 &m = recurrent.half[i], &r = reset.half[i], &u = update.half[i], &c = candidate.half[i];
    float sum = runGruCellBackward(m.x, r.x, u.x, c.x, previous.x, edgeGate, gradient.x) +
                runGruCellBackward(m.y, r.y, u.y, c.y, previous.y, edgeGate, gradient.y);
    return sumOverLanes(step > 0 ? sum : 0, THREADS_PER_GROUP);
  }
};

// A tile as the left operand of other warps' products, in the order that the tensor cores take.
template <bool IS_FP32, int HALVES>
struct Operand {
  struct alignas(8 * HALVES) LaneValues {
    float x[HALVES], y[HALVES];
  } lanes[WARP_SIZE];

  DEVICE void storeOperand(const Tile& tile) {
    LaneValues laneValues;
#pragma unroll
    for (int i = 0; i < HALVES; i++) {
      float2 pair = IS_FP32 ? tile.half[i] : roundToTf32(tile.half[i]);
      laneValues.x[i] = pair.x;
      laneValues.y[i] = pair.y;
    }
    lanes[getLane()] = laneValues;
  }

  DEVICE Tile of(int lane) const {
    LaneValues laneValues = lanes[lane];
    Tile tile = {};
#pragma unroll
    for (int i = 0; i < HALVES; i++) tile.half[i] = {laneValues.x[i], laneValues.y[i]};
    return tile;
  }
};

// 8 x 8 weights as a right operand. prepareScan lays them out as [channel group, depth group, square].
struct alignas(16) Weights {
  float2 lanes[WARP_SIZE];
};

template <bool IS_FP32, int HALVES>
DEVICE void multiplyAdd(Tile& sum, const Operand<IS_FP32, HALVES>& left, const Weights& right) {
  if constexpr (IS_FP32) {
#pragma unroll
    for (int depth = 0; depth < THREADS_PER_GROUP; depth++) {
      Tile values = left.of(getGroupId() * THREADS_PER_GROUP + depth);
      const float2* column = right.lanes + 2 * getThreadInGroup() * THREADS_PER_GROUP + depth;
#pragma unroll
      for (int i = 0; i < HALVES; i++) {
        multiplyAddFp32(sum.half[i], values.half[i], column[0], column[THREADS_PER_GROUP]);
      }
    }
  } else {
    tensorMultiplyAdd(sum, left.of(getLane()), right.lanes[getLane()]);
  }
}

#define SCAN_PARAMETERS                                                                                    \
  Batch batch, const float *edges, Matrix preactivations, Matrix messages, Matrix previous, Matrix states, \
      float *edgeGradients
#define SCAN_ARGUMENTS batch, edges, preactivations, messages, previous, states, edgeGradients
