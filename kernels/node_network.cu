// The layers of NodeNetwork.java in one launch per direction. No activation between them reaches global memory: the
// backward pass computes them again.
#include "fragment.cuh"
#include "outer_product.cuh"

namespace {

constexpr int FORWARD_THREADS = 384, BACKWARD_THREADS = 256, BLOCK_ROWS = BACKWARD_THREADS / WARP_SIZE * FRAGMENT_SIZE;

// `incoming` has no rows in a network without that layer.
struct NodeNetwork {
  Matrix features, incoming, projections;
  Matrix featureWeights, typeBias, incomingWeights, nodeWeights, nodeBias, projectionWeights, projectionBias;

  DEVICE bool hasIncoming() const { return incoming.rows > 0; }

  DEVICE FragmentRows getIncoming(int firstRow) const { return FragmentRows(incoming, firstRow, incoming.rows); }
  DEVICE FragmentRows getProjections(int firstRow) const {
    return FragmentRows(projections, firstRow, projections.rows);
  }

  // The rows of `features` have any width and alignment.
  DEVICE Fragment loadFeatures(int firstRow) const {
    Fragment result;
#pragma unroll
    for (int i = 0; i < 8; i++) {
      int row = firstRow + Fragment::getRow(i / 4), column = Fragment::getColumn(0) + i % 4;
      result[i] = row < features.rows && column < features.columns ? __ldg(&features(row, column)) : 0;
    }
    return result;
  }
};

template <int FRAGMENTS>
DEVICE void loadAll(Fragment (&values)[FRAGMENTS], const FragmentRows& rows, int first = 0) {
#pragma unroll
  for (int i = 0; i < FRAGMENTS; i++) values[i] = rows.load(first + i);
}

template <int FRAGMENTS>
DEVICE void storeAll(const Fragment (&values)[FRAGMENTS], const FragmentRows& rows, int first = 0) {
#pragma unroll
  for (int i = 0; i < FRAGMENTS; i++) rows.store(first + i, values[i]);
}

template <int FRAGMENTS>
DEVICE void applyElu(Fragment (&values)[FRAGMENTS]) {
#pragma unroll
  for (Fragment& fragment : values) fragment = fragment.map([](float value) { return elu(value); });
}

template <int FRAGMENTS>
DEVICE void multiplyByEluDerivative(Fragment (&gradients)[FRAGMENTS], const Fragment (&outputs)[FRAGMENTS]) {
#pragma unroll
  for (int i = 0; i < 8 * FRAGMENTS; i++) gradients[i / 8][i % 8] *= fminf(outputs[i / 8][i % 8] + 1, 1);
}

// The two layers with an activation.
template <int FRAGMENTS>
struct HiddenLayers {
  WeightFragment features[FRAGMENTS][1], incoming[FRAGMENTS][FRAGMENTS], nodes[FRAGMENTS][FRAGMENTS];

  DEVICE void pack(const NodeNetwork& network) {
    packWeights(features, network.featureWeights, false);
    if (network.hasIncoming()) packWeights(incoming, network.incomingWeights, false);
    packWeights(nodes, network.nodeWeights, false);
  }

  DEVICE void apply(const NodeNetwork& network, int firstRow, Fragment (&inner)[FRAGMENTS],
                    Fragment (&outputs)[FRAGMENTS]) const {
    Fragment inputs[FRAGMENTS];
    loadAll(inputs, network.getIncoming(firstRow));
    loadAll(inner, FragmentRows::cycle(network.typeBias, firstRow));
    multiplyAdd(inner, network.loadFeatures(firstRow), features, 0);
    if (network.hasIncoming()) multiplyAdd(inner, inputs, incoming);
    applyElu(inner);
    loadAll(outputs, FragmentRows::cycle(network.nodeBias, 0));
    multiplyAdd(outputs, inner, nodes);
    applyElu(outputs);
  }
};

template <int FRAGMENTS>
DEVICE void runForward(const NodeNetwork& network) {
  struct Shared {
    HiddenLayers<FRAGMENTS> layers;
    WeightFragment projections[2 * FRAGMENTS][FRAGMENTS];
  };
  Shared& shared = *dynamicShared<Shared>();
  shared.layers.pack(network);
  packWeights(shared.projections, network.projectionWeights, false);
  __syncthreads();
  for (int firstRow = getFirstRowOfWarp(); firstRow < network.projections.rows; firstRow += getRowsPerRound()) {
    network.getIncoming(firstRow + getRowsPerRound()).prefetch();
    Fragment inner[FRAGMENTS], nodes[FRAGMENTS];
    shared.layers.apply(network, firstRow, inner, nodes);
#pragma unroll
    for (Fragment& fragment : nodes) fragment = fragment.round();
#pragma unroll 2
    for (int column = 0; column < 2 * FRAGMENTS; column++) {
      Fragment sum = FragmentRows::cycle(network.projectionBias, 0).load(column);
#pragma unroll
      for (int depth = 0; depth < FRAGMENTS; depth++) multiplyAdd(sum, nodes[depth], shared.projections[column][depth]);
      network.getProjections(firstRow).store(column, sum);
    }
  }
}

// The block's rows of a matrix, in shared memory. Each warp writes its own rows.
template <int WIDTH>
struct alignas(16) SharedRows {
  static constexpr int STRIDE = WIDTH + ROW_PADDING;
  float values[BLOCK_ROWS][STRIDE];

