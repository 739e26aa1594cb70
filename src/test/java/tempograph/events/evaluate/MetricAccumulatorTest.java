package tempograph.events.evaluate;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Assessment.Phase;
import tempograph.events.Assessment.Predictions;
import tempograph.events.Assessment.TypeScore;
import tempograph.events.data.WindowedLog;
import tempograph.events.model.ClosedFormProcess;
import tempograph.events.model.WindowPeriod;

class MetricAccumulatorTest {
  private static final ClosedFormProcess HAWKES = ClosedFormProcess.hawkes(0.6, 0.2, 0.3);

  /** One running log, whose empty windows are one weighted sequence. */
  private static List<ObservedWindow> running(List<EventSequence> windows) {
    var watched = new ArrayList<ObservedWindow>();
    long silent = 0;
    for (int i = 0; i < windows.size(); i++) {
      if (windows.get(i).getEventCount() > 0) {
        watched.add(new ObservedWindow(windows.get(i), silent, windows.size() - i + silent));
      }
      silent = windows.get(i).getEventCount() > 0 ? 0 : silent + 1;
    }
    var empty = new EventSequence(new double[0], new int[0], windows.getFirst().end());
    watched.add(ObservedWindow.createIsolated(empty.withWeight(windows.size() - watched.size())));
    return watched;
  }

  private static List<ObservedWindow> alone(List<EventSequence> windows) {
    return windows.stream()
        .filter(window -> window.getEventCount() > 0)
        .map(ObservedWindow::createIsolated)
        .toList();
  }

  private static MetricAccumulator score(
      ClosedFormProcess model, WindowPeriod cycle, List<ObservedWindow> windows) {
    return MetricAccumulator.of(
        model, new MetricAccumulator.Plan(2, cycle, true, false, 4), windows, (_, _, _) -> {});
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 2, 50})
  void onlyTheTrueModelPassesTheRescalingCheckHoweverShortTheWindows(double length) {
    var cycle = new WindowPeriod(length, true);
    List<EventSequence> windows = HAWKES.sampleWindows(cycle, (int) (20_000 / length), 1);
    assertThat(score(HAWKES, cycle, running(windows)).getRescaling().ks()).isLessThan(0.015);
    assertThat(score(HAWKES, cycle, alone(windows)).getRescaling().ks()).isLessThan(0.015);
    ClosedFormProcess twice = ClosedFormProcess.hawkes(1.2, 0.4, 0.6);
    assertThat(score(twice, cycle, running(windows)).getRescaling().ks())
        .isCloseTo(0.25, within(0.02));
  }

  @Test
  void sequencesThatEndWithTheirLastEventPassToo() {
    var cycle = new WindowPeriod(3, false);
    MetricAccumulator scores = score(HAWKES, cycle, alone(HAWKES.sampleWindows(cycle, 5000, 1)));
    assertThat(scores.getRescaling().ks()).isLessThan(0.015);
  }

  @Test
  void predictionsConditionOnTheWindowEnd() {
    var cycle = new WindowPeriod(1, true);
    ClosedFormProcess rare = ClosedFormProcess.constant(0.005, 0.015);
    Predictions predictions =
        requireNonNull(
            score(rare, cycle, running(rare.sampleWindows(cycle, 200_000, 1))).getPredictions());
    // An event lies anywhere in its window, so the best prediction is the middle.
    assertThat(predictions.timeRmse()).isCloseTo(Math.sqrt(1.0 / 12), withinPercentage(3));
    assertThat(predictions.timeMae()).isCloseTo(0.25, withinPercentage(3));
    assertThat(predictions.typeAccuracy()).isCloseTo(0.75, within(0.02));
  }

  @Test
  void aTrueModelIsCalibratedAndItsPartsAddUp() {
    var cycle = new WindowPeriod(4, true);
    List<EventSequence> windows = HAWKES.sampleWindows(cycle, 8000, 3);
    MetricAccumulator scores = score(HAWKES, cycle, running(windows));
    Predictions predictions = requireNonNull(scores.getPredictions());
    assertThat(predictions.typeAccuracyGivenTime()).isGreaterThan(predictions.typeAccuracy());
    assertThat(predictions.reliability())
        .filteredOn(bin -> bin.cases() > 1000)
        .hasSizeGreaterThan(5)
        .allSatisfy(bin -> assertThat(bin.observed()).isCloseTo(bin.predicted(), within(0.03)));

    List<Phase> phases = scores.getPhases(Integer::toString, List.of(1.0, 1.0));
    double logLikelihood = 0;
    for (int index = 0; index < 2; index++) {
      int type = index;
      TypeScore own = scores.getTypeScore(type, "", 0.3, 1);
      logLikelihood -= own.nll() * (double) own.events();
      assertThat(phases.stream().mapToDouble(phase -> phase.expected().get(type)).sum())
          .isCloseTo(own.expected(), within(1e-6));
      for (Phase phase : phases) {
        assertThat(phase.watched()).isCloseTo(8000, within(1e-6));
        assertThat(phase.observed().get(type))
            .isCloseTo(phase.expected().get(type), withinPercentage(7));
      }
    }
    assertThat(logLikelihood).isCloseTo(HAWKES.computeLogLikelihood(windows), within(1e-6));
    assertThat(scores.getRescaling().events()).isEqualTo(WindowedLog.countEvents(windows));
    TypeScore constant = scores.getTypeScore(1, "", 0.3, 1);
    assertThat(constant.nll()).isCloseTo(constant.poissonNll(), within(1e-9));
    assertThat(score(HAWKES, cycle, running(windows)).getPredictions()).isEqualTo(predictions);
  }
}
