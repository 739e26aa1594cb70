package tempograph.compute.cuda;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.util.Locale;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.dense.Matrix;

/** Launches losses.cu. */
record CudaLosses(KernelLauncher gpu) implements LossKernels {
  @Override
  public void computeGradient(Loss loss, Matrix outputs, Matrix targets) {
    int threadsPerRow =
        switch (loss) {
          case CATEGORY -> WARP_SIZE;
          case SQUARE, GOMPERTZ -> 1;
        };
    gpu.launch(
        "losses/" + loss.name().toLowerCase(Locale.ROOT),
        LaunchConfig.coverItems((long) outputs.rows() * threadsPerRow, BLOCK_THREADS),
        writes(outputs),
        reads(targets));
  }
}
