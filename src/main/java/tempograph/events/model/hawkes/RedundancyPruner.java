package tempograph.events.model.hawkes;

import static tempograph.events.model.hawkes.TargetModel.selectEdgeTerms;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tempograph.events.model.hawkes.TargetModel.Term;
import tempograph.math.ArrayMath;
import tempograph.math.VectorMath;

/**
 * Removes the sources whose offspring other sources explain as well with further shapes.
 *
 * <p>In a chain from A over B to C, forward selection can give A a part of the delays from B to C.
 * Both then seem necessary while their shapes are fixed. The bins of A and B also have different
 * offsets, so that the two together resolve a narrow peak better than B alone.
 */
record RedundancyPruner(TimeBasis basis, TermSelector selector) {
  /** A source with a smaller share of the rate at another's offspring does not compete with it. */
  private static final double MIN_SHARE = 0.02;

  /** {@code initial} must be the latest fit of the model. Returns the latest fit. */
  RateRegression pruneSources(RateRegression initial) {
    TargetModel model = selector.model();
    Map<Integer, Double> losses =
        model
            .streamSources()
            .filter(source -> findCompetitors(source, initial.getRates()).length > 0)
            .boxed()
            .collect(
                Collectors.toMap(
                    source -> source,
                    source -> model.computeRemovalLoss(initial, selectEdgeTerms(basis, source))));
    RateRegression regression = initial;
    // Of two sources that can replace each other, the one with more evidence remains.
    for (int source : losses.keySet().stream().sorted(Comparator.comparing(losses::get)).toList()) {
      int[] competitors = findCompetitors(source, regression.getRates());
      if (competitors.length > 0) {
        regression = replaceSource(source, competitors, regression);
      }
    }
    return regression;
  }

  private int[] findCompetitors(int source, double[] rates) {
    int[] others = selector.model().streamSources().filter(other -> other != source).toArray();
    if (others.length == 0) {
      return others;
    }
    double[] shares = computeShares(source, rates);
    double minOverlap = MIN_SHARE * ArrayMath.sum(shares);
    return Arrays.stream(others)
        .filter(other -> VectorMath.dot(shares, computeShares(other, rates)) > minOverlap)
        .toArray();
  }

  /** The fraction of the rate at each event that the edge from {@code source} gives. */
  private double[] computeShares(int source, double[] rates) {
    var shares = new double[rates.length];
    for (Term term : selector.model().listTerms(selectEdgeTerms(basis, source))) {
      term.column.addTo(term.weight, shares);
    }
    for (int row = 0; row < rates.length; row++) {
      shares[row] /= rates[row];
    }
    return shares;
  }

  /** Leaves the model unchanged, and returns {@code current}, if the source is necessary. */
  private RateRegression replaceSource(int source, int[] competitors, RateRegression current) {
    TargetModel model = selector.model();
    double minObjective = current.getObjective() - selector.sumPenalties();
    double[] shares = computeShares(source, current.getRates());
    for (int other : IntStream.concat(IntStream.of(source), IntStream.of(competitors)).toArray()) {
      double[] otherShares = computeShares(other, current.getRates());
      double sharedCount = 0;
      for (int row = 0; row < shares.length; row++) {
        sharedCount += shares[row] > MIN_SHARE ? otherShares[row] : 0;
      }
      minObjective -= sharedCount * estimateBinningLoss(other);
    }
    TargetModel.Snapshot snapshot = model.createSnapshot();
    model.terms.removeIf(selectEdgeTerms(basis, source));
    RateRegression replaced = selector.growTerms(model.fitWeights(), competitors);
    if (replaced.getObjective() - selector.sumPenalties() > minObjective) {
      return replaced;
    }
    model.restoreSnapshot(snapshot);
    return current;
  }

  /**
   * The log-likelihood that an offspring of {@code source} loses because a density is constant in
   * each bin: for a Gaussian, the squared ratio of bin width to standard deviation, over 24. An
   * exact peak loses nothing.
   */
  private double estimateBinningLoss(int source) {
    List<Term> terms = selector.model().listTerms(selectEdgeTerms(basis, source));
    if (terms.stream().anyMatch(term -> term.shape.peak() != null)) {
      return 0;
    }
    double[] probabilities =
        DelayShape.of(basis, TargetModel.sumOffspring(basis, terms)).probabilities();
    double mean = 0;
    double meanSquare = 0;
    for (int bin = 0; bin < probabilities.length; bin++) {
      mean += probabilities[bin] * bin;
      meanSquare += probabilities[bin] * bin * bin;
    }
    // In units of a bin, whose own variance is the lower bound.
    double variance = Math.max(meanSquare - mean * mean, 1.0 / 12);
    return 1 / (24 * variance);
  }
}