  DEVICE FragmentRows getOwn() {
    return FragmentRows({values[0], BLOCK_ROWS, WIDTH, STRIDE}, getWarp() * FRAGMENT_SIZE, BLOCK_ROWS);
  }

  DEVICE void startLoad(const Matrix& source, int firstRow) {
#pragma unroll 4
    for (int index = getLane(); index < FRAGMENT_SIZE * WIDTH / 4; index += WARP_SIZE) {
      int row = index / (WIDTH / 4), column = index % (WIDTH / 4) * 4;
      bool exists = firstRow + row < source.rows && column < source.columns;
      startCopy<16>(&values[getWarp() * FRAGMENT_SIZE + row][column],
                    exists ? &source(firstRow + row, column) : source.data, exists ? 16 : 0);
    }
    commitCopies();
  }
};

// The block's sums for the gradient of a layer with OUTPUTS x INPUTS weights.
template <int OUTPUTS, int INPUTS>
struct LayerSums {
  static constexpr int OUTPUT_WARPS = OUTPUTS > INPUTS ? 4 : 2,
                       INPUT_WARPS = BACKWARD_THREADS / WARP_SIZE / OUTPUT_WARPS;
  OuterProduct<false, OUTPUTS / OUTPUT_WARPS / TILE_WIDTH, INPUTS / INPUT_WARPS / TILE_WIDTH> product;

  static DEVICE int getFirstOutput() { return getWarp() % OUTPUT_WARPS * (OUTPUTS / OUTPUT_WARPS); }
  static DEVICE int getFirstInput() { return getWarp() / OUTPUT_WARPS * (INPUTS / INPUT_WARPS); }

  DEVICE void add(const float* gradients, int gradientStride, const float* inputs, int inputStride,
                  int inputCount = INPUTS) {
    if (getFirstInput() >= inputCount) return;
#pragma unroll 4
    for (int row = 0; row < BLOCK_ROWS; row += TILE_WIDTH) {
      product.addRows(gradients + row * gradientStride + getFirstOutput(), gradientStride,
                      inputs + row * inputStride + getFirstInput(), inputStride);
    }
  }

  DEVICE void storeWeights(const Matrix& partials, int firstRow) const {
    product.store(&partials(firstRow + getFirstOutput(), getFirstInput()), partials.stride);
  }

