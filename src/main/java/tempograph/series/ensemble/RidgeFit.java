package tempograph.series.ensemble;

import static tempograph.math.VectorMath.dot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;
import tempograph.series.transform.Adjustment;
import tempograph.series.transform.SeriesSampler;
import tempograph.series.vbnar.Posterior;
import tempograph.series.vbnar.SparseRegression;

/** A ridge member whose own-lag part is fitted, and whose cross effects are not yet. */
final class RidgeFit {
  /** The series that are fitted together. It bounds the memory of their features. */
  private static final int MAX_POOL_SIZE = 128;

  /**
   * The series are split into blocks of at most this size, so the cost is linear in their count.
   */
  private static final int MAX_BLOCK_SIZE = 64;

  /** The prior expects one cross effect per target, up to this inclusion rate. */
  private static final double MAX_CROSS_RATE = 0.1;

  /** Between a standardized feature and a residual of variance 1. */
  private static final double SLAB_VARIANCE = 0.03;

  /** In standard deviations of the target. A smaller cross effect is not stored. */
  private static final double MIN_CROSS_EFFECT = 2e-3;

  private final MemberSpec spec;
  private final Adjustment adjustment;
  private final LagBasis basis;

  /** By series. */
  private final List<OwnLagRegression.Result> regressions;

  private final List<List<Integer>> blocks;
  private final List<RidgeDynamics.CrossEffect> effects = new ArrayList<>();
  private final double[] intercepts;

  RidgeFit(MemberSpec spec, SeriesColumns data, Structure structure, Device device) {
    this.spec = spec;
    adjustment = structure.fitAdjustment(data, spec);
    SeriesColumns adjusted = adjustment.apply(data);
    basis =
        new LagBasis(
            data.getRowCount(),
            spec.has(MemberSpec.Option.SEASONAL_LAGS) ? structure.listSeasonalLags() : List.of(),
            structure.isDaily(),
            spec.has(MemberSpec.Option.MEAN_REVERSION));
    regressions = fitOwnLags(adjusted, device);
    intercepts = new double[regressions.size()];
    boolean hasNetwork =
        spec.has(MemberSpec.Option.NETWORK) && structure.usesNetwork() && regressions.size() > 1;
    blocks =
        hasNetwork
            ? partitionByCorrelation(
                regressions.stream()
                    .map(OwnLagRegression.Result::residuals)
                    .toArray(double[][]::new))
            : List.of();
  }

  private List<OwnLagRegression.Result> fitOwnLags(SeriesColumns adjusted, Device device) {
    var results = new OwnLagRegression.Result[adjusted.getSeriesCount()];
    for (List<Integer> pool : SeriesSampler.partition(adjusted.values(), MAX_POOL_SIZE)) {
      Iterator<OwnLagRegression.Result> fits =
          OwnLagRegression.fitPool(adjusted, pool, basis, spec, device).iterator();
      pool.forEach(series -> results[series] = fits.next());
    }
    return List.of(results);
  }

  /** Each block is a series, and the unassigned series whose residuals correlate most with it. */
  private static List<List<Integer>> partitionByCorrelation(double[][] residuals) {
    double[][] scores =
        Arrays.stream(residuals).map(ArrayMath::standardize).toArray(double[][]::new);
    var unassigned = new ArrayList<>(SeriesSampler.sortByAutocorrelation(residuals));
    var blocks = new ArrayList<List<Integer>>();
    for (int count = Math.ceilDiv(scores.length, MAX_BLOCK_SIZE); count > 0; count--) {
      var distances = new double[scores.length];
      double[] seed = scores[unassigned.getFirst()];
      unassigned.forEach(series -> distances[series] = -Math.abs(dot(seed, scores[series])));
      unassigned.sort(Comparator.comparingDouble(series -> distances[series]));
      List<Integer> block = unassigned.subList(0, unassigned.size() / count);
      blocks.add(List.copyOf(block));
      block.clear();
    }
    return blocks;
  }

  /** Returns the regression of each block's residuals on its series' source features. */
  List<SparseRegression.Problem> createCrossProblems() {
    int featureCount = basis.sourceFeatures.length;
    var prior =
        new Posterior.Prior(
            SLAB_VARIANCE, 0.99, Math.min(MAX_CROSS_RATE, 1.0 / featureCount / regressions.size()));
    return blocks.stream()
        .map(block ->
            new SparseRegression.Problem(
                block.stream().map(series -> regressions.get(series).residuals()).toList(),
                IntStream.range(0, featureCount)
                    .boxed()
                    .flatMap(feature ->
                        block.stream()
                            .map(series -> regressions.get(series).sourceFeatures()[feature]))
                    .toList(),
                prior))
        .toList();
  }

  /** Takes one of {@code solutions} for each of {@link #createCrossProblems}. */
  void addCrossEffects(Iterator<double[]> solutions) {
    blocks.forEach(block -> addEffects(block, solutions.next()));
  }

  /** Call it once, after {@link #addCrossEffects}. */
  Member finish() {
    double[] centers = regressions.stream().mapToDouble(OwnLagRegression.Result::center).toArray();
    double[] scales = regressions.stream().mapToDouble(OwnLagRegression.Result::scale).toArray();
    var ownWeights = new double[centers.length][];
    for (int series = 0; series < centers.length; series++) {
      double[] coefficients = regressions.get(series).coefficients();
      ownWeights[series] = basis.combineFeatures(coefficients, basis.length);
      // A positive sum is a root above 1 at frequency zero.
      ownWeights[series][basis.length - 1] -= Math.max(0, ArrayMath.sum(ownWeights[series]));
      intercepts[series] +=
          spec.has(MemberSpec.Option.INTERCEPT) ? coefficients[basis.features.size()] : 0;
    }
    return new Member(
        spec.name().toLowerCase(Locale.ROOT),
        adjustment,
        scales,
        new RidgeDynamics(ownWeights, intercepts, basis.createSourceBasis(), effects)
            .stabilize()
            .undoStandardization(centers, scales));
  }

  private void addEffects(List<Integer> block, double[] solution) {
    int size = block.size();
    for (int row = 0; row < solution.length / size; row++) {
      int feature = row / size;
      int source = block.get(row % size);
      double[] values = regressions.get(source).sourceFeatures()[feature];
      double mean = ArrayMath.computeMean(values);
      double deviation = ArrayMath.computeStandardDeviation(values);
      for (int index = 0; index < size; index++) {
        int target = block.get(index);
        double weight = solution[row * size + index];
        if (target == source) {
          regressions.get(target).coefficients()[basis.sourceFeatures[feature]] += weight;
        } else if (Math.abs(weight) * deviation > MIN_CROSS_EFFECT) {
          effects.add(new RidgeDynamics.CrossEffect(feature, source, target, weight));
        } else {
          continue;
        }
        intercepts[target] -= weight * mean;
      }
    }
  }
}
