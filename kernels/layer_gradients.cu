// The gradients of the weights and biases of a few linear layers, in one pass over their rows.
//
// blockIdx.x picks a layer and a tile of its weights, and blockIdx.y a range of rows. The blocks of a range run
// concurrently, so their common reads hit L2. Each range writes a partial result, and dense.cu adds those in a fixed
// order.
#include "outer_product.cuh"

namespace {

constexpr int THREADS = 512, WARPS = THREADS / WARP_SIZE, STAGES = 3, MAX_LAYERS = 3;
constexpr int WARP_TILE = 32;

// A bias with several rows is the weight of one-hot inputs, which follow the real ones from the next
// multiple of 4 on. The last column of a partial result is the gradient of a bias with one row.
struct Layer {
  Matrix outGradient, in;
  Matrix partials;  // [range, output] x [inputs | one-hot inputs | 1]
  int oneHotCount;
  int outputWarps, inputWarps, depthWarps;  // how a block's warps share its tile and the rows
  int panelRows;
  int endBlock;
};

struct Layers {
  Layer items[MAX_LAYERS];
};

// A panel's row holds the tile's columns of `outGradient`, and then those of the inputs.
struct BlockTile {
  const Layer& layer;
  int outputCount, inputCount, stride, firstOutput, firstInput, firstRow, endRow;

  DEVICE BlockTile(const Layer& layer, int tile)
      : layer(layer),
        outputCount(layer.outputWarps * WARP_TILE),
        inputCount(layer.inputWarps * WARP_TILE),
        stride(outputCount + inputCount + ROW_PADDING) {
    int outputTiles = ceilDiv(layer.outGradient.columns, outputCount);
    int rangeRows = ceilDiv(ceilDiv(layer.in.rows, gridDim.y), TILE_WIDTH) * TILE_WIDTH;
    firstOutput = tile % outputTiles * outputCount, firstInput = tile / outputTiles * inputCount;
    firstRow = blockIdx.y * rangeRows, endRow = min(firstRow + rangeRows, layer.in.rows);
  }

  DEVICE float* getPanel(int panel) const { return dynamicShared<float>() + panel % STAGES * layer.panelRows * stride; }
  DEVICE int countRows(int panel) const { return min(layer.panelRows, endRow - firstRow - panel * layer.panelRows); }

  // Adds the results of the warps that shared the rows. Their layout is [depth warp, output, input + 1].
  DEVICE void storePartial() const {
    int lastColumn = layer.partials.columns - 1;
    for (int output = getWarp(); output < min(outputCount, layer.outGradient.columns - firstOutput); output += WARPS) {
      for (int input = getLane(); input <= inputCount; input += WARP_SIZE) {
        bool isBias = input == inputCount;
        if (isBias ? firstInput > 0 : firstInput + input >= lastColumn) continue;
        float sum = 0;
        for (int part = 0; part < layer.depthWarps; part++) {
          sum += dynamicShared<float>()[(part * outputCount + output) * (inputCount + 1) + input];
        }
        layer.partials(blockIdx.y * layer.outGradient.columns + firstOutput + output,
                       isBias ? lastColumn : firstInput + input) = sum;
      }
    }
  }
};

// Fills the same 4 columns of every panel, in every `rowStep`-th row. Columns past both matrices are
// never filled, and no result that depends on them is used.
struct PanelLoader {
  const BlockTile& tile;
  int firstRow, rowStep, column;
  const float* source;
  int sourceStride, present, oneHotIndex;
  bool isAligned;

  DEVICE explicit PanelLoader(const BlockTile& tile) : tile(tile) {
    const Layer& layer = tile.layer;
    int runCount = (tile.outputCount + tile.inputCount) / 4;
    rowStep = THREADS / runCount, firstRow = threadIdx.x / runCount, column = threadIdx.x % runCount * 4;
    bool isOutput = column < tile.outputCount;
    int index = isOutput ? tile.firstOutput + column : tile.firstInput + column - tile.outputCount;
    Matrix matrix = isOutput ? layer.outGradient : layer.in;
    source = &matrix(tile.firstRow, index), sourceStride = matrix.stride, isAligned = matrix.isAlignedTo(4);
    present = firstRow < rowStep ? min(4, matrix.columns - index) : 0;
    oneHotIndex = isOutput || firstRow >= rowStep ? -1 : index - ceilDiv(layer.in.columns, 4) * 4;
  }

