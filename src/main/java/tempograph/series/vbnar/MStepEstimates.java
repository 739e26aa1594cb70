package tempograph.series.vbnar;

import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.VariationalKernels;
import tempograph.series.vbnar.Posterior.Prior;

/** The scalar results of an M step, between standardised series. The noise is on the device. */
record MStepEstimates(Prior prior, double elbo) {
  /** The slab's prior is one pseudo-observation of a coefficient with this squared value. */
  static final double PRIOR_SLAB_VARIANCE = 0.1;

  /** At this ratio of series to rows, the prior makes the noise covariance effectively diagonal. */
  private static final double MAX_SERIES_PER_ROW = 4;

  static MStepEstimates createInitial(PermutedProblem permuted) {
    Posterior warmStart = permuted.problem.warmStart();
    return new MStepEstimates(
        warmStart == null ? new Prior(PRIOR_SLAB_VARIANCE, 0.5, 0.01) : warmStart.prior(),
        Double.NEGATIVE_INFINITY);
  }

  /** The {@code prior} argument of {@link VariationalKernels#updateNoise}. */
  static double[] computeNoisePrior(PermutedProblem permuted) {
    int seriesCount = permuted.columns.length;
    double priorRows = countPriorRows(seriesCount, permuted.regressors.degreesOfFreedom);
    double[] prior = new double[seriesCount + 1];
    for (int series = 0; series < seriesCount; series++) {
      prior[series] = priorRows * permuted.columns[series].residualVariance;
    }
    prior[seriesCount] = permuted.regressors.degreesOfFreedom + priorRows;
    return prior;
  }

  /**
   * The scalar part of the M step.
   *
   * @param logDeterminant of the updated noise covariance
   * @param sums see {@link CoordinateUpdateBuffers#sums}
   */
  static MStepEstimates compute(
      PermutedProblem permuted, ProblemShape shape, double logDeterminant, double[] sums) {
    int seriesCount = shape.getSeriesCount();
    double degreesOfFreedom = permuted.regressors.degreesOfFreedom;
    double priorRows = countPriorRows(seriesCount, degreesOfFreedom);
    double activeOwnCount = sums[CoordinateUpdateBuffers.OWN_ACTIVE];
    double activeCrossCount = sums[CoordinateUpdateBuffers.CROSS_ACTIVE];
    double activeCoefficientCount = sums[CoordinateUpdateBuffers.SIZE];
    Prior prior =
        new Prior(
            (sums[CoordinateUpdateBuffers.SQUARES] + PRIOR_SLAB_VARIANCE)
                / (activeCoefficientCount + 1),
            (activeOwnCount + 1) / (shape.getRowCount() + 2),
            (activeCrossCount + 1) / (shape.countCrossGroups() + 2));
    double elbo =
        -(degreesOfFreedom + priorRows) * (logDeterminant + seriesCount) / 2
            - degreesOfFreedom * seriesCount * Math.log(2 * Math.PI) / 2
            - ((activeCoefficientCount + 1) * Math.log(prior.slab()) + 1) / 2
            + sums[CoordinateUpdateBuffers.ENTROPY]
            + computeRateTerm(prior.ownRate(), activeOwnCount, shape.getRowCount())
            + computeRateTerm(prior.crossRate(), activeCrossCount, shape.countCrossGroups());
    return new MStepEstimates(prior, elbo);
  }

  /**
   * Returns the pseudo-observation count of the Wishart prior: one row per series, and more if
   * series outnumber rows. An unconstrained covariance could then absorb any effect, even that of a
   * series' own lags.
   */
  private static double countPriorRows(int seriesCount, double degreesOfFreedom) {
    double seriesPerRow = Math.clamp(seriesCount / degreesOfFreedom, 1, MAX_SERIES_PER_ROW);
    return seriesCount * seriesPerRow * seriesPerRow;
  }

  /** An inclusion rate's prior is one active and one inactive pseudo-observation. */
  private static double computeRateTerm(double rate, double activeCount, long groupCount) {
    return (activeCount + 1) * Math.log(rate) + (groupCount - activeCount + 1) * Math.log1p(-rate);
  }
}
