package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;
import static tempograph.events.model.hawkes.TargetModel.CONSTANT;
import static tempograph.events.model.hawkes.TargetModel.CYCLIC;
import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tempograph.events.model.hawkes.EdgeTester.KernelKey;
import tempograph.events.model.hawkes.SourceEvents.Direction;
import tempograph.events.model.hawkes.SourceScreener.Candidate;
import tempograph.events.model.hawkes.TargetModel.Term;
import tempograph.events.model.hawkes.TriggerKernel.Statistics;

/**
 * Fits the rate of one target by forward selection. Each round adds the best delay shape of each
 * candidate source, optimizes all weights, and removes the terms that add too little.
 *
 * <p>Edges are selected and tested beside {@link LocalLevels}. Slow decays then replace those, and
 * all weights are optimized again, so that the result can predict.
 */
final class TargetEstimator {
  /** The background's pseudocount, so that a type without training events has a positive rate. */
  private static final double PRIOR_EVENT_COUNT = 0.5;

  /** The share of the events that each background column starts with. */
  private static final double INITIAL_SHARE = 0.1;

  /** The fitted rate of one target. */
  record Result(int target, Background background, List<TriggerKernel> kernels) {}

  private final EventCorpus corpus;
  private final ShapeDictionary dictionary;
  private final ProfileEstimator profiles;
  private final SharedFeatures features;
  private final TargetPrior prior;
  private final TargetModel model;
  private final LagCache lags;
  private final TermSelector selector;
  private PhaseProfile profile;

  TargetEstimator(SharedFeatures features, TargetPrior prior) {
    this.features = features;
    corpus = features.corpus;
    dictionary = features.dictionary;
    profiles = features.profiles;
    this.prior = prior;
    model = new TargetModel(prior.target(), TargetRows.of(corpus, prior.target()));
    lags = new LagCache(corpus, model.rows, Direction.FORWARD);
    selector = new TermSelector(features, model, lags, prior);
    profile = prior.background().profile();
  }

  Result estimate(SourceScreener screener, boolean testsEdges) {
    initializeBackground();
    addPriorTerms(kernel -> !kernel.statistics().isUnselected());
    addSharedTerms();
    List<Candidate> tried = addFirstTerms(screener.selectSources(model.target, model.events));
    int[] candidates = tried.stream().mapToInt(Candidate::source).toArray();
    RateRegression regression = selectEdges(tried);
    Map<KernelKey, Statistics> tests =
        testsEdges ? new EdgeTester(features, model, regression).testEdges() : Map.of();
    model.removeLocalLevels();
    // An earlier fit's weak edge would have taken evidence from a new edge of the same source.
    addPriorTerms(kernel -> kernel.statistics().isUnselected());
    regression = selector.addSlowDecays(candidates);
    if (selector.hasFewTypes()) {
      new WeakEdgeEstimator(features, model, lags, prior)
          .addWeakEdges(candidates, regression.getRates());
    }
    return new Result(
        model.target,
        new Background(
            model.backgroundWeights.get(CONSTANT), model.backgroundWeights.get(CYCLIC), profile),
        createKernels(tests, testsEdges));
  }

  /**
   * Returns the candidates that were tried: the target, all strong ones, and weak ones until one
   * fails.
   */
  private List<Candidate> addFirstTerms(List<Candidate> candidates) {
    double[] rates = model.computeRates(_ -> true);
    // The target's own repeats come before weak sources, which would otherwise claim them.
    Map<Boolean, List<Candidate>> byWeakness =
        Stream.concat(candidates.stream(), Stream.of(new Candidate(model.target, false)))
            .filter(candidate -> !hasSplitPrior(candidate.source()))
            .collect(Collectors.partitioningBy(Candidate::isWeak));
    var tried = new ArrayList<>(byWeakness.getOrDefault(false, List.of()));
    selector.addBestTerms(tried.stream().mapToInt(Candidate::source).toArray(), rates);
    for (Candidate weak : byWeakness.getOrDefault(true, List.of())) {
      tried.add(weak);
      if (!selector.addBestTerm(weak.source(), rates)) {
        break;
      }
    }
    return tried;
  }

  private RateRegression selectEdges(List<Candidate> candidates) {
    RateRegression regression = selector.fitAndPrune();
    if (updateProfile(regression.getRates())) {
      regression = model.fitWeights();
    }
    // The first terms were added to initial weights, which can hide a true source.
    int[] sources =
        candidates.stream()
            .filter(each -> !each.isWeak() || model.countTerms(each.source()) > 0)
            .mapToInt(Candidate::source)
            .toArray();
    regression = selector.growTerms(regression, sources);
    regression = new RedundancyPruner(corpus.basis, selector).pruneSources(regression);
    var splitter = new IntervalSplitter(corpus, model);
    boolean isSplit = false;
    for (int source : model.streamSources().toArray()) {
      isSplit |=
          prior.countSourceEvents(source) == 0 && splitter.splitEdge(source, regression.getRates());
    }
    return isSplit ? model.fitWeights() : regression;
  }

