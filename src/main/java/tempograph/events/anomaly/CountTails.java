package tempograph.events.anomaly;

/**
 * Scores of a count: minus the log of the Chernoff bound on its tail probability. The mean is
 * uncertain, with a gamma distribution of shape {@code meanShape}.
 */
final class CountTails {
  private CountTails() {}

  /**
   * For the generalized Poisson distribution: the total size of a Poisson number of branching
   * clusters, as in a Hawkes process. The uncertain mean is profiled out.
   */
  static double scoreClustered(double count, double mean, double meanShape, double branchingRatio) {
    double priorClusters = mean * (1 - branchingRatio);
    double offspring = branchingRatio * count;
    double quadratic = 1 + meanShape / priorClusters;
    double linear = quadratic * offspring - count - meanShape;
    double root = Math.sqrt(linear * linear + 4 * quadratic * meanShape * offspring);
    double clusters =
        linear > 0
            ? 2 * meanShape * offspring / (root + linear)
            : (root - linear) / (2 * quadratic);
    return computeDivergence(count, clusters + offspring)
        + computeDivergence(meanShape, meanShape * clusters / priorClusters);
  }

  /** For a count below the mean. It is binomial where the variance is below the mean. */
  static double scoreDeficit(double count, double mean, double meanShape, double fanoFactor) {
    if (fanoFactor >= 1) {
      return scoreClustered(count, mean, meanShape, Dispersion.toBranchingRatio(fanoFactor));
    }
    double totalFanoFactor = fanoFactor + mean / meanShape;
    if (totalFanoFactor >= 1) {
      return scoreClustered(count, mean, mean / Math.max(totalFanoFactor - 1, 1e-6), 0);
    }
    double trialCount = mean / (1 - totalFanoFactor);
    return computeDivergence(count, mean)
        + computeDivergence(trialCount - count, trialCount - mean);
  }

  /** The Kullback-Leibler divergence between the Poisson distributions with these means. */
  private static double computeDivergence(double count, double mean) {
    return count == 0 ? mean : count * Math.log(count / mean) - count + mean;
  }
}