  DEVICE void storeBias(const Matrix& partials, int firstRow) const {
    if (getFirstInput() == 0) product.storeLeftSums(&partials(firstRow + getFirstOutput(), INPUTS), partials.stride);
  }
};

// A block writes 5 CHANNELS rows of `partials`: the weight gradients of the projections, the nodes, the incoming
// messages, and the features followed by the types. The last column has the biases'.
template <int FRAGMENTS>
DEVICE void runBackward(const NodeNetwork& network, const Matrix& partials) {
  constexpr int CHANNELS = FRAGMENTS * FRAGMENT_SIZE;
  struct Shared {
    HiddenLayers<FRAGMENTS> layers;
    WeightFragment projections[FRAGMENTS][2 * FRAGMENTS], nodes[FRAGMENTS][FRAGMENTS], incoming[FRAGMENTS][FRAGMENTS];
    SharedRows<2 * CHANNELS> wide;
    SharedRows<CHANNELS> narrow;
  };
  Shared& shared = *dynamicShared<Shared>();
  shared.layers.pack(network);
  packWeights(shared.projections, network.projectionWeights, true);
  packWeights(shared.nodes, network.nodeWeights, true);
  if (network.hasIncoming()) packWeights(shared.incoming, network.incomingWeights, true);
  const float *wide = shared.wide.values[0], *narrow = shared.narrow.values[0];
  constexpr int WIDE = SharedRows<2 * CHANNELS>::STRIDE, NARROW = SharedRows<CHANNELS>::STRIDE;
  LayerSums<2 * CHANNELS, CHANNELS> projectionSums;
  LayerSums<CHANNELS, CHANNELS> nodeSums, incomingSums, featureSums;
  int rowsPerRound = gridDim.x * BLOCK_ROWS, featureCount = network.features.columns, typeCount = network.typeBias.rows;

  for (int blockRow = blockIdx.x * BLOCK_ROWS; blockRow < network.projections.rows; blockRow += rowsPerRound) {
    int firstRow = blockRow + getWarp() * FRAGMENT_SIZE;
    __syncthreads();
    shared.wide.startLoad(network.projections, firstRow);
    Fragment inner[FRAGMENTS], nodes[FRAGMENTS], nodeGradients[FRAGMENTS] = {}, innerGradients[FRAGMENTS] = {};
    shared.layers.apply(network, firstRow, inner, nodes);
    network.getIncoming(firstRow + rowsPerRound).prefetch();
    network.getProjections(firstRow + rowsPerRound).prefetch();
    storeAll(nodes, shared.narrow.getOwn());
    awaitCopies<0>();
    __syncthreads();

#pragma unroll 2
    for (int depth = 0; depth < 2 * FRAGMENTS; depth++)
      multiplyAdd(nodeGradients, shared.wide.getOwn().load(depth), shared.projections, depth);
    loadAll(nodes, shared.narrow.getOwn());
    multiplyByEluDerivative(nodeGradients, nodes);
    projectionSums.add(wide, WIDE, narrow, NARROW);
    __syncthreads();

    storeAll(nodeGradients, shared.wide.getOwn());
    storeAll(inner, shared.narrow.getOwn());
    multiplyAdd(innerGradients, nodeGradients, shared.nodes);
    multiplyByEluDerivative(innerGradients, inner);
    storeAll(innerGradients, shared.wide.getOwn(), FRAGMENTS);
    Fragment incoming[FRAGMENTS], features = network.loadFeatures(firstRow);
    loadAll(incoming, network.getIncoming(firstRow));
    __syncthreads();
    nodeSums.add(wide, WIDE, narrow, NARROW);
    __syncthreads();

    int hotColumns[2] = {featureCount + (firstRow + Fragment::getRow(0)) % typeCount,
                         featureCount + (firstRow + Fragment::getRow(1)) % typeCount};
#pragma unroll
    for (int i = 0; i < FRAGMENTS; i++) {
      Fragment inputs;
#pragma unroll
      for (int j = 0; j < 8; j++)
        inputs[j] = Fragment::getColumn(i) + j % 4 == hotColumns[j / 4] ? 1 : i == 0 ? features[j] : 0;
      shared.wide.getOwn().store(i, inputs);
    }
    if (network.hasIncoming()) {
      storeAll(incoming, shared.narrow.getOwn());
      Fragment incomingGradients[FRAGMENTS] = {};
      multiplyAdd(incomingGradients, innerGradients, shared.incoming);
      storeAll(incomingGradients, network.getIncoming(firstRow));
    }
    __syncthreads();
    featureSums.add(wide + CHANNELS, WIDE, wide, WIDE, featureCount + typeCount);
    if (network.hasIncoming()) incomingSums.add(wide + CHANNELS, WIDE, narrow, NARROW);
  }

  int firstRow = blockIdx.x * 5 * CHANNELS;
  projectionSums.storeWeights(partials, firstRow);
  projectionSums.storeBias(partials, firstRow);
  nodeSums.storeWeights(partials, firstRow + 2 * CHANNELS);
  nodeSums.storeBias(partials, firstRow + 2 * CHANNELS);
  incomingSums.storeWeights(partials, firstRow + 3 * CHANNELS);
  featureSums.storeWeights(partials, firstRow + 4 * CHANNELS);
}

}  // namespace

// A kernel's name has its largest hidden size.
#define NODE_NETWORK(hiddenSize)                                                                       \
  KERNEL(FORWARD_THREADS, 1, nodeNetwork##hiddenSize, NodeNetwork network) {                           \
    runForward<hiddenSize / FRAGMENT_SIZE>(network);                                                   \
  }                                                                                                    \
  KERNEL(BACKWARD_THREADS, 1, nodeNetworkBackward##hiddenSize, NodeNetwork network, Matrix partials) { \
    runBackward<hiddenSize / FRAGMENT_SIZE>(network, partials);                                        \
  }

NODE_NETWORK(32)
NODE_NETWORK(64)
