package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.SKEWED;
import static tempograph.compute.kernel.OptimiserKernels.FIRST_MOMENT;
import static tempograph.compute.kernel.OptimiserKernels.GRADIENT;
import static tempograph.compute.kernel.OptimiserKernels.SECOND_MOMENT;
import static tempograph.compute.kernel.OptimiserKernels.WEIGHTS;

import java.util.List;
import tempograph.compute.kernel.OptimiserKernels;
import tempograph.compute.kernel.OptimiserKernels.Setting;
import tempograph.compute.kernel.dense.Matrix;

/** Cases for {@link OptimiserKernels}. */
final class OptimiserCases {

  private OptimiserCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createAdamCase(1, 1, 5, PACKED),
        createAdamCase(7, 0, 0.1, SKEWED),
        createAdamCase(63, 31, 1000, PACKED),
        createAdamCase(65, 64, 0.1, SKEWED),
        createAdamCase(4096, 4021, 1000, PACKED),
        createAdamCase(20011, 19000, 5, PACKED),
        createNonFiniteCase(65, 64, Double.NaN),
        createNonFiniteCase(5003, 2500, Double.NEGATIVE_INFINITY));
  }

  /** Three replayed steps from zero moments. The gradient's norm is about sqrt(size) / 2. */
  static KernelCase createAdamCase(int size, int tailStart, double maxNorm, BufferLayout layout) {
    return new KernelCase(
        "optimiser: " + size + " weights, tail from " + tailStart + ", norm at most " + maxNorm,
        layout,
        run -> {
          Matrix state = createState(run, size);
          Matrix settings = run.createOutput(MatrixShape.ofContiguous(1, Setting.values().length));
          // Some weights never get a gradient, and some get one that is no larger than EPSILON.
          MatrixInitializer gradient =
              (_, index) ->
                  switch (index % 7) {
                    case 3 -> 0;
                    case 5 -> 1e-8 * run.generator.random.nextGaussian();
                    default -> run.generator.random.nextGaussian();
                  };
          for (int step = 1; step <= 3; step++) {
            run.rewrite(state.rows(GRADIENT, 1), gradient);
            run.rewrite(settings, createSettings(step, maxNorm));
            run.arena.replay(
                "step", () -> run.backend.optimiser().adam(state, tailStart, settings));
            recordState(run, state, step);
          }
        });
  }

  /**
   * The second of three steps has one non-finite value. It must change nothing, then or afterwards.
   */
  private static KernelCase createNonFiniteCase(
      int size, int nonFiniteIndex, double nonFiniteValue) {
    return new KernelCase(
        "optimiser: " + size + " weights, a gradient of " + nonFiniteValue,
        PACKED,
        run -> {
          Matrix state = createState(run, size);
          for (int step = 1; step <= 3; step++) {
            run.rewrite(state.rows(GRADIENT, 1), run.generator.createNormal(1));
            if (step == 2) {
              run.rewrite(
                  state.rows(GRADIENT, 1).columns(nonFiniteIndex, 1), (_, _) -> nonFiniteValue);
            }
            Matrix settings =
                run.createInput(
                    MatrixShape.ofContiguous(1, Setting.values().length), createSettings(step, 5));
            run.backend.optimiser().adam(state, size, settings);
            recordState(run, state, step);
          }
        });
  }

  /** Weights are no larger than a step, so that an error in the step is detected. */
  private static Matrix createState(KernelCaseRun run, int size) {
    MatrixInitializer weights = run.generator.createNormal(0.01);
    return run.createInOut(
        MatrixShape.ofContiguous(4, size),
        (row, column) -> row == WEIGHTS ? weights.getValue(row, column) : 0);
  }

  private static MatrixInitializer createSettings(int step, double maxNorm) {
    double firstCorrection = 1 / (1 - Math.pow(OptimiserKernels.FIRST_DECAY, step));
    return (_, column) ->
        switch (List.of(Setting.values()).get(column)) {
          case GRADIENT_SCALE -> 0.4 + 0.1 * step;
          case MAX_NORM -> maxNorm;
          case RATE -> 0.003 * firstCorrection;
          case TAIL_RATE -> 0.01 * firstCorrection;
          case SECOND_CORRECTION ->
              1 / Math.sqrt(1 - Math.pow(OptimiserKernels.SECOND_DECAY, step));
        };
  }

  private static void recordState(KernelCaseRun run, Matrix state, int step) {
    run.record("weights after step " + step, state.rows(WEIGHTS, 1));
    run.record("gradient after step " + step, state.rows(GRADIENT, 1));
    run.record("first moment after step " + step, state.rows(FIRST_MOMENT, 1));
    run.record("second moment after step " + step, state.rows(SECOND_MOMENT, 1));
  }
}
