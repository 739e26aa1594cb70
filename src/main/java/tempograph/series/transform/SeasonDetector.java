package tempograph.series.transform;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;

/** Finds up to two seasonal periods: first among the calendar's, and then in the data. */
public final class SeasonDetector {
  private static final int MAX_SEASONS = 2;

  /** The level at which one series has a season, before the correction for the series count. */
  private static final double SERIES_LEVEL = 1e-3;

  /** All series have a season if the median p-value is below this per series, up to the limit. */
  private static final double MEDIAN_LEVEL_PER_SERIES = 0.01, MAX_MEDIAN_LEVEL = 0.2;

  /** Multiplies the p-values of a period that a search of the same data selected. */
  private static final double SEARCH_PENALTY = 1000;

  private static final int MAX_SEARCH_PERIOD = 400;
  private static final int MIN_SEARCH_CYCLES = 4;
  private static final int MAX_SEARCH_ROWS = 4000;
  private static final int MAX_SEARCH_SERIES = 32;

  /** The search's penalty on twice the log-likelihood, per seasonal mean. */
  private static final double PENALTY_PER_MEAN = 3;

  private record Candidate(SeasonalEstimator estimator, Season season, double logPValueSum) {}

  private final SeriesColumns remainder;
  private final List<Season> seasons = new ArrayList<>();

  private SeasonDetector(SeriesColumns data) {
    remainder =
        data.withValues(Arrays.stream(data.values()).map(double[]::clone).toArray(double[][]::new));
  }

  /**
   * Returns the seasons of {@code transformed}.
   *
   * @param calendarPeriods the candidates, in ascending order
   */
  public static List<Season> detect(SeriesColumns transformed, List<Double> calendarPeriods) {
    var detector = new SeasonDetector(transformed);
    for (double period : calendarPeriods) {
      // Some weekly tables number 52 weeks in every year.
      detector.acceptBest(Stream.of(period, Math.rint(period)), 1);
    }
    while (detector.seasons.size() < MAX_SEASONS
        && detector.acceptBest(detector.searchPeriods(), SEARCH_PENALTY)) {}
    return List.copyOf(detector.seasons);
  }

  /** Adds the most significant of {@code periods} as a season, and returns whether there is one. */
  private boolean acceptBest(Stream<Double> periods, double penalty) {
    Optional<Candidate> best =
        periods
            .distinct()
            .filter(period -> seasons.size() < MAX_SEASONS && 2 * period <= remainder.getRowCount())
            .filter(period -> seasons.stream().noneMatch(season -> isCovered(period, season)))
            .map(period -> testPeriod(period, penalty))
            .filter(candidate -> !candidate.season.series().isEmpty())
            .min(Comparator.comparingDouble(Candidate::logPValueSum));
    best.ifPresent(candidate -> {
      seasons.add(candidate.season);
      candidate
          .estimator
          .estimateProfile(candidate.season.series(), 0)
          .addTo(-1, remainder.ticks(), remainder.values());
    });
    return best.isPresent();
  }

  /** Whether {@code period} is near one of the harmonics of {@code season}. */
  private static boolean isCovered(double period, Season season) {
    return Math.abs(Math.IEEEremainder(season.period(), period)) < 1;
  }

  private Candidate testPeriod(double period, double penalty) {
    var estimator = new SeasonalEstimator(remainder, period);
    int seriesCount = remainder.getSeriesCount();
    var pValues = new double[seriesCount];
    Arrays.setAll(pValues, series -> penalty * estimator.computePValue(series));
    boolean isShared =
        ArrayMath.computeQuantile(pValues, 0.5)
            < Math.min(MAX_MEDIAN_LEVEL, MEDIAN_LEVEL_PER_SERIES * seriesCount);
    List<Integer> active =
        IntStream.range(0, seriesCount)
            .filter(series -> isShared || pValues[series] * seriesCount < SERIES_LEVEL)
            .boxed()
            .toList();
    double logPValueSum = Arrays.stream(pValues).map(Math::log).sum();
    return new Candidate(estimator, new Season(period, active), logPValueSum);
  }

  /**
   * Returns the integer period whose means best explain the levels, and the same for differences.
   */
  private Stream<Double> searchPeriods() {
    int rowCount = remainder.getRowCount();
    int firstRow = Math.max(0, rowCount - MAX_SEARCH_ROWS);
    List<double[]> levels =
        SeriesSampler.sample(remainder.values(), MAX_SEARCH_SERIES).stream()
            .map(series -> Arrays.copyOfRange(remainder.values()[series], firstRow, rowCount))
            .toList();
    List<double[]> differences = levels.stream().map(ArrayMath::computeDifferences).toList();
    return Stream.of(levels, differences)
        .map(SeasonDetector::findBestPeriod)
        .filter(period -> period > 1);
  }

  /** Returns 0 if no period outweighs its penalty. */
  private static double findBestPeriod(List<double[]> columns) {
    int rowCount = columns.getFirst().length;
    var scores = new double[Math.min(MAX_SEARCH_PERIOD, rowCount / MIN_SEARCH_CYCLES) + 1];
    for (double[] column : columns) {
      double[] values = ArrayMath.standardize(column);
      for (int period = 2; period < scores.length; period++) {
        var sums = new double[period];
        int cycleCount = rowCount / period;
        for (int cycle = 1; cycle <= cycleCount; cycle++) {
          addScaled(1, values, rowCount - cycle * period, period, sums);
        }
        double explainedFraction = dot(sums, sums) / cycleCount / rowCount;
        double gain = -rowCount * Math.log(Math.max(1 - explainedFraction, 1e-12));
        scores[period] += Math.max(0, gain - PENALTY_PER_MEAN * period);
      }
    }
    return ArrayMath.findMaxIndex(scores);
  }
}
