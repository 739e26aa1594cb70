package tempograph.series.vbnar;

/**
 * The stopping criteria and the update order of a fit.
 *
 * @param maxSweeps the iteration limit
 * @param tolerance a fit has converged when a sweep gains less ELBO than this per predicted value
 * @param sortsSeries whether the series are sorted, or taken as their segments list them
 */
record ConvergenceSettings(int maxSweeps, double tolerance, boolean sortsSeries) {
  static final ConvergenceSettings DEFAULT = new ConvergenceSettings(500, 1e-7, true);
  static final ConvergenceSettings COARSE = new ConvergenceSettings(500, 1e-4, true);
}