  DEVICE void startLoad(int panel) const {
    int rowCount = max(tile.countRows(panel), 0), skipped = panel * tile.layer.panelRows;
    float* shared = tile.getPanel(panel) + column;
    if (present > 0) {
      const float* from = source + static_cast<long>(skipped + firstRow) * sourceStride;
      if (isAligned) {
        startCopies<16>(shared, from, rowCount);
      } else {
#pragma unroll 1
        for (int i = 0; i < present; i++) startCopies<4>(shared + i, from + i, rowCount);
      }
      // Zeros in the rows that complete the last product.
#pragma unroll 1
      for (int row = rowCount + firstRow; row < roundUpToTile(rowCount); row += rowStep) {
        *reinterpret_cast<float4*>(shared + row * tile.stride) = {};
      }
    } else if (oneHotIndex >= 0 && oneHotIndex < tile.layer.oneHotCount) {
      writeOneHotRows(shared, tile.firstRow + skipped, roundUpToTile(rowCount));
    }
    commitCopies();
  }

  static DEVICE int roundUpToTile(int rowCount) { return ceilDiv(rowCount, TILE_WIDTH) * TILE_WIDTH; }

  template <int BYTES>
  DEVICE void startCopies(float* shared, const float* from, int rowCount) const {
    constexpr int UNROLL = 4;
    int bytes = min(BYTES, 4 * present), sharedStep = rowStep * tile.stride;
    long sourceStep = static_cast<long>(rowStep) * sourceStride;
    shared += firstRow * tile.stride;
#pragma unroll 1
    for (int row = firstRow; row < rowCount; row += UNROLL * rowStep) {
#pragma unroll
      for (int i = 0; i < UNROLL; i++, shared += sharedStep, from += sourceStep) {
        if (i == 0 || row + i * rowStep < rowCount) startCopy<BYTES>(shared, from, bytes);
      }
    }
  }

  DEVICE void writeOneHotRows(float* shared, int firstMatrixRow, int rowCount) const {
    int period = tile.layer.oneHotCount, phase = (firstMatrixRow + firstRow) % period, phaseStep = rowStep % period;
#pragma unroll 1
    for (int row = firstRow; row < rowCount; row += rowStep) {
      int hot = phase - oneHotIndex;
      *reinterpret_cast<float4*>(shared + row * tile.stride) = {hot == 0 ? 1.f : 0.f, hot == 1 ? 1.f : 0.f,
                                                                hot == 2 ? 1.f : 0.f, hot == 3 ? 1.f : 0.f};
      phase += phase + phaseStep < period ? phaseStep : phaseStep - period;
    }
  }
};

template <bool IS_FP32>
DEVICE void computePartial(const Layer& layer, int tileIndex) {
  BlockTile tile(layer, tileIndex);
  PanelLoader loader(tile);
  int output = getWarp() % layer.outputWarps * WARP_TILE,
      input = getWarp() / layer.outputWarps % layer.inputWarps * WARP_TILE;
  int part = getWarp() / (layer.outputWarps * layer.inputWarps);
  bool isActive = part < layer.depthWarps;
  OuterProduct<IS_FP32, WARP_TILE / TILE_WIDTH, WARP_TILE / TILE_WIDTH> product;
#pragma unroll 1
  for (int panel = 1 - STAGES; tile.countRows(panel) > 0; panel++) {
    awaitCopies<STAGES - 2>();
    __syncthreads();
    loader.startLoad(panel + STAGES - 1);
    int rowCount = isActive && panel >= 0 ? tile.countRows(panel) : 0;
    const float* left = tile.getPanel(max(panel, 0)) + part * TILE_WIDTH * tile.stride + output;
    int rowStep = layer.depthWarps * TILE_WIDTH, rightOffset = tile.outputCount + input - output;
#pragma unroll 2
    for (int row = part * TILE_WIDTH; row < rowCount; row += rowStep, left += rowStep * tile.stride) {
      product.addRows(left, tile.stride, left + rightOffset, tile.stride);
    }
  }
  awaitCopies<0>();
  __syncthreads();
  if (isActive) {
    float* sums = dynamicShared<float>() + (part * tile.outputCount + output) * (tile.inputCount + 1);
    product.store(sums + input, tile.inputCount + 1);
    if (input == 0) product.storeLeftSums(sums + tile.inputCount, tile.inputCount + 1);
  }
  __syncthreads();
  tile.storePartial();
}

template <bool IS_FP32>
DEVICE void computePartials(const Layers& layers) {
  int index = 0, firstBlock = 0;
  while (static_cast<int>(blockIdx.x) >= layers.items[index].endBlock) firstBlock = layers.items[index++].endBlock;
  Layer layer = layers.items[index];
  computePartial<IS_FP32>(layer, blockIdx.x - firstBlock);
}

}  // namespace

KERNEL(THREADS, 1, layerGradientsTf32, Layers layers) { computePartials<false>(layers); }
KERNEL(THREADS, 1, layerGradientsFp32, Layers layers) { computePartials<true>(layers); }
