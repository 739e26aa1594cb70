package tempograph.events;

/**
 * A span of one sequence whose event count the model does not explain.
 *
 * @param sequence its value of the sequence column; empty when the log has none
 * @param type empty when the span concerns all types together
 * @param from as the log writes times. A burst includes the events at {@code from} and {@code to},
 *     and a silence lies between them
 * @param expected the forecast of {@code observed} from before the span
 * @param pValue an estimate, on the high side, of the probability that a log of this size without
 *     anomalies has a span as extreme anywhere; 0 for a new type
 */
public record Anomaly(
    String sequence,
    String type,
    String from,
    String to,
    Kind kind,
    long observed,
    double expected,
    double pValue) {
  public enum Kind {
    /** More events than expected. */
    BURST,
    /** No events, or fewer than expected. */
    SILENCE,
    /** Events of a type that the model does not have. */
    NEW_TYPE
  }
}
