package tempograph.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import tempograph.io.JsonBuilder;

/** Counts a network's edges, and keeps the strongest of each step so that a page stays small. */
final class TopEdges {
  static final int MAX_EDGES = 20_000;

  /**
   * An edge between two indices into the page's list of nodes.
   *
   * @param step its interval or lag, from 0
   * @param values the displayed values. Edges are ranked by the magnitude of the first
   */
  record Edge(int step, int source, int target, List<Double> values) {
    double getWeight() {
      return values.getFirst();
    }
  }

  private static final Comparator<Edge> STRONGEST_FIRST =
      Comparator.<Edge>comparingDouble(edge -> -Math.abs(edge.getWeight()))
          .thenComparingInt(Edge::step)
          .thenComparingInt(Edge::source)
          .thenComparingInt(Edge::target);

  private final List<Queue<Edge>> heaps = new ArrayList<>();
  private final long[] counts;
  private final int maxEdgeCount;

  TopEdges(int stepCount) {
    this(stepCount, MAX_EDGES);
  }

  TopEdges(int stepCount, int maxEdgeCount) {
    this.maxEdgeCount = maxEdgeCount;
    counts = new long[stepCount];
    for (int step = 0; step < stepCount; step++) {
      heaps.add(new PriorityQueue<>(STRONGEST_FIRST.reversed()));
    }
  }

  void add(int step, int source, int target, List<Double> values) {
    add(step, new Edge(step, source, target, values));
  }

  /** Counts and ranks {@code edge} among the edges of step {@code heapIndex}. */
  void add(int heapIndex, Edge edge) {
    counts[heapIndex]++;
    Queue<Edge> heap = heaps.get(heapIndex);
    heap.add(edge);
    if (heap.size() > Math.ceilDiv(maxEdgeCount, counts.length)) {
      heap.remove();
    }
  }

  /** Returns the number of added edges, including those that were evicted. */
  long getTotalCount() {
    return Arrays.stream(counts).sum();
  }

  /** Strongest first. */
  Stream<Edge> streamEdges() {
    return heaps.stream().flatMap(Queue::stream).sorted(STRONGEST_FIRST);
  }

  JsonBuilder toJson() {
    return new JsonBuilder()
        .put("counts", counts)
        .put("edges", streamEdges().map(TopEdges::toRow).toList());
  }

  private static List<Number> toRow(Edge edge) {
    var row = new ArrayList<Number>(List.of(edge.step, edge.source, edge.target));
    edge.values.forEach(value -> row.add(NumberFormatter.round(value, NumberFormatter.DIGITS)));
    return row;
  }
}
