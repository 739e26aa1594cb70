package tempograph.events.model.hawkes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The terms of one target's rate during its fit, with their weights. */
final class TargetModel {
  // The indices of the permanent background columns. Those of {@link LocalLevels} may follow.
  static final int CONSTANT = 0;
  static final int CYCLIC = 1;

  /** The offspring of one source that have one delay shape. */
  static final class Term {
    final int source;
    final int interval;
    final DelayShape shape;
    final RateColumn column;
    double weight;

    Term(int source, int interval, DelayShape shape, RateColumn column, double weight) {
      this.source = source;
      this.interval = interval;
      this.shape = shape;
      this.column = column;
      this.weight = weight;
    }

    /** Whether it comes from an earlier fit, and so is never removed. */
    boolean hasPrior() {
      return column.priorCount() > 0;
    }
  }

  /** The terms of a model, and the weights of the terms and of the background. */
  record Snapshot(List<Term> terms, List<Double> termWeights, List<Double> backgroundWeights) {}

  final int target;
  final TargetRows rows;

  /** The target's scored events in the corpus. */
  final int[] events;

  final List<Term> terms = new ArrayList<>();
  final List<RateColumn> backgroundColumns = new ArrayList<>();
  final List<Double> backgroundWeights = new ArrayList<>();

  TargetModel(int target, TargetRows rows) {
    this.target = target;
    this.rows = rows;
    events = rows.events();
  }

  /** Adds a column with the weight at which it explains {@code share} of the events. */
  void addBackground(RateColumn column, double share) {
    backgroundColumns.add(column);
    backgroundWeights.add(
        column.exposure() > 0 ? share * (events.length + 1) / column.exposure() : 0);
  }

  /** Removes the columns of {@link LocalLevels}, and moves their events to the permanent ones. */
  void removeLocalLevels() {
    double count = 0;
    while (backgroundColumns.size() > CYCLIC + 1) {
      count += backgroundColumns.removeLast().exposure() * backgroundWeights.removeLast();
    }
    for (int index : new int[] {CONSTANT, CYCLIC}) {
      backgroundWeights.set(
          index,
          backgroundWeights.get(index) + count / 2 / backgroundColumns.get(index).exposure());
    }
  }

  /** Optimizes all weights. The result's columns are the background's, and then the terms'. */
  RateRegression fitWeights() {
    RateRegression regression = createRegression(terms);
    regression.maximize();
    copyWeights(regression);
    return regression;
  }

  /** Adds {@code fixed} with their weights. One EM step deducts their events from the others. */
  void addFixedTerms(List<Term> fixed) {
    RateRegression regression =
        createRegression(Stream.concat(terms.stream(), fixed.stream()).toList());
    regression.runEmStep();
    copyWeights(regression);
    terms.addAll(fixed);
  }

  private RateRegression createRegression(List<Term> included) {
    var columns = new ArrayList<>(backgroundColumns);
    included.forEach(term -> columns.add(term.column));
    double[] weights =
        DoubleStream.concat(
                backgroundWeights.stream().mapToDouble(Double::doubleValue),
                included.stream().mapToDouble(term -> term.weight))
            .toArray();
    return new RateRegression(events.length, columns, weights);
  }

  private void copyWeights(RateRegression regression) {
    for (int index = 0; index < backgroundWeights.size(); index++) {
      backgroundWeights.set(index, regression.getWeight(index));
    }
    for (int index = 0; index < terms.size(); index++) {
      terms.get(index).weight = regression.getWeight(backgroundColumns.size() + index);
    }
  }

  /** {@code regression} must be the latest result of {@link #fitWeights}. */
  double computeRemovalLoss(RateRegression regression, Predicate<Term> removed) {
    return regression.computeRemovalLoss(column ->
        column >= backgroundColumns.size()
            && removed.test(terms.get(column - backgroundColumns.size())));
  }

  /** The rate at each event of the background and of the {@code included} terms. */
  double[] computeRates(Predicate<Term> included) {
    var rates = new double[events.length];
    for (int index = 0; index < backgroundColumns.size(); index++) {
      backgroundColumns.get(index).addTo(backgroundWeights.get(index), rates);
    }
    terms.stream().filter(included).forEach(term -> term.column.addTo(term.weight, rates));
    return rates;
  }

  Snapshot createSnapshot() {
    return new Snapshot(
        List.copyOf(terms),
        terms.stream().map(term -> term.weight).toList(),
        List.copyOf(backgroundWeights));
  }

  void restoreSnapshot(Snapshot snapshot) {
    terms.clear();
    terms.addAll(snapshot.terms);
    for (int index = 0; index < terms.size(); index++) {
      terms.get(index).weight = snapshot.termWeights.get(index);
    }
    Collections.copy(backgroundWeights, snapshot.backgroundWeights);
  }

  int countTerms(int source) {
    return (int) terms.stream().filter(term -> term.source == source).count();
  }

  List<Term> listTerms(Predicate<Term> selected) {
    return terms.stream().filter(selected).toList();
  }

  /** The types with a term, other than the target. */
  IntStream streamSources() {
    return terms.stream()
        .mapToInt(term -> term.source)
        .filter(source -> source != TriggerKernel.ANY_SOURCE && source != target)
        .distinct();
  }

  /**
   * Whether {@code term} belongs to the edge from {@code source}, and is fitted without a prior.
   */
  static Predicate<Term> selectEdgeTerms(TimeBasis basis, int source) {
    return term -> term.source == source && !term.hasPrior() && !term.shape.isSlow(basis);
  }

  static DelayProfile sumOffspring(TimeBasis basis, List<Term> terms) {
    return DelayProfile.combine(
        basis,
        terms.stream().map(term -> term.shape.profile()).toArray(DelayProfile[]::new),
        terms.stream().mapToDouble(term -> term.weight).toArray());
  }
}
