package tempograph.report;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import tempograph.compute.Clocks;
import tempograph.events.Graph;
import tempograph.io.TextUtils;

/** An event report's significant edges, by pair of types and by interval. */
final class EventGraphSection {
  /** A lower strength is not reported as excitation, since the edge may be inhibitory. */
  private static final double MIN_STRENGTH = 0.005;

  private EventGraphSection() {}

  /** {@code edges} holds all edges of the graph, in the graph's order. */
  static void add(
      HtmlReportBuilder page,
      List<String> types,
      List<Graph.Edge> edges,
      Clocks clocks,
      String unit) {
    if (types.size() == 1) {
      page.addFinding("There is only one type of event, so there are no edges.");
      return;
    }
    // With {@code Clocks.OWN}, no event is attributed to another, so edges are ranked by evidence.
    boolean byStrength = clocks != Clocks.OWN;
    int intervalCount = edges.isEmpty() ? 1 : edges.getLast().interval();
    var nameIndex = new NameIndex(types);
    var significant = new TopEdges(intervalCount);
    var summaries = new PairSummaries();
    for (Graph.Edge edge : edges) {
      if (edge.significant()) {
        var row =
            new TopEdges.Edge(
                edge.interval() - 1,
                nameIndex.getIndex(edge.source()),
                nameIndex.getIndex(edge.target()),
                byStrength
                    ? List.of(edge.strength(), edge.evidence(), edge.probability())
                    : List.of(Math.max(0, edge.evidence()), edge.probability()));
        significant.add(row.step(), row);
        summaries.add(row);
      }
    }
    long pairCount = types.size() * (types.size() - 1L);
    page.putData("graph", true);
    if (significant.getTotalCount() == 0) {
      page.addFinding(
          "There is no significant edge: the model finds no type of event that clearly helps to"
              + " predict another, beyond the cycle that they share.");
      page.putText(
          "graph",
          ("None of the %s of types has a significant edge. A weak effect may need a "
                  + "longer log to show. With many types, training measures the edges on a "
                  + "sample; the command \"events graph MODEL INPUT\" uses more.")
              .formatted(TextUtils.formatCount(pairCount, "pair")));
      return;
    }
    List<String> steps =
        IntStream.range(0, intervalCount)
            .mapToObj(interval -> edges.get(interval * (edges.size() / intervalCount)))
            .map(edge -> PhraseFormatter.formatInterval(edge.from(), edge.to()))
            .toList();
    page.putData("steps", steps);
    page.putData("network", significant.toJson());
    if (byStrength) {
      page.putData("strength", true);
    }
    TopEdges pairs = summaries.summarize();
    if (steps.size() > 1) {
      page.putData("pairs", pairs.toJson());
    }
    page.putText(
        "graph",
        "Only significant edges are drawn, and a wider one has more %s."
            .formatted(byStrength ? "strength" : "evidence"));
    TopEdges.Edge strongest = pairs.streamEdges().findFirst().orElseThrow();
    String source = PhraseFormatter.quoteName(types.get(strongest.source()));
    String target = PhraseFormatter.quoteName(types.get(strongest.target()));
    page.addFinding(
        "The model finds %s of types with a significant edge, out of %s. %s: %s%s."
            .formatted(
                TextUtils.formatCount(pairs.getTotalCount(), "pair"),
                String.format(Locale.ROOT, "%,d", pairCount),
                PhraseFormatter.getStrongestPrefix(pairs.getTotalCount()),
                describeIntervals(strongest, steps),
                byStrength && strongest.getWeight() >= MIN_STRENGTH
                    ? "each %s event is followed by %s extra %s events on average%s"
                        .formatted(
                            source,
                            TextUtils.formatPlain(strongest.getWeight(), 2),
                            target,
                            describeDelay(strongest, types, edges, unit))
                    : "%s events help to predict %s events".formatted(source, target)));
  }

  /** The median delay of the pair's strongest significant edge; empty if it is unknown. */
  private static String describeDelay(
      TopEdges.Edge pair, List<String> types, List<Graph.Edge> edges, String unit) {
    return edges.stream()
        .filter(edge ->
            edge.significant()
                && edge.source().equals(types.get(pair.source()))
                && edge.target().equals(types.get(pair.target())))
        .max(Comparator.comparingDouble(Graph.Edge::strength))
        .filter(edge -> !edge.delayQuantiles().isEmpty())
        .map(
            edge -> ", typically after " + new DurationFormatter(unit).formatDuration(edge.delay()))
        .orElse("");
  }

  /** {@code pair} is from {@link PairSummaries}. Empty if it has an edge in every interval. */
  private static String describeIntervals(TopEdges.Edge pair, List<String> steps) {
    int intervalCount = pair.values().getLast().intValue();
    if (intervalCount == steps.size()) {
      return "";
    }
    return intervalCount == 1
        ? "in the interval %s, ".formatted(steps.get(pair.step()))
        : "in %d of the %d intervals, ".formatted(intervalCount, steps.size());
  }
}
