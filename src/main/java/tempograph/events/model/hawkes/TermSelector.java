package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;
import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import tempograph.events.model.hawkes.ShapeDictionary.Proposal;
import tempograph.events.model.hawkes.TargetModel.Term;

/** Adds the terms of a {@link TargetModel} that raise its penalized likelihood, and prunes it. */
record TermSelector(SharedFeatures features, TargetModel model, LagCache lags, TargetPrior prior) {
  private static final int MAX_ROUND_COUNT = 3;

  /** The log-likelihood that a term must add, in nats: about the log of the number of shapes. */
  private static final double TERM_PENALTY = 6;

  /** The same for a slow decay: Akaike's criterion with few types. */
  private static final double FEW_TYPES_DECAY_PENALTY = 1;

  private static final double MANY_TYPES_DECAY_PENALTY = 3;

  /** Beyond this many types, a source's first term also pays for the selection of the source. */
  private static final double UNPENALIZED_TYPE_COUNT = 32;

  /** The fraction of its penalty that a term must add before the other weights are optimized. */
  private static final double ENTRY_FRACTION = 0.5;

  /** Adds the best shape of {@code source} if it gains enough, and then updates {@code rates}. */
  boolean addBestTerm(int source, double[] rates) {
    Optional<Proposal> proposal = proposeTerm(source, rates);
    proposal.ifPresent(best -> addTerm(source, best, rates));
    return proposal.isPresent();
  }

  /**
   * Calls {@link #addBestTerm} for {@code sources} in descending order of their gains. Of sources
   * that explain the same events, the first keeps them, so it must be the best.
   */
  void addBestTerms(int[] sources, double[] rates) {
    var proposals = new ArrayList<Map.Entry<Integer, Proposal>>();
    for (int source : sources) {
      proposeTerm(source, rates).ifPresent(best -> proposals.add(Map.entry(source, best)));
    }
    proposals.sort(Comparator.comparingDouble(entry -> -entry.getValue().gain()));
    if (!proposals.isEmpty()) {
      Map.Entry<Integer, Proposal> first = proposals.removeFirst();
      addTerm(first.getKey(), first.getValue(), rates);
    }
    for (Map.Entry<Integer, Proposal> entry : proposals) {
      var _ = addBestTerm(entry.getKey(), rates);
    }
  }

  private Optional<Proposal> proposeTerm(int source, double[] rates) {
    return features
        .dictionary
        .proposeShape(
            lags.getLags(source, WHOLE_WINDOW),
            rates,
            prior.countSourceEvents(source),
            computeEntryGain(source, TERM_PENALTY))
        .map(binned ->
            new PeakRefiner(features.corpus.basis, lags, prior).refinePeak(source, binned, rates));
  }

  /**
   * Runs rounds of forward selection. A source takes part until a round keeps no new term of it.
   *
   * @param initial the latest fit of the model
   */
  RateRegression growTerms(RateRegression initial, int[] initialSources) {
    RateRegression regression = initial;
    int[] sources = initialSources;
    for (int round = 0; round < MAX_ROUND_COUNT; round++) {
      int previousCount = model.terms.size();
      double[] rates = regression.getRates().clone();
      for (int source : sources) {
        var _ = addBestTerm(source, rates);
      }
      List<Term> added = listTermsFrom(previousCount);
      if (added.isEmpty()) {
        break;
      }
      regression = fitAndPrune();
      sources =
          added.stream().filter(model.terms::contains).mapToInt(term -> term.source).toArray();
    }
    return regression;
  }

  RateRegression fitAndPrune() {
    return fitAndPrune(_ -> true, TERM_PENALTY);
  }

  /** Optimizes all weights, with the slow decays of {@code sources} that improve the fit. */
  RateRegression addSlowDecays(int[] sources) {
    TimeBasis basis = features.corpus.basis;
    double penalty = hasFewTypes() ? FEW_TYPES_DECAY_PENALTY : MANY_TYPES_DECAY_PENALTY;
    RateRegression regression = model.fitWeights();
    double[] rates = regression.getRates().clone();
    int previousCount = model.terms.size();
    for (int source : sources) {
      for (int decay = basis.decays().length - 1; decay >= 0; decay--) {
        if (basis.isSlow(decay)) {
          Proposal proposal =
              Proposal.fit(
                  features.dictionary.getDecayShape(decay),
                  lags.getLags(source, WHOLE_WINDOW),
                  rates,
                  prior.countSourceEvents(source));
          if (proposal.gain() > computeEntryGain(source, penalty)) {
            addTerm(source, proposal, rates);
          }
        }
      }
    }
    List<Term> added = listTermsFrom(previousCount);
    return added.isEmpty() ? regression : fitAndPrune(added::contains, penalty);
  }

  /** The sum of the penalties of the model's terms, up to a constant. */
  double sumPenalties() {
    return TERM_PENALTY * model.terms.size()
        + getSourcePenalty() * (double) model.streamSources().count();
  }

  boolean hasFewTypes() {
    return features.corpus.typeCount <= UNPENALIZED_TYPE_COUNT;
  }

  private List<Term> listTermsFrom(int index) {
    return List.copyOf(model.terms.subList(index, model.terms.size()));
  }

  private void addTerm(int source, Proposal proposal, double[] rates) {
    proposal.column().addTo(proposal.weight(), rates);
    model.terms.add(
        new Term(source, WHOLE_WINDOW, proposal.shape(), proposal.column(), proposal.weight()));
  }

  private double computeEntryGain(int source, double termPenalty) {
    return ENTRY_FRACTION * getPenalty(source, model.countTerms(source) + 1, termPenalty);
  }

  private double getPenalty(int source, int termCount, double termPenalty) {
    return termPenalty + (termCount == 1 && source != model.target ? getSourcePenalty() : 0);
  }

  private double getSourcePenalty() {
    return Math.log(Math.max(features.corpus.typeCount / UNPENALIZED_TYPE_COUNT, 1));
  }

  /** A source's terms substitute for each other, so each pass removes only its weakest. */
  private RateRegression fitAndPrune(Predicate<Term> removable, double termPenalty) {
    while (true) {
      RateRegression regression = model.fitWeights();
      double[] losses = regression.estimateRemovalLosses();
      var weakest = new HashMap<Integer, Integer>();
      var removed = new ArrayList<Term>();
      for (int index = 0; index < model.terms.size(); index++) {
        Term term = model.terms.get(index);
        int column = model.backgroundColumns.size() + index;
        if (term.source == ANY_SOURCE || term.hasPrior() || !removable.test(term)) {
          continue;
        }
        if (term.weight == 0) {
          removed.add(term);
        } else if (losses[column]
            < getPenalty(term.source, model.countTerms(term.source), termPenalty)) {
          weakest.merge(
              term.source,
              column,
              (first, second) -> losses[first] < losses[second] ? first : second);
        }
      }
      weakest
          .values()
          .forEach(column -> removed.add(model.terms.get(column - model.backgroundColumns.size())));
      if (!model.terms.removeAll(removed)) {
        return regression;
      }
    }
  }
}
