package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.numbers.gamma.RegularizedGamma;
import org.jspecify.annotations.Nullable;
import tempograph.events.model.hawkes.SourceEvents.Direction;
import tempograph.events.model.hawkes.TargetModel.Term;
import tempograph.events.model.hawkes.TriggerKernel.Statistics;

/**
 * Tests the edges into one target by their likelihood ratios. A cause that source and target share
 * correlates them in both directions of time, so an edge must also lose most of its evidence when
 * time is reversed.
 */
final class EdgeTester {
  /** The minimum difference between the forward and the reverse z-score. */
  private static final double MIN_LEAD = 3;

  /** Identifies a kernel of the target. */
  record KernelKey(int source, int interval) {}

  private final SharedFeatures features;
  private final EventCorpus corpus;
  private final TargetModel model;
  private final RateRegression regression;

  private record ReversedFit(TargetModel model, RateRegression regression) {}

  private @Nullable ReversedFit reversed;

  /** {@code regression} must be the latest fit of {@code model}. */
  EdgeTester(SharedFeatures features, TargetModel model, RateRegression regression) {
    this.features = features;
    corpus = features.corpus;
    this.model = model;
    this.regression = regression;
  }

  /**
   * Tests each edge. A result is significant if it is directional, until {@link HawkesEstimator}
   * controls the false discovery rate.
   */
  Map<KernelKey, Statistics> testEdges() {
    var results = new HashMap<KernelKey, Statistics>();
    model.streamSources().forEach(source -> testPair(source, results));
    return results;
  }

  private void testPair(int source, Map<KernelKey, Statistics> results) {
    Predicate<Term> inEdge = TargetModel.selectEdgeTerms(corpus.basis, source);
    List<Term> terms = model.listTerms(inEdge);
    int weightCount = (int) terms.stream().filter(term -> term.weight > 0).count();
    if (weightCount == 0) {
      return;
    }
    double pairLoss = model.computeRemovalLoss(regression, inEdge);
    double pairPValue = computePValue(pairLoss, weightCount, features.dictionary.getShapeCount());
    double lead = Math.sqrt(2 * pairLoss);
    if (lead > MIN_LEAD) {
      ReversedFit fit = getReversedFit();
      lead -= Math.sqrt(2 * fit.model.computeRemovalLoss(fit.regression, inEdge));
    }
    for (Term term : terms) {
      double loss = pairLoss;
      double pValue = pairPValue;
      if (term.interval != WHOLE_WINDOW) {
        loss =
            Math.clamp(-term.column.computeGain(-term.weight, regression.getRates()), 0, pairLoss);
        pValue = Math.max(pairPValue, computePValue(loss, 1, corpus.basis.intervalCount()));
      }
      int sourceCount = corpus.getSourceEvents(source, term.interval).countScoredEvents();
      results.put(
          new KernelKey(source, term.interval),
          new Statistics(
              corpus.computeSourceFraction(source, term.interval),
              loss / Math.max(sourceCount, 1),
              pValue,
              lead > MIN_LEAD));
    }
  }

  /**
   * The chi-square tail, with a Bonferroni correction. Each term has two degrees of freedom, its
   * weight and its shape.
   */
  private static double computePValue(double loss, int termCount, int multiplicity) {
    return Math.min(multiplicity * RegularizedGamma.Q.value(termCount, loss), 1);
  }

  /** The same terms, each mirrored in time. */
  private ReversedFit getReversedFit() {
    if (reversed == null) {
      var mirror = new TargetModel(model.target, model.rows);
      mirror.backgroundColumns.addAll(model.backgroundColumns);
      mirror.backgroundWeights.addAll(model.backgroundWeights);
      var lags = new LagCache(corpus, model.rows, Direction.REVERSE);
      // The terms of any source are in the order of the decays.
      Iterator<RateColumn> sharedColumns =
          features.createSharedColumns(model.events, Direction.REVERSE).iterator();
      for (Term term : model.terms) {
        RateColumn column =
            term.source == TriggerKernel.ANY_SOURCE
                ? sharedColumns.next()
                : lags.createColumn(term.source, term.interval, term.shape);
        mirror.terms.add(new Term(term.source, term.interval, term.shape, column, term.weight));
      }
      reversed = new ReversedFit(mirror, mirror.fitWeights());
    }
    return reversed;
  }
}
