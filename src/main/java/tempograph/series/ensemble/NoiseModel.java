package tempograph.series.ensemble;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import java.util.List;

/**
 * The size of a combination's forecast errors on the transformed scale, before calibration.
 *
 * @param deviations by series: the root mean square of the one-step errors in the training rows
 * @param shocks by shock and series: the latest of those errors, in units of the network's {@link
 *     Member#scales}. The responses to them give the growth of the variance with the horizon
 * @param rowCount the number of training rows, which sets the uncertainty of the intercepts
 * @param correctsBias whether recent errors of one sign shift the forecast and widen its intervals.
 *     It is false for a model file of version 2
 */
@SuppressWarnings("ArrayRecordComponent")
public record NoiseModel(
    double[] deviations, double[][] shocks, int rowCount, boolean correctsBias) {

  /** Earlier rows have too little history for a one-step error. */
  private static final int FIRST_ERROR_ROW = 4;

  private static final int MAX_ERROR_ROWS = 160;
  private static final int MAX_SHOCKS = 16;
  private static final double MIN_SHOCK_SIZE = 1e-3;

  /** The multiples of a recent bias that are added to the forecast, and to its deviation. */
  private static final double BIAS_SHIFT = 1.0 / 3, BIAS_DEVIATION = 1.5;

  /** The decay of a bias per step, which bounds its effect on a long forecast. */
  private static final double BIAS_DECAY = 0.98;

  /** The members share their data, so their spread understates the uncertainty of the model. */
  private static final double DISAGREEMENT_FACTOR = 1.5;

  /** Estimates the model from the in-sample errors before {@code rowCount}. */
  static NoiseModel estimate(CombinedForecaster forecaster, int rowCount) {
    double[][] errors =
        forecaster.computeOneStepErrors(
            Math.max(FIRST_ERROR_ROW, rowCount - MAX_ERROR_ROWS), rowCount);
    var deviations = new double[errors.length];
    var shocks = new double[Math.min(MAX_SHOCKS, errors[0].length)][errors.length];
    for (int series = 0; series < errors.length; series++) {
      double[] observed = Arrays.stream(errors[series]).filter(Double::isFinite).toArray();
      deviations[series] = Math.sqrt(dot(observed, observed) / Math.max(1, observed.length));
      // Clipping keeps one large error from dominating the others.
      double limit = 2 * deviations[series];
      double[] latest =
          Arrays.stream(
                  errors[series], errors[series].length - shocks.length, errors[series].length)
              .map(error -> Double.isFinite(error) ? Math.clamp(error, -limit, limit) : limit)
              .toArray();
      double magnitude = Math.sqrt(dot(latest, latest) / latest.length);
      double size = Math.max(deviations[series] / forecaster.scales[series], MIN_SHOCK_SIZE);
      for (int shock = 0; shock < shocks.length; shock++) {
        shocks[shock][series] = size * (magnitude > 0 ? latest[shock] / magnitude : 1);
      }
    }
    return new NoiseModel(deviations, shocks, rowCount, true);
  }

  /**
   * Forecasts from the sorted {@code origins}. The variance is that of the noise, plus a multiple
   * of that between the members, plus that of any recent bias. A bias follows a level shift or a
   * new trend, to which a mean-reverting member does not adapt.
   */
  Ensemble.Prediction predict(CombinedForecaster forecaster, int[] origins, int stepCount) {
    int endRow = origins[origins.length - 1];
    int firstRow = Math.min(endRow, Math.max(FIRST_ERROR_ROW, origins[0] - RecentErrors.ROW_COUNT));
    double[][] errors = forecaster.computeOneStepErrors(firstRow, endRow);
    double[][][] responses = forecaster.computeResponses(shocks, stepCount);
    Ensemble.Prediction prediction = forecaster.predict(origins, stepCount);
    List<RecentErrors> recent =
        Arrays.stream(origins)
            .mapToObj(origin ->
                RecentErrors.summarize(errors, Math.max(0, origin - firstRow), deviations))
            .toList();
    for (int series = 0; series < deviations.length; series++) {
      double[] growth = computeGrowth(responses, series, stepCount);
      double[] biasEffects =
          correctsBias ? computeBiasEffects(responses, series, stepCount) : new double[stepCount];
      for (int step = 0; step < stepCount; step++) {
        double[] result = prediction.deviations()[series][step];
        for (int index = 0; index < result.length; index++) {
          double bias = biasEffects[step] * recent.get(index).biases()[series];
          double noise = growth[step] * recent.get(index).deviations()[series];
          prediction.centers()[series][step][index] += BIAS_SHIFT * bias;
          result[index] =
              Math.hypot(
                  Math.hypot(noise, DISAGREEMENT_FACTOR * result[index]), BIAS_DEVIATION * bias);
        }
      }
    }
    return prediction;
  }

  /** Returns each step's response to a decaying bias of 1 in the series' one-step errors. */
  private static double[] computeBiasEffects(double[][][] responses, int series, int stepCount) {
    var effects = new double[stepCount];
    for (double[][] response : responses) {
      addScaled(response[series][0], response[series], effects);
    }
    double shockSquares = effects[0];
    for (int step = 0; step < stepCount; step++) {
      effects[step] =
          effects[step] / shockSquares + (step == 0 ? 0 : BIAS_DECAY * effects[step - 1]);
    }
    return effects;
  }

  /** Returns each step's standard deviation in units of the one-step noise. */
  private double[] computeGrowth(double[][][] responses, int series, int stepCount) {
    var growth = new double[stepCount];
    double shockSquares = 0;
    for (double[][] response : responses) {
      shockSquares += response[series][0] * response[series][0];
      double squares = 0;
      double sum = 0;
      for (int step = 0; step < stepCount; step++) {
        squares += response[series][step] * response[series][step];
        sum += response[series][step];
        growth[step] += squares + sum * sum / rowCount;
      }
    }
    for (int step = 0; step < stepCount; step++) {
      growth[step] = Math.sqrt(growth[step] / shockSquares);
    }
    return growth;
  }
}
