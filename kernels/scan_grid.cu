// The scan for any size. One cooperative launch takes each step in three phases, with a grid-wide barrier after each,
// so even a few sequences of many types fill the device.
//
// A block serves a span of channel groups for all steps. It keeps their weights in shared memory if they fit, and
// streams them from L2 if not. Tiles pass between blocks through L2.
#define USES_GRID_BARRIER
#include "scan.cuh"

namespace {

constexpr int GRID_SCAN_THREADS = 512, WARPS = GRID_SCAN_THREADS / WARP_SIZE;

// The arrays of `exchange`: an operand array per part, and then 4 planes.
enum { EXCHANGE_ARRAYS = PARTS + 4 };

// As FusedScan.java computes it. As parameters, these values take no registers.
struct Partition {
  int span, channelGroupCount, maxTileCount;
  int spanCount, blocksPerSpan;  // the grid has spanCount * blocksPerSpan blocks
  int cachesWeights;
  int spanBits;  // span is 2 to this power
  long arrayFloats;
};

template <bool IS_FP32>
struct Grid : Partition {
  using SharedOperand = Operand<IS_FP32, 2>;

  const Scan& scan;
  const Weights* packed;
  float* exchange;  // each array has a float per row and channel, both padded to whole tiles

  DEVICE Grid(const Scan& scan, const Weights* weights, float* exchange, Partition partition)
      : Partition(partition), scan(scan), packed(weights), exchange(exchange) {
    if (!cachesWeights) return;
    int first = blockIdx.x % spanCount * span,
        count = min(span, channelGroupCount - first) * channelGroupCount * SQUARES;
    for (int i = getWarp(); i < count; i += WARPS) {
      dynamicShared<Weights>()[i].lanes[getLane()] = packed[first * channelGroupCount * SQUARES + i].lanes[getLane()];
    }
    __syncthreads();
  }

  DEVICE float* getArray(int index) const { return exchange + index * arrayFloats; }
  DEVICE SharedOperand* getOperands(int part, int tile) const {
    return reinterpret_cast<SharedOperand*>(getArray(part)) + static_cast<long>(tile) * channelGroupCount;
  }
  DEVICE ChannelGroup* getPlane(int index, int channelGroup) const {
    return reinterpret_cast<ChannelGroup*>(getArray(PARTS + index)) +
           static_cast<long>(channelGroup) * maxTileCount * TILE_ROWS;
  }
  DEVICE Planes getPlanes(int channelGroup) const {
    return {getPlane(0, channelGroup), getPlane(1, channelGroup), getPlane(2, channelGroup)};
  }

  DEVICE int countRows(int step) const {
    return (scan.batch.getSlot(step + 1, 0) - scan.batch.getSlot(step, 0)) * scan.batch.typeCount;
  }

  DEVICE void locateRows(int step, int tile, Row (&rows)[2]) const {
#pragma unroll
    for (int i = 0; i < 2; i++) {
      int rowIndex = tile * TILE_ROWS + i * TILE_WIDTH + getGroupId(), typeCount = scan.batch.typeCount;
      rows[i] = scan.getRow(scan.batch.getSlot(step, 0), rowIndex / typeCount, rowIndex % typeCount,
                            rowIndex < countRows(step));
    }
  }

  // One phase: task(tile, channelGroup, rows) for this warp's part of a step, and then the barrier.
  template <class Task>
  DEVICE void runPhase(int step, Task task) const {
    int tileCount = ceilDiv(countRows(step), TILE_ROWS), blockInSpan = blockIdx.x / spanCount;
    // Neighbouring tiles share senders, so they go to one block, but only once all blocks have work.
    int tilesPerBlock = min(WARPS >> spanBits, ceilDiv(tileCount, blocksPerSpan));
    int firstTile =
        (getWarp() >> spanBits) < tilesPerBlock ? blockInSpan * tilesPerBlock + (getWarp() >> spanBits) : tileCount;
    for (int channelGroup = blockIdx.x % spanCount * span + (getWarp() & (span - 1)); channelGroup < channelGroupCount;
         channelGroup += spanCount * span) {
      for (int tile = firstTile; tile < tileCount; tile += blocksPerSpan * tilesPerBlock) {
        Row rows[2];
        locateRows(step, tile, rows);
        task(tile, channelGroup, rows);
      }
    }
    syncGrid();
  }

