package tempograph.compute.check;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.VariationalBackend;

/** The cases of the series model's kernels. They are in double precision on every device. */
final class VariationalCases {
  /** A batch of {@code fitCount}. If there are several, the second is not selected. */
  record Case(String name, int fitCount, Consumer<VariationalCaseRun> body) {
    CaseResult compare(VariationalBackend device, VariationalBackend reference) {
      return VariationalCaseRun.run(this, device)
          .compareWith(VariationalCaseRun.run(this, reference), name);
    }
  }

  private VariationalCases() {}

  static List<Case> listTiny() {
    return List.of(
        createProductCase(3, 7, 5, 9, false, true), createSweepCase(1, List.of(0, 1, 2, 3), 2, 3));
  }

  static List<Case> listAll() {
    List<Case> cases = new ArrayList<>(listTiny());
    cases.add(createProductCase(1, 1, 1, 1, true, false));
    cases.add(createProductCase(3, 33, 17, 65, true, false));
    cases.add(createProductCase(1, 63, 7, 129, true, true));
    // Large enough for several CPU threads, and for several warps along the depth.
    cases.add(createProductCase(1, 25, 700, 257, false, true));
    cases.add(createMomentCase(3, 7, 3));
    cases.add(createMomentCase(1, 1, 1));
    cases.add(createSweepCase(1, List.of(0, 1), 0, 2));
    cases.add(createSweepCase(1, List.of(0, 1, 2, 5), 2, 3));
    cases.add(createSweepCase(3, IntStream.rangeClosed(0, 67).boxed().toList(), 65, 4));
    cases.add(createSweepCase(3, IntStream.rangeClosed(0, 50).boxed().toList(), 48, 6));
    cases.add(createSweepCase(3, List.of(0, 2, 3, 10, 45), 1, 11));
    // A GPU gives all of its blocks to one fit of this many series.
    cases.add(createSweepCase(1, List.of(0, 1, 98), 0, 2));
    cases.add(createSweepCase(1, List.of(0, 1, 2, 5, 6, 45, 100), 1, 6));
    cases.add(createSweepCase(3, IntStream.rangeClosed(0, 203).boxed().toList(), 201, 4));
    cases.add(createInverseCase(3, 1));
    cases.add(createInverseCase(1, 64));
    cases.add(createInverseCase(3, 131));
    cases.add(createJointStepCase(3, List.of(0, 1, 2, 5), 2));
    cases.add(createJointStepCase(1, List.of(0, 1, 3), 50));
    cases.add(createJointStepCase(1, IntStream.rangeClosed(0, 35).boxed().toList(), 1));
    cases.add(new Case("variational extrapolation", 4, VariationalCases::checkExtrapolation));
    return cases;
  }

  private static Case createProductCase(
      int fitCount,
      int rowCount,
      int depth,
      int columnCount,
      boolean transposed,
      boolean accumulates) {
    return new Case(
        "variational product of %d x %d x %d".formatted(rowCount, depth, columnCount),
        fitCount,
        run -> {
          BatchedMatrix left =
              transposed
                  ? run.createInsetView(depth, rowCount)
                  : run.createInsetView(rowCount, depth);
          BatchedMatrix right = run.createInsetView(depth, columnCount);
          BatchedMatrix out = run.createInsetView(rowCount, columnCount);
          run.selectFits().multiply(-0.7, left, transposed, right, accumulates, out);
        });
  }

  private static Case createMomentCase(int fitCount, int seriesCount, int lagCount) {
    return new Case(
        "variational moments of %d series and %d lags".formatted(seriesCount, lagCount),
        fitCount,
        run -> {
          int targetCount = 19;
          BatchedMatrix history = run.createRandom(targetCount + lagCount, seriesCount, 1);
          BatchedMatrix ends = run.createRandom(2, lagCount * seriesCount, 1);
          BatchedMatrix moments =
              run.createRandom((lagCount + 1) * seriesCount, (lagCount + 1) * seriesCount, 1);
          BatchedMatrix diagonal = run.createInsetView(moments.rows(), 1);
          var kernels = run.selectFits();
          BatchedMatrix lagged = history.windows(lagCount + 1);
          kernels.multiply(
              1, history.rows(0, targetCount), true, lagged, false, moments.rows(0, seriesCount));
          kernels.extendMoments(moments, seriesCount, ends);
          kernels.copy(moments.diagonal(), diagonal);
        });
  }

