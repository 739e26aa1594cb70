package tempograph.events.anomaly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.LogGamma;
import org.apache.commons.numbers.gamma.RegularizedBeta;
import org.junit.jupiter.api.Test;

/** A score must not exceed minus the log of the exact tail, and must stay close to it. */
class CountTailsTest {
  private static final double KNOWN_MEAN = 1e9;
  private static final int CASE_COUNT = 200;

  private final Random random = new Random(0);

  private static void assertTightBound(double score, double tailProbability) {
    double exactScore = -Math.log(tailProbability);
    assertThat(score).isBetween(exactScore - 8, exactScore + 1e-4);
  }

  @Test
  void boundsTheUpperTailOfTheGeneralizedPoissonDistribution() {
    for (int index = 0; index < CASE_COUNT; index++) {
      double mean = random.nextDouble(1, 20);
      double ratio = random.nextDouble(0.8);
      int count = (int) (mean + random.nextInt(2, 60));
      double clusters = mean * (1 - ratio);
      double tail =
          IntStream.range(count, 2000)
              .mapToDouble(n ->
                  clusters
                      * Math.exp(
                          (n - 1) * Math.log(clusters + ratio * n)
                              - clusters
                              - ratio * n
                              - LogGamma.value(n + 1)))
              .sum();
      assertTightBound(CountTails.scoreClustered(count, mean, KNOWN_MEAN, ratio), tail);
    }
  }

  @Test
  void boundsTheLowerTailsOfTheBinomialAndNegativeBinomialDistributions() {
    for (int index = 0; index < CASE_COUNT; index++) {
      int trialCount = random.nextInt(5, 60);
      double probability = random.nextDouble(0.3, 0.99);
      double mean = trialCount * probability;
      int count = random.nextInt((int) mean);
      assertTightBound(
          CountTails.scoreDeficit(count, mean, KNOWN_MEAN, 1 - probability),
          RegularizedBeta.value(1 - probability, trialCount - count, count + 1));
      double shape = random.nextDouble(0.5, 50);
      assertTightBound(
          CountTails.scoreDeficit(count, mean, shape, 1),
          RegularizedBeta.value(shape / (shape + mean), shape, count + 1));
    }
  }

  @Test
  void anEmptySpanScoresItsExpectedClusterCount() {
    assertThat(CountTails.scoreDeficit(0, 30, KNOWN_MEAN, 4)).isCloseTo(15, within(1e-4));
  }
}
