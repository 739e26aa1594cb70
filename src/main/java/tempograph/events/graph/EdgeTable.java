package tempograph.events.graph;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.math.ArrayMath;

/** The edges that a graph lists: the same ordered pairs of types in each interval. */
public interface EdgeTable {
  /**
   * An unknown number is NaN.
   *
   * @param sourceFraction the fraction of the source's events that are in the row's interval
   */
  record Row(
      int source,
      int target,
      double sourceFraction,
      double probability,
      double strength,
      double evidence,
      boolean significant,
      DelayQuantiles delays) {}

  int getIntervalCount();

  int getPairCount();

  /** Whether the edges were tested for significance. */
  boolean isTested();

  /** Pairs are in order of source and target. */
  Row getRow(int interval, int pair);

  /** The pair's edge over the whole window. */
  default Row mergeIntervals(int pair) {
    List<Row> rows =
        IntStream.range(0, getIntervalCount())
            .mapToObj(interval -> getRow(interval, pair))
            .toList();
    double[] offspring =
        rows.stream().mapToDouble(row -> row.sourceFraction * row.strength).toArray();
    return new Row(
        rows.getFirst().source,
        rows.getFirst().target,
        1,
        rows.stream().mapToDouble(Row::probability).max().orElseThrow(),
        ArrayMath.sum(offspring),
        rows.stream().mapToDouble(row -> row.sourceFraction * row.evidence).sum(),
        rows.stream().anyMatch(Row::significant),
        DelayQuantiles.mix(rows.stream().map(Row::delays).toList(), offspring));
  }
}
