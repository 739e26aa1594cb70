package tempograph.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Averages the edges of each ordered pair of nodes over the steps in which the pair has one. */
final class PairSummaries {
  private static final int MAX_PAIRS = 10_000;

  private record Pair(int source, int target) {}

  private static final class Sums {
    final int firstStep;
    final double[] values;
    int stepCount;

    Sums(int firstStep, int valueCount) {
      this.firstStep = firstStep;
      values = new double[valueCount];
    }
  }

  private final Map<Pair, Sums> sumsByPair = new HashMap<>();

  void add(TopEdges.Edge edge) {
    Sums sums =
        sumsByPair.computeIfAbsent(
            new Pair(edge.source(), edge.target()),
            _ -> new Sums(edge.step(), edge.values().size()));
    Arrays.setAll(sums.values, index -> sums.values[index] + edge.values().get(index));
    sums.stepCount++;
  }

  /** Returns an edge per pair, at its first step. Its values are the means, then the step count. */
  TopEdges summarize() {
    var pairs = new TopEdges(1, MAX_PAIRS);
    sumsByPair.forEach((pair, sums) -> {
      var values = new ArrayList<Double>();
      Arrays.stream(sums.values).forEach(sum -> values.add(sum / sums.stepCount));
      values.add((double) sums.stepCount);
      pairs.add(0, new TopEdges.Edge(sums.firstStep, pair.source, pair.target, values));
    });
    return pairs;
  }
}
