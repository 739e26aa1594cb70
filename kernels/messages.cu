// Message passing over all pairs of types. The message from u to v is elu(receiver[v] + sender[u]),
// and is never stored. `projections` has the columns [receiver | sender].
#include "batch.cuh"

namespace {

constexpr int SLOTS_PER_BLOCK = 4;

// One value in each of four slots: a load from shared memory then feeds four messages.
struct alignas(16) SlotValues {
  float in[SLOTS_PER_BLOCK];
};

// A block's work: four slots, all types, and the channels that blockIdx.y picks. An item is a type and one of those.
struct BlockTile {
  int firstRows[SLOTS_PER_BLOCK];  // negative where there is no slot
  int typeCount, hiddenSize, widthBits;

  DEVICE int getItemCount() const { return typeCount << widthBits; }
  DEVICE int getType(int item) const { return item >> widthBits; }
  DEVICE int getItem(int type, int channelInTile) const { return (type << widthBits) + channelInTile; }
  DEVICE int getChannelInTile(int item) const { return item & ((1 << widthBits) - 1); }
  DEVICE int getChannel(int item) const { return (blockIdx.y << widthBits) + getChannelInTile(item); }
  DEVICE SlotValues* getPlane(int index) const { return dynamicShared<SlotValues>() + index * getItemCount(); }

  // Calls visit(item) for the thread's items. It has one channel, as the tile's width divides the warp size.
  template <class Visit>
  DEVICE void forEachItem(Visit visit) const {
    if (getChannel(threadIdx.x) >= hiddenSize) return;
#pragma unroll 1
    for (int item = threadIdx.x; item < getItemCount(); item += blockDim.x) visit(item);
  }

  DEVICE SlotValues load(const Matrix& matrix, int firstColumn, int item) const {
    Matrix column = {matrix.data + firstColumn + getChannel(item), 0, 0, matrix.stride};
    SlotValues values = {};
#pragma unroll
    for (int i = 0; i < SLOTS_PER_BLOCK; i++) {
      const float* address = &column(max(firstRows[i], 0) + getType(item), 0);
      if (firstRows[i] >= 0) values.in[i] = *address;
    }
    return values;
  }

  DEVICE void store(const Matrix& matrix, int firstColumn, int item, SlotValues sum, float scale) const {
    Matrix column = {matrix.data + firstColumn + getChannel(item), 0, 0, matrix.stride};
#pragma unroll
    for (int i = 0; i < SLOTS_PER_BLOCK; i++) {
      float* address = &column(max(firstRows[i], 0) + getType(item), 0);
      if (firstRows[i] >= 0) *address = scale * sum.in[i];
    }
  }

  // Fills planes 0 and 1 with the projections, and plane 2 with the gradient if there is one.
  DEVICE void loadPlanes(const Matrix& projections, const Matrix* gradient = nullptr) const {
    forEachItem([&](int item) {
      SlotValues receiver = load(projections, 0, item), sender = load(projections, hiddenSize, item);
      if (gradient) getPlane(2)[item] = load(*gradient, 0, item);
      getPlane(0)[item] = receiver;
      getPlane(1)[item] = sender;
    });
    __syncthreads();
  }
};

DEVICE BlockTile createSlotTile(const Batch& batch, const Matrix& projections, int slotCount, int widthBits) {
  BlockTile tile = {{}, batch.typeCount, projections.columns / 2, widthBits};
#pragma unroll
  for (int i = 0; i < SLOTS_PER_BLOCK; i++) {
    int slot = blockIdx.x * SLOTS_PER_BLOCK + i;
    tile.firstRows[i] = slot < slotCount ? slot * batch.typeCount : -1;
  }
  return tile;
}

// out[v] = scale * the sum over the other types u of weight(v, u) * message.
template <class Weight>
DEVICE void sumMessages(const BlockTile& tile, const Matrix& out, float scale, Weight weight) {
  tile.forEachItem([&](int item) {
    int receiver = tile.getType(item);
    const SlotValues* senders = tile.getPlane(1) + tile.getChannelInTile(item);
    SlotValues own = tile.getPlane(0)[item], sum = {};
#pragma unroll 4
    for (int other = 0; other < tile.typeCount - 1; other++) {
      int sender = other + (other >= receiver);
      SlotValues peer = senders[tile.getItem(sender, 0)], factor = weight(receiver, sender);
#pragma unroll
      for (int i = 0; i < SLOTS_PER_BLOCK; i++) sum.in[i] += factor.in[i] * elu(own.in[i] + peer.in[i]);
    }
    tile.store(out, 0, item, sum, scale);
  });
}

// Replaces the projections with their gradient. gradient(v, u, channel in tile) is that of a message. A thread computes
// its type's messages in both roles, which is cheaper than a sum across threads.
template <bool DIAGONAL, class Gradient>
DEVICE void backpropagateMessages(const BlockTile& tile, const Matrix& projections, float scale, Gradient gradient) {
  tile.forEachItem([&](int item) {
    int type = tile.getType(item), channel = tile.getChannelInTile(item);
    SlotValues receiver = tile.getPlane(0)[item], sender = tile.getPlane(1)[item];
    SlotValues asReceiver = {}, asSender = {};
#pragma unroll 4
    for (int index = 0; index < tile.typeCount - !DIAGONAL; index++) {
      int other = index + (!DIAGONAL && index >= type), peer = tile.getItem(other, channel);
      SlotValues from = tile.getPlane(1)[peer], to = tile.getPlane(0)[peer];
      SlotValues incoming = gradient(type, other, channel), outgoing = gradient(other, type, channel);
#pragma unroll
      for (int i = 0; i < SLOTS_PER_BLOCK; i++) {
        asReceiver.in[i] += incoming.in[i] * eluDerivative(receiver.in[i] + from.in[i]);
        asSender.in[i] += outgoing.in[i] * eluDerivative(to.in[i] + sender.in[i]);
      }
    }
    tile.store(projections, 0, item, asReceiver, scale);
    tile.store(projections, tile.hiddenSize, item, asSender, scale);
  });
}

DEVICE SlotValues broadcast(float value) { return {{value, value, value, value}}; }
DEVICE float countOtherTypes(const Batch& batch) { return max(batch.typeCount - 1, 1); }

DEVICE int getStepGraph(const Batch& batch, int step, int sequence) {
  return batch.getGraph(batch.slotAt[batch.getSlot(step, sequence)].interval, sequence);
}

// The edges of a tile whose slots are the sequences of one step.
struct StepEdges {
  const float* graphs[SLOTS_PER_BLOCK];
  int typeCount;

