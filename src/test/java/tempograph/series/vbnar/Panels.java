package tempograph.series.vbnar;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded panels and groupings for tests. */
final class Panels {
  private Panels() {}

  /** Each series keeps {@code persistence} of itself, and each odd one follows its neighbour. */
  static double[][] chain(Random random, int rowCount, int seriesCount, double persistence) {
    double[][] rows = new double[rowCount][seriesCount];
    for (int row = 0; row < rowCount; row++) {
      double common = random.nextGaussian();
      for (int index = 0; index < seriesCount; index++) {
        rows[row][index] = random.nextGaussian() + 0.5 * common;
        if (row > 0) {
          rows[row][index] += persistence * rows[row - 1][index];
          rows[row][index] += index % 2 == 1 ? 0.5 * rows[row - 1][index - 1] : 0;
        }
      }
    }
    return rows;
  }

  /** Copies, delays, totals, spikes and columns that their past or the regressors give exactly. */
  static FitProblem createDegenerateProblem(Random random) {
    int seriesCount = 2 + random.nextInt(8);
    int lagCount = 1 + random.nextInt(8);
    int rowCount = 3 * lagCount + 10 + random.nextInt(random.nextBoolean() ? 10 : 2000);
    double[][] rows = chain(random, rowCount, seriesCount, random.nextDouble());
    for (int column = 1; column < seriesCount; column++) {
      int kind = random.nextInt(10);
      int sourceColumn = random.nextInt(column);
      for (int row = 0; row < rowCount; row++) {
        double[] previousRow = rows[Math.max(row - 1, 0)];
        rows[row][column] =
            switch (kind) {
              case 0 -> -2 * rows[row][sourceColumn];
              case 1 -> previousRow[sourceColumn] + (row == 0 ? 1 : 0);
              case 2 -> previousRow[column] + rows[row][0];
              case 3 -> row;
              case 4 -> Math.sin(row / 3.0);
              case 5 -> row % 7;
              case 6 -> row == sourceColumn * (rowCount - 1) / column ? 1 : 0;
              default -> rows[row][column];
            };
      }
    }
    double[][] regressors = new double[rowCount][];
    Arrays.setAll(regressors, row -> new double[] {row, row % 7});
    return FitProblem.of(rows, lagCount)
        .withSegments(createRandomSegments(random, seriesCount))
        .withRegressors(random.nextBoolean() ? regressors : null);
  }

  static List<List<Integer>> createRandomSegments(Random random, int seriesCount) {
    List<Integer> order = new ArrayList<>(createUniversalSegment(seriesCount).getFirst());
    Collections.shuffle(order, random);
    int maxSegmentSize = 1 + random.nextInt(seriesCount);
    List<List<Integer>> segments = new ArrayList<>();
    for (int first = 0; first < seriesCount; first += segments.getLast().size()) {
      segments.add(
          order.subList(first, Math.min(seriesCount, first + 1 + random.nextInt(maxSegmentSize))));
    }
    return segments;
  }

  static double[] computeDeviations(double[][] rows) {
    double[] deviations = new double[rows[0].length];
    Arrays.setAll(
        deviations,
        index -> {
          double[] values = Arrays.stream(rows).mapToDouble(row -> row[index]).toArray();
          double mean = Arrays.stream(values).sum() / values.length;
          double squares = Arrays.stream(values).map(value -> Math.pow(value - mean, 2)).sum();
          return Math.sqrt(squares / values.length);
        });
    return deviations;
  }

  /** The means between standardised series. */
  static double[] computeStandardizedMean(Posterior fit, double[][] rows) {
    double[] deviations = computeDeviations(rows);
    int seriesCount = deviations.length;
    double[] mean = fit.mean().clone();
    Arrays.setAll(
        mean,
        index ->
            mean[index]
                * deviations[index / seriesCount % seriesCount]
                / deviations[index % seriesCount]);
    return mean;
  }

  /** Flattens the posterior's estimates, ELBO and sweep count. */
  static double[] numbers(Posterior fit) {
    return Stream.of(
            fit.mean(),
            fit.inclusion(),
            fit.slabMean(),
            fit.slabVariance(),
            fit.noise(),
            fit.terms().mean(),
            new double[] {fit.convergence().elbo(), fit.convergence().sweepCount()})
        .flatMapToDouble(Arrays::stream)
        .toArray();
  }

  /** Returns the observed value minus the contribution of the lags. */
  static double computeResidual(Posterior fit, double[][] rows, int row, int target) {
    double residual = rows[row][target];
    for (int lag = 1; lag <= fit.lagCount(); lag++) {
      for (int source = 0; source < fit.seriesCount(); source++) {
        residual -= rows[row - lag][source] * fit.mean()[fit.getIndex(lag, source, target)];
      }
    }
    return residual;
  }

  /** One segment of all series. */
  static List<List<Integer>> createUniversalSegment(int seriesCount) {
    return List.of(IntStream.range(0, seriesCount).boxed().toList());
  }
}
