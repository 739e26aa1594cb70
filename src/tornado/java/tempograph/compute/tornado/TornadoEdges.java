package tempograph.compute.tornado;

import java.lang.foreign.MemorySegment;
import tempograph.compute.kernel.EdgeKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.math.CounterRng;
import uk.ac.manchester.tornado.api.math.TornadoMath;

/** Edges from logits. A lane takes a pair. */
record TornadoEdges(WorkGroupScheduler scheduler) implements EdgeKernels {
  /** On the device: where a row of a pair column belongs. */
  private record Pairs(BatchIndexView index, int sequenceCount) {
    static Pairs read(FloatHeapView heap, InstructionDecoder decoder) {
      return new Pairs(BatchIndexView.read(heap, decoder), decoder.readInt());
    }

    int getGraph(int pair) {
      return pair / (index.typeCount() * index.typeCount());
    }

    int getBiasIndex(int pair) {
      int pairsPerGraph = index.typeCount() * index.typeCount();
      return getGraph(pair) / sequenceCount * pairsPerGraph + pair % pairsPerGraph;
    }

    boolean isDiagonal(int pair) {
      return pair / index.typeCount() % index.typeCount() == pair % index.typeCount();
    }

    /** The sequence's weight, or zero on the diagonal. */
    float getWeight(int pair) {
      return isDiagonal(pair)
          ? 0
          : index.graphs().get(getGraph(pair), BatchIndexView.SEQUENCE_WEIGHT);
    }

    float getSparsityCost(int pair) {
      return BASE_SPARSITY_COST
          + index
              .graphs()
              .get(getGraph(pair), BatchIndexView.EVENT_COUNTS + pair % index.typeCount());
    }
  }

  private Instruction createPairInstruction(int opcode, SequenceBatch batch) {
    return TornadoBatch.putIndex(batch, scheduler.partitionByRows(opcode, batch.getPairCount(), 1))
        .put(batch.getSequenceCount());
  }

  /** On the host, because TornadoVM miscompiles the generator's unsigned shifts. */
  @Override
  public void drawNoise(SequenceBatch batch, Matrix noise) {
    int pairsPerGraph = batch.getConstants().typeCount() * batch.getConstants().typeCount();
    float[] values = new float[batch.getPairCount()];
    for (int pair = 0; pair < values.length; pair++) {
      int graph = pair / pairsPerGraph;
      long key = batch.getLayout().noiseKey(graph % batch.getSequenceCount());
      values[pair] =
          CounterRng.logistic(
              key, graph / batch.getSequenceCount() * pairsPerGraph + pair % pairsPerGraph);
    }
    scheduler.queue.write(MemorySegment.ofArray(values), noise);
  }

  @Override
  public void computeProbabilities(SequenceBatch batch, Matrix prior, Matrix bias, Matrix edges) {
    scheduler.add(
        createPairInstruction(EventProgram.EXPECTED_EDGES, batch)
            .writesOwn(prior)
            .reads(bias)
            .writesOwn(edges));
  }

  static void computeExpectedPairs(FloatHeapView heap, InstructionDecoder decoder) {
    Pairs pairs = Pairs.read(heap, decoder);
    FloatMatrixView priors = decoder.readView(heap);
    FloatMatrixView bias = decoder.readView(heap);
    FloatMatrixView edges = decoder.readView(heap);
    for (int pair = decoder.getFirstItem(); pair < decoder.end; pair += decoder.laneCount) {
      float prior = priors.get(pair, 0) + bias.get(0, pairs.getBiasIndex(pair));
      priors.set(pair, 0, prior);
      edges.set(pair, 0, pairs.isDiagonal(pair) ? 1 : sigmoid(prior));
    }
  }

