package tempograph.events;

/**
 * How unexpected one event was, given the events before it. Surprises are in nats, and do not
 * depend on the unit of time. Under a true model the time's averages 1.
 *
 * @param sequence its value of the sequence column; empty when the log has none
 * @param time as the log gave it
 * @param surprise minus the log of the probability of an event whose time and type surprises have
 *     as large a sum; the number to sort by
 * @param waitQuantile the probability that an event would have come sooner: near 0 in a burst, and
 *     near 1 after a long gap
 * @param timeSurprise minus the log of the probability of a wait as far out, on either side
 * @param typeSurprise minus the log of its type's probability, given its time
 * @param likeliestType the type that was most likely at that time
 * @param nll its contribution to the log's negative log-likelihood, in the model's unit
 */
public record EventScore(
    String sequence,
    String time,
    String type,
    double surprise,
    double waitQuantile,
    double timeSurprise,
    double typeSurprise,
    String likeliestType,
    double nll) {
  public double typeProbability() {
    return Math.exp(-typeSurprise);
  }
}
