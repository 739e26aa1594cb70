package tempograph.events.graph;

/**
 * Every pair of different types. The largest has four million rows, which are created on demand.
 */
public record DenseEdgeTable(int typeCount, GraphEstimate estimate) implements EdgeTable {
  @Override
  public int getIntervalCount() {
    return estimate.intervalCount();
  }

  @Override
  public int getPairCount() {
    return typeCount * (typeCount - 1);
  }

  @Override
  public boolean isTested() {
    return estimate.statistics() != null;
  }

  @Override
  public Row getRow(int interval, int pair) {
    int sender = pair / (typeCount - 1);
    int other = pair % (typeCount - 1);
    int receiver = other < sender ? other : other + 1;
    int edge = (interval * typeCount + receiver) * typeCount + sender;
    double probability = estimate.probabilities()[edge];
    EdgeStatistics statistics = estimate.statistics();
    return statistics == null
        ? new Row(
            sender,
            receiver,
            Double.NaN,
            probability,
            Double.NaN,
            Double.NaN,
            false,
            DelayQuantiles.UNKNOWN)
        : new Row(
            sender,
            receiver,
            statistics.senderFractions()[interval * typeCount + sender],
            probability,
            statistics.strength()[edge],
            statistics.evidence()[edge],
            statistics.significant().get(edge),
            statistics.getDelays(edge));
  }
}
