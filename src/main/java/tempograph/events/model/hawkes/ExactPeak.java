package tempograph.events.model.hawkes;

import tempograph.math.NormalTable;

/**
 * A log-normal delay distribution that is evaluated at exact delays, and not by bin. A timer's
 * delay varies far less than a bin's width. Only exact delays then distinguish its source from that
 * source's parent or from a sibling.
 */
record ExactPeak(double logMedian, double logDeviation) {
  /** The density is taken as 0 beyond this many standard deviations. */
  private static final double MAX_DEVIATIONS = 4;

  double getMinDelay() {
    return Math.exp(logMedian - MAX_DEVIATIONS * logDeviation);
  }

  double getMaxDelay() {
    return Math.exp(logMedian + MAX_DEVIATIONS * logDeviation);
  }

  double computeDensity(double logDelay) {
    return NormalTable.DENSITY.evaluate(standardize(logDelay)) * Math.exp(-logDelay) / logDeviation;
  }

  /** The shape with this peak, whose profile is the projection on the bins of {@code basis}. */
  DelayShape toShape(TimeBasis basis) {
    var weights = new double[basis.findBin(getMaxDelay()) + 1];
    for (int bin = basis.findBin(getMinDelay()); bin < weights.length; bin++) {
      weights[bin] =
          computeSurvival(basis.getBinStart(bin)) - computeSurvival(basis.getBinStart(bin + 1));
    }
    return DelayShape.of(basis, DelayProfile.of(new double[basis.decays().length], weights))
        .withPeak(this);
  }

  private double computeSurvival(double delay) {
    return NormalTable.TAIL.evaluate(standardize(Math.log(delay)));
  }

  private double standardize(double logDelay) {
    return (logDelay - logMedian) / logDeviation;
  }
}
