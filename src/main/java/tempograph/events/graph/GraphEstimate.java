package tempograph.events.graph;

import org.jspecify.annotations.Nullable;

/**
 * The graph of a log.
 *
 * @param probabilities the mean edge probabilities, by interval, receiver and sender
 * @param statistics null if the edges were not measured
 */
@SuppressWarnings("ArrayRecordComponent") // The largest graph has four million edges.
public record GraphEstimate(
    int intervalCount, double[] probabilities, @Nullable EdgeStatistics statistics) {}
