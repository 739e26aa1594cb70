package tempograph.events.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.numbers.gamma.RegularizedGamma;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.Continuity;
import tempograph.events.inference.MultiStepForecaster.StepForecast;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.WindowPeriod;
import tempograph.events.model.poisson.PoissonProcess;

class MultiStepForecasterTest {
  /** The assumed mean is far too high, so that paths take several requests. */
  @ParameterizedTest
  @CsvSource({"true, 0, 0.2", "true, 0, 30", "false, 8, 0.2", "false, 8, 30", "false, 0, 30"})
  void stepsOfAPoissonProcessHaveGammaWaits(boolean restarts, int historyLength, double rate) {
    var process = new PoissonProcess(List.of(0.25 * rate, 0.75 * rate));
    var period = new WindowPeriod(1, restarts, new Continuity(1 / rate, historyLength));
    var origin =
        new ForecastOrigin(new EventSequence(new double[] {0.5}, new int[] {0}, 0.9), 0.9, 7);
    List<StepForecast> steps = new ArrayList<>();
    try (Device device = new CpuDevice(1);
        InferenceSession session = process.openSession(device)) {
      var sampler = new Sampler(session, 2, period, (_, _) -> new float[0], 20 * rate);
      new MultiStepForecaster(sampler, 6, 2000, 1)
          .forecastSteps(List.of(origin), (forecast, _) -> steps.addAll(forecast));
    }

    assertThat(steps).hasSize(6);
    for (int step = 0; step < steps.size(); step++) {
      StepForecast forecast = steps.get(step);
      assertThat(RegularizedGamma.P.value(step + 1, rate * forecast.waits().median()))
          .isCloseTo(0.5, within(0.04));
      assertThat(RegularizedGamma.P.value(step + 1, rate * forecast.waits().low()))
          .isCloseTo(0.05, within(0.02));
      assertThat(RegularizedGamma.P.value(step + 1, rate * forecast.waits().high()))
          .isCloseTo(0.95, within(0.02));
      assertThat(forecast.findLikeliestType()).isEqualTo(1);
      assertThat(forecast.typeProbabilities().get(1)).isCloseTo(0.75, within(0.04));
    }
  }
}
