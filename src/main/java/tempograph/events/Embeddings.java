package tempograph.events;

import java.util.List;

/**
 * A network's mean states over a log, as vectors of its hidden size.
 *
 * @param sequences one for each value of the sequence column. Without that column, one for each
 *     window, named by its start
 * @param types one for each type that occurs: the mean state after its events
 */
public record Embeddings(List<Embedding> sequences, List<Embedding> types) {
  /** {@code events} is the number of events that {@code values} is a mean over. */
  public record Embedding(String name, long events, List<Double> values) {}
}
