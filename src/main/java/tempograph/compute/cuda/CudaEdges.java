package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.KernelArgument.writesValues;
import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.MAX_BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.EdgeKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Launches edges.cu. */
record CudaEdges(KernelLauncher gpu) implements EdgeKernels {

  @Override
  public void drawNoise(SequenceBatch batch, Matrix noise) {
    gpu.launch(
        "edges/drawNoise",
        LaunchConfig.coverItems(batch.getPairCount(), BLOCK_THREADS),
        CudaBatch.reads(batch),
        writesValues(noise));
  }

  @Override
  public void computeProbabilities(SequenceBatch batch, Matrix prior, Matrix bias, Matrix edges) {
    gpu.launch(
        "edges/expectEdges",
        LaunchConfig.coverItems(batch.getPairCount(), BLOCK_THREADS),
        CudaBatch.reads(batch),
        writesValues(prior),
        readsValues(bias),
        writesValues(edges));
  }

  @Override
  public void sample(
      SequenceBatch batch, Logits logits, Matrix bias, Matrix noise, Matrix edges, Matrix costs) {
    int pairsPerGraph = batch.getConstants().typeCount() * batch.getConstants().typeCount();
    gpu.launch(
        "edges/sampleEdges",
        LaunchConfig.of(
            batch.getPairCount() / pairsPerGraph,
            LaunchConfig.roundToWarps(pairsPerGraph, MAX_BLOCK_THREADS)),
        CudaBatch.reads(batch),
        writesValues(logits.prior()),
        writesValues(logits.posterior()),
        readsValues(bias),
        readsValues(noise),
        writesValues(edges),
        writes(costs));
  }

  @Override
  public void sampleBackward(
      SequenceBatch batch,
      Logits logits,
      Matrix edges,
      Matrix edgeGradient,
      Matrix sparsity,
      Matrix biasGradient) {
    int threadCount =
        LaunchConfig.roundToWarps((long) batch.getSequenceCount() * WARP_SIZE, MAX_BLOCK_THREADS);
    gpu.launch(
        "edges/sampleEdgesBackward",
        LaunchConfig.of(Math.ceilDiv(biasGradient.size(), WARP_SIZE), threadCount),
        CudaBatch.reads(batch),
        writesValues(logits.prior()),
        writesValues(logits.posterior()),
        readsValues(edges),
        readsValues(edgeGradient),
        readsValues(sparsity),
        writesValues(biasGradient));
  }
}
