// The scan for up to 16 types and a hidden size up to 64, in multiples of 4. A block runs all steps of one or a few
// sequences, and each warp owns 8 channels.
//
// The kernel is latency-bound, so a step has two barriers and waits for no global load. The weights stay in registers
// as the left operands of the products, two 8-channel matrices to a tile. The right operands are the nodes of the step,
// one per column, in a ring of shared-memory stages. A stage is loaded several steps early, updated in place, and
// stored one step late.
#include "scan_pairs.cuh"

namespace {

// A lane's depths come in runs of four, so that one load feeds two products. `index` counts pairs.
DEVICE int getDepthOffset(int index) { return index / 4 * 32 + index % 4 * 2; }
DEVICE int getDepth(int index) { return getThreadInGroup() * 8 + getDepthOffset(index); }

// Two square weight matrices, at this warp's channels: one in each half of a tile.
template <bool IS_FP32, int CHANNEL_GROUPS>
struct WeightTile {
  Tile depths[CHANNEL_GROUPS];

  DEVICE WeightTile(const ScanWeights& weights, Square top, Square bottom) {
    int channel = getWarp() * TILE_WIDTH + getGroupId();
    SquareOperand squares[2] = {weights.getSquare(top), weights.getSquare(bottom)};
#pragma unroll
    for (int i = 0; i < 2 * CHANNEL_GROUPS; i++) {
      float2 pair = {squares[i % 2].get(getDepth(i / 2), channel), squares[i % 2].get(getDepth(i / 2) + 1, channel)};
      depths[i / 2].half[i % 2] = IS_FP32 ? pair : roundToTf32(pair);
    }
  }
};

// One part of 8 columns, as the right operand of products.
template <bool IS_FP32, int CHANNEL_GROUPS, int TILES>
struct NodeOperand {
  using L = Layout<CHANNEL_GROUPS, TILES>;

  const float* values;
  float2 depths[CHANNEL_GROUPS];

  // This lane's first depth in stage 0. In full precision a lane reads every column, and otherwise its group's.
  static DEVICE const float* pinFirstValue() {
    return pinSharedAddress(L::getColumn(IS_FP32 ? 0 : getGroupId()) + getDepth(0));
  }

  DEVICE explicit NodeOperand(const float* values) : values(values) {
    if (!IS_FP32) load(0, depths);
  }

  DEVICE void load(int column, float2 (&pairs)[CHANNEL_GROUPS]) const {
#pragma unroll
    for (int i = 0; i < CHANNEL_GROUPS; i += 2) {
      Floats<4> run = loadFloats<4>(values + column * L::COLUMN_FLOATS + getDepthOffset(i));
      pairs[i] = {run.at[0], run.at[1]}, pairs[i + 1] = {run.at[2], run.at[3]};
    }
  }

  // Returns `sum` plus the product. Each half has this lane's channel in two adjacent columns.
  DEVICE Tile multiplyAdd(const WeightTile<IS_FP32, CHANNEL_GROUPS>& weights, Tile sum) const {
    if constexpr (IS_FP32) {
#pragma unroll 1
      for (int column = 0; column < TILE_WIDTH; column++) {
        float2 values[CHANNEL_GROUPS];
        load(column, values);
#pragma unroll
        for (int half = 0; half < 2; half++) {
          float dot = 0;
#pragma unroll
          for (int i = 0; i < CHANNEL_GROUPS; i++) {
            float2 weight = weights.depths[i].half[half];
            dot = fmaf(weight.y, values[i].y, fmaf(weight.x, values[i].x, dot));
          }
          dot = sumOverLanes(dot, THREADS_PER_GROUP);
          sum.half[half].x += column == 2 * getThreadInGroup() ? dot : 0;
          sum.half[half].y += column == 2 * getThreadInGroup() + 1 ? dot : 0;
        }
      }
      return sum;
    } else {
      Tile odd = {};  // with no other tile to interleave, a second accumulator halves the dependency chain
#pragma unroll
      for (int i = 0; i < CHANNEL_GROUPS; i++)
        tensorMultiplyAdd(TILES == 1 && i % 2 ? odd : sum, weights.depths[i], depths[i]);
      return TILES == 1 ? sum + odd : sum;
    }
  }
};

// A lane's part of a product's result: one channel in two adjacent columns of each tile.
template <class L>
struct GateLane {
  const float* firstColumn;
  float* firstValue;
  int firstRow;

  DEVICE GateLane(const Batch& batch, int sequencesPerBlock) {
    int first = 2 * getThreadInGroup();
    firstColumn = pinSharedAddress(L::getColumn(first));
    firstValue = pinSharedAddress(L::getColumn(first) + getWarp() * TILE_WIDTH + getGroupId());
    firstRow = pinToRegister(getRowOfColumn(batch, sequencesPerBlock, first));
  }

