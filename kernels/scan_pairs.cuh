// The messages between the nodes of one stage of scan_block.cu, and their gradients.
#pragma once

#include "scan_stages.cuh"

// The pair loops are unrolled, and skip whole groups of this many types.
constexpr int TYPE_GROUP = 4;

// A lane's part of the pair loops: a few channels of one column. Index j is that of getOtherType.
template <bool IS_FP32, class L>
struct PairLane {
  static constexpr int COLUMN_LANES = WARP_SIZE / L::COLUMNS, WIDTH = TILE_WIDTH / COLUMN_LANES;
  static constexpr int MAX_OTHERS = L::COLUMNS - 1;

  using Channels = Floats<WIDTH>;

  const Scan& scan;
  int sequencesPerBlock, type, interval = -1;
  float *column, *edges, *ownChannels;
  int laterColumnCount;  // in the lane's sequence
  float edgeGradients[MAX_OTHERS] = {};

  DEVICE PairLane(const Scan& scan, int sequencesPerBlock)
      : scan(scan), sequencesPerBlock(sequencesPerBlock) {
    ColumnNode node = findNode();
    type = pinToRegister(node.type);
    laterColumnCount = pinToRegister(node.stepCount > 0 ? scan.batch.typeCount - 1 - type : 0);
    int index = getLane() / COLUMN_LANES, channel = getWarp() * TILE_WIDTH + getLane() % COLUMN_LANES * WIDTH;
    column = pinSharedAddress(L::getColumn(index)), edges = pinSharedAddress(L::getEdgeRow(index));
    ownChannels = pinSharedAddress(L::getColumn(index) + channel);
  }

  DEVICE ColumnNode findNode() const { return ColumnNode(scan.batch, sequencesPerBlock, getLane() / COLUMN_LANES); }

  static DEVICE Channels& getPart(float* channels, int part) {
    return *reinterpret_cast<Channels*>(channels + part * L::CHANNELS);
  }

  // Calls visit(j, its channels, incoming edge, outgoing edge). Past the last type, the edges are zero.
  template <class Visit>
  DEVICE void forEachOther(int stage, Visit visit) const {
    int firstOffset = stage - type * L::COLUMN_FLOATS, secondOffset = firstOffset + L::COLUMN_FLOATS;
    int lastOffset = stage + laterColumnCount * L::COLUMN_FLOATS;
#pragma unroll
    for (int first = 0; first < MAX_OTHERS; first += TYPE_GROUP) {
      if (first >= scan.batch.typeCount - 1) break;
      auto incoming = loadFloats<TYPE_GROUP>(edges + first);
      auto outgoing = loadFloats<TYPE_GROUP>(edges + L::COLUMNS + first);
#pragma unroll
      for (int i = 0; i < min(TYPE_GROUP, MAX_OTHERS - first); i++) {
        int j = first + i, offset = min((j < type ? firstOffset : secondOffset) + j * L::COLUMN_FLOATS, lastOffset);
        visit(j, ownChannels + offset, incoming.at[i], outgoing.at[i]);
      }
    }
  }

  DEVICE void sumMessages(int stage) const {
    Channels receiver = getPart(ownChannels + stage, RECEIVER), sum = {};
    forEachOther(stage, [&](int, float* other, float incoming, float) {
      Channels sender = getPart(other, SENDER);
#pragma unroll
      for (int i = 0; i < WIDTH; i++) sum.at[i] += incoming * elu(receiver.at[i] + sender.at[i]);
    });
#pragma unroll
    for (int i = 0; i < WIDTH; i++) sum.at[i] = toOperand<IS_FP32>(sum.at[i] * scan.getMessageScale());
    getPart(ownChannels + stage, MESSAGES) = sum;
  }

  // This warp's partial gradients of the node's incoming edges in one interval, or null if another lane stores them.
  DEVICE float* findEdgeGradientRow(int index) const {
    const Batch& batch = scan.batch;
    ColumnNode node = findNode();
    if (node.stepCount == 0 || getLane() % COLUMN_LANES > 0) return nullptr;
    return scan.edgeGradients + static_cast<long>(getWarp()) * batch.getPairCount() +
           batch.getGraph(index, node.sequence) + type * batch.typeCount;
  }

  // Intervals without steps are never stored.
  DEVICE void clearEdgeGradients() const {
    for (int index = 0; index < scan.batch.intervalCount; index++) {
      float* row = findEdgeGradientRow(index);
      for (int sender = 0; row && sender < scan.batch.typeCount; sender++) row[sender] = 0;
    }
  }

  // The whole warp calls this. Lanes with `isFinished` store the sums of their interval.
  DEVICE void storeEdgeGradients(bool isFinished) {
    float* row = isFinished && interval >= 0 ? findEdgeGradientRow(interval) : nullptr;
    int storedCount = row ? scan.batch.typeCount - 1 : 0;
#pragma unroll
    for (int j = 0; j < MAX_OTHERS; j++) {
      float sum = sumOverLanes(edgeGradients[j], COLUMN_LANES);
      if (j < storedCount) row[getOtherType(j, type)] = sum;
      if (isFinished) edgeGradients[j] = 0;
    }
  }

  // Replaces the receiver and sender parts with their gradients. The message gradients include the messages' scale.
  DEVICE void sumMessagesBackward(int stage) {
    int2 event = *reinterpret_cast<const int2*>(column + stage + L::INTERVAL);
    if (__any_sync(ALL_LANES, event.x != interval)) {
      storeEdgeGradients(event.x != interval);
      interval = event.x;
    }
    float* own = ownChannels + stage;
    Channels receiver = getPart(own, RECEIVER), sender = getPart(own, SENDER);
    Channels gradient = getPart(own, MESSAGE_GRADIENT), edgeGate = getPart(own, EDGE_GATE_GRADIENT);
    Channels receiverGradient = {}, senderGradient = {};
    float edgeGateGradient = 0;
#pragma unroll
    for (int i = 0; i < WIDTH; i++) edgeGateGradient += edgeGate.at[i];
    int firedIndex = event.y == type ? -1 : event.y - (event.y > type);
    forEachOther(stage, [&](int j, float* other, float incoming, float outgoing) {
      Channels otherReceiver = getPart(other, RECEIVER), otherSender = getPart(other, SENDER);
      Channels otherGradient = getPart(other, MESSAGE_GRADIENT);
      float dot = j == firedIndex ? edgeGateGradient : 0;
#pragma unroll
      for (int i = 0; i < WIDTH; i++) {
        float input = receiver.at[i] + otherSender.at[i], slope = eluDerivative(input);
        receiverGradient.at[i] += incoming * slope;
        dot += gradient.at[i] * fmaxf(input, slope - 1);
        senderGradient.at[i] += outgoing * otherGradient.at[i] * eluDerivative(otherReceiver.at[i] + sender.at[i]);
      }
      edgeGradients[j] += dot;
    });
#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
      receiverGradient.at[i] = toOperand<IS_FP32>(receiverGradient.at[i] * gradient.at[i]);
      senderGradient.at[i] = toOperand<IS_FP32>(senderGradient.at[i]);
    }
    __syncwarp();
    getPart(own, RECEIVER) = receiverGradient;
    getPart(own, SENDER) = senderGradient;
  }
};
