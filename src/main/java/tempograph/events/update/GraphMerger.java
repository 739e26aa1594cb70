package tempograph.events.update;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import tempograph.events.graph.DelayQuantiles;
import tempograph.events.graph.EdgeStatistics;
import tempograph.events.graph.GraphEstimate;

/**
 * Averages a stored graph with that of newer events, by their numbers of events. An edge of a new
 * type has only its recent values.
 *
 * @param newShare the weight of the recent graph
 */
record GraphMerger(int intervalCount, int oldTypeCount, int typeCount, double newShare) {
  private static final int NO_EDGE = -1;

  /** An edge stays significant. One between earlier types becomes so only if {@code retested}. */
  GraphEstimate merge(GraphEstimate stored, GraphEstimate recent, boolean retested) {
    double[] probabilities = average(stored.probabilities(), recent.probabilities(), newShare);
    EdgeStatistics before = stored.statistics();
    if (before == null) {
      return new GraphEstimate(intervalCount, probabilities, null);
    }
    EdgeStatistics after = recent.statistics();
    double share = after == null ? 0 : newShare;
    if (after == null) {
      after =
          new EdgeStatistics(
              new double[probabilities.length],
              new double[probabilities.length],
              new BitSet(),
              new TreeMap<>(),
              new double[intervalCount * typeCount]);
    }
    var significant = new BitSet();
    var delays = new TreeMap<Integer, DelayQuantiles>();
    for (int edge = 0; edge < probabilities.length; edge++) {
      int oldEdge = findOldEdge(edge);
      significant.set(
          edge,
          (oldEdge != NO_EDGE && before.significant().get(oldEdge))
              || ((oldEdge == NO_EDGE || retested) && after.significant().get(edge)));
      DelayQuantiles mixture =
          oldEdge == NO_EDGE
              ? after.getDelays(edge)
              : DelayQuantiles.mix(
                  List.of(before.getDelays(oldEdge), after.getDelays(edge)),
                  new double[] {
                    (1 - share) * before.strength()[oldEdge], share * after.strength()[edge]
                  });
      if (!mixture.equals(DelayQuantiles.UNKNOWN)) {
        delays.put(edge, mixture);
      }
    }
    return new GraphEstimate(
        intervalCount,
        probabilities,
        new EdgeStatistics(
            average(before.strength(), after.strength(), share),
            average(before.evidence(), after.evidence(), share),
            significant,
            delays,
            averageFractions(before.senderFractions(), after.senderFractions(), share)));
  }

  /** A sender that has events in only one of the logs keeps that log's fractions. */
  private double[] averageFractions(double[] stored, double[] recent, double share) {
    var fractions = new double[recent.length];
    var totals = new double[typeCount];
    for (int index = 0; index < recent.length; index++) {
      int sender = index % typeCount;
      fractions[index] =
          share * recent[index]
              + (sender < oldTypeCount
                  ? (1 - share) * stored[index / typeCount * oldTypeCount + sender]
                  : 0);
      totals[sender] += fractions[index];
    }
    Arrays.setAll(
        fractions,
        index -> fractions[index] > 0 ? fractions[index] / totals[index % typeCount] : 0);
    return fractions;
  }

  private double[] average(double[] stored, double[] recent, double share) {
    return IntStream.range(0, recent.length)
        .mapToDouble(edge ->
            findOldEdge(edge) == NO_EDGE
                ? recent[edge]
                : (1 - share) * stored[findOldEdge(edge)] + share * recent[edge])
        .toArray();
  }

  private int findOldEdge(int edge) {
    int sender = edge % typeCount;
    int receiver = edge / typeCount % typeCount;
    int interval = edge / typeCount / typeCount;
    return Math.max(sender, receiver) < oldTypeCount
        ? (interval * oldTypeCount + receiver) * oldTypeCount + sender
        : NO_EDGE;
  }
}
