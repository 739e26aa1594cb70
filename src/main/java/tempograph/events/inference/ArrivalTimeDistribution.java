package tempograph.events.inference;

/**
 * The wait for an event in the current window or a later one. Later windows are taken as
 * independent and alike, so their probabilities form a geometric series.
 *
 * @param currentWindow the CDF within the current window
 * @param survival the probability that the wait exceeds the current window
 * @param laterWindow as {@code currentWindow}, from a later window's start, given that the wait
 *     reaches it
 * @param terminationProbability the probability that the wait then ends in that window, with this
 *     outcome or another
 * @param untilNextWindow the wait until the next window opens
 * @param length of a window
 */
record ArrivalTimeDistribution(
    PiecewiseLinearFunction currentWindow,
    double survival,
    PiecewiseLinearFunction laterWindow,
    double terminationProbability,
    double untilNextWindow,
    double length) {
  /** The probability that the event occurs at all. */
  double getProbability() {
    return currentWindow.getTotal() + survival * sumLaterWindows(Double.POSITIVE_INFINITY);
  }

  double getCumulativeProbability(double wait) {
    if (wait <= untilNextWindow) {
      return currentWindow.evaluate(wait);
    }
    double fullWindowCount = Math.floor((wait - untilNextWindow) / length);
    double inLast =
        computeSurvival(fullWindowCount)
            * laterWindow.evaluate(wait - untilNextWindow - fullWindowCount * length);
    return currentWindow.getTotal() + survival * (sumLaterWindows(fullWindowCount) + inLast);
  }

  /** The wait at which the CDF reaches {@code probability}, or infinity if it never does. */
  double getQuantile(double probability) {
    if (probability > 0 && probability <= currentWindow.getTotal()) {
      return currentWindow.invert(probability);
    }
    if (!(probability > 0 && probability < getProbability())) {
      return Double.POSITIVE_INFINITY;
    }
    double rest = (probability - currentWindow.getTotal()) / survival;
    double fullWindowCount =
        Math.floor(
            Math.log1p(-rest * terminationProbability / laterWindow.getTotal())
                / Math.log1p(-terminationProbability));
    double inLast = (rest - sumLaterWindows(fullWindowCount)) / computeSurvival(fullWindowCount);
    return untilNextWindow + fullWindowCount * length + laterWindow.invert(inLast);
  }

  private double sumLaterWindows(double windowCount) {
    return terminationProbability > 0 && windowCount > 0
        ? laterWindow.getTotal()
            / terminationProbability
            * -Math.expm1(windowCount * Math.log1p(-terminationProbability))
        : 0;
  }

  private double computeSurvival(double windowCount) {
    return windowCount > 0 ? Math.exp(windowCount * Math.log1p(-terminationProbability)) : 1;
  }
}
