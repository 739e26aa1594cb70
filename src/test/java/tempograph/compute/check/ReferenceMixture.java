package tempograph.compute.check;

import static tempograph.compute.check.Doubles.add;
import static tempograph.compute.check.Doubles.get;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.Erfcx;
import tempograph.compute.kernel.LikelihoodKernels;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;

/** The log-normal mixture in one row of {@code mixtures}, at one positive wait. */
final class ReferenceMixture {
  private static final double BOUND = LikelihoodKernels.LOG_DEVIATION_BOUND;
  private static final double LOG_ROOT_TWO_PI = 0.5 * Math.log(2 * Math.PI);

  final double logDensity;
  final double logSurvival;
  private final int row;
  private final int componentCount;
  private final double[] logWeights;
  private final double[] logDeviations;
  private final double[] scores;
  private final double[] densities;
  private final double[] survivals;

  ReferenceMixture(DatasetConstants constants, Matrix mixtures, int row, double wait) {
    this.row = row;
    componentCount = mixtures.columns() / 3;
    double standard = (Math.log(wait) - constants.logMean()) / constants.logStd();
    double total = logSumExp(mapComponents(c -> get(mixtures, row, c)));
    logWeights = mapComponents(c -> get(mixtures, row, c) - total);
    logDeviations =
        mapComponents(c -> BOUND * Math.tanh(get(mixtures, row, 2 * componentCount + c) / BOUND));
    scores =
        mapComponents(
            c -> (standard - get(mixtures, row, componentCount + c)) / Math.exp(logDeviations[c]));
    densities = mapComponents(c -> logWeights[c] - logDeviations[c] + computeLogNormal(scores[c]));
    survivals = mapComponents(c -> logWeights[c] + computeLogTail(scores[c]));
    logDensity = logSumExp(densities) - Math.log(wait * constants.logStd());
    logSurvival = logSumExp(survivals);
  }

  /** Adds the gradient of {@code toDensity * logDensity + toSurvival * logSurvival}. */
  void addGradient(double toDensity, double toSurvival, Matrix gradient) {
    double allDensities = logSumExp(densities);
    for (int c = 0; c < componentCount; c++) {
      double density = toDensity * Math.exp(densities[c] - allDensities);
      double survival = toSurvival * Math.exp(survivals[c] - logSurvival);
      double toScore =
          -density * scores[c]
              - survival * Math.exp(computeLogNormal(scores[c]) - computeLogTail(scores[c]));
      double boundSlope = 1 - Math.pow(logDeviations[c] / BOUND, 2);
      add(
          gradient,
          row,
          c,
          density + survival - (toDensity + toSurvival) * Math.exp(logWeights[c]));
      add(gradient, row, componentCount + c, -toScore / Math.exp(logDeviations[c]));
      add(gradient, row, 2 * componentCount + c, (-density - toScore * scores[c]) * boundSlope);
    }
  }

  static double logSumExp(double[] values) {
    double maxMagnitude = Arrays.stream(values).max().orElseThrow();
    return maxMagnitude
        + Math.log(Arrays.stream(values).map(value -> Math.exp(value - maxMagnitude)).sum());
  }

  private double[] mapComponents(IntToDoubleFunction component) {
    return IntStream.range(0, componentCount).mapToDouble(component).toArray();
  }

  private static double computeLogNormal(double score) {
    return -0.5 * score * score - LOG_ROOT_TWO_PI;
  }

  /** {@code log Phi(-score)}. */
  private static double computeLogTail(double score) {
    double scaled = score / Math.sqrt(2);
    return score > 0
        ? Math.log(Erfcx.value(scaled) / 2) - scaled * scaled
        : Math.log1p(-Erfc.value(-scaled) / 2);
  }
}
