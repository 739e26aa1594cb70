package tempograph.series.vbnar;

import static tempograph.series.vbnar.FitProblem.require;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.series.var.Autoregression;

/**
 * A fitted network autoregression, in the units and the column order of its {@link FitProblem}.
 * Matrices are flat and row-major. Those of coefficients are indexed by {@link #getIndex}.
 *
 * @param mean the expected coefficients: {@code inclusion} times {@code slabMean}
 * @param inclusion the probability that a coefficient's group is not zero
 * @param edgeProbabilities what a graph reports: {@code inclusion}, or its {@link
 *     CollapsedInclusion}
 * @param slabMean a coefficient's mean, given that its group is not zero
 * @param slabVariance its variance, given the same
 * @param noise the covariance of the noise, series by series
 */
@SuppressWarnings("ArrayRecordComponent")
public record Posterior(
    int seriesCount,
    int lagCount,
    List<List<Integer>> segments,
    double[] mean,
    double[] inclusion,
    double[] edgeProbabilities,
    double[] slabMean,
    double[] slabVariance,
    Terms terms,
    double[] noise,
    Prior prior,
    Convergence convergence) {
  /** A coefficient is selected if its probability exceeds this. */
  public static final double SELECTION_THRESHOLD = 0.5;

  /**
   * The terms that are always in the model. Term 0 is the intercept, and the regressors follow.
   *
   * @param mean term by target: the expected coefficients
   * @param leverage term by {@code (lag - 1) * series + source}: how far a term's coefficient falls
   *     when that lag's coefficient for the same target rises by one
   * @param covarianceFactor term by term. Given the lags' coefficients, those of one target's terms
   *     have the covariance {@code covarianceFactor covarianceFactor'} times that target's noise
   *     variance
   */
  public record Terms(int count, double[] mean, double[] leverage, double[] covarianceFactor) {}

  /**
   * The prior that was learned.
   *
   * @param slab the variance of a coefficient that is not zero, between standardised series
   * @param ownRate the fraction of a series' own lags that are not zero
   * @param crossRate the same fraction of the other groups
   */
  public record Prior(double slab, double ownRate, double crossRate) {}

  /**
   * The final state of the optimization.
   *
   * @param elbo the evidence lower bound of the standardised series
   */
  public record Convergence(double elbo, int sweepCount, boolean converged) {}

  /**
   * Validates the dimensions and the segments.
   *
   * @throws IllegalArgumentException if they are inconsistent
   */
  public Posterior {
    segments = segments.stream().map(List::copyOf).toList();
    long rowCount = (long) lagCount * seriesCount;
    require(
        seriesCount > 0 && lagCount > 0 && terms.count > 0,
        "A fit has series, lags and an intercept");
    for (double[] values : List.of(mean, inclusion, edgeProbabilities, slabMean, slabVariance)) {
      require(
          values.length == rowCount * seriesCount,
          "The coefficients do not match the series and lags");
    }
    require(isPartition(segments, seriesCount), "The segments must hold each series once");
    require(
        noise.length == (long) seriesCount * seriesCount, "The noise does not match the series");
    require(
        terms.mean.length == (long) terms.count * seriesCount
            && terms.leverage.length == terms.count * rowCount
            && terms.covarianceFactor.length == (long) terms.count * terms.count,
        "The intercepts and regressors do not match the series and lags");
  }

  /**
   * Returns the flat index of the coefficient from {@code source} to {@code target} at the
   * one-based {@code lag}.
   */
  public int getIndex(int lag, int source, int target) {
    return ((lag - 1) * seriesCount + source) * seriesCount + target;
  }

  Posterior withEdgeProbabilities(double[] replacement) {
    return new Posterior(
        seriesCount,
        lagCount,
        segments,
        mean,
        inclusion,
        replacement,
        slabMean,
        slabVariance,
        terms,
        noise,
        prior,
        convergence);
  }

  /** Returns the autoregression with the expected coefficients. */
  public Autoregression toAutoregression() {
    return new Autoregression(seriesCount, mean, terms.mean, noise);
  }

  static boolean isPartition(List<List<Integer>> segments, int seriesCount) {
    int[] members =
        segments.stream().flatMap(List::stream).mapToInt(each -> each).sorted().toArray();
    return segments.stream().noneMatch(List::isEmpty)
        && Arrays.equals(members, IntStream.range(0, seriesCount).toArray());
  }
}
