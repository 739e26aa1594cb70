package tempograph.events.graph;

import java.util.BitSet;
import java.util.SortedMap;

/**
 * What each edge does, by interval, receiver and sender.
 *
 * @param strength the receiver's events that one event of the sender triggers directly
 * @param evidence the receiver's log-likelihood that is lost without the edge, per sender's event
 * @param delays by edge index, of the edges that have offspring
 * @param senderFractions by interval and sender, the fraction of the sender's events
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never changed.
public record EdgeStatistics(
    double[] strength,
    double[] evidence,
    BitSet significant,
    SortedMap<Integer, DelayQuantiles> delays,
    double[] senderFractions) {
  public DelayQuantiles getDelays(int edge) {
    return delays.getOrDefault(edge, DelayQuantiles.UNKNOWN);
  }
}
