package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.LaunchConfig.SMALL_BLOCK_THREADS;

import java.util.List;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.cuda.runtime.StructArgument;
import tempograph.compute.kernel.TransformerKernels;
import tempograph.compute.kernel.dense.Matrix;

/** Launches transformer.cu. */
record CudaTransformer(KernelLauncher gpu) implements TransformerKernels {
  @Override
  public void attend(Attention attention, Matrix out) {
    gpu.launch(
        "transformer/attend",
        createGrid(attention),
        CudaBatch.reads(attention.batch()),
        describeAttention(attention),
        writes(out));
  }

  @Override
  public void attendBackward(Attention attention, Matrix outGradient, Matrix projectionGradient) {
    Matrix statistics = gpu.scratch.allocateMatrix(outGradient.rows(), 2 * attention.headCount());
    for (String kernel : List.of("computeQueryGradient", "computeKeyAndValueGradients")) {
      gpu.launch(
          "transformer/" + kernel,
          createGrid(attention),
          CudaBatch.reads(attention.batch()),
          describeAttention(attention),
          reads(outGradient),
          writes(statistics),
          writes(projectionGradient));
    }
  }

  private static StructArgument describeAttention(Attention attention) {
    return new StructArgument()
        .add(reads(attention.projections()))
        .add(attention.headCount(), attention.span());
  }

  private static LaunchConfig createGrid(Attention attention) {
    return LaunchConfig.coverItems(
        (long) attention.projections().rows() * attention.headCount() * LaunchConfig.WARP_SIZE,
        SMALL_BLOCK_THREADS);
  }

  @Override
  public void computeRateGradient(Matrix rates, Matrix targets) {
    gpu.launch(
        "transformer/computeRateGradient",
        LaunchConfig.coverItems(rates.size() / 3, SMALL_BLOCK_THREADS),
        writes(rates),
        reads(targets));
  }
}