  @Override
  public void sample(
      SequenceBatch batch, Logits logits, Matrix bias, Matrix noise, Matrix edges, Matrix costs) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix pairCosts = scope.allocateScratch(batch.getPairCount(), 2);
      scheduler.add(
          createPairInstruction(EventProgram.SAMPLE, batch)
              .writesOwn(logits.prior())
              .writesOwn(logits.posterior())
              .reads(bias)
              .readsOwn(noise)
              .writesOwn(edges)
              .writesOwn(pairCosts));
      // By receiver first, so that no lane's sum is long.
      Matrix byReceiver = scope.allocateScratch(costs.rows() * batch.getConstants().typeCount(), 2);
      scheduler.enqueueAssign(
          GatherKernels.sumOfRuns(pairCosts, batch.getConstants().typeCount()), byReceiver);
      scheduler.enqueueAssign(
          GatherKernels.sumOfRuns(byReceiver, batch.getConstants().typeCount()), costs);
    }
  }

  static void samplePairs(FloatHeapView heap, InstructionDecoder decoder) {
    Pairs pairs = Pairs.read(heap, decoder);
    FloatMatrixView priors = decoder.readView(heap);
    FloatMatrixView posteriors = decoder.readView(heap);
    FloatMatrixView bias = decoder.readView(heap);
    FloatMatrixView noise = decoder.readView(heap);
    FloatMatrixView edges = decoder.readView(heap);
    FloatMatrixView costs = decoder.readView(heap);
    for (int pair = decoder.getFirstItem(); pair < decoder.end; pair += decoder.laneCount) {
      float shift = bias.get(0, pairs.getBiasIndex(pair));
      float prior = priors.get(pair, 0) + shift;
      float posterior = posteriors.get(pair, 0) + shift;
      priors.set(pair, 0, prior);
      posteriors.set(pair, 0, posterior);
      float edge = sigmoid((posterior + noise.get(pair, 0)) / TEMPERATURE);
      edges.set(pair, 0, pairs.isDiagonal(pair) ? 1 : edge);
      float divergence =
          sigmoid(posterior) * (logSigmoid(posterior) - logSigmoid(prior))
              + sigmoid(-posterior) * (logSigmoid(-posterior) - logSigmoid(-prior));
      float weight = pairs.getWeight(pair);
      costs.set(pair, 0, weight * divergence);
      costs.set(pair, 1, weight * sigmoid(posterior) * pairs.getSparsityCost(pair));
    }
  }

  @Override
  public void sampleBackward(
      SequenceBatch batch,
      Logits logits,
      Matrix edges,
      Matrix edgeGradient,
      Matrix sparsity,
      Matrix biasGradient) {
    try (AlignedScratchScope scope = new AlignedScratchScope(scheduler)) {
      Matrix logitGradientSums = scope.allocateScratch(batch.getPairCount(), 1);
      scheduler.add(
          createPairInstruction(EventProgram.SAMPLE_BACKWARD, batch)
              .writesOwn(logits.prior())
              .writesOwn(logits.posterior())
              .readsOwn(edges)
              .readsOwn(edgeGradient)
              .reads(sparsity)
              .writesOwn(logitGradientSums));
      int intervalCount = batch.getConstants().intervalCount();
      int pairsPerGraph = batch.getConstants().typeCount() * batch.getConstants().typeCount();
      Matrix graphs =
          logitGradientSums.reshape(intervalCount * batch.getSequenceCount(), pairsPerGraph);
      scheduler.enqueueAdd(
          GatherKernels.sumOfRuns(graphs, batch.getSequenceCount()),
          biasGradient.reshape(intervalCount, pairsPerGraph));
    }
  }

  static void samplePairsBackward(FloatHeapView heap, InstructionDecoder decoder) {
    Pairs pairs = Pairs.read(heap, decoder);
    FloatMatrixView priors = decoder.readView(heap);
    FloatMatrixView posteriors = decoder.readView(heap);
    FloatMatrixView edges = decoder.readView(heap);
    FloatMatrixView edgeGradient = decoder.readView(heap);
    float sparsity = decoder.readView(heap).get(0, 0);
    FloatMatrixView logitGradientSums = decoder.readView(heap);
    for (int pair = decoder.getFirstItem(); pair < decoder.end; pair += decoder.laneCount) {
      float prior = priors.get(pair, 0);
      float posterior = posteriors.get(pair, 0);
      float edge = edges.get(pair, 0);
      float weight = pairs.getWeight(pair);
      float upstreamGradient = pairs.isDiagonal(pair) ? 0 : edgeGradient.get(pair, 0);
      float toProbability = posterior - prior + sparsity * pairs.getSparsityCost(pair);
      float toPrior = weight * (sigmoid(prior) - sigmoid(posterior));
      float toPosterior =
          weight * toProbability * sigmoid(posterior) * sigmoid(-posterior)
              + upstreamGradient * edge * (1 - edge) / TEMPERATURE;
      priors.set(pair, 0, toPrior);
      posteriors.set(pair, 0, toPosterior);
      logitGradientSums.set(pair, 0, toPrior + toPosterior);
    }
  }

  private static float sigmoid(float logit) {
    return 1 / (1 + TornadoMath.exp(-logit));
  }

  private static float logSigmoid(float logit) {
    return Math.min(logit, 0) - TornadoMath.log(1 + TornadoMath.exp(-Math.abs(logit)));
  }
}
