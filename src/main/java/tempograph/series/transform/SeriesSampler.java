package tempograph.series.transform;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.math.ArrayMath;

/** Selects subsets of series that depend on neither their order nor their units. */
public final class SeriesSampler {
  private SeriesSampler() {}

  /** Returns the indices of {@code columns}, sorted by the lag-1 autocorrelation. */
  public static List<Integer> sortByAutocorrelation(double[][] columns) {
    double[] keys = Arrays.stream(columns).mapToDouble(ArrayMath::computeAutocorrelation).toArray();
    return IntStream.range(0, keys.length)
        .boxed()
        .sorted(Comparator.comparingDouble(series -> keys[series]))
        .toList();
  }

  /** Assigns the indices round-robin, in that order, to groups of at most {@code maxSize}. */
  public static List<List<Integer>> partition(double[][] columns, int maxSize) {
    List<Integer> sorted = sortByAutocorrelation(columns);
    int groupCount = Math.ceilDiv(sorted.size(), maxSize);
    return IntStream.range(0, groupCount)
        .mapToObj(group ->
            IntStream.iterate(group, rank -> rank < sorted.size(), rank -> rank + groupCount)
                .mapToObj(sorted::get)
                .toList())
        .toList();
  }

  /** Returns at most {@code maxCount} indices, evenly spaced in that order. */
  static List<Integer> sample(double[][] columns, int maxCount) {
    List<Integer> sorted = sortByAutocorrelation(columns);
    int count = Math.min(maxCount, sorted.size());
    return IntStream.range(0, count).mapToObj(i -> sorted.get(i * sorted.size() / count)).toList();
  }
}