  DEVICE StepEdges(const Batch& batch, int step, int activeCount, const float* edges) : typeCount(batch.typeCount) {
#pragma unroll
    for (int i = 0; i < SLOTS_PER_BLOCK; i++) {
      int sequence = blockIdx.x * SLOTS_PER_BLOCK + i;
      graphs[i] = edges + getStepGraph(batch, step, min(sequence, activeCount - 1));
    }
  }
  DEVICE SlotValues operator()(int receiver, int sender) const {
    SlotValues values;
#pragma unroll
    for (int i = 0; i < SLOTS_PER_BLOCK; i++) values.in[i] = graphs[i][receiver * typeCount + sender];
    return values;
  }
};

}  // namespace

KERNEL(BLOCK_THREADS, 4, incomingMean, Batch batch, Matrix projections, Matrix out, int widthBits) {
  BlockTile tile = createSlotTile(batch, projections, batch.getUsedSlotCount(), widthBits);
  tile.loadPlanes(projections);
  sumMessages(tile, out, 1 / countOtherTypes(batch), [](int, int) { return broadcast(1); });
  if (blockIdx.y == 0) clearRowsFrom(out, batch.getUsedSlotCount() * batch.typeCount);
}

KERNEL(BLOCK_THREADS, 4, incomingMeanBackward, Batch batch, Matrix projections, Matrix outGradient, int widthBits) {
  BlockTile tile = createSlotTile(batch, projections, batch.getUsedSlotCount(), widthBits);
  tile.loadPlanes(projections, &outGradient);
  backpropagateMessages<false>(tile, projections, 1 / countOtherTypes(batch), [&](int receiver, int, int channel) {
    return tile.getPlane(2)[tile.getItem(receiver, channel)];
  });
  if (blockIdx.y == 0) clearRowsFrom(projections, batch.getUsedSlotCount() * batch.typeCount);
}

// A thread per interval, sequence, tile of 5 x 5 pairs, and channel.
KERNEL(SMALL_BLOCK_THREADS, 4, intervalMean, Batch batch, Matrix projections, Matrix out) {
  constexpr int PAIR_TILE_SIZE = 5;
  int typeCount = batch.typeCount, hiddenSize = out.columns, tilesPerSide = ceilDiv(typeCount, PAIR_TILE_SIZE);
  Cell thread = getCell(getGridThread(), hiddenSize);
  int channel = thread.column, graph = thread.row / (tilesPerSide * tilesPerSide);
  int firstReceiver = thread.row / tilesPerSide % tilesPerSide * PAIR_TILE_SIZE,
      firstSender = thread.row % tilesPerSide * PAIR_TILE_SIZE;
  int interval = graph / batch.sequenceCount, sequence = graph % batch.sequenceCount;
  if (interval >= batch.intervalCount) return;
  int start = batch.getIntervalStart(sequence, interval), end = batch.getIntervalStart(sequence, interval + 1);
  float sums[PAIR_TILE_SIZE][PAIR_TILE_SIZE] = {};
#pragma unroll 2
  for (int step = start; step < end; step++) {
    int firstRow = batch.getSlot(step, sequence) * typeCount;
    float receivers[PAIR_TILE_SIZE], senders[PAIR_TILE_SIZE];
#pragma unroll
    for (int i = 0; i < PAIR_TILE_SIZE; i++) {
      receivers[i] = projections(firstRow + min(firstReceiver + i, typeCount - 1), channel);
      senders[i] = projections(firstRow + min(firstSender + i, typeCount - 1), hiddenSize + channel);
    }
#pragma unroll
    for (int i = 0; i < PAIR_TILE_SIZE * PAIR_TILE_SIZE; i++) {
      sums[i / PAIR_TILE_SIZE][i % PAIR_TILE_SIZE] += elu(receivers[i / PAIR_TILE_SIZE] + senders[i % PAIR_TILE_SIZE]);
    }
  }
  float scale = 1.0f / max(end - start, 1);
#pragma unroll
  for (int i = 0; i < PAIR_TILE_SIZE * PAIR_TILE_SIZE; i++) {
    int receiver = firstReceiver + i / PAIR_TILE_SIZE, sender = firstSender + i % PAIR_TILE_SIZE;
    if (receiver < typeCount && sender < typeCount) {
      out((graph * typeCount + receiver) * typeCount + sender, channel) =
          scale * sums[i / PAIR_TILE_SIZE][i % PAIR_TILE_SIZE];
    }
  }
}

