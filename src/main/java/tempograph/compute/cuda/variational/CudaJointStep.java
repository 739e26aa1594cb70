package tempograph.compute.cuda.variational;

import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.JointStep;

/** Launches joint_step.cu. The host only sizes the buffers, from the active coefficient counts. */
final class CudaJointStep {
  private static final int THREADS = 128;
  private static final int STATE_ROWS = 5;

  /** The vectors in {@code TargetSystem} that have a value per active coefficient. */
  private static final int VECTOR_COUNT = 5;

  // The rows of a plan, each with a value per target.
  private static final int ACTIVE_COUNT = 0;
  private static final int BUFFER_OFFSET = 1;
  private static final int ITERATION_LIMIT = 2;
  private static final int PLAN_ROWS = 3;

  private final KernelLauncher gpu;
  private final CudaBatchedMatrices matrices;

  CudaJointStep(KernelLauncher gpu, CudaBatchedMatrices matrices) {
    this.gpu = gpu;
    this.matrices = matrices;
  }

  void apply(CoordinateUpdateBuffers sweep, BatchedMatrix residual) {
    int seriesCount = sweep.series();
    int rowCount = sweep.mean().rows();
    BatchedMatrix counts = matrices.getScratch("active counts", 1, seriesCount + rowCount);
    matrices.launch("joint_step/countActive", createGrid(counts.size()), sweep.inclusion(), counts);
    List<double[]> plans = new ArrayList<>();
    long bufferSize = 0;
    int maxIterations = 0;
    for (double[] fitCounts : matrices.read(counts)) {
      int[] activeCounts = new int[seriesCount];
      Arrays.setAll(activeCounts, target -> (int) fitCounts[target]);
      int limit =
          JointStep.computeIterationLimit(
              sweep, activeCounts, countPositive(fitCounts, seriesCount));
      double[] plan = new double[PLAN_ROWS * seriesCount];
      for (int target = 0; limit > 0 && target < seriesCount; target++) {
        long count = activeCounts[target];
        plan[ACTIVE_COUNT * seriesCount + target] = (double) count;
        plan[BUFFER_OFFSET * seriesCount + target] = (double) bufferSize;
        plan[ITERATION_LIMIT * seriesCount + target] = limit;
        bufferSize += count * (VECTOR_COUNT + count) + rowCount;
      }
      plans.add(plan);
      maxIterations = Math.max(maxIterations, limit);
    }
    if (maxIterations > 0) {
      BatchedMatrix plan = matrices.getScratch("joint step plan", PLAN_ROWS, seriesCount);
      matrices.write(plans, plan);
      KernelArgument buffer =
          KernelArgument.writes(gpu.scratch.allocate(bufferSize * Double.BYTES));
      solveSystem(sweep, residual, plan, buffer, maxIterations);
    }
  }

  private static int countPositive(double[] values, int fromIndex) {
    int count = 0;
    for (int index = fromIndex; index < values.length; index++) {
      count += values[index] > 0 ? 1 : 0;
    }
    return count;
  }

  /** The kernels of a fit that has converged, or has reached its own limit, return at once. */
  private void solveSystem(
      CoordinateUpdateBuffers sweep,
      BatchedMatrix residual,
      BatchedMatrix plan,
      KernelArgument buffer,
      int maxIterations) {
    BatchedMatrix state = matrices.getScratch("joint step state", STATE_ROWS, sweep.series());
    LaunchConfig grid = createGrid(sweep.series());
    matrices.launch(
        "joint_step/prepareJointStep",
        grid,
        plan,
        buffer,
        state,
        matrices.getSegmentTable(sweep.bounds()),
        JointStep.RIDGE,
        sweep,
        residual);
    for (int iteration = 0; iteration < maxIterations; iteration++) {
      matrices.launch(
          "joint_step/updateDirection", grid, plan, buffer, state, JointStep.GAIN_TOLERANCE);
      matrices.launch(
          "joint_step/multiplyDirection",
          grid,
          plan,
          buffer,
          state,
          sweep.gram(),
          sweep.precision());
      matrices.launch("joint_step/advanceMeans", grid, plan, buffer, state, sweep.mean());
    }
  }

  private static LaunchConfig createGrid(int warpCount) {
    return LaunchConfig.coverItems((long) warpCount * WARP_SIZE, THREADS);
  }
}
