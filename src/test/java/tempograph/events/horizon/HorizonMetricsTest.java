package tempograph.events.horizon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import tempograph.events.horizon.AveragePrecisionAccumulator.ScoredEvent;

class HorizonMetricsTest {
  private final SplittableRandom random = new SplittableRandom(3);

  @Test
  void transportDistanceEqualsTheBestOfAllMatchings() {
    for (int trial = 0; trial < 200; trial++) {
      List<TimedEvent> predicted = sampleEvents(random.nextInt(5));
      List<TimedEvent> observed = sampleEvents(random.nextInt(5));
      assertThat(TransportDistance.computeDistance(predicted, observed, 0.2))
          .isCloseTo(searchMatchings(predicted, observed), within(1e-12));
    }
  }

  @Test
  void anUnreachedPredictionCostsAsMuchAsAnUnmatchedOne() {
    assertThat(
            TransportDistance.computeDistance(
                List.of(new TimedEvent(Double.POSITIVE_INFINITY, 0)),
                List.of(new TimedEvent(1, 0)),
                3))
        .isEqualTo(6);
  }

  @Test
  void averagePrecisionRanksThePredictionsOfAllOrigins() {
    var accumulator = new AveragePrecisionAccumulator(3, 1);
    // The first prediction must take the earlier target, so that the second can take the later one.
    accumulator.addOrigin(
        List.of(new ScoredEvent(2.9, Map.of(0, 0.9)), new ScoredEvent(3.8, Map.of(0, 0.4, 1, 0.6))),
        List.of(new TimedEvent(2, 0), new TimedEvent(3, 0), new TimedEvent(3, 1)));
    accumulator.addOrigin(
        List.of(new ScoredEvent(1, Map.of(0, 0.5))),
        List.of(new TimedEvent(1.5, 1), new TimedEvent(5, 0)));

    double firstType = (1 + 2 / 3.0) / 3;
    double secondType = (1 + 2 / 3.0) / 2;
    assertThat(accumulator.computeMean()).isCloseTo((firstType + secondType) / 3, within(1e-12));
  }

  @Test
  void exactPredictionsHaveAnAveragePrecisionOfOne() {
    var accumulator = new AveragePrecisionAccumulator(2, 0.1);
    for (int origin = 0; origin < 20; origin++) {
      List<TimedEvent> observed = sampleEvents(6);
      accumulator.addOrigin(
          observed.stream()
              .map(event -> new ScoredEvent(event.waitTime(), Map.of(event.type(), 1.0)))
              .toList(),
          observed);
    }
    assertThat(accumulator.computeMean()).isCloseTo(1, within(1e-12));
  }

  private List<TimedEvent> sampleEvents(int count) {
    return Arrays.stream(random.doubles(count).toArray())
        .sorted()
        .mapToObj(wait -> new TimedEvent(wait, random.nextInt(2)))
        .toList();
  }

  private static double searchMatchings(List<TimedEvent> predicted, List<TimedEvent> observed) {
    if (predicted.isEmpty()) {
      return 0.2 * observed.size();
    }
    TimedEvent first = predicted.getFirst();
    List<TimedEvent> rest = predicted.subList(1, predicted.size());
    double best = 0.2 + searchMatchings(rest, observed);
    for (TimedEvent match : observed) {
      if (match.type() == first.type()) {
        List<TimedEvent> others = observed.stream().filter(event -> !event.equals(match)).toList();
        best =
            Math.min(
                best,
                Math.abs(match.waitTime() - first.waitTime()) + searchMatchings(rest, others));
      }
    }
    return best;
  }
}
