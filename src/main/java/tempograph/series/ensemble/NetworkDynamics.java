package tempograph.series.ensemble;

import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tempograph.series.Limits;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.var.StationaryForm;
import tempograph.series.var.VarPredictor;
import tempograph.series.vbnar.Posterior;

/**
 * The VB-NAR fit of the stationary forms, as an autoregression of the adjusted levels. Its
 * regressors are the exogenous columns by lag from 0, and then the lags of any common factor.
 *
 * @param factorWeights by series: the weight of its stationary form in the factor; empty for none
 * @param means by series: the mean stationary value, which predicts a series outside the network
 * @param exogenousLagCount 1 for the current row alone, or 2
 * @param networkSeries the indices of the posterior's series among {@code forms}
 */
@SuppressWarnings("ArrayRecordComponent")
public record NetworkDynamics(
    List<StationaryForm> forms,
    double[] factorWeights,
    double[] means,
    int exogenousLagCount,
    List<Integer> networkSeries,
    @Nullable Posterior posterior)
    implements Dynamics {
  public static final int FACTOR_LAGS = 2;

  public int getFactorLagCount() {
    return factorWeights.length == 0 ? 0 : FACTOR_LAGS;
  }

  @Override
  public int getHistoryLength() {
    return Math.max(posterior == null ? 0 : posterior.lagCount(), FACTOR_LAGS) + Limits.DIFFERENCES;
  }

  @Override
  public PathExtender createExtender() {
    return createExtender(UnaryOperator.identity());
  }

  /** {@code addNoise} maps each conditional mean row of the network to the simulated row. */
  public PathExtender createExtender(UnaryOperator<double[]> addNoise) {
    @Nullable VarPredictor predictor =
        posterior == null ? null : new VarPredictor(posterior.toAutoregression());
    return (window, exogenous, origin) -> {
      int length = getHistoryLength();
      var networkRows = new double[window.length][];
      var factor = new double[networkRows.length];
      for (int row = Limits.DIFFERENCES; row < networkRows.length; row++) {
        double[] stationary = means.clone();
        if (row >= length && predictor != null) {
          double[] regressors =
              createRegressors(
                  exogenous,
                  exogenousLagCount,
                  origin + row - length,
                  factor,
                  getFactorLagCount(),
                  row);
          double[] predicted = addNoise.apply(predictor.predict(networkRows, row, regressors));
          for (int index = 0; index < predicted.length; index++) {
            stationary[networkSeries.get(index)] = predicted[index];
          }
        }
        if (row >= length) {
          window[row] = new double[stationary.length];
        }
        for (int series = 0; series < stationary.length; series++) {
          double carryover = forms.get(series).computeCarryover(series, window, row);
          if (row < length) {
            stationary[series] = window[row][series] - carryover;
          } else {
            window[row][series] = stationary[series] + carryover;
          }
        }
        factor[row] = dot(factorWeights, stationary);
        networkRows[row] = new double[networkSeries.size()];
        Arrays.setAll(networkRows[row], index -> stationary[networkSeries.get(index)]);
      }
    };
  }

  /** Returns the regressors of one row, which has an index in each of the two arrays. */
  static double[] createRegressors(
      double[][] exogenous,
      int exogenousLagCount,
      int exogenousRow,
      double[] factor,
      int factorLagCount,
      int factorRow) {
    var regressors = new double[exogenous.length * exogenousLagCount + factorLagCount];
    int index = 0;
    for (int lag = 0; lag < exogenousLagCount; lag++) {
      for (double[] column : exogenous) {
        regressors[index++] = column[Math.max(0, exogenousRow - lag)];
      }
    }
    for (int lag = 1; lag <= factorLagCount; lag++) {
      regressors[index++] = factor[Math.max(0, factorRow - lag)];
    }
    return regressors;
  }

  /** Returns the network's series with their forms, or nothing if there is no network. */
  public Optional<IntegratedNetwork> toIntegratedNetwork() {
    if (posterior == null) {
      return Optional.empty();
    }
    return Optional.of(
        new IntegratedNetwork(
            posterior.toAutoregression(),
            networkSeries.stream().map(series -> forms.get(series).reindex(networkSeries)).toList(),
            factorWeights.length == 0
                ? factorWeights
                : networkSeries.stream().mapToDouble(series -> factorWeights[series]).toArray(),
            getFactorLagCount()));
  }
}