  // `offset` is that of a tile in a stage.
  DEVICE float2 load(int offset, int part) const {
    const float* value = firstValue + offset + part * L::CHANNELS;
    return {value[0], value[L::COLUMN_FLOATS]};
  }

  template <bool EXACT = true>
  DEVICE void store(int offset, int part, float2 values) const {
    float* value = firstValue + offset + part * L::CHANNELS;
    value[0] = toOperand<EXACT>(values.x), value[L::COLUMN_FLOATS] = toOperand<EXACT>(values.y);
  }

  DEVICE float2 loadEdgeGates(const Scan& scan, int offset, int tile) const {
    auto loadEdge = [&](int i) {
      int2 event = *reinterpret_cast<const int2*>(firstColumn + offset + i * L::COLUMN_FLOATS + L::INTERVAL);
      int typeCount = scan.batch.typeCount, rowCount = scan.batch.sequenceCount * typeCount;
      unsigned row = event.x * rowCount + min(firstRow + tile * TILE_WIDTH + i, rowCount - 1);
      return __ldg(scan.edges + (row * typeCount + max(event.y, 0)));
    };
    return {loadEdge(0), loadEdge(1)};
  }
};

// What both directions keep in registers. Two tiles serve two operands each, and each of their
// products is read from one half.
template <bool IS_FP32, int CHANNEL_GROUPS, int TILES>
struct BlockScan {
  using L = Layout<CHANNEL_GROUPS, TILES>;
  using Nodes = NodeOperand<IS_FP32, CHANNEL_GROUPS, TILES>;
  using Weights = WeightTile<IS_FP32, CHANNEL_GROUPS>;

  const Scan& scan;
  const ScanWeights& weights;
  int sequencesPerBlock;
  const float* firstOperand;
  GateLane<L> own;
  PairLane<IS_FP32, L> pairLane;

  DEVICE BlockScan(const Scan& scan, const ScanWeights& weights, int sequencesPerBlock)
      : scan(scan),
        weights(weights),
        sequencesPerBlock(sequencesPerBlock),
        firstOperand(Nodes::pinFirstValue()),
        own(scan.batch, sequencesPerBlock),
        pairLane(scan, sequencesPerBlock) {
    L::clearSharedMemory();
  }

  static DEVICE int getTileOffset(int step, int tile) {
    return L::getStage(step) + tile * TILE_WIDTH * L::COLUMN_FLOATS;
  }
  DEVICE Nodes loadNodes(int offset, int part) const { return Nodes(firstOperand + offset + part * L::CHANNELS); }

  DEVICE void runForward() {
    Transfers<CHANNEL_GROUPS, TILES, false> transfers(scan, sequencesPerBlock);
    Weights projections(weights, STATE_RECEIVER, STATE_SENDER), stateGates(weights, STATE_RESET, STATE_UPDATE);
    Weights messageGates(weights, MESSAGES_RESET, MESSAGES_UPDATE),
        candidates(weights, STATE_RECURRENT, MESSAGES_CANDIDATE);
    float2 states[TILES] = {};
    for (int step = 0; step < transfers.maxStepCount; step++) {
      transfers.awaitStage(step);
      Tile gates[TILES];
      float2 recurrent[TILES], edgeGates[TILES];
#pragma unroll
      for (int tile = 0; tile < TILES; tile++) {
        int offset = getTileOffset(step, tile);
        Nodes previous = loadNodes(getTileOffset(step - 1, tile), STATE);
        Tile sums = previous.multiplyAdd(projections, {{own.load(offset, RECEIVER), own.load(offset, SENDER)}});
        gates[tile] = previous.multiplyAdd(stateGates, {{own.load(offset, RESET), own.load(offset, UPDATE)}});
        recurrent[tile] = previous.multiplyAdd(candidates, {{own.load(offset, RECURRENT)}}).half[0];
        edgeGates[tile] = own.loadEdgeGates(scan, offset, tile);
        own.store(offset, RECEIVER, sums.half[0]);
        own.store(offset, SENDER, sums.half[1]);
      }
      __syncwarp();
      pairLane.sumMessages(L::getStage(step));
      transfers.advance(step);
      __syncthreads();
#pragma unroll
      for (int tile = 0; tile < TILES; tile++) {
        int offset = getTileOffset(step, tile);
        Nodes messages = loadNodes(offset, MESSAGES);
        Tile sums = messages.multiplyAdd(messageGates, gates[tile]);
        float2 candidate = messages.multiplyAdd(candidates, {{{}, own.load(offset, CANDIDATE)}}).half[1];
        float2 &reset = sums.half[0], &update = sums.half[1], &state = states[tile];
        float2 edgeGate = step > 0 ? edgeGates[tile] : float2{1, 1};
        state = {runGruCell(recurrent[tile].x, reset.x, update.x, candidate.x, state.x, edgeGate.x),
                 runGruCell(recurrent[tile].y, reset.y, update.y, candidate.y, state.y, edgeGate.y)};
        own.template store<IS_FP32>(offset, STATE, state);
        own.store(offset, RECURRENT, recurrent[tile]);
        own.store(offset, RESET, reset);
        own.store(offset, UPDATE, update);
        own.store(offset, CANDIDATE, candidate);
      }
    }
    awaitCopies<0>();
    __syncthreads();
    transfers.storeFinished(transfers.maxStepCount);
    clearPadding(scan, false);
  }