  /** The order and the signs of the eigenvectors are free, so the noise is compared instead. */
  private static Case createSweepCase(int fitCount, List<Integer> bounds, int first, int count) {
    int seriesCount = bounds.getLast();
    return new Case(
        "variational sweep of %d series in %d segments".formatted(seriesCount, bounds.size() - 1),
        fitCount,
        run -> {
          CoordinateUpdateBuffers sweep = createSweep(run, bounds, first + count, count);
          BatchedMatrix totals = run.createInsetView(1, CoordinateUpdateBuffers.SPECTRUM);
          BatchedMatrix noisePrior =
              run.createMatrix(1, seriesCount + 1, (fit, _, column) -> 1 + fit + column % 3);
          BatchedMatrix noise = run.createInsetView(seriesCount, seriesCount);
          var kernels = run.selectFits();
          if (sweep.isGrouped()) {
            kernels.decomposeSegments(sweep);
          }
          kernels.clear(sweep.sums().block(0, CoordinateUpdateBuffers.SPECTRUM, 1, seriesCount));
          kernels.updateRows(sweep, first, count);
          kernels.copy(sweep.sums().block(0, 0, 1, CoordinateUpdateBuffers.SPECTRUM), totals);
          kernels.updateNoise(sweep, noisePrior, noise);
        });
  }

  private static CoordinateUpdateBuffers createSweep(
      VariationalCaseRun run, List<Integer> bounds, int rowCount, int blockRowCount) {
    int seriesCount = bounds.getLast();
    BatchedMatrix settings =
        run.createMatrix(
            1,
            CoordinateUpdateBuffers.EIGENVALUES + seriesCount,
            (fit, _, column) ->
                column == CoordinateUpdateBuffers.CROSS_LOGIT ? -1 : 0.2 + 0.1 * (fit + column));
    return new CoordinateUpdateBuffers(
        bounds,
        run.createSymmetric(rowCount + 1, 4, 0.3).block(1, 1, rowCount, rowCount),
        run.createRandom(blockRowCount, seriesCount, 3),
        run.createRandom(blockRowCount, seriesCount, 1),
        run.createRandom(rowCount, seriesCount, 0.2),
        run.createRandom(rowCount, seriesCount, 1),
        run.createRandom(rowCount, seriesCount, 1),
        run.createSymmetric(seriesCount, 1, 0.3 / Math.sqrt(seriesCount)),
        run.excludeFromComparison(run.createRandom(seriesCount, seriesCount, 1)),
        run.excludeFromComparison(run.createRandom(seriesCount, seriesCount, 1)),
        run.excludeFromComparison(settings),
        run.createRandom(seriesCount, seriesCount, 1),
        run.excludeFromComparison(
            run.createRandom(1, CoordinateUpdateBuffers.SPECTRUM + seriesCount, 1)));
  }

  private static Case createInverseCase(int fitCount, int size) {
    return new Case(
        "variational inverse of %d rows".formatted(size),
        fitCount,
        run -> {
          BatchedMatrix matrix = run.createSymmetric(size, 2, 1 / Math.sqrt(size));
          BatchedMatrix factor = run.excludeFromComparison(run.createRandom(size, size, 1));
          BatchedMatrix logDeterminant = run.createInsetView(1, 1);
          BatchedMatrix inverse = run.createInsetView(size, size);
          var kernels = run.selectFits();
          kernels.factorCholesky(matrix, factor, logDeterminant);
          kernels.invertFactored(factor, inverse);
        });
  }

  /** The random inclusions make a quarter of the coefficients active. */
  private static Case createJointStepCase(int fitCount, List<Integer> bounds, int lagCount) {
    int seriesCount = bounds.getLast();
    int rowCount = seriesCount * lagCount;
    return new Case(
        "variational joint step of %d series and %d lags".formatted(seriesCount, lagCount),
        fitCount,
        run -> {
          CoordinateUpdateBuffers sweep = createSweep(run, bounds, rowCount, 1);
          BatchedMatrix residual = run.createRandom(rowCount, seriesCount, 1);
          run.selectFits().applyJointStep(sweep, residual);
        });
  }

  private static void checkExtrapolation(VariationalCaseRun run) {
    BatchedMatrix mean = run.createInsetView(63, 7);
    BatchedMatrix previousMean = run.createInsetView(63, 7);
    BatchedMatrix momentum = run.createMatrix(1, 1, (fit, _, _) -> (fit - 2) * 0.4);
    run.selectFits().extrapolate(mean, previousMean, momentum);
  }
}