  private boolean hasSplitPrior(int source) {
    return prior.kernels().stream()
        .anyMatch(kernel -> kernel.source() == source && kernel.isSplit());
  }

  private void initializeBackground() {
    double duration = prior.getDuration();
    double priorCount =
        duration > 0 ? prior.background().constantRate() * duration : PRIOR_EVENT_COUNT;
    model.addBackground(
        profiles.createColumn(model.events, PhaseProfile.FLAT).addPrior(priorCount, duration),
        INITIAL_SHARE);
    if (!hasPriorProfile()) {
      var weights = new double[model.events.length];
      Arrays.fill(weights, 1);
      profile = profiles.estimateProfile(model.events, weights);
    }
    model.addBackground(createCyclicColumn(), INITIAL_SHARE);
    features
        .levels
        .createColumns(model.events, profile)
        .forEach(column -> model.addBackground(column, INITIAL_SHARE));
  }

  private boolean hasPriorProfile() {
    return prior.getDuration() * prior.background().cyclicRate() > 0;
  }

  private RateColumn createCyclicColumn() {
    return profiles
        .createColumn(model.events, profile)
        .addPrior(prior.background().cyclicRate() * prior.getDuration(), prior.getDuration());
  }

  /** Estimates the profile again without the offspring. Returns whether it changed. */
  private boolean updateProfile(double[] rates) {
    if (hasPriorProfile() || profile.equals(profiles.getSharedProfile())) {
      return false;
    }
    double[] shares = model.computeRates(_ -> false);
    Arrays.setAll(shares, row -> shares[row] / rates[row]);
    profile = profiles.estimateProfile(model.events, shares);
    model.backgroundColumns.set(CYCLIC, createCyclicColumn());
    return true;
  }

  private void addPriorTerms(Predicate<TriggerKernel> included) {
    for (TriggerKernel kernel : prior.kernels()) {
      double sourceCount =
          kernel.statistics().sourceFraction() * prior.countSourceEvents(kernel.source());
      double weight = kernel.offspring().sumWeights();
      if (kernel.source() != ANY_SOURCE && included.test(kernel) && weight * sourceCount > 0) {
        DelayShape shape = DelayShape.of(corpus.basis, kernel.offspring());
        RateColumn column = lags.createColumn(kernel.source(), kernel.interval(), shape);
        model.terms.add(
            new Term(
                kernel.source(),
                kernel.interval(),
                shape,
                column.addPrior(weight * sourceCount, sourceCount),
                weight));
      }
    }
  }

  private void addSharedTerms() {
    double anySourceCount = prior.countSourceEvents(ANY_SOURCE);
    double[] anySourceWeights =
        prior.kernels().stream()
            .filter(kernel -> kernel.source() == ANY_SOURCE)
            .map(kernel -> kernel.offspring().decayWeights())
            .findAny()
            .orElseGet(() -> new double[corpus.basis.decays().length]);
    List<RateColumn> columns = features.createSharedColumns(model.events, Direction.FORWARD);
    for (int decay = 0; decay < columns.size(); decay++) {
      DelayShape shape = dictionary.getDecayShape(decay);
      RateColumn column =
          columns.get(decay).addPrior(anySourceWeights[decay] * anySourceCount, anySourceCount);
      double weight =
          INITIAL_SHARE
              * (model.events.length + column.priorCount())
              / columns.size()
              / (column.exposure() + 1);
      model.terms.add(new Term(ANY_SOURCE, WHOLE_WINDOW, shape, column, weight));
    }
  }

  private List<TriggerKernel> createKernels(Map<KernelKey, Statistics> tests, boolean isTested) {
    var kernels = new ArrayList<TriggerKernel>();
    model.terms.stream()
        .filter(term -> term.weight > 0)
        .collect(
            Collectors.groupingBy(
                term -> new KernelKey(term.source, term.interval),
                LinkedHashMap::new,
                Collectors.toList()))
        .forEach((key, terms) -> {
          double fraction = corpus.computeSourceFraction(key.source(), key.interval());
          boolean isEdge = key.source() != ANY_SOURCE && key.source() != model.target;
          Statistics fallback =
              isTested && isEdge
                  ? Statistics.ofUnselected(fraction)
                  : Statistics.ofUntested(fraction);
          kernels.add(
              new TriggerKernel(
                  key.source(),
                  model.target,
                  key.interval(),
                  TargetModel.sumOffspring(corpus.basis, terms),
                  selectStatistics(
                      key.source(), key.interval(), tests.getOrDefault(key, fallback))));
        });
    return kernels;
  }

  /** An earlier test stands unless the new events alone make a better case. */
  private Statistics selectStatistics(int source, int interval, Statistics recent) {
    return prior.kernels().stream()
        .filter(kernel -> kernel.source() == source && kernel.interval() == interval)
        .map(TriggerKernel::statistics)
        .filter(earlier -> earlier.significant() || !recent.significant())
        .findAny()
        .orElse(recent);
  }
}
