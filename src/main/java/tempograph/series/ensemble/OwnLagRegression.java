package tempograph.series.ensemble;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import tempograph.compute.Device;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.math.ArrayMath;
import tempograph.parallel.ParallelLoop;
import tempograph.series.data.SeriesColumns;
import tempograph.series.vbnar.CrossProducts;

/** One series' robust regression of its next difference on the features of a {@link LagBasis}. */
final class OwnLagRegression {
  /** Older rows add little to a few coefficients. */
  private static final int MAX_TARGETS = 20_000;

  /** The Huber thresholds: in standard deviations, and for a robust member in scaled MADs. */
  private static final double HUBER_THRESHOLD = 2.5, ROBUST_THRESHOLD = 1.5;

  private static final double MAD_TO_DEVIATION = 1.4826;

  /** The fraction of the standard deviation that keeps a robust threshold above zero. */
  private static final double MIN_ROBUST_THRESHOLD = 0.1;

  /** With recent weights, the log ratio of the last row's weight to the first row's. */
  private static final double TOTAL_DISCOUNT = 2.5;

  /** With recent weights, the decay of the squared differences' moving average, and its share. */
  private static final double VARIANCE_DECAY = 0.9, LOCAL_VARIANCE_SHARE = 0.8;

  private static final int HUBER_ITERATIONS = 3;

  /**
   * What a member keeps of one regression.
   *
   * @param center the levels are standardized as {@code (level - center) / scale}
   * @param residuals times their weights, so 0 for a missing target
   * @param sourceFeatures the values of {@link LagBasis#sourceFeatures}
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Result(
      double center,
      double scale,
      double[] coefficients,
      double[] residuals,
      double[][] sourceFeatures) {}

  private final double center, scale;
  private final List<double[]> features;
  private final MemberSpec spec;
  private final double[] targets;
  private final double[] priorWeights;
  private final double[] weights;
  private double[] coefficients;
  private final double[] residuals;

  /** The cross products of the features and the target, with the prior weights. */
  private double[] priorProducts = {};

  private final int observedCount;

  private OwnLagRegression(SeriesColumns adjusted, int series, LagBasis basis, MemberSpec spec) {
    this.spec = spec;
    double[] values = adjusted.values()[series];
    center = ArrayMath.computeMean(values);
    scale = Member.computeScale(adjusted, series);
    var levels = new double[values.length];
    Arrays.setAll(levels, row -> (values[row] - center) / scale);
    int firstRow = Math.max(basis.firstTarget, levels.length - MAX_TARGETS);
    targets = ArrayMath.computeDifferences(Arrays.copyOfRange(levels, firstRow - 1, levels.length));
    features = basis.computeFeatures(levels, firstRow);
    if (spec.has(MemberSpec.Option.INTERCEPT)) {
      var ones = new double[targets.length];
      Arrays.fill(ones, 1);
      features.add(ones);
    }
    priorWeights = new double[targets.length];
    Arrays.setAll(priorWeights, index -> adjusted.hasDifference(series, firstRow + index) ? 1 : 0);
    observedCount = (int) ArrayMath.sum(priorWeights);
    if (spec.has(MemberSpec.Option.RECENT_WEIGHTS)) {
      applyRecentWeights();
    }
    weights = priorWeights.clone();
    coefficients = new double[features.size()];
    residuals = new double[targets.length];
  }

