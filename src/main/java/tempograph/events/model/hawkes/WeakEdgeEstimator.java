package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.events.model.hawkes.TargetModel.Term;
import tempograph.math.ArrayMath;

/**
 * Gives each source without an edge its posterior mean strength. The maximum-likelihood strength of
 * most such sources is exactly 0, whether the data refute an edge or say little about it.
 *
 * <p>Given an edge, the prior is uniform over the decays and over the log of the strength. The
 * prior probability of an edge follows from the target's in-degree by Laplace's rule.
 */
record WeakEdgeEstimator(
    SharedFeatures features, TargetModel model, LagCache lags, TargetPrior prior) {
  /** The prior's strengths are 1, 1/2, 1/4 and so on. */
  private static final int STRENGTH_COUNT = 15;

  /** Up to this product of events and types, all types are sources. */
  private static final long MAX_EVENTS_TIMES_TYPES = 1 << 22;

  /** {@code fittedRates} must be those of the model's latest fit. */
  void addWeakEdges(int[] candidates, double[] fittedRates) {
    EventCorpus corpus = features.corpus;
    int[] connected =
        model
            .streamSources()
            .filter(source ->
                model.terms.stream()
                    .anyMatch(term -> term.source == source && !term.shape.isSlow(corpus.basis)))
            .toArray();
    double priorOdds = (connected.length + 1.0) / (corpus.typeCount - connected.length);
    int[] sources =
        (long) corpus.times.length * corpus.typeCount <= MAX_EVENTS_TIMES_TYPES
            ? IntStream.range(0, corpus.typeCount).toArray()
            : candidates;
    List<DelayShape> shapes = features.dictionary.listEdgeDecayShapes();
    double[] rates = fittedRates.clone();
    var weakTerms = new ArrayList<Term>();
    for (int source : sources) {
      if (source != model.target
          && corpus.countEvents(source) > 0
          && IntStream.of(connected).noneMatch(other -> other == source)) {
        Term term = estimateTerm(source, shapes, priorOdds, rates);
        term.column.addTo(term.weight, rates);
        weakTerms.add(term);
      }
    }
    model.addFixedTerms(weakTerms);
  }

  /** The term has the decay that contributes most to the posterior mean. */
  private Term estimateTerm(int source, List<DelayShape> shapes, double priorOdds, double[] rates) {
    LagTable table = lags.getLags(source, WHOLE_WINDOW);
    List<RateColumn> columns =
        shapes.stream()
            .map(shape -> table.createColumn(shape).addPrior(0, prior.countSourceEvents(source)))
            .toList();
    // By shape and strength. The last entry is the hypothesis of no edge, with a log weight of 0.
    var posterior = new double[shapes.size() * STRENGTH_COUNT + 1];
    double logPrior = Math.log(priorOdds / (posterior.length - 1));
    for (int index = 0; index < posterior.length - 1; index++) {
      posterior[index] =
          logPrior + columns.get(index / STRENGTH_COUNT).computeGain(getStrength(index), rates);
    }
    var _ = ArrayMath.applySoftmax(posterior);
    var means = new double[shapes.size()];
    for (int index = 0; index < posterior.length - 1; index++) {
      means[index / STRENGTH_COUNT] += posterior[index] * getStrength(index);
    }
    int best = ArrayMath.findMaxIndex(means);
    return new Term(
        source, WHOLE_WINDOW, shapes.get(best), columns.get(best), ArrayMath.sum(means));
  }

  private static double getStrength(int index) {
    return Math.scalb(1.0, -(index % STRENGTH_COUNT));
  }
}
