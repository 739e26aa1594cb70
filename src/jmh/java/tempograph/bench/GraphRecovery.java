package tempograph.bench;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.io.JsonBuilder;
import tempograph.io.Progress;
import tempograph.series.FitOptions;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;

/**
 * Counts the true and false edges of default fits: {@code GraphRecovery SEEDS}. It prints a line of
 * JSON for each kind of simulated table. An edge is a pair of different series, at any lag.
 */
public final class GraphRecovery {
  private static final int ROW_COUNT = 300;
  private static final int SERIES_COUNT = 8;

  /** In a paired table, each series with an even index drives the next. */
  private enum Kind {
    RANDOM_WALKS_WITH_LEADS(true),
    COINTEGRATED_PAIRS(true),
    INDEPENDENT_TRENDS(false),
    INDEPENDENT_SEASONAL_COUNTS(false),
    COMMON_FACTOR(false);

    final boolean isPaired;

    Kind(boolean isPaired) {
      this.isPaired = isPaired;
    }
  }

  private GraphRecovery() {}

  public static void main(String[] arguments) {
    int seedCount = Integer.parseInt(arguments[0]);
    List<String> names = IntStream.range(0, SERIES_COUNT).mapToObj(Integer::toString).toList();
    try (Device device = Devices.open("cpu", 1, _ -> {})) {
      for (Kind kind : Kind.values()) {
        long trueCount = 0;
        long falseCount = 0;
        for (int seed = 0; seed < seedCount; seed++) {
          Panel panel = Panel.of(names, simulate(kind, new SplittableRandom(seed)));
          Set<List<Integer>> pairs =
              SeriesModel.fit(panel, FitOptions.DEFAULT, device, Progress.SILENT)
                  .graph()
                  .edges()
                  .filter(edge -> !edge.source().equals(edge.target()))
                  .map(edge ->
                      List.of(Integer.parseInt(edge.source()), Integer.parseInt(edge.target())))
                  .collect(Collectors.toSet());
          long foundCount =
              pairs.stream()
                  .filter(pair ->
                      kind.isPaired
                          && pair.getFirst() % 2 == 0
                          && pair.getLast() == pair.getFirst() + 1)
                  .count();
          trueCount += foundCount;
          falseCount += pairs.size() - foundCount;
        }
        System.out.println(
            new JsonBuilder()
                .put("kind", kind.name().toLowerCase(Locale.ROOT).replace('_', ' '))
                .put("found", kind.isPaired ? 200.0 * trueCount / seedCount / SERIES_COUNT : null)
                .put("false_edges", (double) falseCount / seedCount)
                .text());
      }
    }
  }

  private static double[][] simulate(Kind kind, RandomGenerator random) {
    var rows = new double[ROW_COUNT][SERIES_COUNT];
    var factor = new double[ROW_COUNT];
    for (int row = 1; row < ROW_COUNT; row++) {
      factor[row] = 0.8 * factor[row - 1] + random.nextGaussian();
    }
    for (int series = 0; series < SERIES_COUNT; series++) {
      double strength = random.nextDouble();
      double state = 0;
      for (int row = 0; row < ROW_COUNT; row++) {
        double noise = random.nextGaussian();
        boolean isDriven = series % 2 == 1 && row > 1;
        state +=
            switch (kind) {
              case RANDOM_WALKS_WITH_LEADS ->
                  noise
                      + (isDriven
                          ? (0.3 + 0.4 * strength)
                              * (rows[row - 1][series - 1] - rows[row - 2][series - 1])
                          : 0);
              case COINTEGRATED_PAIRS ->
                  noise
                      + (isDriven
                          ? (0.15 + 0.2 * strength)
                              * (rows[row - 1][series - 1] - rows[row - 1][series])
                          : 0);
              // Half are random walks, and half are stationary around their trend.
              case INDEPENDENT_TRENDS ->
                  noise - (series % 2 == 0 ? 0 : (0.1 + 0.9 * strength) * state);
              case INDEPENDENT_SEASONAL_COUNTS, COMMON_FACTOR -> noise - state;
            };
        rows[row][series] =
            switch (kind) {
              case RANDOM_WALKS_WITH_LEADS, COINTEGRATED_PAIRS -> 100 + state;
              case INDEPENDENT_TRENDS ->
                  100
                      + state
                      + (0.1 + strength)
                          * row
                          * (series < SERIES_COUNT / 2 ? 1 : (double) row / ROW_COUNT);
              case INDEPENDENT_SEASONAL_COUNTS ->
                  samplePoisson(
                      3 * Math.exp(4 * strength + 1.5 * Math.cos(2 * Math.PI * row / 52)), random);
              case COMMON_FACTOR -> state + (0.5 + strength) * factor[row];
            };
      }
    }
    return rows;
  }

  private static int samplePoisson(double mean, RandomGenerator random) {
    int count = 0;
    for (double time = random.nextExponential(); time < mean; time += random.nextExponential()) {
      count++;
    }
    return count;
  }
}