  // Calls body(add) for each channel group along the depth, where add(sum, left, square) is one product. UNROLL of them
  // are loaded at once, as far as registers allow.
  template <int UNROLL = 4, class Body>
  DEVICE void forEachDepth(int channelGroup, Body body) const {
    const Weights* weights = cachesWeights
                                 ? dynamicShared<Weights>() + (getWarp() & (span - 1)) * channelGroupCount * SQUARES
                                 : packed + channelGroup * channelGroupCount * SQUARES;
#pragma unroll(IS_FP32 ? 1 : UNROLL)
    for (int depth = 0; depth < channelGroupCount; depth++) {
      body([&](Tile& sum, const SharedOperand* left, int square) {
        multiplyAdd(sum, left[depth], weights[depth * SQUARES + square]);
      });
    }
  }
};

template <bool IS_FP32>
DEVICE void runForward(const Grid<IS_FP32>& grid) {
  const Scan& scan = grid.scan;
  constexpr int MESSAGES = 2;  // operands 0 and 1 alternately hold the states
  for (int step = 0; step < scan.batch.getStepCount(); step++) {
    grid.runPhase(step, [&](int tile, int channelGroup, const Row(&rows)[2]) {
      Tile receiver = scan.load(scan.preactivations, RECEIVER, rows, channelGroup);
      Tile sender = scan.load(scan.preactivations, SENDER, rows, channelGroup);
      if (step > 0) {
        grid.forEachDepth(channelGroup, [&](auto add) {
          add(receiver, grid.getOperands(step % 2, tile), RECEIVER);
          add(sender, grid.getOperands(step % 2, tile), SENDER);
        });
      }
      storeToPlane<2>(grid.getPlanes(channelGroup).receivers, tile * TILE_ROWS, receiver);
      storeToPlane<2>(grid.getPlanes(channelGroup).senders, tile * TILE_ROWS, sender);
      scan.store(scan.preactivations, RECEIVER, rows, channelGroup, receiver);
      scan.store(scan.preactivations, SENDER, rows, channelGroup, sender);
    });
    grid.runPhase(step, [&](int tile, int channelGroup, const Row(&rows)[2]) {
      Tile message;
#pragma unroll
      for (int i = 0; i < 2; i++) {
        message.half[i] =
            scan.sumMessages(rows[i], grid.getPlanes(channelGroup), tile * TILE_ROWS + i * TILE_WIDTH + getGroupId());
      }
      grid.getOperands(MESSAGES, tile)[channelGroup].storeOperand(message);
      scan.store(scan.messages, 0, rows, channelGroup, message);
    });
    grid.runPhase(step, [&](int tile, int channelGroup, const Row(&rows)[2]) {
      Gates gates;
      gates.load(scan, rows, channelGroup);
      float edgeGate[2] = {scan.getEdgeGate(rows[0], step), scan.getEdgeGate(rows[1], step)};
      Tile state = {};
      if (step > 0) {
        Row previousRows[2];
        grid.locateRows(step - 1, tile, previousRows);
        state = scan.load(scan.states, 0, previousRows, channelGroup);
        grid.template forEachDepth<2>(channelGroup, [&](auto add) {
          add(gates.recurrent, grid.getOperands(step % 2, tile), RECURRENT);
          add(gates.reset, grid.getOperands(step % 2, tile), RESET);
          add(gates.update, grid.getOperands(step % 2, tile), UPDATE);
        });
      }
      grid.template forEachDepth<2>(channelGroup, [&](auto add) {
        add(gates.reset, grid.getOperands(MESSAGES, tile), MESSAGES_RESET);
        add(gates.update, grid.getOperands(MESSAGES, tile), MESSAGES_UPDATE);
        add(gates.candidate, grid.getOperands(MESSAGES, tile), MESSAGES_CANDIDATE);
      });
      scan.store(scan.previous, 0, rows, channelGroup, state);
#pragma unroll
      for (int i = 0; i < 2; i++) state.half[i] = gates.runForward(i, state.half[i], edgeGate[i]);
      grid.getOperands(1 - step % 2, tile)[channelGroup].storeOperand(state);
      gates.store(scan, rows, channelGroup);
      scan.store(scan.states, 0, rows, channelGroup, state);
    });
  }
}

// Between phases, a step's rows of `states` hold the gradient so far of the states before it.
template <bool IS_FP32>
DEVICE void runBackward(const Grid<IS_FP32>& grid) {
  const Scan& scan = grid.scan;
  constexpr int GATE_GRADIENT_PLANE = 3;  // the plane whose first channel holds the gradient of `edgeGate`
  int last = scan.batch.getStepCount() - 1;
  for (int step = last; step >= 0; step--) {
    grid.runPhase(step, [&](int tile, int channelGroup, const Row(&rows)[2]) {
      Gates gates;
      gates.load(scan, rows, channelGroup);
      float edgeGate[2] = {scan.getEdgeGate(rows[0], step), scan.getEdgeGate(rows[1], step)};
      Tile previous = scan.load(scan.previous, 0, rows, channelGroup);
      Tile gradient = scan.load(scan.states, 0, rows, channelGroup);
      if (step < last && tile * TILE_ROWS < grid.countRows(step + 1)) {
        Row nextRows[2];
        grid.locateRows(step + 1, tile, nextRows);
        Tile carried = scan.load(scan.states, 0, nextRows, channelGroup);
        grid.forEachDepth(channelGroup, [&](auto add) {
          add(gradient, grid.getOperands(RECEIVER, tile), RECEIVER);
          add(carried, grid.getOperands(SENDER, tile), SENDER);
        });
        gradient = gradient + carried;
      }
      Tile edgeGateGradient = {};
#pragma unroll
      for (int i = 0; i < 2; i++) {
        edgeGateGradient.half[i].x = gates.runBackward(i, previous.half[i], edgeGate[i], gradient.half[i], step);
      }
      storeToPlane<2>(grid.getPlane(GATE_GRADIENT_PLANE, channelGroup), tile * TILE_ROWS, edgeGateGradient);
      grid.getOperands(RECURRENT, tile)[channelGroup].storeOperand(gates.recurrent);
      grid.getOperands(RESET, tile)[channelGroup].storeOperand(gates.reset);
      grid.getOperands(UPDATE, tile)[channelGroup].storeOperand(gates.update);
      grid.getOperands(CANDIDATE, tile)[channelGroup].storeOperand(gates.candidate);
      gates.store(scan, rows, channelGroup);
      scan.store(scan.states, 0, rows, channelGroup, gradient);
    });
    grid.runPhase(step, [&](int tile, int channelGroup, const Row(&rows)[2]) {
      Tile receiver = scan.load(scan.preactivations, RECEIVER, rows, channelGroup);
      Tile sender = scan.load(scan.preactivations, SENDER, rows, channelGroup);
      Tile gradient = scan.load(scan.states, 0, rows, channelGroup), messageGradient = {};
      grid.template forEachDepth<2>(channelGroup, [&](auto add) {
        add(messageGradient, grid.getOperands(RESET, tile), MESSAGES_RESET);
        add(gradient, grid.getOperands(RESET, tile), RESET);
        add(messageGradient, grid.getOperands(UPDATE, tile), MESSAGES_UPDATE);
        add(gradient, grid.getOperands(UPDATE, tile), UPDATE);
        add(messageGradient, grid.getOperands(CANDIDATE, tile), MESSAGES_CANDIDATE);
        add(gradient, grid.getOperands(RECURRENT, tile), RECURRENT);
      });
      storeToPlane<2>(grid.getPlanes(channelGroup).receivers, tile * TILE_ROWS, receiver);
      storeToPlane<2>(grid.getPlanes(channelGroup).senders, tile * TILE_ROWS, sender);
      storeToPlane<2>(grid.getPlanes(channelGroup).gradients, tile * TILE_ROWS, messageGradient);
      scan.store(scan.states, 0, rows, channelGroup, gradient);
    });
    grid.runPhase(step, [&](int tile, int channelGroup, const Row(&rows)[2]) {
      Tile receiver, sender;
#pragma unroll
      for (int i = 0; i < 2; i++) {
        int rowIndex = tile * TILE_ROWS + i * TILE_WIDTH + getGroupId();
        float edgeGateGradient = grid.getPlane(GATE_GRADIENT_PLANE, channelGroup)[rowIndex].of[0];
        receiver.half[i] = scan.computeReceiverGradient(rows[i], grid.getPlanes(channelGroup), rowIndex, channelGroup,
                                                        edgeGateGradient);
        sender.half[i] = scan.computeSenderGradient(rows[i], grid.getPlanes(channelGroup), rowIndex);
      }
      grid.getOperands(RECEIVER, tile)[channelGroup].storeOperand(receiver);
      grid.getOperands(SENDER, tile)[channelGroup].storeOperand(sender);
      scan.store(scan.preactivations, RECEIVER, rows, channelGroup, receiver);
      scan.store(scan.preactivations, SENDER, rows, channelGroup, sender);
    });
  }
}

}  // namespace

#define GRID_SCAN(name, direction, isFp32)                                                                          \
  KERNEL(GRID_SCAN_THREADS, 1, name, SCAN_PARAMETERS, const Weights* weights, float* exchange, Partition partition, \
         int paired) {                                                                                              \
    Scan scan = {SCAN_ARGUMENTS, paired != 0};                                                                      \
    direction(Grid<isFp32>(scan, weights, exchange, partition));                                                    \
  }

GRID_SCAN(scanGridTf32, runForward, false)
GRID_SCAN(scanGridFp32, runForward, true)
GRID_SCAN(scanBackwardGridTf32, runBackward, false)
GRID_SCAN(scanBackwardGridFp32, runBackward, true)
