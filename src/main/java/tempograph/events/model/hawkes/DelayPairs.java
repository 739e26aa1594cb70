package tempograph.events.model.hawkes;

import java.util.Optional;

/**
 * The exact delays from one source's events to a target's, within some range.
 *
 * @param rows the target's row of each pair, in ascending order
 * @param rowCount the number of the target's rows
 */
@SuppressWarnings("ArrayRecordComponent") // Never modified or compared.
record DelayPairs(int[] rows, double[] logDelays, int rowCount) {
  private static final int EM_STEP_COUNT = 6;

  /** Keeps the density finite where delays are equal. */
  private static final double MIN_LOG_DEVIATION = 1e-4;

  /** Fewer offspring could coincide by chance in a very narrow peak. */
  private static final double MIN_OFFSPRING_COUNT = 10;

  /** By row, the rate if each source event has one offspring with the delays of {@code peak}. */
  double[] computeRates(ExactPeak peak) {
    var rates = new double[rowCount];
    for (int pair = 0; pair < rows.length; pair++) {
      rates[rows[pair]] += peak.computeDensity(logDelays[pair]);
    }
    return rates;
  }

  /**
   * Fits a peak and its weight by EM, beside the fixed {@code rates} of all other terms. It is
   * empty if too few events are attributed to the peak.
   */
  Optional<ExactPeak> fitPeak(
      ExactPeak initial, double initialWeight, double exposure, double[] rates) {
    ExactPeak peak = initial;
    double weight = initialWeight;
    var terms = new double[rows.length];
    for (int step = 0; step < EM_STEP_COUNT; step++) {
      double count = 0;
      double sum = 0;
      double squareSum = 0;
      for (int first = 0, end; first < rows.length; first = end) {
        double rate = rates[rows[first]];
        for (end = first; end < rows.length && rows[end] == rows[first]; end++) {
          terms[end] = weight * peak.computeDensity(logDelays[end]);
          rate += terms[end];
        }
        for (int pair = first; pair < end; pair++) {
          double share = terms[pair] / rate;
          double offset = logDelays[pair] - peak.logMedian();
          count += share;
          sum += share * offset;
          squareSum += share * offset * offset;
        }
      }
      if (!(count >= MIN_OFFSPRING_COUNT)) {
        return Optional.empty();
      }
      double mean = sum / count;
      double deviation = Math.sqrt(Math.max(squareSum / count - mean * mean, 0));
      peak = new ExactPeak(peak.logMedian() + mean, Math.max(deviation, MIN_LOG_DEVIATION));
      weight = count / exposure;
    }
    return Optional.of(peak);
  }
}
