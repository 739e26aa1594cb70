package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.readsValues;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.KernelArgument.writesValues;
import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.SMALL_BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;
import static tempograph.compute.kernel.LikelihoodKernels.usesEdges;

import tempograph.compute.Clocks;
import tempograph.compute.cuda.CudaBatch.ClockArrays;
import tempograph.compute.cuda.dense.CudaDense;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Launches likelihood.cu. */
record CudaLikelihood(KernelLauncher gpu, CudaDense dense) implements LikelihoodKernels {

  /** With fewer, shuffles dominate the time; with more, occupancy is too low. */
  private static final int COMPONENTS_PER_LANE = 4;

  @Override
  public void score(
      SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges, Matrix terms) {
    launchKernels(batch, clocks, mixtures, edges, terms, false);
  }

  @Override
  public void scoreWithGradient(
      SequenceBatch batch,
      Clocks clocks,
      Matrix mixtures,
      Matrix edges,
      Matrix terms,
      Matrix edgeGradient) {
    launchKernels(batch, clocks, mixtures, edges, terms, true);
    if (!usesEdges(clocks)) {
      dense.clear(edgeGradient);
    } else {
      gpu.launch(
          "likelihood/sumEdgeGradient",
          LaunchConfig.coverItems(batch.getPairCount(), BLOCK_THREADS),
          CudaBatch.reads(batch),
          reads(((CudaBatch) batch).getClockArrays().cells()),
          writesValues(edgeGradient));
    }
  }

  private void launchKernels(
      SequenceBatch batch,
      Clocks clocks,
      Matrix mixtures,
      Matrix edges,
      Matrix terms,
      boolean withGradient) {
    ClockArrays arrays = ((CudaBatch) batch).getClockArrays();
    KernelArgument edgeArgument = usesEdges(clocks) ? readsValues(edges) : KernelArgument.NULL;
    int slotsPerBlock = BLOCK_THREADS / batch.getConstants().typeCount();
    gpu.launch(
        "likelihood/shareClocks",
        LaunchConfig.of(
            Math.ceilDiv(batch.getLayout().getSlotCount(), slotsPerBlock), BLOCK_THREADS),
        CudaBatch.reads(batch),
        reads(mixtures),
        edgeArgument,
        writes(arrays.logHazards()),
        writes(arrays.totals()),
        writes(arrays.cells()));
    int componentCount = mixtures.columns() / 3;
    int laneCount =
        Math.min(
            Integer.highestOneBit(2 * Math.ceilDiv(componentCount, COMPONENTS_PER_LANE) - 1),
            WARP_SIZE);
    gpu.launch(
        "likelihood/runClocks"
            + Math.ceilDiv(componentCount, laneCount * COMPONENTS_PER_LANE) * COMPONENTS_PER_LANE,
        LaunchConfig.coverItems((long) batch.getNodeCount() * laneCount, SMALL_BLOCK_THREADS),
        CudaBatch.reads(batch),
        withGradient ? writes(mixtures) : reads(mixtures),
        reads(arrays.logHazards()),
        reads(arrays.totals()),
        writes(arrays.cells()),
        laneCount,
        withGradient);
    gpu.launch(
        "likelihood/sumTerms",
        LaunchConfig.coverItems(batch.getNodeCount(), BLOCK_THREADS),
        CudaBatch.reads(batch),
        edgeArgument,
        reads(arrays.logHazards()),
        reads(arrays.totals()),
        writes(arrays.cells()),
        writesValues(terms),
        withGradient && usesEdges(clocks));
  }
}
