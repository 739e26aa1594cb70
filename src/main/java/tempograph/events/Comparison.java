package tempograph.events;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.Trials.Candidate;
import tempograph.events.Trials.Result;
import tempograph.events.Trials.WindowScore;

/**
 * The results of the candidates of some {@link Trials}.
 *
 * @param standings in the order of the candidates
 * @param ranking the same, best first; one that failed on more splits comes after the others
 */
public record Comparison(List<Standing> standings, List<Standing> ranking) {
  /** The fraction of one random split's test windows that another split also tests on. */
  private static final double RANDOM_OVERLAP = 0.2;

  /**
   * One candidate, over the splits on which it did not fail.
   *
   * @param behind its test NLL minus the best candidate's; null if there is no test to compare
   * @param failures the distinct reasons for its other splits
   */
  public record Standing(
      Candidate candidate,
      int splits,
      Map<Figure, Summary> figures,
      @Nullable Difference behind,
      List<String> failures) {
    /** NaN if it has no such figure. */
    public double mean(Figure figure) {
      Summary summary = figures.get(figure);
      return summary == null ? Double.NaN : summary.mean;
    }
  }

  /** A figure over the splits. The deviation of one split is 0. */
  public record Summary(double mean, double deviation) {
    static Summary of(double[] values) {
      double mean = Arrays.stream(values).sum() / values.length;
      double squares = Arrays.stream(values).map(value -> Math.pow(value - mean, 2)).sum();
      return new Summary(mean, Math.sqrt(squares / Math.max(values.length - 1, 1)));
    }
  }

  /** A difference between two models on the same events. The error is NaN for a single window. */
  public record Difference(double mean, double standardError) {}

  public Standing best() {
    return ranking.getFirst();
  }

  static Comparison of(
      List<Candidate> candidates, List<Result> results, Figure ranked, boolean oneTestPart) {
    List<CandidateAccumulator> accumulators =
        Stream.generate(CandidateAccumulator::new).limit(candidates.size()).toList();
    results.forEach(result -> accumulators.get(result.job().candidate()).add(result));
    List<Integer> order =
        IntStream.range(0, accumulators.size())
            .boxed()
            .sorted(
                Comparator.<Integer>comparingInt(index -> -accumulators.get(index).successes.size())
                    .thenComparingDouble(index -> accumulators.get(index).computeMean(ranked)))
            .toList();
    CandidateAccumulator best = accumulators.get(order.getFirst());
    var standings = new ArrayList<Standing>();
    for (int index = 0; index < accumulators.size(); index++) {
      CandidateAccumulator own = accumulators.get(index);
      standings.add(
          new Standing(
              candidates.get(index),
              own.successes.size(),
              own.summarizeFigures(),
              ranked == Figure.NLL
                  ? own.computeDifference(best, oneTestPart ? 1 : RANDOM_OVERLAP)
                  : null,
              own.failures.values().stream().distinct().toList()));
    }
    return new Comparison(List.copyOf(standings), order.stream().map(standings::get).toList());
  }

  /** One split's difference per event, with its error from the choice of test windows. */
  private static Difference computePairedDifference(List<WindowScore> own, List<WindowScore> best) {
    double[] losses =
        IntStream.range(0, own.size())
            .mapToDouble(i -> best.get(i).logLikelihood() - own.get(i).logLikelihood())
            .toArray();
    double events = own.stream().mapToDouble(WindowScore::events).sum();
    double windows = own.stream().mapToDouble(WindowScore::copies).sum();
    double mean = Arrays.stream(losses).sum() / events;
    double squares = 0;
    for (int i = 0; i < losses.length; i++) {
      squares += Math.pow(losses[i] - mean * own.get(i).events(), 2) / own.get(i).copies();
    }
    double variance = windows > 1 ? squares * windows / (windows - 1) : Double.NaN;
    return new Difference(mean, Math.sqrt(variance) / events);
  }

  /** One candidate's results, by split. */
  private static final class CandidateAccumulator {
    final SortedMap<Integer, Result> successes = new TreeMap<>();
    final SortedMap<Integer, String> failures = new TreeMap<>();

    void add(Result result) {
      if (result.failure() == null) {
        successes.put(result.job().split(), result);
      } else {
        failures.put(result.job().split(), result.failure());
      }
    }

    double computeMean(Figure figure) {
      return Summary.of(collectValues(figure)).mean;
    }

    Map<Figure, Summary> summarizeFigures() {
      var summaries = new EnumMap<Figure, Summary>(Figure.class);
      for (Figure figure : Figure.values()) {
        double[] values = collectValues(figure);
        if (values.length > 0) {
          summaries.put(figure, Summary.of(values));
        }
      }
      return Collections.unmodifiableMap(summaries);
    }

    /**
     * Splits share test windows, so their spread alone would understate the error. What two splits
     * have in common is {@code overlap} of the variance within one, and no number of splits
     * averages that away.
     */
    @Nullable Difference computeDifference(CandidateAccumulator best, double overlap) {
      var bySplit = new ArrayList<Difference>();
      successes.forEach((split, own) -> {
        Result other = best.successes.get(split);
        if (other != null) {
          bySplit.add(computePairedDifference(own.windows(), other.windows()));
        }
      });
      if (bySplit.size() < 2) {
        return bySplit.isEmpty() ? null : bySplit.getFirst();
      }
      Summary between = Summary.of(bySplit.stream().mapToDouble(Difference::mean).toArray());
      double within = bySplit.stream().mapToDouble(split -> Math.pow(split.standardError, 2)).sum();
      double variance = (Math.pow(between.deviation, 2) + overlap * within) / bySplit.size();
      return new Difference(between.mean, Math.sqrt(variance));
    }

    private double[] collectValues(Figure figure) {
      return successes.values().stream()
          .map(result -> result.figures().get(figure))
          .filter(Objects::nonNull)
          .mapToDouble(Double::doubleValue)
          .toArray();
    }
  }
}
