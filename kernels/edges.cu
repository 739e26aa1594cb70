// From the encoder's logits to a graph, as EdgeKernels.java defines it. All arrays are pair columns.
#include "batch.cuh"

namespace {

constexpr float TEMPERATURE = 0.5f, BASE_SPARSITY_COST = 0.1f;

struct Edge {
  int interval, sequence, receiver, sender;

  DEVICE Edge(const Batch& batch, int pair)
      : interval(pair / (batch.typeCount * batch.typeCount) / batch.sequenceCount),
        sequence(pair / (batch.typeCount * batch.typeCount) % batch.sequenceCount),
        receiver(pair / batch.typeCount % batch.typeCount),
        sender(pair % batch.typeCount) {}

  DEVICE bool isDiagonal() const { return receiver == sender; }
  // The index among one sequence's edges, which is also the index into the bias.
  DEVICE int getBiasIndex(const Batch& batch) const {
    return (interval * batch.typeCount + receiver) * batch.typeCount + sender;
  }
  DEVICE float getSparsityCost(const Batch& batch) const {
    return BASE_SPARSITY_COST +
           batch.eventCounts[(interval * batch.sequenceCount + sequence) * batch.typeCount + sender];
  }
};

// SplitMix64, as in CounterRng.java.
DEVICE float generateLogistic(unsigned long key, unsigned long counter) {
  unsigned long bits = key + (counter + 1) * 0x9E3779B97F4A7C15ul;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ul;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBul;
  bits ^= bits >> 31;
  float uniform = (static_cast<int>(bits >> 41) + 0.5f) * 0x1p-23f;
  return static_cast<float>(log(static_cast<double>(uniform / (1 - uniform))));
}

// The likelihood takes logarithms of edges and their complements, so these use the accurate expf and log1pf.
DEVICE float exactSigmoid(float x) { return 1 / (1 + expf(-x)); }
DEVICE float logSigmoid(float x) { return fminf(x, 0) - log1pf(expf(-fabsf(x))); }

}  // namespace

KERNEL(BLOCK_THREADS, 1, drawNoise, Batch batch, float* noise) {
  if (getGridThread() >= batch.getPairCount()) return;
  Edge edge(batch, getGridThread());
  noise[getGridThread()] = generateLogistic(batch.getSequence(edge.sequence).noiseKey, edge.getBiasIndex(batch));
}

KERNEL(BLOCK_THREADS, 1, expectEdges, Batch batch, float* prior, const float* bias, float* edges) {
  if (getGridThread() >= batch.getPairCount()) return;
  int pair = getGridThread();
  Edge edge(batch, pair);
  float logit = prior[pair] += bias[edge.getBiasIndex(batch)];
  edges[pair] = edge.isDiagonal() ? 1 : exactSigmoid(logit);
}

// A block per interval and sequence.
KERNEL(MAX_BLOCK_THREADS, 1, sampleEdges, Batch batch, float* prior, float* posterior, const float* bias,
       const float* noise, float* edges, Matrix costs) {
  int pairsPerGraph = batch.typeCount * batch.typeCount;
  float divergence = 0, expectedEvents = 0;
  for (int index = threadIdx.x; index < pairsPerGraph; index += blockDim.x) {
    int pair = blockIdx.x * pairsPerGraph + index;
    Edge edge(batch, pair);
    float shift = bias[edge.getBiasIndex(batch)];
    float priorLogit = prior[pair] + shift, posteriorLogit = posterior[pair] + shift, sampled = noise[pair];
    prior[pair] = priorLogit;
    posterior[pair] = posteriorLogit;
    edges[pair] = edge.isDiagonal() ? 1 : exactSigmoid((posteriorLogit + sampled) / TEMPERATURE);
    if (edge.isDiagonal()) continue;
    float probability = exactSigmoid(posteriorLogit);
    divergence += probability * (logSigmoid(posteriorLogit) - logSigmoid(priorLogit)) +
                  exactSigmoid(-posteriorLogit) * (logSigmoid(-posteriorLogit) - logSigmoid(-priorLogit));
    expectedEvents += probability * edge.getSparsityCost(batch);
  }
  divergence = sumOverBlock(divergence);
  expectedEvents = sumOverBlock(expectedEvents);
  if (threadIdx.x == 0) {
    float weight = batch.getSequence(blockIdx.x % batch.sequenceCount).weight;
    costs(blockIdx.x, 0) = weight * divergence;
    costs(blockIdx.x, 1) = weight * expectedEvents;
  }
}

// A lane per value of the bias. The sequences are partitioned among the block's warps.
KERNEL(MAX_BLOCK_THREADS, 1, sampleEdgesBackward, Batch batch, float* prior, float* posterior, const float* edges,
       const float* edgeGradient, const float* sparsity, float* biasGradient) {
  int pairsPerGraph = batch.typeCount * batch.typeCount, biasIndex = blockIdx.x * WARP_SIZE + getLane();
  bool inside = biasIndex < batch.intervalCount * pairsPerGraph;
  float sum = 0;
  for (int sequence = getWarp(); inside && sequence < batch.sequenceCount; sequence += blockDim.x / WARP_SIZE) {
    int pair = batch.getGraph(biasIndex / pairsPerGraph, sequence) + biasIndex % pairsPerGraph;
    Edge edge(batch, pair);
    float priorGradient = 0, posteriorGradient = 0;
    if (!edge.isDiagonal()) {
      float priorLogit = prior[pair], posteriorLogit = posterior[pair], probability = exactSigmoid(posteriorLogit);
      float weight = batch.getSequence(sequence).weight, sampled = edges[pair];
      priorGradient = weight * (exactSigmoid(priorLogit) - probability);
      posteriorGradient = weight * probability * exactSigmoid(-posteriorLogit) *
                              (posteriorLogit - priorLogit + *sparsity * edge.getSparsityCost(batch)) +
                          edgeGradient[pair] * sampled * (1 - sampled) / TEMPERATURE;
    }
    prior[pair] = priorGradient;
    posterior[pair] = posteriorGradient;
    sum += priorGradient + posteriorGradient;
  }
  sum = sumOverWarps(sum);
  if (inside && getWarp() == 0) biasGradient[biasIndex] += sum;
}
