package tempograph.series.vbnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.LogBeta;
import org.apache.commons.numbers.gamma.LogGamma;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.math.ArrayMath;
import tempograph.math.SymmetricDecompositions;
import tempograph.math.VectorMath;

/**
 * Compares the Gibbs sampler with the posterior of three series at one lag. The noise, the slab
 * variance and the rates are integrated out in closed form, and the coefficients by importance
 * sampling.
 */
class ExactPosteriorTest {
  private static final int SERIES_COUNT = 3, ROW_COUNT = 40, SAMPLE_COUNT = 100_000;
  private static final int DEGREES_OF_FREEDOM = ROW_COUNT - 2;
  private static final double PROPOSAL_DEVIATION = 0.2;

  private final double[][] rows = Panels.chain(new Random(1), ROW_COUNT, SERIES_COUNT, 0.3);

  /** The cross products of the centered targets, and then of their lags. */
  private final double[][] moments = computeMoments();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void gibbsFrequenciesMatchExactProbabilities(boolean isGrouped) {
    FitProblem problem = FitProblem.of(rows, 1);
    double[] expected = computeExactProbabilities(isGrouped);
    try (Device device = new CpuDevice(1)) {
      Posterior sampled =
          VbNar.sample(
                  device,
                  List.of(isGrouped ? problem.withSegments(List.of(List.of(0, 1, 2))) : problem),
                  30_000)
              .getFirst();

      assertThat(Arrays.stream(expected).filter(each -> each > 0.2 && each < 0.8))
          .hasSizeGreaterThan(2);
      assertThat(sampled.inclusion()).containsExactly(expected, within(0.025));
    }
  }

  private double[][] computeMoments() {
    var columns = new double[2 * SERIES_COUNT][];
    for (int column = 0; column < columns.length; column++) {
      double[] scores = ArrayMath.standardize(ArrayMath.transpose(rows)[column % SERIES_COUNT]);
      int lag = column / SERIES_COUNT;
      double[] values = Arrays.copyOfRange(scores, 1 - lag, ROW_COUNT - lag);
      double mean = ArrayMath.computeMean(values);
      columns[column] = Arrays.stream(values).map(value -> value - mean).toArray();
    }
    return Arrays.stream(columns)
        .map(left ->
            Arrays.stream(columns).mapToDouble(right -> VectorMath.dot(left, right)).toArray())
        .toArray(double[][]::new);
  }

  private double[] computeExactProbabilities(boolean isGrouped) {
    var random = new SplittableRandom(0);
    var sums = new double[SERIES_COUNT * SERIES_COUNT];
    double weightSum = 0;
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
      var coefficients = new double[sums.length];
      double logWeight = 0;
      for (int source = 0; source < SERIES_COUNT; source++) {
        boolean isGroupActive = random.nextBoolean();
        double[] products = moments[SERIES_COUNT + source];
        for (int target = 0; target < SERIES_COUNT; target++) {
          if ((isGrouped && target != source) ? isGroupActive : random.nextBoolean()) {
            double score = random.nextGaussian();
            coefficients[source * SERIES_COUNT + target] =
                products[target] / products[SERIES_COUNT + source] + PROPOSAL_DEVIATION * score;
            logWeight += score * score / 2 + Math.log(PROPOSAL_DEVIATION * Math.sqrt(2 * Math.PI));
          }
        }
      }
      double weight =
          Math.exp(
              logWeight
                  + computeLogPrior(coefficients, isGrouped)
                  + computeLogLikelihood(coefficients));
      weightSum += weight;
      for (int index = 0; index < sums.length; index++) {
        sums[index] += coefficients[index] == 0 ? 0 : weight;
      }
    }
    double total = weightSum;
    return Arrays.stream(sums).map(sum -> sum / total).toArray();
  }

  /** Beta-binomial inclusions, and a multivariate Cauchy slab. */
  private static double computeLogPrior(double[] coefficients, boolean isGrouped) {
    int activeCount = (int) Arrays.stream(coefficients).filter(value -> value != 0).count();
    int ownCount =
        (int)
            IntStream.range(0, SERIES_COUNT)
                .filter(series -> coefficients[series * (SERIES_COUNT + 1)] != 0)
                .count();
    int groupSize = isGrouped ? SERIES_COUNT - 1 : 1;
    int crossCount = (activeCount - ownCount) / groupSize;
    int groupCount = SERIES_COUNT * (SERIES_COUNT - 1) / groupSize;
    double shape = (activeCount + 1) / 2.0;
    return LogBeta.value(ownCount + 1, SERIES_COUNT - ownCount + 1)
        + LogBeta.value(crossCount + 1, groupCount - crossCount + 1)
        + LogGamma.value(shape)
        - shape * Math.log(Math.PI * (0.1 + VectorMath.dot(coefficients, coefficients)));
  }

  /** The noise's prior is one row for each series, with its residual variance on its own lag. */
  private double computeLogLikelihood(double[] coefficients) {
    var filters = new double[SERIES_COUNT][2 * SERIES_COUNT];
    for (int index = 0; index < coefficients.length; index++) {
      filters[index % SERIES_COUNT][index % SERIES_COUNT] = 1;
      filters[index % SERIES_COUNT][SERIES_COUNT + index / SERIES_COUNT] = -coefficients[index];
    }
    var scatter = new double[coefficients.length];
    for (int target = 0; target < SERIES_COUNT; target++) {
      for (int column = 0; column < moments.length; column++) {
        double product = VectorMath.dot(filters[target], moments[column]);
        for (int other = 0; other < SERIES_COUNT; other++) {
          scatter[target * SERIES_COUNT + other] += product * filters[other][column];
        }
      }
      int lag = SERIES_COUNT + target;
      double residualSum =
          moments[target][target] - moments[target][lag] * moments[target][lag] / moments[lag][lag];
      scatter[target * (SERIES_COUNT + 1)] += SERIES_COUNT * residualSum / DEGREES_OF_FREEDOM;
    }
    return -(DEGREES_OF_FREEDOM + SERIES_COUNT)
        / 2.0
        * SymmetricDecompositions.computeLogDeterminant(
            SymmetricDecompositions.computeCholesky(scatter, SERIES_COUNT), SERIES_COUNT);
  }
}
