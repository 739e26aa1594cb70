package tempograph.series.vbnar;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.Device;

/** Finds the number of lags whose fit has the highest ELBO, all on the same rows. */
public final class LagSearch {
  /** Up to this product of series count and lag count, the search is exhaustive. */
  private static final int MAX_EXHAUSTIVE_SIZE = 600;

  /** In nats per series. Smaller ELBO gains do not change the ranking of large fits. */
  private static final double SCREENING_TOLERANCE = 0.002;

  /** Concurrent fits per search. Constant, so results do not depend on the thread count. */
  private static final int FITS_PER_ROUND = 3;

  /** A safety factor on the ELBO cost of inactive lags, since a fit finds only a local optimum. */
  private static final double DILUTION_MARGIN = 1.5;

  private final FitProblem maxLagProblem;
  private final boolean usesScreening;
  private double highestElbo = Double.NEGATIVE_INFINITY;
  private int bestLags;

  // The lag counts of the next round. The search has ended if the range is empty.
  private int minLags;
  private int maxLags;

  /** The largest lag count that is neither fitted first nor ruled out. */
  private int lagLimit;

  // Of the fit with the most lags.
  private double maxLagElbo;
  private double activeGroupCount;

  private LagSearch(FitProblem maxLagProblem, boolean usesScreening) {
    this.maxLagProblem = maxLagProblem;
    this.usesScreening = usesScreening;
    bestLags = 1;
    minLags = usesScreening ? maxLagProblem.lagCount() : 1;
    // A single candidate needs no fit.
    maxLags = maxLagProblem.lagCount() == 1 ? 0 : maxLagProblem.lagCount();
    lagLimit = usesScreening ? maxLagProblem.lagCount() - 1 : 0;
  }

  /**
   * For each problem, the best lag count from 1 to its own. The searches run in lockstep, so that
   * their fits share batches; each result is that of a search alone.
   */
  public static List<Integer> findBestLags(Device device, List<FitProblem> maxLagProblems) {
    return runSearches(
        device,
        maxLagProblems.stream()
            .map(each ->
                new LagSearch(
                    each, each.getSeriesCount() * each.lagCount() > MAX_EXHAUSTIVE_SIZE)));
  }

  /** Screens the lag counts whatever the problem's size. */
  static int findByScreening(Device device, FitProblem maxLagProblem) {
    return runSearches(device, Stream.of(new LagSearch(maxLagProblem, true))).getFirst();
  }

  private static List<Integer> runSearches(Device device, Stream<LagSearch> searches) {
    List<LagSearch> all = searches.toList();
    Map<ConvergenceSettings, List<LagSearch>> bySettings =
        all.stream().collect(groupingBy(LagSearch::getSettings, LinkedHashMap::new, toList()));
    bySettings.forEach((settings, group) -> {
      for (var running = new ArrayList<>(group); !running.isEmpty(); ) {
        List<FitProblem> problems = running.stream().flatMap(LagSearch::listCandidates).toList();
        Iterator<MStepEstimates> results =
            VbNar.fitParameters(device, problems, settings).iterator();
        running.forEach(search -> search.recordRound(results));
        running.removeIf(search -> search.minLags > search.maxLags);
      }
    });
    return all.stream().map(search -> search.bestLags).toList();
  }

  private ConvergenceSettings getSettings() {
    double tolerance =
        Math.max(
            ConvergenceSettings.DEFAULT.tolerance(),
            SCREENING_TOLERANCE / maxLagProblem.getTargetCount());
    return usesScreening
        ? new ConvergenceSettings(ConvergenceSettings.DEFAULT.maxSweeps(), tolerance, true)
        : ConvergenceSettings.DEFAULT;
  }

  /** The largest lag count comes first, to balance the load among threads. */
  private Stream<FitProblem> listCandidates() {
    return IntStream.iterate(maxLags, lagCount -> lagCount >= minLags, lagCount -> lagCount - 1)
        .mapToObj(maxLagProblem::withFewerLags);
  }

  /**
   * Takes the results of {@link #listCandidates}, and chooses the next round.
   *
   * <p>The fit with the most lags nests all others. Its inactive lags only dilute the inclusion
   * rates, which costs each active group the logarithm of the ratio of the lag counts. That bounds
   * the ELBO of every smaller fit, and prunes the lag counts that cannot be best.
   */
  private void recordRound(Iterator<MStepEstimates> results) {
    for (int lagCount = maxLags; lagCount >= minLags; lagCount--) {
      MStepEstimates result = results.next();
      if (result.elbo() >= highestElbo) {
        highestElbo = result.elbo();
        bestLags = lagCount;
      }
      if (lagCount == maxLagProblem.lagCount()) {
        ProblemShape shape = ProblemShape.of(maxLagProblem, true);
        maxLagElbo = result.elbo();
        activeGroupCount =
            result.prior().ownRate() * (shape.getRowCount() + 2)
                + result.prior().crossRate() * (shape.countCrossGroups() + 2);
      }
    }
    double ratio = Math.exp((maxLagElbo - highestElbo) / DILUTION_MARGIN / activeGroupCount);
    lagLimit = Math.min(lagLimit, (int) (maxLagProblem.lagCount() * ratio));
    minLags = maxLags == maxLagProblem.lagCount() ? 1 : maxLags + 1;
    maxLags = Math.min(minLags + FITS_PER_ROUND - 1, lagLimit);
  }
}
