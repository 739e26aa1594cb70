package tempograph.series.vbnar;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import tempograph.math.SymmetricDecompositions;
import tempograph.math.VectorMath;
import tempograph.series.var.Coefficients;
import tempograph.series.var.SparseCoefficients;

/**
 * Samples coefficients from a posterior. A group is zero or not as a whole; within one that is not,
 * each coefficient is drawn on its own, with its slab mean and variance. The intercept and the
 * regressors are drawn given the lags' coefficients.
 */
public final class PosteriorSampler {
  /** At this hazard, a group's exclusion probability is below double precision. */
  private static final double MAX_GROUP_HAZARD = 40;

  private final Posterior posterior;
  private final int seriesCount;

  /** The targets of each of a row's groups. The last group, its own entry, lists none. */
  private final int[][] groups;

  /**
   * By row and group, the running sum of {@code -log(1 - inclusion)}. Adding an exponential variate
   * and searching finds the next active group, so inactive groups are skipped.
   */
  private final double[] cumulativeHazards;

  private final double[] noiseCholesky;
  private final double[][] termCovarianceFactor;

  /** By row and term: the change in each term's coefficient per unit of that lag coefficient. */
  private final double[][] termAdjustments;

  /** By target and term: the means if every lag's coefficient were zero. */
  private final double[][] baseTerms;

  public PosteriorSampler(Posterior posterior) {
    this.posterior = posterior;
    seriesCount = posterior.seriesCount();
    groups = new int[posterior.segments().size() + 1][0];
    for (int index = 0; index < groups.length - 1; index++) {
      groups[index] = posterior.segments().get(index).stream().mapToInt(each -> each).toArray();
    }
    int rowCount = posterior.lagCount() * seriesCount;
    cumulativeHazards = new double[rowCount * groups.length];
    double sum = 0;
    for (int index = 0; index < cumulativeHazards.length; index++) {
      sum +=
          Math.min(
              MAX_GROUP_HAZARD,
              -Math.log1p(-getInclusionProbability(index / groups.length, index % groups.length)));
      cumulativeHazards[index] = sum;
    }
    Posterior.Terms terms = posterior.terms();
    noiseCholesky = SymmetricDecompositions.computeCholesky(posterior.noise(), seriesCount);
    termCovarianceFactor = VectorMath.splitColumns(terms.covarianceFactor(), terms.count());
    termAdjustments =
        VectorMath.splitColumns(
            Arrays.stream(terms.leverage()).map(each -> -each).toArray(), rowCount);
    baseTerms = VectorMath.splitColumns(terms.mean(), seriesCount);
    for (int row = 0; row < rowCount; row++) {
      for (int target = 0; target < seriesCount; target++) {
        VectorMath.addScaled(
            -posterior.mean()[row * seriesCount + target], termAdjustments[row], baseTerms[target]);
      }
    }
  }

  private double getInclusionProbability(int row, int group) {
    int source = row % seriesCount;
    int[] members = groups[group];
    if (members.length == 0) {
      return posterior.inclusion()[row * seriesCount + source];
    }
    int member = members[0] == source ? members[members.length - 1] : members[0];
    return member == source ? 0 : posterior.inclusion()[row * seriesCount + member];
  }

  public Coefficients sample(RandomGenerator random) {
    var lagged = new SparseCoefficients(seriesCount);
    for (int index = sampleNextActiveGroup(0, random);
        index < cumulativeHazards.length;
        index = sampleNextActiveGroup(index + 1, random)) {
      int row = index / groups.length;
      int source = row % seriesCount;
      int[] members = groups[index % groups.length];
      if (members.length == 0) {
        lagged.add(row, source, sampleSlab(row * seriesCount + source, random));
      }
      for (int target : members) {
        if (target != source) {
          lagged.add(row, target, sampleSlab(row * seriesCount + target, random));
        }
      }
    }
    return new Coefficients(lagged, sampleTerms(lagged, random));
  }

  /** The first active group from {@code first} on, or the number of groups if there is none. */
  private int sampleNextActiveGroup(int first, RandomGenerator random) {
    double targetHazard =
        (first == 0 ? 0 : cumulativeHazards[first - 1]) + random.nextExponential();
    int searchResult =
        Arrays.binarySearch(cumulativeHazards, first, cumulativeHazards.length, targetHazard);
    return searchResult >= 0 ? searchResult : -searchResult - 1;
  }

  private double sampleSlab(int index, RandomGenerator random) {
    return posterior.slabMean()[index]
        + Math.sqrt(posterior.slabVariance()[index]) * random.nextGaussian();
  }

  private double[][] sampleTerms(SparseCoefficients lagged, RandomGenerator random) {
    int termCount = termCovarianceFactor.length;
    var shocks = new double[seriesCount][termCount];
    for (int term = 0; term < termCount; term++) {
      double[] shock = SymmetricDecompositions.sampleNormal(noiseCholesky, seriesCount, random);
      for (int target = 0; target < seriesCount; target++) {
        shocks[target][term] = shock[target];
      }
    }
    int[] termIndices = IntStream.range(0, termCount).toArray();
    var terms = new double[seriesCount][];
    for (int target = 0; target < seriesCount; target++) {
      terms[target] = baseTerms[target].clone();
      lagged.addTo(target, termAdjustments, 0, terms[target]);
      VectorMath.addRows(
          shocks[target], termIndices, termCount, termCovarianceFactor, 0, terms[target]);
    }
    return terms;
  }
}
