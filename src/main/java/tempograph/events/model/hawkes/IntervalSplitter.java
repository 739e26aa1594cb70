package tempograph.events.model.hawkes;

import static tempograph.events.model.hawkes.EventCorpus.FOLD_COUNT;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tempograph.events.model.hawkes.SourceEvents.Direction;
import tempograph.events.model.hawkes.TargetModel.Term;
import tempograph.math.ArrayMath;

/** Gives an edge a strength for each interval, if that raises the cross-validated likelihood. */
record IntervalSplitter(EventCorpus corpus, TargetModel model) {
  /** In nats. */
  private static final double MIN_VALIDATION_GAIN = 4;

  private static final double MIN_OFFSPRING_COUNT = 10;

  /** Returns whether the edge from {@code source} was split. Its delay distribution is kept. */
  boolean splitEdge(int source, double[] rates) {
    TimeBasis basis = corpus.basis;
    Predicate<Term> inEdge = TargetModel.selectEdgeTerms(basis, source);
    List<Term> pooled = model.listTerms(inEdge);
    double offspringCount =
        pooled.stream().mapToDouble(term -> term.weight * term.column.exposure()).sum();
    if (basis.intervalCount() == 1 || offspringCount < MIN_OFFSPRING_COUNT) {
      return false;
    }
    DelayProfile offspring = TargetModel.sumOffspring(basis, pooled);
    DelayShape shape = DelayShape.of(basis, offspring);
    if (computeChiSquare(source, pooled, shape, rates) < 2 * basis.intervalCount()) {
      return false;
    }
    List<Term> split =
        IntStream.range(0, basis.intervalCount())
            .mapToObj(interval -> {
              LagTable lags =
                  corpus.getSourceEvents(source, interval).countLags(model.rows, Direction.FORWARD);
              return new Term(
                  source, interval, shape, lags.createColumn(shape), offspring.sumWeights());
            })
            .toList();
    if (crossValidate(split, model.computeRates(inEdge.negate())) < MIN_VALIDATION_GAIN) {
      return false;
    }
    model.terms.removeAll(pooled);
    model.terms.addAll(split);
    return true;
  }

  /**
   * Compares the attributed offspring by interval with the source's events. This cheap test spares
   * most edges the cross-validation, which they would fail.
   */
  private double computeChiSquare(int source, List<Term> pooled, DelayShape shape, double[] rates) {
    TimeBasis basis = corpus.basis;
    double medianDelay =
        basis.getBinStart(
            ArrayMath.findFirstAbove(ArrayMath.computePrefixSums(shape.probabilities()), 0.5));
    var edgeRates = new double[rates.length];
    pooled.forEach(term -> term.column.addTo(term.weight, edgeRates));
    var counts = new double[basis.intervalCount()];
    double variance = 0;
    for (int row = 0; row < rates.length; row++) {
      if (edgeRates[row] > 0) {
        double share = edgeRates[row] / rates[row];
        counts[basis.findInterval(model.rows.times()[row] - medianDelay)] += share;
        variance += share * share;
      }
    }
    double chiSquare = 0;
    for (int interval = 0; interval < counts.length; interval++) {
      double fraction = corpus.computeSourceFraction(source, interval);
      chiSquare +=
          Math.pow(counts[interval] - fraction * ArrayMath.sum(counts), 2)
              / (fraction * variance + 1);
    }
    return chiSquare;
  }

  /** The held-out gain of separate weights over one, given the {@code rates} of all other terms. */
  private double crossValidate(List<Term> split, double[] rates) {
    List<List<RateColumn>> folds =
        IntStream.range(0, FOLD_COUNT)
            .mapToObj(fold -> split.stream().map(term -> selectFold(term, fold)).toList())
            .toList();
    double gain = 0;
    for (int fold = 0; fold < FOLD_COUNT; fold++) {
      List<RateColumn> training = folds.get(1 - fold);
      double[] counts =
          training.stream()
              .mapToDouble(column -> column.fitWeight(rates) * column.exposure())
              .toArray();
      double pooledWeight =
          (Arrays.stream(counts).sum() + 1)
              / (training.stream().mapToDouble(RateColumn::exposure).sum() + 1);
      for (int interval = 0; interval < split.size(); interval++) {
        // One pseudo-offspring shrinks each weight towards the pooled one.
        double weight =
            (counts[interval] + 1) / (training.get(interval).exposure() + 1 / pooledWeight);
        RateColumn heldOut = folds.get(fold).get(interval);
        gain += heldOut.computeGain(weight, rates) - heldOut.computeGain(pooledWeight, rates);
      }
    }
    return gain;
  }

  private RateColumn selectFold(Term term, int fold) {
    int[] rows = term.column.rows();
    int[] selected =
        IntStream.range(0, rows.length)
            .filter(index -> corpus.getFold(model.events[rows[index]]) == fold)
            .toArray();
    var values = new double[selected.length];
    for (int index = 0; index < selected.length; index++) {
      values[index] = term.column.values()[selected[index]];
      selected[index] = rows[selected[index]];
    }
    double fraction = corpus.getSourceEvents(term.source, term.interval).getFoldFraction(fold);
    return new RateColumn(selected, values, fraction * term.column.exposure(), 0);
  }
}
