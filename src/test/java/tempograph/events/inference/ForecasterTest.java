package tempograph.events.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.inference.MonteCarloForecaster.Within;
import tempograph.events.inference.NextEventPredictor.Next;
import tempograph.events.inference.NextEventPredictor.Waits;
import tempograph.events.inference.Sampler.Rule;
import tempograph.events.inference.Sampler.SamplingRequest;
import tempograph.events.model.ClosedFormProcess;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.WindowPeriod;

class ForecasterTest {
  private static final ForecastOrigin AFTER_TWO =
      new ForecastOrigin(new EventSequence(new double[] {0.2, 0.5}, new int[] {1, 0}, 0.7), 0.7, 0);

  private static void assertExponential(Waits waits, double rate, double percent) {
    assertThat(waits.low()).isCloseTo(-Math.log(0.95) / rate, withinPercentage(3 * percent));
    assertThat(waits.median()).isCloseTo(Math.log(2) / rate, withinPercentage(percent));
    assertThat(waits.high()).isCloseTo(Math.log(20) / rate, withinPercentage(percent));
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-6, 0.3, 4, 1e5})
  void constantRatesIgnoreTheWindowsEnds(double rate) {
    ClosedFormProcess process = ClosedFormProcess.constant(0.2 * rate, 0.8 * rate);
    for (boolean repeats : new boolean[] {true, false}) {
      var cycle = new WindowPeriod(repeats ? 1 : 100, repeats);
      List<Next> next =
          NextEventPredictor.predictNextEvents(process, 2, cycle, List.of(AFTER_TWO)).getFirst();
      assertThat(next.get(0).probability()).isCloseTo(0.2, within(1e-9));
      assertThat(next.get(1).probability()).isCloseTo(0.8, within(1e-9));
      next.forEach(type -> assertExponential(type.waits(), rate, 0.5));
    }
  }

  @Test
  void probabilitiesAndQuantilesAgreeWithSimulationAcrossWindows() {
    ClosedFormProcess process = ClosedFormProcess.hawkes(0.8, 0.1, 0.4);
    var cycle = new WindowPeriod(1, true);
    var random = new Random(1);
    List<List<Double>> waits = List.of(new ArrayList<>(), new ArrayList<>());
    int left = 40_000;
    for (int window = 0; left > 0; window++) {
      ForecastOrigin from = window == 0 ? AFTER_TWO : ForecastOrigin.WINDOW_START;
      List<SamplingRequest> legs =
          random
              .longs(left)
              .mapToObj(key -> new SamplingRequest(from.history(), from.now(), 1, Rule.PLAIN, key))
              .toList();
      for (SampledEvents drawn : process.sampleEvents(cycle, legs)) {
        if (drawn.getCount() > 0) {
          waits.get(drawn.getType(0)).add(window + drawn.getTime(0) - AFTER_TWO.now());
          left--;
        }
      }
    }
    List<Next> next =
        NextEventPredictor.predictNextEvents(process, 2, cycle, List.of(AFTER_TWO)).getFirst();
    for (int type = 0; type < 2; type++) {
      List<Double> sample = waits.get(type);
      Waits predicted = next.get(type).waits();
      assertThat(next.get(type).probability()).isCloseTo(sample.size() / 40_000.0, within(0.008));
      assertThat(shareBelow(sample, predicted.low())).isCloseTo(0.05, within(0.005));
      assertThat(shareBelow(sample, predicted.median())).isCloseTo(0.5, within(0.012));
      assertThat(shareBelow(sample, predicted.high())).isCloseTo(0.95, within(0.005));
    }
  }

  private static double shareBelow(List<Double> sample, double wait) {
    return (double) sample.stream().filter(drawn -> drawn < wait).count() / sample.size();
  }

  @Test
  void probabilitiesSumToOneWhenNoEventMayEverCome() {
    var fading =
        new ClosedFormProcess(
            2, (type, _, wait) -> -(1 + type) * 0.1 * Math.expm1(-wait), (_, _, t) -> Math.exp(-t));
    List<Next> next =
        NextEventPredictor.predictNextEvents(
                fading, 2, new WindowPeriod(1, false), List.of(AFTER_TWO))
            .get(0);
    assertThat(next.get(0).probability()).isCloseTo(1.0 / 3, within(1e-9));
    assertThat(next.get(1).probability()).isCloseTo(2.0 / 3, within(1e-9));
    assertThat(next.get(0).waits().high()).isBetween(2.0, 3.0);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-4, 0.5, 30})
  void aHorizonCountsEventsAndTimesEachTypesOwnNext(double rate) {
    double span = 2 / rate;
    var horizon =
        new MonteCarloForecaster(
            ClosedFormProcess.constant(rate, 2 * rate).createSampler(new WindowPeriod(1, true)),
            span,
            4000,
            1);
    List<Within> within = horizon.forecast(AFTER_TWO, span);
    assertThat(within.get(0).count()).isCloseTo(2, withinPercentage(8));
    assertThat(within.get(1).count()).isCloseTo(4, withinPercentage(8));
    assertThat(within.get(0).probability()).isCloseTo(-Math.expm1(-2), within(0.03));
    assertThat(within.get(0).first().high()).isInfinite();
    assertExponential(within.get(1).first(), 2 * rate, 10);
  }
}