  /** Fits the series of {@code pool}, each of which shrinks toward their pooled fit. */
  static List<Result> fitPool(
      SeriesColumns adjusted, List<Integer> pool, LagBasis basis, MemberSpec spec, Device device) {
    List<OwnLagRegression> regressions =
        FitTasks.mapFits(pool, series -> new OwnLagRegression(adjusted, series, basis, spec));
    for (int iteration = 0; iteration < HUBER_ITERATIONS; iteration++) {
      Iterator<double[]> products =
          CrossProducts.compute(
                  device, regressions.stream().map(OwnLagRegression::createProductProblem).toList())
              .iterator();
      var moments = new ArrayList<HierarchicalRidge.Moments>();
      regressions.forEach(regression -> moments.add(regression.computeMoments(products.next())));
      var ridge = new HierarchicalRidge(moments, spec.has(MemberSpec.Option.INTERCEPT));
      ParallelLoop.runTasks(
          ParallelLoop.getThreadLimit(),
          moments.size(),
          index -> regressions.get(index).setCoefficients(ridge.solve(moments.get(index))));
    }
    return regressions.stream().map(regression -> regression.createResult(basis)).toList();
  }

  private void applyRecentWeights() {

    double meanSquare = dot(targets, targets) / targets.length + Double.MIN_NORMAL;
    double localVariance = 1;
    for (int row = 0; row < targets.length; row++) {
      priorWeights[row] *=
          Math.exp(TOTAL_DISCOUNT * row / targets.length)
              / (1 + LOCAL_VARIANCE_SHARE * (localVariance - 1));
      localVariance +=
          (1 - VARIANCE_DECAY) * (targets[row] * targets[row] / meanSquare - localVariance);
    }
    double factor = observedCount / (ArrayMath.sum(priorWeights) + Double.MIN_NORMAL);
    Arrays.setAll(priorWeights, row -> factor * priorWeights[row]);
  }

  /**
   * Returns the products for {@link #computeMoments}. After the first iteration these are a
   * downdate, which reads only the few rows that a Huber weight discounts.
   */
  private CrossProducts.Problem createProductProblem() {
    var columns = new ArrayList<>(features);
    columns.add(targets);
    double[] rowWeights = weights.clone();
    if (priorProducts.length > 0) {
      addScaled(-1, priorWeights, rowWeights);
    }
    return new CrossProducts.Problem(columns, columns, rowWeights);
  }

  /** Takes, and may overwrite, the result of {@link #createProductProblem}. */
  private HierarchicalRidge.Moments computeMoments(double[] products) {
    if (priorProducts.length == 0) {
      priorProducts = products;
    } else {
      ArrayMath.addTo(products, priorProducts);
    }
    return HierarchicalRidge.Moments.split(products, features.size(), observedCount);
  }

  /** Sets the coefficients, and updates the residuals and their Huber weights. */
  private void setCoefficients(double[] replacement) {
    coefficients = replacement;
    System.arraycopy(targets, 0, residuals, 0, targets.length);
    for (int feature = 0; feature < coefficients.length; feature++) {
      addScaled(-coefficients[feature], features.get(feature), residuals);
    }
    if (observedCount == 0) {
      return;
    }
    var magnitudes = new double[observedCount];
    for (int row = 0, index = 0; row < residuals.length; row++) {
      if (priorWeights[row] > 0) {
        magnitudes[index++] = Math.abs(residuals[row]);
      }
    }
    double deviation = Math.sqrt(dot(magnitudes, magnitudes) / magnitudes.length);
    double threshold =
        spec.has(MemberSpec.Option.ROBUST)
            ? ROBUST_THRESHOLD * MAD_TO_DEVIATION * ArrayMath.computeQuantile(magnitudes, 0.5)
                + MIN_ROBUST_THRESHOLD * deviation
            : HUBER_THRESHOLD * deviation;
    for (int row = 0; row < weights.length; row++) {
      double magnitude = Math.abs(residuals[row]);
      weights[row] = priorWeights[row] * (magnitude > threshold ? threshold / magnitude : 1);
    }
  }

  private Result createResult(LagBasis basis) {
    var weighted = new double[residuals.length];
    for (int row = 0; row < weighted.length; row++) {
      weighted[row] = residuals[row] * weights[row];
    }
    return new Result(
        center,
        scale,
        coefficients,
        weighted,
        Arrays.stream(basis.sourceFeatures).mapToObj(features::get).toArray(double[][]::new));
  }
}