// An interval's steps, which have the same output gradient, are assigned to `blocksPerGraph` blocks round-robin in
// groups of four.
KERNEL(BLOCK_THREADS, 4, intervalMeanBackward, Batch batch, Matrix projections, Matrix outGradient, int widthBits,
       int blocksPerGraph) {
  int graph = blockIdx.x / blocksPerGraph, interval = graph / batch.sequenceCount,
      sequence = graph % batch.sequenceCount;
  int start = batch.getIntervalStart(sequence, interval), end = batch.getIntervalStart(sequence, interval + 1);
  const float* gradient = &outGradient(batch.getGraph(interval, sequence), blockIdx.y << widthBits);
  int receiverStride = batch.typeCount * outGradient.stride;
  BlockTile tile = {{}, batch.typeCount, projections.columns / 2, widthBits};
  for (int step = start + blockIdx.x % blocksPerGraph * SLOTS_PER_BLOCK; step < end;
       step += blocksPerGraph * SLOTS_PER_BLOCK) {
#pragma unroll
    for (int i = 0; i < SLOTS_PER_BLOCK; i++) {
      tile.firstRows[i] = step + i < end ? batch.getSlot(step + i, sequence) * batch.typeCount : -1;
    }
    tile.loadPlanes(projections);
    backpropagateMessages<true>(tile, projections, 1.0f / (end - start), [&](int receiver, int sender, int channel) {
      unsigned offset = receiver * receiverStride + sender * outGradient.stride + channel;
      return broadcast(__ldg(gradient + offset));
    });
    __syncthreads();
  }
  if (blockIdx.y == 0) clearRowsFrom(projections, batch.getUsedSlotCount() * batch.typeCount);
}

// The remaining kernels run one step of the scan. Their matrices hold only that step's rows.

KERNEL(BLOCK_THREADS, 1, weightedSum, Batch batch, int step, const float* edges, Matrix projections, Matrix out,
       int widthBits) {
  int activeCount = projections.rows / batch.typeCount;
  BlockTile tile = createSlotTile(batch, projections, activeCount, widthBits);
  tile.loadPlanes(projections);
  sumMessages(tile, out, rsqrtf(countOtherTypes(batch)), StepEdges(batch, step, activeCount, edges));
}

// A warp per row and sender. It runs before the projections are overwritten.
KERNEL(SMALL_BLOCK_THREADS, 1, weightedSumEdgeGradient, Batch batch, int step, Matrix projections, Matrix outGradient,
       float* edgeGradient) {
  Cell pair = getCell(getGridThread() / WARP_SIZE, batch.typeCount);
  if (pair.row >= projections.rows) return;
  int sequence = pair.row / batch.typeCount, receiver = pair.row % batch.typeCount;
  int senderRow = sequence * batch.typeCount + pair.column, hiddenSize = outGradient.columns;
  float sum = 0;
  for (int channel = getLane(); channel < hiddenSize; channel += WARP_SIZE) {
    float message = elu(projections(pair.row, channel) + projections(senderRow, hiddenSize + channel));
    sum += outGradient(pair.row, channel) * message;
  }
  sum = sumOverLanes(sum) * rsqrtf(countOtherTypes(batch));
  if (getLane() == 0) {
    edgeGradient[getStepGraph(batch, step, sequence) + receiver * batch.typeCount + pair.column] += sum;
  }
}

KERNEL(BLOCK_THREADS, 1, weightedSumBackward, Batch batch, int step, const float* edges, Matrix projections,
       Matrix outGradient, int widthBits) {
  int activeCount = projections.rows / batch.typeCount;
  BlockTile tile = createSlotTile(batch, projections, activeCount, widthBits);
  tile.loadPlanes(projections, &outGradient);
  StepEdges weight(batch, step, activeCount, edges);
  backpropagateMessages<false>(
      tile, projections, rsqrtf(countOtherTypes(batch)), [&](int receiver, int sender, int channel) {
        SlotValues gradient = tile.getPlane(2)[tile.getItem(receiver, channel)], edge = weight(receiver, sender);
#pragma unroll
        for (int i = 0; i < SLOTS_PER_BLOCK; i++) gradient.in[i] *= edge.in[i];
        return gradient;
      });
}
