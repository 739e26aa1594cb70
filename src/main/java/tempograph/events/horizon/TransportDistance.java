package tempograph.events.horizon;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The optimal transport distance between two sequences of events. */
final class TransportDistance {
  private TransportDistance() {}

  /**
   * The least cost of a matching, in which a pair of one type costs its time difference and any
   * other event costs {@code unmatchedCost}. Both lists are in order of time.
   */
  static double computeDistance(
      List<TimedEvent> predicted, List<TimedEvent> observed, double unmatchedCost) {
    return Stream.concat(predicted.stream(), observed.stream())
        .mapToInt(TimedEvent::type)
        .distinct()
        .mapToDouble(type ->
            alignWaits(selectWaits(predicted, type), selectWaits(observed, type), unmatchedCost))
        .sum();
  }

  static double[] selectWaits(List<TimedEvent> events, int type) {
    return events.stream()
        .filter(event -> event.type() == type)
        .mapToDouble(TimedEvent::waitTime)
        .toArray();
  }

  /** An edit distance, since some optimal matching on a line has no crossing pairs. */
  private static double alignWaits(double[] first, double[] second, double unmatchedCost) {
    double[] costs =
        IntStream.rangeClosed(0, second.length)
            .mapToDouble(count -> count * unmatchedCost)
            .toArray();
    for (double wait : first) {
      double diagonal = costs[0];
      costs[0] += unmatchedCost;
      for (int index = 1; index < costs.length; index++) {
        double matched = diagonal + Math.abs(wait - second[index - 1]);
        diagonal = costs[index];
        costs[index] = Math.min(matched, Math.min(costs[index], costs[index - 1]) + unmatchedCost);
      }
    }
    return costs[second.length];
  }
}
