package tempograph.events.horizon;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Accumulates T-mAP. For each type, predictions are matched to observed events within {@code
 * delta}, higher scores first. The average precision then ranks the predictions of all origins by
 * their score for that type.
 */
final class AveragePrecisionAccumulator {
  /** A predicted event. Its score for an absent type is zero. */
  record ScoredEvent(double waitTime, Map<Integer, Double> scores) {
    double getScore(int type) {
      return scores.getOrDefault(type, 0.0);
    }
  }

  private static final class TypeCounts {
    long observedCount;

    /** By score, for the positive scores. */
    final NavigableMap<Double, Long> predictedCounts = new TreeMap<>();

    final Map<Double, Long> matchedCounts = new HashMap<>();
  }

  private final double delta;
  private final List<TypeCounts> types;
  private long predictedCount;

  AveragePrecisionAccumulator(int typeCount, double delta) {
    this.delta = delta;
    types = Stream.generate(TypeCounts::new).limit(typeCount).toList();
  }

  void addOrigin(List<ScoredEvent> predicted, List<TimedEvent> observed) {
    predictedCount += predicted.size();
    for (ScoredEvent event : predicted) {
      event.scores.forEach(
          (type, score) -> types.get(type).predictedCounts.merge(score, 1L, Long::sum));
    }
    for (int type : observed.stream().mapToInt(TimedEvent::type).distinct().toArray()) {
      double[] targets = TransportDistance.selectWaits(observed, type);
      types.get(type).observedCount += targets.length;
      List<Double> matchedWaits = new ArrayList<>();
      for (ScoredEvent event :
          predicted.stream()
              .sorted(Comparator.comparingDouble(each -> -each.getScore(type)))
              .toList()) {
        matchedWaits.add(event.waitTime);
        matchedWaits.sort(null);
        if (canMatchAll(matchedWaits, targets)) {
          types.get(type).matchedCounts.merge(event.getScore(type), 1L, Long::sum);
        } else {
          matchedWaits.remove(event.waitTime);
        }
      }
    }
  }

  /** Both are sorted, so each wait may take the earliest free target within reach. */
  private boolean canMatchAll(List<Double> waits, double[] targets) {
    int next = 0;
    for (double wait : waits) {
      while (next < targets.length && targets[next] < wait - delta) {
        next++;
      }
      if (next == targets.length || targets[next++] > wait + delta) {
        return false;
      }
    }
    return true;
  }

  /** The mean over all types. One that was never observed counts as zero. */
  double computeMean() {
    return types.stream().mapToDouble(this::computeAveragePrecision).sum() / types.size();
  }

  /** Predictions with equal scores share one threshold. */
  private double computeAveragePrecision(TypeCounts counts) {
    double sum = 0;
    long matchedCount = 0;
    long rank = 0;
    for (Map.Entry<Double, Long> entry : counts.predictedCounts.descendingMap().entrySet()) {
      long gained = counts.matchedCounts.getOrDefault(entry.getKey(), 0L);
      matchedCount += gained;
      rank += entry.getValue();
      sum += (double) gained * matchedCount / rank;
    }
    long gainedAtZero = counts.matchedCounts.getOrDefault(0.0, 0L);
    sum += (double) gainedAtZero * (matchedCount + gainedAtZero) / Math.max(predictedCount, 1);
    return sum / Math.max(counts.observedCount, 1);
  }
}
