package tempograph.series.ensemble;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.math.ArrayMath;
import tempograph.series.data.SeriesColumns;

/** Rolling-origin forecasts of the last training rows, by members that were fitted without them. */
final class Validation {
  private static final int MAX_ORIGINS = 64;
  private static final double GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

  /** A member's weight is proportional to its mean squared error to the minus this power. */
  private static final double SHARPNESS = 3;

  /** A smaller weight becomes 0, and its member is not stored. */
  private static final double MIN_WEIGHT = 0.01;

  private final List<Member> members;
  private final SeriesColumns data;
  private final int firstRow;
  private final int stepCount;
  private final int[] origins;

  /** By member, series and step. */
  private final List<double[][]> squaredErrors;

  /** {@code members} were fitted on the rows of {@code data} before {@code firstRow}. */
  Validation(List<Member> members, SeriesColumns data, int firstRow, int stepCount) {
    this.members = members;
    this.data = data;
    this.firstRow = firstRow;
    this.stepCount = stepCount;
    int candidateCount = data.getRowCount() - stepCount - firstRow + 1;
    // A regular stride could alias with a season.
    origins =
        candidateCount <= MAX_ORIGINS
            ? IntStream.range(firstRow, firstRow + candidateCount).toArray()
            : IntStream.range(0, MAX_ORIGINS)
                .map(i -> firstRow + (int) (i * GOLDEN_RATIO % 1 * candidateCount))
                .sorted()
                .distinct()
                .toArray();
    squaredErrors = FitTasks.mapFits(members, this::sumSquaredErrors);
  }

  private double[][] sumSquaredErrors(Member member) {
    double[][][] forecasts = new MemberForecaster(member, data).predict(origins, stepCount);
    var sums = new double[forecasts.length][stepCount];
    for (int series = 0; series < sums.length; series++) {
      for (int step = 0; step < stepCount; step++) {
        for (int index = 0; index < origins.length; index++) {
          int row = origins[index] + step;
          double error = data.values()[series][row] - forecasts[series][step][index];
          sums[series][step] += data.missing()[series][row] ? 0 : error * error;
        }
      }
    }
    return sums;
  }

  /** Returns each member's log error over the first steps, as a mean over series and steps. */
  private double[] computeLogErrors(int scoredStepCount) {
    var logErrors = new double[members.size()];
    int termCount = 0;
    for (int series = 0; series < data.getSeriesCount(); series++) {
      for (int step = 0; step < scoredStepCount; step++) {
        var errors = new double[logErrors.length];
        for (int member = 0; member < errors.length; member++) {
          double sum = squaredErrors.get(member)[series][step];
          errors[member] = Math.log(Double.isFinite(sum) ? sum : Double.MAX_VALUE);
        }
        if (Arrays.stream(errors).allMatch(Double::isFinite)) {
          ArrayMath.addTo(logErrors, errors);
          termCount++;
        }
      }
    }
    for (int member = 0; member < logErrors.length; member++) {
      logErrors[member] /= Math.max(1, termCount);
    }
    return logErrors;
  }

  /** Whether the network has the lowest one-step error of all members. */
  boolean isNetworkBest() {
    double[] logErrors = computeLogErrors(1);
    return Arrays.stream(logErrors).allMatch(error -> logErrors[0] <= error);
  }

  /** Returns the members' weights: {@code priorWeights}, tilted toward the lower errors. */
  double[] computeWeights(double[] priorWeights) {
    double[] weights = computeLogErrors(stepCount);
    Arrays.setAll(weights, member -> Math.log(priorWeights[member]) - SHARPNESS * weights[member]);
    ArrayMath.applySoftmax(weights);
    Arrays.setAll(
        weights,
        member ->
            weights[member] < MIN_WEIGHT ? Double.NEGATIVE_INFINITY : Math.log(weights[member]));
    ArrayMath.applySoftmax(weights);
    return weights;
  }

  /** Returns the distribution of the errors that the members have with {@code weights}. */
  Calibration calibrate(double[] weights) {
    var forecaster = new CombinedForecaster(new Combination(members, weights), data);
    Ensemble.Prediction prediction =
        NoiseModel.estimate(forecaster, firstRow).predict(forecaster, origins, stepCount);
    double[][][] centers = prediction.centers();
    var magnitudes = new double[stepCount][];
    for (int step = 0; step < stepCount; step++) {
      DoubleStream.Builder scores = DoubleStream.builder();
      for (int series = 0; series < centers.length; series++) {
        for (int index = 0; index < origins.length; index++) {
          scores.add(
              forecaster.computeError(series, origins[index] + step, centers[series][step][index])
                  / prediction.deviations()[series][step][index]);
        }
      }
      magnitudes[step] = scores.build().filter(Double::isFinite).map(Math::abs).toArray();
    }
    return Calibration.estimate(magnitudes, data.getRowCount() - firstRow, centers.length);
  }
}
