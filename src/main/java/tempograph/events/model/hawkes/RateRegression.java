package tempograph.events.model.hawkes;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.math.SymmetricDecompositions;
import tempograph.math.VectorMath;

/**
 * The maximum likelihood of one type's events, for a rate that is a non-negative combination of
 * columns. The problem is concave, and is solved by Newton's method with an active set. One column
 * must be positive at every event and have a prior.
 */
final class RateRegression {
  /** The search ends after a step that gains fewer nats. Far less than that then remains. */
  private static final double TOLERANCE = 0.4;

  private static final double TOLERANCE_PER_EVENT = 5e-5;

  /** The tolerance of a removal loss, relative to its value. */
  private static final double LOSS_TOLERANCE = 0.02;

  private static final int MAX_ITERATIONS = 40;
  private static final int MAX_BACKTRACK_COUNT = 12;

  /** One step lowers a weight with a prior at most to this fraction. */
  private static final double MIN_PRIOR_FRACTION = 0.05;

  /** The Hessian is reused while each step's improvement is below this fraction of the last. */
  private static final double MAX_CONVERGENCE_RATIO = 0.3;

  private final List<RateColumn> columns;
  private final int size;
  private final boolean[] excluded;
  private final double[] inverseRates;
  private double[] weights;
  private double[] rates;
  private double objective;

  /** From an earlier point; null if it must be recomputed. */
  private @Nullable Curvature curvature;

  RateRegression(int rowCount, List<RateColumn> columns, double[] initialWeights) {
    this.columns = columns;
    size = columns.size();
    excluded = new boolean[size];
    inverseRates = new double[rowCount];
    weights = initialWeights.clone();
    rates = computeRates(weights);
  }

  double getWeight(int column) {
    return weights[column];
  }

  /** The rate at each event. The caller must not modify it. */
  double[] getRates() {
    return rates;
  }

  double getObjective() {
    return objective;
  }

  void maximize() {
    maximize(Double.NEGATIVE_INFINITY);
  }

