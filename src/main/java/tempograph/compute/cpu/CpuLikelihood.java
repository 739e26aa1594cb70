package tempograph.compute.cpu;

import org.jspecify.annotations.Nullable;
import tempograph.compute.Clocks;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.dense.DenseKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.SequenceBatch;

final class CpuLikelihood implements LikelihoodKernels {
  private final LoopSet loops;
  private final DenseKernels dense;
  private @Nullable SequenceLikelihood scorer;

  CpuLikelihood(LoopSet loops, DenseKernels dense) {
    this.loops = loops;
    this.dense = dense;
  }

  @Override
  public void score(
      SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges, Matrix terms) {
    run(new SequenceLikelihood.Job((CpuBatch) batch, clocks, mixtures, edges, terms, null));
  }

  @Override
  public void scoreWithGradient(
      SequenceBatch batch,
      Clocks clocks,
      Matrix mixtures,
      Matrix edges,
      Matrix terms,
      Matrix edgeGradient) {
    dense.clear(edgeGradient.reshape(1, edgeGradient.rows()));
    run(new SequenceLikelihood.Job((CpuBatch) batch, clocks, mixtures, edges, terms, edgeGradient));
    ((CpuBatch) batch).clearPadding(mixtures);
  }

  private void run(SequenceLikelihood.Job job) {
    int typeCount = job.batch().getConstants().typeCount();
    int components = job.mixtures().columns() / 3;
    if (scorer == null || !scorer.matches(typeCount, components)) {
      scorer = new SequenceLikelihood(typeCount, components, loops, dense);
    }
    dense.clear(job.terms().reshape(1, job.terms().rows()));
    for (int sequence = 0; sequence < job.batch().getSequenceCount(); sequence++) {
      scorer.run(job, sequence);
    }
  }
}
