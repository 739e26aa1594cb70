package tempograph.series;

/**
 * Diagnostics of a fit.
 *
 * @param rows the panel's row count, including forward-filled rows
 * @param elbo the evidence lower bound of the standardised series
 * @param selected the number of coefficients with an inclusion probability above 0.5
 * @param spectralRadius of the network's companion matrix
 */
public record FitSummary(
    int rows,
    int lags,
    int sweeps,
    boolean converged,
    double elbo,
    long selected,
    double spectralRadius) {

  /** Whether shocks grow without bound. */
  public boolean explosive() {
    return spectralRadius > 1;
  }
}
