package tempograph.events.model;

/** The distribution of the delay from a parent to its offspring, in the unit of the sequences. */
@FunctionalInterface
public interface DelayDistribution {
  /** The probability of a delay of at most {@code delay}. It rises from 0 to 1. */
  double computeCdf(double delay);

  /** The delay at which the CDF reaches {@code probability}, by bisection of its logarithm. */
  default double computeQuantile(double probability) {
    double low = -50;
    double high = 50;
    while (high - low > 1e-7) {
      double middle = (low + high) / 2;
      if (computeCdf(Math.exp(middle)) < probability) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return Math.exp(high);
  }
}
