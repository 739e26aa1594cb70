package tempograph.series.ensemble;

import static tempograph.math.VectorMath.addScaled;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.series.data.SeriesColumns;
import tempograph.series.transform.PowerTransform;

/** Runs the members of a combination on a table, and averages their results. */
final class CombinedForecaster {
  /** The network's {@link Member#scales}, which are on the transformed scale. */
  final double[] scales;

  private final SeriesColumns data;
  private final List<PowerTransform> transforms;
  private final double[] weights;
  private final List<MemberForecaster> members;

  CombinedForecaster(Combination combination, SeriesColumns data) {
    this.data = data;
    scales = combination.getNetworkMember().scales();
    transforms = combination.getTransforms();
    int[] active =
        IntStream.range(0, combination.weights().length)
            .filter(index -> combination.weights()[index] > 0)
            .toArray();
    weights = Arrays.stream(active).mapToDouble(index -> combination.weights()[index]).toArray();
    members =
        FitTasks.mapFits(
            active.length,
            index -> new MemberForecaster(combination.members().get(active[index]), data));
  }

  /**
   * Returns the weighted mean of the members' transformed forecasts, and their weighted standard
   * deviation, by series, step and index in {@code origins}.
   */
  Ensemble.Prediction predict(int[] origins, int stepCount) {
    List<double[][][]> forecasts =
        FitTasks.mapFits(members, member -> transform(member.predict(origins, stepCount)));
    double[][][] centers = average(forecasts);
    var deviations = new double[centers.length][stepCount][origins.length];
    for (int series = 0; series < centers.length; series++) {
      for (int step = 0; step < stepCount; step++) {
        for (int origin = 0; origin < origins.length; origin++) {
          double variance = 0;
          for (int member = 0; member < weights.length; member++) {
            double difference =
                forecasts.get(member)[series][step][origin] - centers[series][step][origin];
            variance += weights[member] * difference * difference;
          }
          deviations[series][step][origin] = Math.sqrt(variance);
        }
      }
    }
    return new Ensemble.Prediction(centers, deviations);
  }

  private double[][][] transform(double[][][] forecasts) {
    for (int series = 0; series < forecasts.length; series++) {
      for (int step = 0; step < forecasts[series].length; step++) {
        forecasts[series][step] = transforms.get(series).applyAll(forecasts[series][step]);
      }
    }
    return forecasts;
  }

  /** Returns the transformed value less its forecast, or NaN if the value is missing. */
  double computeError(int series, int row, double forecast) {
    return data.missing()[series][row]
        ? Double.NaN
        : transforms.get(series).apply(data.values()[series][row]) - forecast;
  }

  /** Returns the one-step {@link #computeError} by series, for the rows of a range. */
  double[][] computeOneStepErrors(int firstRow, int endRow) {
    double[][][] forecasts = predict(IntStream.range(firstRow, endRow).toArray(), 1).centers();
    var errors = new double[forecasts.length][];
    for (int series = 0; series < errors.length; series++) {
      errors[series] = forecasts[series][0];
      for (int row = firstRow; row < endRow; row++) {
        errors[series][row - firstRow] =
            data.hasDifference(series, row)
                ? computeError(series, row, errors[series][row - firstRow])
                : Double.NaN;
      }
    }
    return errors;
  }

  /** See {@link MemberForecaster#computeResponses}. */
  double[][][] computeResponses(double[][] shocks, int stepCount) {
    return average(FitTasks.mapFits(members, member -> member.computeResponses(shocks, stepCount)));
  }

  private double[][][] average(List<double[][][]> results) {
    double[][][] first = results.getFirst();
    var sums = new double[first.length][first[0].length][first[0][0].length];
    for (int member = 0; member < weights.length; member++) {
      for (int outer = 0; outer < sums.length; outer++) {
        for (int inner = 0; inner < sums[outer].length; inner++) {
          addScaled(weights[member], results.get(member)[outer][inner], sums[outer][inner]);
        }
      }
    }
    return sums;
  }
}