  DEVICE void runBackward() {
    Transfers<CHANNEL_GROUPS, TILES, true> transfers(scan, sequencesPerBlock);
    Weights projections(weights, STATE_RECEIVER, STATE_SENDER), resets(weights, STATE_RESET, MESSAGES_RESET);
    Weights updates(weights, STATE_UPDATE, MESSAGES_UPDATE), candidates(weights, STATE_RECURRENT, MESSAGES_CANDIDATE);
    pairLane.clearEdgeGradients();
    float2 gradients[TILES] = {};
    for (int step = transfers.maxStepCount - 1; step >= 0; step--) {
      transfers.awaitStage(step);
#pragma unroll
      for (int tile = 0; tile < TILES; tile++) {
        int offset = getTileOffset(step, tile), nextOffset = getTileOffset(step + 1, tile);
        float2 edgeGate = own.loadEdgeGates(scan, offset, tile), previous = own.load(offset, PREVIOUS);
        float2 recurrent = own.load(offset, RECURRENT), reset = own.load(offset, RESET);
        float2 update = own.load(offset, UPDATE), candidate = own.load(offset, CANDIDATE);
        float2 gradient =
            loadNodes(nextOffset, RECEIVER).multiplyAdd(projections, {{gradients[tile]}}).half[0] +
            loadNodes(nextOffset, SENDER).multiplyAdd(projections, {{{}, own.load(offset, STATE)}}).half[1];
        if (step == 0) edgeGate = {1, 1};
        float2 edgeGateGradient = {
            runGruCellBackward(recurrent.x, reset.x, update.x, candidate.x, previous.x, edgeGate.x, gradient.x),
            runGruCellBackward(recurrent.y, reset.y, update.y, candidate.y, previous.y, edgeGate.y, gradient.y)};
        gradients[tile] = gradient;
        own.template store<IS_FP32>(offset, RECURRENT, recurrent);
        own.template store<IS_FP32>(offset, RESET, reset);
        own.template store<IS_FP32>(offset, UPDATE, update);
        own.template store<IS_FP32>(offset, CANDIDATE, candidate);
        own.store(offset, EDGE_GATE_GRADIENT, step > 0 ? edgeGateGradient : float2{});
      }
      __syncthreads();
#pragma unroll
      for (int tile = 0; tile < TILES; tile++) {
        int offset = getTileOffset(step, tile);
        Tile sums = loadNodes(offset, RESET).multiplyAdd(resets, {{gradients[tile]}}) +
                    loadNodes(offset, UPDATE).multiplyAdd(updates, {});
        float2 messageGradient = sums.half[1] + loadNodes(offset, CANDIDATE).multiplyAdd(candidates, {}).half[1];
        gradients[tile] = loadNodes(offset, RECURRENT).multiplyAdd(candidates, {{sums.half[0]}}).half[0];
        own.store(offset, MESSAGE_GRADIENT,
                  {messageGradient.x * scan.getMessageScale(), messageGradient.y * scan.getMessageScale()});
      }
      __syncwarp();
      pairLane.sumMessagesBackward(L::getStage(step));
      transfers.advance(step);
    }
    pairLane.storeEdgeGradients(true);
    awaitCopies<0>();
    __syncthreads();
    transfers.storeFinished(-1);
    clearPadding(scan, true);
  }
};

}  // namespace

#define BLOCK_SCAN(name, direction, isFp32, channelGroupCount, tiles)                                           \
  KERNEL(channelGroupCount* WARP_SIZE, 1, name, SCAN_PARAMETERS, ScanWeights weights, int sequencesPerBlock) {  \
    Scan scan = {SCAN_ARGUMENTS, true};                                                                         \
    BlockScan<isFp32, channelGroupCount, tiles>(scan, weights, sequencesPerBlock).direction();                  \
  }

// A kernel's name has its channels and columns.
#define BLOCK_SCANS(size, ...)                                          \
  BLOCK_SCAN(scan##size##Tf32, runForward, false, __VA_ARGS__)          \
  BLOCK_SCAN(scan##size##Fp32, runForward, true, __VA_ARGS__)           \
  BLOCK_SCAN(scanBackward##size##Tf32, runBackward, false, __VA_ARGS__) \
  BLOCK_SCAN(scanBackward##size##Fp32, runBackward, true, __VA_ARGS__)

BLOCK_SCANS(32x8, 4, 1)
BLOCK_SCANS(32x16, 4, 2)
BLOCK_SCANS(64x8, 8, 1)
BLOCK_SCANS(64x16, 8, 2)
