package tempograph.events.graph;

import java.util.Collections;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import tempograph.events.model.DelayDistribution;

/**
 * A delay distribution as a table of quantiles, between which the log delay is uniform.
 *
 * @param values at the probabilities 0.005, 0.05, 0.1, ..., 0.95 and 0.995; empty if unknown
 */
public record DelayQuantiles(List<Double> values) implements DelayDistribution {
  public static final DelayQuantiles UNKNOWN = new DelayQuantiles(List.of());
  public static final int COUNT = 21;
  private static final double TAIL_PROBABILITY = 0.005;

  static DelayQuantiles tabulate(DoubleUnaryOperator quantileFunction) {
    return new DelayQuantiles(
        IntStream.range(0, COUNT)
            .mapToObj(index -> quantileFunction.applyAsDouble(getProbability(index)))
            .toList());
  }

  public static double getProbability(int index) {
    return Math.clamp(index / (COUNT - 1.0), TAIL_PROBABILITY, 1 - TAIL_PROBABILITY);
  }

  /** The mixture of the known {@code parts}, in proportion to their {@code weights}. */
  public static DelayQuantiles mix(List<DelayQuantiles> parts, double[] weights) {
    int[] used =
        IntStream.range(0, parts.size())
            .filter(part -> weights[part] > 0 && !parts.get(part).values.isEmpty())
            .toArray();
    if (IntStream.of(used).allMatch(part -> parts.get(part).equals(parts.get(used[0])))) {
      return used.length == 0 ? UNKNOWN : parts.get(used[0]);
    }
    double total = IntStream.of(used).mapToDouble(part -> weights[part]).sum();
    DelayDistribution mixture =
        delay -> {
          double sum = 0;
          for (int part : used) {
            sum += weights[part] * parts.get(part).computeCdf(delay);
          }
          return sum / total;
        };
    return tabulate(mixture::computeQuantile);
  }

  @Override
  public double computeCdf(double delay) {
    if (delay < values.getFirst() || delay >= values.getLast()) {
      return delay < values.getFirst() ? 0 : 1;
    }
    int found = Collections.binarySearch(values, delay);
    if (found >= 0) {
      return getProbability(found);
    }
    int below = -found - 2;
    double fraction =
        Math.log(delay / values.get(below)) / Math.log(values.get(below + 1) / values.get(below));
    return getProbability(below) + fraction * (getProbability(below + 1) - getProbability(below));
  }
}
