package tempograph.series.var;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.interfaces.decomposition.EigenDecomposition_F64;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.math.VectorMath;
import tempograph.parallel.ParallelExecutor;
import tempograph.parallel.ParallelLoop;

/**
 * The spectral radius of the companion matrix, by Arnoldi's method. The eigenvalues cluster near a
 * circle, so it iterates with a power of the matrix, which separates their magnitudes.
 */
public final class SpectralRadiusEstimator {
  private static final int MATRIX_POWER = 8;
  private static final int POWER_ITERATIONS = 40;
  private static final int MAX_BASIS_SIZE = 48;
  private static final double BREAKDOWN_TOLERANCE = 1e-9;
  private static final int MIN_SERIES_PER_THREAD = 32;

  private SpectralRadiusEstimator() {}

  /**
   * The model is stable if the result is below 1. Up to {@code threadLimit} threads compute a range
   * of series each; the result is bit-identical for any thread count.
   */
  public static double estimate(Autoregression model, int threadLimit) {
    int seriesCount = model.seriesCount();
    int threadCount =
        FitTasks.countUsefulThreads(
            model.lagged().length, Math.clamp(seriesCount / MIN_SERIES_PER_THREAD, 1, threadLimit));
    IntUnaryOperator getStart = thread -> seriesCount * thread / threadCount;
    List<VarPredictor> predictors =
        ParallelLoop.mapTasks(
            threadCount,
            threadCount,
            thread ->
                new VarPredictor(
                    model, getStart.applyAsInt(thread), getStart.applyAsInt(thread + 1)));
    try (ParallelExecutor executor = new ParallelExecutor()) {
      return runArnoldi(
          model,
          (rows, row) ->
              executor.run(
                  threadCount,
                  thread -> {
                    double[] part = predictors.get(thread).computeLaggedEffects(rows, row);
                    System.arraycopy(part, 0, rows[row], getStart.applyAsInt(thread), part.length);
                  }));
    }
  }

  /** {@code rowPredictor} fills a row from the rows before it. */
  private static double runArnoldi(Autoregression model, ObjIntConsumer<double[][]> rowPredictor) {
    double[] scales = model.computeNoiseDeviations();
    double[] start =
        new SplittableRandom(0)
            .doubles((long) model.getLagCount() * model.seriesCount(), -1, 1)
            .toArray();
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
      start = applyMatrixPower(rowPredictor, scales, start);
      if (normalize(start) == 0) {
        return 0;
      }
    }
    var basis = new double[MAX_BASIS_SIZE + 1][];
    basis[0] = start;
    var hessenberg = new DMatrixRMaj(MAX_BASIS_SIZE + 1, MAX_BASIS_SIZE);
    int size = 0;
    boolean hasBrokenDown = false;
    while (size < MAX_BASIS_SIZE && !hasBrokenDown) {
      double[] next = applyMatrixPower(rowPredictor, scales, basis[size]);
      double norm = VectorMath.computeNorm(next);
      // One pass of Gram-Schmidt leaves too much rounding error.
      for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i <= size; i++) {
          double projection = dot(next, basis[i]);
          hessenberg.add(i, size, projection);
          addScaled(-projection, basis[i], next);
        }
      }
      double residualNorm = normalize(next);
      hessenberg.set(size + 1, size, residualNorm);
      basis[++size] = next;
      hasBrokenDown = !(residualNorm > BREAKDOWN_TOLERANCE * norm);
    }
    return Math.pow(
        computeMaxEigenvalueMagnitude(CommonOps_DDRM.extract(hessenberg, 0, size, 0, size)),
        1.0 / MATRIX_POWER);
  }

  /**
   * The state holds the last rows in units of their noise, so that no series dominates the norm.
   */
  private static double[] applyMatrixPower(
      ObjIntConsumer<double[][]> rowPredictor, double[] scales, double[] state) {
    int seriesCount = scales.length;
    int lagCount = state.length / seriesCount;
    var rows = new double[lagCount + MATRIX_POWER][seriesCount];
    for (int row = 0; row < lagCount; row++) {
      for (int index = 0; index < seriesCount; index++) {
        rows[row][index] = state[row * seriesCount + index] * scales[index];
      }
    }
    for (int row = lagCount; row < rows.length; row++) {
      rowPredictor.accept(rows, row);
    }
    var next = new double[state.length];
    for (int row = 0; row < lagCount; row++) {
      for (int index = 0; index < seriesCount; index++) {
        next[row * seriesCount + index] = rows[MATRIX_POWER + row][index] / scales[index];
      }
    }
    return next;
  }

  private static double normalize(double[] vector) {
    double norm = VectorMath.computeNorm(vector);
    if (norm > 0) {
      Arrays.setAll(vector, i -> vector[i] / norm);
    }
    return norm;
  }

  private static double computeMaxEigenvalueMagnitude(DMatrixRMaj matrix) {
    EigenDecomposition_F64<DMatrixRMaj> decomposition = DecompositionFactory_DDRM.eig(false, false);
    if (!decomposition.decompose(matrix)) {
      throw new ArithmeticException("the stability check did not converge");
    }
    return IntStream.range(0, decomposition.getNumberOfEigenvalues())
        .mapToDouble(i -> decomposition.getEigenvalue(i).getMagnitude())
        .max()
        .orElse(0);
  }
}
