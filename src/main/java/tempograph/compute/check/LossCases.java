package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;

import java.util.List;
import java.util.Random;
import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.LossKernels.Loss;
import tempograph.compute.kernel.dense.Matrix;

/** Cases for {@link LossKernels}. */
final class LossCases {
  private LossCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createLossCase(Loss.CATEGORY, 7, 1, 1, PACKED),
        createLossCase(Loss.CATEGORY, 63, 5, 1, SKEWED),
        createLossCase(Loss.CATEGORY, 9, 65, 100, SKEWED),
        createLossCase(Loss.SQUARE, 300, 1, 1, SKEWED),
        createLossCase(Loss.GOMPERTZ, 65, 1, 2, PACKED),
        createLossCase(Loss.GOMPERTZ, 300, 2, 1, SKEWED),
        createLossCase(Loss.GOMPERTZ, 63, 2, 1e-4, SKEWED),
        createLossCase(Loss.GOMPERTZ, 63, 2, 20, PACKED));
  }

  /** Some rows have no next event, and some have no weight. */
  static MatrixInitializer generateTargets(KernelCaseRun run, int typeCount) {
    Random random = run.generator.random;
    return (row, column) ->
        switch (column) {
          case 0 -> row % 4 == 3 ? -1 : random.nextInt(typeCount);
          case 1 -> 2 * random.nextDouble();
          default -> row % 5 == 2 ? 0 : 0.5 + random.nextDouble();
        };
  }

  private static KernelCase createLossCase(
      Loss loss, int rowCount, int columnCount, double magnitude, BufferLayout layout) {
    return new KernelCase(
        "loss: " + loss + ", " + rowCount + " x " + columnCount + " outputs of about " + magnitude,
        layout,
        run -> {
          Matrix outputs =
              run.createInOut(
                  MatrixShape.of(rowCount, columnCount),
                  (_, _) -> magnitude * run.generator.random.nextGaussian());
          Matrix targets =
              run.createInput(
                  MatrixShape.of(rowCount, LossKernels.TARGET_COLUMNS),
                  generateTargets(run, columnCount));
          run.backend.losses().computeGradient(loss, outputs, targets);
          run.record("gradient", outputs);
        });
  }
}
