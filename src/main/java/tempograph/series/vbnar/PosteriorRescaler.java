package tempograph.series.vbnar;

import static tempograph.math.VectorMath.dot;

import java.util.function.ObjIntConsumer;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.parallel.ParallelLoop;
import tempograph.series.vbnar.Posterior.Terms;

/** Converts a finished fit to the units and the column order of its problem. */
final class PosteriorRescaler {
  private final ElboOptimizerState state;
  private final FitProblem problem;
  private final StandardizedSeries[] columns;
  private final int seriesCount;
  private final int rowCount;
  private final int threadCount;

  PosteriorRescaler(ElboOptimizerState state, int threadLimit) {
    this.state = state;
    problem = state.permuted.problem;
    columns = state.permuted.columns;
    seriesCount = columns.length;
    rowCount = problem.lagCount() * seriesCount;
    threadCount = FitTasks.countUsefulThreads((long) rowCount * seriesCount, threadLimit);
  }

  /**
   * Converts the kernels' results, which are standardised and in the sorted order.
   *
   * @param variances sets an array to the slab variances of a row
   */
  Posterior createPosterior(
      double[] inclusion, double[] slabMean, ObjIntConsumer<double[]> variances, double[] noise) {
    var restored = new Coefficients(inclusion.length);
    ParallelLoop.runTasks(
        threadCount,
        threadCount,
        thread -> {
          double[] rowVariances = new double[seriesCount];
          for (int row = thread; row < rowCount; row += threadCount) {
            variances.accept(rowVariances, row);
            restoreRow(row, inclusion, slabMean, rowVariances, restored);
          }
        });
    return new Posterior(
        seriesCount,
        problem.lagCount(),
        problem.segments(),
        restored.mean,
        restored.inclusion,
        restored.inclusion,
        restored.slabMean,
        restored.slabVariance,
        computeTerms(restored.mean),
        restoreNoise(noise),
        state.getParameters().prior(),
        state.getConvergence());
  }

  private static final class Coefficients {
    final double[] mean, inclusion, slabMean, slabVariance;

    Coefficients(int size) {
      mean = new double[size];
      inclusion = new double[size];
      slabMean = new double[size];
      slabVariance = new double[size];
    }
  }

  private void restoreRow(
      int row, double[] inclusion, double[] slabMean, double[] variances, Coefficients restored) {
    StandardizedSeries source = columns[row % seriesCount];
    int rowOffset = getRestoredRow(row) * seriesCount;
    for (int sortedIndex = 0; sortedIndex < seriesCount; sortedIndex++) {
      double ratio = columns[sortedIndex].originalDeviation / source.originalDeviation;
      double probability = inclusion[row * seriesCount + sortedIndex];
      double scaledMean = slabMean[row * seriesCount + sortedIndex] * ratio;
      int index = rowOffset + columns[sortedIndex].index;
      restored.inclusion[index] = probability;
      restored.slabMean[index] = scaledMean;
      restored.mean[index] = probability * scaledMean;
      restored.slabVariance[index] = variances[sortedIndex] * ratio * ratio;
    }
  }

  /** Returns values by coefficient, which have no units, in the problem's column order. */
  double[] restoreOrder(double[] sorted) {
    var restored = new double[sorted.length];
    for (int row = 0; row < rowCount; row++) {
      int rowOffset = getRestoredRow(row) * seriesCount;
      for (int index = 0; index < seriesCount; index++) {
        restored[rowOffset + columns[index].index] = sorted[row * seriesCount + index];
      }
    }
    return restored;
  }

  private int getRestoredRow(int sortedRow) {
    return sortedRow - sortedRow % seriesCount + columns[sortedRow % seriesCount].index;
  }

  private double[] restoreNoise(double[] standardized) {
    double[] noise = new double[standardized.length];
    for (int index = 0; index < noise.length; index++) {
      StandardizedSeries first = columns[index / seriesCount];
      StandardizedSeries second = columns[index % seriesCount];
      noise[first.index * seriesCount + second.index] =
          standardized[index] * (first.originalDeviation * second.originalDeviation);
    }
    return noise;
  }

  /**
   * Regresses the lag residuals on the terms. Sums run in the sorted order, so the result is
   * bit-identical for any column order.
   */
  private Terms computeTerms(double[] mean) {
    int termCount = problem.getTermCount();
    double[][] weights = state.permuted.regressors.weights;
    Terms terms =
        new Terms(
            termCount,
            new double[termCount * seriesCount],
            new double[termCount * rowCount],
            new double[termCount * termCount]);
    for (int term = 0; term < termCount; term++) {
      for (int k = 0; k < termCount; k++) {
        terms.covarianceFactor()[term * termCount + k] = weights[k][term];
      }
      for (StandardizedSeries column : columns) {
        terms.mean()[term * seriesCount + column.index] =
            computeTermCoefficient(terms, term, column, 0);
      }
      for (int sortedIndex = 0; sortedIndex < rowCount; sortedIndex++) {
        StandardizedSeries source = columns[sortedIndex % seriesCount];
        int row = getRestoredRow(sortedIndex);
        double leverage =
            computeTermCoefficient(terms, term, source, sortedIndex / seriesCount + 1);
        terms.leverage()[term * rowCount + row] = leverage;
        for (int target = 0; target < seriesCount; target++) {
          terms.mean()[term * seriesCount + target] -= leverage * mean[row * seriesCount + target];
        }
      }
    }
    return terms;
  }

  /** One term's coefficient in the least squares of a lagged series on all terms. */
  private static double computeTermCoefficient(
      Terms terms, int term, StandardizedSeries column, int lag) {
    double standardized =
        dot(
            terms.covarianceFactor(),
            term * terms.count(),
            column.projections[lag],
            0,
            terms.count());
    return standardized * column.originalDeviation + (term == 0 ? column.originalMean : 0);
  }
}
