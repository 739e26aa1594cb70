package tempograph.events.graph;

import static java.util.stream.Collectors.groupingBy;
import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import tempograph.events.model.SparseGraphSource.Edge;

/** The significant pairs of a sparse model, and the most likely of its other pairs. */
public final class SparseEdgeTable implements EdgeTable {
  /** Enough to rank all pairs of a small log. In a large one, the further pairs are noise. */
  private static final int MAX_INSIGNIFICANT_PAIRS = 1000;

  private final int intervalCount;
  private final boolean tested;
  private final double priorOdds;

  /** By pair and interval. */
  private final List<Row[]> rows;

  public SparseEdgeTable(List<Edge> edges, int typeCount, int intervalCount) {
    this.intervalCount = intervalCount;
    Collection<List<Edge>> pairs =
        edges.stream()
            .filter(edge -> edge.source() != edge.target())
            .collect(groupingBy(edge -> (long) edge.source() * typeCount + edge.target()))
            .values();
    tested = edges.isEmpty() || edges.stream().anyMatch(edge -> !Double.isNaN(edge.pValue()));
    List<List<Edge>> significant = pairs.stream().filter(SparseEdgeTable::isSignificant).toList();
    priorOdds =
        (significant.size() + 1.0) / (typeCount * (typeCount - 1.0) - significant.size() + 1);
    Comparator<List<Edge>> byTypes =
        Comparator.comparing(
            List::getFirst, Comparator.comparingInt(Edge::source).thenComparingInt(Edge::target));
    Stream<List<Edge>> others =
        pairs.stream()
            .filter(pair -> !isSignificant(pair))
            .sorted(
                Comparator.<List<Edge>>comparingDouble(
                        pair -> pair.stream().mapToDouble(Edge::pValue).min().orElseThrow())
                    .thenComparingDouble(pair -> -pair.stream().mapToDouble(Edge::strength).sum())
                    .thenComparing(byTypes))
            .limit(MAX_INSIGNIFICANT_PAIRS);
    rows =
        Stream.concat(significant.stream(), others).sorted(byTypes).map(this::createRows).toList();
  }

  private static boolean isSignificant(List<Edge> pair) {
    return pair.stream().anyMatch(Edge::significant);
  }

  private Row[] createRows(List<Edge> pair) {
    var byInterval = new Row[intervalCount];
    Edge first = pair.getFirst();
    if (first.interval() == WHOLE_WINDOW) {
      Arrays.fill(byInterval, createRow(first, 1.0 / intervalCount));
      return byInterval;
    }
    Arrays.fill(
        byInterval,
        new Row(first.source(), first.target(), 0, 0, 0, 0, false, DelayQuantiles.UNKNOWN));
    pair.forEach(edge -> byInterval[edge.interval()] = createRow(edge, edge.sourceFraction()));
    return byInterval;
  }

  private Row createRow(Edge edge, double sourceFraction) {
    return new Row(
        edge.source(),
        edge.target(),
        sourceFraction,
        computeProbability(edge.pValue()),
        edge.strength(),
        edge.evidence(),
        edge.significant(),
        edge.strength() > 0
            ? DelayQuantiles.tabulate(edge.delays()::computeQuantile)
            : DelayQuantiles.UNKNOWN);
  }

  /** The posterior under the bound of Sellke, Bayarri and Berger (2001) on the Bayes factor. */
  private double computeProbability(double pValue) {
    double limited = Math.clamp(pValue, Double.MIN_NORMAL, 1 / Math.E);
    return priorOdds / (priorOdds - Math.E * limited * Math.log(limited));
  }

  @Override
  public int getIntervalCount() {
    return intervalCount;
  }

  @Override
  public int getPairCount() {
    return rows.size();
  }

  @Override
  public boolean isTested() {
    return tested;
  }

  @Override
  public Row getRow(int interval, int pair) {
    return rows.get(pair)[interval];
  }
}