  /** Stops early if a step is small relative to the distance below {@code reference}. */
  private void maximize(double reference) {
    runEmStep();
    double previousImprovement = Double.POSITIVE_INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      double[] gradient = computeGradient();
      boolean isCurrent = curvature == null;
      double before = objective;
      double[] step = solveStep(gradient);
      double predicted = VectorMath.dot(gradient, 0, step, 0, size) / 2;
      boolean isFullStep = searchLine(step);
      double improvement = objective - before;
      double tolerance =
          Math.max(
              TOLERANCE + TOLERANCE_PER_EVENT * rates.length,
              LOSS_TOLERANCE * (reference - objective));
      if (Math.max(predicted, improvement) < tolerance || (isCurrent && improvement <= 0)) {
        return;
      }
      if (!isFullStep
          || improvement > MAX_CONVERGENCE_RATIO * previousImprovement
          || Math.abs(improvement / predicted - 1) > MAX_CONVERGENCE_RATIO) {
        curvature = null;
        runEmStep();
      }
      previousImprovement = improvement;
    }
  }

  /** The log-likelihood that is lost if the {@code removed} columns are 0 and the rest refitted. */
  double computeRemovalLoss(IntPredicate removed) {
    double[] initial =
        IntStream.range(0, size)
            .mapToDouble(index -> removed.test(index) ? 0 : weights[index])
            .toArray();
    var restricted = new RateRegression(rates.length, columns, initial);
    IntStream.range(0, size).filter(removed).forEach(index -> restricted.excluded[index] = true);
    restricted.curvature = curvature;
    restricted.maximize(objective);
    return Math.max(objective - restricted.objective, 0);
  }

  /**
   * Approximates {@link #computeRemovalLoss} for each single column: the loss with all other
   * weights fixed, over the column's variance inflation factor.
   */
  double[] estimateRemovalLosses() {
    int[] free =
        getCurvature()
            .selectRegular(IntStream.range(0, size).filter(index -> weights[index] > 0).toArray());
    double[] inverse =
        SymmetricDecompositions.invertCholesky(getCurvature().factorize(free), free.length);
    var losses = new double[size];
    for (int position = 0; position < free.length; position++) {
      int index = free[position];
      double variance = 0;
      for (int row = position; row < free.length; row++) {
        variance += inverse[row * free.length + position] * inverse[row * free.length + position];
      }
      losses[index] =
          -columns.get(index).computeGain(-weights[index], rates)
              / (variance * getCurvature().getRow(index)[index]);
    }
    return losses;
  }

  /** Multiplicative updates correct a weight's order of magnitude faster than Newton steps. */
  void runEmStep() {
    updateInverseRates();
    for (int index = 0; index < size; index++) {
      RateColumn column = columns.get(index);
      if (weights[index] > 0) {
        double count = weights[index] * column.computeDot(inverseRates) + column.priorCount();
        weights[index] = column.exposure() > 0 ? count / column.exposure() : 0;
      }
    }
    rates = computeRates(weights);
    objective = computeObjective(weights, rates);
  }

  private void updateInverseRates() {
    for (int row = 0; row < rates.length; row++) {
      inverseRates[row] = 1 / rates[row];
    }
  }

  private double[] computeRates(double[] candidate) {
    var sums = new double[inverseRates.length];
    for (int index = 0; index < size; index++) {
      columns.get(index).addTo(candidate[index], sums);
    }
    return sums;
  }

  private double computeObjective(double[] candidate, double[] candidateRates) {
    var logRates = new RateColumn.LogSum();
    for (double rate : candidateRates) {
      logRates.add(rate);
    }
    double sum = logRates.getSum();
    for (int index = 0; index < size; index++) {
      sum -= candidate[index] * columns.get(index).exposure();
      if (columns.get(index).priorCount() > 0) {
        sum += columns.get(index).priorCount() * Math.log(candidate[index]);
      }
    }
    return sum;
  }

  private double[] computeGradient() {
    updateInverseRates();
    var gradient = new double[size];
    for (int index = 0; index < size; index++) {
      RateColumn column = columns.get(index);
      gradient[index] =
          column.computeDot(inverseRates)
              - column.exposure()
              + (column.priorCount() > 0 ? column.priorCount() / weights[index] : 0);
    }
    return gradient;
  }

  private Curvature getCurvature() {
    if (curvature == null) {
      updateInverseRates();
      curvature = new Curvature(columns, weights, inverseRates);
    }
    return curvature;
  }

  /** Ascends the quadratic model, and fixes each weight that reaches its lower bound. */
  private double[] solveStep(double[] gradient) {
    var step = new double[size];
    int[] free =
        getCurvature()
            .selectRegular(
                IntStream.range(0, size)
                    .filter(
                        index -> !excluded[index] && (weights[index] > 0 || gradient[index] > 0))
                    .toArray());
    while (free.length > 0) {
      var direction = new double[free.length];
      for (int position = 0; position < free.length; position++) {
        direction[position] =
            gradient[free[position]] - VectorMath.dot(getCurvature().getRow(free[position]), step);
      }
      SymmetricDecompositions.solve(getCurvature().factorize(free), direction);
      double fraction = 1;
      int blocking = -1;
      for (int position = 0; position < free.length; position++) {
        double slack = Math.min(getMinStep(free[position]) - step[free[position]], 0);
        if (fraction * direction[position] < slack) {
          fraction = slack / direction[position];
          blocking = free[position];
        }
      }
      for (int position = 0; position < free.length; position++) {
        step[free[position]] += fraction * direction[position];
      }
      if (blocking < 0) {
        break;
      }
      int fixed = blocking;
      step[fixed] = getMinStep(fixed);
      free = Arrays.stream(free).filter(index -> index != fixed).toArray();
    }
    return step;
  }

  private double getMinStep(int index) {
    return -weights[index] * (columns.get(index).priorCount() > 0 ? 1 - MIN_PRIOR_FRACTION : 1);
  }

  /** Takes the longest halving of {@code step} that improves; returns whether it is all of it. */
  private boolean searchLine(double[] step) {
    for (int backtrack = 0; backtrack < MAX_BACKTRACK_COUNT; backtrack++) {
      var candidate = new double[size];
      for (int index = 0; index < size; index++) {
        candidate[index] = Math.max(weights[index] + Math.scalb(step[index], -backtrack), 0);
      }
      double[] candidateRates = computeRates(candidate);
      double candidateObjective = computeObjective(candidate, candidateRates);
      if (candidateObjective >= objective) {
        weights = candidate;
        rates = candidateRates;
        objective = candidateObjective;
        return backtrack == 0;
      }
    }
    return false;
  }
}
