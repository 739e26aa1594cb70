package tempograph.events.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Random;
import org.junit.jupiter.api.Test;
import tempograph.compute.kernel.inference.NextEventDistribution;
import tempograph.events.model.ClosedFormProcess;
import tempograph.events.model.Hazards;
import tempograph.math.ArrayMath;

class NextEventTest {
  private static final double MONTHS = 1e7;

  @Test
  void constantRatesGiveTheirClosedForms() {
    for (double rate = 1e-9; rate < 1e9; rate *= 3.7) {
      Hazards hazards = ClosedFormProcess.constant(0.25 * rate, 0.75 * rate).createHazards(0);
      NextEventDistribution next = NextEventDistribution.integrateCoarse(hazards, 2, 1, 1);
      double probability = -Math.expm1(-rate);
      double mean = rate < 1e-5 ? 0.5 : 1 / rate - 1 / Math.expm1(rate);
      assertThat(next.getMeanWait(1)).isCloseTo(mean, withinPercentage(0.3));
      assertThat(next.getMedianWait())
          .isCloseTo(-Math.log1p(-probability / 2) / rate, withinPercentage(1e-6));
      assertThat(next.getTypeProbabilities()[0])
          .isCloseTo(0.25 * probability, withinPercentage(1e-6));
    }
  }

  @Test
  void waitsFromMillisecondsToMonthsAgreeWithADenseSumInFewCalls() {
    var random = new Random(1);
    int trials = 100;
    long calls = 0;
    for (int trial = 0; trial < trials; trial++) {
      double burst = Math.pow(10, random.nextDouble(-3, 6));
      double lull = Math.pow(10, random.nextDouble(-3, 8));
      ClosedFormProcess process =
          ClosedFormProcess.bursty(burst, random.nextDouble(0.05, 0.99), lull);
      double reach = trial % 2 == 0 ? MONTHS : 1e6 * MONTHS;
      NextEventDistribution next =
          NextEventDistribution.integrateCoarse(process.createHazards(0), 2, reach, MONTHS);
      calls += process.calls.sum();

      Hazards hazards = process.createHazards(0);
      var exposures = new double[2];
      var logRates = new double[2];
      double stride = 0.005;
      double mean = 0;
      double first = 0;
      for (double log = Math.log(reach) - stride / 2; log > -25; log -= stride) {
        double wait = Math.exp(log);
        hazards.computeCumulativeHazards(wait, exposures);
        hazards.computeLogRates(wait, logRates);
        double weight =
            stride * wait * Math.exp(-ArrayMath.sum(exposures)) / next.getEventProbability();
        first += weight * Math.exp(logRates[0]);
        mean += weight * (Math.exp(logRates[0]) + Math.exp(logRates[1])) * Math.min(wait, MONTHS);
      }
      hazards.computeCumulativeHazards(next.getMedianWait(), exposures);
      assertThat(-Math.expm1(-ArrayMath.sum(exposures)) / next.getEventProbability())
          .isCloseTo(0.5, within(3e-3));
      assertThat(next.getMeanWait(MONTHS)).isCloseTo(mean, withinPercentage(1));
      assertThat(next.getTypeProbabilities()[0] / next.getEventProbability())
          .isCloseTo(first, within(5e-3));
      assertThat(ArrayMath.sum(next.getTypeProbabilities()))
          .isCloseTo(next.getEventProbability(), within(1e-12));
    }
    assertThat(calls / trials).isLessThan(35);
  }

  @Test
  void aRareTypeGetsItsOwnQuantiles() {
    NextEventDistribution next =
        NextEventDistribution.integrateFine(
            ClosedFormProcess.bursty(1e-3, 1e-5, 1e4).createHazards(0), 2, MONTHS);
    PiecewiseLinearFunction rare =
        new PiecewiseLinearFunction(next.getCellEnds(), next.getCumulativeProbabilities(0));
    assertThat(rare.getTotal()).isCloseTo(1e-5, withinPercentage(0.1));
    for (double share : new double[] {0.05, 0.5, 0.95}) {
      assertThat(rare.invert(share * rare.getTotal()))
          .isCloseTo(1e-3 * Math.cbrt(share / (1 - share)), withinPercentage(1));
    }
  }

  @Test
  void toleratesCumulativeHazardOverflow() {
    var gompertz =
        new ClosedFormProcess(
            2, (type, _, wait) -> (1 + type) * Math.expm1(wait), (_, _, wait) -> Math.exp(wait));
    NextEventDistribution next =
        NextEventDistribution.integrateCoarse(gompertz.createHazards(0), 2, 1e9, 1e3);
    assertThat(next.getMedianWait()).isCloseTo(Math.log1p(Math.log(2) / 3), withinPercentage(0.5));
    assertThat(next.getTypeProbabilities()[0]).isCloseTo(1.0 / 3, within(1e-6));
  }
}
