package tempograph.series.forecast;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import tempograph.math.VectorMath;
import tempograph.series.var.Autoregression;
import tempograph.series.var.ImpulseResponseIterator;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.vbnar.Posterior;
import tempograph.series.vbnar.PosteriorSampler;

/**
 * Impulse responses on the transformed scale, by horizon, target and source.
 *
 * @param deviations the root mean square distance of sampled responses from {@code responses}
 */
@SuppressWarnings("ArrayRecordComponent")
public record ImpulseBands(double[][][] responses, double[][][] deviations) {
  private static final int MIN_SAMPLES = 25, MAX_SAMPLES = 200;

  /** The sample count falls once all samples together would exceed this many responses. */
  private static final long MAX_SAMPLED_RESPONSES = 200_000_000;

  /**
   * Samples the coefficients from {@code posterior}, and the shocks from the normal approximation
   * of their sampling distribution.
   *
   * @param shocks by target and source
   * @param shockRowCount the number of rows that {@code shocks} were estimated from, or 0 if they
   *     are exact
   */
  public static ImpulseBands compute(
      IntegratedNetwork network,
      Posterior posterior,
      double[][] shocks,
      int shockRowCount,
      int horizon,
      long seed) {
    int seriesCount = shocks.length;
    var expected = new ImpulseResponseIterator(network, shocks);
    var responses = new double[horizon + 1][][];
    Arrays.setAll(responses, _ -> expected.next());
    var deviations = new double[horizon + 1][seriesCount][seriesCount];
    int sampleCount =
        Math.clamp(
            MAX_SAMPLED_RESPONSES / seriesCount / seriesCount / (horizon + 1),
            MIN_SAMPLES,
            MAX_SAMPLES);
    var sampler = new PosteriorSampler(posterior);
    var random = new SplittableRandom(seed);
    for (int sample = 0; sample < sampleCount; sample++) {
      double[][] sampledShocks =
          shockRowCount == 0
              ? shocks
              : sampleShocks(network.model(), shocks, shockRowCount, random);
      var sampled = new ImpulseResponseIterator(network, sampler.sample(random), sampledShocks);
      for (int step = 0; step <= horizon; step++) {
        double[][] levels = sampled.next();
        for (int target = 0; target < seriesCount; target++) {
          VectorMath.addSquaredDifferences(
              levels[target], responses[step][target], deviations[step][target]);
        }
      }
    }
    Arrays.stream(deviations)
        .flatMap(Arrays::stream)
        .forEach(sums -> Arrays.setAll(sums, source -> Math.sqrt(sums[source] / sampleCount)));
    return new ImpulseBands(responses, deviations);
  }

  /** An entry that is exactly zero, as above a Cholesky factor's diagonal, stays zero. */
  private static double[][] sampleShocks(
      Autoregression model, double[][] shocks, int rowCount, RandomGenerator random) {
    var sampled = new double[shocks.length][shocks.length];
    for (int target = 0; target < shocks.length; target++) {
      for (int source = 0; source < shocks.length; source++) {
        double shock = shocks[target][source];
        double variance = (model.getCovariance(target, target) - shock * shock / 2) / rowCount;
        sampled[target][source] =
            shock == 0 ? 0 : shock + Math.sqrt(variance) * random.nextGaussian();
      }
    }
    return sampled;
  }
}
