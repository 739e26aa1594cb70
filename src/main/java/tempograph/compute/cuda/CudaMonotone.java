package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;

import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.MonotoneKernels;
import tempograph.compute.kernel.dense.Matrix;

/** Launches monotone.cu. */
record CudaMonotone(KernelLauncher gpu) implements MonotoneKernels {
  @Override
  public void computeMagnitudes(Matrix source, Matrix out) {
    launch("computeMagnitudes", out.size(), reads(source), writes(out));
  }

  @Override
  public void addMagnitudeGradient(Matrix source, Matrix outGradient, Matrix sourceGradient) {
    launch(
        "addMagnitudeGradient",
        source.size(),
        reads(source),
        reads(outGradient),
        writes(sourceGradient));
  }

  @Override
  public void applyTanh(Matrix dual) {
    launch("applyTanh", dual.size() / 2, writes(dual));
  }

  @Override
  public void applyTanhBackward(Matrix result, Matrix gradient) {
    launch("applyTanhBackward", result.size() / 2, reads(result), writes(gradient));
  }

  @Override
  public void computeHazardGradient(Matrix dual, Matrix targets) {
    launch("computeHazardGradient", targets.rows(), writes(dual), reads(targets));
  }

  private void launch(String kernel, long itemCount, Object... arguments) {
    gpu.launch(
        "monotone/" + kernel,
        LaunchConfig.coverItems(itemCount, LaunchConfig.BLOCK_THREADS),
        arguments);
  }
}
