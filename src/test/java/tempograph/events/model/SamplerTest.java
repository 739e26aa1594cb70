package tempograph.events.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tempograph.compute.kernel.inference.CumulativeHazardInverter;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.WindowedLog;
import tempograph.io.InputException;

class SamplerTest {
  @Test
  void inversionFindsTheWaitOnAnyScale() {
    var random = new Random(2);
    var inversion = new CumulativeHazardInverter(2);
    for (int trial = 0; trial < 3000; trial++) {
      double burst = Math.pow(10, random.nextDouble(-3, 6));
      double lull = Math.pow(10, random.nextDouble(-3, 8));
      Hazards hazards = ClosedFormProcess.bursty(burst, random.nextDouble(), lull).createHazards(0);
      double target = random.nextExponential();
      double wait = inversion.findWait(hazards, target, 1e7);
      if (inversion.computeTotalHazard(hazards, 1e7) < 0.998 * target) {
        assertThat(wait).isInfinite();
      } else if (inversion.computeTotalHazard(hazards, 1e7) > target) {
        assertThat(inversion.computeTotalHazard(hazards, wait))
            .isCloseTo(target, withinPercentage(0.2));
      }
    }
  }

  @Test
  void aRootNearTheHorizonIsNeverTheHorizonItself() {
    var random = new Random(3);
    var inversion = new CumulativeHazardInverter(1);
    Hazards hazards = ClosedFormProcess.constant(1).createHazards(0);
    for (int trial = 0; trial < 1000; trial++) {
      double target = 1 + random.nextDouble(-0.003, 0.003);
      assertThat(inversion.findWait(hazards, target, 1)).isNotEqualTo(1.0);
    }
  }

  @Test
  void aHawkesProcessHasItsMeanCountAndTakesFewCalls() {
    ClosedFormProcess process = ClosedFormProcess.hawkes(0.5, 1, 2);
    List<EventSequence> windows = process.sampleWindows(new WindowPeriod(10, true), 2000, 1);
    // The mean rate rises from 3 to 6 as exp(-t / 2) dies away.
    double expected = 6 * 10 + 6 * Math.expm1(-5);
    assertThat(WindowedLog.countEvents(windows) / 2000.0)
        .isCloseTo(expected, withinPercentage(1.5));
    assertThat((double) process.calls.sum() / WindowedLog.countEvents(windows)).isLessThan(4.5);
  }

  @Test
  void boundedCumulativeHazardMayGiveNoEvent() {
    var fading =
        new ClosedFormProcess(1, (_, _, wait) -> -Math.expm1(-wait), (_, _, t) -> Math.exp(-t));
    List<EventSequence> windows = fading.sampleWindows(new WindowPeriod(1e6, true), 20_000, 1);
    assertThat(WindowedLog.countEvents(windows) / 20_000.0)
        .isCloseTo(Math.E - 1, withinPercentage(3));
  }

  @Test
  void aModelThatExplodesIsStopped() {
    assertThatThrownBy(
            () -> ClosedFormProcess.hawkes(3, 1).sampleWindows(new WindowPeriod(100, true), 4, 1))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("explodes");
  }
}
