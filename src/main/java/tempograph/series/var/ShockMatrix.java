package tempograph.series.var;

import java.util.Arrays;
import tempograph.math.SymmetricDecompositions;

/**
 * Impact matrices: the response at horizon 0 to a shock to each series, indexed by target and
 * source.
 */
public final class ShockMatrix {
  private ShockMatrix() {}

  /** A shock of {@code sizes[source]} to the source alone. */
  public static double[][] createDiagonal(double[] sizes) {
    var shocks = new double[sizes.length][sizes.length];
    for (int source = 0; source < shocks.length; source++) {
      shocks[source][source] = sizes[source];
    }
    return shocks;
  }

  /**
   * One standard deviation, with the conditional mean of the other series' noise (Pesaran and Shin
   * 1998).
   */
  public static double[][] createGeneralized(Autoregression model) {
    double[] deviations = model.computeNoiseDeviations();
    var shocks = new double[model.seriesCount()][model.seriesCount()];
    for (int i = 0; i < shocks.length; i++) {
      int target = i;
      Arrays.setAll(shocks[i], source -> model.getCovariance(source, target) / deviations[source]);
    }
    return shocks;
  }

  /** Independent shocks that together have the noise's covariance: its Cholesky factor. */
  public static double[][] createOrthogonal(Autoregression model) {
    int seriesCount = model.seriesCount();
    if (seriesCount == 1) {
      // An exactly predictable series has zero variance, which the Cholesky factorization rejects.
      return new double[][] {model.computeNoiseDeviations()};
    }
    double[] choleskyFactor = SymmetricDecompositions.computeCholesky(model.noise(), seriesCount);
    var shocks = new double[seriesCount][];
    Arrays.setAll(
        shocks,
        target ->
            Arrays.copyOfRange(choleskyFactor, target * seriesCount, (target + 1) * seriesCount));
    return shocks;
  }

  /**
   * The generalised decomposition of the forecast variance over {@code stepCount} steps: by target
   * and source, in percent.
   */
  public static double[][] decomposeVariance(IntegratedNetwork network, int stepCount) {
    Autoregression model = network.model();
    var responses = new ImpulseResponseIterator(network, createGeneralized(model));
    var shares = new double[model.seriesCount()][model.seriesCount()];
    for (int step = 0; step < stepCount; step++) {
      responses.next();
      for (int target = 0; target < shares.length; target++) {
        double[] response = responses.getDifferenced(target);
        for (int source = 0; source < shares.length; source++) {
          shares[target][source] += response[source] * response[source];
        }
      }
    }
    for (double[] row : shares) {
      double sum = Arrays.stream(row).sum();
      Arrays.setAll(row, source -> 100 * row[source] / sum);
    }
    return shares;
  }
}
