package tempograph.series.vbnar;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import tempograph.series.var.RegressorBasis;

/** A problem in the kernels' layout: standardised, with its series sorted segment by segment. */
final class PermutedProblem {
  final FitProblem problem;
  final RegressorBasis regressors;
  final StandardizedSeries[] columns;
  private final int seriesCount;
  private final int lagCount;

  PermutedProblem(FitProblem problem, StandardizedData standardized, boolean sorted) {
    this.problem = problem;
    seriesCount = problem.getSeriesCount();
    lagCount = problem.lagCount();
    regressors = standardized.regressors();
    List<List<StandardizedSeries>> segments = new ArrayList<>();
    for (List<Integer> members : problem.segments()) {
      List<StandardizedSeries> segment = new ArrayList<>();
      for (int member : members) {
        segment.add(standardized.columns().get(member));
      }
      segments.add(segment);
    }
    if (sorted) {
      segments.forEach(segment -> segment.sort(StandardizedSeries.ORDER));
      segments.sort(
          Comparator.<List<StandardizedSeries>>comparingInt(List::size)
              .thenComparing(List::getFirst, StandardizedSeries.ORDER));
    }
    columns = segments.stream().flatMap(List::stream).toArray(StandardizedSeries[]::new);
  }

  /**
   * The targets and their lags, newest first, so that a row and its lags are contiguous. Leading
   * zero rows pad it to {@code targetCount} targets, and do not change any product.
   */
  double[] packNewestFirst(int targetCount) {
    double[] rows = new double[Math.multiplyExact(targetCount + lagCount, seriesCount)];
    int padding = targetCount - problem.getTargetCount();
    for (int index = 0; index < seriesCount; index++) {
      copyReversed(
          columns[index],
          problem.rows().length,
          problem.getTargetCount() + lagCount,
          rows,
          padding * seriesCount + index);
    }
    return rows;
  }

  /** The lags of the first target, and those of the row after the last. */
  double[] packBoundaryRows() {
    double[] boundaryRows = new double[2 * lagCount * seriesCount];
    for (int index = 0; index < seriesCount; index++) {
      copyReversed(columns[index], problem.firstTarget(), lagCount, boundaryRows, index);
      copyReversed(
          columns[index],
          problem.rows().length,
          lagCount,
          boundaryRows,
          lagCount * seriesCount + index);
    }
    return boundaryRows;
  }

  private void copyReversed(
      StandardizedSeries column, int endRow, int count, double[] rows, int offset) {
    for (int lag = 0; lag < count; lag++) {
      rows[offset + lag * seriesCount] = column.values[endRow - 1 - lag];
    }
  }

  /** Term by lag and series: the products of the regressors' basis with the targets and lags. */
  double[] packProjections() {
    int width = (lagCount + 1) * seriesCount;
    double[] projections = new double[problem.getTermCount() * width];
    for (int index = 0; index < projections.length; index++) {
      projections[index] =
          columns[index % seriesCount].projections[index % width / seriesCount][index / width];
    }
    return projections;
  }

  /** By lag and series: each series' least squares on its own lags. */
  double[] computeOwnLags() {
    double[] ownLags = new double[lagCount * seriesCount];
    for (int column = 0; column < seriesCount; column++) {
      double[] coefficients = columns[column].ownLags.solve(lagCount);
      for (int lag = 0; lag < lagCount; lag++) {
        ownLags[lag * seriesCount + column] = coefficients[lag];
      }
    }
    return ownLags;
  }

  /** The warm start's means, or else each series' own-lag least squares. */
  double[] createInitialMean() {
    double[] mean = new double[lagCount * seriesCount * seriesCount];
    Posterior warmStart = problem.warmStart();
    if (warmStart == null) {
      double[] ownLags = computeOwnLags();
      for (int row = 0; row < ownLags.length; row++) {
        mean[row * seriesCount + row % seriesCount] = ownLags[row];
      }
      return mean;
    }
    for (int row = 0; row < Math.min(lagCount, warmStart.lagCount()) * seriesCount; row++) {
      StandardizedSeries source = columns[row % seriesCount];
      int from = warmStart.getIndex(row / seriesCount + 1, source.index, 0);
      for (int index = 0; index < seriesCount; index++) {
        StandardizedSeries target = columns[index];
        mean[row * seriesCount + index] =
            warmStart.mean()[from + target.index]
                * source.originalDeviation
                / target.originalDeviation;
      }
    }
    return mean;
  }

  double[] createInitialNoise() {
    double[] noise = new double[seriesCount * seriesCount];
    Posterior warmStart = problem.warmStart();
    for (int row = 0; row < seriesCount; row++) {
      StandardizedSeries first = columns[row];
      noise[row * seriesCount + row] = first.residualVariance;
      for (int index = 0; warmStart != null && index < seriesCount; index++) {
        StandardizedSeries second = columns[index];
        noise[row * seriesCount + index] =
            warmStart.noise()[first.index * seriesCount + second.index]
                / first.originalDeviation
                / second.originalDeviation;
      }
    }
    return noise;
  }
}
